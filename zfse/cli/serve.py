"""`zfse serve`, and the same server beside `run` and `demo`."""

import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from socket import socket
from typing import Any

import click

from zfse.cli.common import command, say
from zfse.cli.reporting import reporting
from zfse.config import Paths
from zfse.errors import ZfseError
from zfse.web.secret import Secret
from zfse.workspace import Workspace


@command(needs_cache=False)
@click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="Instead of listen_port; 0 takes a free one.")
@click.option("--log-requests", is_flag=True, help="Print a line for each request, with its query.")
def serve(workspace: Workspace, port: int | None, log_requests: bool) -> None:
    """Serve the web interface and the JSON API."""
    with _listening(workspace, port) as listener:
        _serve(workspace.paths, workspace.overrides, listener, log_requests=log_requests)


@contextmanager
def serving(workspace: Workspace, port: int | None = None) -> Iterator[None]:
    """Serve during the block and, unless it raises, afterwards until interrupted."""
    # A thread would wait for the crawl to give up the GIL after every row that it reads.
    with _listening(workspace, port) as listener:
        arguments = workspace.paths, workspace.overrides, listener
        server = multiprocessing.get_context("spawn").Process(target=_serve_for_parent, args=arguments, daemon=True)
        server.start()
    try:
        yield
        say("Still serving. Ctrl-C stops it.")
        server.join()
        raise ZfseError("The web server stopped. `zfse serve` starts it again.")
    finally:
        server.terminate()
        server.join()


def _listening(workspace: Workspace, port: int | None) -> socket:
    from zfse.web.listening import listen

    general = workspace.config.general
    is_empty = "indexed" not in workspace.status().outcomes
    token = Secret.of(workspace.paths).token
    listener = listen(general.listen_addr, general.listen_port if port is None else port)
    host, port = listener.getsockname()[:2]
    everywhere = host in ("0.0.0.0", "::")
    address = f"http://{'localhost' if everywhere else f'[{host}]' if ':' in host else host}:{port}"
    say(f"Serving at {click.style(f'{address}/', bold=True)}{' and on every network of this machine' * everywhere}")
    if general.public_url:
        say(f"In public  {general.public_url}")
    say(f"Settings   {address}/settings?token={token}")
    if is_empty:
        say(f"Fill it    {address}/work?token={token}")
    return listener


def _serve(
    paths: Paths, overrides: dict[str, Any], listener: socket, *, log_requests: bool = False, until: int | None = None
) -> None:
    from zfse.web import server
    from zfse.web.app import App
    from zfse.web.served import ServedWorkspace

    server.serve(App(ServedWorkspace(paths, overrides), Secret.of(paths), log_requests=log_requests), listener, until)


def _serve_for_parent(paths: Paths, overrides: dict[str, Any], listener: socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C as well, and ends this process.
    parent = multiprocessing.parent_process()
    with reporting():
        _serve(paths, overrides, listener, until=parent.sentinel if parent else None)
