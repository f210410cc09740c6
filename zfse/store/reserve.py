"""A file that holds a little room beside the store. SQLite needs room even to free some, and a full disk has none."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BLOCK = 1 << 19
_MOST_BLOCKS = 64
_STORE_BLOCKS_FOR_ONE = 20


def keep(store: Path) -> None:
    """Grow it with the store, whose log may have as much to write."""
    with suppress(OSError), _file(store).open("ab") as file:
        store_blocks = store.stat().st_size // _BLOCK if store.exists() else 0
        wanted = min(1 + store_blocks // _STORE_BLOCKS_FOR_ONE, _MOST_BLOCKS) * _BLOCK
        while file.tell() < wanted and shutil.disk_usage(store.parent).free >= _BLOCK:
            file.write(os.urandom(_BLOCK))  # A disk that compresses would keep no room for zeros.


def delete(store: Path) -> None:
    _file(store).unlink(missing_ok=True)


@contextmanager
def released(store: Path) -> Iterator[None]:
    delete(store)
    try:
        yield
    finally:
        keep(store)


def _file(store: Path) -> Path:
    return store.with_name(".zfse-reserve")
