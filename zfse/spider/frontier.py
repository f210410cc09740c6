"""Grows the frontier: records what became of each URL, and offers the links of the pages that were kept."""

import random
import time
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial

from zfse.backoff import DAY, REVISIT_DELAYS, Backoff
from zfse.names import page_key
from zfse.outcomes import WHOLE_HOST, Outcome, rules_of
from zfse.reports import Failure
from zfse.spider.kinds import Kind, day_in, kind_of
from zfse.spider.priority import NEWS, ROOT, Priorities, recency
from zfse.spider.settings import Spider
from zfse.spider.traps import skip_rule
from zfse.store import Store, contents, frontier, listings, sites
from zfse.store.frontier import NEVER, UNREACHED, Attempt, Copy, Entry
from zfse.store.frontier_queue import SiteQueue
from zfse.urls import Target, canonical, followed, is_boilerplate

MOST_NEWS = 200  # of one page, feed or sitemap at a time; more are a move or a maze, and wait their turn


class Frontier:
    """All methods write inside the caller's transaction."""

    def __init__(self, store: Store, settings: Spider, *, depth: int, recrawl_after: float) -> None:
        self._store, self.depth, self.recrawl_after = store, depth, recrawl_after
        self.priorities, self._reads_text = Priorities(settings), bool(settings.keyword_weights)
        self.owner = lru_cache(maxsize=10_000)(partial(sites.owner, store))
        self.queue = SiteQueue(store, depth=depth, recrawl_after=recrawl_after, bonus=settings.new_site_bonus)
        self.root_sites: set[str] = set()
        self.standing_sites = listings.followed(store)
        self.on_page: Callable[[Entry, int], None] = lambda entry, page: None  # as its links are offered
        self._add_root_sites(frontier.root_sites(store))

    def is_followed(self, site: str) -> bool:
        return site in self.root_sites or site in self.standing_sites

    def offer_roots(self, roots: Sequence[Target]) -> None:
        self.offer([Entry(root.key, self.owner(root.host), root.url, 0, ROOT, own=True) for root in roots])

    def offer_standing_sites(self) -> None:
        homes = [Entry(f"{site}/", site, f"https://{site}/", UNREACHED, 0, own=True) for site in self.standing_sites]
        self.offer(homes)

    def offer(self, entries: Sequence[Entry], *, news: bool = False) -> list[Entry]:
        """Gives those that were unknown. With `news`, those go before all else, and past their site's cap."""
        known = frontier.known(self._store, (entry.key for entry in entries))
        unknown, changed, best = [], [], dict[str, float]()
        for entry in entries:
            was = known.get(entry.key)
            if not was or (entry.listed and not was.listed):
                unknown.append(entry)
                if news and entry.own and not Kind(entry.kind).is_list and len(unknown) <= MOST_NEWS:
                    entry = entry._replace(news=True, priority=entry.priority + NEWS)
            elif not _says_more(entry, was):
                continue
            changed.append(entry)
            best[entry.site] = max(entry.priority, best.get(entry.site, entry.priority), (was or entry).priority)
            self.queue.unvisited += not was
        frontier.offer(self._store, changed)
        self.queue.offer(best)
        self._add_root_sites(entry.site for entry in changed if entry.depth == 0)
        return unknown

    def _add_root_sites(self, found: Iterable[str]) -> None:
        for site in set(found) - self.root_sites:
            self.root_sites.add(site)
            self.queue.set_standing(site, self.priorities.of_followed(site))

    def follow(self, limit: int) -> int:
        """Offer the links of visited pages that a shorter path has reached. Gives their number."""
        pages = frontier.unfollowed(self._store, self.depth, limit)
        for entry, moved_to in pages:
            if moved_to:
                frontier.set_followed(self._store, entry.key)
                self.offer_move(entry, moved_to)
            else:
                self.follow_links(entry)
        return len(pages)

    def offer_move(self, entry: Entry, url: str) -> None:
        """Another address of the same page, which is no further from the roots."""
        target = canonical(url)
        if target and (entry.depth == 0 or not skip_rule(target.key)):
            site = self.owner(target.host)
            moved = entry._replace(key=target.key, url=target.url, site=site)
            if site != entry.site:
                moved = Entry(target.key, site, target.url, entry.depth, entry.priority, own=entry.depth == 0)
            self.offer([moved])

    def follow_links(self, entry: Entry, *, news: bool = False) -> list[Entry]:
        """Gives the links that were unknown."""
        if entry.depth >= self.depth and not entry.own:
            return []
        frontier.set_followed(self._store, entry.key)
        page = contents.followable_id(self._store, entry.key)
        if page is None:
            return []
        self.on_page(entry, page)
        start = self.priorities.from_page(entry, contents.text(self._store, page) if self._reads_text else "")
        entries = []
        for target, links in followed(contents.links(self._store, page)).items():
            if skip_rule(target.key):
                continue
            site, anchor = self.owner(target.host), " ".join([link.text for link in links])
            if site == entry.site:
                kind = kind_of(target.key)
                priority = self.priorities.within_site(start, target, kind, entry, anchor) + recency(day_in(target.key))
                entries.append(Entry(target.key, site, target.url, entry.depth + 1, priority, kind, entry.own))
            elif entry.depth < UNREACHED:
                habit = is_boilerplate(target, links, entry.site)
                priority = self.priorities.of_link(start, target, anchor, boilerplate=habit)
                entries.append(Entry(target.key, site, target.url, entry.depth + 1, priority))
        return self.offer(entries, news=news)

    def is_fresh(self, entry: Entry, copy: Copy) -> bool:
        """Whether a zone crawl or an import has lately stored the page."""
        last = frontier.last_visit(self._store, entry.key)
        lifetime = self.recrawl_after / 2 if entry.depth else min(DAY / 2, self.recrawl_after)
        ours = last is not None and last.fetched_at >= copy.fetched_at - 1
        return not ours and time.time() < copy.fetched_at + lifetime

    def got(self, entry: Entry, copy: Copy) -> Entry:
        """The URL led to this stored page, perhaps by a redirect within its site. Gives that page's entry."""
        entry = _settled(entry)
        # Pages that were found on one day must not all come due on one day.
        visit = Attempt(copy.outcome, copy.detail, fetched_at=copy.fetched_at, spread=random.uniform(0.5, 1))
        page = entry._replace(key=copy.key, url=copy.url)
        if copy.key == entry.key:
            self._note(entry, visit, counted=True)
        else:
            until = time.time() + self.recrawl_after
            self._note(entry, Attempt(Outcome.REDIRECTED, copy.url, copy.own_url, not_before=until), counted=True)
            self._note(page, visit, counted=False)
        # A home page may stand at another URL, such as /en/, which must not be fetched as a second page.
        landing = page_key(copy.url)
        if landing not in (copy.key, entry.key):
            alias = Attempt(Outcome.REDIRECTED, copy.own_url, copy.own_url, not_before=NEVER)
            self._note(Entry(landing, entry.site, copy.url, entry.depth + 1, 0), alias, counted=False)
        return page

    def failed(self, entry: Entry, failure: Failure, *, until: float | None = None) -> None:
        """`until` is when to try again, if not by the usual rule."""
        if failure.postponed:
            frontier.postpone(self._store, entry.key, time.time() + max(failure.retry_after, 1))
            return
        last = frontier.last_visit(self._store, entry.key)
        longest = self.recrawl_after if entry.depth else min(DAY, self.recrawl_after)
        # A dead link is no domain that is about to launch, so it waits the longest at once.
        before = Backoff(last.tries if last else 0, misses=len(REVISIT_DELAYS))
        backoff = before.after(failure, longest=longest)
        until = until or time.time() + backoff.delay
        moved_to = failure.detail if failure.outcome == Outcome.REDIRECTED else None
        visit = Attempt(failure.outcome, failure.detail, moved_to, backoff.tries, not_before=until)
        self._note(_settled(entry), visit, counted=failure.outcome not in (Outcome.ROBOTS_DENIED, Outcome.EXCLUDED))
        if WHOLE_HOST in rules_of(failure.outcome):
            frontier.postpone_host(self._store, entry.key, until)

    def _note(self, entry: Entry, visit: Attempt, *, counted: bool) -> None:
        if counted:
            self.queue.count(entry)
        self.queue.unvisited -= frontier.note(self._store, entry, visit, counted=counted)


def _says_more(entry: Entry, was: Entry) -> bool:
    nearer = entry.depth < was.depth or entry.priority > was.priority
    return nearer or entry.kind > was.kind or entry.own > was.own or entry.published not in (None, was.published)


def _settled(entry: Entry) -> Entry:
    """Once visited, a page is news no more."""
    return entry._replace(news=False, priority=entry.priority - NEWS) if entry.news else entry
