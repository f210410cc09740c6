"""Reads the delegations in a master file (RFC 1035): CZDS zones, `dig AXFR` output and BIND's own files."""

import re
from collections.abc import Iterator

from dns.rdatatype import RdataType

from zfse.errors import ZfseError
from zfse.names import ascii_name, is_within
from zfse.zones.reader import Reader
from zfse.zones.sorting import SIGNED, joined

ROOT = "."

_LABEL = r"[a-z0-9_-]{1,63}+"
_FIELDS = r"\.[\t ]++[0-9]++[\t ]++in[\t ]++"
# Nameservers are only ever compared, so their labels are not checked.
_ABSOLUTE_HOST = re.compile(r"([a-z0-9_.-]{1,254})\.")
_HOST = rf"[\t ]++{_ABSOLUTE_HOST.pattern}\n"
_NEXT_NS = rf"(?:\1{_FIELDS}ns{_HOST}"
# One match takes up to four NS lines of a name in the layout that registries use, or a line that does not matter.
# The last group takes the rest of the chunk from the first line in any other layout.
_COMMON = re.compile(
    rf"({_LABEL}\.{_LABEL}(?:\.{_LABEL}|)){_FIELDS}(?:ns{_HOST}{_NEXT_NS}{_NEXT_NS}{_NEXT_NS}|)|)|)|ds[\t ]++[0-9].*\n)"
    r"|[a-z0-9_.-]++[\t ]++[0-9]++[\t ]++in[\t ]++(?:rrsig|nsec3?|a|aaaa)[\t ].*\n"
    r"|(?s:(.+))"
)
_TELLING = re.compile(
    r"^\$(?:origin|ttl|include)\s"
    r"|^[\t ]*(?:[^\s;#,]+[\t ]+)?(?:\d\w*[\t ]+)?(?:in[\t ]+(?:\d\w*[\t ]+)?(?:soa|ns|a|aaaa|ds|rrsig|nsec3?)[\t ]"
    r"|(?:soa|ns)[\t ]+[\w-]+\.)"
    # One that has been through a spreadsheet is unreadable, and must not pass for a list of nameservers.
    r'|^"?[\w.-]++(?<=\.)[\t ,;"].{0,40}[\t ,;"]ns[\t ,;"]+[\w-]+\.',
    re.I | re.M,
)
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*+"?|;.*|[()]|(?:\\.|[^\s;()"\\])++')
_SPECIAL = re.compile(r'[;()"\\]')
_TTL_OR_CLASS = re.compile(r"in|ch|hs|class\d+|(?:\d+[smhdw]?)++")
_TYPES = {name.lower().replace("_", "-") for name in RdataType.__members__}
_NAME = re.compile(rf"(?=.{{1,253}}$){_LABEL}(?:\.{_LABEL})*+")
_MOST_TOKENS = 5_000


def is_master_file(head: str) -> bool:
    return bool(_TELLING.search(head))


