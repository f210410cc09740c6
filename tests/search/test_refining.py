import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from zfse import UsageError
from zfse.search.hints import likely_meaning
from zfse.search.query import parse
from zfse.search.refining import Conditions
from zfse.search.tree import all_of

PIECES = [
    "news",
    "c++",
    "OR",
    "AND",
    "NOT",
    "|",
    "&&",
    "-",
    "(",
    ")",
    '"',
    "“",
    "title:",
    "tld:dev",
    "where:css<5",
    "*",
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(["", " ", " "])), min_size=1, max_size=8))
def test_a_filter_only_narrows_a_query(pieces):
    query = "".join(piece + gap for piece, gap in pieces)
    try:
        before = parse(query)
    except UsageError:
        assume(False)
    assume(before.terms)
    refined = parse(Conditions.of(query).refined(add="lang:de"))
    assert meaning(refined.root) == meaning(all_of([before.root, parse("lang:de").root]))


def meaning(node):
    """Without how its words were typed."""
    if hasattr(node, "tokens"):
        return node.tokens, node.prefix, node.title
    parts = getattr(node, "parts", [node.part] if hasattr(node, "part") else None)
    return node if parts is None else (type(node), frozenset(map(meaning, parts)))


@pytest.mark.parametrize(
    ("query", "without"),
    [
        ("a AND LANG:de b", "a b"),
        ("(lang:de) -c", "-c"),
        ("a OR lang:de", "a OR lang:de"),
        ('"x lang:de y"', '"x lang:de y"'),
    ],
)
def test_only_a_condition_on_the_whole_query_is_removed(query, without):
    assert Conditions.of(query).refined(remove=("lang:de",)) == without


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("manga lang:jp", "manga lang:ja"),
        ("-lang:CN tea", "-lang:zh tea"),
        ("Language: Deutsch brot", "lang:de brot"),
        ("lang=fr", "lang:fr"),
        ("domain:example.org", "site:example.org"),
        ("stie:example.org", "site:example.org"),
        ('games —casino –"free spins"', 'games -casino -"free spins"'),
        *[
            (fine, None)
            for fine in ("lang:en-GB", "lang:haw", "1914–1918 – a war", '"a –b"', "std::vector", "https://a.test")
        ],
        *[(fine, None) for fine in ("like: this", "title:x intitle:y", "git push --force", "note:this", "like:cats")],
    ],
)
def test_likely_meaning(typed, meant):
    assert likely_meaning(typed) == meant
