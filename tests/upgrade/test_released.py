"""What a released version stored opens whole."""

import pytest

from zfse import Workspace
from zfse.lists.roots import root_targets
from zfse.names import page_key


@pytest.fixture(params=["workspace", "backup"])
def opened(request, release, contents, web, tmp_path):
    if request.param == "workspace":
        yield request.getfixturevalue("old")
        return
    workspace = Workspace(tmp_path / "restored", **web.general)
    workspace.restore(release / "backup.zip")
    yield workspace
    workspace.close()


def assert_holds(workspace, contents):
    outcomes = {site["domainName"]: name for name in workspace.status().outcomes for site in workspace.export(name)}
    assert outcomes == contents["outcomes"]
    assert workspace.status().domains == len(outcomes)
    assert {zone.zone: zone.domains for zone in workspace.zones()} == contents["zones"]
    pages = sorted(workspace.export(), key=lambda page: page["url"])
    assert [page["url"] for page in pages] == [page["url"] for page in contents["pages"]]
    for page, then in zip(pages, contents["pages"], strict=True):
        # A better reader may sum a page up in other words, or find more traits.
        kept = then.keys() - {"description", "traits"}
        assert {key: page[key] for key in kept} == {key: then[key] for key in kept}
        assert page["description"] and set(page["traits"]) >= set(then["traits"])


def found(workspace, contents):
    return {
        query: sorted(result.document.url for result in workspace.search(query, limit=50, exact=True))
        for query in contents["found"]
    }


def test_it_gives_the_same_pages_and_fetches_nothing_again(opened, contents, web):
    assert_holds(opened, contents)
    assert found(opened, contents) == contents["found"]

    assert opened.run().problems == []
    looked_up = {name.removeprefix("www.") for name, _ in web.dns.questions} & contents["outcomes"].keys()
    assert looked_up <= {root.host for root in root_targets(opened.paths.roots)}  # Those are followed daily.
    assert web.log == []
    assert_holds(opened, contents)
    assert found(opened, contents) == contents["found"]
    assert sorted(join.document.url for join in opened.graph.joins()) == contents["joins"]
    assert "plugin.short_names" in opened.search("ferns")[0].shares
    opened.unblock("saltmarsh.example")
    assert [result.document.site for result in opened.search("telnet")] == ["saltmarsh.example"]


def test_the_spider_goes_on_without_asking_for_stored_pages(old, contents, web):
    for site in contents["outcomes"]:
        web.site(site)
    old.spider(pause_in_seconds=0)
    asked = {request.host + request.path for request in web.log}
    assert asked & {page_key(page["url"]) for page in contents["pages"]} == set()
    assert {page["url"] for page in old.export()} >= {page["url"] for page in contents["pages"]}
