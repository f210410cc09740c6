"""Stored PageRank, by level."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from zfse.store.connection import Store
from zfse.store.standing import note_change

_ROWS_AT_ONCE = 200  # A statement for each row takes twice as long.


def stored(store: Store, level: str, *, previous: bool = False) -> tuple[Iterator[tuple[int, float]], float | None]:
    """The rank of each node with in-links, and that of all others; now, or before the latest ranking."""
    prefix = "previous_" if previous else ""
    floor = store.value(f"SELECT {prefix}floor FROM rankings WHERE level = ?", level)
    return store.execute(f"SELECT node, {prefix}rank FROM ranks WHERE level = ?", (level,)), floor


def save(
    store: Store, level: str, nodes: int, floors: tuple[float, float], rows: Iterable[tuple[int, float, float]]
) -> None:
    """Both `floors` and each row, after its node, hold the previous rank and then the new one."""
    with store.write():
        clear(store, level)
        store.execute("INSERT INTO rankings VALUES (?, ?, ?, ?)", (level, nodes, *floors))
        figures = chain.from_iterable(rows)
        while batch := list(islice(figures, 3 * _ROWS_AT_ONCE)):
            values = ", ".join(["(?1, ?, ?, ?)"] * (len(batch) // 3))
            store.execute(f"INSERT INTO ranks VALUES {values}", (level, *batch))


def clear(store: Store, level: str) -> None:
    with store.write():
        store.execute("DELETE FROM rankings WHERE level = ?", (level,))
        store.execute("DELETE FROM ranks WHERE level = ?", (level,))
        note_change(store, "standing")
