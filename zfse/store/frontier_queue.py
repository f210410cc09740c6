"""One spider run's order of sites, in a temporary table. A pick costs the same however large the frontier is."""

import time
from collections.abc import Mapping

from zfse.backoff import DAY
from zfse.store.connection import Store
from zfse.store.frontier import Entry

_DUE = "depth <= :depth AND max(not_before, fetched_at + iif(depth, :recrawl, min(:recrawl, :day))) <= :now"


class SiteQueue:
    """A site's score is its best URL's priority, and a bonus that shrinks with each page taken from it."""

    def __init__(self, store: Store, *, depth: int, recrawl_after: float, bonus: float) -> None:
        self._store, self._bonus = store, bonus
        self._limits = {"depth": depth, "recrawl": recrawl_after, "day": DAY, "now": time.time()}
        store.execute("DROP TABLE IF EXISTS temp.site_queue")
        store.execute(f"""
            CREATE TEMP TABLE site_queue (
                site TEXT PRIMARY KEY, best REAL, taken INTEGER NOT NULL, resting INTEGER NOT NULL DEFAULT 0,
                score REAL AS (best + {bonus:f} / (1 + taken))
            ) WITHOUT ROWID
        """)
        sql = f"""
            INSERT INTO site_queue (site, best, taken)
            SELECT site, max(priority) FILTER (WHERE {_DUE}), sum(counted) FROM frontier GROUP BY site
        """
        store.execute(sql, self._limits)
        store.execute("CREATE INDEX site_queue_ready ON site_queue (score DESC) WHERE best NOT NULL AND NOT resting")
        self.unvisited: int = store.value("SELECT count(*) FROM frontier WHERE outcome IS NULL")

    def score(self, priority: float, taken: int) -> float:
        return priority + self._bonus / (1 + taken)

    def offer(self, best: Mapping[str, float]) -> None:
        sql = """
            INSERT INTO site_queue (site, best, taken) VALUES (?1, ?2, 0)
            ON CONFLICT DO UPDATE SET best = ?2 WHERE best IS NULL OR best < ?2
        """
        self._store.executemany(sql, best.items())

    def first(self) -> tuple[str, float, float] | None:
        """The site that is next among those not resting, with the priority that put it there and its score."""
        sql = "SELECT site, best, score FROM site_queue WHERE best NOT NULL AND NOT resting ORDER BY score DESC LIMIT 1"
        return self._store.execute(sql).fetchone()  # type: ignore[no-any-return]

    def taken(self, site: str) -> int:
        return self._store.value("SELECT taken FROM site_queue WHERE site = ?", site) or 0

    def due(self, site: str, limit: int, *, new_too: bool) -> list[Entry]:
        """A site's best URLs. What was not due when the run began waits for the next."""
        sql = f"""
            SELECT key, site, url, depth, priority FROM frontier INDEXED BY frontier_site
            WHERE site = :site AND {_DUE} AND (:new OR counted OR depth = 0) ORDER BY priority DESC LIMIT :limit
        """
        rows = self._store.execute(sql, self._limits | {"site": site, "new": new_too, "limit": limit})
        return list(map(Entry._make, rows))

    def set_best(self, site: str, priority: float | None) -> None:
        self._store.execute("UPDATE site_queue SET best = ? WHERE site = ?", (priority, site))

    def count(self, entry: Entry) -> None:
        """Take a URL off its site's allowance, unless an earlier visit did."""
        sql = "UPDATE site_queue SET taken = taken + (SELECT NOT counted FROM frontier WHERE key = ?) WHERE site = ?"
        self._store.execute(sql, (entry.key, entry.site))

    def set_resting(self, site: str, resting: bool) -> None:
        self._store.execute("UPDATE site_queue SET resting = ? WHERE site = ?", (resting, site))
