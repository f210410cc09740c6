import json
import time
from itertools import pairwise

import pytest

from tests.spider.support import asked, later, linking, many, urls
from tests.support.web import Response, page, redirect
from zfse import UsageError


def chain(web, *names):
    for name, following in pairwise([*names, "end"]):
        web.site(f"{name}.test", linking(name, f"https://{following}.test/"))


def test_runs_add_up_and_fetch_nothing_twice(web, workspace):
    web.site("a.test", linking("A", *many(9)), pages=many(9))
    assert workspace.spider(["a.test"], pages=4).outcomes == {"indexed": 4}
    assert workspace.spider(pages=4).frontier == 2
    assert workspace.spider().fetched == 2
    assert workspace.spider().fetched == 0
    assert sorted(asked(web)) == sorted(f"a.test{path}" for path in ["/", *many(9)])
    assert workspace.paths.roots.read_text() == "https://a.test/\n"


def test_a_sites_inner_pages_share_a_connection(web, workspace):
    web.site("a.test", linking("A", *many(4)), pages=many(4))
    workspace.spider(["a.test"])
    assert len({request.connection for request in web.log if request.path.startswith("/p")}) == 1


def test_sites_at_one_address_never_share_a_connection(web, workspace):
    names = ["a.test", "b.test", "c.test"]
    for name in names:
        web.site(name, linking(name, *many(4)), pages=many(4))
    assert workspace.spider(names).outcomes == {"indexed": 15}
    assert len({(r.host, r.connection) for r in web.log}) == len({r.connection for r in web.log})


@pytest.mark.parametrize("pause", [0, 0.2])
def test_a_server_that_hangs_up_between_pages_loses_none(web, workspace, pause):
    async def answer_and_hang_up(request):
        request.writer.write(bytes(Response(page(f"Page {request.path}"))))

    web.site("a.test", linking("A", *many(4)), pages=dict.fromkeys(many(4), answer_and_hang_up))
    assert workspace.spider(["a.test"], pause_in_seconds=pause).outcomes == {"indexed": 5}


def test_depth_can_grow_and_a_shorter_path_opens_what_lay_beyond_it(web, workspace):
    chain(web, "a", "b", "c", "d", "e")
    workspace.spider(["a.test"], depth=1)
    assert asked(web) == ["a.test/", "b.test/"]
    workspace.spider(depth=3)
    assert asked(web)[2:] == ["c.test/", "d.test/"]
    web.site("near.test", linking("Near", "https://c.test/"))
    workspace.spider(["near.test"], depth=3)
    assert asked(web)[4:] == ["near.test/", "e.test/"]
    assert workspace.search("site:d.test")[0].document.root_distance == 2


def test_stay_and_the_caps(web, workspace):
    web.site("root.test", linking("Root", *many(25), "https://big.test/"), pages=many(25))
    web.site("big.test", linking("Big", *many(30)), pages=many(30))
    workspace.spider(["root.test"], stay=True, pages_per_root=20)
    assert (len(asked(web, "root.test")), asked(web, "big.test")) == (20, [])
    workspace.spider()
    workspace.spider()
    assert (len(asked(web, "root.test")), len(asked(web, "big.test"))) == (26, 15)


def test_a_root_is_due_after_a_day_and_its_old_posts_are_not(web, workspace):
    web.site("a.test", linking("A", "/p0"), pages=many(2))
    workspace.spider(["a.test"])
    web.site("a.test", linking("A", "/p0", "/p1"), pages=many(2))
    later(workspace)
    workspace.spider()
    assert asked(web) == ["a.test/", "a.test/p0", "a.test/", "a.test/p1"]


def test_a_page_from_a_zone_crawl_is_not_fetched_again_but_its_links_are_followed(web, workspace):
    chain(web, "a", "b", "c")
    workspace.zone("b.test")
    workspace.run()
    workspace.spider(["a.test"])
    assert asked(web) == ["b.test/", "a.test/", "c.test/"]


def test_links_that_are_not_followed(web, workspace):
    unwanted = ["/a.pdf", "/wp-login.php", "/x/y/x/y/", "/secret", "https://blocked.test/", "mailto:a@a.test"]
    home = linking("A", "/p0?utm_source=x#top", "/p0", "/hidden", *unwanted, text='<a rel="nofollow" href="/p1">ad</a>')
    hidden = linking("Hidden", "/p2", head='<meta name="robots" content="noindex, nofollow">')
    web.site("a.test", home, robots="User-agent: *\nDisallow: /secret", pages=many(3) | {"/hidden": hidden})
    web.site("blocked.test")
    workspace.paths.blocked.write_text("blocked.test\n")
    workspace.spider(["a.test"])
    assert sorted(asked(web)) == ["a.test/", "a.test/hidden", "a.test/p0"]
    assert web.requests("a.test").count("/robots.txt") == 1


