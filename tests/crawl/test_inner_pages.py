"""A site's inner pages share what becomes of its home page."""

import pytest

from tests.support.web import redirect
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
