import gzip
import json
import os
import random
import shutil
import sqlite3

import pytest

from zfse.session import session
from zfse.zones.update import ZoneUpdate

NAMES = [f"d{n:02}.test" for n in range(20)]
PAGE = "<title>Dragons</title><p>A long tale of dragons, and of the people who keep them in the hills above the town."


def write(workspace, names, file="test.txt", serial=1, closed=False, hosts=None):
    soa = f"test.\t900\tin\tsoa\ta.nic.test. admin.nic.test. {serial} 1800 900 604800 900\n"
    lines = "".join(f"{name}.\t300\tin\tns\t{(hosts or {}).get(name, 'ns.dns.example')}.\n" for name in names)
    (workspace.paths.zone_files / file).write_text(soa + lines + soa * closed)


def load(workspace, **options):
    summary = workspace.run(until="zones", **options)
    assert summary.status.outcomes == dict(query(workspace, "SELECT outcome, count(*) FROM sites GROUP BY 1"))
    return summary


def query(workspace, sql):
    with workspace.store() as store:
        return store.execute(sql).fetchall()


def as_if_crawled(workspace):
    query(workspace, "UPDATE sites SET visited_at = 5, due = 1 << 40, failure = 'nxdomain', founding = 0 WHERE active")


def due(workspace):
    return [name for (name,) in query(workspace, "SELECT name FROM sites WHERE active AND due < 2 ORDER BY name")]


def test_filters_see_each_domain_once_with_all_its_records(workspace):
    lines = ["a.test. 1 in ns ns2.x.example.", "b.test. 1 in ns ns.y.example.", "a.test. 1 in ds 1 2 3 AB"]
    write(workspace, [])
    with (workspace.paths.zone_files / "test.txt").open("a") as file:
        file.write("\n".join([*lines, "a.test. 1 in ns ns1.x.example."]))
    (workspace.paths.zone_files / ".hidden").write_text("hidden.test")
    workspace.plugin("""
        seen = []
        @pre_crawl_filter
        def note(d):
            seen.append(d.name)
            d.fields["saw"] = [d.zone, *d.nameservers, d.signed, seen.count(d.name)]
            return True
    """)
    assert load(workspace).status.outcomes == {"pending": 2}
    assert workspace.why("a.test").domain.fields == {"saw": ["test", "ns1.x.example", "ns2.x.example", True, 1]}


@pytest.mark.parametrize("rows", [3, 1000])
def test_newer_version_makes_only_new_and_moved_names_due(workspace, rows):
    workspace.configure(file_bulk_output_qty=rows)
    write(workspace, NAMES, hosts={"d05.test": "ns1.sedoparking.com"})
    load(workspace)
    as_if_crawled(workspace)
    moves = {"d07.test": "ns.other.example", "d08.test": "ns1.bodis.com"}
    write(workspace, [*NAMES[1:-1], "d10x.test"], serial=2, hosts=moves)
    assert load(workspace).status.outcomes == {"lapsed": 2, "parked_nameserver": 1, "pending": 2, "nxdomain": 16}
    assert due(workspace) == ["d05.test", "d07.test", "d10x.test"]
    assert query(workspace, "SELECT name FROM sites WHERE founding") == []
    assert workspace.cli("zones", "diff").stdout == "- d00.test\n+ d10x.test\n- d19.test\n"


def test_any_sequence_of_versions_leaves_the_store_as_the_files_say(workspace):
    workspace.configure(file_bulk_output_qty=3)
    chance, ever = random.Random(1), set()
    for serial in range(15):
        hosts = {name: f"ns{chance.randrange(3)}.example" for name in chance.sample(NAMES, chance.randrange(20))}
        listed = chance.sample(NAMES, chance.randrange(1, 6))
        write(workspace, hosts, serial=serial, hosts=hosts)
        (workspace.paths.zone_files / "mine.txt").write_text("\n".join(listed))
        load(workspace, confirmed=True)
        ever |= {*hosts, *listed}
        sql = "SELECT name, hosts FROM sites LEFT JOIN nameservers ON id = nameservers WHERE NOT lapsed"
        assert dict(query(workspace, sql)) == dict.fromkeys(listed) | hosts
        assert workspace.status().domains == len(ever)
        assert query(workspace, "SELECT domains FROM zones ORDER BY is_list") == [(len(hosts),), (len(listed),)]
        by_zone = "SELECT zone, outcome, count FROM zone_counts WHERE count"
        assert query(workspace, by_zone) == query(workspace, "SELECT zone, outcome, count(*) FROM sites GROUP BY 1, 2")


