import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.web.sample import GARDENS, HOSTILE, site

ATOM = {"": "http://www.w3.org/2005/Atom"}


def sites(answer):
    return answer.texts(".result .site-link bdi")


def test_a_result_has_a_link_a_highlighted_snippet_and_its_reasons(sample):
    answer = sample.get("/search", q="bookbinding")
    assert sites(answer) == ["bücher.test"]
    assert answer.link("Old books") == "https://xn--bcher-kva.test/"
    assert answer.texts(".result mark") == ["Bookbinding"]
    assert {"Matching words", "Score"} <= set(answer.texts(".result details th"))


def test_the_home_page_searches_too(sample):
    assert sample.get("/").texts(".home > p")[0].startswith("Search 31 sites")
    assert sites(sample.get("/", q="bookbinding")) == ["bücher.test"]


def test_paging_shows_each_result_once(sample):
    answer = sample.get("/search", q="title:garden")
    seen = sites(answer)
    while answer.all("a[rel=next]"):
        answer = sample.get(answer.link("Next"))
        seen += sites(answer)
    assert sorted(seen) == GARDENS
    assert sites(sample.get(answer.link("Previous"))) == seen[10:20]
    assert sample.get("/search", q="title:garden", page=9).texts(".empty h2") == ["There are no more results"]


@pytest.mark.parametrize(
    ("query", "chip", "left"),
    [
        ("tomato", "German", {"garten.example"}),
        ("kompost OR bookbinding", ".example", {"garten.example"}),
        ("loom", "Small web only", {"anna.test", "meet.test"}),
    ],
)
def test_one_click_sets_a_filter_and_another_removes_it(sample, query, chip, left):
    before = sample.get("/search", q=query)
    filtered = sample.get(before.link(chip))
    assert set(sites(filtered)) == left != set(sites(before))
    assert sites(sample.get(filtered.link("Remove the filter"))) == sites(before)


def test_a_language_replaces_the_one_before(sample):
    answer = sample.get(sample.get("/search", q='LANG:de "the tomato"').link("English"))
    assert answer.all(".box input")[0].attributes["value"] == '"the tomato" lang:en'


def test_a_misspelling_gets_a_suggestion(sample):
    answer = sample.get("/search", q="bookbindng")
    assert answer.texts(".empty h2") == ["Nothing found"]
    assert sites(sample.get(answer.all(".suggestion a")[0].attributes["href"])) == ["bücher.test"]


def test_related_results_stand_under_a_divider(sample):
    answer = sample.get("/search", q="weaving synthesizers")
    assert answer.texts("h2.unseen + ol .site-link bdi") == ["meet.test"]
    assert "bert.test" in answer.texts("h2.divider + ol .site-link bdi")
    assert sample.found("weaving synthesizers", exact=1) == ["meet.test"]


def test_a_malformed_query_is_explained_and_stays_in_the_box(sample):
    answer = sample.get("/search", q="loom lang:12345")
    assert answer.status == 400
    assert "lang:12345" in answer.texts("[role=alert]")[0]
    assert answer.all(".box input")[0].attributes["value"] == "loom lang:12345"


def test_every_example_of_the_syntax_help_works(sample):
    links = [node.attributes["href"] for node in sample.get("/help").all(".syntax a")]
    assert len(links) > 15
    assert [link for link in links if sample.get(link).status != 200] == []


def test_surprise_leads_to_an_indexed_page(sample, server):
    assert sample.get("/surprise").headers["Location"].startswith("https://")
    assert server.get("/surprise").headers["Location"] == "/"


@pytest.mark.parametrize("path", ["/search?q=evil", "/site/evil.test"])
def test_crawled_text_stays_text(sample, path):
    answer = sample.get(path)
    assert f"evil {HOSTILE}" in answer.texts("main a")
    assert not answer.all("main script, main img")
    assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")


@pytest.mark.parametrize("path", ["/search?q=title:shy", "/site/shy.test", "/feed.atom?q=title:shy"])
def test_nosnippet_is_honoured(sample, path):
    text = sample.get(path).text
    assert "Shy" in text and "marmalade" not in text


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([HOSTILE, "OR", "(", '"', "\0", "\x1b", "lang:", "lang:en", "loom", "%"]) | st.text()))
def test_no_query_breaks_a_page_or_a_feed(sample, pieces):
    page, feed = (sample.get(path, q=" ".join(pieces)[:300]) for path in ("/search", "/feed.atom"))
    assert page.status in (200, 400) and not page.all("body script, img[onerror]")
    assert feed.status == 400 or ElementTree.fromstring(feed.text).tag.endswith("feed")


def test_the_api_gives_the_objects_of_output_txt(workspace, server):
    workspace.add_pages({f"https://{name}.test/": site(name, "loom " * n) for n, name in enumerate("abc", 1)})
    assert server.request("POST", "/v1/ranker/query", '{"user_query": "loom"}').json == {"success": True}
    lines = [json.loads(line) for line in workspace.paths.output.read_text().splitlines()]
    assert len(lines) == 3
    assert server.get("/api/search", q="loom").json["results"] == lines
    assert server.get("/api/search", q="loom", limit=1, offset=1).json["results"] == lines[1:2]


