"""Sites as pre-crawl filters see them, and what those filters and the user's lists say of each."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntFlag
from typing import Any, NamedTuple

import msgspec

from zfse.model import Domain
from zfse.names import site_of, without_www
from zfse.store.connection import Store, as_json
from zfse.store.standing import note_change

# The columns that `domain()` takes, and the joins that they need.
DOMAIN = "sites.name, zones.apex, nameservers.hosts, sites.signed, sites.marks, sites.fields"
DOMAIN_JOINS = """
    LEFT JOIN zones ON zones.id = sites.zone LEFT JOIN nameservers ON nameservers.id = sites.nameservers
"""


class Mark(IntFlag):
    BLOCKED = 1
    ROOT = 2
    KEPT = 4


class Screening(NamedTuple):
    """What the pre-crawl filters made of a site."""

    outcome: str | None = None  # None: it passed
    detail: str | None = None
    fields: str | None = None


PASSED = Screening()


def domain(name: str, zone: str | None, hosts: str | None, signed: int, marks: int, fields: str | None) -> Domain:
    nameservers = tuple(hosts.split()) if hosts else ()
    added = msgspec.json.decode(fields) if fields else {}
    return Domain(name, zone or "", nameservers, bool(signed), bool(marks & 2), bool(marks & 4), added)


def get(store: Store, names: Iterable[str], *, active_only: bool = False) -> dict[str, Domain]:
    """The known ones among these sites. Active ones are not blocked, lapsed or dropped before the crawl."""
    sql = f"SELECT {DOMAIN} FROM sites {DOMAIN_JOINS} WHERE name IN (SELECT value FROM json_each(?)) AND (active OR ?)"
    return {row[0]: domain(*row) for row in store.execute(sql, (as_json(list(names)), not active_only))}


def owner(store: Store, host: str) -> str:
    """The site that a host belongs to. A subdomain that a zone or list names is a site of its own."""
    site = site_of(host)
    if site != host:
        for name in (host, without_www(host)):
            if name != site and store.value("SELECT 1 FROM sites WHERE name = ?", name):
                return name
    return site


def add(store: Store, name: str, screening: Screening, marks: int, due: int | None) -> None:
    """Add a site that is in no zone, unless it is known."""
    sql = """
        INSERT OR IGNORE INTO sites (name, screened, screened_detail, fields, marks, due) VALUES (?, ?, ?, ?, ?, ?)
        RETURNING outcome
    """
    if outcome := store.value(sql, name, *screening, marks, due):
        count_added(store, outcome, 1)


def count_added(store: Store, outcome: str, count: int) -> None:
    sql = "INSERT INTO counts VALUES ('outcome', ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
    store.execute(sql, (outcome, count))


def screened_batches(store: Store, size: int, after: str = "") -> Iterator[list[tuple[Domain, Screening]]]:
    """Every site as it was before any filter, with its stored screening, in order of name."""
    sql = f"SELECT {DOMAIN}, screened, screened_detail FROM sites {DOMAIN_JOINS} WHERE name > ? ORDER BY name LIMIT ?"
    rows: list[Any]
    while rows := store.execute(sql, (after, size)).fetchall():
        yield [(domain(r[0], r[1], r[2], r[3], r[4], None), Screening(r[6], r[7], r[5])) for r in rows]
        after = rows[-1][0]


def set_screenings(store: Store, screenings: Sequence[tuple[str, Screening]]) -> None:
    sql = "UPDATE sites SET screened = ?, screened_detail = ?, fields = ? WHERE name = ?"
    store.executemany(sql, [(*screening, name) for name, screening in screenings])


def marks(store: Store) -> dict[str, int]:
    return dict(store.execute("SELECT name, marks FROM sites INDEXED BY sites_marked WHERE marks != 0"))


def set_marks(store: Store, name: str, value: int) -> None:
    store.execute("UPDATE sites SET marks = ? WHERE name = ?", (value, name))
    note_change(store, "marks")


def inherit_founding(store: Store, moves: dict[str, str]) -> None:
    """A site that a zone's first crawl was redirected to is no more news than the zone's own."""
    sql = "UPDATE sites SET founding = 1 WHERE name = ?2 AND due = 0 AND (SELECT founding FROM sites WHERE name = ?1)"
    store.executemany(sql, moves.items())
