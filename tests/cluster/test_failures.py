"""Workers, the scheduler and the coordinator die, and Ctrl-C is pressed."""

import os
import signal
import socket
import subprocess

import psutil
import pytest

from tests.cluster.support import IMPATIENT, Gate, crawling_threads, in_background, until
from zfse.errors import ZfseError

NAMES = [f"s{number}.test" for number in range(6)]


@pytest.fixture
def gate(web, workspace):
    gate = Gate()
    for name in NAMES:
        web.site(name, gate)
    workspace.zone(*NAMES)
    workspace.configure(connections_per_address=2, request_timeout_in_seconds=120)
    yield gate
    gate.open = True


def outcomes(workspace):
    return {workspace.why(name).outcome for name in NAMES}


def test_killed_worker_loses_nothing_and_a_new_one_takes_over(web, workspace, cluster, gate):
    doomed = cluster.spawn()
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: gate.waiting == 2)
    cluster.scale(1, listed=2)
    doomed.kill()
    until(lambda: len(web.log) > 4)
    gate.open = True
    run.result(60)
    assert outcomes(workspace) == {"indexed"}
    assert max(web.most_at_once.values()) == 2


def test_page_that_kills_workers_is_given_up(web, workspace, monkeypatch):
    monkeypatch.setattr("zfse.cluster.allocator._GROUP_SIZES", (1,))
    for name in NAMES:
        web.site(name)
    workspace.zone(*NAMES)
    workspace.plugin("""
        import os

        @post_crawl_filter
        def deadly(page):
            return page.domain.name != "s3.test" or os._exit(1)
    """)
    workspace.run(workers=1)
    assert {name for name in NAMES if workspace.why(name).outcome != "indexed"} == {"s3.test"}
    assert workspace.why("s3.test").outcome == "crashed"


def test_workers_stop_when_the_coordinator_falls_silent_and_go_on_when_it_is_back(workspace, cluster, gate):
    cluster.scale(1)
    with subprocess.Popen([*IMPATIENT, "run", "--scheduler", cluster.address], cwd=workspace.root) as run:
        try:
            until(lambda: gate.waiting)
            run.send_signal(signal.SIGSTOP)
            until(lambda: not gate.waiting and not crawling_threads())
            assert list(cluster.folder.rglob("zfse-*")) == []
        finally:
            gate.open = True
            run.send_signal(signal.SIGCONT)
    assert run.returncode == 0
    assert outcomes(workspace) == {"indexed"}


def test_run_after_a_killed_one_does_not_crawl_beside_its_remains(web, workspace, cluster, gate):
    cluster.scale(1)
    with workspace.start("run", "--scheduler", cluster.address) as killed:
        until(lambda: gate.waiting == 2)
        killed.kill()
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: len(web.log) > 4)
    threads, gate.open = crawling_threads(), True
    run.result(60)
    assert len(threads) == 1
    assert outcomes(workspace) == {"indexed"}


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_local_cluster_is_private_and_ends_with_the_run(workspace, gate, ending, code):
    with workspace.start("run", "--workers", "1", start_new_session=True) as run:
        try:
            until(lambda: gate.waiting)
            family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
            listening = {c.laddr.ip for process in family for c in process.net_connections() if c.status == "LISTEN"}
        finally:
            os.killpg(run.pid, ending)  # as a terminal does
        errors = run.communicate()[1]
    assert listening == {"127.0.0.1"}
    assert run.returncode == code
    assert "Traceback" not in errors
    until(lambda: not any(map(alive, family)))
    assert outcomes(workspace) == {"pending"}


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_scheduler_that_goes_away_ends_the_run(workspace, cluster, gate, monkeypatch):
    monkeypatch.setattr("zfse.cluster.channel._SILENCE", 1)
    cluster.scale(1)
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: gate.waiting)
    cluster.close()
    with pytest.raises(ZfseError, match=r"scheduler at .* is gone"):
        run.result(60)
    assert outcomes(workspace) == {"pending"}


def test_scheduler_that_does_not_answer_is_named(workspace, monkeypatch):
    monkeypatch.setattr("zfse.cluster.channel._CONNECT_TIME", 0.3)
    workspace.zone("good.test")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ZfseError, match=f"No Dask scheduler answers at tcp://{address}"):
            workspace.run(scheduler=address)


def test_crawl_waits_for_its_first_worker_and_says_so(workspace, cluster, gate, monkeypatch, caplog):
    monkeypatch.setattr("zfse.cluster.channel._PATIENCE", 0)
    gate.open = True
    run = in_background(workspace.run, scheduler=cluster.address)
    until(lambda: f"dask worker {cluster.address}" in caplog.text)
    cluster.scale(1)
    run.result(60)
    assert outcomes(workspace) == {"indexed"}
