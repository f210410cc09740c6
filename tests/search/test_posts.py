"""Dates in queries, and lists beside the posts that they quote."""

import pytest

from tests.search.shelf import doc
from zfse import UsageError

DAYS = {"a.test": "2019-12-31", "b.test": "2020-01-01", "c.test": "2020-06-15", "d.test": "2021-01-01", "e.test": None}


@pytest.fixture
def dated(shelf):
    shelf.add(*(doc(site, f"Kites of {site}", published=day) for site, day in DAYS.items()))
    return shelf


@pytest.mark.parametrize(
    ("query", "sites"),
    [
        ("after:2020", "bcd"),
        ("before:2020", "a"),
        ("after:2020 before:2021", "bc"),
        ("after:2020-06", "cd"),
        ("before:2020-06-15", "ab"),
        ("after:2020-06-15 before:2020-06-16", "c"),
        ("-after:2020", "ae"),
    ],
)
def test_a_span_starts_with_its_year_month_or_day(dated, query, sites):
    assert dated.exact(f"kites {query}") == [f"{letter}.test" for letter in sites]


def test_sorting_puts_the_newest_first_and_the_undated_last(dated, workspace):
    assert workspace.found("kites sort:date") == ["d.test", "c.test", "b.test", "a.test", "e.test"]
    assert workspace.found("sort:date", limit=2, offset=1) == ["c.test", "b.test"]


@pytest.mark.parametrize("query", ["after:soon", "before:2020-13", "after:2021-02-30", "sort:size", "a OR sort:date"])
def test_a_malformed_date_or_order_is_refused(dated, workspace, query):
    with pytest.raises(UsageError):
        workspace.search(query)


def test_lists_neither_outrank_nor_displace_the_post_that_they_quote(workspace):
    prose = "<p>The frame is split bamboo, and the sail an old map. It pulls hard in a steady wind. " * 30
    post = f'<title>A windy Sunday</title><meta name=date content="2020-05-03"><h1>A windy Sunday</h1>{prose}<p>Rokkaku'
    pages = {"https://shed.test/sunday": post}
    for tag in ("kites", "maps", "wind"):
        teaser = '<h2><a href="/sunday">A windy Sunday</a></h2><p>Rokkaku, rokkaku and more rokkaku. '
        pages[f"https://shed.test/tags/{tag}/"] = f"<title>Rokkaku: {tag}</title>{teaser * 20}"
    workspace.add_pages(pages)
    first, second = workspace.search("rokkaku")
    assert (first.document.url, "list" in second.document.traits) == ("https://shed.test/sunday", True)
    assert first.score >= second.score
