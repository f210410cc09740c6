import re
import signal
import socket
from contextlib import contextmanager

import pytest

from tests.support.web import page
from tests.web.client import Client


@contextmanager
def started(workspace, *arguments):
    with workspace.start(*arguments) as process:
        try:
            printed = next(
                found for line in process.stderr if (found := re.search(r":(\d+)/settings\?token=(\S+)", line))
            )
            yield process, Client(int(printed[1]), printed[2])
        finally:
            process.kill()


def test_serve_prints_a_link_that_works_and_stops_cleanly(workspace):
    with started(workspace, "serve", "--port", "0") as (process, server):
        assert server.get("/settings", token=server.token).status == 200
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 130
        assert "Traceback" not in process.stderr.read()


@pytest.mark.parametrize("command", [["serve"], ["run", "--serve"]])
def test_a_taken_port_is_one_line_before_any_work(workspace, command):
    workspace.zone("a.test")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        workspace.configure(listen_port=taken.getsockname()[1])
        done = workspace.cli(*command)
    assert done.returncode == 1
    assert re.fullmatch(r"zfse: Cannot listen on 127.0.0.1, port \d+: Address already in use\. .*\n", done.stderr)
    assert workspace.status().domains == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_run_serves_during_and_after_the_crawl_and_leaves_no_server_behind(web, workspace, stop):
    web.site("a.test", page("Looms"))
    workspace.zone("a.test")
    workspace.configure(listen_port=0)
    with started(workspace, "run", "--serve") as (process, server):
        assert server.get("/status").status == 200
        next(line for line in process.stderr if "Still serving" in line)
        assert server.found("looms") == ["a.test"]
        process.send_signal(stop)
        assert "Traceback" not in process.communicate(timeout=20)[1]  # The pipes close when the server is gone too.
    with pytest.raises(ConnectionRefusedError):
        server.get("/healthz")
    assert server.token not in workspace.paths.log.read_text()
