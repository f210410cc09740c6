"""The entries of a block list, and the names that they cover."""

import re
from collections.abc import Iterable
from pathlib import Path

from zfse.errors import ConfigError
from zfse.files import printable
from zfse.lists.reader import ListReader
from zfse.lists.rules import regex_fault, regex_in
from zfse.names import ascii_name, without_www

_DOMAIN = re.compile(r"(?:[a-z0-9_-]{1,63}+\.)*+[a-z][a-z0-9_-]{0,62}+")
_WILDCARD = re.compile(r"[a-z0-9_.*-]+")


class NamePatterns:
    """Domains, which cover their subdomains, wildcards such as *casino*, and /regular expressions/."""

    def __init__(self, patterns: Iterable[re.Pattern[str]] = ()) -> None:
        self._domains: set[str] = set()
        self._patterns = {f"/{pattern.pattern}/": pattern for pattern in patterns}
        self._url_patterns: dict[str, re.Pattern[str]] = {}  # as uBlacklist has them

    def __bool__(self) -> bool:
        return bool(self._domains or self._patterns or self._url_patterns)

    def add_file(self, file: Path) -> None:
        name = printable(file.name)

        def refuse(line: str, number: int) -> None:
            _refuse(f"{name}, line {number}", line)

        self._add(ListReader(name, _entry, refuse, in_prose=True).read_file(file))

    def add_all(self, lines: Iterable[str], place: str) -> None:
        reader = ListReader(place, _entry, lambda *_: None, in_prose=True)
        for line in lines:
            entries = reader.entries_on(line)
            if entries is None:
                _refuse(place, line)
            self._add(entries or [])

    def match(self, name: str) -> str:
        """The entry that covers a name, or an empty string."""
        parent = name if self._domains else ""
        while parent:
            if parent in self._domains:
                return parent
            parent = parent.partition(".")[2]
        if self._patterns:
            for entry, pattern in self._patterns.items():
                if pattern.search(name):
                    return entry
        if self._url_patterns:
            for entry, pattern in self._url_patterns.items():
                if pattern.search(f"https://{name}/"):
                    return entry
        return ""

    def _add(self, entries: Iterable[str]) -> None:
        for entry in entries:
            if entry.startswith("/"):
                regex, _, flags = entry[1:].rpartition("/")
                patterns = self._url_patterns if "\\/" in regex else self._patterns
                patterns[entry] = re.compile(regex, re.I if "i" in flags else 0)
            elif "*" in entry:
                self._patterns[entry] = _compiled(entry)
            else:
                self._domains.add(entry)


def _entry(word: str) -> str | None:
    if regex := regex_in(word):
        return None if regex_fault(regex) else word
    if "." not in word and "*" not in word:
        return None
    name = word.lower().strip("|^").removeprefix("*.").removeprefix(".")
    if "*" in name and _WILDCARD.fullmatch(name):
        return name if name.strip("*.") else None
    if not _DOMAIN.fullmatch(name):
        name = ascii_name(name) or ""
    return without_www(name) if _DOMAIN.fullmatch(name) else None


def _compiled(wildcard: str) -> re.Pattern[str]:
    first, *middle, last = map(re.escape, wildcard.removesuffix(".").split("*"))
    # A star at the end takes the remaining labels too. Atomic groups keep many stars from taking long.
    inner = "".join(f"(?>[^.]*?{part})" for part in middle)
    return re.compile(rf"(?:^|\.){first}{inner}" + (f"[^.]*{last}$" if last else ""))


def _refuse(place: str, line: str) -> None:
    line = line.strip()
    if regex := regex_in(line):
        raise ConfigError(f"{place}: {line:.80} is not a regular expression ({regex_fault(regex)}).")
    if "\ufffd" in line:
        raise ConfigError(f"{place} is not UTF-8 text. Save the file as UTF-8.")
    if any(character.isalpha() or character in "/?" for character in line):  # Addresses and numbers block nothing.
        raise ConfigError(f'{place}: "{line:.80}" is not a domain, a .tld, a *wildcard* or a /regular expression/.')
