"""The order of results, and how they are shown."""

import json
import random
import time

import pytest

from tests.search.shelf import doc
from zfse import ZfseError
from zfse.search import engine

RANKERS = '[[Rankers]]\ntype = "builtin.indexer_ranker"\n[[Rankers]]\ntype = "builtin.{}"\n{}'


def marked(result):
    return "".join(f"[{text}]" if highlighted else text for text, highlighted in result.snippet)


def test_related_pages_follow_exact_ones_and_obey_the_conditions(shelf, workspace):
    shelf.add(
        doc("both.dev", "A page", "far down it says amber and later birch " + "filler " * 200),
        doc("one.dev", "Amber amber"),
        doc("spam.dev", "Birch", "casino"),
        doc("one.org", "Birch"),
    )
    results = workspace.search("amber birch -casino tld:dev")
    assert [(r.document.site, r.match) for r in results] == [("both.dev", "exact"), ("one.dev", "related")]
    assert results[0].score >= results[1].score
    assert workspace.found("amber birch", exact=True) == ["both.dev"]
    assert workspace.found('"birch amber"') == []


def test_mirrors_collapse_and_a_site_shows_two_pages(shelf, workspace):
    shelf.add(*(doc(f"copy{n}.test", "Amber", "same") for n in range(3)))
    shelf.add(*(doc(f"big.test/{n}", "Amber", f"page {n}") for n in range(5)))
    assert sorted(site[:3] for site in workspace.found("amber")) == ["big", "big", "cop"]
    assert len(workspace.found("amber tld:test")) == 3
    assert len(workspace.found("amber site:big.test")) == 5


def test_a_sites_own_name_finds_it_first(shelf, workspace):
    shelf.add(
        doc("fan.test", "Blue Moon bluemoon bluemoon.test", "blue moon " * 5, in_links=50, pagerank=90.0),
        doc("bluemoon.test", "Welcome", "filler " * 300),
    )
    for query in ("bluemoon", "Blue Moon", "bluemoon.test", "www.bluemoon.test"):
        assert workspace.found(query) == ["bluemoon.test", "fan.test"], query
    assert workspace.found("bluemoon -filler") == ["fan.test"]


def test_a_word_that_matches_nothing_gets_a_suggestion(shelf, workspace):
    shelf.add(doc("a.test", "Galaxies", "multiplayer games"))
    assert workspace.search("galaxeis tld:test").suggestion == "galaxies tld:test"
    assert workspace.search("nultiplayer games").suggestion == "multiplayer games"
    assert workspace.search("galaxy").suggestion is workspace.search("zzzzzz").suggestion is None


def test_snippets(shelf, workspace):
    long = "start " + "filler " * 100 + "a café for Running C++ people, 東京のラーメン. " + "more " * 100
    shelf.add(doc("a.test", "One", long, description="About cats"), doc("shy.test", "Shy", "secret", nosnippet=True))
    shown = marked(workspace.search("cafe runs c++ 東京 peop*")[0])
    assert "a [café] for [Running] [C++] [people], [東京]のラーメン." in shown
    assert shown.startswith("… filler") and shown.endswith("more …") and len(shown) < 230
    assert marked(workspace.search("cat")[0]) == "About [cats]"
    assert marked(workspace.search("one")[0]) == "About cats"
    assert "[café for Running]" in marked(workspace.search('"cafe for running"')[0])
    shelf.add(doc("blog.test", "The Ledger | Home", "The Ledger\nNews\nOre is up.\nRum is down."))
    assert marked(workspace.search("ore")[0]) == "News · [Ore] is up. Rum is down."
    assert workspace.search("secret")[0].snippet == []


def test_paging_is_stable(shelf, workspace):
    chance = random.Random(1)
    words = ["amber", "birch", "cedar", "delta"]
    shelf.add(
        *(
            doc(
                f"s{n}.test",
                chance.choice(words),
                f"{chance.choices(words, k=4)} {n}",
                in_links=1,
                pagerank=chance.random() * 9,
            )
            for n in range(300)
        )
    )
    whole = workspace.search("amber birch", limit=1_000)
    paged = [workspace.search("amber birch", limit=37, offset=offset) for offset in range(0, len(whole), 37)]
    assert [r.document.id for page in paged for r in page] == [r.document.id for r in whole]
    assert [page.more for page in paged] == [True] * (len(paged) - 1) + [False]
    assert [r.score for r in whole] == sorted((r.score for r in whole), reverse=True)
    assert all(sum(r.shares.values()) == pytest.approx(r.score) for r in whole)


def test_a_ranker_can_lift_the_very_last_match(shelf, workspace):
    shelf.add(*(doc(f"s{n}.test", "Amber", str(n)) for n in range(400)), doc("last.test", "", "amber " + "x " * 500))
    workspace.configure(RANKERS.format("domain_ranker", 'weight = 3\ndomains = { "Last.test" = 1 }'))
    assert workspace.found("amber")[0] == "last.test"


