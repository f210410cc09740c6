import logging
import sqlite3

import pytest

from zfse import ZfseError, progress
from zfse.store import Store, migrations

FIRST = """
CREATE TABLE state (key TEXT PRIMARY KEY, value);
CREATE TABLE things (name TEXT PRIMARY KEY, size INTEGER);
INSERT INTO things SELECT value, 1 FROM json_each('["-", "a", "b", "c", "d", "e", "f"]');
"""
SECOND = """
ALTER TABLE things ADD COLUMN seen INTEGER;

-- In batches of things by name:
UPDATE things SET size = size * 10, seen = look(name)
WHERE name BETWEEN :first AND :last;

CREATE INDEX things_seen ON things (seen);
"""


def test_an_interrupted_migration_goes_on_where_it_stopped_and_shows_progress(tmp_path, monkeypatch, caplog):
    files = [tmp_path / "001_first.sql", tmp_path / "002_second.sql"]
    for file, script in zip(files, (FIRST, SECOND), strict=True):
        file.write_text(script)
    monkeypatch.setattr(migrations, "_BATCH", 2)
    monkeypatch.setattr(progress.log, "propagate", True)
    caplog.set_level(logging.INFO)
    with Store(tmp_path / "store.db") as store:
        migrations.migrate(store, files[:1])
        store.create_function("look", 1, lambda name: 1 // (name != "d"))
        with pytest.raises(sqlite3.OperationalError):
            migrations.migrate(store, files)
        assert (store.value("PRAGMA user_version"), store.value("SELECT count(seen) FROM things")) == (1, 4)
    with Store(tmp_path / "store.db") as store:
        store.create_function("look", 1, lambda name: 2)
        migrations.migrate(store, files)
        assert store.execute("SELECT size, seen FROM things").fetchall() == [(10, 1)] * 4 + [(10, 2)] * 3
        assert store.value("PRAGMA user_version") == 2
    assert "from format 1 to 2" in caplog.text
    assert "Upgrading things: 3 rows" in caplog.text


def test_a_sqlite_that_is_too_old_is_refused_before_anything_is_written(workspace, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(ZfseError, match=r"needs SQLite 3\.40 or later, and this Python has 3\.34\.1"):
        workspace.run()
    assert not workspace.paths.store.exists()
