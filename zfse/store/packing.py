"""How fetches, text and links are packed for the store."""

import threading
from hashlib import blake2b
from typing import Any

import msgspec
import zstandard
from isal import isal_zlib

from zfse.model import Facts, Fetch, Link, Page
from zfse.outcomes import Outcome
from zfse.reports import PackedFetch, Verdict


class _Compressor(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress


_zstd = _Compressor()


def pack_fetch(fetch: Fetch) -> PackedFetch:
    headers = dict(fetch.headers)
    return PackedFetch(
        fetch.url,
        fetch.status,
        msgspec.json.encode(fetch.headers),
        fetch.gzipped or _zstd.compress(fetch.body),
        fetch.fetched_at,
        len(fetch.body) if fetch.truncated else None,
        headers.get("etag", ""),
        headers.get("last-modified", ""),
    )


def unpack_fetch(url: str, status: int, headers: bytes, body: bytes, fetched_at: float, cut_at: int | None) -> Fetch:
    pairs = msgspec.json.decode(headers, type=list[tuple[str, str]])
    body = isal_zlib.decompress(body, 31) if body.startswith(b"\x1f\x8b") else zstandard.decompress(body)
    return Fetch(url, status, pairs, body, fetched_at, cut_at is not None)


def pack_verdict(page: Page, fingerprint: str, outcome: str, detail: str, passed: int, junk: bool = False) -> Verdict:
    facts = msgspec.json.encode(Facts(**{name: getattr(page, name) for name in Facts.__struct_fields__}))
    # Filters may have set anything; what could not be read back must fail here, on this one page.
    msgspec.json.decode(facts, type=Facts)
    verdict = Verdict(fingerprint, outcome, detail, passed, page.lang, page.generator, facts, junk=junk)
    if outcome == Outcome.INDEXED:
        text, links = page.text.encode(), msgspec.json.encode(page.links)
        verdict.text, verdict.links = _zstd.compress(text), _zstd.compress(links)
        verdict.mirror = _hash(page.title.encode(), page.description.encode(), verdict.text)
        verdict.digest = _hash(facts, verdict.text, verdict.links)
    return verdict


def unpack_links(packed: bytes) -> list[Link]:
    return msgspec.json.decode(zstandard.decompress(packed), type=list[Link]) if packed else []


def pack_fields(fields: dict[str, Any]) -> str | None:
    return msgspec.json.encode(fields).decode() if fields else None


def _hash(*parts: bytes) -> int:
    return int.from_bytes(blake2b(b"\0".join(parts), digest_size=8).digest(), signed=True)
