"""The hosts and addresses that have asked, with Retry-After, to be left alone."""

import time
from collections.abc import Mapping
from typing import Literal

from zfse.store.connection import Store, as_json

Kind = Literal["host", "address"]


def add(store: Store, kind: Kind, seconds: Mapping[str, float]) -> None:
    sql = """
        INSERT INTO rests VALUES (?1, ?2, ?3, ?3 + ?4)
        ON CONFLICT DO UPDATE SET since = excluded.since, until = excluded.until WHERE excluded.until > until
    """
    if seconds:
        with store.write():
            store.executemany(sql, [(kind, name, time.time(), wait) for name, wait in seconds.items()])


def of_hosts(store: Store, hosts: list[str]) -> dict[str, float]:
    """The seconds left, for those that rest."""
    sql = """
        SELECT name, until - ?1 FROM json_each(?2) CROSS JOIN rests ON kind = 'host' AND name = value WHERE until > ?1
    """
    return dict(store.execute(sql, (time.time(), as_json(hosts))))


def of_addresses(store: Store) -> dict[str, float]:
    sql = "SELECT name, until - ?1 FROM rests WHERE kind = 'address' AND until > ?1"
    return dict(store.execute(sql, (time.time(),)))