def test_redirects_and_canonical_urls_give_one_page_each(web, workspace):
    named = page("Post", head='<link rel="canonical" href="/post">')
    careless = page("Careless", head='<link rel="canonical" href="/">')
    pages = {"/post?v=1": named, "/post?v=2": named, "/post": named, "/careless": careless}
    pages |= {"/old": redirect("/new"), "/new": linking("New", "/new", "/post"), "/out": redirect("https://b.test/")}
    web.site("a.test", linking("A", "/post?v=1", "/post?v=2", "/careless", "/old", "/out"), pages=pages)
    web.site("b.test")
    workspace.spider(["a.test"], url_weights={"v": 5})
    assert urls(workspace) == {f"https://a.test/{p}" for p in ("", "post", "careless", "new")} | {"https://b.test/"}
    assert asked(web).count("a.test/post") == 1
    assert asked(web).count("a.test/new") == 1
    for url in ("a.test/new", "a.test/post", "b.test"):
        assert [path.distance for path in workspace.graph.paths(url)] == [1]


def test_a_site_is_closed_for_as_long_as_its_home_page_is_dropped(web, workspace):
    web.site("a.test", linking("A", "https://shop.test/p0"))
    web.site("shop.test", page("Shop"), pages=many(1))
    workspace.plugin("@post_crawl_filter\ndef no_shop(page): return page.title != 'Shop'")
    workspace.zone("shop.test")
    workspace.run()
    workspace.spider(["a.test"])
    assert asked(web, "shop.test") == ["shop.test/"]
    workspace.plugin("")
    workspace.spider()
    assert asked(web, "shop.test") == ["shop.test/", "shop.test/p0"]


def test_roots_pass_exclusions_but_not_robots_txt_and_each_fate_is_printed(web, workspace):
    web.site("loved.test", linking("Loved", "https://excluded.test/"))
    web.site("excluded.test")
    web.site("shy.test", robots="User-agent: *\nDisallow: /")
    web.site("old.test", redirect("https://new.test/"))
    web.site("new.test")
    workspace.configure('[[PreCrawlFilters]]\ntype = "builtin.block_list"\ndomains = ["loved.test", "excluded.test"]')
    done = workspace.cli("spider", "loved.test", "shy.test", "old.test", "dead.test", "--output", "pages.jsonl")
    assert [line.split(" (")[0] for line in done.stdout.splitlines()[:5]] == [
        "https://loved.test/: indexed",
        "https://shy.test/: robots_denied",
        "https://old.test/: redirected",
        "https://new.test/: indexed",
        "https://dead.test/: nxdomain",
    ], done.stderr
    streamed = map(json.loads, (workspace.root / "pages.jsonl").read_text().splitlines())
    assert {record["domainName"] for record in streamed} == {"loved.test", "new.test"}
    assert web.requests("excluded.test") == []


@pytest.mark.parametrize(
    ("weights", "chosen"),
    [
        ({"domain_weights": {"c.test": 5}}, "c.test/"),
        ({"keyword_weights": {"Moss Garden": 5}}, "b.test/x/y"),
        ({"url_weights": {"paper": 5}}, "a.test/papers/1"),
        ({"new_site_bonus": -5, "url_weights": {}}, "a.test/p0"),
        ({"path_penalty": -5}, "b.test/x/y"),
    ],
)
def test_weights_choose_the_next_page_of_an_existing_frontier(web, workspace, weights, chosen):
    links = "/p0", "/papers/1", ("https://b.test/x/y", "my moss gardens"), "https://c.test/", "https://d.test/"
    web.site("a.test", linking("A", *links))
    for name in "bcd":
        web.site(f"{name}.test")
    workspace.spider(["a.test"], pages=1)
    workspace.spider(pages=1, **weights)
    assert asked(web) == ["a.test/", chosen]


def test_a_favoured_site_is_waited_for_with_a_pause_between_its_pages(web, workspace):
    web.site("a.test", linking("A", *many(3), "https://b.test/"), pages=many(3))
    web.site("b.test")
    workspace.spider(["a.test"], pages=4, pause_in_seconds=0.2, domain_weights={"a.test": 9})
    times = [request.time for request in web.log if request.path not in ("/robots.txt", "/sitemap.xml")]
    assert (len(times), asked(web, "b.test")) == (4, [])
    assert all(later - earlier >= 0.2 for earlier, later in pairwise(times))


