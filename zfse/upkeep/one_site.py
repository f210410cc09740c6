"""What the user does to a single site. All of it works beside a running pipeline."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from zfse.config import Config
from zfse.errors import UsageError
from zfse.filters.marks import dropped_by_a_filter, read_list, set_listed, site_named
from zfse.filters.refilter import refilter
from zfse.names import is_suffix
from zfse.session import Session, session
from zfse.store import Store, fates, graph_sites, imprints, schedule
from zfse.templates.settling import settle


def revisit(config: Config, typed: str, on_step: Callable[[str], None]) -> None:
    from zfse.crawl.live import visit_now
    from zfse.spider.stories import inner_page

    with session(config, exclusive=False) as work:
        site = site_named(work.store, typed)
        page = inner_page(typed, site)
        visit_now(work, site, on_step, page.url if page else "")
        _index(work)


def block(config: Config, typed: str) -> str:
    with session(config, exclusive=False) as work:
        site = _one_site(work.store, typed, 'To drop them all, add ".{}" to exclude.txt.')
        _set_listed(work, config.paths.blocked, site, True)
        may_have_aliases = imprints.any_unsettled(work.store)
        settle(work.store)  # One of them takes its place.
        if may_have_aliases or graph_sites.is_linked(work.store, site):
            _publish(work, site)
        return site


def unblock(config: Config, typed: str) -> str:
    with session(config, exclusive=False) as work:
        site = site_named(work.store, typed)
        _set_listed(work, config.paths.blocked, site, False)
        refilter(work.store, work.judge, site)  # The filters may have changed meanwhile.
        _publish(work, site)
        return site


def keep(config: Config, typed: str, *, undo: bool) -> str:
    with session(config, exclusive=False) as work:
        site = site_named(work.store, typed) if undo else _one_site(work.store, typed, "Name each one to keep.")
        if not undo and site in read_list(config.paths.blocked, work.store).values():
            raise UsageError(f"{site} is blocked, which keeping does not undo. Unblock it first.")
        _set_listed(work, config.paths.kept, site, not undo)
        refilter(work.store, work.judge, site)
        # Only a visit can help a site that got no connection, or whose page `compact` has freed.
        fate = fates.fate(work.store, site)
        if not undo and fate and dropped_by_a_filter(fate):
            schedule.bring_forward(work.store, site)
        _publish(work, site)
        return site


def _one_site(store: Store, typed: str, advice: str) -> str:
    site = site_named(store, typed)
    if is_suffix(site) and not fates.fate(store, site):
        raise UsageError(f'"{site}" is a suffix of many sites. {advice.format(site)}')
    return site


def _set_listed(work: Session, path: Path, site: str, listed: bool) -> None:
    with work.store.write():  # keeps two commands from editing the lists at once
        set_listed(path, work.store, site, listed)
    work.screen.follow_lists()


def _publish(work: Session, site: str) -> None:
    """Let the graph and the indexes follow a change to a site. One that never gave a page is in neither."""
    if graph_sites.pages_of(work.store, [site]):
        publish(work)


def publish(work: Session) -> None:
    from zfse.graph.refresh import refresh_graph

    refresh_graph(work.config, work.store, quickly=True)
    _index(work)


def _index(work: Session) -> None:
    from zfse.search.indexes import Indexes

    with closing(Indexes(work.config, work.store)) as indexes:
        indexes.catch_up(seconds=5, quick_only=True)
