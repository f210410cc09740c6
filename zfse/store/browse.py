"""Bounded, read-only looks at the store, for the web interface."""

import time
from itertools import islice
from typing import Literal, NamedTuple

from zfse.store.connection import Store, as_json

_MOST_SCANNED = 100_000


class Listing(NamedTuple):
    names: list[str]
    next: str | None  # the name after which to go on


class MapRow(NamedTuple):
    node: int
    name: str
    in_links: int
    rank: float  # as a multiple of the mean
    root: bool
    join: bool


def listing(store: Store, zone: int | None, outcome: str, after: str, limit: int) -> Listing:
    """Sites in order of name. A rare outcome may give a short page with more to come, rather than a long wait."""
    source = (
        "sites WHERE ?1 IS NULL" if zone is None else "members CROSS JOIN sites USING (name) WHERE members.zone = ?1"
    )
    rows = store.execute(f"SELECT name, outcome FROM {source} AND name > ?2 ORDER BY name", (zone, after))
    names: list[str] = []
    for name, its_outcome in islice(rows, _MOST_SCANNED):
        after = name
        if outcome in ("", its_outcome):
            names.append(name)
            if len(names) == limit:
                break
    return Listing(names, after if rows.fetchone() else None)


def memberships(store: Store, site: str) -> list[tuple[str, int, bool]]:
    """The zones that have named a site: each one's apex, since when, and whether the name has lapsed there."""
    sql = "SELECT apex, first_seen, lapsed FROM zones CROSS JOIN members ON zone = id AND name = ? ORDER BY apex"
    return store.execute(sql, (site,)).fetchall()


def count_pages(store: Store, site: str) -> int:
    return int(store.value("SELECT count(*) FROM indexed_pages WHERE site = ? AND NOT blocked", site))


def map_sites(store: Store, wanted: list[str], limit: int) -> list[MapRow]:
    """Indexed sites worth drawing, best first: the wanted ones, the roots, the best ranked, and those who cite them."""
    best = (
        "SELECT node FROM ranks WHERE level = 'site' ORDER BY rank DESC LIMIT :limit"
        if store.value("SELECT 1 FROM rankings WHERE level = 'site'")
        else "SELECT id FROM site_nodes WHERE in_links ORDER BY in_links DESC LIMIT :limit"
    )
    sql = f"""
        WITH best (node) AS MATERIALIZED ({best}), candidates (node, turn) AS (
            SELECT id, 0 FROM site_nodes WHERE name IN (SELECT value FROM json_each(:wanted))
            UNION ALL SELECT * FROM (
                SELECT id, 0 FROM sites INDEXED BY sites_marked CROSS JOIN site_nodes USING (name)
                WHERE marks != 0 AND marks & 2 LIMIT :limit / 4
            )
            UNION ALL SELECT node, 1 FROM best
            UNION ALL SELECT * FROM (SELECT source, 2 FROM citations WHERE target IN best LIMIT 10 * :limit)
        )
        SELECT node, name, site_nodes.in_links, coalesce(relative_rank, 1.0) AS rank, marks & 2 != 0,
            EXISTS (SELECT 1 FROM pages CROSS JOIN page_standing ON page = pages.id WHERE pages.site = name AND is_join)
        FROM candidates
        CROSS JOIN site_nodes ON id = node CROSS JOIN sites USING (name) CROSS JOIN site_ranks ON site = name
        WHERE active GROUP BY node ORDER BY min(turn), rank DESC, name LIMIT :limit
    """
    found = [MapRow(*row) for row in store.execute(sql, {"wanted": as_json(wanted), "limit": limit})]
    return sorted(found, key=lambda site: (-site.rank, -site.in_links, site.name))


def links_among(store: Store, nodes: list[int]) -> list[tuple[int, int]]:
    listed = "(SELECT value FROM json_each(?1))"
    sql = f"SELECT DISTINCT source, target FROM citations WHERE target IN {listed} AND source IN {listed}"
    return store.execute(sql, (as_json(nodes),)).fetchall()


def blocked_pages_by(store: Store, kind: Literal["lang", "generator"]) -> dict[str, int]:
    """The share of blocked sites in `fates.breakdown`."""
    sql = f"""
        SELECT verdicts.{kind}, count(*) FROM sites INDEXED BY sites_marked
        CROSS JOIN pages ON pages.site = sites.name CROSS JOIN verdicts ON verdicts.page = pages.id
        WHERE marks != 0 AND marks & 1 AND verdicts.outcome = 'indexed' GROUP BY 1
    """
    return dict(store.execute(sql))


def count_revisits_due(store: Store) -> int:
    return int(store.value("SELECT count(*) FROM sites WHERE due BETWEEN 1 AND ? AND active", time.time()))
