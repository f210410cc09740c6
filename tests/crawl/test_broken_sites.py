"""Each kind of broken site, and its outcome. They are crawled together, so that their timeouts run side by side."""

import asyncio
import gzip
import zlib
from itertools import repeat

import brotli
import pytest
import zstandard

from tests.support.web import Response, Web, page, redirect
from tests.support.workspace import Sandbox
from zfse.store import pages

HTML = page("Lighthouses", "Keepers trimmed the wicks at dusk.").encode()
LONG = HTML + b"".join(b"<p>lamp %d</p>" % (n * 7919 % 10_007) for n in range(12_000))
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(HTML)
ANUBIS = '<meta name=robots content=noindex><title>Oh!</title><script id="anubis_challenge">{}</script>'
CHALLENGE = "<html><title>One moment</title><p>Please verify that you are human."
BOMB = HTML + b" " * 30_000_000


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def encoded(name, body):
    return Response(body, headers={"Content-Encoding": name})


def sending(start, pieces=(), pause=0.0):
    """Sends the pieces, and then keeps the connection open."""

    async def answer(request):
        request.writer.write(start)
        for piece in pieces:
            await asyncio.sleep(pause)
            request.writer.write(piece)
            await request.writer.drain()
        await asyncio.sleep(60)

    return answer


def reset(request):
    request.writer.transport.abort()


def with_late_bytes(answer):
    """The stray bytes arrive when the next request has already been sent."""

    async def send(request):
        request.writer.write(bytes(answer))
        await asyncio.sleep(0.3)
        request.writer.write(b"<!-- served in 0.3 s -->")

    return send


def wants_cookie(request):
    if request.headers.get("cookie") == "seen=1":
        return Response(HTML)
    return Response(status=302, headers={"Location": "/", "Set-Cookie": "seen=1; Path=/"})


def refresh(target):
    return f'<meta http-equiv="refresh" content="0; url={target}">'


