"""Which feeds and sitemaps are read, when, and what they add to the frontier."""

import re
import time
from zlib import crc32

from zfse.backoff import DAY, asked_wait
from zfse.model import Fetch
from zfse.names import home_key, host_of
from zfse.outcomes import Rejected
from zfse.reports import Failure, Unchanged
from zfse.spider.formats import Item, Listing, main_feed, read_feed, read_sitemap
from zfse.spider.frontier import Frontier
from zfse.spider.kinds import Kind, day_in, kind_in_sitemap, kind_of
from zfse.spider.priority import recency
from zfse.spider.traps import skip_rule
from zfse.store import Store, contents, frontier, listings
from zfse.store.frontier import Entry
from zfse.store.listings import Subscription
from zfse.urls import Target, canonical

_BY_THE_USER = ""  # as a subscription's source
_BY_ROBOTS_TXT, _BY_CUSTOM = "robots.txt", "custom"
_INTERVALS = ((180 * DAY, 7 * DAY), (60 * DAY, 3 * DAY), (0, DAY))  # after a silence of so long, a poll so often
_EARLY = 4 * 3_600  # A daily run that starts or gets here a little sooner than the last must not skip a day.
_MOST_SITEMAPS = 50  # of one site
_MOST_TAKEN = {True: 20_000, False: 200}  # of one file's newest entries, by whether its site is a root
_SIDE_SITEMAP = re.compile(
    r"[/_-](?:tags?|categor(?:y|ies)|authors?|users|taxonomies|images?|attachment)\b[^/]*$", re.I
)


