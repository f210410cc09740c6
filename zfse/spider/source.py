"""Chooses the spider's next pages, one at a time from each site, and takes in what they brought."""

import heapq
import time
from bisect import bisect_left, bisect_right, insort
from collections import Counter, deque
from collections.abc import Callable

from zfse.crawl.recorder import Recorded
from zfse.model import Document, Domain, Page
from zfse.names import home_key, host_of, page_key, without_www
from zfse.outcomes import Outcome
from zfse.progress import Stage
from zfse.reports import Capture, Failure, Job, JobKind, Report
from zfse.session import Session
from zfse.spider.frontier import Frontier
from zfse.spider.settings import Spider
from zfse.spider.traps import is_trap
from zfse.store import documents, frontier, sites
from zfse.store.frontier import Entry
from zfse.urls import Target, canonical

_SLICE = 0.25  # seconds of work in one transaction
_LONGEST_WAIT = 30  # seconds of Crawl-delay that a run sits out; a slower site waits for a later run
_LOOKAHEAD = 8  # pages of a resting site that keep their place in the budget


class SpiderStage(Stage):
    """Shows where the spider is, in place of the crawl's own note."""

    place = ""

    def advance(self, count: int = 1, note: str | None = None) -> None:
        super().advance(count, self.place)


class Claims:
    """The scores of the pages that resting sites will ask for next, so that worse ones do not use up the budget."""

    def __init__(self) -> None:
        self._by_site: dict[str, list[float]] = {}
        self._scores: list[float] = []

    def set(self, site: str, scores: list[float]) -> None:
        for score in self._by_site.pop(site, ()):
            del self._scores[bisect_left(self._scores, score)]
        if scores:
            self._by_site[site] = scores
            for score in scores:
                insort(self._scores, score)

    def above(self, score: float) -> int:
        return len(self._scores) - bisect_right(self._scores, score)


