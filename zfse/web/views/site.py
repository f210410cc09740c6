"""All that is known of one domain."""

import time
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web

from zfse.errors import UsageError
from zfse.model import Document
from zfse.outcomes import Outcome
from zfse.search.loading import TooSlow
from zfse.store.fates import Fate
from zfse.web.request import Refusal, Request, json, redirect

_LINKS = 25
_SIMILAR = 6


class _Site(NamedTuple):
    fate: Fate
    zones: list[tuple[str, int, bool]]
    pages: list[Document]
    page_count: int
    links_in: list[str]
    links_out: list[str]
    similar: list[Document]


def look_up(request: Request) -> web.Response:
    return redirect(request.link(f"/site/{_name(request)}"))


def page(request: Request) -> web.Response:
    name = _name(request)
    if site := _site(request, name):
        overridable = site.fate.outcome == Outcome.BLOCKED or site.fate.stage in ("pre-crawl", "post-crawl")
        return request.page("site.html", name=name, now=time.time(), overridable=overridable, **site._asdict())
    return request.page("unknown_site.html", 404, name=name)


def api(request: Request) -> web.Response:
    name = _name(request)
    if not (site := _site(request, name)):
        raise Refusal(404, f"{name} is in no loaded zone, and nothing has led to it.")
    return json(
        site.fate.as_json()
        | {"pages": [page.as_json() for page in site.pages], "links_in": site.links_in, "links_out": site.links_out}
        | {"similar": [page.site for page in site.similar]}
    )


def _name(request: Request) -> str:
    return request.workspace.sites.name(request.text("domain"))


def _site(request: Request, name: str) -> _Site | None:
    profile = request.workspace.sites.profile(name)
    if not profile:
        return None
    fate, zones, pages, count = profile.fate, profile.zones, profile.pages, profile.page_count
    graph = request.workspace.graph
    similar = _similar(request, name) if pages else []
    return _Site(fate, zones, pages, count, graph.links_in(name, _LINKS), graph.links_out(name, _LINKS), similar)


def _similar(request: Request, name: str) -> list[Document]:
    found: dict[str, Document] = {}
    with suppress(UsageError, TooSlow):  # The rest of the page is still worth having.
        for result in request.workspace.search(f"similar:{name}", limit=2 * _SIMILAR):
            found.setdefault(result.document.site, result.document)
    return list(found.values())[:_SIMILAR]
