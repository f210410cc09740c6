"""Pages of which something stored is damaged. Whoever meets one notes it and goes on, and the next run mends it."""

import logging
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from zfse.store.connection import Store

log = logging.getLogger(__name__)


class DamageNotes(Struct, frozen=True):
    """An empty file for each page, since a search must never wait to write to the store."""

    store: Path

    @property
    def _folder(self) -> Path:
        return self.store.with_name("damaged")

    def __call__(self, page: int) -> None:
        with suppress(OSError):  # It is noted already, or the disk is full.
            self._folder.mkdir(exist_ok=True)
            (self._folder / str(page)).touch(exist_ok=False)
            log.warning("Stored page %d is damaged. The next `zfse run` reads or fetches it again.", page)

    def pages(self) -> list[int]:
        return [int(file.name) for file in self._folder.glob("*") if file.name.isdecimal()]

    def remove(self, page: int) -> None:
        (self._folder / str(page)).unlink(missing_ok=True)


def read_again(store: Store, page: int) -> None:
    """Have the page read from its body, and handed to the indexers and the graph even if it turns out as it was."""
    store.execute("UPDATE readings SET version = '' WHERE page = ?", (page,))
    store.execute("UPDATE verdicts SET fingerprint = '', digest = 0 WHERE page = ?", (page,))
    store.execute("UPDATE site_edges SET digest = 0 WHERE page = ?", (page,))


def fetch_again(store: Store, page: int) -> None:
    """Forget the body, so that the next request is not conditional, and make the page due."""
    store.execute("UPDATE fetches SET body = NULL, fetched_at = 0 WHERE page = ?", (page,))
    store.execute("UPDATE frontier SET fetched_at = 0 WHERE key = (SELECT key FROM pages WHERE id = ?)", (page,))
    site = "SELECT site FROM pages WHERE id = ? AND home"
    store.execute(f"UPDATE sites SET due = 1 WHERE due > 1 AND name = ({site})", (page,))
