"""`/search?format=json`, as SearXNG answers it."""

import re
from typing import Any
from urllib.parse import urlparse

from aiohttp import web

from zfse.errors import UsageError
from zfse.search.api import Result, Results
from zfse.web.dates import SPANS, since
from zfse.web.request import Request, View, json
from zfse.web.views.search import PER_PAGE, paging_depth

_ENGINE = "zfse"


def is_asked(request: Request) -> bool:
    """Clients send `Accept: text/html` too, so only the parameter counts."""
    return request.text("format").lower() == "json"


def or_else(page: View) -> View:
    def view(request: Request) -> web.Response:
        _choice(request, "format", ["html", "json"])
        return answer(request) if is_asked(request) else page(request)

    return view


def answer(request: Request) -> web.Response:
    query = request.text("q")
    offset = (request.number("pageno", 1, 1, 1_000_000) - 1) * PER_PAGE
    narrowed = _narrowed(request, query)
    # A client pages on until it gets no results, so the end is no error.
    results = (
        request.workspace.search(narrowed, limit=PER_PAGE, offset=offset)
        if offset < paging_depth(request)
        else Results()
    )
    suggestion = results.suggestion
    if suggestion and narrowed != query:  # The client adds its filters again.
        suggestion = request.workspace.search(query, limit=0).suggestion
    return json(
        {
            "query": query,
            "number_of_results": results.total,
            "results": [_entry(result, position) for position, result in enumerate(results, offset + 1)],
            "answers": [],
            "corrections": [],
            "infoboxes": [],
            "suggestions": [suggestion] if suggestion else [],
            "unresponsive_engines": [[_ENGINE, results.notice]] if results.notice else [],
        }
    )


def _narrowed(request: Request, query: str) -> str:
    """The query, with the other parameters as filters."""
    workspace = request.workspace
    workspace.queries.check(query)
    conditions = workspace.queries.conditions(query)
    filters = []
    if request.number("safesearch", 0, 0, 2):
        filters.append("-is:adult")
    time_range = _choice(request, "time_range", list(SPANS))
    if time_range:
        filters.append(since(time_range))
    if conditions.say_nothing:
        return query
    narrowed = conditions.refined(add=" ".join(filters)) if filters else query
    # Clients send their own language whatever was typed, so it must never take away all matches.
    language = re.split("[-_]", request.text("language").lower())[0]
    if language not in ("", "all", "auto"):
        matches_by_language = workspace.search(narrowed, limit=0, exact=True).facets.get("lang", {})
        if matches_by_language.get(language):
            return conditions.refined(add=" ".join([*filters, f"lang:{language}"]))
    return narrowed


def _choice(request: Request, name: str, choices: list[str]) -> str:
    value = request.text(name).lower()
    if value in ("", "none"):  # Python's clients send their None as text.
        return ""
    if value not in choices:
        raise UsageError(f'"{name}" must be empty or one of {", ".join(choices)}.')
    return value


def _entry(result: Result, position: int) -> dict[str, Any]:
    page = result.document
    return {
        "url": page.url,
        "title": page.title or page.url,
        "content": "".join(piece for piece, _ in result.snippet),
        "publishedDate": f"{page.published}T00:00:00" if page.published else None,
        # Clients sort by it, and zfse's own score does not fall from exact to related matches, or with sort:date.
        "score": 1 / position,
        "positions": [position],
        "engine": _ENGINE,
        "engines": [_ENGINE],
        "category": "general",
        "template": "default.html",
        "parsed_url": list(urlparse(page.url)),
    }