class Subscriptions:
    """All methods write inside the caller's transaction."""

    def __init__(self, store: Store, links: Frontier) -> None:
        self._store, self._links = store, links

    def sites_due(self) -> list[str]:
        return [
            site for site in listings.sites_due(self._store, self._links.queue.now) if self._links.is_followed(site)
        ]

    def due(self, site: str) -> Subscription | None:
        """A site that is not followed has its feed read only while the spider is there anyway."""
        known, followed = listings.of_site(self._store, site), self._links.is_followed(site)
        for each in known:
            if each.due > self._links.queue.now:
                continue
            if each.is_feed and (followed or each.depth < self._links.depth):
                return each
            if not each.is_feed and followed and (site in self._links.root_sites or not _has_feed(known)):
                return each
        return None

    def discover(self, entry: Entry, page: int) -> None:
        """Subscribe to the main feed that a page announces, and look for a followed site's sitemaps."""
        known = listings.of_site(self._store, entry.site)
        self._discover_feed(entry, page, [each for each in known if each.is_feed])
        if entry.own and entry.speaks_for_site:
            sitemaps = [each for each in known if not each.is_feed]
            for each in sitemaps:  # They may have been left behind when the frontier started over.
                self._add_sitemap(entry, each.url, each.source)
            if not any(each.source == _BY_ROBOTS_TXT and not each.outcome for each in sitemaps):
                self._try_usual_sitemaps(entry)

    def _discover_feed(self, entry: Entry, page: int, feeds: list[Subscription]) -> None:
        """An inner page names the site's feed only if no other page has."""
        sources = {each.source for each in feeds}
        if _BY_THE_USER in sources or (sources and entry.key not in sources and not entry.speaks_for_site):
            return
        target = canonical(main_feed(contents.facts(self._store, page).feeds) or "")
        if not target:
            return
        for each in feeds:
            of_another_root = each.source != entry.key and self._is_root(each.source)
            if each.key != target.key and not of_another_root:
                listings.remove(self._store, each)
        self._add(entry, target, entry.key, is_feed=True)

    def _try_usual_sitemaps(self, page: Entry) -> None:
        self._add_sitemap(page, f"{_origin(page.url)}sitemap.xml", _BY_CUSTOM)
        if page.key != home_key(page.site) and page.key.endswith("/") and page.url.endswith("/"):
            self._add_sitemap(page, f"{page.url}sitemap.xml", _BY_CUSTOM)

    def take_robots_sitemaps(self, entry: Entry, urls: tuple[str, ...]) -> None:
        if entry.own and entry.speaks_for_site:
            for url in urls:
                self._add_sitemap(entry, url, _BY_ROBOTS_TXT)

    def record(self, subscription: Subscription, result: Fetch | Failure | Unchanged) -> None:
        """Take in what a poll brought, and set the time of the next."""
        now = time.time()
        if isinstance(result, Fetch):
            result = self._read(subscription, result) or Unchanged()
        if isinstance(result, Failure) and result.postponed:
            subscription.due = now + max(result.retry_after, 1)
        else:
            failure = result if isinstance(result, Failure) else Failure("")
            subscription.outcome, subscription.detail, subscription.polled_at = failure.outcome, failure.detail, now
            subscription.due = now + max(self._interval(subscription), asked_wait(failure))
        listings.save(self._store, subscription)
        if subscription.outcome and subscription.source == _BY_ROBOTS_TXT:
            self._try_usual_sitemaps(self._as_page(subscription))

    def take_root_feed(self, root: Entry, fetch: Fetch) -> str:
        """Subscribe to a feed that the user gave as a root. Gives the address of the site that it speaks for."""
        listing = read_feed(fetch.url, fetch.body)
        home = self._home_of(listing, root, fetch.url)
        site = self._links.owner(host_of(home))
        self._links.offer_move(root, home)
        feeds = {each.key: each for each in listings.of_site(self._store, site) if each.is_feed}
        subscription = feeds.pop(root.key, None) or Subscription(site, root.key, root.url, True, "", 0, root.priority)
        for other in feeds.values():
            if other.source != _BY_THE_USER:
                listings.remove(self._store, other)
        subscription.source, subscription.depth, subscription.priority = _BY_THE_USER, 0, root.priority
        subscription.digest = 0
        self.record(subscription, fetch)
        return home

    def _home_of(self, listing: Listing, root: Entry, url: str) -> str:
        """Feeds often name themselves, localhost or example.com as their home, so their entries must agree."""
        posts = [item.url for item in listing.pages[:20]]
        sites = {root.site, *(self._links.owner(host_of(post)) for post in posts)}
        home = canonical(listing.home or "")
        if home and self._links.owner(home.host) in sites and not skip_rule(home.key) and home.key != root.key:
            return home.url
        return _origin(posts[0] if posts else url)

    def _is_root(self, key: str) -> bool:
        return any(entry.depth == 0 for entry in frontier.known(self._store, [key]).values())

    def _add_sitemap(self, page: Entry, url: str, source: str) -> None:
        target = canonical(url)
        if target and not _SIDE_SITEMAP.search(target.key):
            self._add(page, target, source, is_feed=False)

    def _add(self, page: Entry, target: Target, source: str, *, is_feed: bool) -> None:
        known = {each.key: each for each in listings.of_site(self._store, page.site)}
        if not (subscription := known.get(target.key)):
            if len(known) >= _MOST_SITEMAPS and not is_feed:
                return
            subscription = Subscription(page.site, target.key, target.url, is_feed, source, page.depth, page.priority)
        if page.depth <= subscription.depth:
            subscription.source, subscription.depth, subscription.priority = source, page.depth, page.priority
        listings.save(self._store, subscription)
        if subscription.due <= self._links.queue.now:
            self._links.queue.offer({page.site: page.priority if page.own else self._links.priorities.from_page(page)})

    def _interval(self, subscription: Subscription) -> float:
        site = subscription.site
        known = listings.of_site(self._store, site)
        # Where a feed tells the news, a sitemap is only for the archive.
        needless = not subscription.is_feed and (not subscription.changed_at or _has_feed(known))
        if needless or not self._links.is_followed(site):
            return self._links.recrawl_after
        silence = time.time() - subscription.changed_at if subscription.changed_at else 0
        return next(interval for after, interval in _INTERVALS if silence >= after or not after) - _EARLY

    def _read(self, subscription: Subscription, fetch: Fetch) -> Failure | None:
        digest = crc32(fetch.body)
        if digest != subscription.digest:
            try:
                listing = (read_feed if subscription.is_feed else read_sitemap)(fetch.url, fetch.body)
            except Rejected as rejection:
                return Failure(rejection.outcome, rejection.detail)
            self._take(subscription, listing)
        headers = {} if fetch.truncated else dict(fetch.headers)
        subscription.etag, subscription.last_modified = headers.get("etag", ""), headers.get("last-modified", "")
        subscription.stored_url, subscription.digest = fetch.url, digest
        return None

    def _take(self, subscription: Subscription, listing: Listing) -> None:
        links, site = self._links, subscription.site
        page, read_before = self._as_page(subscription), bool(subscription.changed_at)
        for item in listing.sitemaps:
            if host_of(item.url) == host_of(page.url) or links.owner(host_of(item.url)) == site:
                self._add_sitemap(page, item.url, subscription.key)
        entries = [entry for item in listing.pages if (entry := self._entry(page, item, subscription.is_feed))]
        entries.sort(key=lambda entry: entry.priority, reverse=True)
        del entries[_MOST_TAKEN[site in links.root_sites] :]
        if not read_before and (visited_at := frontier.last_inner_visit(self._store, site)):
            # What has appeared since the spider was last here is news, though the feed is read for the first time.
            since = time.strftime("%Y-%m-%d", time.gmtime(visited_at))
            links.offer([entry for entry in entries if (entry.published or "") > since], news=True)
        if links.offer(entries, news=read_before) or not read_before:
            subscription.changed_at = time.time()

    def _as_page(self, listing: Subscription) -> Entry:
        """Its entries count as links on the page that led to it."""
        own = self._links.is_followed(listing.site)
        return Entry(listing.key, listing.site, listing.url, listing.depth, listing.priority, own=own)

    def _entry(self, page: Entry, item: Item, in_feed: bool) -> Entry | None:
        target = canonical(item.url)
        if not target or self._links.owner(target.host) != page.site or skip_rule(target.key):
            return None
        if in_feed:
            kind = Kind.POST if kind_of(target.key) is not Kind.BLOGROLL else Kind.BLOGROLL
        else:
            kind = kind_in_sitemap(target.key)
        published = item.day if in_feed else None
        day = published or day_in(target.key)
        priorities = self._links.priorities
        priority = priorities.within_site(priorities.from_page(page), target, kind, page)
        priority += recency(day or item.day, certain=bool(day))
        entry = Entry(target.key, page.site, target.url, page.depth + 1, priority, kind, page.own)
        return entry._replace(listed=not kind.is_list, published=published)


def _has_feed(known: list[Subscription]) -> bool:
    return any(each.is_feed and not each.outcome for each in known)


def _origin(url: str) -> str:
    return "/".join(url.split("/", 3)[:3]) + "/"
