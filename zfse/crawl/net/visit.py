"""The unit of crawling: one page's way through robots.txt and redirects, one request at a time."""

import time
from collections.abc import Callable

from msgspec import Struct

from zfse.config import General
from zfse.crawl.net import robots
from zfse.crawl.net.addresses import AddressRules, literal
from zfse.crawl.net.client import AddressClient
from zfse.crawl.net.encodings import decoded, gunzipped
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.model import Fetch
from zfse.names import is_within, without_www
from zfse.outcomes import Outcome, Rejected
from zfse.pages.decoding import is_html, media_type
from zfse.pages.refresh import refresh_target
from zfse.reports import Failure, Job, JobKind, Unchanged

Result = Fetch | Failure | Unchanged

_REDIRECTS = {301, 302, 303, 307, 308}
_MOST_REDIRECTS = 10
_MOST_ROBOTS_REDIRECTS = 5
_MOST_COOKIE_BYTES = 8_000
_LEAST_COMPRESSED = 160 << 10  # zstd yields nothing until a block of up to 128 KiB is whole


class Visit(Struct):
    """All that is known about a job under way. It is picklable, so another machine can take it further."""

    job: Job
    url: Url  # of the page
    guessed: bool  # the scheme and the www are ours to choose
    address: str = ""  # of `target`'s host
    spare_addresses: list[str] = []
    located_at: float = 0.0
    robots_urls: list[Url] = []  # where the robots.txt that is being read has led so far
    rules: dict[str, robots.Rules] = {}  # by origin
    redirects: list[tuple[Url, str]] = []  # each page passed, with the cookies sent to it
    cookies: dict[str, str] = {}
    cut_short: bool = False  # the page's body broke off
    attempts: int = 0  # that came to nothing through trouble of our own

    @property
    def target(self) -> Url:
        """The URL to request next."""
        return self.robots_urls[-1] if self.robots_urls else self.url

    @property
    def crawl_delay(self) -> float:
        return max((rules.crawl_delay for rules in self.rules.values()), default=0.0)


def begin(job: Job, scheme: str) -> Visit:
    if job.kind is JobKind.HOME:
        return Visit(job, Url(scheme, job.domain.name), guessed=True)
    url = Url.parse(job.url)
    return Visit(job, url, guessed=url.path == "/" and not url.port)


