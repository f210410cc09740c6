import json
import os
import pstats
import pty
import subprocess

import pytest

from tests.support.workspace import cli, page
from zfse.session import locked


def test_a_newcomer_turns_a_zone_file_into_results(web, tmp_path, monkeypatch):
    web.site("eden.test", page("Galaxies of Eden", "Explore the stars with friends.", "A sandbox MMORPG."))
    web.site("roses.test", page("Roses", "Notes from my garden."))
    for key, value in web.general.items():
        monkeypatch.setenv(f"ZFSE_{key.upper()}", ",".join(value) if isinstance(value, list) else str(value))
    assert cli("init", cwd=tmp_path).returncode == 0
    (tmp_path / "zone-files" / "example.txt").write_text("eden.test\nroses.test\ndead.test\n")

    run = cli("run", "-query=MMORPG", "--profile", "run.prof", cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert "Galaxies of Eden" in run.stdout
    assert "3 domains" in run.stderr
    (best,) = map(json.loads, (tmp_path / "cache" / "ranking" / "output.txt").read_text().splitlines())
    assert (best["domainName"], best["description"], best["match"]) == ("eden.test", "A sandbox MMORPG.", "exact")
    assert best["normalized_indexer_score"] == 1
    assert pstats.Stats(str(tmp_path / "run.prof")).total_calls > 0

    status = json.loads(cli("status", "--json", cwd=tmp_path).stdout)
    assert status == {"domains": 3, "outcomes": {"nxdomain": 1, "indexed": 2}}
    why = json.loads(cli("why", "http://WWW.dead.test/", "--json", cwd=tmp_path).stdout)
    assert (why["domainName"], why["outcome"], why["stage"]) == ("dead.test", "nxdomain", "crawl")
    assert cli("run", cwd=tmp_path).returncode == 0
    assert web.requests("eden.test") == ["/robots.txt", "/"]


def test_demo_works_offline_and_its_workspace_stays_usable(tmp_path, monkeypatch):
    monkeypatch.setenv("ZFSE_CACHE_DIR", str(tmp_path / "precious"))
    demo = cli("demo", "try", cwd=tmp_path)
    assert demo.returncode == 0, demo.stderr
    assert "Galaxies of Eden" in demo.stdout
    assert "best-mmorpg" not in demo.stdout
    assert not (tmp_path / "precious").exists()
    monkeypatch.delenv("ZFSE_CACHE_DIR")
    assert "fernfractal.example" in cli("graph", "joins", cwd=tmp_path / "try").stdout


def test_demo_keeps_out_of_a_real_workspace(workspace):
    refused = workspace.cli("demo", ".")
    assert (refused.returncode, "already a workspace" in refused.stderr) == (2, True)


def test_places_come_from_flags_before_or_after_the_command_or_from_variables(workspace, tmp_path, monkeypatch):
    (zones := tmp_path / "zones").mkdir()
    (zones / "list.txt").write_text("a.test\n")
    config, cache = workspace.paths.config, tmp_path / "other-cache"
    cli("-config", config, "run", f"-cache={cache}", "--zoneFiles", zones, "--until", "zones", cwd=tmp_path)
    monkeypatch.setenv("ZFSE_CONF_FILE_PATH", str(config))
    monkeypatch.setenv("ZFSE_CACHE_DIR", str(cache))
    assert json.loads(cli("status", "--json", cwd=tmp_path).stdout)["domains"] == 1
    assert not workspace.paths.cache.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["status"], "`zfse init` makes a workspace"),
        (["search", "x"], "`zfse init` makes a workspace"),
        (["run"], "`zfse init` makes a workspace"),
        (["serach"], 'Did you mean "search"?'),
        (["run", "--sample", "0"], "zfse run --help"),
    ],
)
def test_wrong_usage_gets_one_line_and_leaves_nothing_behind(tmp_path, arguments, message):
    done = cli(*arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_second_pipeline_is_refused(workspace):
    with locked(workspace.paths):
        second = workspace.cli("run")
    assert second.returncode == 1
    assert f"Another zfse (process {os.getpid()})" in second.stderr


def test_bad_zone_file_fails_the_run_but_keeps_the_other_work(workspace):
    workspace.zone("a.test")
    (workspace.paths.zone_files / "broken.txt.gz").write_bytes(b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb")
    run = workspace.cli("run", "--until", "zones")
    assert (run.returncode, "broken.txt.gz" in run.stderr.splitlines()[-1]) == (1, True)
    assert workspace.status().domains == 1


def test_large_purge_asks_first_and_spares_other_files_and_export_survives_a_closed_pipe(workspace):
    workspace.add_pages({f"https://s{n}.test/": page(f"Site {n}", "A few words.") for n in range(1001)})
    with workspace.start("export") as export:
        export.stdout.readline()
        export.stdout.close()
        assert (export.wait(), export.stderr.read()) == (0, "")

    (mine := workspace.paths.cache / "notes.txt").write_text("mine")
    refused = workspace.cli("run", "-purge")
    assert (refused.returncode, "need no purge" in refused.stderr) == (2, True)
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    assert "Delete them?" in workspace.cli("run", "-purge", stdin=terminal, input=None).stderr
    assert workspace.status().domains == 1001

    assert workspace.cli("run", "-purge", "--yes", stdout=subprocess.DEVNULL, capture_output=False).returncode == 0
    assert (workspace.status().domains, workspace.found("words"), mine.read_text()) == (0, [], "mine")
