"""Makes a visit's requests, one at a time, and decides what each answer means."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from zfse.config import General
from zfse.crawl.net import gates, robots
from zfse.crawl.net.address_client import AddressClient
from zfse.crawl.net.addresses import AddressRules, literal
from zfse.crawl.net.bodies import ROBOTS_READER, BodyReader, reader_for, storable_headers
from zfse.crawl.net.encodings import decoded
from zfse.crawl.net.response import Response
from zfse.crawl.net.urls import Url
from zfse.crawl.net.visit import NotFound, Result, Visit
from zfse.outcomes import Outcome, Rejected
from zfse.pages.refresh import refresh_target
from zfse.reports import Failure, JobKind, Unchanged

_MOST_REDIRECTS = 10
_MOST_ROBOTS_REDIRECTS = 5
_MOST_COOKIE_BYTES = 8_000
_LONGEST_WAIT = 10  # seconds in one visit; some caches send a short Retry-After with every redirect


class Visitor:
    def __init__(
        self,
        general: General,
        addresses: AddressRules,
        receiver_ready: Callable[[], Awaitable[None]],
        tell: Callable[[str], None] | None = None,
    ) -> None:
        self._general, self._addresses, self._tell = general, addresses, tell
        self._receiver_ready = receiver_ready
        self._robots = robots.Cache()

    async def step(self, visit: Visit, client: AddressClient) -> Result | None:
        """Make the visit's next request. None means that it goes on at its new `target`."""
        if visit.guessed and not visit.job.scheme:
            visit.url = await client.open(visit.url)
        visit.guessed = False
        origin, path = visit.url.origin, visit.url.path
        rules = visit.rules.get(origin) or self._robots.get(origin)
        if visit.robots_urls or not rules:
            return await self._read_robots(visit, client)
        visit.rules[origin] = rules
        if not rules.allows(path):
            raise Rejected(Outcome.ROBOTS_DENIED, f"{origin}/robots.txt disallows {path}")
        if not rules.allows_search(path):
            raise Rejected(Outcome.ROBOTS_DENIED, f"{origin}/robots.txt signals that {path} is not for search")
        return await self._read_page(visit, client)

    async def _get(self, client: AddressClient, url: Url, headers: dict[str, str], reader: BodyReader) -> Response:
        response = await client.get(url, headers, reader)
        if self._tell:
            target = f" to {response.location!a}" if response.location else ""
            self._tell(f"GET {url} at {client.address}: {response.status}{target}, {response.received:,} bytes")
        if not (response.status in (429, 503) and response.retry_after):  # That is obeyed, whoever says it.
            _check_for_gate(url, response)
        return response

    async def _read_robots(self, visit: Visit, client: AddressClient) -> Failure | None:
        passed = visit.robots_urls = visit.robots_urls or [visit.url._replace(path=robots.PATH)]
        url, rules = passed[-1], robots.NO_RULES
        response = await self._get(client, url, {}, ROBOTS_READER)
        if response.status == 429 or response.status >= 500 or not await _wait_as_asked(visit, response):
            return _not_now(url, response, Outcome.ROBOTS_UNAVAILABLE)
        target = _robots_target(url, response)
        if response.has_content:
            rules = _rules(url, response)
        elif target and target not in passed:
            known = self._robots.get(target.origin) if target.path == robots.PATH else None
            if known:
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

    async def _read_page(self, visit: Visit, client: AddressClient) -> Result | None:
        job, url = visit.job, visit.url
        headers = {"Cookie": _cookie_header(visit)}
        # Validators say nothing about any other URL than the one that gave them.
        conditional = (job.etag or job.last_modified) and str(url) == (job.stored_url or job.url)
        if conditional:
            headers |= {"If-None-Match": job.etag, "If-Modified-Since": job.last_modified}
        reader = reader_for(job, self._general)
        response = await self._get(client, url, headers, reader)
        status = response.status
        if status == 304 and conditional:
            return Unchanged(storable_headers(response))
        if status == 429 or status >= 500 or not await _wait_as_asked(visit, response):
            return _not_now(url, response, Outcome.SERVER_ERROR)
        if response.is_redirect:
            return self._redirect(visit, response, response.location)
        if not response.has_content:
            rejection = NotFound if status == 404 else Rejected
            raise rejection(Outcome.TIMEOUT if status == 408 else Outcome.HTTP_ERROR, f"{url} answered {status}")
        await self._receiver_ready()  # Bodies wait compressed, so that only one at a time is held unpacked.
        fetch = reader.fetch(url, response)
        visit.cut_short = response.broke_off
        gates.check_body(url, status, fetch.body, page_expected=True)
        if not job.kind.is_page:
            return fetch
        target = refresh_target(fetch)
        if target and target != fetch.url:
            return self._redirect(visit, response, target)
        least = self._general.min_content_length_in_bytes
        if len(fetch.body) < least and not fetch.truncated:
            raise Rejected(Outcome.TOO_SHORT, f"{url} has {len(fetch.body):,} bytes, not {least:,}")
        return fetch

    def _redirect(self, visit: Visit, response: Response, location: str) -> Failure | None:
        if not location:
            raise Rejected(Outcome.BAD_REDIRECT, f"{visit.url} answered {response.status} without a Location")
        target = visit.url.follow(location)
        if address := literal(target.host):
            self._addresses.usable(target.host, [address], even_parked=True)
        leaves = not visit.is_on_site(target.host)
        if leaves and visit.job.kind is not JobKind.FEED:  # Feeds are often served by others.
            return Failure(Outcome.REDIRECTED, str(target))
        visit.redirects.append((visit.url, _cookie_header(visit)))
        _keep_cookies(visit, response)
        if target.host != visit.url.host and (leaves or not visit.is_on_site(visit.url.host)):
            visit.cookies.clear()
        if (target, _cookie_header(visit)) in visit.redirects:
            raise Rejected(Outcome.BAD_REDIRECT, f"{visit.url} redirects in a loop")
        if len(visit.redirects) > _MOST_REDIRECTS:
            raise Rejected(Outcome.BAD_REDIRECT, f"more than {_MOST_REDIRECTS} redirects, the last to {target}")
        visit.url, visit.cut_short = target, False
        return None


