"""Writes the reports of a crawl, a spider or an import to the store."""

from collections.abc import Iterable

from zfse.names import home_key, host_of, page_key
from zfse.outcomes import Outcome
from zfse.pipeline.filters import Trial
from zfse.pipeline.session import Session
from zfse.reports import Capture, Failure, Report
from zfse.store import sites, visits
from zfse.store.schedule import DAY

Recorded = tuple[Report, int | None]  # with the id of its page


class Recorder:
    def __init__(self, session: Session) -> None:
        self._session, self._store = session, session.store
        self._recrawl_after = int(session.config.general.recrawl_after_days * DAY)
        self._held: list[Report] = []
        tried = self._store.recall("judge_tried") == session.judge.fingerprint
        self._trial = Trial(session.config.post_crawl_filters, passed_before=tried)

    def record(self, reports: Iterable[Report], *, last: bool = False) -> list[Recorded]:
        """Write a batch in one transaction, and give what was written.

        While new plugins are on trial, reports are held back for a later call, or the `last` one.
        """
        for report in reports:
            self._held.append(report)
            if isinstance(report.result, Capture):
                verdict = report.result.verdict
                self._trial.observe(verdict.outcome, verdict.detail, verdict.passed)
        if last:
            self._trial.close()
        if self._trial.open:
            return []
        batch, self._held = self._held, []
        with self._store.write():
            if self._trial.began:
                self._store.remember("judge_tried", self._session.judge.fingerprint)
            self._session.screen.admit(filter(None, map(self._moved_to, batch)), due=0)
            return [(report, visits.record(self._store, report, self._recrawl_after)) for report in batch]

    def _moved_to(self, report: Report) -> str | None:
        """The site whose home page this site's home page redirects to."""
        result = report.result
        if report.job.url or not isinstance(result, Failure) or result.outcome != Outcome.REDIRECTED:
            return None
        site = sites.owner(self._store, host_of(result.detail))
        return site if page_key(result.detail).partition("?")[0] == home_key(site) else None
