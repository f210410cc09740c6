"""All that is known of one domain."""

import time
from contextlib import suppress
from typing import NamedTuple

from aiohttp import web
from msgspec.structs import asdict

from zfse.errors import ZfseError
from zfse.model import Document
from zfse.web.request import Refusal, Request, json, redirect

_LINKS, _MOST_PAGES = 25, 10_000_000
_SIMILAR = 6


class _Links(NamedTuple):
    """One page of a site's neighbours."""

    sites: list[str]
    number: int
    more: bool


def look_up(request: Request) -> web.Response:
    return redirect(request.link(f"/site/{_name(request)}"))


def page(request: Request) -> web.Response:
    name = _name(request)
    profile = request.workspace.sites.profile(name)
    if not profile:
        return request.page("unknown_site.html", 404, name=name)
    neighbours = _neighbours(request, name)
    return request.page(
        "site.html",
        name=name,
        now=time.time(),
        neighbours_by=neighbours,
        page_numbers={way: links.number for way, links in neighbours.items()},
        similar=_similar(request, name) if profile.pages else [],
        **asdict(profile),
    )


def api(request: Request) -> web.Response:
    name = _name(request)
    profile = request.workspace.sites.profile(name)
    if not profile:
        raise Refusal(404, f"{name} is in no loaded zone, and nothing has led to it.")
    found = profile.fate.as_json() | {"pages": [page.as_json() for page in profile.pages]}
    for way, links in _neighbours(request, name).items():
        found |= {f"links_{way}": links.sites, f"more_{way}": links.more}
    similar = _similar(request, name) if profile.pages else []
    return json(found | {"similar": [page.site for page in similar]})


def _name(request: Request) -> str:
    return request.workspace.sites.name(request.text("domain"))


def _neighbours(request: Request, name: str) -> dict[str, _Links]:
    graph, found = request.workspace.graph, {}
    for way, read in (("in", graph.links_in), ("out", graph.links_out)):
        number = request.number(way, 1, 1, _MOST_PAGES)
        sites = read(name, _LINKS + 1, (number - 1) * _LINKS)
        found[way] = _Links(sites[:_LINKS], number, len(sites) > _LINKS)
    return found


def _similar(request: Request, name: str) -> list[Document]:
    found: dict[str, Document] = {}
    with suppress(ZfseError):  # The rest of the page is still worth having.
        for result in request.workspace.search(f"similar:{name}", limit=2 * _SIMILAR):
            found.setdefault(result.document.site, result.document)
    return list(found.values())[:_SIMILAR]
