"""Reads and writes web archives."""

import math
import re
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from io import BufferedReader, BytesIO
from typing import Any, BinaryIO, NamedTuple

from isal import isal_zlib
from isal.igzip_lib import DECOMP_GZIP, IgzipDecompressor
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from zfse.model import Fetch
from zfse.version import __version__

# A URL alone does not tell which site a page belongs to, nor that a home page had moved.
_SITE, _HOME = "ZFSE-Site", "ZFSE-Home"
_TRANSPORT = {"content-encoding", "content-length", "transfer-encoding"}
_TOKEN = re.compile(r"[!#-'*+.^-z|~0-9A-Z-]+")
_BLOCK = 1 << 16
_LONGEST_HEAD = 1 << 18  # bytes, of a record's headers and of its response's


class DamagedArchive(Exception):
    pass


class Record(NamedTuple):
    fetch: Fetch  # its body still has its content encoding
    site: str  # empty unless zfse wrote the archive
    home: bool


def read_warc(file: BufferedReader, limit: int) -> Iterator[Record]:
    """The HTTP responses in an archive, with at most `limit` bytes of each body."""
    source = _Inflated(file)
    records = WARCIterator(source, no_record_parse=True, block_size=_BLOCK)
    try:
        for record in records:
            if record.length is None:
                raise DamagedArchive("is cut short")
            source.allowance = math.inf
            found = _record(record, records.loader.http_parser, limit)
            while record.raw_stream.read(_BLOCK):
                pass
            if record.raw_stream.limit:
                raise DamagedArchive("is cut short")
            source.allowance = _LONGEST_HEAD
            if found:
                yield found
    except ArchiveLoadFailed:
        raise DamagedArchive("is damaged") from None


class _Inflated:
    """warcio inflates at half the speed, refuses an archive that was gzipped whole, and overlooks a missing end."""

    def __init__(self, file: BufferedReader) -> None:
        blocks = iter(partial(file.read, _BLOCK), b"")
        self._blocks = _inflate(blocks) if file.peek(2).startswith(b"\x1f\x8b") else blocks
        self._started = False
        self.allowance: float = _LONGEST_HEAD  # warcio would look for the end of a header for ever.

    def read(self, size: int) -> bytes:
        if self.allowance < 0:
            raise DamagedArchive(f"is damaged: a record's headers do not end within {_LONGEST_HEAD >> 10} KiB")
        try:
            data = next(filter(None, self._blocks), b"")
        except isal_zlib.error:  # type: ignore[misc]
            raise DamagedArchive("is damaged") from None
        if not self._started and not data.startswith(b"WARC/"):
            raise DamagedArchive("is not a WARC file" if data else "is empty")
        self._started = True
        self.allowance -= len(data)
        return data


def _inflate(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Member by member, so that a fault costs none of the records before it."""
    data = b""
    while data := data or next(blocks, b""):
        member = IgzipDecompressor(flag=DECOMP_GZIP)
        yield member.decompress(data, _BLOCK)
        while not member.eof:
            data = next(blocks, b"") if member.needs_input else b""
            if member.needs_input and not data:
                raise DamagedArchive("is cut short")
            yield member.decompress(data, _BLOCK)
        data = member.unused_data


def _record(record: Any, http_parser: Any, limit: int) -> Record | None:
    fields = {name.lower(): value for name, value in record.rec_headers.headers}
    url, stream = fields.get("warc-target-uri", ""), record.raw_stream
    if record.rec_type not in ("response", "resource") or not record.length or url[:4].lower() != "http":
        return None
    body = b""
    if record.rec_type == "resource":
        status, headers = "200", [("content-type", record.content_type or "")]
    else:
        start = BytesIO(stream.read(_LONGEST_HEAD))
        try:
            head = http_parser.parse(start)
        except EOFError:
            return None
        if start.tell() == _LONGEST_HEAD:
            return None
        status, headers = head.get_statuscode(), [(name.lower(), value) for name, value in head.headers]
        body = start.read()
    if not (len(status) == 3 and status.isdecimal()):
        return None
    truncated = "warc-truncated" in fields or len(body) + stream.limit > limit
    body = body[:limit] + stream.read(max(limit - len(body), 0))
    if any(name == "transfer-encoding" and "chunked" in value.lower() for name, value in headers):
        body = ChunkedDataReader(BytesIO(body)).read()
    fetch = Fetch(url, int(status), headers, body, _time(fields.get("warc-date", "")), truncated)
    return Record(fetch, fields.get(_SITE.lower(), ""), fields.get(_HOME.lower()) == "true")


def _time(date: str) -> float:
    try:
        return min(datetime.fromisoformat(date).timestamp(), time.time())
    except (ValueError, OverflowError):
        return 0.0


def write_warc(pages: Iterable[tuple[str, bool, Fetch]], out: BinaryIO, *, compress: bool) -> None:
    """A response record for each site, whether the page is its home page, and its fetch."""
    writer = WARCWriter(out, gzip=compress, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": f"zfse/{__version__}"}))
    for site, home, fetch in pages:
        headers = [
            (name, " ".join(value.splitlines()))
            for name, value in fetch.headers
            if name not in _TRANSPORT and _TOKEN.fullmatch(name)
        ]
        headers.append(("content-length", str(len(fetch.body))))
        date = datetime.fromtimestamp(fetch.fetched_at, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        fields = {"WARC-Date": date, _SITE: site, _HOME: str(home).lower()}
        record = writer.create_warc_record(
            fetch.url,
            "response",
            payload=BytesIO(fetch.body),
            length=len(fetch.body),
            warc_headers_dict=fields | ({"WARC-Truncated": "length"} if fetch.truncated else {}),
            http_headers=StatusAndHeaders(f"{fetch.status} OK", headers, protocol="HTTP/1.1"),
        )
        writer.write_record(record)