def _check_for_gate(url: Url, response: Response) -> None:
    gates.check_headers(url, response)
    if response.may_be_challenge:
        body = b""
        with suppress(Rejected):
            body = decoded(response.body, response.encoding, gates.LONGEST)
        gates.check_body(url, response.status, body, page_expected=False)


def _rules(url: Url, response: Response) -> robots.Rules:
    if response.broke_off and (response.framed or not response.timed_out):
        raise Rejected(Outcome.ROBOTS_UNAVAILABLE, f"{url} broke off")
    body = decoded(response.body, response.encoding, robots.READ_LIMIT)
    gates.check_body(url, response.status, body, page_expected=False)
    if response.status == 202:
        raise Rejected(Outcome.BOT_CHECK, f"{url} answered 202, as bot gates do, in place of the file")
    rules = robots.parse(body, url)
    rules.page_bytes = len(body) if body[:200].lstrip().startswith(b"<") else 0
    return rules


async def _wait_as_asked(visit: Visit, response: Response) -> bool:
    """Wait out a redirect's Retry-After. False if that would take too long."""
    seconds = response.retry_after if response.is_redirect else 0
    visit.waited += seconds
    if visit.waited > _LONGEST_WAIT:
        return False
    if seconds:
        await asyncio.sleep(seconds)
    return True


def _not_now(url: Url, response: Response, otherwise: Outcome) -> Failure:
    outcome = Outcome.RATE_LIMITED if response.status == 429 or response.retry_after else otherwise
    return Failure(outcome, f"{url} answered {response.status}", response.retry_after)


def _robots_target(url: Url, response: Response) -> Url | None:
    """A redirect to nowhere, like one in a loop, means that there is no file."""
    try:
        return url.follow(response.location) if response.location else None
    except Rejected:
        return None


def _keep_cookies(visit: Visit, response: Response) -> None:
    """Some sites redirect until the client shows a cookie. These last for this visit only."""
    for name, value in response.headers:
        if name == "set-cookie" and len(_cookie_header(visit)) + len(value) < _MOST_COOKIE_BYTES:
            cookie = value.partition(";")[0].strip()
            visit.cookies[cookie.partition("=")[0]] = cookie


def _cookie_header(visit: Visit) -> str:
    return "; ".join(visit.cookies.values())