@pytest.mark.parametrize(
    "asked", ["", "q=a&limit=-1", "q=a&limit=x", "q=a&limit=²", "q=a&limit=1001", f"q=a&offset={'9' * 5000}"]
)
def test_the_api_refuses_bad_parameters_in_json(sample, asked):
    answer = sample.get(f"/api/search?{asked.replace('²', '%C2%B2')}")
    assert answer.status == 400 and answer.json["error"]


@pytest.mark.parametrize("body", [b"", b"[]", b'{"user_query": 1}', b'{"user_query": "\xff"}', b"[" * 100_000])
def test_the_ranker_endpoint_refuses_bad_bodies(sample, body):
    answer = sample.request("POST", "/v1/ranker/query", body)
    assert (answer.status, answer.json["success"]) == (400, False)


def test_a_feed_lists_new_sites_once_each_and_newest_first(workspace, server):
    ages = {"old.test": 40, "week.test": 6, "today.test": 0, "founding.test": None}
    texts = dict(zip(ages, ["mmorpg guilds", "mmorpg maps", "mmorpg lore", "mmorpg music"], strict=True))
    pages = {f"https://{name}/{path}": site(name + path, texts[name]) for name in ages for path in ("", "about")}
    with workspace.store() as store:
        workspace.add_pages(pages | {"https://other.test/": site("Other")})
        for name, days in ages.items():
            new_at = 0 if days is None else int(time.time()) - days * 86_400
            store.execute("UPDATE sites SET new_at = ? WHERE name = ?", (new_at, name))
        store.execute("INSERT INTO changed SELECT id FROM pages")
    workspace.add_pages({})

    def links(query):
        feed = ElementTree.fromstring(server.get("/feed.atom", q=query).text)
        return [link.get("href").split("/")[2] for link in feed.findall("entry/link[@rel='alternate']", ATOM)]

    assert links("mmorpg") == ["today.test", "week.test"]
    assert links("mmorpg new:1y") == ["today.test", "week.test", "old.test"]
    assert set(links("")) == {"other.test", "today.test", "week.test"}


def test_a_feed_keeps_hostile_text_as_text(sample):
    answer = sample.get(sample.get("/search", q="evil").link("Follow this search"))
    assert answer.headers.get_content_type() == "application/atom+xml"
    assert ElementTree.fromstring(answer.text).findtext("entry/title", namespaces=ATOM) == f"evil {HOSTILE}"


def test_new_pages_rebuilt_indexes_and_changed_rankers_need_no_restart(workspace, server):
    assert server.get("/search", q="loom").texts("main h2") == ["Nothing is indexed yet"]
    workspace.add_pages({"https://a.test/": site("Loom", "loom"), "https://b.test/": site("B", "loom")})
    assert server.found("loom") == ["a.test", "b.test"]
    workspace.plugin("@ranker\ndef last(found, query):\n    return [c.document.site == 'b.test' for c in found]")
    workspace.configure('[[Rankers]]\ntype = "plugin.last"')
    assert server.found("loom") == ["b.test", "a.test"]
    workspace.purge()
    workspace.add_pages({"https://c.test/": site("C", "loom")})
    assert server.found("loom") == ["c.test"]


def test_a_slow_query_does_not_hold_up_the_others_and_a_flood_is_turned_away(workspace, server, monkeypatch):
    gate = threading.Barrier(2, timeout=20)
    monkeypatch.setattr(threading, "gate", gate, raising=False)
    workspace.add_pages({"https://a.test/": site("A", "slow quick")})
    workspace.plugin("""
        import threading

        first = threading.Lock()

        @ranker
        def stall(found, query):
            if query.text == "slow" and first.acquire(blocking=False):
                threading.gate.wait()
                threading.gate.wait()
            return [1] * len(found)
    """)
    workspace.configure('[[Rankers]]\ntype = "plugin.stall"')
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.found, "slow")
        gate.wait()
        assert server.found("quick") == ["a.test"] and not slow.done()
        monkeypatch.setattr("zfse.web.workers._MOST_JOBS", 1)
        assert server.get("/search", q="quick").status == 503
        gate.wait()
        assert slow.result() == ["a.test"]


def test_a_failing_plugin_is_named_only_to_the_owner(workspace, server):
    workspace.add_pages({"https://a.test/": site("A", "loom")})
    workspace.plugin("@ranker\ndef broken(found, query):\n    raise KeyError('hush')")
    workspace.configure('[[Rankers]]\ntype = "plugin.broken"')
    visitor, owner = (client.get("/search", q="loom") for client in (server, server.owner))
    assert visitor.status == owner.status == 503
    assert "hush" not in visitor.text and "mine.py" in owner.text
