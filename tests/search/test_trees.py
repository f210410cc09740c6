"""Random query trees, typed out and searched for, against the most naive evaluator and scorer."""

import operator
import random
from collections import Counter
from contextlib import closing

import pytest

from tests.search import reference
from tests.search.shelf import doc
from zfse.search import matching
from zfse.search.fulltext import blocks, matches, merging, nearness, pairs
from zfse.search.indexes import Indexes
from zfse.search.query import parse
from zfse.search.spelling import respelled
from zfse.store import documents, graph_ranks

WORDS = ["amber", "ambit", "birch", "cedar", "delta", "ember", "fjord", "the", "東", "京"]
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
NUMBERS = [-300, -1.5, 0, 0.1, 1, 100, 101, 5000, 5001, 123456789]


def random_page(chance, number):
    def words(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(0, most)))

    return doc(
        f"s{number}.{chance.choice(['dev', 'org'])}",
        words(3),
        f"{words(6)} n{number}",
        description=words(2),
        lang=chance.choice(["en", "de", ""]),
        traits=tuple(chance.sample(["ads", "shop"], chance.randint(0, 2))),
        scripts=chance.choice([0, 0, 1]),
        js_bytes=chance.choice([0, 100, 5000]),
        fields={"size": chance.choice(NUMBERS)} if chance.random() < 0.8 else {},
    )


def random_leaf(chance):
    word, other = chance.choices(WORDS, k=2)
    sign, number, size = chance.choice(list(SIGNS)), chance.choice(NUMBERS), chance.choice([0, 100, 4000])

    def says(page, phrase):
        return any(phrase in f" {field} " for field in (page.title, page.description, page.text))

    return chance.choice(
        [
            *[(word, lambda page: says(page, f" {word} "))] * 5,
            (f'"{word} {other}"', lambda page: says(page, f" {word} {other} ")),
            ("amb*", lambda page: says(page, " amb")),
            (f"title:{word}", lambda page: word in page.title.split()),
            ("tld:dev", lambda page: page.site.endswith(".dev")),
            ("site:s3.org", lambda page: page.site == "s3.org"),
            ("lang:en", lambda page: page.lang == "en"),
            ("is:ads", lambda page: "ads" in page.traits),
            (
                f"where:size {sign} {number}",
                lambda page: "size" in page.fields and SIGNS[sign](page.fields["size"], number),
            ),
            (f"where:js{sign}{size}", lambda page: SIGNS[sign](float("inf") if page.scripts else page.js_bytes, size)),
        ]
    )


def random_tree(chance, depth):
    """A query as text, and as a test of a page."""
    if not depth or chance.random() < 0.2:
        return random_leaf(chance)
    joint = chance.choice([" ", " AND ", " OR ", " OR ", "-"])
    texts, tests = zip(*(random_tree(chance, depth - 1) for _ in range(chance.randint(2, 3))), strict=True)
    if joint == "-":
        return f"-({texts[0]})", lambda page: not tests[0](page)
    combine = any if joint == " OR " else all
    return f"({joint.join(texts)})", lambda page: combine(test(page) for test in tests)


def test_random_trees_match_a_naive_evaluator(shelf):
    chance = random.Random(1)
    pages = [random_page(chance, number) for number in range(50)]
    shelf.add(*pages)
    for _ in range(200):
        query, test = random_tree(chance, chance.randint(0, 4))
        expected = sorted(page.site for page in pages if test(page))
        assert shelf.exact(query) == expected, query
        root = parse(query).root
        assert sorted(page.site for page in pages if matching.matches(root, page)) == expected, query


SPELLED = [*WORDS, "Bücher", "Buch", "games", "gaming", "Hi-Fi", "hifi", "sea", "horse", "seahorse", "it's", "of"]
RANKERS = """
    [[Rankers]]
    type = "builtin.indexer_ranker"
    [[Rankers]]
    type = "builtin.pagerank_ranker"
    weight = 0.2
    [[Rankers]]
    type = "builtin.trait_ranker"
    weight = 0.05
    traits = { ads = -1 }
"""


