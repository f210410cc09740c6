import pytest
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("H<sub>2</sub>O at Sun<span>rise</span>", "H2O at Sunrise"),
        ("<span class=red>Sun</span><span class=gold><span>rise</span></span>", "Sunrise"),
        ("<span>H</span><span>E</span><span>Y</span> <span class=initial>O</span>nce", "HEY Once"),
        ("un<a href=/>likely</a> (<a href=/>really</a>)", "unlikely (really)"),
        ("the 1<sup>st</sup> of 5 m<sup>2</sup>, not 10<sup>3</sup>", "the 1st of 5 m2, not 10 3"),
        (
            "oak<sup>1</sup>and ash<sup><a href=#n>2</a></sup>or elm<a href=#n><sup>3</sup></a>",
            "oak 1 and ash 2 or elm 3",
        ),
        ('<span style="display: block">price</span>free', "price free"),
        ('<b style="display:block">Price</b>Free', "Price Free"),
        ("<style>.a,.term{color:red;display:block}</style><span class=term>price</span>free", "price free"),
        ("<style>dd em{display:block}</style><dd><em>price</em>free</dd><p><em>care</em>free", "price free carefree"),
        ("<style>.term{display:inline-block}</style><span class=term>care</span>free", "carefree"),
        ("<label>name</label>kim <span class=badge>new</span>boats", "name kim new boats"),
        ("<span class=topic>oak</span><span class=topic>ash</span>", "oak ash"),
        ("<span>12</span>comments", "12 comments"),
        ('<i class="material-icons">home</i>start <span class="material-symbols-outlined">mail</span>', "start"),
        ('<i class="icon">search</i>boats', "search boats"),
        ("<p>story<footer>H<sub>2</sub>O at Sun<span>rise</span></footer>", "story H2O at Sunrise"),
    ],
)
def test_words_are_those_that_a_reader_sees(read, markup, text):
    assert read(markup).text == text


def test_titles_and_labels_have_whole_words_too(read):
    page = read("<h1>H<sub>2</sub>O</h1><a href=/a><i class=material-icons>sunny</i>Sun<span>rise</span></a>")
    assert (page.title, page.links[0].text) == ("H2O", "Sunrise")


def test_declarative_shadow_dom_is_read_with_its_slots_filled(read):
    page = read(
        "<x-card><template shadowrootmode=open><p>Ribs of <slot>wood</slot> by <slot name=who>us</slot>"
        "<p><slot name=price>Ask</slot><script>hidden()</script>"
        "<x-link><template shadowrootmode=closed><a href=/order>Order</a></template></x-link>"
        "</template><b slot=who>Kim</b>oak</x-card><template><p>unused</template>"
    )
    assert page.text == "Ribs of oak by Kim Ask Order" and page.links[0].url == "https://site.test/order"


def test_noframes_is_read_unless_it_only_apologises(read):
    frames = "<frameset><frame src=a.htm><noframes><body>{}</body></noframes></frameset>"
    page = read(frames.format("<p>My <a href=b.htm>ferrets</a><script>x()</script>"))
    assert page.text == "My ferrets" and {link.url[-5:] for link in page.links} == {"a.htm", "b.htm"}
    for notice in ("Your browser does not support frames.", "<a href=a.htm>click here</a>", "Nie obsługuje ramek."):
        assert read(frames.format(notice)).text == ""


def test_xhtml_closes_its_own_elements(read):
    page = read(
        '<html xmlns="http://www.w3.org/1999/xhtml"><head><title/><script src="/a.js"/><style/></head>'
        "<body><p>One<br/>two <textarea/><![CDATA[a < b]]></p></body></html>",
        content_type="application/xhtml+xml",
    )
    assert (page.text, page.scripts) == ("One two a < b", 1) and page.html.css_first("p")


PIECES = (
    "<span>|</span>|<b class=x>|</b>|<sup>|</sup>|<a href=/>|</a>|<p>|<nav>|</nav>|<slot>|<slot name=a>|<i slot=a>"
    "|<template shadowrootmode=open>|</template>|<div>|</div>|<style>.x{display:block}</style>|<noframes>|q|Q|7|.| "
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=20))
def test_joining_words_neither_loses_nor_repeats_a_letter(read, pieces):
    markup = "".join(pieces)
    text = read(markup).text
    assert text.count("Q") <= markup.count("Q")
    if "<template" not in markup and "<noframes" not in markup:
        assert text.count("Q") == markup.count("Q")
