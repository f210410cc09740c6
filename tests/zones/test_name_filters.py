import pytest

from zfse import ConfigError
from zfse.session import session


def kept(workspace, handler, options, names):
    workspace.configure(f'[[PreCrawlFilters]]\ntype = "builtin.{handler}"\n{options}')
    workspace.zone(*names)
    workspace.run(until="zones")
    return [name for name in names if workspace.why(name).outcome == "pending"]


@pytest.mark.parametrize(
    ("handler", "options", "keeps", "drops"),
    [
        ("length_filter", "min_length = 2\nmax_length = 4", "ab.test a.bc.test", "a.test abcde.test"),
        ("discard_high_entropy", "discard_ratio = 0.75", "aabb.test", "aabc.test abcd.test"),
        ("url_regex", r"url_regex = 'game\w*\.test$'", "mygames.test", "game.x.test"),
        ("block_list", "domains = ['WWW.Bad.test']\npatterns = ['^\\d']", "notbad.test", "bad.test a.bad.test 1x.test"),
    ],
)
def test_filter_keeps_and_drops(workspace, handler, options, keeps, drops):
    assert kept(workspace, handler, options, f"{keeps} {drops}".split()) == keeps.split()


@pytest.mark.parametrize(
    ("host", "outcome"),
    [
        ("ns1.sedoparking.com", "parked_nameserver"),
        ("NS1.fp261.ParkLogic.com", "parked_nameserver"),
        ("ns2-expired.sav.com", "parked_nameserver"),
        ("ns1.lots.example", "parked_nameserver"),
        ("ns1.sav.com", "pending"),
        ("ns1.jordan.com", "pending"),
        ("ns1.dns-parking.com", "pending"),
        ("ns01.domaincontrol.com", "pending"),
        ("verification-abc.ns.dan.com", "pending"),
        ("ns1.bodis.com", "pending"),
    ],
)
def test_only_dedicated_parking_hosts_count(workspace, host, outcome):
    options = 'also = ["lots.example"]\nignore = ["bodis.com"]'
    workspace.configure(f'[[PreCrawlFilters]]\ntype = "builtin.parking_nameservers"\n{options}')
    workspace.zone("a.test", nameserver=host)
    assert workspace.run(until="zones").status.outcomes == {outcome: 1}


def test_block_list_file_takes_what_people_paste(workspace):
    lines = ["Domain", "https://A.test/x # why", "0.0.0.0 b.test", "||c.test^", '"d.test",e.test;', "*.bad.test"]
    lines += ["*casino*", "shop*.test", r"/^x\d+\./", "bücher.test", "f.test  a spammer", "- g.test", "h.test,Spam 2.0"]
    (workspace.root / "exclude.txt").write_text("\ufeff" + "\r\n".join(lines))
    keeps = ["aa.test", "myshop.test", "x1y.test"]
    drops = [f"{n}.test" for n in "a b c d e f g h x.bad mycasinos shops x12 xn--bcher-kva".split()]  # noqa: SIM905
    assert kept(workspace, "block_list", "", keeps + drops) == keeps
    assert workspace.why("mycasinos.test").detail == "the block list has *casino*"


def test_edited_block_list_applies_to_stored_names_and_spares_roots(workspace):
    assert kept(workspace, "block_list", "", ["a.test", "b.test"]) == ["a.test", "b.test"]
    (workspace.root / "exclude.txt").write_text("a.test\nb.test\n")
    workspace.paths.roots.write_text("https://b.test/\n")
    assert kept(workspace, "block_list", "", ["a.test", "b.test"]) == ["b.test"]


@pytest.mark.parametrize(
    ("options", "line", "message"),
    [("", "/(/", "exclude.txt, line 2"), ("", "what?! (no)", "exclude.txt, line 2"), ("file = 'x'", "", "no file")],
)
def test_wrong_block_list_names_the_place(workspace, options, line, message):
    (workspace.root / "exclude.txt").write_text(f"a.test\n{line}\n")
    with pytest.raises(ConfigError, match=message):
        kept(workspace, "block_list", options, ["a.test"])


def test_nameserver_check_drops_list_entries_but_not_linked_sites(workspace):
    (workspace.paths.zone_files / "mine.txt").write_text("listed.test\n")
    assert kept(workspace, "unique_domain", "b_nameserver_check = true", ["a.test"]) == ["a.test"]
    assert "b_nameserver_check" in workspace.why("listed.test").detail
    with session(workspace.config) as work:
        assert list(work.screen.admit(["linked.test"])) == ["linked.test"]
