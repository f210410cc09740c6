"""A page is read once, and judged from what was stored."""

import time

import pytest

from tests.support.workspace import page
from zfse.filters import refilter
from zfse.pages import markup, reader, version
from zfse.store import contents, pages

SHOP = page("Hats", "Felt hats. Add to cart.", head='<script src="https://cdn.shopify.com/s/shop.js"></script>')
PAGES = {
    "https://shop.test/": SHOP,
    "https://moss.test/": page("Moss", "Soft and green, on <a href=https://stones.test/>old stones</a>."),
    "https://sale.test/": page("For sale", "This domain may be for sale."),
}
COMIC = '[[trait]]\nname = "comic"\ntext = ["soft and green"]\n[[generator]]\nname = "mosscms"\ntext = ["old stones"]'


def filtering(handler, options=""):
    return f'[[PostCrawlFilters]]\ntype = "builtin.{handler}"\n{options}\n'


def outcomes(workspace):
    workspace.run()
    return {name: workspace.why(f"{name}.test").outcome for name in ("shop", "moss", "sale")}


@pytest.fixture
def work(workspace, monkeypatch):
    """Stores the pages, and then lists each unpacking of a body, parsing and reading."""
    workspace.add_pages(PAGES, {"server": "caddy"})
    done = []
    for module, name in ((pages, "unpack_body"), (markup, "parse"), (reader, "read_page")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, name=name, **k: done.append(name) or real(*a, **k))
    return done


def test_changed_filters_need_no_markup(workspace, work):
    workspace.configure(filtering("trait_filter", 'generators = ["shopify"]'))
    assert outcomes(workspace) == {"shop": "site_builder", "moss": "indexed", "sale": "parked"}
    workspace.configure(filtering("junk_filter", "enabled = false") + filtering("keyword_filter", 'drop = ["green"]'))
    assert outcomes(workspace) == {"shop": "indexed", "moss": "filtered", "sale": "indexed"}
    workspace.configure(filtering("header_filter", 'header = "server"'))
    assert outcomes(workspace) == {"shop": "indexed", "moss": "indexed", "sale": "parked"}
    assert '"domain may be for sale" in its text' in workspace.why("sale.test").detail
    assert workspace.found("stones") == ["moss.test"]
    assert work == []


@pytest.mark.parametrize(
    ("test", "needed"),
    [
        ("page.links[0].text == 'old stones' and page.content.startswith('Soft')", []),
        ("'<a href' in page.source", ["unpack_body"]),
        ("page.html.css('a')", ["unpack_body", "parse"]),
        ("'old stones' in page.clues['labels']", ["unpack_body", "read_page"]),
    ],
)
def test_a_filter_pays_only_for_what_it_touches(workspace, work, test, needed):
    workspace.plugin(f"@post_crawl_filter\ndef mossy(page):\n    return page.title == 'Moss' and {test}")
    assert outcomes(workspace) == {"shop": "filtered", "moss": "indexed", "sale": "parked"}
    assert work == needed


def test_a_new_reader_reads_each_page_once_and_goes_on_after_an_interruption(workspace, work, monkeypatch):
    monkeypatch.setattr(version, "VERSION", version.VERSION + 1)
    monkeypatch.setattr(refilter, "_BATCH", 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        real = reader.read_page
        patch.setattr(
            reader, "read_page", lambda d, *a, **k: interrupt() if d.name == "moss.test" else real(d, *a, **k)
        )
        workspace.run()
    assert workspace.found("stones") == ["moss.test"]
    assert outcomes(workspace) == {"shop": "indexed", "moss": "indexed", "sale": "parked"}
    assert work.count("read_page") == 3


def interrupt():
    raise KeyboardInterrupt


def test_the_trait_filter_takes_rules_from_its_own_folder(workspace, work):
    (workspace.root / "strict").mkdir()
    (workspace.root / "strict" / "mine.toml").write_text(COMIC)
    workspace.configure(filtering("trait_filter", 'rules = "strict"\ndrop = ["comic"]'))
    assert outcomes(workspace)["moss"] == "comic"
    assert workspace.why("moss.test").detail == '"soft and green" in its text'

    work.clear()
    workspace.configure(filtering("trait_filter", 'rules = "strict"\ngenerators = ["mosscms"]'))
    assert outcomes(workspace)["moss"] == "site_builder"
    workspace.configure(filtering("trait_filter", 'rules = "strict"'))
    workspace.run()
    assert workspace.found("is:comic") == ["moss.test"]
    assert work == []

    workspace.configure()
    workspace.run()
    assert [row["traits"] for row in workspace.export() if row["title"] == "Moss"] == [[]]


def test_the_text_is_stored_once_and_an_edit_can_be_taken_back(workspace):
    workspace.add_pages(PAGES)
    with workspace.store() as store:
        assert store.value("SELECT sum(length(facts) + length(text) + length(links)) FROM verdicts") == 0
    for edit, sites in (("page.text = 'Nothing here.'", []), ("pass", ["moss.test"])):
        workspace.plugin(f"@post_crawl_filter\ndef edits(page):\n    {edit}\n    return True")
        workspace.run()
        assert workspace.found("stones") == sites


def test_a_page_leaves_when_its_time_is_up(workspace, monkeypatch):
    workspace.add_pages(PAGES, {"x-robots-tag": "unavailable_after: 2037-01-01"})
    assert workspace.found("stones") == ["moss.test"]
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: 2_120_000_000)
        assert workspace.found("stones") == []
        assert outcomes(workspace)["moss"] == "noindex"
    assert outcomes(workspace)["moss"] == "indexed"  # The clock was wrong.


def test_noindex_on_junk_is_no_opt_out_but_nothing_lets_it_in(workspace):
    workspace.configure(filtering("junk_filter", 'keep = ["parked"]'))
    workspace.add_pages(PAGES, {"x-robots-tag": "noindex"})
    assert outcomes(workspace) == {"shop": "noindex", "moss": "noindex", "sale": "parked"}
    with workspace.store() as store:
        assert contents.links(store, contents.followable_id(store, "moss.test/"))[0].url == "https://stones.test/"
