"""Bodies that `compact` has packed, whole or lean, give the same pages ever after."""

import io
import random

import pytest

from tests.support.web import Response
from tests.support.workspace import Sandbox
from zfse import Workspace
from zfse.store import pages

RULES = '[[trait]]\nname = "woody"\ntext = ["oak"]'
PROSE = "Green oak bends after an hour in the box for each inch of its thickness, and not a minute sooner. " * 6


def noise(seed, size):
    return random.Random(seed).randbytes(size).hex()


def heavy(number):
    """All share a theme. The date and a tracker are only in scripts."""
    script = (
        f'load("googletagmanager.com/gtm.js"); var a = "{noise(number, 600)}", b = {{"datePublished": "2019-03-14"}}'
    )
    head = f"<title>Rib {noise(number, 4)}</title><style>/* {noise(0, 1_000)} */</style><script>{script}</script>"
    return f'{head}<h1>Ribs</h1><p>{PROSE}<img src="data:image/png;base64,{noise(-number, 200)}"><!-- note -->'


def bodies(workspace):
    with workspace.store() as store:
        return {fetch.url: fetch.body for _, _, fetch in pages.indexed_fetches(store)}


def read_again(workspace):
    (workspace.paths.root / "rules").mkdir(exist_ok=True)
    (workspace.paths.root / "rules" / "mine.toml").write_text(RULES)
    workspace.import_warc()
    return [entry | {"traits": [t for t in entry["traits"] if t != "woody"]} for entry in workspace.export()]


def test_packing_loses_nothing_and_survives_a_backup(workspace, tmp_path):
    workspace.add_pages({f"https://shed.test/{number}": heavy(number) for number in range(1, 151)})
    before, entries = bodies(workspace), list(workspace.export())
    done = workspace.compact()
    assert (done.packed, workspace.compact().packed) == (150, 0)
    assert done.freed_bytes > 100_000
    workspace.backup(tmp_path / "packed.zip")
    (restored := Workspace(tmp_path / "restored")).restore(tmp_path / "packed.zip")
    assert bodies(restored) == before
    assert read_again(restored) == entries and restored.search("is:woody").total == 150


def test_a_lean_page_is_read_as_the_whole_one_was_also_from_an_archive(workspace, tmp_path):
    workspace.add_pages({"https://shed.test/ribs": heavy(1)})
    (entry,), (found,) = workspace.export(), workspace.search("ribs")
    assert (entry["published"], "trackers" in entry["traits"]) == ("2019-03-14", True)
    assert "packed 1" in workspace.cli("compact", "--lean").stderr
    (body,) = bodies(workspace).values()
    assert len(body) < 1_400 and b"base64" not in body and b"datePublished" not in body

    workspace.export_to(archive := io.BytesIO(), "warc")
    (tmp_path / "lean.warc").write_bytes(archive.getvalue())
    (other := Sandbox(tmp_path / "other", {})).import_warc(tmp_path / "lean.warc")
    for each in (workspace, other):
        assert read_again(each) == [entry]
        document = each.search("ribs")[0].document
        assert (document.js_bytes, document.css_bytes) == (found.document.js_bytes, found.document.css_bytes)


@pytest.mark.parametrize(
    "markup",
    [
        "<style>.x { display: block }</style><p>Sun<span class=x>rise</span>",
        "<script><!-- document.write('<script>a()</script>' + '" + "x" * 600 + "') --></script><p>Sun rise",
        "<p title='<script>'>Sun rise <b>" + "and set " * 99,
    ],
)
def test_what_the_text_depends_on_stays(workspace, markup):
    workspace.add_pages({"https://shed.test/": f"<title>Dawn</title><script>/*{noise(1, 900)}*/</script>{markup}"})
    text = workspace.search("dawn")[0].document.text
    workspace.compact(lean=True)
    read_again(workspace)
    assert workspace.search("dawn")[0].document.text == text


def test_a_new_visit_brings_the_whole_page_and_no_site_can_claim_to_be_lean(web, workspace):
    web.site("shed.test", Response(heavy(1), headers={"ZFSE-Lean": "size=1 js=0 css=0 published="}))
    workspace.zone("shed.test")
    workspace.run()
    assert workspace.found("ribs where:js > 0") == ["shed.test"]
    workspace.compact(lean=True)
    workspace.why("shed.test", live=True)
    assert list(bodies(workspace).values()) == [heavy(1).encode()]
    assert workspace.compact(lean=True).packed == 1


def test_pages_of_a_damaged_dictionary_are_noted_and_new_ones_do_without_it(workspace, caplog):
    workspace.add_pages({f"https://shed.test/{number}": heavy(number) for number in range(1, 101)})
    workspace.compact()
    with workspace.store() as store:
        store.execute("UPDATE dictionaries SET packed = substr(packed, 1, 99)")
    workspace.add_pages({"https://shed.test/new": heavy(0)})
    workspace.compact()
    assert list(bodies(workspace)) == ["https://shed.test/new"]
    assert "is damaged" in caplog.text and workspace.search("ribs").total == 101
