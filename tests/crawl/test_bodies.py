"""How much is read of pages, feeds and sitemaps."""

import asyncio
import gzip

import pytest

from tests.crawl.fetching import ending, fetch, fetch_with, fetcher_of
from tests.support.web import Response, page, redirect
from zfse.model import Domain
from zfse.reports import Failure, Job, JobKind, Unchanged

SITE = Domain("a.test", "test")
CSS = "<style>" + "p > a { color: red }\n" * 15_000 + "</style>"
MENU = "<a href=/x>An item</a>" * 200
ARTICLE = page("Tides", "The moon pulls the sea up the beach twice a day.</p><p>" * 7_000)
XML = {"Content-Type": "application/xml"}


def gzipped(html):
    return Response(gzip.compress(html.encode(), 1), headers={"Content-Encoding": "gzip"})


@pytest.mark.parametrize("served", [Response, gzipped])
def test_only_a_zones_home_page_that_has_given_its_text_stops_early(web, workspace, served):
    web.site("a.test", served(ARTICLE), pages={"/post": served(ARTICLE)})
    web.site("styled.test", served(page("Styled", head=MENU + CSS)))
    jobs = ["a.test", "styled.test", Job(SITE, JobKind.PAGE, "https://a.test/post"), Job(Domain("a.test", root=True))]
    assert [report.result.fetch.cut_at for report in fetch(workspace, jobs)] == [256 << 10, None, None, None]
    for limit in (1_000, 256 << 10, 300_000):
        workspace.configure(content_read_limit_in_bytes=limit)
        assert [report.result.fetch.cut_at for report in fetch(workspace, jobs)] == [limit] * 4


def test_long_bodies_take_turns_and_the_wait_costs_them_nothing(web, workspace, monkeypatch):
    async def in_two_parts(request):
        wire = bytes(Response(page("Styled", head=CSS)))
        request.writer.write(wire[:-500])
        await asyncio.sleep(0.7 if request.host == "site0.test" else 0.1)
        request.writer.write(wire[-500:])

    monkeypatch.setattr("zfse.crawl.net.client._MOST_LARGE_BODIES", 1)
    for number in range(4):
        web.site(f"site{number}.test", in_two_parts)
    workspace.configure(request_timeout_in_seconds=2)
    reports = fetch(workspace, list(web.sites))
    assert [(ending(report), report.result.fetch.cut_at) for report in reports] == [("indexed", None)] * 4


def test_feeds_and_sitemaps_are_handed_back_unjudged(web, workspace):
    def feed(request):
        if request.headers.get("if-none-match") == "v1":
            return Response(status=304, headers={"X-Robots-Tag": "noindex"})
        return Response("<rss/>", headers=XML | {"ETag": "v1"})

    away = Response(status=301, headers={"Location": "https://feeds.test/a", "Set-Cookie": "ours=1"})
    packed = Response(gzip.compress(b"<urlset/>"), headers={"Content-Type": "application/gzip"})
    robots = (
        "Sitemap: /map.gz\nUser-agent: *\nDisallow: /private\nsitemap: https://cdn.test/map # two\nSitemap: ftp://x"
    )
    web.site("a.test", robots=robots, pages={"/feed": away, "/map.gz": packed})
    web.site("feeds.test", robots="Sitemap: /theirs", pages={"/a": feed})
    moved, same, sitemap, left, banned = fetch(
        workspace,
        [
            Job(SITE, JobKind.FEED, "https://a.test/feed"),
            Job(SITE, JobKind.FEED, "https://a.test/feed", etag="v1", stored_url="https://feeds.test/a"),
            Job(SITE, JobKind.SITEMAP, "https://a.test/map.gz"),
            Job(SITE, JobKind.SITEMAP, "https://a.test/feed"),
            Job(SITE, JobKind.FEED, "https://a.test/private"),
        ],
    )
    assert (moved.result.url, moved.result.body) == ("https://feeds.test/a", b"<rss/>")
    assert moved.sitemaps == ("https://a.test/map.gz", "https://cdn.test/map")
    assert not any("cookie" in request.headers for request in web.log)
    assert ("x-robots-tag", "noindex") in same.result.headers
    assert sitemap.result.body == b"<urlset/>"
    assert (ending(left), ending(banned)) == ("redirected", "robots_denied")


def test_a_spider_asks_for_no_url_twice(web, workspace):
    moves = {"/old": "/hop", "/older": "/hop", "/hop": "/new", "/new/": "/new", "/lost": "/gone"}
    web.site("a.test", pages={path: redirect(target) for path, target in moves.items()} | {"/new": page("New")})
    with fetcher_of(workspace) as fetcher:
        fetcher.ask_each_url_once()
        results = {}
        for path in ("/old", "/older", "/hop", "/new", "/lost", "/gone"):
            [report] = fetch_with(fetcher, [Job(SITE, JobKind.PAGE, f"https://a.test{path}")])
            results[path] = report.result
    assert web.requests("a.test") == ["/robots.txt", "/old", "/hop", "/new", "/older", "/lost", "/gone"]
    assert results["/older"] == results["/hop"] == Failure("redirected", "https://a.test/new")
    assert (results["/new"], results["/gone"].outcome) == (Unchanged(), "http_error")
