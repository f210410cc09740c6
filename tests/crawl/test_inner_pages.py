"""A site's inner pages share what becomes of its home page."""

import pytest

from tests.crawl.test_revisits import move_clock, run_when_due
from tests.support.web import Response, redirect
from tests.support.workspace import page

PAGES = {
    "https://old.test/": page("Home", "Welcome to my pottery."),
    "https://old.test/glazes": page("Glazes", "Ash glazes."),
    "https://blog.old.test/kiln": page("Kiln", "Firing glazes."),
}


def found(workspace):
    return sorted(result.document.title for result in workspace.search("site:old.test glazes", exact=True))


def test_they_are_hidden_for_as_long_as_the_home_page_is_dropped(workspace):
    workspace.add_pages(PAGES)
    workspace.plugin("@post_crawl_filter\ndef picky(page):\n    return not page.home")
    workspace.run()
    assert (found(workspace), list(workspace.export())) == ([], [])
    workspace.plugin("")
    workspace.run()
    assert found(workspace) == ["Glazes", "Kiln"]


@pytest.mark.parametrize("now", [{"robots": "User-agent: *\nDisallow: /"}, {"html": redirect("https://new.test/x")}])
def test_those_on_its_host_go_when_the_owner_bans_or_moves_it(web, workspace, now):
    workspace.add_pages(PAGES)
    web.site("old.test", **now)
    workspace.why("old.test", live=True)
    assert found(workspace) == ["Kiln"]


def test_a_redirect_met_by_a_zones_first_crawl_brings_no_news(web, workspace):
    web.site("old.test", redirect("https://new.test/"))
    web.site("new.test", page("Pottery", "Bowls and jugs."))
    workspace.zone("old.test")
    workspace.run()
    assert (workspace.found("pottery"), workspace.found("new:7d")) == (["new.test"], [])


@pytest.fixture
def old(web, workspace):
    workspace.zone("old.test")
    site = web.site("old.test", PAGES["https://old.test/"])
    workspace.add_pages(PAGES)
    workspace.run()
    return site


def visit(workspace, times):
    for _ in range(times):
        run_when_due(workspace)
    return found(workspace)


@pytest.mark.parametrize(("trouble", "left"), [("down", ["Kiln"]), ("nxdomain", [])])
def test_they_leave_with_a_dead_site_and_return_with_it(web, workspace, old, trouble, left):
    old.pages["/"] = Response(status=500)
    if trouble == "nxdomain":
        web.remove("old.test")
    assert visit(workspace, 3) == ["Glazes", "Kiln"]
    assert visit(workspace, 1) == left
    workspace.compact()
    web.site("old.test", PAGES["https://old.test/"])
    assert visit(workspace, 1) == ["Glazes", "Kiln"]


def test_they_stay_hidden_when_a_parked_home_page_goes_too(workspace, old):
    old.pages["/"] = page("old.test is for sale", "This domain is for sale. Buy this domain.")
    assert (visit(workspace, 1), workspace.why("old.test").outcome) == ([], "parked")
    old.pages["/"] = Response(status=404)
    assert visit(workspace, 1) == []
    old.pages["/"] = PAGES["https://old.test/"]
    assert visit(workspace, 1) == ["Glazes", "Kiln"]


def test_they_leave_when_a_home_page_that_was_missing_has_moved(workspace, old):
    old.pages["/"] = Response(status=404)
    assert visit(workspace, 4) == ["Glazes", "Kiln"]
    old.pages["/"] = redirect("https://new.test/x")
    assert visit(workspace, 1) == ["Kiln"]


def test_a_ban_takes_imported_pages_whose_home_page_was_never_seen(web, workspace):
    workspace.zone("old.test")
    workspace.add_pages({url: html for url, html in PAGES.items() if url != "https://old.test/"})
    web.site("old.test", robots="User-agent: *\nDisallow: /")
    assert visit(workspace, 1) == ["Kiln"]


@pytest.mark.parametrize("root", [False, True])
def test_a_subdomain_is_hidden_for_as_long_as_it_is_excluded(workspace, old, root):
    if root:
        workspace.paths.roots.write_text("old.test\n")
    workspace.configure('[[PreCrawlFilters]]\ntype = "builtin.block_list"\ndomains = ["blog.old.test"]')
    assert visit(workspace, 1) == ["Glazes"]
    workspace.add_pages(PAGES)
    assert found(workspace) == ["Glazes"]
    workspace.configure()
    assert visit(workspace, 1) == ["Glazes", "Kiln"]


def test_a_good_inner_page_outlives_three_bad_moments_but_not_four(web, workspace, old, monkeypatch):
    old.pages["/glazes"] = "<h1>Error establishing a database connection</h1>"
    kept = []
    for run in range(1, 5):
        move_clock(monkeypatch, 2 * run)
        workspace.spider(["https://old.test/glazes"], pause_in_seconds=0)
        kept.append("Glazes" in found(workspace))
    assert kept == [True, True, True, False]


def test_a_bad_moment_of_a_home_page_never_seen_does_not_hide_them(web, workspace):
    workspace.zone("old.test")
    workspace.add_pages({url: html for url, html in PAGES.items() if url != "https://old.test/"})
    web.site("old.test", "<h1>Error establishing a database connection</h1>")
    assert visit(workspace, 3) == ["Glazes", "Kiln"]
    assert visit(workspace, 1) == []
