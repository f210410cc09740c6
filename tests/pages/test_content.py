from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.pages.text import MAX_TEXT

POST = Path(__file__).with_name("samples").joinpath("post.html").read_text()
SENTENCE = "We spent the winter rebuilding a wooden dinghy in a shed that was a little too short for it."


def paragraphs(count):
    return "".join(f"<p>{SENTENCE} That was week {n}, and the stove had gone out again.</p>" for n in range(count))


def test_content_is_the_article_without_what_surrounds_it(read):
    page = read(POST)
    assert "Green oak bends" in page.content and "Have every clamp open" in page.content
    for words in ("About", "Share", "Ash works as well", "A friend's canoe", "Legal"):
        assert words in page.text and words not in page.content
    assert page.text.startswith(page.content)


def test_content_is_found_in_markup_without_names(read):
    menu = "".join(f"<a href=/{n}>Section {n}</a><br>" for n in range(12))
    page = read(
        f"<table><tr><td>{menu}<td>{paragraphs(5)}<tr><td>Copyright 1999. <a href=/me>Write</a></table>", home=False
    )
    assert page.content.startswith(SENTENCE) and page.content.endswith("week 4, and the stove had gone out again.")
    assert "Section 11" in page.text and page.summary.startswith(SENTENCE)


def test_all_of_a_home_page_but_its_menus_is_content(read):
    page = read(f"<nav>Menu</nav><div class=promo><a href=/a>Boats for hire</a></div>{paragraphs(5)}")
    assert page.content.startswith("Boats for hire") and page.text == f"{page.content} Menu"


def test_parts_that_react_streams_in_are_content(read):
    assert SENTENCE in read(f'<div id=app>Loading</div><div hidden id="S:1">{paragraphs(4)}</div>', home=False).content


@pytest.mark.parametrize("count", [1_000, 2_000])
def test_long_article_is_kept_up_to_the_limit(read, count):
    page = read(f"<nav>Menu</nav><article>{paragraphs(count)}</article>")
    assert "week 999," in page.content and page.text.startswith(page.content) and len(page.text) <= MAX_TEXT


def test_marked_passages_are_indexed_but_unquotable(read):
    page = read(
        f"<p data-nosnippet>{SENTENCE}<p>The code is <span data-nosnippet>4<b>7</b>11</span>, as everybody in the"
        " village has known for years.<footer><div DATA-NOSNIPPET>Call <i data-nosnippet>Kim</i></div></footer>"
    )
    assert page.unquotable == (SENTENCE, "4711", "Call Kim") and not page.nosnippet
    assert all(passage in page.text for passage in page.unquotable)


def test_page_that_withholds_countless_passages_gets_no_snippet(read):
    page = read("".join(f"<p data-nosnippet>Line {n}" for n in range(500)))
    assert page.nosnippet and not page.unquotable


PIECES = [
    SENTENCE,
    "<h2>Week",
    "</h2>",
    "<p>",
    "<nav>",
    "</nav>",
    "<main>",
    "</main>",
    "<a href=/>x</a>",
    "\xad",
    "</div>",
]
PIECES += ["<div class=comments>", "<div data-nosnippet>", "<span data-nosnippet>", "</span>", "<pre>", "<body hidden>"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, paragraphs(2)]), max_size=25), st.booleans())
def test_text_begins_with_the_content_and_holds_everything_once(read, pieces, home):
    markup = " ".join(pieces)
    page = read(markup, home=home)
    assert page.text.startswith(page.content) and page.text.count(SENTENCE) == markup.count(SENTENCE)
    assert all(line in page.text for passage in page.unquotable for line in passage.split("\n"))
