"""Feeds, sitemaps, and how the budget is spent."""

import gzip
import io
import json
import random
from collections import Counter

import pytest
from lxml import etree

from tests.spider.support import FEED, Blog, asked, later, linking, many, rss, sitemap, urls
from tests.support.web import Response, page, redirect
from zfse import ConfigError, UsageError
from zfse.spider import yields


def test_a_feed_leads_to_dated_posts_newest_first_and_only_on_its_own_site(web, workspace):
    blog = Blog(web, "a.test", 6)
    blog.posts |= {"https://b.test/planted": "2026-01-01", "/secret": "2026-01-02"}
    blog.site.pages["/robots.txt"] = Response("User-agent: *\nDisallow: /secret")
    web.site("b.test", pages={"/planted": page("Planted")})
    workspace.spider(["a.test"], pages=4)
    assert asked(web) == ["a.test/", "a.test/feed.xml", "a.test/n5", "a.test/n4", "a.test/n3"]
    assert {r["url"]: r["published"] for r in workspace.export()}["https://a.test/n5"] == blog.posts["/n5"]
    workspace.spider()
    assert (len(urls(workspace)), asked(web, "b.test")) == (7, [])


@pytest.mark.parametrize("place", ["robots", "usual", "wrongly named"])
def test_sitemaps_lead_to_posts_that_nothing_links_to(web, workspace, place):
    index = "/maps/all.xml" if place == "robots" else "/sitemap.xml"
    pages = many(3) | {
        index: Response(sitemap(["https://a.test/one.xml.gz", "https://a.test/two.txt", index], "sitemap")),
        "/one.xml.gz": Response(gzip.compress(sitemap(["http://WWW.A.test/p0", "https://b.test/"]).encode())),
        "/two.txt": Response("https://a.test/p1\r\n\r\nhttps://a.test/p2"),
    }
    named = {"robots": f"Sitemap: https://a.test{index}", "wrongly named": "Sitemap: https://a.test/lost.xml"}
    web.site("a.test", robots=named.get(place), pages=pages)
    web.site("www.a.test", pages={"/p0": redirect("https://a.test/p0")})
    web.site("b.test")
    workspace.spider(["a.test"])
    assert urls(workspace) == {f"https://a.test/{path}" for path in ("", "p0", "p1", "p2")}
    assert web.requests("a.test").count(index) == 1


def test_the_roots_share_the_budget_and_leave_some_for_other_sites(web, workspace):
    others = [f"other{n}.test" for n in range(20)]
    for name in others:
        web.site(name)
    Blog(web, "big.test", 80, links=["/tags/a/", "/blogroll"]).site.pages["/blogroll"] = linking(
        "Friends", *(f"https://{name}/" for name in others)
    )
    Blog(web, "slow.test", 40, delay=0.01)
    workspace.spider(["big.test", "slow.test"], pages=48)
    counts = Counter(url.split("/")[2].rstrip("0123456789.tes") for url in urls(workspace))
    assert 6 <= counts["other"] <= 8
    assert abs(counts["big"] - counts["slow"]) <= 8
    assert "big.test/tags/a/" not in asked(web)


def test_lists_are_read_only_while_they_lead_to_unknown_posts_and_depth_cuts_off_none(web, workspace):
    tags = [f"/tags/t{n}/" for n in range(40)]
    pages = {f"/page/{n}/": linking(f"Older {n}", f"/p{n}", f"/page/{n + 1}/") for n in range(12)} | many(12)
    web.site("a.test", linking("A", "/page/0/", *tags), pages=pages | {tag: linking(tag, "/p0") for tag in tags})
    workspace.spider(["a.test"], depth=2)
    assert {f"https://a.test/p{n}" for n in range(12)} <= urls(workspace)
    assert sum("/tags/" in path for path in asked(web)) <= 11
    assert (
        "brought nothing new"
        in workspace.why(next(f"a.test{t}" for t in tags if f"a.test{t}" not in asked(web))).detail
    )


class Endless(dict):
    def __init__(self, answer, pages):
        super().__init__(pages)
        self._answer = answer

    def get(self, path):
        return self[path] if path in self else self._answer(path)


def test_an_endless_calendar_is_left(web, workspace):
    def month(path):
        number = int(path.rpartition("=")[2] or 0) if "=" in path else 0
        return linking(f"Events in month {number}", f"/cal?month={number + 1}", f"/cal?month={number + 100}")

    site = web.site("a.test", linking("A", "/cal?month=1"))
    site.pages = Endless(month, site.pages | {"/sitemap.xml": None})
    workspace.spider(["a.test"])
    assert len(asked(web)) <= 45


def test_a_maze_of_random_words_is_left(web, workspace, monkeypatch):
    monkeypatch.setitem(yields._PATIENCE, "undated", 15)

    def room(path):
        chance = random.Random(path)
        words = ["".join(chance.choices("abcdefgh", k=8)) for _ in range(30)]
        return linking(words[0], *(f"/{word}" for word in words[:3]), text=" ".join(words))

    site = web.site("a.test", linking("A", "/maze"))
    site.pages = Endless(room, site.pages | {"/sitemap.xml": None})
    workspace.spider(["a.test"])
    assert len(asked(web)) == 17


