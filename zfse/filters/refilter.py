"""Judges stored pages again when the filters have changed, without the network."""

from collections.abc import Iterator

from zfse.filters.judge import Judge
from zfse.filters.trial import OneTrial
from zfse.progress import Stage
from zfse.reports import Verdict
from zfse.store import Store, pages
from zfse.store.pages import StoredPage

_BATCH = 200

Judged = tuple[int, str, bool, Verdict]  # a page's id, its site, whether it is the home page, and its new verdict


def refilter(store: Store, judge: Judge, site: str | None = None) -> None:
    if not pages.count(store):
        return
    trial = judge.trial(store)
    batch: list[Judged] = []
    for page in stale_pages(store, judge, site):
        verdict = judge.verdict(page.domain, page.fetch, home=page.home)
        trial.observe(verdict.outcome, verdict.detail, verdict.passed)
        batch.append((page.id, page.domain.name, page.home, verdict))
        if len(batch) >= _BATCH and not trial.open:
            _write(store, batch, trial)
    trial.close()
    _write(store, batch, trial)


def stale_pages(store: Store, judge: Judge, site: str | None = None) -> Iterator[StoredPage]:
    if stale := pages.stale_ids(store, judge.fingerprint, site):
        with Stage("Filtering stored pages", len(stale)) as stage:
            for page in stale:
                yield pages.stored(store, page)
                stage.advance()


def _write(store: Store, batch: list[Judged], trial: OneTrial) -> None:
    with store.write():
        for judged in batch:
            pages.set_verdict(store, *judged)
        trial.note_passed()
    batch.clear()