@pytest.mark.parametrize("indexer", ["basic_indexer", "random_indexer"])
def test_a_page_ranker_scores_every_match_in_the_queries_that_it_chooses(shelf, workspace, indexer):
    workspace.plugin("""
        from zfse import page_ranker

        @page_ranker(when=lambda query: "plain" not in query.words)
        def pictures(pages, *, enough: int = 1):
            return (pages.number("images") >= enough) & ~pages.matching("is:ads")
    """)
    config = RANKERS.replace("builtin.{}", "plugin.{}").format("pictures", "weight = 3\nenough = 5")
    workspace.configure(f'[[Indexer]]\ntype = "builtin.{indexer}"\n{config}')
    shelf.add(*(doc(f"s{n}.test", "Amber plain", str(n), fields={"images": n}, traits=("ads",)) for n in range(100)))
    shelf.add(doc("last.test", "", "amber plain " + "x " * 500, fields={"images": 5}))
    best = workspace.search("amber")[0]
    assert (best.document.site, best.shares["plugin.pictures"]) == ("last.test", 0.75)
    assert "plugin.pictures" not in workspace.search("amber plain")[0].shares


def test_a_ranker_of_candidates_can_lift_the_very_last_match_too(shelf, workspace):
    workspace.plugin(
        "@ranker\ndef last(candidates, query):\n    return [c.document.site == 'last.test' for c in candidates]"
    )
    workspace.configure(RANKERS.replace("builtin.{}", "plugin.{}").format("last", "weight = 3"))
    shelf.add(*(doc(f"s{n}.test", "Amber", str(n)) for n in range(400)), doc("last.test", "", "amber " + "x " * 500))
    assert workspace.found("amber")[0] == "last.test"


def test_among_very_many_matches_the_best_and_the_rare_are_found(shelf, workspace):
    shelf.add(*(doc(f"s{n}.test", "Page", f"amber {n}") for n in range(400)))
    shelf.add(doc("late.test", "All about the stone that is called amber"), doc("rare.org", "Page", "amber zircon"))
    found = workspace.found("amber")
    assert found[0] == "late.test"
    assert max(int(site[1:-5]) for site in found[1:] if site[0] == "s") > 200
    assert workspace.found("amber tld:org") == ["rare.org"]
    assert workspace.found("amber OR zircon")[0] == "rare.org"


def test_the_main_content_counts_for_more_than_a_menu(shelf, workspace):
    shelf.add(
        doc("menu.test", "One", "birch trees\namber amber", content_end=12),
        doc("post.test", "Two", "amber stones\nbirch home", content_end=13),
    )
    assert workspace.found("amber") == ["post.test", "menu.test"]


def test_words_that_stand_together_go_first(shelf, workspace):
    texts = ["amber birch x x x x", "birch amber x x x x", "amber x x birch x x", "amber x x x x birch"]
    shelf.add(*(doc(f"s{n}.test", "Page", text) for n, text in enumerate(texts)))
    assert workspace.found("amber birch") == ["s0.test", "s1.test", "s2.test", "s3.test"]


def test_the_spelling_as_typed_goes_first(shelf, workspace):
    shelf.add(doc("one.test", "A page", "a seahorse swims"), doc("two.test", "A page", "a sea horse swims"))
    assert workspace.found("seahorse", exact=True) == ["one.test", "two.test"]
    assert workspace.found("sea horse", exact=True) == ["two.test", "one.test"]
    assert workspace.found("swims -seahorse") == []


def test_a_phrase_is_found_at_the_end_of_a_very_long_page(shelf, workspace):
    shelf.add(
        doc("long.test", "Long", "東" * 70_000 + "京 amber birch"), doc("short.test", "Short", "birch amber 京東")
    )
    assert workspace.found("東京", exact=True) == workspace.found('"amber birch"') == ["long.test"]


@pytest.mark.parametrize("config", ["", '[[Indexer]]\ntype = "builtin.random_indexer"'])
def test_all_exact_matches_are_counted_but_for_blocked_ones(shelf, workspace, config):
    workspace.configure(config)
    shelf.add(*(doc(f"big.dev/{n}", "Amber birch", lang="en-GB", traits=("ads",)) for n in range(30)))
    shelf.add(doc("calm.org", "Amber birch", "Bernstein", lang="de"), doc("related.org", "Amber", lang="fr"))
    results = workspace.search("amber birch", limit=0)
    assert results.total == workspace.count("amber birch") == 31
    assert results.facets == {
        "lang": {"en": 30, "de": 1},
        "tld": {"dev": 30, "org": 1},
        "is": {"ads": 30, "smallweb": 1},
    }
    assert list(workspace.engine.matching_sites("amber birch")) == ["big.dev", "calm.org"]
    assert "31 matches\n    lang:en 30, lang:de 1" in workspace.cli("search", "amber birch").stderr
    workspace.block("big.dev")
    assert (workspace.search("amber birch").total, workspace.search("amber birch").facets["tld"]) == (1, {"org": 1})
    assert list(workspace.engine.matching_sites("amber birch")) == ["calm.org"]
    assert workspace.count("amber birch") == 1
    workspace.unblock("big.dev")
    assert workspace.search("amber birch").total == 31


