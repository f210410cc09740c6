"""Any search as an Atom feed: of new sites, or with `is:post` of new posts."""

import time
from datetime import datetime
from typing import NamedTuple
from urllib.parse import quote

from aiohttp import web

from zfse.model import Document
from zfse.web.dates import NEWEST_FIRST, published_so_far
from zfse.web.request import Request
from zfse.web.views.posts import POSTS

ENTRIES = 50
SPAN = "new:30d"


class _Entry(NamedTuple):
    id: str
    moment: float
    document: Document


def atom(request: Request) -> web.Response:
    query = request.text("q")
    conditions = request.workspace.queries.conditions(query)
    if conditions.has(POSTS):
        title, searched = "New posts", conditions.refined(add=NEWEST_FIRST)
        entries = _posts(request, conditions.refined(add=published_so_far()))
    else:
        title, searched = "New sites", _with_span(request, query)
        entries = _sites(request, searched)
    updated = max((entry.moment for entry in entries), default=time.time())
    values = {"title": title, "query": query, "searched": searched, "updated": updated, "entries": entries}
    return request.page("feed.xml", 200, "application/atom+xml", **values)


def _posts(request: Request, query: str) -> list[_Entry]:
    posts = [result.document for result in request.workspace.newest(query, ENTRIES)]
    # At noon, most readers' clocks show the same day.
    return [_Entry(post.url, datetime.fromisoformat(f"{post.published}T12:00Z").timestamp(), post) for post in posts]


def _sites(request: Request, query: str) -> list[_Entry]:
    entries: dict[str, _Entry] = {}
    for result in request.workspace.newest(query, ENTRIES):
        page = result.document
        if page.new_at:
            entries.setdefault(page.site, _Entry(f"dns:{quote(page.site)}", page.new_at, page))
    return list(entries.values())


def _with_span(request: Request, query: str) -> str:
    queries = request.workspace.queries
    if query and queries.limits_age(query):
        return query
    conditions = queries.conditions(query)
    return query if conditions.say_nothing else conditions.refined(add=SPAN)