HOME_PAGES = {
    "huge-header": (Response(HTML, headers={"Content-Security-Policy": "x" * 100_000}), "indexed"),
    "many-headers": (OK + b"X-Cache: miss\r\n" * 2_000 + b"\r\n" + HTML, "indexed"),
    "too-many-headers": (OK + b"X:\r\n" * 50_000 + b"\r\n" + HTML, "bad_response"),
    "endless-header": (sending(OK + b"X: ", repeat(b"x" * 50_000)), "bad_response"),
    "endless-hints": (sending(b"", repeat(b"HTTP/1.1 103 Early Hints\r\n\r\n" * 2_000)), "bad_response"),
    "dripping-headers": (sending(OK, repeat(b"X: y\r\n"), 0.1), "timeout"),
    "repeated-length": (sending(OK + LENGTH * 2 + b"\r\n" + HTML), "indexed"),
    "conflicting-lengths": (OK + LENGTH + b"Content-Length: 3\r\n\r\n" + HTML, "indexed"),
    "repeated-type": (OK + b"Content-Type: text/html; charset=utf-8\r\n\r\n" + HTML, "indexed"),
    "length-and-chunks": (OK + LENGTH + CHUNKED[len(OK) :] + chunk(HTML) + chunk(b""), "indexed"),
    "latin1-header": (OK + b"Server: caf\xe9\r\nETag: \xff\r\n\r\n" + HTML, "indexed"),
    "odd-header-lines": (OK + b"X Powered : PHP\r\nno colon\r\nX-Nul: a\0b\r\n\r\n" + HTML, "indexed"),
    "bare-line-feeds": (b"\r\nHTTP/1.0 200\nContent-Type: text/html\n\n" + HTML, "indexed"),
    "early-hints": (b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK + b"\r\n" + HTML, "indexed"),
    "not-http": (b"SSH-2.0-OpenSSH_9.2\r\n", "bad_response"),
    "no-status": (b"HTTP/1.1 fine\r\n\r\n", "bad_response"),
    "silent": (sending(b""), "timeout"),
    "reset": (reset, "connection_error"),
    "surplus-bytes": (OK + LENGTH + b"\r\n" + HTML + b"<!-- cached -->", "indexed"),
    "chunked": (sending(CHUNKED, [chunk(HTML[:99]), chunk(HTML[99:]), chunk(b"")]), "indexed"),
    "bare-lf-chunks": (
        sending(CHUNKED + (chunk(HTML[:9]) + chunk(HTML[9:]) + chunk(b"")).replace(b"\r", b"")),
        "indexed",
    ),
    "late-bytes": (with_late_bytes(redirect("/inner")), "indexed"),
    "cloudflare": (Response(status=403, headers={"cf-mitigated": "challenge"}), "bot_check"),
    "aws-waf": (Response(status=202, headers={"x-amzn-waf-action": "challenge"}), "bot_check"),
    "siteground": (
        Response(refresh("/inner"), 202, {"SG-Captcha": "challenge", "X-Robots-Tag": "noindex"}),
        "bot_check",
    ),
    "anubis": (ANUBIS + "<p>You are seeing this because of the many scrapers.</p>" * 25, "bot_check"),
    "challenge-403": (Response(CHALLENGE, 403), "bot_check"),
    "about-anubis": (Response(HTML + b"<p>It loads /.within.website/x/cmd/anubis/ first.</p>"), "indexed"),
    "redirect-later": (Response(status=302, headers={"Location": "/inner", "Retry-After": "3600"}), "rate_limited"),
    "redirect-soon": (Response(status=302, headers={"Location": "/inner", "Retry-After": "1"}), "indexed"),
    "broken-chunks": (CHUNKED + chunk(HTML) + b"zz\r\n", "indexed"),
    "endless": (sending(OK + b"\r\n" + HTML, repeat(b"<p>more</p>" + b" " * 200_000)), "indexed"),
    "dripping": (sending(OK + b"\r\n" + HTML, repeat(b" "), 0.1), "indexed"),
    "dripping-nothing": (sending(OK + b"\r\n", repeat(b" "), 0.1), "timeout"),
    "cut-short": (OK + b"Content-Length: 99999\r\n\r\n" + HTML, "indexed"),
    "cut-at-once": (OK + b"Content-Length: 99999\r\n\r\n<ht", "connection_error"),
    "pdf": (Response(b"%PDF-1.7", headers={"Content-Type": "application/pdf"}), "not_html"),
    "radio": (sending(b"HTTP/1.1 200 OK\r\nContent-Type: audio/mpeg\r\n\r\n", repeat(bytes(9)), 0.1), "not_html"),
    "untyped-page": (Response(HTML, headers={"Content-Type": None}), "indexed"),
    "untyped-image": (Response(b"\x89PNG", headers={"Content-Type": None}), "not_html"),
    "gzip": (encoded("gzip", gzip.compress(HTML)), "indexed"),
    "x-gzip": (encoded("X-Gzip", gzip.compress(HTML)), "indexed"),
    "gzip-twice": (encoded("gzip, gzip", gzip.compress(gzip.compress(HTML))), "indexed"),
    "gzip-members": (encoded("gzip", gzip.compress(HTML[:20]) + gzip.compress(HTML[20:])), "indexed"),
    "gzip-and-text": (encoded("gzip", gzip.compress(HTML) + b"<!-- 0.2 s -->"), "indexed"),
    "gzip-cut": (encoded("gzip", gzip.compress(LONG)[:9_000]), "indexed"),
    "gzip-bad-checksum": (encoded("gzip", gzip.compress(HTML)[:-8] + bytes(8)), "indexed"),
    "gzip-in-name-only": (encoded("gzip", HTML), "indexed"),
    "gzip-garbage": (encoded("gzip", b"\x1f\x8b" + b"\xff" * 99), "bad_response"),
    "deflate": (encoded("deflate", zlib.compress(HTML)), "indexed"),
    "raw-deflate": (encoded("deflate", zlib.compress(HTML, wbits=-15)), "indexed"),
    "brotli": (encoded("br", brotli.compress(HTML)), "indexed"),
    "brotli-cut": (encoded("br", brotli.compress(LONG, quality=1)[:9_000]), "indexed"),
    "zstd": (encoded("zstd", zstandard.compress(HTML)), "indexed"),
    "zstd-and-text": (encoded("zstd", zstandard.compress(HTML) + b"<!-- 0.2 s -->"), "indexed"),
    "charset-as-encoding": (encoded("UTF-8", HTML), "indexed"),
    "gzip-bomb": (encoded("gzip", gzip.compress(BOMB, 1)), "indexed"),
    "brotli-bomb": (encoded("br", brotli.compress(BOMB, quality=1)), "indexed"),
    "zstd-bomb": (encoded("zstd", zstandard.compress(BOMB)), "indexed"),
    "not-found": (Response(HTML, 404), "http_error"),
    "no-content": (Response(status=204), "http_error"),
    "unasked-304": (Response(status=304), "http_error"),
    "failing": (Response(HTML, 500), "server_error"),
    "busy": (Response(status=429), "rate_limited"),
    "noindex-header": (Response(HTML, headers={"X-Robots-Tag": "noindex"}), "noindex"),
    "loop": (redirect("/"), "bad_redirect"),
    "no-location": (Response(status=302), "bad_redirect"),
    "to-nonsense": (redirect("http://[oops/"), "bad_redirect"),
    "to-mail": (redirect("mailto:me@example.test"), "bad_redirect"),
    "to-file": (redirect("file:///srv/index.html"), "bad_redirect"),
    "to-inner": (redirect("inner#top", 303), "indexed"),
    "to-raw-bytes": (redirect("/caf\udce9 au lait"), "indexed"),
    "to-utf8": (redirect("/café"), "indexed"),
    "to-dead-www": (redirect("//www.to-dead-www.test"), "nxdomain"),
    "to-other-site": (redirect("https://gzip.test/somewhere"), "redirected"),
    "cookie-check": (wants_cookie, "indexed"),
    "refresh": (refresh("/inner"), "indexed"),
    "refresh-away": (refresh("https://gzip.test/"), "redirected"),
    "refresh-loop": (refresh("/back"), "bad_redirect"),
    "long-chain": (redirect("/hop1"), "bad_redirect"),
}
OTHER_PAGES = dict.fromkeys(["/inner", "/caf%E9%20au%20lait", "/caf%C3%A9"], Response(HTML))
OTHER_PAGES |= {"/back": refresh("/")} | {f"/hop{n}": redirect(f"/hop{n + 1}") for n in range(30)}

