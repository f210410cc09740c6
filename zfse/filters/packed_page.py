"""The Page that filters get. It is made from a reading, and all that is costly is made when a filter touches it."""

# Properties take the place of Page's costly fields.
# mypy: disable-error-code="misc, override"

from collections.abc import Callable
from functools import cached_property
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs
from msgspec.json import encode

from zfse.compression import compress, decompress, decompress_text
from zfse.filters.edits import follow_edits, moved
from zfse.model import Domain, Facts, Fetch, Link, Page, merged_headers
from zfse.reports import Reading, Verdict
from zfse.store.packing import FACTS, FINDINGS, HEADERS, LINKS, facts_of, pack, unpack

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser

_ON_DEMAND: dict[str, Any] = dict.fromkeys(["headers", "source", "text", "content", "links", "clues", "parse"])


class Origin(Struct, gc=False):
    """Where a reading came from."""

    domain: Domain
    home: bool
    url: str
    status: int
    packed_headers: bytes
    fetch: Callable[[], Fetch]


class PackedPage(Page, kw_only=True):
    reading: Reading
    origin: Origin
    read: Callable[[Domain, Fetch, bool], Page]
    _as_read: Facts
    _rules_as_read: list[str]

    @classmethod
    def of(cls, reading: Reading, origin: Origin, read: Callable[[Domain, Fetch, bool], Page]) -> "PackedPage":
        facts = unpack(reading.facts, FACTS)
        findings = unpack(reading.findings, FINDINGS)
        current = structs.replace(facts, url=origin.url, fields={})  # The spider may have changed its URL.
        return cls(
            **structs.asdict(current),
            **_ON_DEMAND,
            domain=origin.domain,
            home=origin.home,
            status=origin.status,
            findings=findings,
            reading=reading,
            origin=origin,
            read=read,
            _as_read=facts,
            _rules_as_read=list(findings),
        )

    def take_from(self, fresh: Page) -> None:
        """Spares the work that reading it has just done."""
        vars(self).update(_text_as_read=fresh.text, headers=fresh.headers, source=fresh.source, clues=fresh.clues)

    @cached_property
    def text(self) -> str:
        return self._text_as_read

    @property
    def content(self) -> str:
        self._follow_text()
        return self.text[: self.content_end]

    @content.setter
    def content(self, content: str) -> None:
        self.text = self._measured_text = content + self.text[len(self.content) :]
        self.content_end = len(content)

    @cached_property
    def links(self) -> list[Link]:
        return unpack(self.reading.links, LINKS)

    @cached_property
    def headers(self) -> dict[str, str]:
        return merged_headers(unpack(self.origin.packed_headers, HEADERS))

    @cached_property
    def source(self) -> str:
        from zfse.pages.decoding import decoded

        return decoded(self.origin.fetch()).source

    @cached_property
    def html(self) -> "LexborHTMLParser":
        from zfse.pages.decoding import decoded
        from zfse.pages.markup import parse

        return parse(decoded(self.origin.fetch()).markup)

    @cached_property
    def clues(self) -> dict[str, str]:
        return self.read(self.domain, self.origin.fetch(), self.home).clues

    @cached_property
    def _text_as_read(self) -> str:
        return decompress_text(self.reading.text)

    @cached_property
    def _measured_text(self) -> str:
        """The text in which `content_end` is a position."""
        return self._text_as_read

    def _follow_text(self) -> None:
        if self.text != self._measured_text and self.content_end is not None:
            self.content_end = moved(self._measured_text, self.text, self.content_end, onward=True)
        self._measured_text = self.text

    def __repr__(self) -> str:
        return f"Page(url={self.url!r}, title={self.title!r})"

    def new_reading(self) -> Reading | None:
        """The reading with what a filter's own rules found, if there is anything to add."""
        if list(self.findings) == self._rules_as_read:
            return None
        return structs.replace(self.reading, findings=pack(self.findings))

    def keep_in(self, verdict: Verdict) -> None:
        """Pack what the filters changed. They may have set anything, so what could not be read back fails here."""
        touched = vars(self)
        if "text" in touched and self.text != self._text_as_read:
            verdict.text = compress(self.text.encode())
            self._follow_text()
            follow_edits(self, self._text_as_read, self._as_read.summary)
        if "links" in touched:
            verdict.links = _if_changed(encode(self.links), decompress(self.reading.links), LINKS.decode)
        verdict.facts = _if_changed(encode(facts_of(self)), encode(self._as_read), FACTS.decode)

        text = verdict.text or self.reading.text
        verdict.mirror = _hash(self.title.encode(), self.description.encode(), text)
        verdict.digest = _hash(verdict.facts or self.reading.facts, text, verdict.links or self.reading.links)


def _if_changed(now: bytes, before: bytes, check: Callable[[bytes], object]) -> bytes:
    if now == before:
        return b""
    check(now)
    return compress(now)


def _hash(*parts: bytes) -> int:
    return int.from_bytes(blake2b(b"\0".join(parts), digest_size=8).digest(), signed=True)
