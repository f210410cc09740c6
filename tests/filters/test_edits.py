"""What a filter takes out of a page's text is neither indexed nor shown."""

import random

import pytest

from zfse.filters.packed_page import Origin, PackedPage
from zfse.model import Domain, Page
from zfse.quoting import quotable
from zfse.reports import Verdict
from zfse.store.packing import pack_reading

ARTICLE = """<title>Bees</title><nav><a href=/a>Archive of earlier seasons, ask zebulon</a></nav><main>
<h1>Zebulon's bees</h1><p>Write to zebulon about the hives that stand behind the orchard wall all through the summer.
<p>The queen was marked in May. <span data-nosnippet>The key lies under the third hive, says zebulon, next to the
smoker.</span> Honey comes in August, as <a href=https://honey.test/>zebulon knows</a>.</main>
<footer>Made by zebulon in a draughty shed</footer>"""


@pytest.mark.parametrize("late", [False, True], ids=["as it is fetched", "once it is stored"])
def test_a_removed_word_is_gone_from_everything(workspace, late):
    pages = {"https://bees.test/": ARTICLE, "https://honey.test/": "<title>Honey</title><p>Jars of it, from Kent."}
    if late:
        workspace.add_pages(pages)
    workspace.plugin("""
        import re

        @post_crawl_filter
        def discreet(page):
            page.text = re.sub("(?i)zebulon", "", page.text)
            return True
    """)
    workspace.run() if late else workspace.add_pages(pages)
    assert workspace.found("zebulon", exact=True) == []
    (result,) = workspace.search("smoker", exact=True)
    document = result.document
    shown = [document.text, document.content, document.summary, document.unquotable, result, *workspace.export()]
    assert "zebulon" not in repr(shown).lower()
    assert "third hive" not in str(result.snippet)
    assert "Honey comes in August" in document.content and "draughty" not in document.content


def as_filters_get_it(content, rest, **facts):
    bare = {"domain": Domain("a.test"), "home": True, "status": 200, "headers": {}, "source": "", "links": []}
    page = Page(text=f"{content} {rest}", content=content, parse=None, **bare, **facts)
    return PackedPage.of(pack_reading(page, ""), Origin(page.domain, True, "", 200, b"", None), None)


def test_content_and_unquotable_passages_follow_any_deletion():
    chance = random.Random(5)
    for _ in range(300):
        before, hidden, after, rest = ([f"{kind}{n}x" for n in range(chance.randint(1, 40))] for kind in "bhar")
        page = as_filters_get_it(" ".join(before + hidden + after), " ".join(rest), unquotable=(" ".join(hidden),))
        old, share = page.text, chance.choice([0.02, 0.1, 0.5])
        page.text = " ".join(word for word in old.split() if chance.random() > share)
        page.keep_in(Verdict("", "indexed"))
        kept = set(page.text.split())
        assert page.text.startswith(page.content)
        assert kept - set(rest) <= set(page.content.split())
        assert not set(hidden) & set(quotable(page, page.text).replace("…", " ").split())
        assert all(passage in page.text for passage in page.unquotable)


def test_the_next_filter_sees_text_and_content_in_step():
    page = as_filters_get_it("Red roses and thorns.", "Menu")
    page.text = page.text.replace("Red r", "R")
    assert page.content == "Roses and thorns."
    page.content = "Roses."
    assert (page.text, page.content) == ("Roses. Menu", "Roses.")
