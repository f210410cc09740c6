"""What became of each site, and of all of them."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from zfse.model import Domain
from zfse.outcomes import POST_CRAWL, PRE_CRAWL, Outcome, meaning, stage_of
from zfse.store import sites
from zfse.store.connection import LISTED, Store, as_json

_ORDER = {outcome.value: position for position, outcome in enumerate(Outcome)}
_FATES = f"""
    SELECT {sites.DOMAIN}, outcome,
        -- A filter may name any outcome, so its stage is told by where the outcome is stored.
        CASE WHEN marks & 1 OR lapsed OR outcome = 'indexed' THEN NULL WHEN screened IS NOT NULL THEN '{PRE_CRAWL}'
            WHEN verdict IS NOT NULL OR failure IS NULL AND inner_verdict IN (
                SELECT verdicts.outcome FROM pages JOIN verdicts ON page = id WHERE site = name
            ) THEN '{POST_CRAWL}' END,
        CASE WHEN marks & 1 OR lapsed THEN NULL WHEN screened IS NOT NULL THEN screened_detail
            WHEN verdict IS NULL AND failure IS NOT NULL THEN failure_detail
            ELSE coalesce((SELECT iif(verdicts.outcome = 'indexed', url, detail) FROM pages JOIN verdicts ON page = id
                WHERE site = name AND verdicts.outcome = sites.outcome ORDER BY home DESC LIMIT 1),
                iif(inner_verdict IS NULL, NULL, 'at an inner page; the home page has not been visited')) END,
        visited_at, iif(active, due, NULL), iif(verdict IS NULL, NULL, failure)
    FROM sites {sites.DOMAIN_JOINS}
"""


class Status(Struct, frozen=True):
    domains: int
    outcomes: dict[str, int]  # in the order of the pipeline; they add up to `domains`

    def as_json(self) -> dict[str, Any]:
        return {"domains": self.domains, "outcomes": self.outcomes}


class Fate(Struct, frozen=True):
    domain: Domain
    outcome: str
    stage: str
    detail: str
    visited_at: int | None
    next_visit: int | None
    last_failure: str | None  # of a visit that left the stored page standing

    def as_json(self) -> dict[str, Any]:
        return {
            "domainName": self.domain.name,
            "outcome": self.outcome,
            "stage": self.stage,
            "detail": self.detail,
            "zone": self.domain.zone,
            "nameservers": list(self.domain.nameservers),
            "signed": self.domain.signed,
            "visited_at": self.visited_at,
            "next_visit": self.next_visit,
        }


def status(store: Store) -> Status:
    counts = breakdown(store, "outcome")
    # A filter's own outcomes belong with the other verdicts on pages.
    names = sorted(counts, key=lambda name: _ORDER.get(name, _ORDER[Outcome.INDEXED] - 0.5))
    return Status(sum(counts.values()), {name: counts[name] for name in names})


def breakdown(store: Store, kind: str) -> dict[str, int]:
    """Sites by "outcome", or kept pages by "lang" or "generator"; the most common first."""
    return dict(store.execute("SELECT value, count FROM counts WHERE kind = ? AND count ORDER BY count DESC", (kind,)))


def count_indexed(store: Store, names: list[str]) -> int:
    return int(
        store.value(f"SELECT count(*) FROM sites WHERE name IN {LISTED} AND outcome = 'indexed'", as_json(names))
    )


def fate(store: Store, site: str) -> Fate | None:
    row = store.execute(f"{_FATES} WHERE name = ?", (site,)).fetchone()
    return _fate(row) if row else None


def with_outcome(store: Store, outcome: str) -> Iterator[Fate]:
    sql, last = f"{_FATES} WHERE name > ? AND outcome = ? ORDER BY name LIMIT 1000", ""
    while rows := store.execute(sql, (last, outcome)).fetchall():
        yield from map(_fate, rows)
        last = rows[-1][0]


def _fate(row: tuple[Any, ...]) -> Fate:
    outcome, stage, detail, *times = row[6:]
    return Fate(sites.domain(*row[:6]), outcome, stage or stage_of(outcome), detail or meaning(outcome), *times)