class MasterReader(Reader):
    def __init__(self, place: str) -> None:
        super().__init__(place)
        self.line = 0  # the number of the last line read
        self.apex: str | None = None  # the owner of the first SOA record
        self.serial: int | None = None
        self.apexes: set[str] = set()  # owners that are known not to be delegations
        self.closed = False  # the last record repeats the SOA, as in a transfer
        self.failed = False  # dig says that the transfer broke off
        self.unended = False  # the last line is a record without a line end
        self.cut = False  # and that record is plainly incomplete
        self._origin: str | None = None
        self._origin_is_guess = False
        self._owner = ""  # of the previous record, as written
        self._owner_name: str | None = None
        self._open: list[str] = []  # the tokens of a record in parentheses
        self._depth = self._opened_at = 0

    def read(self, chunks: Iterator[str]) -> Iterator[None]:
        for chunk in chunks:
            self.feed(chunk)
            yield
        self.finish()

    def feed(self, chunk: str) -> None:
        chunk = chunk.lower()
        start = 0 if self._depth or "(" in chunk else self._take_common(chunk)
        self.line += chunk.count("\n", 0, start)
        *lines, last = chunk[start:].split("\n")
        for text in lines:
            self.line += 1
            self._take_line(text)
        if last.strip(" \t\x1a"):
            self._take_last_line(last, dots_are_usual=".\n" in chunk)

    def finish(self) -> None:
        if self._depth:
            raise ZfseError(f'{self.place}, line {self._opened_at}: "(" is never closed. Is the file cut short?')

    def _take_last_line(self, text: str, *, dots_are_usual: bool) -> None:
        """One without a line end: an editor may have left that out, or a copy may have stopped there."""
        unreadable = self.unreadable
        self.line += 1
        self._take_line(text)
        if ";" in text or text.lstrip().startswith(("#", "//")):
            return
        self.unended = not self.closed
        *_, kind, data = ["", *text.split()]
        dots_are_usual &= self._origin is None or self._origin_is_guess
        half_a_host = kind == "ns" and dots_are_usual and not (data.endswith(".") and data.count(".") > 1)
        self.cut = half_a_host or self.unreadable > unreadable

    def _take_common(self, chunk: str) -> int:
        """Gives where to go on: at the last line taken, since the next may inherit its owner."""
        entries, matches = self.entries, _COMMON.findall(chunk)
        for name, first, second, third, fourth, _ in matches:
            if name:
                evidence = f"{first} {second} {third} {fourth}" if first else SIGNED
                entries[name] = joined(entries[name], evidence) if name in entries else evidence
        return chunk.rfind("\n", 0, max(len(chunk) - len(matches[-1][-1]) - 1, 0)) + 1

    def _take_line(self, text: str) -> None:
        if not self._depth:
            if text.lstrip().startswith(("#", "//", ";")):
                self.failed |= text.startswith(("; transfer failed", ";; communications error"))
                return
            # An empty token stands for the previous owner.
            self._open, self._opened_at = [""] if text[:1].isspace() else [], self.line
        tokens = self._open
        if not _SPECIAL.search(text):
            tokens += text.split()
        else:
            for token in _TOKEN.findall(text):
                if token in "()":
                    self._depth = max(self._depth + (1 if token == "(" else -1), 0)
                elif not token.startswith(";"):
                    tokens.append(token)
        if self._depth:
            if len(tokens) > _MOST_TOKENS:
                self.finish()
        elif any(tokens):
            if self._take_directive(tokens) if tokens[0].startswith("$") else self._take_record(tokens):
                self.understood = True
            else:
                self.complain(" ".join(tokens), self._opened_at)

    def _take_directive(self, tokens: list[str]) -> bool:
        match tokens:
            case ["$include", *_]:
                raise ZfseError(f"{self.place}, line {self.line}: $INCLUDE is not followed. Paste that file in.")
            case ["$origin", written]:
                self._origin, self._origin_is_guess, self._owner = self._absolute(written), False, ""
                if self._origin is None:
                    raise ZfseError(f"{self.place}, line {self.line}: $ORIGIN needs a domain name.")
                return True
        return tokens[0] == "$ttl"

    def _take_record(self, tokens: list[str]) -> bool:
        if not tokens[0] and tokens[1].endswith("."):  # an indented line that has an owner after all
            del tokens[0]
        at = 1
        while at < min(len(tokens), 3) and _TTL_OR_CLASS.fullmatch(tokens[at]):
            at += 1
        kind, *data = tokens[at:] or [""]
        if kind not in _TYPES and not (kind.startswith("type") and kind[4:].isdecimal()):
            return False
        if tokens[0] not in ("", self._owner):
            self._owner, self._owner_name = tokens[0], self._absolute(tokens[0])
        self.closed = False
        if kind == "soa":
            return self._take_soa(data)
        if kind not in ("ns", "ds"):
            return True
        owner, evidence = self._owner_name, SIGNED if kind == "ds" and data else None
        if kind == "ns" and len(data) == 1:
            host = _ABSOLUTE_HOST.fullmatch(data[0])
            evidence = host[1] if host else self._absolute(data[0])
        if not (owner and evidence):
            return False
        if owner == ROOT or (self._owner == "@" and self.apex is None):
            self.apexes.add(owner)
        elif self._origin is None and "." not in self._owner and owner != self.apex:
            return False
        self.entries[owner] = joined(self.entries[owner], evidence) if owner in self.entries else evidence
        return True

    def _take_soa(self, data: list[str]) -> bool:
        if self._owner == "@" and self._origin is None:
            raise ZfseError(f'{self.place} does not say which zone it is. Add a first line such as "$ORIGIN example."')
        if not (self._owner_name and len(data) == 7 and data[2].isdecimal() and len(data[2]) <= 10):
            return False
        self.closed = self._owner_name == self.apex
        self.apexes.add(self._owner_name)
        if self.apex is None:
            self.apex, self.serial = self._owner_name, int(data[2])
            if self._origin is None and self._owner.endswith("."):
                self._origin, self._origin_is_guess = self.apex, True
        return True

    def _absolute(self, written: str) -> str | None:
        """A name as zfse spells it: in ASCII and without the final dot."""
        origin = self._origin
        if written in ("@", ROOT):
            return origin if written == "@" else ROOT
        if written.endswith("."):
            name = written[:-1]
        elif origin in (None, ROOT) or (self._origin_is_guess and is_within(written, str(origin))):
            name = written
        else:
            name = f"{written}.{origin}"
        if _NAME.fullmatch(name):
            return name
        return None if name.isascii() or "/" in name or ":" in name else ascii_name(name)
