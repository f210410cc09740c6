import re
from pathlib import Path

import pytest

from zfse import Rejected
from zfse.builtin.page_filters import JunkFilter

JUNK = {
    "parked": [
        "<title>site.test is for sale</title><h1>site.test</h1><p>This domain may be for sale. <a href=/b>Buy it</a>",
        '<script>window.onload=function(){window.location.href="/lander"}</script>',
        '<html data-adblockkey="abc"><title>site.test</title>',
        '<title>site.test</title><script src="https://www.google.com/adsense/domains/caf.js"></script>',
        "<title>site.test</title><p>Diese Domain steht zum Verkauf!",
        "<p>Este dominio esta en venta",
        "<title>site.test</title><p>Домен продаётся",
        "<p>此域名正在出售中",
    ],
    "default_page": [
        "<title>Welcome to nginx!</title><p>If you see this page, the web server is working.",
        "<h1>It works!</h1>",
        "<title>Hostco</title><p>Hosting by Hostco. The administrator can sign in over FTP.",
        "<title>Index of /</title><a href=cgi-bin/>cgi-bin/</a>",
        "<title>Hosting</title><p>Hier entsteht eine neue Internetpräsenz.",
        "<p>Your account has been created. Upload your website into the public_html directory.",
    ],
    "fresh_install": [
        "<title>My blog</title><article><h2>Hello world!</h2>Welcome to WordPress. This is your first post.</article>",
        "<title>Blog</title><p>Bienvenue sur WordPress. Ceci est votre premier article.",
        "<title>React App</title><div id=root></div><script src=main.js></script>",
    ],
    "coming_soon": [
        "<title>Acme | Coming Soon</title><p>Leave your address and we will write to you.",
        "<title>Acme</title><p>Our new website is under construction.",
        "<title>Acme</title><h1>Acme</h1><div>Coming Soon</div><div>Bread and cakes from the heart of Leeds</div>",
        "<title>Acme</title><h1>Sito in costruzione</h1>",
        "<title>Acme</title><p>ただいま準備中です",
    ],
    "error_page": [
        "<title>404 Not Found</title><h1>Not Found</h1>",
        "<title>Account Suspended</title><p>Contact your hosting provider.",
        "<title>Just a moment...</title><script>window._cf_chl_opt={}</script><p>Why have I been stopped?",
        "<p>Error establishing a database connection",
        "<title>Oops</title><p>La página solicitada no existe.",
        "<p>Сайт временно недоступен",
        "<title>Błąd 404 | Stolarz Jan</title><h1>Strona nie istnieje</h1>" + "<p>Meble z drewna od lat. " * 60,
        "<title>Toko</title><p>Maaf, situs ini tidak tersedia di negara Anda." + " Terima kasih." * 30,
        "<title>Shield</title><p>Access denied by the website firewall. Your IP: 192.0.2.1." + " Ask for help." * 60,
        '{"error": "quota"}',
    ],
    "empty_page": [
        "",
        "<html><body> </body></html>",
        "<title>site.test</title>",
        "<title>{{ name }}</title>",
        "<p>Loading…",
    ],
}

ABOUT_PARKING = (
    "<title>Why so many names lead nowhere</title><h1>Domain parking, explained</h1>"
    '<p>Type a made-up name and a page will tell you "this domain is for sale", with a button that says “Buy this '
    "domain”. Firms such as sedoparking.com fill it with related searches and share the income with the owner.</p>"
    "<p>A parked domain earns a few cents a year, so the trade lives on volume. The scripts are easy to spot: look "
    "for <code>data-adblockkey</code> in the source, or for a request to adsense/domains/caf.js.</p>"
)
REAL = [
    "<title>Ann Lee</title><p>Potter in Leeds. <a href=mailto:ann@site.test>Write to me</a>.",
    "<title>The Wrens</title><p>Folk trio from Cork. New album coming soon, tour dates in May.",
    "<title>Bob</title><p>Hi, I'm Bob and I keep bees. This site is under construction, like my shed.",
    "<title>Chess clock</title><div id=app></div><noscript>Enable JavaScript.</noscript><script src=a.js></script>",
    '<title>site.test</title><meta name=description content="Plan a bike trip"><script src=a.js></script>',
    "<title>Fiat 500 club</title><p>We meet on Sundays at the old airfield.",
    "<title>Airport parking</title><p>Cars parked with us are washed for free. Spaces for sale from May.",
    "<title>Night garden</title><p>Warning: flashing pictures. <a href=/home>Enter</a>",
    "<title>Test</title><p>Results of the 2024 soil tests in the valley.",
    "<title>Jana</title><p>Ich baue Geigen in Mittenwald.",
    "<title>Peugeot 404 owners</title><p>We restore saloons and estates, and meet in June." + " Parts wanted." * 60,
    "<title>Room 404</title><p>A bar with live jazz." + " Open late." * 80,
    "<title>Paintings by Ann</title><img src=harbour.jpg>",
    "<title>Blade Runner props</title><p>Photographs of every blade and blaster.",
    '<title>Keep</title><meta name=description content="Explore the forbidden keep, in a game for two to five">',
    ABOUT_PARKING,
    "<title>Fixing 502 Bad Gateway</title><article>" + "<p>When nginx says 502 Bad Gateway, read the log. " * 12,
]


@pytest.fixture(scope="module")
def junk_filter():
    return JunkFilter(rules=Path("no-rules"))


@pytest.mark.parametrize(("outcome", "markup"), [(name, page) for name, pages in JUNK.items() for page in pages])
def test_junk_is_dropped_with_its_kind_and_rule(read, junk_filter, outcome, markup):
    with pytest.raises(Rejected) as dropped:
        junk_filter(read(markup))
    assert dropped.value.outcome == outcome and re.search(r'" in its \w|the sign "', dropped.value.detail)


@pytest.mark.parametrize("markup", REAL)
def test_short_pages_apps_and_articles_about_junk_are_kept(read, junk_filter, markup):
    assert junk_filter(read(markup))


def test_junk_is_dropped_by_default_and_a_kind_can_be_kept(workspace):
    workspace.add_pages({"https://soon.test/": JUNK["coming_soon"][0], "https://sale.test/": JUNK["parked"][0]})
    assert workspace.status().outcomes == {"parked": 1, "coming_soon": 1}
    assert '"domain may be for sale" in its text' in workspace.why("sale.test").detail
    workspace.configure('[[PostCrawlFilters]]\ntype = "builtin.junk_filter"\nkeep = ["coming_soon"]')
    workspace.import_warc()
    assert workspace.status().outcomes == {"parked": 1, "indexed": 1}