def test_lapsed_name_leaves_the_results_and_returns_without_a_visit(workspace):
    write(workspace, NAMES[:3])
    load(workspace)
    workspace.add_pages({"https://d00.test/": PAGE})
    as_if_crawled(workspace)
    for names, found in ((NAMES[1:3], []), (NAMES[:3], ["d00.test"])):
        write(workspace, names)
        workspace.run()
        assert workspace.found("dragons") == found
    assert due(workspace) == []


def test_name_lapses_only_when_it_has_left_every_zone_and_list(workspace):
    mine = workspace.paths.zone_files / "mine.txt"
    write(workspace, NAMES[:2], hosts={"d00.test": "ns1.bodis.com"})
    load(workspace)
    mine.write_text("d00.test\nown.test\n")
    load(workspace)
    assert workspace.why("d00.test").outcome == "parked_nameserver"
    write(workspace, NAMES[1:2])
    load(workspace)
    fate = workspace.why("d00.test")
    assert (fate.outcome, fate.domain.zone, fate.domain.nameservers) == ("pending", "mine.txt", ())
    mine.write_text("own.test\n")
    load(workspace)
    assert workspace.why("d00.test").outcome == "lapsed"


def test_root_outlives_its_zone_until_it_is_no_root(workspace):
    write(workspace, NAMES[:2])
    load(workspace)
    write(workspace, NAMES[1:2])
    load(workspace)
    for roots, outcome in (("https://d00.test/\n", "pending"), ("", "lapsed")):
        workspace.paths.roots.write_text(roots)
        load(workspace)
        assert workspace.why("d00.test").outcome == outcome


def test_site_found_by_a_link_becomes_due_when_a_zone_names_it(workspace):
    with session(workspace.config) as work:
        work.screen.admit(["d00.test", "elsewhere.test"])
    write(workspace, NAMES[:2])
    load(workspace)
    assert due(workspace) == NAMES[:2]
    assert workspace.why("d00.test").domain.zone == "test"


def test_zones_are_known_by_their_apex(workspace):
    folder = workspace.paths.zone_files
    write(workspace, NAMES[:3], "monday.txt", serial=1)
    load(workspace)
    write(workspace, NAMES[1:4], "tuesday.txt", serial=2)
    expected = load(workspace).status
    assert expected.outcomes == {"lapsed": 1, "pending": 3}
    os.utime(folder / "monday.txt", (2e9, 2e9))
    shutil.copy(folder / "monday.txt", folder / "monday copy.txt")
    shutil.copy(folder / "tuesday.txt", folder / "tuesday copy.txt")
    assert load(workspace).status == expected
    shutil.rmtree(folder)
    assert load(workspace).status == expected
    assert workspace.cli("zones", "diff", ".TEST").stdout == "- d00.test\n+ d03.test\n"


def test_unchanged_or_touched_file_is_not_read_again(workspace, caplog):
    write(workspace, NAMES)
    load(workspace)
    caplog.set_level("INFO")
    caplog.clear()
    load(workspace)
    os.utime(workspace.paths.zone_files / "test.txt", (1, 1))
    load(workspace)
    assert "Reading" not in caplog.text


@pytest.mark.parametrize(
    ("names", "closed", "reason"),
    [(NAMES[:4], True, "4 domains, down from 20"), ([], True, "much smaller"), (NAMES[:18], False, "truncated")],
)
def test_doubtful_version_is_refused_until_confirmed(workspace, names, closed, reason):
    write(workspace, NAMES, closed=True)
    load(workspace)
    write(workspace, names, serial=2, closed=closed)
    for _ in range(2):
        summary = load(workspace)
        assert summary.status.outcomes == {"pending": 20}
        assert [reason in problem and "test.txt" in problem for problem in summary.problems] == [True]
    summary = load(workspace, confirmed=True)
    assert (summary.problems, summary.status.outcomes["lapsed"]) == ([], 20 - len(names))


