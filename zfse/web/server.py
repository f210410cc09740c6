"""Listening and serving."""

import asyncio
import logging
import socket

import uvloop
from aiohttp import web
from aiohttp.http import HttpProcessingError

from zfse.web.app import App

_MALFORMED = (HttpProcessingError, web.RequestPayloadError)

log = logging.getLogger(__name__)
# aiohttp would quote each request that it cannot parse, with its query or token.
log.addFilter(lambda line: not (line.exc_info and isinstance(line.exc_info[1], _MALFORMED)))


def serve(app: App, listener: socket.socket, until_readable: int | None = None) -> None:
    """Serve until interrupted, or until there is something to read from a file descriptor."""
    uvloop.run(_serve(app, listener, until_readable))


async def _serve(app: App, listener: socket.socket, until_readable: int | None) -> None:
    runner = web.AppRunner(
        app.build(),
        access_log=None,
        logger=log,
        auto_decompress=False,
        handler_cancellation=True,
        keepalive_timeout=75,
        shutdown_timeout=2,
    )
    await runner.setup()
    over = asyncio.Event()
    if until_readable is not None:
        asyncio.get_running_loop().add_reader(until_readable, over.set)
    try:
        await web.SockSite(runner, listener).start()
        await over.wait()
    finally:
        await runner.cleanup()
