"""The imprints of home pages, and the outcomes that their groups give them. Writes are in the caller's transaction."""

import time
from typing import NamedTuple

from msgspec.structs import replace

from zfse.backoff import REVISIT_DELAYS
from zfse.model import Sign
from zfse.outcomes import Outcome
from zfse.reports import Verdict
from zfse.store.connection import LISTED, Store, as_json

MEMBERS = """
    SELECT imprints.page, site, shape, wording, signs, passed, outcome, detail, NOT passed AND verdicts.junk
    FROM imprints CROSS JOIN pages ON id = imprints.page CROSS JOIN verdicts ON verdicts.page = id
"""


class Member(NamedTuple):
    page: int
    site: str
    shape: int
    wording: int
    signs: int
    passed: bool  # the filters kept it
    outcome: str
    detail: str
    is_junk_by_rule: bool


def note(store: Store, page: int, site: str, verdict: Verdict) -> Verdict:
    """Store a home page's imprint. Gives the verdict to store: a page that is as it was keeps its group's outcome."""
    new, passed = verdict.imprint, verdict.outcome == Outcome.INDEXED
    old = member(store, page)
    catch_all = old.signs & Sign.CATCH_ALL if old else 0
    if old and new and (old.shape, old.wording, old.signs) == (new.shape, new.wording, new.signs | catch_all):
        if passed and old.passed:
            if old.outcome != Outcome.INDEXED:
                _unsettle(store, page)  # It may have waited for this visit to return.
            return replace(verdict, outcome=old.outcome, detail=old.detail, junk=old.outcome == Outcome.TEMPLATE)
        if not passed and not old.passed and verdict.junk == old.is_junk_by_rule:
            return verdict
    if old:
        store.execute("DELETE FROM imprints WHERE page = ?", (page,))
    if new:
        sql = """
            INSERT INTO imprints SELECT id, ?, ?, ?, ?, ?, ?, nameservers, address FROM pages, sites
            WHERE id = ? AND name = ? AND NOT lapsed
        """
        signs = new.signs | catch_all
        store.execute(sql, (new.shape, new.wording, signs, new.family, passed, verdict.junk, page, site))
    return verdict


def note_visit(store: Store, page: int, site: str, address: str, catch_all: bool) -> None:
    """What only a visit tells: where the page is served, and whether it also came in place of robots.txt."""
    sql = """
        UPDATE imprints SET address = ?2, nameservers = sites.nameservers FROM sites
        WHERE page = ?1 AND name = ?3 AND (address IS NOT ?2 OR imprints.nameservers IS NOT sites.nameservers)
    """
    store.execute(sql, (page, address, site))
    sql = (
        f"UPDATE imprints SET signs = signs & ~{Sign.CATCH_ALL} | ?2 WHERE page = ?1 AND signs & {Sign.CATCH_ALL} != ?2"
    )
    if store.execute(sql, (page, Sign.CATCH_ALL * catch_all)).rowcount:
        _unsettle(store, page)


def member(store: Store, page: int) -> Member | None:
    row = store.execute(f"{MEMBERS} WHERE imprints.page = ?", (page,)).fetchone()
    return Member(*row) if row else None


def shape_of_site(store: Store, site: str) -> int | None:
    shape: int | None = store.value("SELECT shape FROM pages JOIN imprints ON page = id WHERE key = ? || '/'", site)
    return shape


def _unsettle(store: Store, page: int) -> None:
    store.execute("INSERT OR IGNORE INTO unsettled VALUES (?)", (page,))


def any_unsettled(store: Store) -> bool:
    return bool(store.value("SELECT 1 FROM unsettled LIMIT 1"))


def take_unsettled(store: Store, count: int) -> list[Member]:
    sql = "DELETE FROM unsettled WHERE page IN (SELECT page FROM unsettled LIMIT ?) RETURNING page"
    pages = [page for (page,) in store.execute(sql, (count,))]
    return [Member(*row) for row in store.execute(f"{MEMBERS} WHERE imprints.page IN {LISTED}", (as_json(pages),))]


def judge_again(store: Store, page: int) -> None:
    store.execute("UPDATE verdicts SET fingerprint = '' WHERE page = ?", (page,))


def has_text(store: Store, page: int) -> bool:
    return bool(store.value("SELECT length(text) FROM readings WHERE page = ?", page))


def set_outcome(store: Store, member: Member, outcome: str, detail: str) -> None:
    """All else of the verdict stays, so that the page can return without being read or judged again."""
    junk, page = outcome == Outcome.TEMPLATE, member.page
    store.execute("UPDATE verdicts SET outcome = ?, detail = ?, junk = ? WHERE page = ?", (outcome, detail, junk, page))
    store.execute("UPDATE imprints SET junk = ?1 WHERE page = ?2 AND junk != ?1", (junk, page))
    # As with other junk, its visits grow rare, and the site is news if it ever gains content.
    sql = """
        UPDATE sites SET verdict = :outcome, new_at = iif(:junk, NULL, coalesce(new_at, 0)),
            misses = iif(tries, misses, :junk * max(misses, 1)),
            due = iif(due > 1 AND NOT tries AND (misses > 0) != :junk, :week_on, due)
        WHERE name = :site
    """
    week_on = int(time.time()) + REVISIT_DELAYS[0]
    store.execute(sql, {"outcome": outcome, "junk": junk, "week_on": week_on, "site": member.site})
