"""One HTTP response as it arrives. aiohttp parses it; heads that only a browser would accept are mended first."""

import asyncio
import re
import time
from email.utils import mktime_tz, parsedate_tz

from aiohttp.base_protocol import BaseProtocol
from aiohttp.http import HttpProcessingError, HttpResponseParser
from aiohttp.streams import StreamReader

from zfse.crawl.net.chunks import Chunks
from zfse.outcomes import Outcome, Rejected

_LONGEST_HEAD = 256 << 10  # as in Chrome
_MOST_HEADERS = 4_096  # each costs far more memory than its bytes
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"HTTP/\S+\s+(\d{3})\b", re.I)
_HEADER = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*([^\r\n\0]*)", re.M)
_REDIRECTS = {301, 302, 303, 307, 308}
_NO_FLOW_CONTROL = 1 << 29  # The body is taken out as it arrives.


class _Unpaced(BaseProtocol):
    def pause_reading(self) -> None:
        pass

    def resume_reading(self, resume_parser: bool = True) -> None:
        pass


class Response:
    def __init__(self, loop: asyncio.AbstractEventLoop, limit: int) -> None:
        self.status = 0  # until the head is whole
        self.headers: list[tuple[str, str]] = []  # names in lower case; values may hold escaped bytes
        self.fields: dict[str, str] = {}  # the last value of each
        self.received = 0
        self.complete = self.full = self.timed_out = self.reusable = False
        self._loop, self._limit = loop, limit
        self._head, self._body = bytearray(), bytearray()
        self._chunks: Chunks | None = None

    @property
    def body(self) -> bytes:
        return bytes(self._body)

    @property
    def size(self) -> int:
        """Of the body so far."""
        return len(self._body)

    @property
    def has_content(self) -> bool:
        return 200 <= self.status < 300 and self.status not in (204, 205)

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS

    @property
    def location(self) -> str:
        return self.fields.get("location", "") if self.is_redirect else ""

    @property
    def may_be_challenge(self) -> bool:
        """Whether this is an error whose body is worth a look."""
        return self.status in (401, 403, 405, 503)

    @property
    def broke_off(self) -> bool:
        return not (self.complete or self.full)

    @property
    def encoding(self) -> str:
        return ",".join(value for name, value in self.headers if name == "content-encoding")

    @property
    def framed(self) -> bool:
        """Whether the body marks its own end."""
        return "content-length" in self.fields or self._chunks is not None

    @property
    def declared_length(self) -> int:
        length = self.fields.get("content-length", "")
        return int(length[-20:]) if length.isdecimal() else 0

    @property
    def retry_after(self) -> float:
        value = self.fields.get("retry-after", "")
        try:
            date = parsedate_tz(value)
            seconds = mktime_tz(date) - time.time() if date else int(value.partition(".")[0][:12])
        except (ValueError, OverflowError):
            return 0
        return max(seconds, 0)

    def feed(self, data: bytes) -> None:
        """Raises Rejected if the bytes cannot be read on."""
        self.received += len(data)
        while not self.status:
            seen = max(len(self._head) - 2, 0)
            self._head += data if self._head else data.lstrip()
            if not b"HTTP/".startswith(self._head[:5].upper()):
                raise Rejected(Outcome.BAD_RESPONSE, f"the answer starts with {bytes(self._head[:40])!r}")
            end = _END_OF_HEAD.search(self._head, seen)
            if self.received - (len(self._head) - end.end() if end else 0) > _LONGEST_HEAD:
                raise Rejected(Outcome.BAD_RESPONSE, f"the headers exceed {_LONGEST_HEAD >> 10} KiB")
            if not end:
                return
            head, data, self._head = bytes(self._head[: end.end()]), bytes(self._head[end.end() :]), bytearray()
            self._begin(head)
        self._continue(data)

    def end(self) -> None:
        """The server has closed the connection, which is how a body without a length ends."""
        self.complete |= self._chunks.ended if self._chunks else bool(self.status) and not self.framed

    def _begin(self, head: bytes) -> None:
        status = _STATUS.match(head)
        if not status or int(status[1]) < 100:
            raise Rejected(Outcome.BAD_RESPONSE, f"the status line is {head.splitlines()[0][:60]!r}")
        if int(status[1]) < 200:  # Early hints and the like; the real head follows.
            return
        try:
            self._parse(head)
        except HttpProcessingError:
            try:
                self._parse(_mended(status[1], head))
            except HttpProcessingError as error:
                raise Rejected(Outcome.BAD_RESPONSE, f"unreadable headers: {error.message!a:.100}") from None

    def _parse(self, head: bytes) -> None:
        self._parser = HttpResponseParser(
            _Unpaced(self._loop),
            self._loop,
            _NO_FLOW_CONTROL,
            max_line_size=_LONGEST_HEAD,
            max_field_size=_LONGEST_HEAD,
            max_headers=_MOST_HEADERS,
            read_until_eof=True,
            auto_decompress=False,
        )
        messages = self._parser.feed_data(head)[0]
        if not messages:
            raise HttpProcessingError(message="they have no end")
        message = messages[0][0]
        self._payload: StreamReader = messages[0][1]
        self.status, self.reusable = message.code, not message.should_close
        self.headers = [(name.lower(), value) for name, value in message.headers.items()]
        self.fields = dict(self.headers)
        if "chunked" in self.fields.get("transfer-encoding", "").lower():
            self._chunks = Chunks(self._body)

    def _continue(self, data: bytes) -> None:
        if self.status in (204, 304):
            self.complete = True
            self.reusable &= not data
        elif self._chunks:
            self._chunks.feed(data)
            self.complete = self._chunks.closed
        else:
            self._continue_unchunked(data)
        # The second bound is for chunks that are all framing.
        self.full = self.size > self._limit or self.received > 2 * self._limit + _LONGEST_HEAD

    def _continue_unchunked(self, data: bytes) -> None:
        try:
            self.reusable &= not (data and self._parser.feed_data(data)[0])
        except HttpProcessingError:  # bytes beyond the declared length
            self.reusable = False
        if not self._payload.exception():
            self._body += self._payload.read_nowait()
        self.complete = self._payload.is_eof()


def _mended(status: bytes, head: bytes) -> bytes:
    """The head without unreadable lines and doubtful lengths. The end of the connection stands in for the latter."""
    headers = [(name.lower(), re.sub(rb"[\0-\x1f\x7f]", b" ", value).strip()) for name, value in _HEADER.findall(head)]
    lengths = {part.strip() for name, value in headers if name == b"content-length" for part in value.split(b",")}
    kept = [header for header in headers if header[0] not in (b"content-length", b"transfer-encoding")]
    if any(name == b"transfer-encoding" and b"chunked" in value.lower() for name, value in headers):
        kept.append((b"transfer-encoding", b"chunked"))
    elif len(lengths) == 1 and re.fullmatch(rb"\d{1,18}", min(lengths)):
        kept.append((b"content-length", min(lengths)))
    lines = b"".join(b"%s: %s\r\n" % header for header in kept)
    return b"HTTP/1.1 %s Mended\r\n%sconnection: close\r\n\r\n" % (status, lines)
