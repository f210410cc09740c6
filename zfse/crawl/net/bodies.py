"""How much of a body is read for each kind of request, and what is made of it."""

import time

from zfse.config import General
from zfse.crawl.net import robots
from zfse.crawl.net.encodings import decoded, gunzipped
from zfse.crawl.net.prose import has_prose
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.model import LEAN_HEADER, Fetch
from zfse.outcomes import Outcome, Rejected
from zfse.pages.decoding import is_html, media_type
from zfse.reports import Job, JobKind

FEED_LIMIT = 8 << 20
SITEMAP_LIMIT = 50 << 20  # as in the sitemaps protocol
_LEAST_COMPRESSED = 160 << 10  # zstd yields nothing until a block of up to 128 KiB is whole
_GZIP = b"\x1f\x8b"


class BodyReader:
    """Reads a file of any type, up to `limit` bytes after decompression."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.wire_limit = max(limit, _LEAST_COMPRESSED)

    def wants(self, head: Response) -> bool:
        return head.has_content

    def has_enough(self, response: Response) -> bool:
        """Whether the rest of a long body can be done without."""
        return False

    def fetch(self, url: Url, response: Response) -> Fetch:
        body = decoded(response.body, response.encoding, self.limit + 1)
        if body.startswith(_GZIP):  # such as sitemap.xml.gz
            body = decoded(body, "gzip", self.limit + 1)
        truncated = not response.complete or len(body) > self.limit
        return Fetch(str(url), response.status, storable_headers(response), body[: self.limit], time.time(), truncated)


class PageReader(BodyReader):
    """A page that has given its text by `soft_limit` ends there."""

    def __init__(self, general: General, soft_limit: int) -> None:
        super().__init__(general.read_limit)
        self._soft_limit, self._longest = soft_limit, general.max_content_length_in_bytes

    def wants(self, head: Response) -> bool:
        return head.has_content and is_html(_media_type(head)) and not self._too_long(head.declared_length)

    def has_enough(self, response: Response) -> bool:
        try:
            return self._may_stop(decoded(response.body, response.encoding, self._soft_limit + 1))
        except Rejected:
            return True

    def fetch(self, url: Url, response: Response) -> Fetch:
        kind = _media_type(response)
        if not is_html(kind):
            raise Rejected(Outcome.NOT_HTML, f"{url} is {kind!a:.80}")
        limit = self._soft_limit
        body, gzipped = _unpacked(response, limit)
        if limit < min(len(body), self.limit) and not self._may_stop(body):
            limit = self.limit
            body, gzipped = _unpacked(response, limit)
        length = max(response.declared_length, len(body))
        if self._too_long(length):
            raise Rejected(Outcome.TOO_LONG, f"{url} has at least {length:,} bytes")
        # A few bytes are no page, and must not replace a good one.
        if response.broke_off and b"</" not in body:
            outcome = Outcome.TIMEOUT if response.timed_out else Outcome.CONNECTION_ERROR
            raise Rejected(outcome, f"{url} broke off after {len(body):,} bytes")
        if not is_html(kind, body):
            raise Rejected(Outcome.NOT_HTML, f"{url} has no Content-Type and does not look like HTML")
        truncated = response.full or len(body) > limit
        headers = storable_headers(response)
        return Fetch(str(url), response.status, headers, body[:limit], time.time(), truncated, gzipped)

    def _may_stop(self, start: bytes) -> bool:
        return self._soft_limit < min(len(start), self.limit) and has_prose(start[: self._soft_limit])

    def _too_long(self, length: int) -> bool:
        return 0 < self._longest < length


ROBOTS_READER = BodyReader(robots.READ_LIMIT)


def reader_for(job: Job, general: General) -> BodyReader:
    if not job.kind.is_page:
        return BodyReader(FEED_LIMIT if job.kind is JobKind.FEED else SITEMAP_LIMIT)
    one_of_many = job.kind is JobKind.HOME and job.domain.zone and not job.domain.root
    return PageReader(general, general.home_read_limit if one_of_many else general.read_limit)


def storable_headers(response: Response) -> list[tuple[str, str]]:
    # With validators, a server would go on confirming our broken copy.
    unwanted = ("etag", "last-modified", LEAN_HEADER) if response.broke_off else (LEAN_HEADER,)
    return [(name, _storable(value)) for name, value in response.headers if name not in unwanted]


def _unpacked(response: Response, limit: int) -> tuple[bytes, bytes]:
    """The body, to just past the limit, and its gzip stream if that can be stored as it came."""
    wire, encoding = response.body, response.encoding
    if encoding == "gzip" and (whole := gunzipped(wire, limit)):
        return whole, wire
    return decoded(wire, encoding, max(limit, _LEAST_COMPRESSED) + 1), b""


def _media_type(response: Response) -> str:
    return media_type(response.fields.get("content-type", ""))


def _storable(value: str) -> str:
    return value if value.isascii() else value.encode(errors="surrogateescape").decode(errors="replace")
