"""Searching: the page, the API, the feed and the original's ranker endpoint."""

import time
from functools import lru_cache
from typing import Any

import msgspec
from aiohttp import web

from zfse.errors import UsageError
from zfse.model import Document
from zfse.outcomes import Outcome
from zfse.search.api import Results
from zfse.search.loading import TooSlow
from zfse.web.refining import chips
from zfse.web.rendering import web_url
from zfse.web.request import Request, json, redirect
from zfse.workspace import Workspace

PER_PAGE = 10
MOST_PER_REQUEST = 1_000
# Paging on without end through `tld:dev` would give a visitor much of a zone.
VISITOR_DEPTH = 1_000
OWNER_DEPTH = 100_000
FEED_ENTRIES = 50
FEED_SPAN = "new:30d"
_COMMON_SECONDS = 10


class _RankerQuery(msgspec.Struct):
    user_query: str


def page(request: Request) -> web.Response:
    workspace, query = request.workspace, request.text("q")
    if not query:
        return request.page("home.html", **_state(workspace))
    last = _depth(request) // PER_PAGE
    number = request.number("page", 1, 1, last)
    status, problem, results = 200, "", Results()
    try:
        results = workspace.search(query, limit=PER_PAGE, offset=(number - 1) * PER_PAGE)
    except (UsageError, TooSlow) as error:
        status, problem = 400 if isinstance(error, UsageError) else 503, str(error)
    languages, tlds = _common(workspace, time.monotonic() // _COMMON_SECONDS)
    return request.page(
        "search.html",
        status,
        query=query,
        results=results,
        problem=problem,
        chips=chips(query, [result.document for result in results], languages, tlds),
        number=number,
        more=results.more and number < last,
        **({} if results else _state(workspace)),
    )


def _state(workspace: Workspace) -> dict[str, Any]:
    return {"sites": workspace.status().outcomes.get(Outcome.INDEXED, 0), "activity": workspace.work.activity()}


@lru_cache(maxsize=1)
def _common(workspace: Workspace, period: float) -> tuple[list[str], list[str]]:
    """The index's languages and zones, the largest first. They are read once in a period."""
    largest = sorted(workspace.zones.named(), key=lambda zone: -zone.domains)
    return list(workspace.sites.pages_by("lang")), [z.apex for z in largest if z.domains and not z.is_list]


def api(request: Request) -> web.Response:
    depth = _depth(request)
    limit, offset = request.number("limit", PER_PAGE, 0, MOST_PER_REQUEST), request.number("offset", 0, 0, depth)
    if offset + limit > depth:
        raise UsageError(f"Only the first {depth:,} results are served. Narrow the query.")
    exact = bool(request.number("exact", 0, 0, 1))
    results = request.workspace.search(request.text("q"), limit=limit, offset=offset, exact=exact)
    return json({"results": [r.as_json() for r in results], "suggestion": results.suggestion, "more": results.more})


def _depth(request: Request) -> int:
    return OWNER_DEPTH if request.is_owner else VISITOR_DEPTH


def feed(request: Request) -> web.Response:
    query = request.text("q")
    dated = query and request.workspace.queries.limits_age(query)
    searched = query if dated else f"{query} {FEED_SPAN}".strip()
    results = request.workspace.newest(searched, FEED_ENTRIES)
    documents: dict[str, Document] = {}
    for result in results:
        if result.document.new_at:
            documents.setdefault(result.document.site, result.document)
    values = {"query": query, "searched": searched, "documents": list(documents.values())}
    return request.page("feed.xml", 200, "application/atom+xml", **values)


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
