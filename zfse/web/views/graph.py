"""The link graph as the last run left it, since no visitor may cause it to be brought up to date."""

from aiohttp import web

from zfse.graph.api import Map
from zfse.web.request import Request, json

TOP = 80
MOST_TOP = 500


def page(request: Request) -> web.Response:
    found = _map(request)
    return request.page("graph.html", joins=found.joins, drawing=found.drawing(), asked=_top(request))


def api(request: Request) -> web.Response:
    found = _map(request)
    return json(found.drawing() | {"joins": [join.as_json() for join in found.joins]})


def _map(request: Request) -> Map:
    return request.workspace.graph.map(_top(request))


def _top(request: Request) -> int:
    return request.number("top", TOP, 1, MOST_TOP)