BAN = "User-agent: *\nDisallow: /\n"
ROBOTS_FILES = {
    "robots-ban": (BAN, "robots_denied"),
    "robots-gzip": (encoded("gzip", gzip.compress(BAN.encode())), "robots_denied"),
    "robots-moved": (redirect("/rules.txt"), "robots_denied"),
    "robots-abroad": (redirect("https://robots-ban.test/robots.txt"), "robots_denied"),
    "robots-endless": (sending(OK + b"\r\n" + BAN.encode(), repeat(b"#" * 50_000 + b"\n")), "robots_denied"),
    "robots-forbidden": (Response(BAN, 403), "indexed"),
    "robots-dripping-404": (sending(b"HTTP/1.1 404 No\r\nContent-Length: 99\r\n\r\n"), "indexed"),
    "robots-closing": (b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n", "indexed"),
    "robots-html": (Response(HTML), "indexed"),
    "robots-loop": (redirect("/robots.txt"), "indexed"),
    "robots-long-chain": (redirect("/hop1"), "indexed"),
    "robots-to-nonsense": (redirect("http://[oops/"), "indexed"),
    "robots-to-dead-host": (redirect("https://nowhere.test/robots.txt"), "robots_unavailable"),
    "robots-429": (Response(status=429), "rate_limited"),
    "robots-503": (Response(status=503), "robots_unavailable"),
    "robots-not-http": (b"User-agent: *\n", "robots_unavailable"),
    "robots-cut": (OK + b"Content-Length: 99\r\n\r\nUser-agent: *\n", "robots_unavailable"),
    "robots-late-bytes": (with_late_bytes(Response(status=404)), "indexed"),
    "robots-gate-403": (Response(status=403, headers={"cf-mitigated": "challenge"}), "bot_check"),
    "robots-gate-202": (Response(status=202), "bot_check"),
    "robots-gate-200": (Response(ANUBIS), "bot_check"),
    "robots-gate-worded": (Response(CHALLENGE), "bot_check"),
    "robots-contact-form": (Response(HTML + b"<script>label = 'I am not a robot'</script>"), "indexed"),
    "robots-about-bots": ("# Not a robot? Security check ahead.\nUser-agent: *\nAllow: /", "indexed"),
    "robots-later": (Response(status=301, headers={"Location": "/inner", "Retry-After": "60"}), "rate_limited"),
    "robots-signal": ("User-agent: *\nContent-Signal: ai-train=no, search=no\nAllow: /", "robots_denied"),
    "robots-silent": (sending(b""), "timeout"),
}
ODD_NAMES = ["xn--a", "xn--0", "ab--cd", "-dash-", "under_score", "123", "a" * 63]


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with Web() as web, pytest.MonkeyPatch.context() as environment:
        environment.setenv("SSL_CERT_FILE", str(web.ca_file))
        for name, (answer, _) in HOME_PAGES.items():
            web.site(f"{name}.test", answer, pages=OTHER_PAGES)
        for name, (answer, _) in ROBOTS_FILES.items():
            web.site(f"{name}.test", Response(HTML), robots=answer, pages=OTHER_PAGES | {"/rules.txt": BAN})
        for name in ODD_NAMES:
            web.site(f"{name}.test", redirect(f"http://{name}.test/inner"), pages=OTHER_PAGES, tls=None)
        workspace = Sandbox(tmp_path_factory.mktemp("broken"), web.general)
        keep_copies = '[[PostCrawlFilters]]\ntype = "builtin.junk_filter"\nkeep = ["template"]'
        workspace.configure(keep_copies, request_timeout_in_seconds=2.5, connections_per_address=24)
        workspace.zone(*web.sites)
        workspace.run()
        yield web, workspace
        workspace.close()


@pytest.mark.parametrize("name", [*HOME_PAGES, *ROBOTS_FILES, *ODD_NAMES])
def test_outcome(crawled, name):
    web, workspace = crawled
    _, outcome = (HOME_PAGES | ROBOTS_FILES).get(name, (None, "indexed"))
    fate = workspace.why(f"{name}.test")
    assert fate.outcome == outcome, fate.detail
    if outcome == "indexed":
        assert [row["title"] for row in workspace.export() if row["domainName"] == f"{name}.test"] == ["Lighthouses"]
    elif name in ROBOTS_FILES:
        assert "/" not in web.requests(f"{name}.test")


def test_every_stored_body_can_be_read_back(crawled):
    with crawled[1].store() as store:
        bodies = {site: fetch.body for site, _, fetch in pages.indexed_fetches(store)}
    assert [site for site, body in bodies.items() if not body.startswith(HTML)] == []
    assert len(bodies["gzip-bomb.test"]) == len(bodies["endless.test"]) == 4 << 20


def test_a_short_retry_after_on_a_redirect_is_waited_out(crawled):
    _, first, second = (request.time for request in crawled[0].log if request.host == "redirect-soon.test")
    assert second - first >= 0.99


def test_a_loop_is_left_at_once(crawled):
    assert crawled[0].requests("loop.test") == ["/robots.txt", "/"]


def test_five_redirects_of_robots_txt_are_followed(crawled):
    assert crawled[0].requests("robots-long-chain.test") == ["/robots.txt", *(f"/hop{n}" for n in range(1, 6)), "/"]
