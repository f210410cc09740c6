"""Judges stored pages again when the filters have changed, without the network."""

from collections.abc import Iterator

from zfse.pipeline.filters.trial import OneTrial
from zfse.pipeline.session import Session
from zfse.progress import Stage
from zfse.reports import Verdict
from zfse.store import pages
from zfse.store.pages import StoredPage

_BATCH = 200

Judged = tuple[int, str, bool, Verdict]  # a page's id, its site, whether it is the home page, and its new verdict


def refilter(session: Session, site: str | None = None) -> None:
    if not pages.count(session.store):
        return
    trial = session.page_trial()
    batch: list[Judged] = []
    for page in stale_pages(session, site):
        verdict = session.judge.verdict(page.domain, page.fetch, home=page.home)
        trial.observe(verdict.outcome, verdict.detail, verdict.passed)
        batch.append((page.id, page.domain.name, page.home, verdict))
        if len(batch) >= _BATCH and not trial.open:
            _write(session, batch, trial)
    trial.close()
    _write(session, batch, trial)


def stale_pages(session: Session, site: str | None = None) -> Iterator[StoredPage]:
    if stale := pages.stale_ids(session.store, session.judge.fingerprint, site):
        with Stage("Filtering stored pages", len(stale)) as stage:
            for page in stale:
                yield pages.stored(session.store, page)
                stage.advance()


def _write(session: Session, batch: list[Judged], trial: OneTrial) -> None:
    with session.store.write():
        for judged in batch:
            pages.set_verdict(session.store, *judged)
        trial.note_passed()
    batch.clear()
