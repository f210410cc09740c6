"""What results show of a page, and what the page may withhold."""

import json
import random

import pytest

from tests.search.shelf import doc
from tests.support.workspace import page
from zfse.search.query import parse
from zfse.search.snippets import marked, snippet

FILLER = "Some plain filler stands here. "
STORY = "Amber is the hardened resin of ancient trees, and washes up on Baltic beaches after storms. " * 3


def shown(pieces):
    return "".join(f"[{text}]" if highlighted else text for text, highlighted in pieces)


@pytest.mark.parametrize(
    ("lang", "text", "query", "expected"),
    [
        ("de", "Alte Bücher kaufen", "buch", "Alte [Bücher] kaufen"),
        ("ru", "Жизнь Города сегодня", "город", "Жизнь [Города] сегодня"),
        ("pt", "Mais informações aqui", "informação", "Mais [informações] aqui"),
        ("ar", "زرت المكتبة أمس", "مكتبة", "زرت [المكتبة] أمس"),
        ("pl", "Miasto ŁÓDŹ zaprasza", "lodz", "Miasto [ŁÓDŹ] zaprasza"),
        ("en", "A Hi-Fi shop", "hifi", "A [Hi-Fi] shop"),
        ("en", "A hifi shop", "hi-fi", "A [hifi] shop"),
        ("en", "By O’Brien, B.Sc.", "obrien bsc", "By [O’Brien], [B.Sc]."),
        ("en", "Over 5,000 seahorses", "5000 sea horse", "Over [5,000] [seahorses]"),
        ("en", "Two sea horses", "seahorse", "Two [sea horses]"),
        ("en", "Charles’s skies", "charles sky", "[Charles’s] [skies]"),
        ("en", "ASP.NET and a net", ".net", "ASP[.NET] and a net"),
        ("en", "A party for art", "art", "A party for [art]"),
        ("en", "The end of the game", '"the game"', "The end of [the game]"),
        ("ja", "東京とPython入門", "python 入門", "東京と[Python][入門]"),
    ],
)
@pytest.mark.parametrize("before", [0, 20, 2_000])
def test_every_spelling_that_matches_is_highlighted(lang, text, query, expected, before):
    document = doc("a.test", "Title", f"{FILLER * before}{text}\n{FILLER * 9}", lang=lang)
    assert expected in shown(snippet(document, parse(query)))
    assert shown(marked(text, parse(query), lang)) == expected


@pytest.mark.parametrize("before", [40, 4_000])
def test_the_passage_is_where_the_terms_meet(before):
    document = doc("a.test", "Title", f"{'Amber is here again. ' * before}An amber flute. {FILLER * 20}")
    assert "An [amber] [flute]." in shown(snippet(document, parse("amber flute")))


def test_a_snippet_is_a_piece_of_the_text_within_the_limit():
    chance = random.Random(1)
    words = ["amber", "Birch", "café", "東京", "C++", "hi-fi", "a.", "ß", "x" * 70]
    for _ in range(300):
        text = " ".join(chance.choices(words, k=chance.choice([1, 30, 900])))
        limit = chance.choice([0, 1, 2, 10, 50, 500])
        pieces = snippet(doc("a.test", "", text, max_snippet=limit), parse(" ".join(chance.sample(words, 2))))
        whole = "".join(piece for piece, _ in pieces)
        assert whole.strip("… ") in text and 0 < len(whole) <= (limit or 210)


def test_menus_are_searched_but_not_quoted(workspace):
    menu = "<nav><a href=/a>Shop</a> <a href=/b>Basket</a></nav>"
    workspace.add_pages({"https://a.test/": f"<title>Resin</title>{menu}<main><p>{STORY}</p></main>"})
    (result,) = workspace.search("basket")
    assert shown(result.snippet).startswith("Amber is") and "Basket" not in shown(result.snippet)


def everything_shown(workspace, query):
    (result,) = workspace.search(query)
    (exported,) = workspace.export()
    return [shown(result.snippet), result.as_json()["description"], exported["description"]]


def test_nothing_shows_what_a_page_withholds(workspace):
    secret = "The flute lies under the third stone from the old lighthouse, wrapped in oilcloth. " * 4
    body = f"<p data-nosnippet>{secret}</p><p>Adam says: <span data-nosnippet>Ad</span> {STORY}</p>"
    head = f'<meta name=description content="Psst. {secret[:50]}...">'
    workspace.add_pages({"https://a.test/": f"<title>Resin</title>{head}<main>{body}</main>"})
    assert "flute" not in json.dumps(everything_shown(workspace, "flute"))
    assert "Adam says: … [Amber] is" in everything_shown(workspace, "amber")[0]


@pytest.mark.parametrize(("rule", "most"), [("nosnippet", 0), ("max-snippet:0", 0), ("max-snippet:40", 40)])
def test_nothing_shows_more_than_a_page_allows(workspace, rule, most):
    workspace.add_pages({"https://a.test/": page("Resin", STORY, head=f'<meta name=robots content="{rule}">')})
    texts = [text.replace("[", "").replace("]", "") for text in everything_shown(workspace, "storms")]
    assert all(most // 2 <= len(text) <= most for text in texts), texts
