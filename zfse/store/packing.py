"""How fetches and what was read from them are packed for the store. Unpacking what is damaged raises `Damaged`."""

from typing import Any, TypeVar

import msgspec
from msgspec.json import Decoder, encode

from zfse.compression import Damaged, compress, decompress
from zfse.model import Facts, Fetch, Findings, Link, Page
from zfse.reports import PackedFetch, Reading

T = TypeVar("T")

FACTS = Decoder(Facts)
FINDINGS = Decoder(dict[str, Findings])
HEADERS = Decoder(list[tuple[str, str]])
LINKS = Decoder(list[Link])


def pack(value: object) -> bytes:
    return compress(encode(value))


def unpack(packed: bytes, decoder: "Decoder[T]") -> T:
    is_plain = packed.startswith((b"{", b"["))  # as facts and headers were stored before format 6
    try:
        return decoder.decode(packed if is_plain else decompress(packed))
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damaged(str(error)) from None


def pack_fetch(fetch: Fetch) -> PackedFetch:
    headers = dict(fetch.headers)
    return PackedFetch(
        fetch.url,
        fetch.status,
        pack(fetch.headers),
        fetch.gzipped or compress(fetch.body),
        fetch.fetched_at,
        len(fetch.body) if fetch.truncated else None,
        headers.get("etag", ""),
        headers.get("last-modified", ""),
    )


def facts_of(page: Facts) -> Facts:
    return Facts(**{name: getattr(page, name) for name in Facts.__struct_fields__})


def pack_reading(page: Page, version: str) -> Reading:
    facts = facts_of(page)
    facts.content_end = len(page.content)
    text = compress(page.text.encode())
    return Reading(version, page.unavailable_after, pack(facts), pack(page.findings), text, pack(page.links))


def pack_fields(fields: dict[str, Any]) -> str | None:
    return encode(fields).decode() if fields else None
