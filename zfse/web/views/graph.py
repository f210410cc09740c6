"""The link graph as the last run left it. `Workspace.graph` would bring it up to date, which no visitor may cause."""

from typing import Any

from aiohttp import web

from zfse.graph.api import Join, RootPath
from zfse.names import unicode_name
from zfse.store import Store, browse, documents, graph_pages
from zfse.web.request import Request, json

TOP = 80
MOST_TOP = 500
_JOINS = 20


def page(request: Request) -> web.Response:
    joins, drawing = _graph(request)
    return request.page("graph.html", joins=joins, drawing=drawing)


def api(request: Request) -> web.Response:
    joins, drawing = _graph(request)
    return json(drawing | {"joins": [join.as_json() for join in joins]})


def _graph(request: Request) -> tuple[list[Join], dict[str, Any]]:
    top = request.number("top", TOP, 1, MOST_TOP)
    with request.workspace.store() as store:
        joins = _joins(store)
        joined = [join.document.site for join in joins]
        sites = browse.map_sites(store, joined[: top // 4], top)
        names = {site.node: site.name for site in sites}
        links = browse.links_among(store, list(names))
    return joins, {
        "nodes": [
            {"id": site.name, "label": unicode_name(site.name), "rank": site.rank, "in_links": site.in_links}
            | {"root": bool(site.root), "join": bool(site.join)}
            for site in sites
        ],
        "links": [{"source": names[source], "target": names[target]} for source, target in links],
    }


def _joins(store: Store) -> list[Join]:
    meetings = graph_pages.joins(store, _JOINS)
    found = documents.by_id(store, (paths[0][-1] for paths in meetings))
    urls = graph_pages.urls(store, [page for paths in meetings for path in paths for page in path])
    return [
        Join(document, [RootPath([urls[page] for page in path]) for path in paths])
        for paths in meetings
        if (document := found.get(paths[0][-1]))
    ]
