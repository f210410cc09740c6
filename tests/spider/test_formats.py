import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.spider.support import rss, sitemap
from zfse import Rejected
from zfse.lists.bookmarks import roots_in
from zfse.spider.formats import Item, main_feed, read_feed, read_sitemap
from zfse.spider.kinds import Kind, kind_of

URL = "https://a.test/blog/feed"
RSS = rss({"/blog/pear": "2020-02-03"})
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="replies" href="c"/><link href="pear"/>
<published>2020-02-03T10:00:00Z</published><updated>2024-01-01T00:00:00Z</updated></entry></feed>"""
ITEM = {"id": "1", "url": "https://a.test/blog/pear", "date_published": "2020-02-03T10:00:00Z"}
JSON = json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": [ITEM]})
MAP = sitemap(["https://a.test/x?a=1&amp;b=2"])
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))


@pytest.mark.parametrize(
    "body",
    [
        *(text.encode() for text in (RSS, ATOM, JSON, f"\ufeff{RSS}", f"\r\n {RSS}", RSS[:-12])),
        RSS.replace("<item>", "<item><title>Pears & plums&nbsp;</title>").encode(),
        RSS.replace("?>", ' encoding="utf-16"?>').encode("utf-16"),
    ],
)
def test_feeds_as_they_come(body):
    assert read_feed(URL, body).pages == [Item("https://a.test/blog/pear", "2020-02-03")]


@pytest.mark.parametrize("day", ["0001-01-01", "1970-01-01", "2999-01-01"])
def test_a_stand_in_for_a_date_is_none(day):
    assert read_feed(URL, ATOM.replace("2020-02-03", day).encode()).pages[0].day is None


@pytest.mark.parametrize(
    "text",
    [
        MAP,
        f"\ufeff\n<?xml version='1.0'?>{MAP}"[:-5],
        "<urlset><url><loc>\n <![CDATA[https://a.test/x?a=1&b=2]]>\n</loc></url></urlset>",
        MAP.replace("</url>", '<i:image xmlns:i="i"><i:loc>https://a.test/i</i:loc></i:image></url>'),
        "https://a.test/x?a=1&b=2\r\n\r\n",
    ],
)
def test_sitemaps_as_they_come(text):
    assert [item.url for item in read_sitemap(URL, text.encode()).pages] == ["https://a.test/x?a=1&b=2"]


@pytest.mark.parametrize(("read", "text"), [(read_feed, RSS.partition("?>")[2]), (read_sitemap, MAP)])
@pytest.mark.parametrize("entity", ["e12", "file"])
def test_entities_are_neither_expanded_nor_fetched(tmp_path, read, text, entity):
    (tmp_path / "secret").write_text("SECRET")
    declared = f'<!DOCTYPE x [<!ENTITY e0 "SECRET">{ENTITIES}<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    body = declared + text.replace("</lo", f"&{entity};</lo").replace("pear", f"pear&{entity};")
    try:
        found = read(URL, body.encode()).pages
    except Rejected:
        found = []
    assert [item for item in found if "SECRET" in item.url] == []


@pytest.mark.parametrize("read", [read_feed, read_sitemap])
def test_a_page_is_neither(read):
    with pytest.raises(Rejected, match="is not a"):
        read(URL, b"<!doctype html><title>Not found</title><p>Sorry")


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.sampled_from([RSS, ATOM, JSON, MAP]), st.integers(0, 250), st.integers(0, 20), st.binary(max_size=6))
def test_a_damaged_file_gives_web_addresses_or_a_reason(text, at, cut, noise):
    body = text.encode()[:at] + noise + text.encode()[at + cut :]
    for read in (read_feed, read_sitemap):
        with suppress(Rejected):
            assert all(item.url.startswith(("http://", "https://")) for item in read(URL, body).pages)


def test_half_a_character_costs_only_the_rest_of_a_sitemap():
    body = b"<urlset><url><loc>/a</loc></url><url><loc>/b&#xD800;</loc></url></urlset>"
    assert read_sitemap(URL, body).pages[0].url.endswith("/a")


def test_an_unknown_time_zone_prints_nothing(recwarn):
    item = "<item><link>/a</link><pubDate>Tue, 03 Jun 2003 09:39:21 MT</pubDate></item>"
    assert read_feed(URL, f'<rss version="2.0"><channel>{item}</channel></rss>'.encode()).pages[0].day == "2003-06-03"
    assert not recwarn


def test_opml_is_read_past_a_broken_marked_section(tmp_path):
    (tmp_path / "feeds.opml").write_text('<opml><![CDAT[x]]><outline xmlUrl="https://a.test/feed"/></opml>')
    assert roots_in(tmp_path / "feeds.opml") == ["https://a.test/feed"]


def test_the_main_feed_is_not_that_of_comments_or_a_tag():
    feeds = [
        "https://comments.test/tags/x/index.xml",
        "https://comments.test/comments/feed/",
        "https://comments.test/f",
    ]
    assert main_feed(feeds) == feeds[-1]


@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        (Kind.TAG, "tags/ tag/rust/ de/categories/x/page/2/ ?cat=3 search/label/x"),
        (Kind.ARCHIVE, "page/2/ 2020/05/ archives/ index3.html ?paged=2 blog/"),
        (Kind.POST, "2020/05/pears.html posts/pears/ blog/2021-10-02-pears 2020/05/03/1984-revisited"),
        (Kind.BLOGROLL, "blogroll/ links.html"),
        (Kind.PAGE, "about pears.html show.php?id=3"),
    ],
)
def test_what_an_address_looks_like(kind, paths):
    assert {path: kind_of(f"a.test/{path}") for path in paths.split()} == dict.fromkeys(paths.split(), kind)
