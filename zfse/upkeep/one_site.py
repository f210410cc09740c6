"""What the user does to a single site. All of it works beside a running pipeline."""

from collections.abc import Callable
from contextlib import closing

from zfse.config import Config
from zfse.errors import UsageError, ZfseError
from zfse.filters.marks import set_listed, site_named
from zfse.filters.refilter import refilter
from zfse.names import is_suffix
from zfse.outcomes import Outcome
from zfse.session import Session, session
from zfse.store import Store, fates, schedule
from zfse.store.fates import Fate

# Verdicts on a page that are not a filter's, and so not the user's to override.
_FINAL = (Outcome.NOINDEX, Outcome.CRASHED)


def fate_of(store: Store, typed: str) -> Fate:
    site = site_named(store, typed)
    if fate := fates.fate(store, site):
        return fate
    raise ZfseError(f"{site} is in no loaded zone, and nothing has led to it. `zfse why {site} --live` crawls it now.")


def revisit(config: Config, typed: str, on_step: Callable[[str], None]) -> None:
    from zfse.crawl.live import visit_now

    with session(config, exclusive=False) as work:
        visit_now(work, site_named(work.store, typed), on_step)
        _index(work)


def block(config: Config, typed: str) -> str:
    with session(config, exclusive=False) as work:
        site = site_named(work.store, typed)
        if is_suffix(site) and not fates.fate(work.store, site):
            raise UsageError(f'"{site}" is a suffix of many sites. To drop them all, add ".{site}" to exclude.txt.')
        with work.store.write():  # also keeps two commands from editing the lists at once
            set_listed(config.paths.blocked, work.store, site, True)
            set_listed(config.paths.unblocked, work.store, site, False)
        work.screen.follow_lists()
        return site


def unblock(config: Config, typed: str) -> str:
    with session(config, exclusive=False) as work:
        site = site_named(work.store, typed)
        with work.store.write():
            was_blocked = set_listed(config.paths.blocked, work.store, site, False)
        work.screen.follow_lists()
        refilter(work.store, work.judge, site)  # Its verdicts may date from an earlier override.
        fate = fates.fate(work.store, site)
        if _dropped_by_a_rule(fate) if fate else not was_blocked:
            with work.store.write():
                set_listed(config.paths.unblocked, work.store, site, True)
            work.screen.follow_lists()
            refilter(work.store, work.judge, site)
        # Only a visit can help a site that got no connection, or whose page `compact` has freed.
        if (fate := fates.fate(work.store, site)) and _dropped_by_a_rule(fate):
            schedule.bring_forward(work.store, site)
        _index(work)
        return site


def _dropped_by_a_rule(fate: Fate) -> bool:
    if fate.stage in ("pre-crawl", "post-crawl"):
        return fate.outcome not in _FINAL
    return fate.outcome == Outcome.PARKED_ADDRESS


def _index(work: Session) -> None:
    from zfse.search.indexes import Indexes

    with closing(Indexes(work.config, work.store)) as indexes:
        indexes.catch_up(seconds=5, quick_only=True)
