"""Searching: the page, the API and the original's ranker endpoint."""

from contextlib import suppress
from typing import Any

import msgspec
from aiohttp import web

from zfse.errors import UsageError
from zfse.outcomes import Outcome
from zfse.search.answering import NotBuilt
from zfse.search.loading import TooSlow
from zfse.web.dates import date_filter
from zfse.web.refining import chips, more_from_sites
from zfse.web.rendering import web_url
from zfse.web.request import Request, json, redirect
from zfse.workspace import Workspace

PER_PAGE = 10
MOST_PER_REQUEST = 1_000
# Paging on without end through `tld:dev` would give a visitor much of a zone.
VISITOR_DEPTH = 1_000
OWNER_DEPTH = 100_000


class _RankerQuery(msgspec.Struct):
    user_query: str


def page(request: Request) -> web.Response:
    workspace, query = request.workspace, request.text("q")
    if not query:
        return request.page("home.html", **_state(workspace))
    last = paging_depth(request) // PER_PAGE
    number = request.number("page", 1, 1, last)
    offset = (number - 1) * PER_PAGE
    try:
        results = workspace.search(query, limit=PER_PAGE, offset=offset)
    except (UsageError, TooSlow, NotBuilt) as error:
        meant = workspace.queries.likely_meaning(query)
        problem = str(error).removesuffix(f" Did you mean: {meant}")  # That becomes a link.
        status = 400 if isinstance(error, UsageError) else 503
        return request.page("search.html", status, query=query, number=number, problem=problem, meant=meant)
    conditions = workspace.queries.conditions(query)
    buttons, more_from, dates = [], {}, None
    with suppress(UsageError, TooSlow):  # A query at its limits has no room for a filter.
        buttons, more_from = chips(workspace, conditions, results), more_from_sites(workspace, conditions, results)
        dates = date_filter(workspace, conditions, results)
    return request.page(
        "search.html",
        query=query,
        number=number,
        problem="",
        results=results,
        conditions=conditions,
        chips=buttons,
        dates=dates,
        more_from=more_from,
        reached=offset + len(results),
        is_last=number == last,
        **({} if results else _state(workspace)),
    )


def _state(workspace: Workspace) -> dict[str, Any]:
    return {"sites": workspace.status().outcomes.get(Outcome.INDEXED, 0), "running": workspace.work.running()}


def api(request: Request) -> web.Response:
    depth = paging_depth(request)
    limit, offset = request.number("limit", PER_PAGE, 0, MOST_PER_REQUEST), request.number("offset", 0, 0, depth)
    if offset + limit > depth:
        raise UsageError(f"Only the first {depth:,} results are served. Narrow the query.")
    exact = bool(request.number("exact", 0, 0, 1))
    results = request.workspace.search(request.text("q"), limit=limit, offset=offset, exact=exact)
    about = {name: getattr(results, name) for name in ("total", "facets", "suggestion", "notice", "more")}
    return json({"results": [result.as_json() for result in results]} | about)


def paging_depth(request: Request) -> int:
    return OWNER_DEPTH if request.is_owner else VISITOR_DEPTH


def surprise(request: Request) -> web.Response:
    document = request.workspace.surprise()
    return redirect((document and web_url(document.url)) or request.link("/"))


def rank(request: Request) -> web.Response:
    try:
        query = msgspec.json.decode(request.body, type=_RankerQuery).user_query
    except (ValueError, RecursionError):
        raise UsageError('The body must be JSON such as {"user_query": "MMORPG"}.') from None
    request.workspace.rank(query)
    return json({"success": True})
