"""The full-text index behind `builtin.basic_indexer`, on SQLite's FTS5."""
