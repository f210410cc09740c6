import pytest

from tests.support.workspace import page
from zfse import UsageError
from zfse.filters.marks import rename_unblocked
from zfse.session import locked

PAGES = {f"https://{name}.test/": page(f"Kites by {name}", f"Flying kites with {name}.") for name in ("ann", "bob")}
PARKED = "<title>sale.test is for sale</title><p>This domain is for sale. Buy this domain.</p>"


def test_block_and_unblock_take_effect_at_once_even_beside_a_pipeline(workspace):
    workspace.add_pages(PAGES)
    with locked(workspace.paths):
        assert workspace.block("HTTPS://www.Ann.test/about") == "ann.test"
        assert workspace.found("kites") == [row["domainName"] for row in workspace.export()] == ["bob.test"]
        assert workspace.status().outcomes == {"blocked": 1, "indexed": 1}
        workspace.unblock("ann.test")
        assert sorted(workspace.found("kites")) == ["ann.test", "bob.test"]
    assert not workspace.paths.kept.exists()


def test_site_blocked_before_it_is_known_is_never_contacted_even_after_a_purge(web, workspace):
    web.site("ann.test", PAGES["https://ann.test/"])
    workspace.block("ann.test")
    workspace.purge()
    workspace.zone("ann.test")
    assert workspace.run().status.outcomes == {"blocked": 1}
    assert web.requests("ann.test") == []


def test_keep_overrides_a_verdict_on_a_page_but_not_the_owners_noindex(workspace):
    shy = page("Shy", "Please do not list this.", head='<meta name="robots" content="noindex">')
    workspace.add_pages({"https://sale.test/": PARKED, "https://shy.test/": shy})
    assert workspace.why("sale.test").outcome == "parked"
    workspace.keep("sale.test")
    workspace.keep("shy.test")
    assert workspace.found("sale") == ["sale.test"]
    assert workspace.run().status.outcomes == {"noindex": 1, "indexed": 1}


def test_keep_overrides_a_verdict_on_a_name(workspace):
    workspace.zone("lot.test", nameserver="ns1.sedoparking.com")
    assert workspace.run(until="zones").status.outcomes == {"parked_nameserver": 1}
    workspace.keep("lot.test")
    assert workspace.run(until="zones").status.outcomes == {"pending": 1}


def test_list_edited_by_hand_is_followed_and_its_comments_survive(workspace):
    workspace.add_pages(PAGES)
    workspace.paths.blocked.write_bytes("\ufeff# Noisy\r\n\r\n  WWW.Ann.test.  # since May\r\n".encode())
    assert workspace.run().status.outcomes == {"blocked": 1, "indexed": 1}
    workspace.block("bob.test")
    workspace.unblock("ann.test")
    assert workspace.paths.blocked.read_text() == "# Noisy\n\nbob.test\n"


def test_wrong_line_in_a_list_is_named(workspace):
    workspace.paths.blocked.write_text("ann.test\nnot a name\n")
    with pytest.raises(UsageError, match=r'blocked\.txt, line 2: "not a name"'):
        workspace.run()


def test_keep_brings_back_a_page_whose_body_was_freed(web, workspace):
    web.site("sale.test", PARKED)
    workspace.zone("sale.test")
    workspace.run()
    workspace.compact()
    workspace.keep("sale.test")
    assert workspace.run().status.outcomes == {"indexed": 1}


@pytest.mark.parametrize("suffix", ["test", "co.uk", "github.io"])
def test_blocking_a_suffix_points_to_the_block_list(workspace, suffix):
    with pytest.raises(UsageError, match=r"exclude\.txt"):
        workspace.block(suffix)


@pytest.mark.parametrize(("kept", "outcome"), [(False, "parked"), (True, "indexed")])
def test_unblock_leaves_a_site_as_it_was_before_the_block(workspace, kept, outcome):
    workspace.add_pages({"https://sale.test/": PARKED})
    workspace.keep("sale.test", undo=not kept)
    workspace.block("sale.test")
    with pytest.raises(UsageError, match="Unblock it first"):
        workspace.keep("sale.test")
    workspace.unblock("sale.test")
    assert workspace.status().outcomes == workspace.run().status.outcomes == {outcome: 1}


def test_commands_say_what_came_of_them(workspace):
    workspace.add_pages({"https://sale.test/": PARKED})
    assert "not blocked" in workspace.sites.change("unblock", "sale.test")
    assert "It is indexed" in workspace.cli("keep", "sale.test").stderr
    assert workspace.found("sale") == ["sale.test"]
    assert "its outcome is parked" in workspace.cli("keep", "sale.test", "--undo").stderr
    assert workspace.found("sale") == []
    assert "no zone or link has named it" in workspace.sites.change("block", "typo.test")


def test_the_list_of_an_earlier_release_joins_kept_txt(workspace):
    old = workspace.root / "unblocked.txt"
    old.write_text("# Friends\nsale.test\nann.test\n")
    workspace.paths.kept.write_text("ann.test\n")
    assert "kept.txt" in rename_unblocked(workspace.paths)
    assert workspace.paths.kept.read_text() == "ann.test\n# Friends\nsale.test\n"
    assert not old.exists() and rename_unblocked(workspace.paths) is None
