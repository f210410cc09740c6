"""The pages that many domains share, for the owner to drop or keep."""

from aiohttp import web

from zfse.templates.choices import Choice
from zfse.web.request import Request

_SHOWN, _MOST = 50, 1_000


def page(request: Request) -> web.Response:
    limit = request.number("limit", _SHOWN, 1, _MOST)
    return request.page("templates.html", templates=request.workspace.templates(limit))


def choose(choice: Choice | None, request: Request) -> web.Response:
    said = request.workspace.templates.choose(choice, request.form.get("group", ""))
    return request.redirect_saying("/templates", said)
