"""Random query trees, typed out and searched for, against the most naive evaluator."""

import operator
import random

from tests.search.shelf import doc
from zfse.search import matching
from zfse.search.query import parse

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


def test_the_deepest_nesting_allowed_works(shelf):
    shelf.add(doc("a.test", "amber"), doc("b.test", "birch"))
    query = "amber"
    for level in range(20):
        query = f"(w{level} OR {query})" if level % 2 else f"(-w{level} tld:test {query})"
    assert shelf.exact(query) == ["a.test"]
