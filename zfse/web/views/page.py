"""One indexed page: its stored copy, the pages that link to it, and those like it."""

from contextlib import suppress

from aiohttp import web

from zfse.errors import ZfseError
from zfse.facades.pages import Backlinks, StoredCopy
from zfse.model import Document
from zfse.search.one_page import NotIndexed
from zfse.web.refining import about
from zfse.web.request import Refusal, Request, json

_SHOWN = 8  # of each list; a search has the others


def page(request: Request) -> web.Response:
    copy, backlinks, similar = _look_up(request)
    return request.page("page.html", copy=copy, backlinks=backlinks, similar=similar)


def api(request: Request) -> web.Response:
    copy, backlinks, similar = _look_up(request)
    lists = {
        "links_in": [each.url for each in backlinks.pages],
        "total_in": backlinks.total,
        "similar": [each.url for each in similar],
    }
    return json(copy.as_json() | lists)


def _look_up(request: Request) -> tuple[StoredCopy, Backlinks, list[Document]]:
    workspace, url = request.workspace, request.text("url")
    try:
        copy, backlinks = workspace.pages.copy(url), workspace.pages.backlinks(url, _SHOWN)
    except NotIndexed as error:
        raise Refusal(404, str(error)) from None
    similar = []
    with suppress(ZfseError):  # The rest of the page is still worth having.
        similar = [result.document for result in workspace.search(about(copy.document, "similar"), limit=_SHOWN)]
    return copy, backlinks, similar
