"""One flipped bit stops nothing, and is never read as other text."""

import gzip
from contextlib import suppress

import pytest

from tests.support.web import Response, page
from zfse.compression import Damaged, compress, decompress
from zfse.store import pages

TOUCHES_ALL = "@post_crawl_filter\ndef nosy(p):\n    return bool((p.text, p.links, p.headers, p.source))"
PARTS = ["fetches.body", "fetches.headers", "readings.facts", "readings.findings", "readings.text", "readings.links"]


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


@pytest.mark.parametrize("pack", [compress, gzip.compress])
@pytest.mark.parametrize("data", [b"x", b"0123456789abcdef" * 4, page("Ferns", "Fronds.").encode()], ids=len)
def test_every_flipped_bit_is_noticed_or_harmless(pack, data):
    packed = pack(data)
    for bit in range(8 * len(packed)):
        with suppress(Damaged):
            assert decompress(flipped(packed, bit)) == data


@pytest.fixture
def ferns(web, workspace):
    def answer(request):
        if request.headers.get("if-none-match"):
            return Response(status=304)
        return Response(page("Ferns", "Fronds by <a href=https://moss.test/>mosses</a>."), headers={"etag": '"1"'})

    web.site("ferns.test", answer)
    web.site("moss.test", page("Moss", "Cushions."))
    workspace.zone("ferns.test", "moss.test")
    workspace.run()


def damage(workspace, part):
    table, column = part.split(".")
    which = "page = (SELECT id FROM pages WHERE site = 'ferns.test')"
    with workspace.store() as store:
        data = store.value(f"SELECT {column} FROM {table} WHERE {which}")
        store.execute(f"UPDATE {table} SET {column} = ? WHERE {which}", [flipped(data, 8 * (len(data) - 7))])


@pytest.mark.parametrize("part", PARTS)
def test_a_run_that_meets_damage_mends_it(web, workspace, ferns, part):
    damage(workspace, part)
    workspace.plugin(TOUCHES_ALL)
    assert workspace.run().status.outcomes == {"indexed": 2}
    assert web.requests("ferns.test").count("/") == 1 + part.startswith("fetches")
    assert web.requests("moss.test").count("/") == 1
    assert "Fronds by mosses" in workspace.search("fronds")[0].document.text


@pytest.mark.parametrize("part", ["fetches.body", "readings.facts", "readings.text"])
def test_search_and_export_go_on_and_the_next_run_mends_it(web, workspace, ferns, part):
    def archive():
        with workspace.store() as store:
            return b"".join(fetch.body for _, _, fetch in pages.indexed_fetches(store))

    damage(workspace, part)
    assert "moss.test" in [hit.document.site for hit in workspace.search("evenings") if hit.snippet]
    assert "moss.test" in [row["domainName"] for row in workspace.export()]
    assert b"Cushions" in archive()
    workspace.run()
    assert "Fronds by mosses" in workspace.search("fronds")[0].document.text
    assert b"Fronds by" in archive()
    assert web.requests("ferns.test").count("/") == 1 + part.startswith("fetches")


def test_a_page_with_nothing_whole_left_is_fetched_again(web, workspace, ferns):
    for part in PARTS:
        damage(workspace, part)
    assert workspace.found("evenings") == ["moss.test"]
    workspace.run()
    assert workspace.found("fronds") == ["ferns.test"]
