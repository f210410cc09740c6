"""cache/crawl.db: everything that zfse has learnt, and the only thing that cannot be rebuilt."""

from zfse.store.connection import Database, Store, open_store

__all__ = ["Database", "Store", "open_store"]