def test_a_count_includes_the_page_that_the_query_names(shelf, workspace):
    shelf.add(doc("calm.org/notes", "Notes", "Bernstein"), doc("other.org", "Amber"))
    assert workspace.count("https://calm.org/notes") == workspace.search("https://calm.org/notes").total == 1


def test_the_small_web_count_forgives_ads_on_a_blog_but_not_on_a_content_farm(shelf, workspace):
    shelf.add(doc("anna.org", "Amber", "one", traits=("ads", "blog")))
    shelf.add(doc("farm.org", "Amber", "two", traits=("ads", "blog"), flaws=("content_farm",)))
    assert workspace.search("amber").facets["is"]["smallweb"] == workspace.count("amber is:smallweb") == 1


def test_blocked_sites_do_not_leave_the_page_short(shelf, workspace):
    shelf.add(*(doc(f"spam.test/{n}", "Amber", str(n)) for n in range(300)))
    shelf.add(*(doc(f"s{n}.test", "Page", f"amber {n}") for n in range(12)))
    workspace.block("spam.test")
    found = workspace.found("amber")
    assert len(found) == 10 and "spam.test" not in found


@pytest.mark.parametrize(
    ("ranker", "options"),
    [
        ("keyword_ranker", 'keywords = { "Open Sources" = 1 }'),
        ("keyword_ranker", "keywords = { casino = -1 }"),
        ("domain_ranker", "domains = { xyz = -1 }"),
        ("trait_ranker", ""),
        ("trait_ranker", "traits = { scripts = -1 }"),
    ],
)
def test_rankers(shelf, workspace, ranker, options):
    shelf.add(
        doc("loud.xyz", "Amber", "casino", traits=("ads",), scripts=2), doc("calm.org", "Page", "open source amber")
    )
    assert workspace.found("amber") == ["loud.xyz", "calm.org"]
    workspace.configure(RANKERS.format(ranker, options))
    assert workspace.found("amber") == ["calm.org", "loud.xyz"]


def test_similar_sites_by_their_words(shelf, workspace):
    shelf.add(
        doc("a.test", "Sourdough baking", "rye starter and the oven"),
        doc("b.test", "My oven", "a rye sourdough loaf"),
        doc("c.test", "Sailing", "and the sea"),
    )
    assert workspace.found("similar:a.test") == ["b.test"]
    assert workspace.found("similar:a.test -loaf") == []


def test_newest_first(shelf):
    ages = {"old.test": 900, "today.test": 0.2, "week.test": 5, "now.test": 0.001, "days.test": 3}
    shelf.add(*(doc(site, "Amber", site, new_at=int(time.time() - age * 86_400)) for site, age in ages.items()))
    shelf.add(doc("founder.test", "Amber"))
    assert shelf.ranked("amber", newest_first=True) == [*sorted(ages, key=ages.get), "founder.test"]
    assert shelf.ranked("amber new:4d", newest_first=True) == ["now.test", "today.test", "days.test"]


def test_a_query_has_a_time_limit(shelf, workspace, monkeypatch):
    shelf.add(doc("a.test", "Amber"))
    with monkeypatch.context() as patch, pytest.raises(ZfseError, match="was stopped"):
        patch.setattr(engine, "TIME_LIMIT", -1)
        workspace.search("amber")
    assert workspace.found("amber") == ["a.test"]


def test_surprise_never_shows_a_blocked_site(shelf, workspace):
    assert workspace.engine.surprise() is None
    shelf.add(doc("a.test", "A"), doc("b.test", "B"), doc("c.test", "C"))
    workspace.block("c.test")
    assert {workspace.engine.surprise().site for _ in range(40)} == {"a.test", "b.test"}


def test_the_command(shelf, workspace):
    shelf.add(
        doc("a.test", "Amber \x1b[31m birch", fields={"images": 2}, description="Trees"),
        doc("b.test", "Amber"),
        doc("c.test", "Amber php"),
    )
    shown = workspace.cli("search", "amber", "birch", "-php", "--explain").stdout
    assert shown.index("a.test") < shown.index("Related") < shown.index("b.test")
    assert "builtin.basic_indexer" in shown and "\x1b" not in shown and "c.test" not in shown

    workspace.configure(indexer_output_limit=2)
    printed = workspace.cli("search", "amber birch", "--json", "--save").stdout.splitlines()
    assert workspace.paths.output.read_text().splitlines() == printed[:2]
    best = json.loads(printed[0])
    assert best.items() >= {"domainName": "a.test", "description": "Trees", "images": 2, "match": "exact"}.items()
    assert best["normalized_indexer_score"] == 1 and best["indexer_score"] > 0

    refused = workspace.cli("search", "where:js >")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (2, 1)


@pytest.mark.parametrize("query", ["amber", "amber -birch", '"amber ore"'])
def test_a_word_counts_for_more_in_a_shorter_page(shelf, workspace, query):
    lengths = [1, 100, 130, 300, 2_000, 17_000]
    shelf.add(*(doc(f"s{n}.test", "Page", "amber ore " + "x " * length) for n, length in enumerate(lengths)))
    assert workspace.found(query) == [f"s{n}.test" for n in range(len(lengths))]
