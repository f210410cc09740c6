"""What makes parsing slow is depth, attributes and copied elements, so those are what the tests bound."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zfse.pages.outline import ancestors


def numbered(template, count):
    return "".join(template.replace("#", str(n)) for n in range(count))


HOSTILE = {
    "nesting": "<div>" * 50_000,
    "stray end tags": "<span>" * 20_000 + "</x>" * 20_000,
    "options": "<select>" + "<option>x" * 25_000 + "</select>",
    "tables": "<table><tr><td>" * 15_000,
    "misnested formatting": "<b><div></b>" * 20_000,
    "reopened formatting": "<p>" + numbered("<b id=#>", 2_000) + "<p>x" * 2_000,
    "reopened long link": f'<p><a title="{"x" * 200_000}" href="/a">' + "<p>x" * 4_000,
    "reopened crowded link": f"<p><a {numbered('a# ', 500)}>" + "<p>x" * 4_000,
    "attributes": f"<div {numbered('a# ', 40_000)}>",
    "attributes with brackets": "<div " + numbered('a#=">" ', 20_000) + ">",
    "attributes on bodies": numbered(f"<body {numbered('a#_@ ', 30)}></body>".replace("@", "#"), 900),
    "markup in foreign styles": "<svg><style>" + "<g>" * 50_000 + "</style></svg>",
}


@pytest.mark.parametrize("markup", HOSTILE.values(), ids=HOSTILE)
def test_hostile_markup_is_tamed_and_its_text_kept(read, markup):
    page = read(f"<title>Kept</title><h1>Before</h1><script>if (a<b) hidden()</script>{markup}<a href=/z>After</a>")
    assert page.title == "Kept" and page.text.startswith("Before") and "hidden" not in page.text
    assert "After" in page.text and page.links[-1].url == "https://site.test/z"
    elements = page.html.css("*")
    assert len(elements) < 60_000 and len(page.html.html) < 2_000_000
    assert max(len(node.attributes) for node in elements) < 100
    assert max(len(ancestors(node)) for node in elements[::200]) < 200


def test_long_ordinary_page_keeps_its_structure(read):
    rows = numbered("<tr><td><a href=/#>row <b>#</b></a><td>cell", 2_000)
    page = read(f"<nav>menu</nav><table>{rows}</table><footer><a href=/legal>legal</a></footer>")
    assert page.text.startswith("row 0 cell\nrow 1 cell") and len(page.html.css("tr")) == 2_000


PIECES = "<p>|</p>|<div>|</div>|<li>|<br>|<h2>|</h2>| one | two | a < b |&amp; |<!-- <p> c -->|<i title='>'> it </i>"


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=40))
def test_taming_keeps_the_text_of_the_rest(read, pieces):
    markup = "".join(pieces)
    assert read(f"{markup}<hr {numbered('a# ', 1_500)}>").text == read(markup).text


def test_a_template_within_a_drawing_is_no_shadow_tree(read):
    assert read("<p>Boats</p><svg><template shadowrootmode=open>oars</template></svg>").text == "Boats"
