"""`zfse why` for one URL, and what the spider knows of a site's posts and feed."""

from msgspec import structs

from zfse.backoff import DAY
from zfse.config import Config
from zfse.errors import ZfseError
from zfse.filters.marks import site_named
from zfse.lists.roots import root
from zfse.model import Domain
from zfse.names import home_key
from zfse.outcomes import CRAWL, INDEX, POST_CRAWL, Outcome, meaning
from zfse.spider.api import FeedState, Story
from zfse.spider.kinds import Kind
from zfse.spider.settings import Spider
from zfse.spider.traps import skip_rule
from zfse.spider.yields import Yields, series_of
from zfse.store import Store, contents, fates, frontier, listings, sites
from zfse.store.frontier import NEVER, UNREACHED, Entry
from zfse.urls import Target

_SKIPPED, _UNSEEN, _SPIDER = "skipped", "never_seen", "spider"
_MEANINGS = {_SKIPPED: "the spider leaves it alone", _UNSEEN: "no link, feed or sitemap has led to it"}


def inner_page(typed: str, site: str) -> Target | None:
    """The page that was asked about, unless that is the site as a whole."""
    is_url = "/" in typed.split("://", 1)[-1].rstrip("/") or ("://" in typed and "." in typed)
    target = root(typed) if is_url else None
    return target if target and target.key != home_key(site) else None


def story(config: Config, store: Store, typed: str) -> Story:
    site = site_named(store, typed)
    fate, target = fates.fate(store, site), inner_page(typed, site)
    if not fate and not frontier.knows_site(store, site):
        raise ZfseError(
            f"{site} is in no loaded zone, and nothing has led to it. `zfse why {site} --live` crawls it now."
        )
    if not fate:  # So far there are only links to it.
        unvisited = Story(Domain(site), Outcome.PENDING, _SPIDER, "", None, None, None, meaning="")
        return _of_page(config, store, unvisited, target or root(site))
    told = Story(*structs.astuple(fate), meaning=meaning(fate.outcome))
    if target:
        is_active = bool(sites.get(store, [site], active_only=True))
        return _of_page(config, store, told, target) if is_active else structs.replace(told, url=target.url)
    known, indexed = frontier.count_posts(store, site, Kind.POST)
    feed = next((each for each in listings.of_site(store, site) if each.is_feed), None)
    followed_by = ["roots.txt"] * bool(frontier.root_keys(store, site)) + listings.queries_following(store, site)
    state = None
    if feed:
        outcome = Outcome.PENDING if feed.outcome is None else feed.outcome or "read"
        state = FeedState(
            feed.url, str(outcome), feed.detail, int(feed.polled_at) or None, int(feed.due) if followed_by else None
        )
    return structs.replace(told, posts_known=known, posts_indexed=indexed, feed=state, followed_by=tuple(followed_by))


def _of_page(config: Config, store: Store, told: Story, target: Target) -> Story:
    site, recrawl_after = told.domain.name, config.general.recrawl_after_days * DAY
    entry = frontier.known(store, [target.key]).get(target.key)
    copy, visit = frontier.copy_of(store, target.key), frontier.last_visit(store, target.key)
    visited_at = due = failure = None
    if visit:
        due = max(visit.not_before, visit.fetched_at + recrawl_after * visit.spread)
    if copy:
        outcome, detail, visited_at = copy.outcome, copy.detail or copy.url, copy.fetched_at
        failure = visit.outcome if visit and not visit.fetched_at else None
        if outcome == Outcome.INDEXED and contents.searchable_id(store, target.key) is None:
            outcome, detail = _SKIPPED, f"its site as a whole is {told.outcome}"
        stage = INDEX if outcome == Outcome.INDEXED else POST_CRAWL
    elif visit:
        outcome, detail, stage = visit.outcome, visit.detail, CRAWL
    else:
        outcome, detail = _unvisited(config, store, site, target, entry)
        stage = _SPIDER
    return structs.replace(
        told,
        url=target.url,
        outcome=str(outcome),
        meaning=_MEANINGS.get(outcome) or meaning(outcome),
        stage=stage,
        detail=detail,
        visited_at=int(visited_at) if visited_at else None,
        next_visit=int(due) if due and due < NEVER else None,
        last_failure=failure,
    )


def _unvisited(config: Config, store: Store, site: str, target: Target, entry: Entry | None) -> tuple[str, str]:
    if not entry or (entry.depth == UNREACHED and not entry.own):
        rule = skip_rule(target.key)
        return (_SKIPPED, rule) if rule else (_UNSEEN, _MEANINGS[_UNSEEN])
    if entry.news or entry.depth == 0:
        return Outcome.PENDING, f"waiting before all others, as {'news' if entry.news else 'a root'}"
    settings, is_root = config.table(Spider), bool(frontier.root_keys(store, site))
    if not is_root and frontier.home_is_dropped(store, site):
        return _SKIPPED, "its site's home page is dropped"
    cap, setting = (settings.root_cap, "pages_per_root") if is_root else (settings.pages_per_site, "pages_per_site")
    if frontier.count_taken(store, site) >= cap:
        return _SKIPPED, f"its site has had its {cap:,} pages ({setting})"
    spent = Yields(store, forget_after=config.general.recrawl_after_days * DAY).spent(site)
    for series in series_of(entry):
        if series in spent:
            return _SKIPPED, f"its site's last {spent[series]:,} {series} pages brought nothing new"
    distance = "" if entry.own else f", at depth {entry.depth}"
    return Outcome.PENDING, f"waiting at priority {entry.priority:.2f}{distance}"
