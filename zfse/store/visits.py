"""Records what a visit brought, and what follows for the site's other pages and its next visit."""

import math
import time

from zfse.backoff import DAY, Backoff, asked_wait
from zfse.names import home_key, page_key
from zfse.outcomes import JUNK, ONE_PAGE, TRANSIENT, WHOLE_HOST, WHOLE_SITE, Outcome, rules_of
from zfse.reports import Capture, Failure, Job, JobKind, Report, Unchanged
from zfse.store import imprints, losses, pages
from zfse.store.connection import Store
from zfse.store.losses import Loss
from zfse.store.schedule import revisit_wait


def key_of(job: Job) -> str:
    return home_key(job.domain.name) if job.kind is JobKind.HOME else page_key(job.url)


def host_in(key: str) -> str:
    return key.partition("/")[0]


def record(store: Store, report: Report, recrawl_after: int) -> int | None:
    """Store one report, inside the caller's transaction. Gives the id of the page, if there is one."""
    site, key, result = report.job.domain.name, key_of(report.job), report.result
    if not report.job.kind.is_page:
        return None
    if isinstance(result, Capture | Unchanged):
        if key != home_key(site) and isinstance(result, Capture):
            key = page_key(result.fetch.url)
        page = _keep(store, site, key, result, report.address)
        if key == home_key(site):
            _home_answered(store, site, page, recrawl_after)
            if page and report.address and isinstance(result, Capture):
                imprints.note_visit(store, page, site, report.address, report.catch_all)
        return page
    # A site that was blocked meanwhile stays due, in case it is unblocked.
    if isinstance(result, Failure) and result.outcome != Outcome.BLOCKED:
        if result.postponed:
            _postpone(store, site, key, result)
        elif key == home_key(site):
            _home_failed(store, site, result)
        else:
            _inner_failed(store, site, key, result)
    return None


def _keep(store: Store, site: str, key: str, result: Capture | Unchanged, address: str) -> int | None:
    if (store.value("SELECT gone FROM pages WHERE key = ?", key) or 0) & Loss.HOST:
        losses.regain_host(store, host_in(key))
    if isinstance(result, Capture):
        pages.save(store, site, key, result)
    sql = f"""
        UPDATE pages SET gone = gone & {Loss.EXCLUDED}, tries = 0, address = coalesce(?, address) WHERE key = ?
        RETURNING id
    """
    page: int | None = store.value(sql, address or None, key)
    if isinstance(result, Unchanged):
        store.execute("UPDATE fetches SET fetched_at = ? WHERE page = ?", (time.time(), page))
    return page


def _home_answered(store: Store, site: str, page: int | None, recrawl_after: int) -> None:
    sql = "SELECT verdict, misses, (SELECT junk FROM verdicts WHERE page = ?) FROM sites WHERE name = ?"
    verdict, misses, junk = store.execute(sql, (page, site)).fetchone()
    if junk or JUNK in rules_of(verdict):
        backoff = Backoff(misses=misses).missed()
    else:
        backoff = Backoff(delay=revisit_wait(site, recrawl_after))
    losses.regain_site(store, site)
    _note_visit(store, site, None, backoff)


def _home_failed(store: Store, site: str, failure: Failure) -> None:
    sql = """
        SELECT verdict, inner_verdict, closed, tries, misses, iif(failure IS NULL, NULL, visited_at)
        FROM sites WHERE name = ?
    """
    verdict, inner_verdict, closed, tries, misses, failed_at = store.execute(sql, (site,)).fetchone()
    rules = rules_of(failure.outcome)
    inner_at_stake = inner_verdict == Outcome.INDEXED and not verdict and not misses and WHOLE_HOST in rules
    backoff = Backoff(tries, misses).after(failure, good_page=verdict == Outcome.INDEXED or inner_at_stake)
    if verdict and backoff.retrying:
        store.execute("UPDATE pages SET tries = ? WHERE key = ?", (backoff.tries, home_key(site)))
    elif (verdict or inner_verdict) and not backoff.retrying:
        # A page that has answered since the last failure does not share the home page's fate.
        unseen_since = failed_at + 1 if failed_at else math.inf
        if closed:  # The dropped home page hid the others, and its going must not bring them back.
            losses.lose_site(store, site, math.inf)
        if WHOLE_SITE in rules:
            losses.lose_site(store, site, unseen_since)
        elif failure.outcome == Outcome.ROBOTS_DENIED and verdict:
            losses.lose_host(store, site, Loss.OWN, math.inf)
        elif failure.outcome == Outcome.ROBOTS_DENIED:
            losses.lose_imported(store, site)
        elif WHOLE_HOST in rules or (ONE_PAGE not in rules and _had_home(store, site)):
            losses.lose_host(store, site, Loss.HOST, unseen_since)
        _lose_home(store, site)
    _note_visit(store, site, failure, backoff)


def _had_home(store: Store, site: str) -> bool:
    """A host whose home page has always redirected or failed may well serve other pages."""
    return bool(store.value("SELECT 1 FROM pages WHERE key = ?", home_key(site)))


def _lose_home(store: Store, site: str) -> None:
    losses.lose_page(store, home_key(site))
    store.execute("UPDATE sites SET verdict = NULL WHERE name = ?", (site,))


def _inner_failed(store: Store, site: str, key: str, failure: Failure) -> None:
    rules = rules_of(failure.outcome)
    tries = store.value("UPDATE pages SET tries = tries + 1 WHERE key = ? RETURNING tries", key) or 0
    if tries and not (TRANSIENT in rules and Backoff(tries).retrying):
        # One slow or guarded page says nothing about a host that has answered all through its tries.
        host_is_up = TRANSIENT in rules and losses.has_answered(store, host_in(key), time.time() - 2 * DAY)
        if WHOLE_HOST in rules and not host_is_up:
            losses.lose_host(store, host_in(key), Loss.HOST, math.inf)
        else:
            losses.lose_page(store, key)
    losses.sum_up_inner(store, site, failure.outcome)


def _postpone(store: Store, site: str, key: str, failure: Failure) -> None:
    if failure.outcome == Outcome.ROBOTS_DENIED:
        # The ban may be a captive portal's. It is obeyed, but the site stays due and its pages can return.
        if key == home_key(site):
            losses.lose_host(store, site, Loss.HOST, math.inf)
            _lose_home(store, site)
            _note_visit(store, site, failure, Backoff())
        else:
            losses.lose_page(store, key, Loss.HOST)
    elif key == home_key(site) and failure.retry_after:
        sql = "UPDATE sites SET due = max(due, ?) WHERE name = ?"
        store.execute(sql, (int(time.time()) + asked_wait(failure), site))


def _note_visit(store: Store, site: str, failure: Failure | None, backoff: Backoff) -> None:
    sql = """
        UPDATE sites SET failure = ?, failure_detail = ?, visited_at = ?, tries = ?, misses = ?,
            founding = founding AND ?, due = iif(due IS NULL, NULL, ?)
        WHERE name = ?
    """
    outcome, detail = (failure.outcome, failure.detail or None) if failure else (None, None)
    now, counts = int(time.time()), (backoff.tries, backoff.misses)
    store.execute(sql, (outcome, detail, now, *counts, backoff.retrying, now + backoff.delay, site))
