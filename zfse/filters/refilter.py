"""Judges stored pages again when the filters have changed, without the network and mostly without their markup."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from zfse.compression import Damaged
from zfse.filters.judge import UNFILTERED, Judge
from zfse.filters.packed_page import Origin
from zfse.filters.trial import OneTrial
from zfse.progress import Stage
from zfse.reports import Verdict
from zfse.store import Store, damage, groups, pages, stale
from zfse.store.stale import StoredPage
from zfse.templates.settling import settle

log = logging.getLogger(__name__)

_BATCH = 200

Judged = tuple[StoredPage, Verdict | None]


def refilter(store: Store, judge: Judge, site: str | None = None) -> None:
    stale.mark_expired(store)
    _mark_damaged(store)
    groups.follow_choices(store, judge.exemptions.reread())
    settle(store)
    trial = judge.trial(store)
    batch: list[Judged] = []
    for page in stale_pages(store, judge, site):
        verdict = judged_again(store, judge, page)
        if verdict:
            trial.observe(verdict.outcome, verdict.detail, verdict.passed)
        else:
            trial.observe(None, "", UNFILTERED)
        batch.append((page, verdict))
        if len(batch) >= _BATCH and not trial.open:
            _write(store, judge, batch, trial)
    trial.close()
    if batch:
        _write(store, judge, batch, trial)
    settle(store)


def stale_pages(store: Store, judge: Judge, site: str | None = None) -> Iterator[StoredPage]:
    if count := stale.count(store, judge.fingerprint, site):
        with Stage("Filtering stored pages", count) as stage:
            for page in stale.pages(store, judge.fingerprint, site):
                yield page
                stage.advance()


def judged_again(store: Store, judge: Judge, page: StoredPage) -> Verdict | None:
    """From its reading if that will do, or else from its body. None if only another fetch can tell."""
    fetch = partial(pages.fetch_of, store, page.id)
    if page.reading and (page.reading.version == judge.reading_version or not page.has_body):
        with suppress(Damaged):
            origin = Origin(page.domain, page.home, page.url, page.status, page.packed_headers, fetch)
            return judge.verdict_on(page.reading, origin)
    with suppress(Damaged):
        return judge.verdict(page.domain, fetch(), home=page.home)
    return None


def _mark_damaged(store: Store) -> None:
    notes = damage.DamageNotes(store.path)
    for page in notes.pages():
        with store.write():
            damage.read_again(store, page)
            try:
                pages.fetch_of(store, page)
            except Damaged:
                damage.fetch_again(store, page)
        notes.remove(page)


def _write(store: Store, judge: Judge, batch: list[Judged], trial: OneTrial) -> None:
    with store.write():
        for page, verdict in batch:
            if verdict:
                pages.set_verdict(store, page.id, page.domain.name, page.home, verdict)
                continue
            if page.has_body:
                log.warning("The stored copy of %s is damaged, so it is due to be fetched again.", page.url)
            damage.fetch_again(store, page.id)
            stale.let_stand(store, page.id, judge.fingerprint)
        trial.note_passed()
    batch.clear()
