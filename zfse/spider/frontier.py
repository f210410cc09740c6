"""Grows the frontier: records what became of each URL, and offers the links of the pages that were kept."""

import time
from collections.abc import Sequence
from functools import lru_cache, partial

from zfse.backoff import DAY, REVISIT_DELAYS, Backoff
from zfse.names import page_key
from zfse.outcomes import WHOLE_HOST, Outcome, rules_of
from zfse.reports import Failure
from zfse.spider.priority import ROOT, Priorities
from zfse.spider.settings import Spider
from zfse.spider.traps import is_trap
from zfse.store import Store, contents, frontier, sites
from zfse.store.frontier import NEVER, Attempt, Copy, Entry
from zfse.store.frontier_queue import SiteQueue
from zfse.urls import Target, canonical, followed, is_boilerplate


class Frontier:
    """All methods but the constructor write inside the caller's transaction."""

    def __init__(self, store: Store, settings: Spider, *, depth: int, recrawl_after: float) -> None:
        self._store, self._depth, self._recrawl_after = store, depth, recrawl_after
        self._priorities, self._reads_text = Priorities(settings), bool(settings.keyword_weights)
        self._owner = lru_cache(maxsize=10_000)(partial(sites.owner, store))
        self.queue = SiteQueue(store, depth=depth, recrawl_after=recrawl_after, bonus=settings.new_site_bonus)
        self.root_sites = frontier.root_sites(store)

    def offer_roots(self, roots: Sequence[Target]) -> None:
        self._offer([(root, ROOT) for root in roots], 0)

    def follow(self, limit: int) -> int:
        """Offer the links of pages that were just visited, or that a shorter path has reached. Gives their number."""
        pages = frontier.unfollowed(self._store, self._depth, limit)
        for entry, moved_to in pages:
            frontier.set_followed(self._store, entry.key)
            if not moved_to:
                self._follow_links(entry)
            elif (target := canonical(moved_to)) and (entry.depth == 0 or not is_trap(target.key)):
                self._offer([(target, entry.priority)], entry.depth)
        return len(pages)

    def _follow_links(self, entry: Entry) -> None:
        page = contents.searchable_id(self._store, entry.key)
        if page is None:
            return
        start = self._priorities.from_page(entry.priority, contents.text(self._store, page) if self._reads_text else "")
        scored = []
        for target, links in followed(contents.links(self._store, page)).items():
            if not is_trap(target.key):
                anchor, habit = " ".join([link.text for link in links]), is_boilerplate(target, links, entry.site)
                scored.append((target, start + self._priorities.of_link(target, anchor, boilerplate=habit)))
        self._offer(scored, entry.depth + 1)

    def _offer(self, scored: Sequence[tuple[Target, float]], depth: int) -> None:
        known = frontier.known(self._store, (target.key for target, _ in scored))
        entries, best = [], dict[str, float]()
        for target, priority in scored:
            if (was := known.get(target.key)) and was[0] <= depth and was[1] >= priority:
                continue
            site = self._owner(target.host)
            entries.append(Entry(target.key, site, target.url, depth, priority))
            best[site] = max(priority, best.get(site, priority), was[1] if was else priority)
            self.queue.unvisited += not was
        frontier.offer(self._store, entries)
        self.queue.offer(best)
        if depth == 0:
            self.root_sites.update(best)

    def is_fresh(self, entry: Entry, copy: Copy) -> bool:
        return time.time() < copy.fetched_at + (self._recrawl_after if entry.depth else min(DAY, self._recrawl_after))

    def got(self, entry: Entry, copy: Copy) -> None:
        """The URL led to this stored page, perhaps by a redirect within its site or by rel=canonical."""
        visit = Attempt(copy.outcome, copy.detail, fetched_at=copy.fetched_at)
        own_url = f"{copy.url.partition(':')[0]}://{copy.key}"
        if copy.key == entry.key:
            self._note(entry, visit, counted=True)
        else:
            self._note(entry, Attempt(Outcome.REDIRECTED, copy.url, own_url, not_before=self._next_round), counted=True)
            self._note(entry._replace(key=copy.key, url=copy.url), visit, counted=False)
        # A home page may stand at another URL, such as /en/, which must not be fetched as a second page.
        if (landing := page_key(copy.url)) not in (copy.key, entry.key):
            alias = Attempt(Outcome.REDIRECTED, own_url, own_url, not_before=NEVER)
            self._note(
                entry._replace(key=landing, url=copy.url, depth=entry.depth + 1, priority=0), alias, counted=False
            )

    def failed(self, entry: Entry, failure: Failure, *, until: float | None = None) -> None:
        """`until` is when a zone crawl, which met the failure, tries again."""
        last = frontier.last_visit(self._store, entry.key)
        longest = self._recrawl_after if entry.depth else min(DAY, self._recrawl_after)
        # A dead link is no domain that is about to launch, so it waits the longest at once.
        before = Backoff(last.tries if last else 0, misses=len(REVISIT_DELAYS))
        backoff = before.after(failure, longest=longest)
        until = until or time.time() + backoff.delay
        moved_to = failure.detail if failure.outcome == Outcome.REDIRECTED else None
        visit = Attempt(failure.outcome, failure.detail, moved_to, backoff.tries, not_before=until)
        self._note(entry, visit, counted=failure.outcome not in (Outcome.ROBOTS_DENIED, Outcome.EXCLUDED))
        if WHOLE_HOST in rules_of(failure.outcome):
            frontier.postpone_host(self._store, entry.key, until)

    @property
    def _next_round(self) -> float:
        return time.time() + self._recrawl_after

    def _note(self, entry: Entry, visit: Attempt, *, counted: bool) -> None:
        if counted:
            self.queue.count(entry)
        self.queue.unvisited -= frontier.note(self._store, entry, visit, counted=counted)