class SpiderSource:
    def __init__(
        self,
        session: Session,
        settings: Spider,
        links: Frontier,
        stage: SpiderStage,
        *,
        stay: bool,
        on_page: Callable[[Document], object] | None,
    ) -> None:
        self._session, self._store, self._settings, self._stage = session, session.store, settings, stage
        self._frontier, self._queue, self._stay, self._on_page = links, links.queue, stay, on_page
        self._budget, self._claims = stage.total or 0, Claims()
        self._in_flight: dict[str, Entry] = {}  # by site
        self._resting: list[tuple[float, str]] = []  # a heap, by the end of the pause
        self._canonicals: dict[str, Target] = {}  # by site, for the page in flight
        self._kept: deque[int] = deque()
        self._latest, self._exhausted = "", False
        self.outcomes: Counter[str] = Counter()

    def take(self, count: int) -> list[Job]:
        self.deliver()
        jobs: list[Job] = []
        deadline = time.monotonic() + _SLICE
        with self._store.write():
            while self._resting and self._resting[0][0] <= time.monotonic():
                self._wake(heapq.heappop(self._resting)[1])
            self._exhausted, behind = False, True
            while len(jobs) < count and self._budget and time.monotonic() < deadline:
                # Stored links come first, since they may be better than anything in the queue.
                if behind := behind and bool(self._frontier.follow(20)):
                    continue
                if not (first := self._queue.first()) or self._claims.above(first[2]) >= self._budget:
                    self._exhausted = True
                    break
                if job := self._visit(*first[:2]):
                    jobs.append(job)
                behind = not job
        self._stage.place = f"{self._queue.unvisited:,} in the frontier, {self._latest:.100}"
        return jobs

    def _visit(self, site: str, expected: float) -> Job | None:
        """The job for a site's best URL; none if that is not so good after all, or needs no fetch."""
        entries = self._due(site, 1)
        if entries and entries[0].priority < expected:
            self._queue.set_best(site, entries[0].priority)
            return None
        if not entries or not (domain := self._session.screen.admit([site]).get(site)):
            self._queue.set_best(site, None)
            return None
        entry = entries[0]
        copy = frontier.copy_of(self._store, entry.key)
        if excluded := self._exclusion(domain, entry):
            self._frontier.failed(entry, excluded)
        elif copy and self._frontier.is_fresh(entry, copy):
            self._frontier.got(entry, copy)
        elif entry.depth and (failed := frontier.failed_home(self._store, entry)) and failed[2] > time.time():
            self._frontier.failed(entry, Failure(*failed[:2]), until=failed[2])
        else:
            return self._start(domain, entry, *((copy.etag, copy.last_modified) if copy else ("", "")))
        return None

    def _exclusion(self, domain: Domain, entry: Entry) -> Failure | None:
        """A block list may name one subdomain of a site that is welcome otherwise."""
        host = without_www(host_of(entry.url))
        if host != domain.name and entry.depth and not domain.unblocked:
            (screening,) = self._session.screen([Domain(host, root=domain.root)])
            if screening.outcome == Outcome.EXCLUDED:
                return Failure(Outcome.EXCLUDED, screening.detail or "")
        return None

    def _due(self, site: str, limit: int) -> list[Entry]:
        is_root = site in self._frontier.root_sites
        if not is_root and self._stay:
            return []
        if not is_root and frontier.home_is_dropped(self._store, site):
            # Only a later visit to the home page can open the site again.
            return [entry for entry in self._queue.due(site, -1, new_too=False) if entry.key == home_key(site)]
        room = (self._settings.pages_per_root if is_root else self._settings.pages_per_site) - self._queue.taken(site)
        return self._queue.due(site, min(limit, room) if room > 0 else limit, new_too=room > 0)

    def _start(self, domain: Domain, entry: Entry, etag: str, last_modified: str) -> Job:
        self._budget -= 1
        self._in_flight[entry.site], self._latest = entry, entry.url
        self._queue.set_resting(entry.site, True)
        self._claim(entry.site, skip=1)
        # A home page is looked for as a zone crawl would, so that a link's stale scheme cannot spoil its site's fate.
        if entry.key == home_key(entry.site):
            return Job(domain, JobKind.HOME, "", etag, last_modified)
        return Job(domain, JobKind.PAGE, entry.url, etag, last_modified)

    def _claim(self, site: str, *, skip: int = 0) -> bool:
        taken = self._queue.taken(site)
        entries = self._due(site, _LOOKAHEAD)
        self._claims.set(site, [self._queue.score(e.priority, taken + n) for n, e in enumerate(entries)][skip:])
        return bool(entries)

    def _wake(self, site: str) -> None:
        self._claims.set(site, [])
        self._queue.set_resting(site, False)

    def follow_canonical(self, page: Page) -> None:
        """Give a page the URL that it names as its own, if that is on its site."""
        target = canonical(page.canonical) if page.canonical and not page.home else None
        if not target or target.key == page_key(page.url) or is_trap(target.key):
            return
        site = page.domain.name
        # Many templates name the home page on every page, which is true only of /index.html and of /?query.
        path = page_key(page.url).partition("?")[0].partition("/")[2]
        if target.key.endswith("/") and target.key.count("/") == 1 and path and not path.startswith("index."):
            return
        home_missing = target.key == home_key(site) and not frontier.copy_of(self._store, target.key)
        if sites.owner(self._store, target.host) == site and not home_missing:
            self._canonicals[site], page.url = target, target.url

    def recorded(self, batch: list[Recorded]) -> None:
        for report, page in batch:
            self._record(self._in_flight.pop(report.job.domain.name), report, page)
        self._frontier.follow(len(batch))
        for report, _ in batch:
            site, delay = report.job.domain.name, report.crawl_delay
            if delay <= max(_LONGEST_WAIT, self._settings.pause_in_seconds):
                heapq.heappush(self._resting, (time.monotonic() + max(delay, self._settings.pause_in_seconds), site))
            if delay > self._settings.pause_in_seconds:
                self._claims.set(site, [])  # No other site should wait for a slow one.
            else:
                self._claim(site)

    def _record(self, entry: Entry, report: Report, page: int | None) -> None:
        result, target = report.result, self._canonicals.pop(entry.site, None)
        if isinstance(result, Failure):
            if result.outcome in (Outcome.BLOCKED, Outcome.ROBOTS_DENIED):
                self._budget += 1  # No page was asked for.
                self._stage.total = (self._stage.total or 0) + 1
            if result.outcome != Outcome.BLOCKED:
                self._frontier.failed(entry, result)
            self.outcomes[result.outcome] += 1
        elif page and (copy := frontier.copy_of(self._store, page)):
            frontier.resume_host(self._store, entry.key)
            if target and copy.outcome == Outcome.INDEXED:
                stays = frontier.refile(self._store, page, target.key, target.url)
                copy = frontier.copy_of(self._store, stays) or copy
            self._frontier.got(entry, copy)
            self.outcomes[copy.outcome] += 1
            if self._on_page and isinstance(result, Capture) and copy.id == page:
                self._kept.append(page)
        if report.crawl_delay > _LONGEST_WAIT:
            frontier.postpone_host(self._store, entry.key, time.time() + report.crawl_delay)

    def deliver(self) -> None:
        """Hand the stored pages to `on_page`, outside any transaction, so that it can neither undo nor block one."""
        while self._on_page and self._kept:
            for document in documents.by_id(self._store, [self._kept.popleft()]).values():
                self._on_page(document)

    def finished(self) -> bool:
        if not self._budget:
            return True
        # A pause matters only to a site that has more to give.
        return self._exhausted and not self._queue.first() and not any(self._due(s, 1) for _, s in self._resting)
