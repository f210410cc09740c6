"""A crawl on workers gives what one in a single process gives."""

import logging
import sys
from contextlib import closing

import dask
import distributed
import pytest
import trustme

from tests.cluster.support import Cluster, Gate, crawling_threads, in_background, until
from tests.support.web import Response, page, redirect
from zfse import Workspace
from zfse.errors import ConfigError, UsageError, ZfseError

many_addresses = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has all of 127.0.0.0/8")


def outcomes(workspace, *names):
    return [workspace.why(name).outcome for name in names]


def test_workers_use_the_coordinators_settings_plugins_rules_and_files(web, workspace, cluster, tmp_path, monkeypatch):
    cluster.scale(2)
    for name in ("good", "inner", "outer", "helped", "ruled", "new"):
        web.site(f"{name}.test", page(f"The {name} site"))
    web.site("old.test", redirect("https://new.test/"))
    names = [f"{name}.test" for name in ("good", "inner", "outer", "helped", "ruled", "old", "dead")]
    workspace.zone(*names)
    (workspace.root / "words.txt").write_text("inner")
    (tmp_path / "elsewhere.txt").write_text("outer")
    (workspace.paths.plugins / "_shared.py").write_text("WORD = 'helped'")
    workspace.paths.rules.mkdir()
    web.site("ruled.test", address="127.64.9.9", listen=False)
    (workspace.paths.rules / "parked_addresses.txt").write_text("127.64.9.9")
    workspace.plugin("""
        from pathlib import Path
        from _shared import WORD

        @post_crawl_filter
        def words(page, *, near: Path = Path("words.txt"), far: Path, absent: Path = Path("absent.txt")):
            page.fields["read"] = [str(near), str(far), __file__]
            return not any(word in page.title for word in (near.read_text(), far.read_text(), WORD))
    """)
    workspace.configure(f'[[PostCrawlFilters]]\ntype = "plugin.words"\nfar = "{tmp_path}/elsewhere.txt"')
    monkeypatch.setenv("ZFSE_CONTACT", "environment@example.org")
    with closing(Workspace(workspace.root, contact="override@example.org")) as overridden:
        overridden.run(scheduler=cluster.address)

    assert outcomes(workspace, *names) == ["indexed", *["filtered"] * 3, "parked_address", "redirected", "nxdomain"]
    assert all("override@example.org" in request.headers["user-agent"] for request in web.log)
    assert crawling_threads() == []
    assert list(cluster.folder.rglob("zfse-*")) == []
    # Had the fingerprints differed, this run would judge the pages again, here.
    workspace.run()
    results = workspace.search("site")
    assert sorted(result.document.site for result in results) == ["good.test", "new.test"]
    assert all(path.startswith(str(cluster.folder)) for result in results for path in result.document.fields["read"])


@many_addresses
def test_connections_per_address_holds_across_workers_for_every_hop(web, workspace, cluster):
    cluster.scale(2)
    crowded, names = "127.64.0.1", [f"s{number}.test" for number in range(24)]
    web.site("rules.test", address=crowded, pages={"/shared.txt": Response("User-agent: *\nAllow: /")}, delay=0.03)
    for number, name in enumerate(names):
        own = f"127.64.1.{number + 1}"
        if number % 3 == 0:
            web.site(name, address=crowded, delay=0.03)
        elif number % 3 == 1:
            web.site(name, redirect(f"https://www.{name}/"), address=own)
            web.site(f"www.{name}", address=crowded, delay=0.03)
        else:
            web.site(name, robots=redirect("https://rules.test/shared.txt"), address=own)
    workspace.zone(*names)
    workspace.configure(connections_per_address=2)
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: web.most_at_once[crowded])
    cluster.scale(3)
    run.result(60)
    assert set(outcomes(workspace, *names)) == {"indexed"}
    assert web.most_at_once[crowded] == 2


def test_site_blocked_during_the_crawl_gets_no_request(web, workspace, cluster):
    cluster.scale(1)
    gate, names = Gate(), ["a.test", "b.test"]
    for name in names:
        web.site(name, gate)
    workspace.zone(*names)
    workspace.configure(connections_per_address=1)
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: gate.waiting)
    [unvisited] = [name for name in names if not web.requests(name)]
    workspace.block(unvisited)
    with pytest.raises(TimeoutError):
        run.result(1.2)
    gate.open = True
    run.result(60)
    assert web.requests(unvisited) == []


def test_tls_follows_dasks_settings(web, workspace, tmp_path):
    authority, files = trustme.CA(), {"ca": str(tmp_path / "ca.pem"), "own": str(tmp_path / "own.pem")}
    authority.cert_pem.write_to_path(files["ca"])
    authority.issue_cert("cluster.test").private_key_and_cert_chain_pem.write_to_path(files["own"])
    settings = {f"distributed.comm.tls.{role}.cert": files["own"] for role in ("scheduler", "worker", "client")}
    settings |= {"distributed.comm.tls.ca-file": files["ca"], "distributed.comm.require-encryption": True}
    web.site("good.test")
    workspace.zone("good.test")
    with dask.config.set(settings), Cluster(tmp_path / "dask", distributed.Security()) as cluster:
        cluster.scale(1)
        workspace.run(scheduler=cluster.address.removeprefix("tls://"))
    assert cluster.address.startswith("tls://")
    assert outcomes(workspace, "good.test") == ["indexed"]


