"""Takes a request to its view on a worker thread, and turns whatever goes wrong into an answer."""

import asyncio
import logging
import sqlite3
import time
from functools import partial
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from zfse.errors import ConfigError, UsageError, ZfseError
from zfse.progress import size
from zfse.search.answering import NotBuilt
from zfse.search.loading import TooSlow
from zfse.web.access import TokenNeeded, check_request
from zfse.web.request import Refusal, Request, Upload, View, json
from zfse.web.routes import ROUTES, UPLOADS
from zfse.web.secret import Secret
from zfse.web.served import ServedWorkspace
from zfse.web.uploads import receiving
from zfse.web.views import searxng
from zfse.web.workers import Workers

log = logging.getLogger(__name__)

_MOST_BODY_BYTES = 500_000
_BODY_SECONDS = 20

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cache-Control": "private, no-cache",
    "Server": "zfse",
}


class App:
    def __init__(self, workspace: ServedWorkspace, secret: Secret, *, log_requests: bool) -> None:
        self._workspace, self._secret, self._log_requests = workspace, secret, log_requests
        self._workers = Workers()

    def build(self) -> web.Application:
        app = web.Application(client_max_size=_MOST_BODY_BYTES, middlewares=[self._around])
        for (method, path), view in ROUTES.items():
            add = app.router.add_get if method == "GET" else app.router.add_post
            add(path, partial(self._handle, view))
        for path, (view, limit) in UPLOADS.items():
            app.router.add_post(path, partial(self._handle_upload, view, limit))
        return app

    @web.middleware
    async def _around(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        started = time.monotonic()
        try:
            response = await handler(request)
        except web.HTTPException as error:
            response = await self._on_a_worker(partial(_refuse, error), request, b"")
            if allowed := error.headers.get("Allow"):
                response.headers["Allow"] = allowed
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        if self._log_requests:
            asked = str(request.rel_url.without_query_params("token")).replace(self._secret.token, "")
            log.info("%s %s %d %.0f ms", request.method, asked, response.status, (time.monotonic() - started) * 1000)
        return response

    async def _handle(self, view: View, raw: web.Request) -> web.Response:
        if (raw.content_length or 0) > _MOST_BODY_BYTES:
            raise web.HTTPRequestEntityTooLarge(_MOST_BODY_BYTES)
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                body = await raw.read()
        except TimeoutError:
            raise web.HTTPRequestTimeout from None
        return await self._on_a_worker(view, raw, body)

    async def _handle_upload(self, view: View, limit: int, raw: web.Request) -> web.Response:
        admission = await self._on_a_worker(_admit, raw, b"")
        if admission.status != HTTPStatus.NO_CONTENT:
            return admission
        try:
            async with receiving(raw, self._workspace.paths.cache, limit) as upload:
                return await self._on_a_worker(view, raw, upload)
        except Refusal as refusal:
            return await self._on_a_worker(partial(_error_page, refusal=refusal), raw, b"")

    async def _on_a_worker(self, view: View, raw: web.Request, body: bytes | Upload) -> web.Response:
        if self._workers.overloaded:
            return web.Response(status=503, text="The server is busy. Try again.\n", headers={"Retry-After": "2"})
        return await self._workers.run(partial(self._answer, view, raw, body))

    def _answer(self, view: View, raw: web.Request, body: bytes | Upload) -> web.Response:
        request = Request(raw, body, self._workspace, self._secret)
        try:
            check_request(request)
            return view(request)
        except Exception as error:
            return _error_page(request, _as_refusal(error, request))


def _admit(request: Request) -> web.Response:
    """Nothing of a visitor's upload reaches the disk."""
    if not request.is_owner:
        raise TokenNeeded
    return web.Response(status=HTTPStatus.NO_CONTENT)


def _refuse(error: web.HTTPException, request: Request) -> web.Response:
    messages = {
        404: "There is no page at this address.",
        405: f"This address does not take {request.raw.method} requests.",
        408: "The request took too long to arrive.",
        413: f"A request may hold at most {size(_MOST_BODY_BYTES)}.",
    }
    raise Refusal(error.status, messages.get(error.status, error.reason))


def _as_refusal(error: Exception, request: Request) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, UsageError) and not isinstance(error, ConfigError):
        return Refusal(400, str(error))
    if isinstance(error, NotBuilt | TooSlow):
        return Refusal(503, str(error))
    expected = isinstance(error, ZfseError | OSError | sqlite3.DatabaseError)
    log.error("%s failed: %s", request.raw.path, error, exc_info=not expected)
    # The cause may name files and plugins, which are none of a visitor's business.
    message = str(error) if request.is_owner else "The server could not answer. Its log says why."
    return Refusal(503 if expected else 500, message)


def _error_page(request: Request, refusal: Refusal) -> web.Response:
    if request.raw.path.startswith(("/api/", "/v1/", "/healthz")) or searxng.is_asked(request):
        return json({"success": False, "error": str(refusal)}, refusal.status)
    if refusal.status == HTTPStatus.MISDIRECTED_REQUEST:  # It could not load a style sheet either.
        return web.Response(status=refusal.status, text=f"{refusal}\n")
    template = "sign_in.html" if isinstance(refusal, TokenNeeded) else "error.html"
    return request.page(template, refusal.status, code=HTTPStatus(refusal.status), message=str(refusal))
