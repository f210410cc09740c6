"""The searchable pages as a revisit needs to know them, and the choice of healthy ones as controls."""

import random
import time
from collections.abc import Container, Iterator
from typing import NamedTuple

from zfse.backoff import Backoff
from zfse.store.connection import Store, as_json

_COPY = "pages.id, pages.key, pages.site, pages.url, pages.tries, pages.address, mirror"
_MOST_ROWS = 20_000


class Copy(NamedTuple):
    id: int
    key: str
    site: str
    url: str
    tries: int  # failed visits since it last came
    address: str | None
    mirror: int

    @property
    def scheme(self) -> str:
        return self.url.partition(":")[0]

    @property
    def outlives_a_failure(self) -> bool:
        return Backoff(self.tries + 1).retrying


def good(store: Store, keys: list[str]) -> dict[str, Copy]:
    """Those of these pages that the filters kept and that are not gone."""
    sql = f"""
        SELECT {_COPY} FROM json_each(?) CROSS JOIN pages ON pages.key = value CROSS JOIN verdicts ON page = pages.id
        WHERE outcome = 'indexed' AND NOT gone
    """
    return {row[1]: Copy(*row) for row in store.execute(sql, (as_json(keys),))}


def inner_outlive_a_failure(store: Store, site: str) -> bool:
    """Whether the site has searchable inner pages, and its home page tries left."""
    sql = "SELECT tries FROM sites WHERE name = ? AND inner_verdict = 'indexed' AND NOT closed AND NOT misses"
    tries = store.value(sql, site)
    return tries is not None and Backoff(tries + 1).retrying


def healthy(store: Store, count: int, spared: Container[str], fetched_before: float) -> list[Copy]:
    """One page each of some sites, from a random place on, whose last visit went well."""
    found: dict[str, Copy] = {}
    for copy in _healthy(store, fetched_before):
        if copy.site not in spared:
            found.setdefault(copy.site, copy)
        if len(found) == count:
            break
    return list(found.values())


def _healthy(store: Store, fetched_before: float) -> Iterator[Copy]:
    # A site that was only imported may be long dead, and the user never asked for it to be visited.
    sql = f"""
        SELECT {_COPY} FROM indexed_pages AS pages CROSS JOIN sites ON name = pages.site
        CROSS JOIN fetches ON fetches.page = id CROSS JOIN verdicts ON verdicts.page = id
        WHERE id BETWEEN ? AND ? AND NOT blocked AND NOT pages.tries AND failure IS NULL AND fetched_at < ?
            AND (address IS NOT NULL OR (home AND due > 1))
            AND NOT EXISTS (
                SELECT 1 FROM rests WHERE kind IN ('host', 'address') AND until > ?
                AND rests.name IN (address, substr(key, 1, instr(key, '/') - 1))
            )
        ORDER BY id LIMIT {_MOST_ROWS}
    """
    last = store.value("SELECT max(id) FROM pages") or 0
    start = random.randint(0, last)
    for ids in ((start, last), (0, start - 1)):
        yield from map(Copy._make, store.execute(sql, (*ids, fetched_before, time.time())))