def test_worker_with_another_version_is_left_out(web, workspace, cluster, monkeypatch, caplog):
    cluster.scale(1)
    web.site("good.test")
    workspace.zone("good.test")
    monkeypatch.setattr("zfse.cluster.worker.__version__", "0.0.1")
    with caplog.at_level(logging.WARNING), pytest.raises(ZfseError, match=r"No worker can crawl.*has zfse 0\.0\.1"):
        workspace.run(scheduler=cluster.address)
    assert "is left out" in caplog.text
    assert web.log == []
    assert outcomes(workspace, "good.test") == ["pending"]


def test_worker_without_zfse_is_left_out(workspace, cluster):
    (cluster.folder / "zfse.py").write_text("raise ModuleNotFoundError('No module named zfse')")
    cluster.spawn()
    workspace.zone("good.test")
    with pytest.raises(ZfseError, match=r"No module named zfse.*Install zfse"):
        workspace.run(scheduler=cluster.address)


def test_worker_whose_filters_differ_is_left_out(web, workspace, cluster):
    cluster.scale(1)
    workspace.zone("good.test")
    workspace.plugin("""
        @post_crawl_filter
        def placed(page, *, place: str = __file__):
            return True
    """)
    with pytest.raises(ZfseError, match="filters differ"):
        workspace.run(scheduler=cluster.address)


def test_plugin_that_does_not_load_on_the_worker_is_named(web, workspace, cluster):
    cluster.scale(1)
    workspace.zone("good.test")
    workspace.plugin(f"if {str(cluster.folder)!r} in __file__: import not_installed_there")
    with pytest.raises(ZfseError, match=r"plugins/mine\.py, line 2: ModuleNotFoundError"):
        workspace.run(scheduler=cluster.address)


def test_what_stops_a_workers_crawl_reaches_the_user(web, workspace, cluster):
    cluster.scale(1)
    web.site("good.test")
    workspace.zone("good.test")
    workspace.plugin("""
        import os

        @post_crawl_filter
        class Leaves:
            def __init__(self):
                if "zfse-" in os.path.basename(os.path.dirname(os.path.dirname(__file__))):  # on a worker
                    raise SystemExit("enough")

            def __call__(self, page):
                return True
    """)
    with pytest.raises(ZfseError, match=r"No worker can crawl.*enough"):
        workspace.run(scheduler=cluster.address)
    assert outcomes(workspace, "good.test") == ["pending"]


def test_files_past_the_limit_are_refused(workspace, monkeypatch):
    monkeypatch.setattr("zfse.cluster.bundle.MOST_BYTES", 1000)
    (workspace.paths.plugins / "model.bin").write_bytes(bytes(1001))
    workspace.zone("good.test")
    with pytest.raises(ConfigError, match=r"largest is .*model\.bin"):
        workspace.run(workers=1)


def test_missing_extra_is_reported_before_any_work(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"pip install .*\[cluster\]"):
        workspace.run(workers=2)
    assert not workspace.paths.store.exists()


@pytest.mark.parametrize("typed", ["http://127.0.0.1:8787", "tcp://127.0.0.1:port", "tcp://", "tcp://[::1", "a/b.json"])
def test_mistyped_scheduler_is_reported_before_any_work(workspace, typed):
    with pytest.raises(UsageError, match="not an address such as"):
        workspace.run(scheduler=typed)


def test_run_with_nothing_due_does_not_even_import_dask(workspace):
    done = workspace.cli("run", "--workers", "2", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0
    assert "zfse.cluster.coordinator" in done.stderr
    assert " dask" not in done.stderr
    assert not (workspace.paths.scratch / "cluster.log").exists()


def test_an_address_that_asks_one_worker_for_a_rest_gets_it_from_all(web, workspace, cluster):
    cluster.scale(2)
    for number in range(200):
        web.site(f"site{number}.test", robots=Response(status=429, headers={"Retry-After": "3600"}), tls=None)
    workspace.configure(connection_protocol="http")
    workspace.zone(*web.sites)
    outcomes = workspace.run(scheduler=cluster.address).status.outcomes
    assert len(web.log) <= 24
    assert outcomes == {"rate_limited": len(web.log), "pending": 200 - len(web.log)}


def test_the_wait_for_a_worker_has_an_end(web, workspace, cluster, monkeypatch):
    monkeypatch.setattr("zfse.cluster.channel.LONGEST_WAIT", 0.1)
    workspace.zone("a.test")
    with pytest.raises(ZfseError, match="has had no worker"):
        workspace.run(scheduler=cluster.address)
