"""`zfse spider`: follows links from the user's roots."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from zfse.backoff import DAY
from zfse.config.loader import settings as checked_settings
from zfse.config.steps import fingerprint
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
from zfse.store import Store, fates, frontier, sites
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
        _follow_plan(session, settings, targets)
        frontier.retry_roots(store, _RETRIED_FOR_ROOTS)
    recrawl_after = config.general.recrawl_after_days * DAY
    links = Frontier(store, settings, depth=min(depth, frontier.UNREACHED - 1), recrawl_after=recrawl_after)
    with store.write():
        links.offer_roots(targets)

    with SpiderStage("Spidering", pages) as stage:
        source = SpiderSource(session, settings, links, stage, stay=stay, on_page=on_page)

        def read(page: Page) -> None:
            source.follow_canonical(page)
            if parse:
                parse(page)

        session.judge.on_page = read
        try:
            run_jobs(session, source, stage)
        except KeyboardInterrupt:
            source.deliver()
            raise
        finally:
            session.judge.on_page = None
        source.deliver()
    root_fates = [fate for target in targets for fate in _fates(store, target)]
    return SpiderSummary(dict(source.outcomes.most_common()), root_fates, links.queue.unvisited)


def _follow_plan(session: Session, settings: Spider, roots: Sequence[Target]) -> None:
    """Build the frontier again from the stored pages if it rests on a root, a weight or a verdict that is no more."""
    store, keys = session.store, [root.key for root in roots]
    weights = settings.domain_weights, settings.keyword_weights, settings.url_weights
    marks = sorted((site, mark & ~Mark.ROOT.value) for site, mark in sites.marks(store).items() if mark != Mark.ROOT)
    plan = fingerprint(
        [
            repr((weights, float(settings.path_penalty), float(settings.inheritance), marks)),
            session.judge.fingerprint,
            store.recall("screened_by") or "",
        ]
    )
    if store.recall("spider_plan") != plan or not set(store.recall("spider_roots").split()) <= set(keys):
        frontier.start_over(store)
    store.remember("spider_plan", plan)
    store.remember("spider_roots", " ".join(keys))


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
