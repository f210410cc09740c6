"""Writes the reports of a crawl, a spider or an import to the store."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from zfse.backoff import DAY
from zfse.crawl.net.addresses import literal
from zfse.names import home_key, host_of, page_key
from zfse.outcomes import JUNK, TRANSIENT, Outcome, rules_of
from zfse.reports import Capture, Failure, JobKind, Report, Unchanged
from zfse.session import Session
from zfse.store import copies, pages, sites, visits
from zfse.templates.settling import settle

Recorded = tuple[Report, int | None]  # with the id of its page

_BAD_MOMENT = JUNK | TRANSIENT
_FIRST_PAGE = 2.5  # seconds that failures are held back for a page to try the plugins on
_MOST_SETTLING = 20  # batches at a time; the owner may just have dropped a group of millions


class Recorder:
    def __init__(self, session: Session, then: Callable[[list[Recorded]], None] | None = None) -> None:
        """`then` sees each batch inside its transaction."""
        self._session, self._store, self._then = session, session.store, then
        self._recrawl_after = int(session.config.general.recrawl_after_days * DAY)
        self._held: list[Report] = []
        self._patience = time.monotonic() + _FIRST_PAGE
        self._trial = session.judge.trial(session.store)

    def record(self, reports: Iterable[Report], *, last: bool = False) -> list[Recorded]:
        """Write a batch in one transaction, and give what was written.

        While new plugins are on trial, reports are held back for a later call, or the `last` one.
        """
        for report in reports:
            self._held.append(report)
            if isinstance(report.result, Capture):
                verdict = report.result.verdict
                self._trial.observe(verdict.outcome, verdict.detail, verdict.passed)
        if last and self._held:
            self._trial.close()
        if not self._held or (self._trial.open and (self._trial.began or time.monotonic() < self._patience)):
            return []
        with _uninterrupted(), self._store.write():
            batch, self._held = [self._spare_good_page(self._heed_new_headers(report)) for report in self._held], []
            self._trial.note_passed()
            self._admit_moves(batch)
            recorded = [(report, visits.record(self._store, report, self._recrawl_after)) for report in batch]
            self._session.screen.exclude_pages(
                (page, report.job.domain.name, report.result.fetch.url)
                for report, page in recorded
                if page and isinstance(report.result, Capture)
            )
            settle(self._store, _MOST_SETTLING)
            if self._then:
                self._then([(report, page) for report, page in recorded if not report.job.control])
        return recorded

    def _heed_new_headers(self, report: Report) -> Report:
        """A 304 may bring new wishes, such as noindex, with which the stored page is judged again."""
        if not isinstance(report.result, Unchanged) or not report.job.kind.is_page:
            return report
        key, domain = visits.key_of(report.job), report.job.domain
        fetch = pages.revalidated(self._store, key, report.result.headers)
        if not fetch:
            return report
        return replace(report, result=self._session.judge.capture(domain, fetch, home=key == home_key(domain.name)))

    def _spare_good_page(self, report: Report) -> Report:
        """An error page or the like in place of a good one is a failed visit, until the tries are used up."""
        result = report.result
        if not isinstance(result, Capture) or _BAD_MOMENT not in rules_of(result.verdict.outcome):
            return report
        # No filter sees a page that says noindex. Only an error page says it without its owner's knowing.
        if result.verdict.passed < 0 and result.verdict.outcome != Outcome.ERROR_PAGE:
            return report
        # An inner page may have been redirected to another one, such as the home page.
        stored = copies.good(self._store, [visits.key_of(report.job), page_key(result.fetch.url)])
        spared = any(copy.outlives_a_failure for copy in stored.values())
        if not stored and report.job.kind is JobKind.HOME and report.address:  # A junk home page hides the others.
            spared = copies.inner_outlive_a_failure(self._store, report.job.domain.name)
        if not spared:
            return report
        return replace(report, result=Failure(result.verdict.outcome, result.verdict.detail))

    def _admit_moves(self, batch: list[Report]) -> None:
        targets = {report.job.domain.name: self._moved_to(report) for report in batch}
        moves = {site: target for site, target in targets.items() if target}
        if moves:
            self._session.screen.admit(moves.values(), due=0)
            sites.inherit_founding(self._store, moves)

    def _moved_to(self, report: Report) -> str | None:
        """The site whose home page this site's home page redirects to."""
        result = report.result
        if report.job.kind is not JobKind.HOME or not isinstance(result, Failure):
            return None
        host = host_of(result.detail)
        if result.outcome != Outcome.REDIRECTED or result.postponed or literal(host):
            return None
        site = sites.owner(self._store, host)
        return site if page_key(result.detail).partition("?")[0] == home_key(site) else None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C waits for the end of the block, rather than rolling back work that is already done."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)
