"""Follows links from the user's roots, and the feeds of the followed sites."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import Any

import msgspec

from zfse.backoff import DAY
from zfse.config.loader import settings as checked_settings
from zfse.config.steps import fingerprint
from zfse.crawl.fetcher import LocalFetcher
from zfse.crawl.stage import run_jobs
from zfse.errors import UsageError
from zfse.filters.refilter import refilter
from zfse.lists.roots import add_roots, root_targets
from zfse.model import Document, Page
from zfse.outcomes import WHOLE_HOST, Outcome, meaning, outcomes_with
from zfse.session import Session
from zfse.spider.api import RootFate, SpiderSummary
from zfse.spider.frontier import Frontier
from zfse.spider.settings import Spider
from zfse.spider.source import SpiderSource, SpiderStage
from zfse.store import Store, fates, frontier, listings, sites
from zfse.store.sites import Mark
from zfse.urls import Target, canonical

# No page was served, so a root is tried again at once: its owner may be the user, mending it.
_RETRIED_FOR_ROOTS = (outcomes_with(WHOLE_HOST) - {Outcome.RATE_LIMITED}) | {Outcome.ROBOTS_DENIED}
_MAX_MOVES = 5


def spider(
    session: Session,
    roots: Sequence[str],
    *,
    pages: int = 1000,
    depth: int = 3,
    stay: bool = False,
    parse: Callable[[Page], object] | None = None,
    on_page: Callable[[Document], object] | None = None,
    **weights: Any,
) -> SpiderSummary:
    """Add the roots to roots.txt and fetch up to `pages` more pages. `weights` override the keys of [Spider].

    `parse` sees each kept page before it is stored, and may add to its `fields`. `on_page` gets it afterwards.
    """
    config, store = session.config, session.store
    if pages < 0 or depth < 0:
        raise UsageError("pages and depth cannot be negative.")
    settings = checked_settings(
        Spider, msgspec.to_builtins(config.table(Spider)) | weights, "spider()", config.paths.root
    )
    if add_roots(config.paths.roots, roots):
        session.screen.follow_lists()
        refilter(store, session.judge)  # A new root's stored pages are no longer dropped for their traits.
    if not (targets := root_targets(config.paths.roots)):
        raise UsageError(
            "There is nowhere to start. Give a URL (`zfse spider https://example.org/`) or write roots.txt."
        )

    with store.write():
        _follow_plan(session, settings)
        links = _frontier(session, settings, targets, depth=min(depth, frontier.UNREACHED - 1))

    with SpiderStage("Spidering", pages) as stage:
        source = SpiderSource(session, settings, links, stage, reach="roots" if stay else "web", on_page=on_page)
        problems = _run(session, source, stage, parse)
    root_fates = [fate for target in targets for fate in _fates(store, target)]
    return SpiderSummary(dict(source.outcomes.most_common()), root_fates, links.queue.unvisited, problems)


def take_news(session: Session) -> list[str]:
    """The spider's part in `zfse run`: the followed sites' new posts, and their first few. Gives what went wrong."""
    settings = session.config.table(Spider)
    with session.store.write():
        links = _frontier(session, settings, root_targets(session.config.paths.roots), depth=1)
    with SpiderStage("Following sites") as stage:
        return _run(session, SpiderSource(session, settings, links, stage, reach="followed"), stage)


def _run(
    session: Session, source: SpiderSource, stage: SpiderStage, parse: Callable[[Page], object] | None = None
) -> list[str]:
    with closing(LocalFetcher(session.config, session.judge)) as fetcher:
        fetcher.ask_each_url_once()
        session.judge.on_page = parse
        try:
            problems = run_jobs(session, source, stage, fetcher)
        except KeyboardInterrupt:
            source.deliver()
            raise
        finally:
            session.judge.on_page = None
    source.deliver()
    refilter(session.store, session.judge)  # for stored pages that a feed has now dated
    return problems


def _frontier(session: Session, settings: Spider, roots: Sequence[Target], *, depth: int) -> Frontier:
    store, keys = session.store, [root.key for root in roots]
    if not set((store.recall("spider_roots") or "").split()) <= set(keys):
        _start_over(store)
    store.remember("spider_roots", " ".join(keys))
    frontier.retry_roots(store, _RETRIED_FOR_ROOTS)
    listings.keep_queries(store, session.config.table(Spider).follow)
    links = Frontier(store, settings, depth=depth, recrawl_after=session.config.general.recrawl_after_days * DAY)
    links.offer_roots(roots)
    links.offer_standing_sites()
    return links


def _follow_plan(session: Session, settings: Spider) -> None:
    """Start over if the frontier rests on a weight, a standing query or a verdict that is no more."""
    store = session.store
    weights = settings.domain_weights, settings.keyword_weights, settings.url_weights
    marks = sorted((site, mark & ~Mark.ROOT.value) for site, mark in sites.marks(store).items() if mark != Mark.ROOT)
    plan = fingerprint(
        [
            repr((weights, float(settings.path_penalty), float(settings.inheritance), settings.follow, marks)),
            session.judge.fingerprint,
            store.recall("screened_by") or "",
        ]
    )
    if store.recall("spider_plan") not in (None, plan):
        _start_over(store)
    store.remember("spider_plan", plan)


def _start_over(store: Store) -> None:
    """The frontier is then built again from the stored pages, and from the feeds and sitemaps."""
    frontier.start_over(store)
    listings.start_over(store, frontier.UNREACHED)


def _fates(store: Store, root: Target) -> Iterator[RootFate]:
    """What became of a root, and of each other site that it redirects to."""
    target, url = root, root.url
    for _ in range(_MAX_MOVES):
        site = sites.owner(store, target.host)
        visit, copy = frontier.last_visit(store, target.key), frontier.copy_of(store, target.key)
        if (fate := fates.fate(store, site)) and not sites.get(store, [site], active_only=True):
            outcome, detail = fate.outcome, fate.detail
        elif visit and not (copy and visit.fetched_at):
            outcome, detail = visit.outcome, visit.detail
        else:
            outcome, detail = (copy.outcome, copy.detail) if copy else (Outcome.PENDING, "")
        onward = canonical(visit.moved_to) if visit and visit.moved_to and outcome == Outcome.REDIRECTED else None
        if not onward or sites.owner(store, onward.host) != site:
            yield RootFate(url, str(outcome), detail or meaning(outcome))
            url = onward.url if onward else url
        if not onward:
            return
        target = onward
