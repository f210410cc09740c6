"""Hands out the spider's requests, one at a time for each site, and takes in what they brought."""

import re
import time
from collections import Counter, deque
from collections.abc import Callable

from zfse.crawl.recorder import Recorded
from zfse.model import Document, Domain, Fetch
from zfse.names import home_key, host_of
from zfse.outcomes import Outcome, Rejected
from zfse.progress import Stage
from zfse.reports import Capture, Failure, Job, JobKind, Report, Unchanged
from zfse.session import Session
from zfse.spider.canonicals import follow_canonical
from zfse.spider.frontier import Frontier
from zfse.spider.priority import NEWS
from zfse.spider.scope import Reach, Scope
from zfse.spider.settings import Spider
from zfse.spider.subscriptions import Subscriptions
from zfse.spider.turns import Turns
from zfse.store import documents, frontier, schedule
from zfse.store.frontier import NEVER, Copy, Entry
from zfse.store.frontier_queue import Pick
from zfse.store.listings import Subscription

_SLICE = 0.25  # seconds of work in one transaction
_LONGEST_WAIT = 30  # seconds of Crawl-delay that a run sits out; a slower site waits for a later run
_LOOKAHEAD = 8  # pages of a resting site that keep their place in the budget
_DRY_PENALTY = 0.5  # in the standing of a root that has run out of posts, so that the others' go first
_FEED_ADDRESS = re.compile(r"^(?:feeds?\d?|rss)\.|[/.?_=-](?:feeds?|rss2?|atom)\b(?![^?]*\.html?$)|\.(?:xml|rdf|json)$")


class SpiderStage(Stage):
    """Shows where the spider is, in place of the crawl's own note, and counts only pages."""

    place = ""

    def advance(self, count: int = 1, note: str | None = None) -> None:
        super().advance(0, self.place)


