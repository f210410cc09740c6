"""Posts, dates, feeds as a feed reader sees them, and the page about a page."""

import time

import feedparser
import pytest

from tests.web.blogs import AGES, days_ago
from tests.web.sample import HOSTILE


def feed(server, query):
    answer = server.get("/feed.atom", q=query)
    parsed = feedparser.parse(answer.text.encode(), response_headers={"content-type": answer.headers["Content-Type"]})
    assert (parsed.bozo, parsed.version) == (False, "atom10")
    assert len({entry.id for entry in parsed.entries}) == len(parsed.entries)
    return parsed


def day(parsed_time):
    return time.strftime("%Y-%m-%d", parsed_time)


def test_the_feed_of_a_search_for_posts_lists_each_with_its_date(blogs):
    parsed = feed(blogs, "is:post site:anna.test")
    expected = [(f"https://anna.test{path}", days_ago(age)) for path, age in AGES.items()]
    assert [(entry.link, day(entry.published_parsed)) for entry in parsed.entries] == expected
    assert (parsed.feed.title, day(parsed.feed.updated_parsed)) == (
        "New posts: is:post site:anna.test · zfse",
        days_ago(0),
    )
    assert len(feed(blogs, "is:post").entries) == 36


def test_a_feed_reader_takes_feeds_of_sites_whatever_they_hold(sample):
    (entry,) = feed(sample, "evil").entries
    assert (entry.title, entry.title_detail.type, entry.link) == (f"evil {HOSTILE}", "text/plain", "https://evil.test/")
    assert "summary" not in feed(sample, "marmalade").entries[0]
    for query in ("nothingmatches", "is:post"):
        empty = feed(sample, query)
        assert empty.entries == [] and empty.feed.updated_parsed >= time.gmtime(time.time() - 600)


def test_the_newest_posts_go_back_day_by_day(blogs):
    first = blogs.get("/posts")
    second = blogs.get(first.link("Older"))
    days = [node.attributes["datetime"] for answer in (first, second) for node in answer.all(".divider time")]
    assert days == sorted(days, reverse=True) and len(set(days)) == 36
    assert first.texts(".result h3")[:3] == ["Post /warp", "Post /weft", "Private"]
    assert second.texts(".paging a") == ["Newer"]


def test_the_newest_posts_can_be_narrowed_and_followed(blogs, sample):
    narrowed = blogs.get("/posts", q="heddle OR reed OR")
    assert narrowed.texts(".result h3") == ["Post /heddle", "Post /reed"]
    assert len(feedparser.parse(blogs.get(narrowed.link("Follow them")).text).entries) == 2
    assert sample.get("/posts").texts("main h2") == ["No posts yet"]


def test_results_show_their_dates_and_the_filter_counts_each_span(blogs):
    found = blogs.get("/search", q="site:anna.test loom")
    assert {node.attributes["datetime"] for node in found.all(".result time")} == set(map(days_ago, AGES.values()))
    assert found.texts(".spans a") == ["Past week 2", "Past month 3", "Past year 4"]
    week = blogs.get(found.link("Past week"))
    assert (week.texts(".dates summary"), len(week.all(".result"))) == (["Date: Past week"], 2)
    year = blogs.get(week.link("Past year"))
    assert len(year.all(".result")) == 4
    assert blogs.get(year.link("Clear")).text == found.text
    assert not blogs.get("/search", q="Wolle").all(".dates")


@pytest.mark.parametrize("query", ["loom OR", "loom after:1999 sort:date", "loom AFTER:2001 before:2002 before:2003"])
def test_the_date_form_replaces_the_dates_of_the_query(blogs, query):
    answer = blogs.get("/search/dates", q=query, after="2020", before="")
    assert answer.headers["Location"] == "/search?q=loom+after:2020"


def test_a_result_leads_to_its_copy_its_backlinks_and_pages_like_it(blogs):
    found = blogs.get("/search", q="title:weft")
    shown = blogs.get(found.link("Stored copy"))
    assert f"On the loom and its weft. {HOSTILE.replace('&amp;', '&')}" in shown.texts(".copy p")
    assert not shown.all("body script, img[onerror]")
    assert shown.texts("#links-in li > div:first-child") == ["bert.test"]
    assert shown.texts("#similar li > div:first-child")[:2] == blogs.get(found.link("Similar")).texts(".result h3")[:2]
    assert blogs.get("/api/page", url="anna.test/weft").json["links_in"] == ["https://bert.test/"]


def test_no_copy_is_offered_or_served_against_a_pages_wish(blogs):
    assert "Stored copy" not in blogs.get("/search", q="title:private").text
    for path in ("/page", "/api/page"):
        answer = blogs.get(path, url="https://bert.test/private")
        assert "no copy of it" in answer.text and "loom" not in answer.text


@pytest.mark.parametrize(("url", "status"), [("https://anna.test/none", 404), ("", 400), ("file:///etc/passwd", 400)])
def test_a_page_that_is_not_indexed_has_no_copy(blogs, url, status):
    assert [blogs.get(path, url=url).status for path in ("/page", "/api/page")] == [status, status]
