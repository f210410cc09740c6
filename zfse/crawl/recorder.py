"""Writes the reports of a crawl, a spider or an import to the store."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from zfse.backoff import DAY
from zfse.crawl.net.addresses import literal
from zfse.names import home_key, host_of, page_key
from zfse.outcomes import Outcome
from zfse.reports import Capture, Failure, JobKind, Report
from zfse.session import Session
from zfse.store import sites, visits

Recorded = tuple[Report, int | None]  # with the id of its page

_FIRST_PAGE = 2.5  # seconds that failures are held back for a page to try the plugins on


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
            batch, self._held = self._held, []
            self._trial.note_passed()
            if moves := {report.job.domain.name: site for report in batch if (site := self._moved_to(report))}:
                self._session.screen.admit(moves.values(), due=0)
                sites.inherit_founding(self._store, moves)
            recorded = [(report, visits.record(self._store, report, self._recrawl_after)) for report in batch]
            if self._then:
                self._then(recorded)
        return recorded

    def _moved_to(self, report: Report) -> str | None:
        """The site whose home page this site's home page redirects to."""
        result = report.result
        if (
            report.job.kind is not JobKind.HOME
            or not isinstance(result, Failure)
            or result.outcome != Outcome.REDIRECTED
        ):
            return None
        if literal(host := host_of(result.detail)):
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