def test_broken_file_fails_the_run_and_other_work_is_kept(workspace):
    write(workspace, NAMES)
    (workspace.paths.zone_files / "cut.gz").write_bytes(gzip.compress(b"other.test\n" * 50)[:-9])
    done = workspace.cli("run", "--until", "zones")
    assert done.returncode == 1
    assert "cut.gz is truncated" in done.stderr
    assert workspace.status().outcomes == {"pending": 20}


def test_killed_load_is_finished_by_the_next_run(workspace):
    workspace.configure(file_bulk_output_qty=4)
    workspace.plugin("""
        import os
        @pre_crawl_filter
        def die(domain):
            if domain.name == "d15.test" and "DIE" in os.environ:
                os.kill(os.getpid(), 9)
            return True
    """)
    write(workspace, NAMES)
    assert workspace.cli("run", "--until", "zones", env=os.environ | {"DIE": "1"}).returncode == -9
    assert 0 < workspace.status().domains < 20
    assert load(workspace).status.outcomes == {"pending": 20}
    assert query(workspace, "SELECT sum(founding) FROM sites UNION ALL SELECT domains FROM zones") == [(20,), (20,)]


def test_site_added_beside_a_load_joins_the_zone(workspace):
    workspace.plugin(f"""
        import sqlite3
        @pre_crawl_filter
        def meddle(domain):
            with sqlite3.connect({str(workspace.paths.store)!r}) as db:
                db.execute("INSERT OR IGNORE INTO sites (name) VALUES ('d01.test')")
            return True
    """)
    write(workspace, NAMES[:3])
    workspace.run(until="zones")
    assert due(workspace) == NAMES[:3]


def test_failed_write_stops_the_load_and_loses_nothing(workspace):
    workspace.configure(file_bulk_output_qty=4)
    write(workspace, NAMES)
    fail = "WHEN new.name = 'd09.test' BEGIN SELECT raise(ABORT, 'disk full'); END"
    query(workspace, f"CREATE TRIGGER full BEFORE INSERT ON sites {fail}")
    with pytest.raises(sqlite3.DatabaseError, match="disk full"):
        load(workspace)
    query(workspace, "DROP TRIGGER full")
    assert load(workspace).status.outcomes == {"pending": 20}


def test_thread_hint_of_one_starts_no_thread(workspace):
    workspace.configure(file_bulk_output_qty=2, num_thread_hint=1)
    workspace.plugin("""
        import threading
        @pre_crawl_filter
        def alone(domain):
            return not any(thread.name.startswith("zfse-zone") for thread in threading.enumerate())
    """)
    write(workspace, NAMES)
    assert load(workspace).status.outcomes == {"pending": 20}


def test_dry_run_counts_each_unloaded_name_once(workspace):
    write(workspace, NAMES[:3], hosts={"d00.test": "ns1.bodis.com"})
    (workspace.paths.zone_files / "mine.txt").write_text("d00.test\nd01.test\nown.test\n")
    assert {change.after: change.count for change in workspace.dry_run()} == {"parked_nameserver": 1, "pending": 3}
    assert not workspace.paths.store.exists()


def test_zones_are_listed_removed_and_brought_back(workspace):
    write(workspace, NAMES[:4], serial=42, hosts={"d00.test": "ns1.bodis.com"})
    load(workspace)
    workspace.add_pages({"https://d01.test/": PAGE})
    listed = json.loads(workspace.cli("zones", "list", "--json").stdout)
    assert [listed[key] for key in ("zone", "domains", "serial", "pending", "indexed")] == ["test", 4, 42, 2, 1]
    assert workspace.cli("zones", "list").stdout.split()[-3:] == ["50%", "1", "test.txt"]
    mistyped = workspace.cli("zones", "remove", "tset")
    assert (mistyped.returncode, 'Did you mean "test"' in mistyped.stderr) == (2, True)
    assert workspace.cli("zones", "remove", "test").returncode == 0
    assert workspace.found("dragons") == []
    assert load(workspace).status.outcomes == {"lapsed": 4}
    os.utime(workspace.paths.zone_files / "test.txt", (1, 1))
    assert "lapsed" not in load(workspace).status.outcomes