class Visitor:
    def __init__(self, general: General, addresses: AddressRules, tell: Callable[[str], None] | None = None) -> None:
        self._general, self._addresses, self._tell = general, addresses, tell
        self._robots = robots.Cache()

    async def step(self, visit: Visit, line: AddressClient) -> Result | None:
        """Make the visit's next request. None means that it goes on at its new `target`."""
        if visit.guessed:
            visit.url, visit.guessed = await line.open(visit.url), False
        origin = visit.url.origin
        if visit.robots_urls or not (rules := visit.rules.get(origin) or self._robots.get(origin)):
            return await self._read_robots(visit, line)
        visit.rules[origin] = rules
        if not rules.allows(visit.url.path):
            raise Rejected(Outcome.ROBOTS_DENIED, f"{origin}/robots.txt disallows {visit.url.path}")
        return await self._read_page(visit, line)

    async def _get(
        self, line: AddressClient, url: Url, headers: dict[str, str], limit: int, wanted: Callable[[Response], bool]
    ) -> Response:
        response = await line.get(url, headers, limit, wanted)
        if self._tell:
            target = f" to {location!a}" if (location := _location(response)) else ""
            self._tell(f"GET {url} at {line.address}: {response.status}{target}, {response.received:,} bytes")
        return response

    async def _read_robots(self, visit: Visit, line: AddressClient) -> Failure | None:
        passed = visit.robots_urls = visit.robots_urls or [visit.url._replace(path=robots.PATH)]
        url, rules = passed[-1], robots.NO_RULES
        response = await self._get(line, url, {}, robots.READ_LIMIT, lambda head: head.status < 300)
        if response.status == 429 or response.status >= 500:
            return _not_now(url, response, Outcome.ROBOTS_UNAVAILABLE)
        if response.status < 300:
            if not (response.complete or response.full or (response.timed_out and not response.framed)):
                raise Rejected(Outcome.ROBOTS_UNAVAILABLE, f"{url} broke off")
            rules = robots.parse(decoded(response.body, response.encoding, robots.READ_LIMIT))
        elif (target := _robots_target(url, response)) and target not in passed:
            if target.path == robots.PATH and (known := self._robots.get(target.origin)):
                rules = known
            elif len(passed) <= _MOST_ROBOTS_REDIRECTS:
                passed.append(target)
                return None
            else:
                del passed[1:]  # For the others, the way may not be too long.
        # The file also speaks for each origin whose own robots.txt led to it.
        for origin in {url.origin for url in passed if url.path == robots.PATH}:
            visit.rules[origin] = rules
            self._robots.put(origin, rules)
        visit.robots_urls = []
        return None

    async def _read_page(self, visit: Visit, line: AddressClient) -> Result | None:
        job, url = visit.job, visit.url
        headers = {"Cookie": _cookie_header(visit)}
        # Validators say nothing about any other URL than the one that gave them.
        conditional = (job.etag or job.last_modified) and str(url) == (job.stored_url or job.url)
        if conditional:
            headers |= {"If-None-Match": job.etag, "If-Modified-Since": job.last_modified}
        limit = max(self._general.content_read_limit_in_bytes, _LEAST_COMPRESSED)
        response = await self._get(line, url, headers, limit, self._worth_reading)
        status = response.status
        if status == 304 and conditional:
            return Unchanged()
        if status in _REDIRECTS:
            return self._redirect(visit, response, _location(response))
        if status == 429 or status >= 500:
            return _not_now(url, response, Outcome.SERVER_ERROR)
        if not _is_page(status):
            raise Rejected(Outcome.TIMEOUT if status == 408 else Outcome.HTTP_ERROR, f"{url} answered {status}")
        fetch = self._fetch(visit, response)
        if (target := refresh_target(fetch)) and target != fetch.url:
            return self._redirect(visit, response, target)
        if len(fetch.body) < (least := self._general.min_content_length_in_bytes) and not fetch.truncated:
            raise Rejected(Outcome.TOO_SHORT, f"{url} has {len(fetch.body):,} bytes, not {least:,}")
        return fetch

    def _worth_reading(self, response: Response) -> bool:
        typed = is_html(_media_type(response))
        return _is_page(response.status) and typed and not self._too_long(response.declared_length)

    def _too_long(self, length: int) -> bool:
        return 0 < self._general.max_content_length_in_bytes < length

    def _fetch(self, visit: Visit, response: Response) -> Fetch:
        url, limit, kind = visit.url, self._general.content_read_limit_in_bytes, _media_type(response)
        if not is_html(kind):
            raise Rejected(Outcome.NOT_HTML, f"{url} is {kind!a:.80}")
        wire, encoding = response.body, response.encoding
        whole = gunzipped(wire, limit) if encoding == "gzip" else b""
        body = whole or decoded(wire, encoding, max(limit, _LEAST_COMPRESSED) + 1)
        if self._too_long(length := max(response.declared_length, len(body))):
            raise Rejected(Outcome.TOO_LONG, f"{url} has at least {length:,} bytes")
        visit.cut_short = not (response.complete or response.full)
        # A few bytes are no page, and must not replace a good one.
        if visit.cut_short and b"</" not in body:
            outcome = Outcome.TIMEOUT if response.timed_out else Outcome.CONNECTION_ERROR
            raise Rejected(outcome, f"{url} broke off after {len(body):,} bytes")
        if not is_html(kind, body):
            raise Rejected(Outcome.NOT_HTML, f"{url} has no Content-Type and does not look like HTML")
        # With validators, a server would go on confirming our broken copy.
        unwanted = ("etag", "last-modified") if visit.cut_short else ()
        headers = [(name, _storable(value)) for name, value in response.headers if name not in unwanted]
        truncated = response.full or len(body) > limit
        return Fetch(str(url), response.status, headers, body[:limit], time.time(), truncated, wire if whole else b"")

    def _redirect(self, visit: Visit, response: Response, location: str) -> Failure | None:
        if not location:
            raise Rejected(Outcome.BAD_REDIRECT, f"{visit.url} answered {response.status} without a Location")
        target = visit.url.follow(location)
        if address := literal(target.host):
            self._addresses.usable(target.host, [address], even_parked=True)
        if not is_within(target.host, without_www(visit.job.domain.name)):
            return Failure(Outcome.REDIRECTED, str(target))
        visit.redirects.append((visit.url, _cookie_header(visit)))
        # Some sites redirect until the client shows a cookie. These last for this visit only.
        for name, value in response.headers:
            if name == "set-cookie" and len(_cookie_header(visit)) + len(value) < _MOST_COOKIE_BYTES:
                cookie = value.partition(";")[0].strip()
                visit.cookies[cookie.partition("=")[0]] = cookie
        if (target, _cookie_header(visit)) in visit.redirects:
            raise Rejected(Outcome.BAD_REDIRECT, f"{visit.url} redirects in a loop")
        if len(visit.redirects) > _MOST_REDIRECTS:
            raise Rejected(Outcome.BAD_REDIRECT, f"more than {_MOST_REDIRECTS} redirects, the last to {target}")
        visit.url, visit.cut_short = target, False
        return None


def _not_now(url: Url, response: Response, otherwise: Outcome) -> Failure:
    outcome = Outcome.RATE_LIMITED if response.status == 429 or response.retry_after else otherwise
    return Failure(outcome, f"{url} answered {response.status}", response.retry_after)


def _is_page(status: int) -> bool:
    return 200 <= status < 300 and status not in (204, 205)


def _location(response: Response) -> str:
    return response.fields.get("location", "") if response.status in _REDIRECTS else ""


def _robots_target(url: Url, response: Response) -> Url | None:
    """A redirect to nowhere, like one in a loop, means that there is no file."""
    try:
        return url.follow(location) if (location := _location(response)) else None
    except Rejected:
        return None


def _media_type(response: Response) -> str:
    return media_type(response.fields.get("content-type", ""))


def _cookie_header(visit: Visit) -> str:
    return "; ".join(visit.cookies.values())


def _storable(value: str) -> str:
    return value if value.isascii() else value.encode(errors="surrogateescape").decode(errors="replace")
