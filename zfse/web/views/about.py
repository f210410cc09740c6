"""What the server says of itself."""

from aiohttp import web

from zfse.web import assets
from zfse.web.visit import Refusal, Visit, json


def syntax(visit: Visit) -> web.Response:
    return visit.page("help.html")


def opensearch(visit: Visit) -> web.Response:
    return visit.page("opensearch.xml", 200, "application/opensearchdescription+xml")


def robots(visit: Visit) -> web.Response:
    """Results and sites are without end for a crawler."""
    paths = ("/search", "/site", "/surprise", "/api/")
    return web.Response(text="User-agent: *\n" + "".join(f"Disallow: {visit.link(path)}\n" for path in paths))


def health(visit: Visit) -> web.Response:
    visit.workspace.store().close()
    return json({"status": "ok"})


def asset(visit: Visit) -> web.Response:
    name = visit.text("name")
    if name not in assets.FILES:
        raise Refusal(404, "There is no such file.")
    headers = {"Cache-Control": "max-age=31536000, immutable"} if visit.text("v") else None
    return web.Response(body=assets.FILES[name], content_type=assets.kind(name), charset="utf-8", headers=headers)