@pytest.mark.parametrize("command", ["run", "spider"])
def test_a_new_post_is_searchable_after_the_next_daily_run_also_at_the_cap(web, workspace, command):
    workspace.configure("[Spider]\npause_in_seconds = 0\npages_per_root = 3")
    blog = Blog(web, "a.test", 5)
    workspace.spider(["a.test"])
    later(workspace, seconds=-60)
    web.log.clear()
    getattr(workspace, command)()
    assert web.requests("a.test") == ["/robots.txt", "/feed.xml"]
    assert web.log[-1].headers["if-none-match"] == '"5"'
    blog.write("/fresh", text="quince")
    later(workspace, seconds=-60)
    getattr(workspace, command)()
    assert workspace.found("quince") == ["a.test"]
    assert len(urls(workspace)) == 4


def test_a_root_without_a_feed_is_followed_by_its_page(web, workspace):
    workspace.configure("[Spider]\npause_in_seconds = 0\npages_per_root = 1")
    web.site("a.test", linking("A", "/p0"), pages=many(2))
    workspace.spider(["a.test"])
    web.site("a.test", linking("A", "/p1", "/p0"), pages=many(2))
    later(workspace)
    workspace.run()
    assert urls(workspace) == {"https://a.test/", "https://a.test/p1"}


def test_a_silent_feed_is_polled_less_often(web, workspace):
    Blog(web, "a.test", 1)
    workspace.spider(["a.test"])
    later(workspace, 200)
    workspace.run()
    feed = workspace.why("a.test").feed
    assert (feed.outcome, round((feed.next_poll - feed.polled_at) / 86_400)) == ("read", 7)


def test_run_revisits_a_spidered_home_page_but_follows_no_links(web, workspace):
    web.site("a.test", linking("A", "https://b.test/", "https://c.test/x/y"))
    web.site("b.test")
    web.site("c.test", pages={"/x/y": page("Deep")})
    workspace.spider(["a.test"], pages=2)
    web.site("b.test", page("Medlars"))
    later(workspace, 31)
    workspace.run()
    assert (workspace.found("medlars"), asked(web, "c.test")) == (["b.test"], [])


def test_a_standing_query_follows_the_blogs_of_a_zone(web, workspace):
    config = '[Spider]\npause_in_seconds = 0\npages_per_site = 4\nfollow = ["site:a.test"]'
    workspace.configure(config)
    blog = Blog(web, "a.test", 9, links=["https://c.test/"])
    Blog(web, "b.test", 2)
    web.site("c.test")
    workspace.zone("a.test", "b.test")
    workspace.run()
    assert urls(workspace) == {"https://b.test/", *(f"https://a.test/{path}" for path in ("", "n8", "n7", "n6"))}
    blog.write("/fresh")
    later(workspace)
    workspace.run()
    assert "https://a.test/fresh" in urls(workspace)
    story = workspace.why("a.test")
    assert (story.posts_known, story.posts_indexed, story.followed_by) == (10, 4, ("site:a.test",))
    workspace.configure()
    later(workspace)
    web.log.clear()
    workspace.run()
    assert web.log == []


def test_a_malformed_standing_query_stops_the_run_before_the_crawl(web, workspace):
    workspace.configure('[Spider]\nfollow = ["lang:"]')
    with pytest.raises(ConfigError, match=r'follow has "lang:"'):
        workspace.run()


def test_no_url_is_asked_for_twice_in_a_run(web, workspace):
    pages = {"/about": redirect("/about/"), "/about/": page("About", head='<link rel="canonical" href="/about">')}
    pages |= {f"/old{n}": redirect("/via") for n in range(3)} | {"/via": redirect("/")}
    web.site("a.test", linking("A", *pages), pages=pages)
    for _ in range(2):
        web.log.clear()
        workspace.spider(["a.test"])
        assert set(Counter(web.requests("a.test")).values()) == {1}
        assert urls(workspace) == {"https://a.test/", "https://a.test/about/"}
        later(workspace, 31)


@pytest.mark.parametrize("named", ["/", "/section/", "/missing", "/p1"])
def test_a_canonical_is_believed_only_if_the_content_agrees(web, workspace, named):
    head = f'<link rel="canonical" href="{named}">'
    pages = {"/p0": page("Pears", head=head), "/p1": page("Plums", head=head), "/section/": page("Fruit")}
    web.site("a.test", linking("A", "/p0", "/p1"), pages=pages)
    workspace.spider(["a.test"])
    assert {"https://a.test/p0", "https://a.test/p1"} <= urls(workspace)


