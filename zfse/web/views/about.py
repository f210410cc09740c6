"""What the server says of itself."""

from aiohttp import web

from zfse.web import assets
from zfse.web.request import Refusal, Request, json


def syntax(request: Request) -> web.Response:
    return request.page("help.html")


def opensearch(request: Request) -> web.Response:
    return request.page("opensearch.xml", 200, "application/opensearchdescription+xml")


def robots(request: Request) -> web.Response:
    """Results and sites are without end for a crawler."""
    paths = ("/search", "/posts", "/page", "/site", "/surprise", "/api/")
    return web.Response(text="User-agent: *\n" + "".join(f"Disallow: {request.link(path)}\n" for path in paths))


def health(request: Request) -> web.Response:
    request.workspace.status()
    return json({"status": "ok"})


def asset(request: Request) -> web.Response:
    name = request.text("name")
    if name not in assets.FILES:
        raise Refusal(404, "There is no such file.")
    headers = {"Cache-Control": "max-age=31536000, immutable"} if request.text("v") else None
    return web.Response(body=assets.FILES[name], content_type=assets.kind(name), charset="utf-8", headers=headers)
