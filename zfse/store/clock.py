"""Keeps stored times in step with the clock, which may have been wrong when they were written."""

import logging
import time

from zfse.backoff import DAY, LONGEST_WAIT
from zfse.store.connection import Store
from zfse.store.frontier import NEVER

log = logging.getLogger(__name__)

_SLACK = 3_600  # seconds by which a clock may be set back without any harm
_LEAP = 7 * DAY  # between two runs, which may be the start of a wrong time

# A visit with a wrong time was made at some time since :then. Assuming the earliest is safe for all but a Retry-After.
_PULL_BACK = (
    "UPDATE sites SET due = min(due, max(due - visited_at + :then, 1)), visited_at = :then WHERE visited_at > :limit",
    "UPDATE sites SET due = 1 WHERE due > :now + :longest",
    "UPDATE sites SET new_at = :then WHERE new_at > :limit",
    "UPDATE rests SET until = until - since + :now, since = :now WHERE since > :limit",
    "UPDATE fetches SET fetched_at = :then WHERE fetched_at > :limit",
    "UPDATE frontier SET fetched_at = :then WHERE fetched_at > :limit",
    "UPDATE frontier SET not_before = :now WHERE not_before BETWEEN :now + :longest AND :never - 1",
    "UPDATE listings SET due = 0, polled_at = :then, changed_at = min(changed_at, :then) WHERE polled_at > :limit",
    "UPDATE yields SET noted_at = :then WHERE noted_at > :limit",
    "UPDATE listings SET due = :now, polled_at = :then, changed_at = min(changed_at, :then) WHERE polled_at > :limit",
    "UPDATE yields SET noted_at = :then WHERE noted_at > :limit",
    "DELETE FROM host_breaks WHERE until > :now + :longest",
)


def follow_clock(store: Store, recrawl_after: float) -> None:
    """Call before any visit. It undoes what a clock that ran ahead did, and ends what is over."""
    now = int(time.time())
    longest = max(LONGEST_WAIT, recrawl_after) + DAY
    # The site that is due last also shows a clock that jumped during a run, or in a version that kept no note.
    due_last = "SELECT visited_at FROM sites WHERE due IS NOT NULL AND active ORDER BY due DESC LIMIT 1"
    last_run = max(store.recall("clock") or 0, store.value(due_last) or 0)
    with store.write():
        if last_run > now + _SLACK:
            log.warning("The clock was %.0f days ahead in an earlier run. Mending its times.", (last_run - now) / DAY)
            before_leap = store.recall("clock_before_leap") or now
            then = before_leap if before_leap < now else now - int(recrawl_after)
            times = {"now": now, "then": then, "limit": now + _SLACK, "longest": longest, "never": NEVER}
            for sql in _PULL_BACK:
                store.execute(sql, times)
        elif last_run and now - last_run > _LEAP:
            store.remember("clock_before_leap", last_run)
        store.remember("clock", now)
        # A rest outlasts its end by one run, in case this clock is the one that runs ahead.
        store.execute("DELETE FROM rests WHERE until < ?", (min(now, last_run),))
