"""Records what a visit brought."""

import time

from zfse.backoff import Backoff
from zfse.model import Fetch
from zfse.names import home_key, page_key
from zfse.outcomes import JUNK, ONE_PAGE, TRANSIENT, Outcome, rules_of
from zfse.reports import Capture, Failure, JobKind, Report, Unchanged
from zfse.store import pages
from zfse.store.connection import Store


def record(store: Store, report: Report, recrawl_after: int) -> int | None:
    """Store one report, inside the caller's transaction. Gives the id of the page, if there is one."""
    site, result = report.job.domain.name, report.result
    if isinstance(result, Fetch) or not report.job.kind.is_page:
        return None
    if isinstance(result, Failure) and result.outcome == Outcome.BLOCKED:
        return None  # It was withdrawn, and stays due in case it is unblocked.
    key = home_key(site) if report.job.kind is JobKind.HOME else page_key(report.job.url)
    if key != home_key(site) and isinstance(result, Capture):
        key = page_key(result.fetch.url)
    if key == home_key(site):
        return _record_home(store, site, result, recrawl_after)
    match result:
        case Capture():
            return pages.save(store, site, key, result)
        case Unchanged():
            return pages.confirm(store, key)
        case Failure(postponed=True):
            return None
        case Failure(outcome):
            pages.lose_inner(store, site, key, outcome, gone=TRANSIENT not in rules_of(outcome))
            return None


def _record_home(store: Store, site: str, result: Capture | Failure | Unchanged, recrawl_after: int) -> int | None:
    state = "SELECT verdict, tries, misses FROM sites WHERE name = ?"
    verdict, tries, misses = store.execute(state, (site,)).fetchone()
    page = failure = detail = None
    if isinstance(result, Failure):
        failure, detail = result.outcome, result.detail or None
        backoff = Backoff(tries, misses).after(result, good_page=verdict == Outcome.INDEXED)
        if result.postponed:
            sql = "UPDATE sites SET due = ? WHERE name = ? AND due IS NOT NULL"
            store.execute(sql, (int(time.time()) + backoff.delay, site))
            return None
        if verdict and not backoff.retrying:
            pages.lose_home(store, site, whole_host=ONE_PAGE not in rules_of(failure))
    else:
        if isinstance(result, Capture):
            page, verdict = pages.save(store, site, home_key(site), result), result.verdict.outcome
        else:
            page = pages.confirm(store, home_key(site))
        junk = JUNK in rules_of(verdict) or store.value("SELECT junk FROM verdicts WHERE page = ?", page)
        backoff = Backoff(misses=misses).missed() if junk else Backoff(delay=recrawl_after)
    now = int(time.time())
    sql = """
        UPDATE sites SET failure = ?, failure_detail = ?, visited_at = ?, tries = ?, misses = ?,
            founding = founding AND ?, due = iif(due IS NULL, NULL, ?)
        WHERE name = ?
    """
    counts = backoff.tries, backoff.misses
    store.execute(sql, (failure, detail, now, *counts, backoff.retrying, now + backoff.delay, site))
    return page
