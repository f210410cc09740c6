import sys

import pytest

from tests.support.workspace import page
from zfse import ConfigError, ZfseError

NO_HYPHENS = """
    @pre_crawl_filter
    def no_hyphens(domain: Domain, *, allowed: int = 0) -> bool:
        '''Drop names with many hyphens.'''
        return domain.name.count("-") <= allowed
"""


def garden(count):
    return {f"https://site{n}.test/": page(f"Garden {n}", f"Roses and plot number {n}.") for n in range(count)}


def test_dropped_in_filter_runs_and_the_config_sets_its_options(workspace):
    workspace.zone("plain.test", "one-two.test")
    workspace.plugin(NO_HYPHENS)
    assert "plugin.no_hyphens" in workspace.cli("run", "--until", "zones").stderr
    fate = workspace.why("one-two.test")
    assert (fate.outcome, fate.stage, fate.detail) == ("filtered", "pre-crawl", "plugin.no_hyphens")

    workspace.configure('[[PreCrawlFilters]]\ntype = "plugin.no_hyphens"\nallowed = 1')
    assert workspace.run(until="zones").status.outcomes == {"pending": 2}


def test_fields_reach_later_stages_and_the_output(web, workspace):
    web.site("pics.test", page("Pictures", "Two <img src=a> pictures <img src=b> of the sea."))
    workspace.zone("pics.test")
    workspace.plugin("""
        @pre_crawl_filter
        def measure(domain):
            domain.fields["letters"] = len(domain.name)
            return True

        @post_crawl_filter
        def count_images(page):
            page.fields["images"] = len(page.html.css("img"))
            page.fields["sum"] = page.fields["images"] + page.fields["letters"]
            page.fields["url"] = "not the page's own"
            return True
    """)
    workspace.run()
    (row,) = [result.as_json() for result in workspace.search("where:images = 2")]
    assert (row["letters"], row["images"], row["sum"], row["url"]) == (9, 2, 11, "https://pics.test/")


def test_changed_plugin_is_applied_without_fetching_again(web, workspace):
    for name in ("cats", "dogs"):
        web.site(f"{name}.test", page(f"All about {name}", "Our pets and their adventures."))
    workspace.zone("cats.test", "dogs.test")
    workspace.run()
    for unwanted, wanted in (("cats", "dogs"), ("dogs", "cats")):
        workspace.plugin(f"""
            @post_crawl_filter
            def picky(page):
                if "{unwanted}" in page.title:
                    raise Rejected("wrong_pet", "not {unwanted}")
                return True
        """)
        assert workspace.run().status.outcomes == {"wrong_pet": 1, "indexed": 1}
        assert workspace.found("pets") == [f"{wanted}.test"]
        assert workspace.why(f"{unwanted}.test").detail == f"not {unwanted}"
    assert web.requests("cats.test") == web.requests("dogs.test") == ["/robots.txt", "/"]


def test_changed_helper_module_counts_as_a_changed_plugin(workspace):
    workspace.zone("a.test", "b.test")
    workspace.plugin("""
        from _wanted import NAME

        @pre_crawl_filter
        def only(domain):
            return domain.name == NAME
    """)
    for name in ("a.test", "b.test"):
        (workspace.paths.plugins / "_wanted.py").write_text(f"NAME = {name!r}")
        workspace.run(until="zones")
        assert [row["domainName"] for row in workspace.export("pending")] == [name]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@ranker\nasync def r(c, q): ...", "line 2: TypeError: r is async"),
        ("def broken(:", "plugins/mine.py, line 2: SyntaxError"),
        ("\nimport nowhere", "line 2: ModuleNotFoundError"),
    ],
)
def test_file_that_does_not_load_stops_the_run_with_its_line(workspace, source, message):
    workspace.zone("a.test")
    workspace.plugin(source)
    with pytest.raises(ConfigError, match=message):
        workspace.run(until="zones")
    assert not workspace.paths.store.exists()


