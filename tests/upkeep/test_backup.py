import os
import random
import sqlite3
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from tests.support.workspace import Sandbox, page
from zfse import Workspace
from zfse.search.answering import NotBuilt, ZfseError
from zfse.store import open_store

KITES = {"https://kites.test/": page("Kites", "Flying kites on the beach.")}


@pytest.fixture
def saved(workspace, tmp_path):
    workspace.add_pages(KITES)
    workspace.backup(tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def rewritten(archive, change):
    with zipfile.ZipFile(archive) as old:
        comment, members = old.comment, {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(archive, "w") as new:
        new.comment = comment
        for name, content in (members | change(members)).items():
            new.writestr(name, content)
    return archive


def test_restored_workspace_searches_at_once_and_finishes_the_crawl(web, workspace, tmp_path):
    for name in ("done", "todo"):
        web.site(f"{name}.test", page(f"Kites {name}", "Flying kites on the beach."))
    workspace.plugin("@post_crawl_filter\ndef mark(page):\n    page.fields['mine'] = 1\n    return True")
    workspace.zone("done.test")
    workspace.run()
    workspace.zone("done.test", "todo.test", "rude.test")
    workspace.run(until="zones")
    workspace.block("rude.test")
    workspace.backup(tmp_path / "saved.zip")

    moved = Workspace(tmp_path / "elsewhere")
    moved.restore(tmp_path / "saved.zip")
    assert [result.document.site for result in moved.search("kites")] == ["done.test"]
    assert moved.run().status.outcomes == {"blocked": 1, "indexed": 2}
    assert [row["mine"] for row in moved.export()] == [1, 1]
    assert web.requests("done.test") == ["/robots.txt", "/"]


def test_backup_during_writes_is_consistent(workspace, tmp_path):
    workspace.add_pages(KITES)
    batches = [{f"https://s{b}-{n}.test/": page(f"Site {b} {n}", "Some words.") for n in range(20)} for b in range(8)]
    writer = threading.Thread(target=lambda: [workspace.add_pages(batch) for batch in batches])
    writer.start()
    for number in range(3):
        workspace.backup(tmp_path / "live.zip")
        copy = Workspace(tmp_path / f"copy{number}")
        copy.restore(tmp_path / "live.zip")
        assert len(list(copy.export())) == copy.status().outcomes["indexed"]
    writer.join()


def test_restore_overwrites_nothing_unless_told_to(saved, tmp_path):
    other = Sandbox(tmp_path / "other", {"contact": "me"})
    other.add_pages({"https://boats.test/": page("Boats", "Sailing boats on the lake.")})
    with pytest.raises(ZfseError, match=r"would overwrite config\.toml, cache/crawl\.db"):
        other.restore(saved)
    assert other.found("boats") == ["boats.test"]
    other.restore(saved, overwrite=True)
    assert (other.found("boats"), other.found("kites")) == ([], ["kites.test"])


def test_block_that_is_newer_than_the_backup_holds_after_a_restore(workspace, saved):
    workspace.block("kites.test")
    workspace.restore(saved, overwrite=True)
    assert (workspace.found("kites"), workspace.why("kites.test").outcome) == ([], "blocked")


def test_backup_replaces_only_a_backup(workspace, saved):
    workspace.backup(saved)
    with pytest.raises(ZfseError, match="is not a zfse backup"):
        workspace.backup(workspace.paths.config)


@pytest.mark.parametrize("name", ["../outside.txt", "cache/../../outside.txt", "{tmp}/outside.txt", "link/outside.txt"])
def test_restore_writes_only_inside_the_workspace(saved, tmp_path, name):
    (target := tmp_path / "target").mkdir()
    (target / "link").symlink_to(tmp_path)
    with pytest.raises(ZfseError, match="not a file inside the workspace"):
        Workspace(target).restore(rewritten(saved, lambda _: {name.format(tmp=tmp_path): "x"}))
    assert not (tmp_path / "outside.txt").exists()
    assert not (target / "config.toml").exists()


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b[:-3000] + b"\xff" * 9 + b[-2991:]])
def test_damaged_archive_restores_nothing(saved, tmp_path, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(ZfseError, match=r"cut short|damaged"):
        Workspace(tmp_path / "target").restore(saved)
    assert not (tmp_path / "target" / "config.toml").exists()


def test_store_from_a_newer_zfse_is_refused_untouched(workspace, saved, tmp_path):
    with closing(sqlite3.connect(workspace.paths.store)) as store:
        store.execute("PRAGMA user_version = 999")
    newer = workspace.paths.store.read_bytes()
    for action in (workspace.run, workspace.status, workspace.purge, workspace.compact):
        with pytest.raises(ZfseError, match="newer zfse"):
            action()
    assert workspace.paths.store.read_bytes() == newer
    with pytest.raises(ZfseError, match=r"The store in .* was written by a newer zfse"):
        Workspace(tmp_path / "target").restore(rewritten(saved, lambda _: {"cache/crawl.db": newer}))


def test_compact_frees_junk_and_keeps_what_is_searchable(workspace):
    noise = random.Random(1).randbytes(100_000).hex()
    junk = f"<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1><!-- {noise} -->"
    workspace.add_pages(KITES | {f"https://junk{n}.test/": junk for n in range(5)})
    done = workspace.compact()
    assert done.pages == 5
    assert done.freed_bytes > 400_000
    workspace.plugin("@post_crawl_filter\ndef keep(page):\n    return True")
    assert workspace.run().status.outcomes == {"default_page": 5, "indexed": 1}
    assert workspace.found("kites") == ["kites.test"]


def test_backup_works_while_a_plugin_is_broken(workspace, saved):
    workspace.plugin("def broken(:")
    workspace.backup(saved)
    with zipfile.ZipFile(saved) as archive:
        assert {"plugins/mine.py", "cache/crawl.db"} <= set(archive.namelist())


def test_purge_spares_a_database_of_the_users_among_the_indexes(workspace):
    workspace.add_pages(KITES)
    (workspace.paths.indexes / "notes.db").write_text("mine")
    workspace.purge()
    assert [file.name for file in workspace.paths.indexes.glob("*.db")] == ["notes.db"]


def test_a_hidden_file_in_the_workspace_does_not_spoil_its_backup(workspace, saved, tmp_path):
    (workspace.root / "._roots.txt").write_text("as macOS leaves them")
    workspace.backup(saved)
    (target := Workspace(tmp_path / "target")).restore(saved)
    assert target.why("kites.test").outcome == "indexed"


def overwrite_the_middle(store):
    with store.open("r+b") as file:
        file.seek(store.stat().st_size // 3)
        file.write(b"\xff" * 40_000)


@pytest.mark.parametrize(
    "loss",
    [
        overwrite_the_middle,
        lambda store: store.write_bytes(store.read_bytes()[:50_000]),
        lambda store: store.write_bytes(b""),
        lambda store: store.unlink(),
        lambda store: (store.unlink(), open_store(store).close()),
    ],
    ids=["damaged", "cut short", "emptied", "deleted", "made anew"],
)
def test_a_good_backup_outlives_the_loss_of_the_store(workspace, saved, loss):
    good = saved.read_bytes()
    loss(workspace.paths.store)
    with pytest.raises(ZfseError, match=r"is (damaged|missing or empty)"):
        workspace.backup(saved)
    assert saved.read_bytes() == good
    workspace.restore(saved, overwrite=True)
    assert workspace.found("kites") == ["kites.test"]


def test_a_workspace_without_a_crawl_is_saved_again_and_again(workspace, tmp_path):
    for _ in range(2):
        workspace.backup(tmp_path / "early.zip")
    (target := Workspace(tmp_path / "target")).restore(tmp_path / "early.zip")
    assert (target.status().domains, target.config.general) == (0, workspace.config.general)


def test_what_is_only_in_the_log_is_saved_too(workspace, tmp_path):
    workspace.add_pages(KITES)
    with open_store(workspace.paths.store) as reader:
        reader.execute("BEGIN")
        reader.value("SELECT count(*) FROM sites")  # Until it ends, nothing newer can leave the log.
        workspace.add_pages({"https://boats.test/": page("Boats", "Sailing boats on the lake.")})
        workspace.backup(tmp_path / "live.zip", indexes=False)
    with zipfile.ZipFile(tmp_path / "live.zip") as archive:
        assert archive.namelist()[-2:] == ["cache/crawl.db", "cache/crawl.db-wal"]
        assert not any(name.startswith("cache/index") for name in archive.namelist())
    (target := Workspace(tmp_path / "target")).restore(tmp_path / "live.zip")
    assert [result.document.site for result in target.search("boats")] == ["boats.test"]


def test_restore_beside_searches_never_shows_or_leaves_an_empty_store(workspace, saved):
    served, done, seen = Workspace(workspace.root), threading.Event(), set()

    def serve():
        while not done.is_set():
            seen.add(served.status().domains)
            with suppress(sqlite3.OperationalError, NotBuilt):  # if the index that it has just begun is replaced
                served.search("kites")
        served.close()

    with ThreadPoolExecutor(2) as threads:
        servers = [threads.submit(serve) for _ in range(2)]
        try:
            for _ in range(8):
                workspace.restore(saved, overwrite=True)
                seen.add(workspace.status().domains)
        finally:
            done.set()
    assert [server.exception() for server in servers] == [None, None]
    assert seen == {1}
    assert workspace.found("kites") == ["kites.test"]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such names.")
def test_file_names_that_are_not_utf8_travel_whole(workspace, tmp_path):
    name = os.fsdecode(b"caf\xe9")
    (workspace.paths.zone_files / f"{name}.txt").write_text("kites.test\n")
    workspace.run(until="zones")
    workspace.backup(tmp_path / f"{name}.zip")
    (target := Workspace(tmp_path / name)).restore(tmp_path / f"{name}.zip")
    assert [file.name for file in target.paths.zone_files.iterdir()] == [f"{name}.txt"]
    assert target.run(until="zones").status.domains == len(target.zones()) == 1


def test_a_removed_zone_stays_removed_after_a_restore(workspace, tmp_path):
    workspace.zone("kites.test")
    workspace.run(until="zones")
    assert len(list(workspace.zones.remove("test"))) == 1
    workspace.backup(tmp_path / "saved.zip")
    (target := Workspace(tmp_path / "target")).restore(tmp_path / "saved.zip")
    assert target.run(until="zones").status.outcomes == {"lapsed": 1}


@pytest.mark.parametrize("work", ["backup('../monday.zip')", "restore('../saved.zip', overwrite=True)"])
def test_what_a_killed_command_left_is_gone_after_the_next(workspace, saved, tmp_path, work):
    def hidden():
        return {path for folder in (tmp_path, workspace.paths.cache) for path in folder.glob(".*")}

    before = hidden()
    script = f"import os, zfse; os.fsync = lambda _: os.kill(os.getpid(), 9); zfse.Workspace().{work}"
    assert subprocess.run([sys.executable, "-c", script], cwd=workspace.root).returncode == -9
    assert hidden() > before
    workspace.run()
    workspace.backup(tmp_path / "tuesday.zip")
    assert hidden() == before
    assert workspace.found("kites") == ["kites.test"]
