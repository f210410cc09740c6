"""The page of results."""

import time
from urllib.parse import urlencode
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tests.web.chromium.steps import follow
from tests.web.sample import site

ARABIC = "نحن نزرع الطماطم في حديقتنا الصغيرة ونكتب عنها كل أسبوع لمن يشاركنا الاهتمام"
TEXT_BOX = "element => { const all = new Range(); all.selectNodeContents(element); return all.getBoundingClientRect() }"


def search(tab, server, query):
    tab.goto(f"{server.url}/search?{urlencode({'q': query})}")


def shown(tab):
    return tab.locator(".result .site-link bdi")


def test_a_feed_holds_what_its_search_finds(tab, sample):
    search(tab, sample, "loom OR")
    feed = ElementTree.fromstring(sample.get(tab.get_by_text("Follow this search").get_attribute("href")).text)
    entries = {entry.findtext("{*}author/{*}name") for entry in feed.findall("{*}entry")}
    assert "shop.test" in entries <= set(shown(tab).all_inner_texts())


def test_syntax_that_is_nearly_right_gets_its_likely_meaning(tab, sample):
    german = dict.fromkeys(["tomato lang:at", "tomato language:de", "tomato lang:German"], "tomato lang:de")
    for typed, meant in (german | {"loom –shop": "loom -shop"}).items():
        search(tab, sample, typed)
        expect(tab.locator(".suggestion a")).to_have_text(meant)
    follow(tab, meant)
    assert set(shown(tab).all_inner_texts()) == {"anna.test", "meet.test"}


def test_a_long_title_in_focus_leaves_the_snippet_clear_and_arabic_is_set_right(phone, workspace, server):
    long = site("A loom " + "with a very long title that goes on " * 5, "loom")
    workspace.add_pages(
        {"https://a.test/": long, "https://b.test/": site("Loom حديقتنا الصغيرة", f"Loom {ARABIC}", lang="ar")}
    )
    search(phone, server, "loom")
    assert sorted(phone.locator(".result h3 mark").all_inner_texts()) == ["Loom", "loom"]
    english, arabic = phone.locator(".result[dir=ltr]"), phone.locator(".result[dir=rtl]")
    phone.keyboard.press("Shift")
    english.locator("h3 a").focus()
    assert english.locator("h3").evaluate(TEXT_BOX)["bottom"] <= english.locator("h3 + p").bounding_box()["y"] + 1
    edge = arabic.evaluate("result => result.getBoundingClientRect().right")
    for part in ("h3", "h3 + p", ".source"):
        assert arabic.locator(part).evaluate(TEXT_BOX)["right"] == pytest.approx(edge, abs=2)


def test_j_goes_on_from_the_result_that_was_clicked(tab, sample):
    search(tab, sample, "tomato")
    results = tab.locator(".result")
    results.nth(3).locator("h3 + p").click()
    tab.keyboard.press("j")
    expect(results.nth(4).locator("h3 a")).to_be_focused()
    results.nth(6).locator(".site-link").click()
    tab.wait_for_url("**/site/*")
    tab.go_back()
    tab.keyboard.press("j")
    expect(results.nth(7).locator("h3 a")).to_be_focused()


def test_a_button_narrows_the_query_as_it_was_understood(tab, sample):
    for query in ("tomato OR", "(tomato OR bookbinding"):
        search(tab, sample, query)
        follow(tab, "German 1")
        expect(shown(tab)).to_have_text(["garten.example"])


def test_buttons_count_this_result_set_and_stay_in_view(phone, sample):
    search(phone, sample, "bookbinding")
    expect(phone.locator(".filters a")).to_have_count(0)
    search(phone, sample, "tomato is:smallweb tld:test")
    expect(phone.locator(".filters a")).to_contain_text(["Small web only 23", ".example 1", ".test 23"])
    for chip in phone.locator(".filters a").all():
        expect(chip).to_be_in_viewport(ratio=1)
    assert phone.locator(".filters").evaluate("row => row.scrollWidth <= row.clientWidth")


def test_results_have_a_total_a_way_into_each_site_and_an_explained_end(tab, workspace, server, monkeypatch):
    pages = {f"https://big.test/{path}": site(f"On {path}", f"loom {path}") for path in ("", "warp", "weft", "reed")}
    workspace.add_pages(pages | {f"https://s{n}.test/": site("Weaver " + "abcdefghij"[n], "loom") for n in range(10)})
    search(tab, server, "loom OR")
    expect(tab.locator(".total")).to_have_text("14 pages match")
    follow(tab, "Next")
    expect(tab.locator(".end")).to_contain_text("copies, or further pages of the same sites")
    search(tab, server, "warp OR weft OR reed OR")
    follow(tab, "More from this site (3 in all)")
    expect(shown(tab)).to_have_text(["big.test"] * 3)
    monkeypatch.setattr("zfse.web.views.search.VISITOR_DEPTH", 10)
    search(tab, server, "loom")
    expect(tab.locator(".end")).to_contain_text("Only the first 10 results")


def test_feeds_have_the_right_date_and_number(tab, workspace, server, monkeypatch):
    def feed():
        return ElementTree.fromstring(tab.request.get(f"{server.url}/feed.atom?q=loom").text())

    assert feed().findtext("{*}updated") >= time.strftime("%Y-%m-%dT%H:%M", time.gmtime(time.time() - 300))
    for name in "abcde":
        pages = {f"https://{name}.test/{path}": site(f"{name} {path}", f"loom {name} {path}") for path in ("", "more")}
        workspace.add_pages(pages | {f"https://{name}-mirror.test/": pages[f"https://{name}.test/"]})
    monkeypatch.setattr("zfse.web.views.feed.ENTRIES", 5)
    assert len({entry.findtext("{*}id") for entry in feed().findall("{*}entry")}) == 5