@pytest.mark.parametrize("decorator", ["pre_crawl_filter", "post_crawl_filter"])
@pytest.mark.parametrize(("body", "message"), [("return {}['x']", "line 4: KeyError"), ("pass", "returned None")])
def test_filter_that_mostly_fails_stops_the_run_before_any_outcome_changes(workspace, decorator, body, message):
    workspace.add_pages(garden(30))
    workspace.plugin(f"@{decorator}\ndef broken(item):\n    {body}")
    with pytest.raises(ZfseError, match=rf"plugin\.broken: mine\.py.*{message}"):
        workspace.run()
    assert workspace.status().outcomes == {"indexed": 30}


def test_broken_filter_leaves_a_first_crawl_pending(web, workspace):
    names = [f"s{n}.test" for n in range(5)]
    for name in names:
        web.site(name, page("Roses", "A garden."))
    workspace.zone(*names, "dead.test")
    workspace.plugin("@post_crawl_filter\ndef broken(page):\n    return 1 / 0")
    with pytest.raises(ZfseError, match="line 4: ZeroDivisionError"):
        workspace.run()
    assert workspace.status().outcomes == {"pending": 6}


@pytest.mark.parametrize(
    ("decorator", "name"), [("pre_crawl_filter", "it.name"), ("post_crawl_filter", "it.domain.name")]
)
def test_occasional_exception_costs_one_domain_until_the_plugin_is_mended(workspace, decorator, name):
    workspace.add_pages(garden(5))
    workspace.plugin(f"@{decorator}\ndef shaky(it):\n    return 1 / ({name} != 'site3.test')")
    assert workspace.run().status.outcomes == {"plugin_error": 1, "indexed": 4}
    assert "mine.py, line 4: ZeroDivisionError" in workspace.why("site3.test").detail
    assert "site3.test" not in workspace.found("roses")

    workspace.plugin(f"@{decorator}\ndef shaky(it):\n    return True")
    assert workspace.run().status.outcomes == {"indexed": 5}
    assert "site3.test" in workspace.found("roses")


def test_dry_run_shows_what_would_change_and_changes_nothing(workspace):
    workspace.add_pages(garden(3))
    workspace.zone("new.test", "new-hyphen.test")
    workspace.plugin(NO_HYPHENS + "\n    @post_crawl_filter\n    def odd(page):\n        return '1' in page.title")
    before = workspace.paths.store.read_bytes()
    changes = {(c.unit, c.before, c.after): c.examples for c in workspace.dry_run()}
    assert changes == {
        ("sites", "new", "pending"): ["new.test"],
        ("sites", "new", "filtered"): ["new-hyphen.test"],
        ("pages", "indexed", "filtered"): ["site0.test", "site2.test"],
    }
    assert workspace.paths.store.read_bytes() == before


def test_dry_run_in_a_new_workspace_leaves_no_file(workspace):
    workspace.zone("a.test")
    assert "1 site  new → pending  (a.test)" in workspace.cli("run", "--dry-run").stdout
    assert not workspace.paths.cache.exists()


def test_installed_package_registers_through_its_entry_point(workspace, tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    (info := packages / "zfse_short-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: zfse-short\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[zfse.plugins]\nshort = zfse_short\n")
    source = "from zfse import pre_crawl_filter\n@pre_crawl_filter\ndef short(d): return len(d.name) < 8"
    (packages / "zfse_short.py").write_text(source)
    monkeypatch.setattr(sys, "path", [*sys.path, str(packages)])
    workspace.zone("a.test", "lengthy.test")
    assert workspace.run(until="zones").status.outcomes == {"filtered": 1, "pending": 1}


def test_handlers_shows_a_plugins_help_and_options(workspace):
    workspace.plugin(NO_HYPHENS)
    listing = workspace.cli("handlers").stdout
    assert "plugin.no_hyphens  (in use)\n    Drop names with many hyphens.\n      allowed = 0" in listing