def test_a_host_that_asks_for_a_break_is_left_alone(web, workspace):
    busy = dict.fromkeys(many(5), Response(status=429, headers={"Retry-After": "3600"}))
    web.site("a.test", linking("A", *busy), pages=busy)
    workspace.spider(["a.test"])
    workspace.spider()
    assert len(asked(web)) == 2


def test_a_removed_root_takes_its_frontier_along(web, workspace):
    chain(web, "a", "b")
    chain(web, "x", "y")
    workspace.spider(["a.test", "x.test"], pages=2)
    workspace.paths.roots.write_text("x.test\n")
    workspace.spider()
    assert asked(web)[2:] == ["y.test/"]


def test_callbacks_and_starting_from_a_query(web, workspace):
    web.site("b.test")
    workspace.add_pages({"https://a.test/": linking("Lichens", "https://b.test/")})
    seen = []
    workspace.spider(from_query="lichens", parse=lambda page: page.fields.update(n=1), on_page=seen.append)
    assert [(document.url, document.fields) for document in seen] == [("https://b.test/", {"n": 1})]


def test_kill_9_loses_nothing(web, workspace):
    web.site("a.test", linking("A", *many(12)), pages=many(12), delay=0.02)
    with workspace.start("spider", "a.test") as process:
        while len(asked(web)) < 5 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    workspace.spider()
    assert len(urls(workspace)) == 13
    assert len(asked(web)) <= 14  # Only the request in flight is repeated.


def test_progress_shows_the_url_and_the_frontier(web, workspace, caplog):
    web.site("a.test", linking("A", *many(3)), pages=many(3), delay=0.15)
    with caplog.at_level("INFO"):
        workspace.spider(["a.test"], pages=2)
    assert "3 in the frontier, https://a.test/p0" in caplog.text


def test_wrong_use(web, workspace):
    with pytest.raises(UsageError, match="nowhere to start"):
        workspace.spider()
    with pytest.raises(UsageError, match='Did you mean "url_weights"'):
        workspace.spider(["a.test"], url_weight={})
    with pytest.raises(UsageError, match="not a web address"):
        workspace.spider(["a.test", "ftp://b.test/"])
    assert not workspace.paths.roots.exists()


@pytest.mark.parametrize("callback", ["parse", "on_page"])
def test_a_failing_callback_ends_the_run_and_the_next_goes_on(web, workspace, callback):
    chain(web, "a", "b")
    with pytest.raises(ZeroDivisionError):
        workspace.spider(["a.test"], **{callback: lambda page: 1 / 0})
    workspace.spider()
    assert urls(workspace) == {"https://a.test/", "https://b.test/"}


def test_a_trait_spares_a_root_and_drops_only_the_inner_page_of_another_site(web, workspace):
    built = '<meta name="generator" content="WordPress 6.4">'
    web.site("a.test", linking("A", "https://b.test/", head=built))
    web.site("b.test", linking("B", "/p0", "/built"), pages=many(1) | {"/built": page("Built", head=built)})
    workspace.configure('[[PostCrawlFilters]]\ntype = "builtin.trait_filter"\ngenerators = ["WordPress"]')
    workspace.spider(["a.test"], pause_in_seconds=0)
    assert urls(workspace) == {"https://a.test/", "https://b.test/", "https://b.test/p0"}


def test_a_long_crawl_delay_leaves_the_next_page_to_a_later_run(web, workspace):
    web.site("a.test", linking("A", "/p0"), robots="User-agent: *\nCrawl-delay: 600", pages=many(1))
    workspace.spider(["a.test"])
    workspace.spider()
    assert asked(web) == ["a.test/"]


def test_a_root_that_was_down_is_spidered_as_soon_as_it_is_back(web, workspace):
    assert workspace.spider(["a.test"]).roots[0].outcome == "nxdomain"
    web.site("a.test", linking("A", "/p0"), pages=many(1))
    assert workspace.spider().outcomes == {"indexed": 2}


def test_an_excluded_subdomain_is_left_alone_and_the_rest_of_its_site_is_not(web, workspace):
    web.site("loved.test", linking("Loved", "https://news.big.test/", "https://big.test/"))
    web.site("big.test")
    web.site("news.big.test")
    workspace.configure('[[PreCrawlFilters]]\ntype = "builtin.block_list"\ndomains = ["news.big.test"]')
    workspace.spider(["loved.test"], pause_in_seconds=0)
    assert (web.requests("news.big.test"), web.requests("big.test")) == ([], ["/robots.txt", "/"])
