"""Which names each zone holds, and what follows for their sites. Rows travel by the batch, as JSON."""

import time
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
END = "\x7f"  # sorts after every name

_NAMES = "(SELECT value FROM json_each(:names))"
_decode = msgspec.json.Decoder(Members).decode


def nameserver_ids(store: Store, sets: Iterable[str]) -> dict[str, int]:
    wanted = (as_json(sorted(sets)),)
    store.execute("INSERT OR IGNORE INTO nameservers (hosts) SELECT value FROM json_each(?)", wanted)
    sql = "SELECT json_group_object(hosts, n.id) FROM json_each(?) CROSS JOIN nameservers AS n ON hosts = value"
    return _decode(store.value(sql, *wanted))


def between(store: Store, zone: Zone, after: str, last: str, size: int) -> Iterator[Members]:
    """The zone's present names in a range, in batches."""
    sql = """
        SELECT json_group_object(name, delegation), max(name) FROM (
            SELECT name, delegation FROM members WHERE zone = ? AND name > ? AND name <= ? AND NOT lapsed
            ORDER BY name LIMIT ?
        )
    """
    while True:
        [(found, after)] = store.execute(sql, (zone.id, after, last, size)).fetchall()
        if after is None:
            return
        yield _decode(found)


def enter(store: Store, zone: Zone, members: Members) -> None:
    """Record names that are new in the zone's next version, return in it, or have another delegation."""
    sql = """
        INSERT INTO members (zone, name, delegation, first_seen, version)
        SELECT ?, key, value, ?, ? FROM json_each(?) WHERE true
        ON CONFLICT DO UPDATE SET
            delegation = excluded.delegation, version = iif(lapsed, excluded.version, version), lapsed = 0
    """
    store.execute(sql, (zone.id, int(time.time()), zone.version + 1, as_json(members)))


def drop(store: Store, zone: Zone, names: Collection[str]) -> None:
    sql = f"UPDATE members SET lapsed = 1, version = :version WHERE zone = :zone AND name IN {_NAMES}"
    store.execute(sql, {"zone": zone.id, "version": zone.version + 1, "names": as_json(list(names))})


def add_sites(store: Store, zone: Zone, members: Members, screening: Screening) -> int:
    """Add the unknown ones as sites that are due. Gives how many those were."""
    sql = """
        INSERT OR IGNORE INTO sites (name, zone, nameservers, signed, screened, screened_detail, fields, founding, due)
        SELECT key, ?, nullif(value >> 1, 0), value & 1, ?, ?, ?, ?, 0 FROM json_each(?)
    """
    added = store.execute(sql, (zone.id, *screening, not zone.version, as_json(members))).rowcount
    outcome = screening.outcome or Outcome.PENDING.value
    sites.count_added(store, outcome, added)
    sql = "INSERT INTO zone_counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
    store.execute(sql, (zone.id, outcome, added))
    return added


def settle(store: Store, names: Collection[str], *, founding: bool = False) -> list[Domain]:
    """Bring these sites in line with all the zones that name them. Gives those that filters would see anew."""
    given = {"names": as_json(list(names)), "founding": founding}
    # Of several zones, the one that knows most describes the site.
    describe = f"""
        WITH best AS MATERIALIZED (
            SELECT name, zone, nullif(delegation >> 1, 0) AS hosts, delegation & 1 AS signed,
                min(((delegation = 0) * 2 + is_list << 32) + zone)
            FROM zones CROSS JOIN members ON members.zone = zones.id AND name IN {_NAMES} AND NOT lapsed GROUP BY name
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
        AND name NOT IN (
            SELECT name FROM zones CROSS JOIN members ON members.zone = zones.id AND name IN {_NAMES} AND NOT lapsed
        )
    """
    store.execute(lapse, given)
    return list(sites.get(store, described).values())


def changes(store: Store, zone: Zone) -> Iterator[tuple[str, bool]]:
    """The names that came or went with the zone's latest version, and whether they went."""
    sql = "SELECT name, lapsed FROM members WHERE zone = ? AND name > ? AND version = ? ORDER BY name LIMIT 10000"
    after = ""
    while rows := store.execute(sql, (zone.id, after, zone.version + zone.loading)).fetchall():
        yield from rows
        after = rows[-1][0]
