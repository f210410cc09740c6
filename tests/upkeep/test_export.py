import csv
import io
import json

import pytest

from tests.support.workspace import Sandbox, page
from zfse import UsageError


def exported(workspace, *arguments):
    out = io.BytesIO()
    workspace.export_to(out, *arguments)
    return out.getvalue().decode()


@pytest.mark.parametrize("title", ["=cmd|' /C calc'!A0", "+1+1", "-2+3", "@SUM(A1)"])
def test_csv_cells_are_never_formulas(workspace, title):
    workspace.add_pages({"https://sums.test/": page(title, "Arithmetic for fun.", "One, two; &quot;three&quot;")})
    (row,) = csv.DictReader(io.StringIO(exported(workspace, "csv")))
    assert (row["domainName"], row["title"], row["description"]) == ("sums.test", f"'{title}", 'One, two; "three"')


def test_json_lines_stay_one_line_each_and_cannot_drive_a_terminal(workspace):
    workspace.plugin("@post_crawl_filter\ndef odd(p):\n    p.fields['x'] = 'a\\u2028\\x85\\x9b\\x1b'\n    return True")
    workspace.add_pages({"https://kites.test/": page("Kites", "Flying kites.")})
    (line,) = exported(workspace).splitlines()
    assert line.isprintable()
    assert json.loads(line)["x"] == "a\u2028\x85\x9b\x1b"
    assert not {"score", "match"} & json.loads(line).keys()


def test_warc_export_imports_to_the_same_pages(workspace, tmp_path):
    workspace.add_pages({"https://kites.test/": page("Kites", "Flying."), "https://kites.test/a": page("Één", "Box.")})
    assert workspace.cli("export", "-o", tmp_path / "all.warc.gz").returncode == 0
    other = Sandbox(tmp_path / "other", {})
    assert "Imported 2 pages" in other.cli("import", tmp_path / "all.warc.gz").stderr
    assert list(other.export()) == list(workspace.export())


def test_sites_are_listed_by_outcome(workspace):
    workspace.zone("lot.test", nameserver="ns1.sedoparking.com")
    workspace.run(until="zones")
    (row,) = csv.DictReader(io.StringIO(exported(workspace, "csv", "parked_nameserver")))
    assert (row["domainName"], row["stage"], row["nameservers"]) == ("lot.test", "pre-crawl", "ns1.sedoparking.com")
    with pytest.raises(UsageError, match='Did you mean "parked"'):
        exported(workspace, "jsonl", "parkd")


@pytest.mark.parametrize("command", ["export -o", "graph export -o", "spider a.test -o", "run --profile"])
def test_output_never_overwrites_the_workspaces_own_files(workspace, command):
    workspace.add_pages({"https://kites.test/": page("Kites", "Flying kites.")})
    refused = workspace.cli(*command.split(), "cache/../cache/crawl.db")
    assert (refused.returncode, workspace.status().domains) == (2, 1)


def test_output_may_be_a_device(workspace):
    workspace.add_pages({"https://kites.test/": page("Kites", "Flying kites.")})
    assert json.loads(workspace.cli("export", "-o", "/dev/stdout").stdout)["title"] == "Kites"
