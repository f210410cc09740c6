"""Upgrades the files that users edit, once, when a workspace or a backup of an earlier release is first opened."""

import logging
import sqlite3
from collections.abc import Callable

from zfse.config import Paths
from zfse.errors import ZfseError
from zfse.files import locking
from zfse.filters.marks import rename_unblocked
from zfse.store.connection import EDITION, Store, format_of
from zfse.upkeep.new_defaults import adopt_new_defaults, written_by_first_release

log = logging.getLogger(__name__)

# The edition that brought each step. A step gives what to tell the user, and does no harm if it runs again.
STEPS: list[tuple[int, Callable[[Paths], str | None]]] = [(2, rename_unblocked)]


def upgrade(paths: Paths) -> None:
    """A failure costs only the upgrade, which is tried again next time."""
    if not paths.config.is_file():
        return
    try:
        if paths.store.exists():
            _upgrade_with_store(paths)
        else:
            # Nothing was crawled, or the cache was deleted, so only the files can tell their age.
            _take_steps(paths, 1, settings=written_by_first_release(paths.config))
    except (OSError, ZfseError, sqlite3.DatabaseError) as error:
        log.warning("The workspace's files are left as an earlier zfse wrote them: %s", error)


def _upgrade_with_store(paths: Paths) -> None:
    with Store(paths.store) as store:
        if _edition(store) >= EDITION:
            return
        with locking(paths.store.with_suffix(".lock")):
            edition = _edition(store)  # Another command may have been first.
            if edition < EDITION:
                _take_steps(paths, edition, settings=True)
                store.remember("edition", EDITION)


def _edition(store: Store) -> int:
    try:
        if not format_of(store):
            return EDITION
        return int(store.recall("edition") or 1)
    except (ZfseError, sqlite3.DatabaseError):  # Whoever opens it next says what is wrong.
        return EDITION


def _take_steps(paths: Paths, edition: int, *, settings: bool) -> None:
    for since, step in STEPS:
        if edition < since:
            _tell(step(paths))
    if settings:
        _tell(adopt_new_defaults(paths.config, edition))


def _tell(news: str | None) -> None:
    if news:
        log.warning(news)