class SpiderSource:
    def __init__(
        self,
        session: Session,
        settings: Spider,
        links: Frontier,
        stage: SpiderStage,
        *,
        reach: Reach,
        on_page: Callable[[Document], object] | None = None,
    ) -> None:
        self._session, self._store, self._settings, self._stage = session, session.store, settings, stage
        self._frontier, self._queue, self._on_page = links, links.queue, on_page
        self._scope, self._subscriptions = Scope(self._store, settings, links, reach), Subscriptions(self._store, links)
        self._turns = Turns(links.queue, NEVER if stage.total is None else stage.total)
        self._in_flight: dict[str, Entry | Subscription] = {}  # by site
        self._asked: set[int] = set()  # the hashes of keys
        self._feed_roots: set[str] = set()  # the keys of roots that turned out not to be pages
        self._kept: deque[int] = deque()
        self._latest, self._exhausted = "", False
        self.outcomes: Counter[str] = Counter()
        links.on_page = self._subscriptions.discover
        self._queue.offer(dict.fromkeys(self._subscriptions.sites_due(), NEWS))

    def take(self, count: int) -> list[Job]:
        self.deliver()
        jobs: list[Job] = []
        deadline = time.monotonic() + _SLICE
        with self._store.write():
            self._turns.wake()
            self._exhausted, behind = False, True
            while len(jobs) < count and self._turns.budget and time.monotonic() < deadline:
                # Stored links come first, since they may be better than anything in the queue.
                if behind and self._frontier.follow(20):
                    continue
                pick = self._turns.next()
                if not pick:
                    self._exhausted = True
                    break
                job = self._job_for(pick)
                if job:
                    jobs.append(job)
                behind = not job
        self._stage.place = f"{self._queue.unvisited:,} in the frontier, {self._latest:.100}"
        return jobs

    def _next_request(self, site: str) -> Entry | Subscription | None:
        """A site's roots come first, then its feeds and sitemaps, then its other pages."""
        entry = next(iter(self._scope.due(site, 1)), None)
        if (entry and entry.depth == 0) or not self._scope.covers(site) or self._scope.is_closed(site):
            return entry
        worth_asking = self._frontier.is_followed(site) or self._scope.room(site)
        return (self._subscriptions.due(site) if worth_asking else None) or entry

    def _job_for(self, pick: Pick) -> Job | None:
        """None if the site's best URL is not so good after all, or needs no fetch."""
        request = self._next_request(pick.site)
        if isinstance(request, Entry) and request.priority < pick.priority:
            self._queue.set_best(pick.site, request.priority)
            return None
        domain = self._session.screen.admit([pick.site]).get(pick.site) if request else None
        if not (request and domain):
            self._queue.set_best(pick.site, None)
            return None
        if isinstance(request, Subscription):
            kind = JobKind.FEED if request.is_feed else JobKind.SITEMAP
            validators = request.etag, request.last_modified, request.stored_url
            return self._start(request, Job(domain, kind, request.url, *validators))
        return self._page_job(domain, request)

    def _page_job(self, domain: Domain, entry: Entry) -> Job | None:
        copy = frontier.copy_of(self._store, entry.key)
        failed = frontier.failed_home(self._store, entry) if entry.depth else None
        if hash(entry.key) in self._asked:
            frontier.postpone(self._store, entry.key, time.time() + 1)
        elif excluded := self._session.screen.exclusion(entry.site, host_of(entry.url)):
            self._frontier.failed(entry, Failure(Outcome.EXCLUDED, excluded))
        elif copy and self._frontier.is_fresh(entry, copy):
            self._frontier.follow_links(self._frontier.got(entry, copy), news=self._is_revisited_home(entry))
        elif twin := None if copy else self._twin(entry):
            self._frontier.got(entry, twin)
        elif failed and failed[2] > time.time():
            self._frontier.failed(entry, Failure(*failed[:2]), until=failed[2])
        else:
            self._asked.add(hash(entry.key))
            return self._start(entry, self._job(domain, entry, copy))
        return None

    def _twin(self, entry: Entry) -> Copy | None:
        """The same page with or without its last slash, as feeds, sitemaps and links spell it each in their own way."""
        bare = entry.key.removesuffix("index.html").removesuffix("/")
        if entry.speaks_for_site or "?" in bare:
            return None
        copies = (frontier.copy_of(self._store, bare + ending) for ending in ("/", "", "/index.html"))
        return next((copy for copy in copies if copy and copy.outcome == Outcome.INDEXED), None)

    def _job(self, domain: Domain, entry: Entry, copy: Copy | None) -> Job:
        validators = (copy.etag, copy.last_modified, copy.url) if copy else ("", "", "")
        # A home page is looked for as a zone crawl would, so that a link's stale scheme cannot spoil its site's fate.
        if entry.key == home_key(entry.site):
            job = Job(domain, JobKind.HOME, "", *validators)
            schedule.keep_visiting(self._store, entry.site)
        elif entry.depth == 0 and not copy and (entry.key in self._feed_roots or _FEED_ADDRESS.search(entry.key)):
            return Job(domain, JobKind.FEED, entry.url)
        else:
            job = Job(domain, JobKind.PAGE, entry.url, *validators, feed_day=entry.published)
        self._turns.spend(of_a_root=entry.site in self._frontier.root_sites)
        return job

    def _start(self, request: Entry | Subscription, job: Job) -> Job:
        self._in_flight[request.site], self._latest = request, request.url
        self._turns.start(request.site)
        self._claim(request.site, under_way=request)
        return job

    def _claim(self, site: str, *, under_way: Entry | Subscription | None = None) -> None:
        entries, taken = self._scope.due(site, _LOOKAHEAD), self._queue.taken(site)
        is_root, standing = site in self._frontier.root_sites, None
        if is_root:
            is_dry = bool(entries) and self._scope.yields.is_dry(entries[0])
            standing = self._frontier.priorities.of_followed(site) - _DRY_PENALTY * is_dry
            self._queue.set_standing(site, standing)
            self._turns.set_dry(site, is_dry)
        waiting = [entry.priority for entry in entries if entry != under_way]
        if is_root and not waiting and (under_way or self._subscriptions.due(site)):
            waiting = [0.0]  # It may well bring more.
        scores = [self._queue.score(priority, standing, taken + n) for n, priority in enumerate(waiting)]
        self._turns.claim(site, scores, is_root=is_root)

    def recorded(self, batch: list[Recorded]) -> None:
        for report, page in batch:
            request, result = self._in_flight.pop(report.job.domain.name), report.result
            if isinstance(request, Subscription):
                assert not isinstance(result, Capture)
                self._subscriptions.record(request, result)
            elif report.job.kind is JobKind.FEED:
                self._record_feed_root(request, report)
            else:
                self._record(request, report, page)
            if report.crawl_delay > _LONGEST_WAIT:
                frontier.postpone_host(self._store, request.key, time.time() + report.crawl_delay)
        self._frontier.follow(len(batch))
        pause = self._settings.pause_in_seconds
        for report, _ in batch:
            site, delay = report.job.domain.name, report.crawl_delay
            if delay <= max(_LONGEST_WAIT, pause):
                self._turns.pause(site, max(delay, pause))
            if delay > pause:
                self._turns.claim(site, [], is_root=False)  # No other site should wait for a slow one.
            else:
                self._claim(site)

    def _record(self, entry: Entry, report: Report, page: int | None) -> None:
        result, is_first = report.result, not frontier.last_visit(self._store, entry.key)
        copy = frontier.copy_of(self._store, page) if page else None
        if isinstance(result, Failure):
            self._record_failure(entry, result)
            if is_first and not result.postponed and result.outcome in (Outcome.HTTP_ERROR, Outcome.NOT_HTML):
                self._scope.yields.note(entry, None, [])
        elif copy:
            self._count(copy.outcome)
            frontier.resume_host(self._store, entry.key)
            self._subscriptions.take_robots_sitemaps(entry, report.sitemaps)
            news, stored = self._is_revisited_home(entry), self._frontier.got(entry, copy)
            found = self._frontier.follow_links(stored, news=news)
            kept = copy.id if copy.outcome == Outcome.INDEXED else None
            if is_first:
                self._scope.yields.note(entry, kept, found)
            if kept and not isinstance(result, Unchanged):
                self._keep(stored, kept)

    def _is_revisited_home(self, entry: Entry) -> bool:
        """What such a page newly links to is news, also on a site without a feed."""
        last = frontier.last_visit(self._store, entry.key)
        return bool(last and last.fetched_at) and entry.speaks_for_site

    def _keep(self, entry: Entry, page: int) -> None:
        follow_canonical(self._store, self._frontier, entry, page)
        if self._on_page:
            self._kept.append(page)

    def _record_failure(self, entry: Entry, failure: Failure) -> None:
        if failure.outcome in (Outcome.BLOCKED, Outcome.ROBOTS_DENIED) or failure.postponed:
            self._turns.budget += 1  # No page was asked for.
            self._stage.total = self._stage.total and self._stage.total + (not failure.postponed)
        if failure.outcome == Outcome.NOT_HTML and entry.depth == 0 and entry.key != home_key(entry.site):
            self._feed_roots.add(entry.key)
            self._asked.remove(hash(entry.key))
        elif failure.outcome != Outcome.BLOCKED:
            self._frontier.failed(entry, failure)
        if not failure.postponed:
            self._count(failure.outcome)

    def _record_feed_root(self, root: Entry, report: Report) -> None:
        """A feed among the roots leads to its site, as a redirect would."""
        result, until = report.result, None
        if isinstance(result, Fetch):
            try:
                result, until = Failure(Outcome.REDIRECTED, self._subscriptions.take_root_feed(root, result)), NEVER
            except Rejected:
                result = Failure(Outcome.NOT_HTML, f"{root.url} is neither a page nor a feed")
        assert isinstance(result, Failure)
        self._frontier.failed(root, result, until=until)

    def _count(self, outcome: str) -> None:
        self.outcomes[outcome] += 1
        self._stage.done += 1

    def deliver(self) -> None:
        """Hand the stored pages to `on_page`, outside any transaction, so that it can neither undo nor block one."""
        while self._on_page and self._kept:
            for document in documents.by_id(self._store, [self._kept.popleft()]).values():
                self._on_page(document)

    def finished(self) -> bool:
        if not self._turns.budget:
            return True
        # A pause matters only to a site that has more to give.
        ready = self._queue.first(followed=True) or self._queue.first(followed=False)
        return self._exhausted and not ready and not any(map(self._next_request, self._turns.pausing()))
