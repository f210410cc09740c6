"""What a database can say about itself."""

from pathlib import Path

from zfse.store.connection import Database


def outside_version(database: Database) -> int:
    """A number that changes whenever another connection writes."""
    return int(database.value("PRAGMA data_version"))


def bytes_in_use(file: Path) -> int:
    """The size of a database's contents, which its file and its log only hint at."""
    with Database(file) as db:
        return int((db.value("PRAGMA page_count") - db.value("PRAGMA freelist_count")) * db.value("PRAGMA page_size"))
