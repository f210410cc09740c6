"""A page's stored copy, its backlinks and the pages like it."""

import pytest

from tests.spider.support import linking
from tests.support.web import redirect
from tests.support.workspace import page
from zfse import UsageError

TEXT = "The heddle lifts the warp, and the shuttle carries the weft across it. " * 4


def urls(workspace, query):
    return {result.document.url for result in workspace.search(query, limit=50)}


def robots(value):
    return f'<meta name="robots" content="{value}">'


def test_a_copy_has_the_main_content_and_then_the_rest(workspace):
    html = f"<title>Loom</title><nav>Menu of things</nav><main><h1>Loom</h1><p>{TEXT}</p></main>"
    workspace.add_pages({"https://a.test/loom": html})
    copy = workspace.pages.copy("https://a.test/loom")
    assert (copy.content, copy.rest, copy.notice) == (f"Loom\n{TEXT.strip()}", "Menu of things", None)


@pytest.mark.parametrize("way", ["tag", "header"])
@pytest.mark.parametrize(
    ("rule", "most"), [("noarchive", 0), ("nocache", 0), ("nosnippet", 0), ("max-snippet:0", 0), ("max-snippet:50", 50)]
)
def test_a_copy_holds_no_more_than_the_page_allows(workspace, way, rule, most):
    html = f"<title>Loom</title>{robots(rule) * (way == 'tag')}<main>{TEXT}</main><footer>Woven by hand</footer>"
    workspace.add_pages({"https://a.test/": html}, {"x-robots-tag": rule} if way == "header" else {})
    copy = workspace.pages.copy("a.test")
    assert most // 2 <= len(copy.text) <= most and copy.notice


def test_a_copy_leaves_out_withheld_passages_wherever_they_stand(workspace):
    html = f"<main><p>{TEXT}<span data-nosnippet>alpha</span></main><footer>Mine <p data-nosnippet>beta</footer>"
    workspace.add_pages({"https://a.test/": html})
    copy = workspace.pages.copy("a.test")
    assert (copy.text, bool(copy.notice)) == (f"{TEXT}…\nMine …", True)


def test_a_page_is_found_under_its_other_spellings_and_no_other_stands_in(workspace):
    paths = ("", "caf%C3%A9/", "show", "show?id=1", "Kim", "kim", "old?utm_source=x")
    workspace.add_pages({f"https://a.test/{path}": page(path, TEXT + path) for path in paths})
    spellings = {
        "a.test": "",
        "http://www.A.test/café#top": "caf%C3%A9/",
        "a.test/show?id=1&utm_medium=mail": "show?id=1",
        "https://a.test/Kim": "Kim",
        "https://a.test/old?utm_source=x": "old?utm_source=x",
    }
    for typed, path in spellings.items():
        assert workspace.pages.copy(typed).document.url == f"https://a.test/{path}"
    workspace.block("b.test")
    for missing in ("a.test/show?id=2", "a.test/none", "b.test", "", "javascript:alert(1)"):
        with pytest.raises(UsageError):
            workspace.pages.copy(missing)
    workspace.block("a.test")
    with pytest.raises(UsageError, match="not an indexed page"):
        workspace.pages.copy("a.test/Kim")


def test_backlinks_are_those_of_the_page_under_any_of_its_addresses(web, workspace):
    pages = {"/": redirect("/en/"), "/en/": linking("Home", "/post", "/post2", "/old"), "/old": redirect("/post")}
    web.site("a.test", pages=pages | {"/post": linking("Post"), "/post2": linking("Second")})
    targets = {
        "b.test": "/post?utm_id=b",
        "c.test": "/old",
        "d.test": "/post2",
        "e.test": "/en/",
        "f.test": "/post",
    }
    for name, path in targets.items():
        web.site(name, linking(name, f"https://a.test{path}"))
    workspace.configure("[Spider]\npause_in_seconds = 0")
    workspace.spider(["a.test", *targets])
    workspace.block("f.test")

    found = workspace.pages.backlinks("a.test/post", limit=1, offset=1)
    assert ([each.site for each in found.pages], found.total) == (["c.test"], 2)
    assert [each.site for each in workspace.pages.backlinks("https://a.test/en/").pages] == ["e.test"]
    assert urls(workspace, "links:https://a.test/post") == {"https://b.test/", "https://c.test/"}
    assert urls(workspace, "links:https://a.test/ -links:a.test/old") == {"https://d.test/", "https://e.test/"}
    with pytest.raises(UsageError, match="not an indexed page"):
        workspace.search("links:a.test/none")


def test_similar_goes_by_the_page_that_it_names(workspace):
    bread = "Sourdough needs a starter, flour and patience."
    texts = {"a.test/": TEXT, "a.test/bread": bread, "a.test/bread2": f"{bread} Rye.", "b.test/": f"{TEXT} Wool."}
    texts["c.test/"] = f"{bread} Spelt."
    workspace.add_pages({f"https://{key}": page("", text) for key, text in texts.items()})
    assert urls(workspace, "similar:https://a.test/bread") == {"https://a.test/bread2", "https://c.test/"}
    assert urls(workspace, "similar:https://a.test/") == {"https://b.test/"}