def test_frames_and_the_links_of_a_noindex_page_are_followed(web, workspace):
    hidden = linking("Hidden", "/p0", head='<meta name="robots" content="noindex,follow">')
    framed = '<title>Framed</title><frameset><frame src="/hidden"><frame src="/p1"></frameset>'
    web.site("a.test", framed, pages=many(2) | {"/hidden": hidden})
    workspace.spider(["a.test"])
    assert urls(workspace) - {"https://a.test/"} == {"https://a.test/p0", "https://a.test/p1"}


def test_a_page_that_is_spelled_in_several_ways_is_fetched_once(web, workspace):
    spellings = dict.fromkeys(["/pears/", "/pears", "/pears/index.html"], page("Pears"))
    web.site("a.test", linking("A", *spellings, "/index.html"), pages=spellings)
    workspace.spider(["a.test"])
    assert len(asked(web)) == len(urls(workspace)) == 2


def test_stay_keeps_under_a_roots_path(web, workspace):
    pages = {"/~kim/": linking("Kim", "p0", "/~lee/", "/"), "/~kim/p0": page("Post"), "/~lee/": page("Lee")}
    web.site("a.test", pages=pages | {"/sitemap.xml": Response(sitemap(["https://a.test/~lee/"]))})
    workspace.spider(["a.test/~kim/"], stay=True)
    assert urls(workspace) == {"https://a.test/~kim/", "https://a.test/~kim/p0"}


@pytest.mark.parametrize(
    "text",
    [
        '<opml><body><outline text="R & D"><outline xmlUrl="https://a.test/feed.xml" htmlUrl="https://a.test/"/>',
        "<?xml version='1.0'?>\n<opml><body><outline type='rss' xmlurl='https://a.test/feed.xml'/></body></opml>",
        '<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><A HREF="place:x">x</A><DT><A HREF="https://a.test/feed.xml">A',
        "https://a.test/feed.xml\r\n",
        "https://a.test/latest\n",
        "https://relay.test/a\n",
    ],
)
def test_roots_from_a_file_bring_a_feed_that_no_page_announces(web, workspace, tmp_path, text):
    blog = Blog(web, "a.test", 2, head="")
    blog.site.pages["/latest"] = blog.site.pages["/feed.xml"]
    relayed = rss({f"https://a.test{path}": day for path, day in blog.posts.items()}, "https://example.com/")
    web.site("relay.test", pages={"/a": Response(relayed, headers={"Content-Type": "text/xml"})})
    (tmp_path / "mine").write_text(text)
    workspace.spider(from_file=tmp_path / "mine")
    assert urls(workspace) == {"https://a.test/", "https://a.test/n0", "https://a.test/n1"}
    assert workspace.why("a.test").feed.outcome == "read"


def test_a_file_without_addresses_is_refused(workspace, tmp_path):
    (tmp_path / "empty.opml").write_text("<opml><body/></opml>")
    with pytest.raises(UsageError, match=r"empty\.opml holds no web address"):
        workspace.spider(from_file=tmp_path / "empty.opml")


def test_opml_has_the_feeds_of_matching_sites(workspace):
    titles = {"a.test": "Moss &amp; &quot;ferns&quot;", "b.test": "Trains"}
    workspace.add_pages({f"https://{site}/": page(title, head=FEED) for site, title in titles.items()})
    workspace.add_pages({"https://c.test/": page("Moss without a feed")})
    workspace.export_opml(every := io.BytesIO())
    assert etree.fromstring(every.getvalue()).xpath("//@htmlUrl") == ["https://a.test/", "https://b.test/"]
    (outline,) = etree.fromstring(workspace.cli("export", "--format", "opml", "moss").stdout.encode()).iter("outline")
    assert (outline.get("text"), outline.get("xmlUrl")) == ('Moss & "ferns"', "https://a.test/feed.xml")


def test_why_tells_the_story_of_a_url(web, workspace):
    Blog(web, "a.test", 3, links=["/paper.pdf", "https://b.test/x"]).posts["/lost"] = "2026-01-01"
    workspace.spider(["a.test"], pages=3)
    paths = ("a.test/n2", "a.test/n0", "a.test/lost", "a.test/paper.pdf", "a.test/other", "b.test/x")
    stories = [workspace.why(f"https://{path}") for path in paths]
    assert [s.outcome for s in stories] == ["indexed", "pending", "http_error", "skipped", "never_seen", "pending"]
    assert (stories[1].detail, stories[3].detail) == ("waiting at priority 2.00", "it is a .pdf file")
    assert json.loads(workspace.cli("why", "a.test/n2", "--json").stdout)["url"] == "https://a.test/n2"
    shown = workspace.cli("why", "a.test").stdout
    assert "4 known, 1 indexed" in shown
    assert "https://a.test/feed.xml: read" in shown


def test_a_root_without_more_posts_leaves_a_short_budget_to_one_that_has_them(web, workspace):
    pantry = many(60, "/jar")
    web.site("pantry.test", linking("Pantry", *pantry), pages=pantry)
    Blog(web, "slow.test", 40, delay=0.01)
    workspace.spider(["pantry.test", "slow.test"], pages=58)
    assert sum("slow.test/n" in url for url in urls(workspace)) == 40
