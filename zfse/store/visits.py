"""Records what a visit brought."""

import time

from zfse.names import home_key, page_key
from zfse.outcomes import JUNK, TRANSIENT, Outcome
from zfse.reports import Capture, Failure, JobKind, Report, Unchanged
from zfse.store import pages
from zfse.store.connection import Store
from zfse.store.schedule import RETRY_DELAYS, REVISIT_DELAYS, revisit_delay

# These are the owner's word, so they take a page out of the results at once.
_DELIBERATE = {Outcome.ROBOTS_DENIED, Outcome.REDIRECTED, Outcome.PARKED_ADDRESS}
_OF_ONE_PAGE = {Outcome.HTTP_ERROR, Outcome.NOT_HTML, Outcome.TOO_SHORT, Outcome.TOO_LONG, Outcome.BAD_REDIRECT}


def record(store: Store, report: Report, recrawl_after: int) -> int | None:
    """Store one report, inside the caller's transaction. Gives the id of the page, if there is one."""
    site, result = report.job.domain.name, report.result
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
        case Failure(outcome):
            pages.lose_inner(store, site, key, outcome, gone=outcome not in TRANSIENT)
            return None


def _record_home(store: Store, site: str, result: Capture | Failure | Unchanged, recrawl_after: int) -> int | None:
    state = "SELECT verdict, tries, misses FROM sites WHERE name = ?"
    verdict, tries, misses = store.execute(state, (site,)).fetchone()
    page = failure = detail = None
    if isinstance(result, Failure):
        failure, detail = result.outcome, result.detail or None
        # A good page gets the benefit of the doubt, whatever went wrong.
        doubtful = failure in TRANSIENT or (verdict == Outcome.INDEXED and failure not in _DELIBERATE)
        tries = tries + 1 if doubtful else 0
        if retrying := 0 < tries <= len(RETRY_DELAYS):
            delay = RETRY_DELAYS[tries - 1]
        else:
            misses += 1
            delay = revisit_delay(misses)
        delay = max(delay, int(min(result.retry_after, REVISIT_DELAYS[-1])))
        if verdict and not retrying:
            pages.lose_home(store, site, whole_host=failure not in _OF_ONE_PAGE)
    else:
        if isinstance(result, Capture):
            page, verdict = pages.save(store, site, home_key(site), result), result.verdict.outcome
        else:
            page = pages.confirm(store, home_key(site))
        tries, misses = 0, misses + 1 if verdict in JUNK else 0
        delay = revisit_delay(misses) if misses else recrawl_after
    now = int(time.time())
    sql = """
        UPDATE sites SET failure = ?, failure_detail = ?, visited_at = ?, tries = ?, misses = ?,
            founding = founding AND ?, due = iif(due IS NULL, NULL, ?)
        WHERE name = ?
    """
    store.execute(sql, (failure, detail, now, tries, misses, 0 < tries <= len(RETRY_DELAYS), now + delay, site))
    return page
