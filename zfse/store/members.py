"""Which names each zone holds, and what follows for their sites. Rows travel by the batch, as JSON."""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import msgspec

from zfse.model import Domain
from zfse.outcomes import Outcome
from zfse.store import sites
from zfse.store.connection import Store, as_json
from zfse.store.sites import Screening
from zfse.store.zones import Zone

# Each name's delegation: twice the id of its nameservers (0 for none), plus 1 if it is signed.
Members = dict[str, int]

_NAMES = "(SELECT value FROM json_each(:names))"
# Their present memberships. Of a thousand zones most are tiny, and quicker read whole than asked for each name.
_MEMBERSHIPS = " UNION ALL ".join(
    f"""
    SELECT name, zone, delegation, is_list FROM zones CROSS JOIN members ON members.zone = zones.id
    WHERE {way} IN {_NAMES} AND NOT lapsed
    """
    for way in ("domains BETWEEN 1 AND :count AND +name", "domains > :count AND name")
)
_decode = msgspec.json.Decoder(Members).decode


class Rows:
    """New sites, encoded ahead so that the thread that inserts them runs next to no Python."""

    def __init__(self, nameservers: dict[str, int], members: Members, groups: dict[Screening, Members]) -> None:
        self.count, self.nameservers, self.members = len(members), as_json(nameservers), as_json(members)
        self.groups = [(screening, as_json(group)) for screening, group in groups.items() if group]


def prepare_for_bulk(store: Store) -> None:
    """Hold a whole batch's pages in memory, so that each is written once."""
    store.executescript("PRAGMA cache_size = -8000; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = 4000")


def last_nameserver_id(store: Store) -> int:
    return store.value("SELECT max(id) FROM nameservers") or 0


def nameserver_ids(store: Store, sets: Iterable[str]) -> dict[str, int]:
    sql = "SELECT json_group_object(hosts, n.id) FROM json_each(?) CROSS JOIN nameservers AS n ON hosts = value"
    return _decode(store.value(sql, as_json(sorted(sets))))


def known_sites(store: Store, members: Members) -> list[str]:
    """Those of these names, given in order, that are sites already."""
    first, last = next(iter(members)), next(reversed(members))
    if not store.value("SELECT 1 FROM sites WHERE name BETWEEN ? AND ? LIMIT 1", first, last):
        return []
    sql = "SELECT name FROM json_each(?) CROSS JOIN sites ON name = key"
    return [name for (name,) in store.execute(sql, (as_json(members),))]


def between(store: Store, zone: Zone, after: str, last: str, limit: int) -> Members:
    """The first of the zone's present names in a range."""
    sql = """
        SELECT json_group_object(name, delegation) FROM (
            SELECT name, delegation FROM members WHERE zone = ? AND name > ? AND name <= ? AND NOT lapsed
            ORDER BY name LIMIT ?
        )
    """
    return _decode(store.value(sql, zone.id, after, last, limit))


def enter(store: Store, zone: Zone, members: Members) -> None:
    """Record names that are new in the zone's next version, return in it, or have another delegation."""
    _enter(store, zone, as_json(members))


def _enter(store: Store, zone: Zone, members: str) -> None:
    sql = """
        INSERT INTO members (zone, name, delegation, first_seen, version)
        SELECT ?, key, value, ?, ? FROM json_each(?) WHERE true
        ON CONFLICT DO UPDATE SET
            delegation = excluded.delegation, version = iif(lapsed, excluded.version, version), lapsed = 0
    """
    store.execute(sql, (zone.id, int(time.time()), zone.version + 1, members))


def drop(store: Store, zone: Zone, names: Collection[str]) -> None:
    sql = f"UPDATE members SET lapsed = 1, version = :version WHERE zone = :zone AND name IN {_NAMES}"
    store.execute(sql, {"zone": zone.id, "version": zone.version + 1, "names": as_json(list(names))})


