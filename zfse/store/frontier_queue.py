"""One spider run's order of sites, in a temporary table. A pick costs the same however large the frontier is."""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from zfse.store.connection import Store, as_json
from zfse.store.frontier import ENTRY, Entry

URGENT = 1e8  # A URL with such a priority goes first, whatever its site's standing.
_ROOT_LIFETIME = 20 * 3_600  # less than a day, since timers drift
_FED_ROOT_LIFETIME = 7 * 86_400 - 4 * 3_600  # Its feed tells the news.
_DUE = f"""
    (depth <= :depth OR own AND :depth) AND not_before <= :now AND fetched_at + CASE
        WHEN depth THEN :recrawl * spread
        WHEN EXISTS (SELECT 1 FROM listings WHERE listings.site = frontier.site AND is_feed AND listings.outcome = '')
            THEN min(:recrawl, {_FED_ROOT_LIFETIME})
        ELSE min(:recrawl, {_ROOT_LIFETIME})
    END <= :now
"""


class Limits(NamedTuple):
    """Which of a site's URLs may be fetched for the first time, besides its roots and its news."""

    room: bool = True  # below its cap
    closed: Collection[int] = ()  # kinds that have stopped yielding
    closed_near: Collection[int] = ()  # the same for links on a root
    within: Collection[str] = ()  # starts of keys; none for the whole site


class Pick(NamedTuple):
    site: str
    priority: float  # of the URL that put it there
    score: float


class SiteQueue:
    """A site's score is its best URL's priority, and a bonus that shrinks with each page taken from it.

    A followed site has a standing in place of that priority, so that all such sites get equal turns.
    """

    def __init__(self, store: Store, *, depth: int, recrawl_after: float, bonus: float) -> None:
        self._store, self._bonus, self.now = store, bonus, time.time()
        self._bounds = {"depth": depth, "recrawl": recrawl_after, "now": self.now}
        store.execute("DROP TABLE IF EXISTS temp.site_queue")
        store.execute(f"""
            CREATE TEMP TABLE site_queue (
                site TEXT PRIMARY KEY, best REAL, standing REAL, taken INTEGER NOT NULL DEFAULT 0,
                resting INTEGER NOT NULL DEFAULT 0,
                score REAL AS (iif(best < {URGENT}, coalesce(standing, best), best) + {bonus:f} / (1 + taken))
            ) WITHOUT ROWID
        """)
        sql = f"""
            INSERT INTO site_queue (site, best, taken)
            SELECT site, max(priority) FILTER (WHERE {_DUE}), sum(counted) FROM frontier GROUP BY site
        """
        store.execute(sql, self._bounds)
        store.execute("""
            CREATE INDEX site_queue_ready ON site_queue (standing NOT NULL, score DESC, taken)
            WHERE best NOT NULL AND NOT resting
        """)
        self.unvisited: int = store.value("SELECT count(*) FROM frontier WHERE outcome IS NULL")

    def score(self, priority: float, standing: float | None, taken: int) -> float:
        return (priority if standing is None or priority >= URGENT else standing) + self._bonus / (1 + taken)

    def offer(self, best: Mapping[str, float]) -> None:
        sql = """
            INSERT INTO site_queue (site, best) VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET best = ?2 WHERE best IS NULL OR best < ?2
        """
        self._store.executemany(sql, best.items())

    def first(self, *, followed: bool) -> Pick | None:
        """The site that is next among those not resting."""
        sql = """
            SELECT site, best, score FROM site_queue WHERE best NOT NULL AND NOT resting AND (standing NOT NULL) = ?
            ORDER BY score DESC, taken LIMIT 1
        """
        row = self._store.execute(sql, (followed,)).fetchone()
        return Pick(*row) if row else None

    def taken(self, site: str) -> int:
        return self._store.value("SELECT taken FROM site_queue WHERE site = ?", site) or 0

    def due(self, site: str, count: int, limits: Limits) -> list[Entry]:
        """A site's best URLs. What was not due when the run began waits for the next."""
        within = "EXISTS (SELECT 1 FROM json_each(:within) WHERE substr(frontier.key, 1, length(value)) = value)"
        sql = f"""
            SELECT {ENTRY} FROM frontier INDEXED BY frontier_site WHERE site = :site AND {_DUE}
            AND (counted OR news OR depth = 0 OR :room AND (listed OR NOT 1 << kind & iif(depth > 1, :far, :near)))
            {f"AND (depth = 0 OR {within})" if limits.within else ""} ORDER BY priority DESC LIMIT :count
        """
        given = {"site": site, "count": count, "room": limits.room, "within": as_json(list(limits.within))}
        given |= {"far": _mask(limits.closed), "near": _mask(limits.closed_near)}
        return list(map(Entry._make, self._store.execute(sql, self._bounds | given)))

    def set_best(self, site: str, priority: float | None) -> None:
        self._store.execute("UPDATE site_queue SET best = ? WHERE site = ?", (priority, site))

    def set_standing(self, site: str, standing: float) -> None:
        sql = "INSERT INTO site_queue (site, standing) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET standing = ?2"
        self._store.execute(sql, (site, standing))

    def count(self, entry: Entry) -> None:
        """Take a URL off its site's allowance, unless an earlier visit did."""
        sql = "UPDATE site_queue SET taken = taken + (SELECT NOT counted FROM frontier WHERE key = ?) WHERE site = ?"
        self._store.execute(sql, (entry.key, entry.site))

    def set_resting(self, site: str, resting: bool) -> None:
        self._store.execute("UPDATE site_queue SET resting = ? WHERE site = ?", (resting, site))


def _mask(kinds: Collection[int]) -> int:
    return sum(1 << kind for kind in kinds)