def ranked_page(chance, number):
    def words(most):
        return " ".join(chance.choices(SPELLED, range(len(SPELLED), 0, -1), k=chance.randint(0, most)))

    page = random_page(chance, number)
    content = f"{words(chance.choice([8, 40, 700]))} n{number}\n"
    page.text, page.content_end = content + words(6), len(content)
    page.title, page.anchors = f"{words(3)} {chance.random()}", words(2) or "link"
    page.site, page.url = f"s{number}.org", f"https://s{number}.org/"
    page.in_links, page.pagerank = 1, chance.choice([0.5, 1, 30])
    return page


def ranked_query(chance):
    words = chance.choices(SPELLED, k=chance.randint(1, 4))
    phrase, (tree, _) = f'"{" ".join(words)}"', random_tree(chance, 2)
    return chance.choice([" ".join(words), phrase, f'"{words[0]} gam*"', f"title:{phrase}", tree, f"{words[0]} {tree}"])


@pytest.mark.parametrize("seed", [1, 2])
def test_the_order_is_that_of_scoring_every_page_through_updates_and_deletions(shelf, workspace, monkeypatch, seed):
    # These few pages then take several segments, blocks, merges and steps of ordering, and have pairs.
    small = {(merging, "MOST_ROWS"): 25, (merging, "_STEP"): 400, (blocks, "_BLOCK"): 16, (pairs, "LEAST_USES"): 60}
    for (module, name), value in (
        small | {(blocks, "_PART"): 4, (nearness, "BEST"): 1_000, (matches, "_FIRST"): 2}
    ).items():
        monkeypatch.setattr(module, name, value)
    chance = random.Random(seed)
    workspace.configure(RANKERS)
    for turn in range(5):
        shelf.add(*(ranked_page(chance, number) for number in chance.sample(range(70), chance.choice([3, 12, 24]))))
        with workspace.store() as store, closing(Indexes(workspace.config, store)) as indexes:
            store.execute("UPDATE pages SET gone = 1 WHERE id % 9 = ?", (turn,))
            ranks = [(node, 0, chance.random() * 9) for (node,) in store.execute("SELECT id FROM site_nodes")]
            graph_ranks.save(store, "site", 1, (0, 0), ranks)
            indexes.catch_up()
            pages = list(documents.every(store))
        index = reference.Index(pages)
        for query in (ranked_query(chance) for _ in range(16)):
            relevance = index.scores(parse(query))
            best = max(relevance.values(), default=0) or 1
            found = [page for page in pages if page.id in relevance]
            assert found == [page for page in pages if matching.matches(respelled(parse(query).root), page)], query
            expected = {
                page.id: (
                    (relevance[page.id] / best if any(relevance.values()) else 1)
                    + 0.2 * page.pagerank / (page.pagerank + 4)
                    + 0.05 * ("ads" not in page.traits)
                )
                / 1.25
                for page in found
            }
            results = workspace.search(query, limit=100, exact=True)
            assert {r.document.id: r.score for r in results} == pytest.approx(expected, abs=1e-4), query
            assert [r.score for r in results] == pytest.approx(sorted(expected.values())[::-1], abs=1e-4), query
            assert results.total == workspace.count(query) == len(found)
            assert results.facets["is"].get("smallweb", 0) == workspace.count(f"({query}) is:smallweb")
            assert results.facets["lang"] == Counter(page.lang for page in found if page.lang)
            assert results.facets["is"].get("shop", 0) == sum("shop" in page.traits for page in found)


def test_the_deepest_nesting_allowed_works(shelf):
    shelf.add(doc("a.test", "amber"), doc("b.test", "birch"))
    query = "amber"
    for level in range(20):
        query = f"(w{level} OR {query})" if level % 2 else f"(-w{level} tld:test {query})"
    assert shelf.exact(query) == ["a.test"]
