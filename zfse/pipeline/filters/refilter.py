"""Judges stored pages again when the filters have changed, without the network."""

from collections.abc import Iterator

from zfse.pipeline.filters.chain import Trial
from zfse.pipeline.session import Session
from zfse.progress import Stage
from zfse.reports import Verdict
from zfse.store import pages
from zfse.store.pages import StoredPage

_BATCH = 200

Judged = tuple[int, str, bool, Verdict]


def refilter(session: Session, site: str | None = None) -> None:
    store = session.store
    if not pages.count(store):
        return
    trial = Trial(session.config.post_crawl_filters, passed_before=_tried(session))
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


def _tried(session: Session) -> bool:
    return bool(session.store.recall("judge_tried") == session.judge.fingerprint)


def _write(session: Session, batch: list[Judged], trial: Trial) -> None:
    with session.store.write():
        for judged in batch:
            pages.set_verdict(session.store, *judged)
        if trial.began:
            session.store.remember("judge_tried", session.judge.fingerprint)
    batch.clear()