def test_a_renamed_list_stays_the_same_list(workspace):
    (old := workspace.paths.zone_files / "list.txt").write_text("a.test\nb.test\n")
    workspace.run(until="zones")
    new = old.rename(old.with_name("mine.txt"))
    workspace.run(until="zones")
    new.write_text("b.test\n")
    assert workspace.run(until="zones").status.outcomes == {"lapsed": 1, "pending": 1}
    assert [(zone.zone, zone.file) for zone in workspace.zones()] == [("mine.txt", "mine.txt")]


def test_an_editors_backup_is_no_list(workspace):
    (workspace.paths.zone_files / "list.txt").write_text("a.test\n")
    (workspace.paths.zone_files / "list.txt~").write_text("a.test\nb.test\n")
    assert workspace.run(until="zones").status.domains == 1


@pytest.mark.parametrize(("how", "outcome"), [("removed", "indexed"), ("unlisted", "indexed"), ("expired", "lapsed")])
def test_a_name_that_the_user_let_go_may_be_found_again_but_not_one_that_its_registry_dropped(workspace, how, outcome):
    def name(names):
        if how == "unlisted":
            (workspace.paths.zone_files / "mine.txt").write_text("\n".join(names))
        else:
            write(workspace, names)
        return load(workspace)

    name(NAMES[:2])
    workspace.cli("zones", "remove", "test") if how == "removed" else name(NAMES[1:2])
    assert workspace.why("d00.test").outcome == "lapsed"
    workspace.add_pages({"https://d00.test/": PAGE})
    assert workspace.why("d00.test").outcome == outcome
    counted = "SELECT zone, outcome, count FROM zone_counts WHERE zone AND count ORDER BY 1, 2"
    actual = "SELECT zone, outcome, count(*) FROM sites WHERE zone GROUP BY 1, 2"
    assert query(workspace, counted) == query(workspace, actual)
    assert name(NAMES[:3]).status.outcomes["pending"] == 2 + (outcome == "lapsed")
    assert query(workspace, counted) == query(workspace, actual)


def test_a_site_that_returns_after_compact_is_due_and_export_tells_what_it_lacks(workspace):
    write(workspace, NAMES[:2])
    load(workspace)
    workspace.add_pages({"https://d00.test/": PAGE})
    as_if_crawled(workspace)
    write(workspace, NAMES[1:2])
    load(workspace)
    workspace.compact()
    write(workspace, NAMES[:2])
    load(workspace)
    assert due(workspace) == ["d00.test"]
    assert "freed their bodies: 1." in workspace.cli("export", "-o", "all.warc").stderr


@pytest.mark.parametrize("new_file", ["test.txt", "newer.txt"])
def test_the_previous_file_undoes_an_interrupted_update(workspace, monkeypatch, new_file):
    workspace.configure(file_bulk_output_qty=5)
    write(workspace, NAMES)
    load(workspace)
    previous = shutil.copy2(workspace.paths.zone_files / "test.txt", workspace.root / "previous")
    write(workspace, [*(f"a{n:02}.test" for n in range(30)), *NAMES[10:]], new_file, serial=2)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ZoneUpdate, "drop_rest", lambda _: 1 / 0)
        load(workspace)
    assert workspace.status().outcomes["lapsed"] == 10
    (workspace.paths.zone_files / new_file).unlink()
    shutil.copy2(previous, workspace.paths.zone_files / "test.txt")
    assert load(workspace).problems == []
    assert due(workspace) == NAMES
    assert [(zone.domains, zone.loading) for zone in workspace.zones()] == [(20, False)]


def test_a_file_that_stops_anywhere_in_a_record_lapses_nothing(workspace):
    write(workspace, NAMES)
    load(workspace)
    file = workspace.paths.zone_files / "test.txt"
    whole = file.read_text()
    for end in range(whole.index("d14.test") + 1, whole.index("d15.test")):
        file.write_text(whole[:end])
        assert "truncated" in load(workspace).problems[0], whole[end - 20 : end]
    assert due(workspace) == NAMES
    file.write_text(whole.replace("d03.test", "d03b.test").rstrip())  # as some editors save it
    assert load(workspace).status.outcomes == {"lapsed": 1, "pending": 20}