def insert(store: Store, zone: Zone, rows: Rows) -> list[str]:
    """Add names as members and as sites that are due. Gives them back if any turns out to be a site already."""
    insert_sites = """
        INSERT OR IGNORE INTO sites (name, zone, nameservers, signed, screened, screened_detail, fields, founding, due)
        SELECT key, ?, nullif(value >> 1, 0), value & 1, ?, ?, ?, ?, 0 FROM json_each(?)
    """
    store.execute("INSERT INTO nameservers SELECT value, key FROM json_each(?)", (rows.nameservers,))
    _enter(store, zone, rows.members)
    counts: Counter[str] = Counter()
    for screening, group in rows.groups:
        added = store.execute(insert_sites, (zone.id, *screening, not zone.version, group)).rowcount
        counts[screening.outcome or Outcome.PENDING.value] += added
    for outcome, count in counts.items():
        sites.count_added(store, outcome, count)
        sql = "INSERT INTO zone_counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
        store.execute(sql, (zone.id, outcome, count))
    return list(_decode(rows.members)) if counts.total() < rows.count else []


def settle(store: Store, names: Collection[str], *, founding: bool = False) -> list[Domain]:
    """Bring these sites in line with all the zones that name them. Gives those that filters would see anew."""
    given = {"names": as_json(list(names)), "count": len(names), "founding": founding}
    # Of several zones, the one that knows most describes the site.
    describe = f"""
        WITH best AS MATERIALIZED (
            SELECT name, zone, nullif(delegation >> 1, 0) AS hosts, delegation & 1 AS signed,
                min(((delegation = 0) * 2 + is_list << 32) + zone)
            FROM ({_MEMBERSHIPS}) GROUP BY name
        )
        UPDATE sites SET zone = best.zone, nameservers = hosts, signed = best.signed, lapsed = 0,
            due = CASE WHEN visited_at IS NULL THEN 0 WHEN due IS NULL OR nameservers != hosts THEN 1 ELSE due END,
            misses = iif(nameservers != hosts, 0, misses),
            founding = CASE
                WHEN nameservers != hosts AND screened IS NOT NULL THEN 0  -- it may be launching
                ELSE founding OR (:founding AND visited_at IS NULL) END
        FROM best WHERE sites.name = best.name
            AND (sites.zone, nameservers, sites.signed, lapsed) IS NOT (best.zone, hosts, best.signed, 0)
        RETURNING sites.name
    """
    described = [name for (name,) in store.execute(describe, given)]
    # A root stays, since the user asked for it by name.
    lapse = f"""
        UPDATE sites SET lapsed = NOT marks & {sites.Mark.ROOT} WHERE name IN {_NAMES} AND zone IS NOT NULL
        AND name NOT IN (SELECT name FROM ({_MEMBERSHIPS}))
    """
    store.execute(lapse, given)
    return list(sites.get(store, described).values())


def release(store: Store, names: Collection[str], due: int | None) -> list[Domain]:
    """Make sites without a zone of those that lapsed only because the user let their zone or list go. Gives them."""
    sql = f"""
        SELECT name, zone FROM sites WHERE name IN {_NAMES} AND outcome = 'lapsed' AND NOT EXISTS (
            SELECT 1 FROM zones CROSS JOIN members ON members.zone = zones.id AND members.name = sites.name
            WHERE NOT is_list AND NOT removed
        )
    """
    released = dict(store.execute(sql, {"names": as_json(list(names))}))
    for name, zone in released.items():
        # The trigger follows a site into a zone, but not out of the last one.
        store.execute("UPDATE zone_counts SET count = count - 1 WHERE zone = ? AND outcome = 'lapsed'", (zone,))
        sql = """
            UPDATE sites SET zone = NULL, nameservers = NULL, signed = 0, lapsed = 0, founding = 0,
                due = max(?, visited_at NOT NULL)
            WHERE name = ?
        """
        store.execute(sql, (due, name))
    return list(sites.get(store, released).values())


def changes(store: Store, zone: Zone) -> Iterator[tuple[str, bool]]:
    """The names that came or went with the zone's latest version, and whether they went."""
    sql = "SELECT name, lapsed FROM members WHERE zone = ? AND name > ? AND version = ? ORDER BY name LIMIT 10000"
    after = ""
    while rows := store.execute(sql, (zone.id, after, zone.version + zone.loading)).fetchall():
        yield from rows
        after = rows[-1][0]
