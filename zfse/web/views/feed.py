"""Any search as an Atom feed of new sites."""

import time

from aiohttp import web

from zfse.model import Document
from zfse.web.request import Request

ENTRIES = 50
SPAN = "new:30d"


def atom(request: Request) -> web.Response:
    query = request.text("q")
    searched = _with_span(request, query)
    documents: dict[str, Document] = {}
    for result in request.workspace.newest(searched, ENTRIES):
        if result.document.new_at:
            documents.setdefault(result.document.site, result.document)
    updated = max((document.new_at for document in documents.values()), default=time.time())
    values = {"query": query, "searched": searched, "updated": updated, "documents": list(documents.values())}
    return request.page("feed.xml", 200, "application/atom+xml", **values)


def _with_span(request: Request, query: str) -> str:
    queries = request.workspace.queries
    if query and queries.limits_age(query):
        return query
    conditions = queries.conditions(query)
    return query if conditions.say_nothing else conditions.refined(add=SPAN)
