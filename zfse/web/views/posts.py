"""The newest posts, and the form of the date filter."""

from aiohttp import web

from zfse.web.dates import NEWEST_FIRST, published_so_far, with_dates
from zfse.web.request import Request, redirect
from zfse.web.views.search import paging_depth

PER_PAGE = 25
POSTS = "is:post"


def page(request: Request) -> web.Response:
    workspace, words = request.workspace, request.text("q")
    last = paging_depth(request) // PER_PAGE
    number = request.number("page", 1, 1, last)
    followed = workspace.queries.conditions(words).refined(add=POSTS)
    searched = workspace.queries.conditions(followed).refined(add=f"{published_so_far()} {NEWEST_FIRST}")
    results = workspace.search(searched, limit=PER_PAGE, offset=(number - 1) * PER_PAGE, exact=True)
    return request.page(
        "posts.html", words=words, followed=followed, results=results, number=number, is_last=number == last
    )


def filter_by_date(request: Request) -> web.Response:
    conditions = request.workspace.queries.conditions(request.text("q"))
    newest_first = bool(request.text("sort"))
    query = with_dates(conditions, request.text("after"), request.text("before"), newest_first=newest_first)
    return redirect(request.link("/search", q=query))
