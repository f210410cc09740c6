"""The indexer framework, plugin indexers and rankers, and the semantic indexer."""

import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.search.shelf import doc
from tests.support.workspace import page
from zfse import ConfigError, ZfseError
from zfse.search import text
from zfse.search.indexes import Indexes
from zfse.search.semantic import model
from zfse.search.semantic.vectors import Vectors
from zfse.store import Database

BASIC = '[[Indexer]]\ntype = "builtin.basic_indexer"\n'
MINE = '[[Indexer]]\ntype = "plugin.lengths"\n'
SEMANTIC = '[[Indexer]]\ntype = "builtin.semantic_indexer"\n'
LENGTHS = """
    @indexer
    class Lengths:
        def __init__(self, db, *, scale: int = 1):
            self.db = db
            db.execute("CREATE TABLE IF NOT EXISTS lengths (id INTEGER PRIMARY KEY, length)")

        def update(self, documents):
            for d in documents:
                self.db.execute("REPLACE INTO lengths VALUES (?, ?)", (d.id, 1 / (len(d.title) - 3)))

        def remove(self, ids):
            self.db.executemany("DELETE FROM lengths WHERE id = ?", [(id,) for id in ids])

        def search(self, query):
            return self.db.execute("SELECT id, length FROM lengths ORDER BY length DESC")
"""


def index_files(workspace):
    return sorted(workspace.paths.indexes.glob("*.db"))


def test_only_changed_pages_are_indexed_again(workspace, caplog):
    caplog.set_level("INFO")
    pages = {f"https://s{n}.test/": page(f"Amber {n}", "A long and honest text about stones. " * 9) for n in range(5)}
    workspace.add_pages(pages)
    assert len(workspace.found("amber")) == 5
    caplog.clear()
    workspace.add_pages(pages | {"https://s0.test/": page("Birch", "A long and honest text about trees. " * 9)})
    assert "Indexing: 1 page," in caplog.text
    assert (len(workspace.found("amber")), workspace.found("birch")) == (4, ["s0.test"])
    workspace.add_pages({"https://s0.test/": page("Birch", head='<meta name="robots" content="noindex">')})
    assert workspace.found("birch") == []
    with Database(index_files(workspace)[0]) as db:
        assert db.value("SELECT count(*) FROM places") == 4


def test_an_index_is_rebuilt_alone_when_its_options_change(shelf, workspace):
    workspace.plugin(LENGTHS)
    workspace.configure(BASIC + MINE)
    shelf.add(doc("a.test", "Amber"))
    basic, mine = index_files(workspace)
    workspace.configure(BASIC + MINE + "scale = 2")
    with workspace.store() as store:
        indexes = Indexes(workspace.config, store)
        assert [index.cursor > 0 for index in indexes.all] == [True, False]
        assert [indexes.catch_up(), indexes.catch_up()] == [1, 0]
        indexes.close()
    assert basic in index_files(workspace) and not mine.exists()


def test_a_change_of_normalisation_needs_a_new_version():
    sample = "Don’t C++ ASP.NET Ærø naïve™ ﬁsh 東京 हिन्दी skies"
    expected = "dont c++ asp dotnet aero naiv fish 東 京 हिन्दी sky"
    assert (text.VERSION.split()[0], " ".join(text.tokens(sample))) == ("2", expected)


@pytest.mark.parametrize("keep", [0, 100, 4_096, 12_288])
def test_a_damaged_index_is_rebuilt(shelf, workspace, keep):
    shelf.add(doc("a.test", "Amber"))
    (file,) = index_files(workspace)
    file.write_bytes(file.read_bytes()[:keep].ljust(file.stat().st_size, b"\xaa"))
    assert workspace.found("amber") == ["a.test"]


def test_an_index_that_is_ahead_of_the_store_is_rebuilt(shelf, workspace, tmp_path):
    shelf.add(doc("a.test", "Amber"))
    shutil.copy(workspace.paths.store, tmp_path / "earlier.db")
    shelf.add(doc("b.test", "Birch"))
    shutil.copy(tmp_path / "earlier.db", workspace.paths.store)
    shelf.add(doc("c.test", "Cedar"), doc("d.test", "Delta"))
    assert (workspace.found("birch"), workspace.found("cedar")) == ([], ["c.test"])


def test_an_open_engine_follows_a_new_store(shelf, workspace):
    shelf.add(doc("a.test", "Amber"))
    assert workspace.found("amber") == ["a.test"]
    for file in workspace.paths.cache.glob("crawl.db*"):
        file.unlink()
    shelf.add(doc("a.test", "Birch"))
    assert (workspace.found("amber"), workspace.found("birch")) == ([], ["a.test"])


@pytest.mark.parametrize("config", [MINE, BASIC + MINE, '[Indexer]\ntype = "builtin.random_indexer"'])
def test_conditions_hold_for_any_indexers_hits(shelf, workspace, config):
    workspace.plugin(LENGTHS)
    workspace.configure(config)
    shelf.add(
        doc("a.dev", "Amber stone"), doc("b.dev", "Birch"), doc("c.dev", "Cedar", "casino"), doc("d.org", "Amber")
    )
    results = workspace.search("amber tld:dev -casino")
    assert [(r.document.site, r.match) for r in results] == [("a.dev", "exact"), ("b.dev", "related")]


def test_a_failing_indexer_names_its_line_and_loses_nothing(shelf, workspace):
    workspace.plugin(LENGTHS)
    workspace.configure(MINE)
    with pytest.raises(ZfseError, match=r"plugin.lengths failed: mine.py, line 10: ZeroDivisionError"):
        shelf.add(doc("a.test", "Amber"), doc("b.test", "Oak"))
    workspace.plugin(LENGTHS.replace(" - 3", ""))
    assert workspace.found("tld:test") == ["b.test", "a.test"]


@pytest.mark.parametrize(("body", "message"), [("{}['x']", "mine.py, line 4: KeyError"), ("[]", "one number in 0..1")])
def test_a_failing_ranker_gets_one_line(shelf, workspace, body, message):
    shelf.add(doc("a.test", "Amber"))
    workspace.plugin(f"@ranker\ndef odd(candidates, query):\n    return {body}")
    workspace.configure('[[Rankers]]\ntype = "plugin.odd"')
    with pytest.raises(ZfseError, match=message):
        workspace.search("amber")


def test_the_random_ranker_shuffles(shelf, workspace):
    shelf.add(*(doc(f"s{n:02}.test", "Amber", str(n)) for n in range(30)))
    plain = workspace.found("amber", limit=30)
    workspace.configure('[[Rankers]]\ntype = "builtin.random_ranker"')
    shuffled = workspace.found("amber", limit=30)
    assert shuffled != plain and sorted(shuffled) == sorted(plain)


def test_quantised_vectors_find_the_nearest(tmp_path):
    matrix = np.random.default_rng(1).normal(size=(5_000, 100)).astype(np.float32)
    with Database(tmp_path / "vectors.db") as db, db.write():
        vectors = Vectors(db)
        vectors.put({page: (0, vector) for page, vector in enumerate(matrix)})
        vectors.remove([4_500])
        wanted = matrix[4_200] + matrix[4_500]
        found = dict(vectors.nearest(wanted / np.linalg.norm(wanted)))
    assert max(found, key=found.get) == 4_200 and 4_500 not in found


def test_the_semantic_indexer_finds_by_meaning(shelf, workspace):
    workspace.configure(BASIC + SEMANTIC)
    try:
        model.load(workspace.config.indexers[1].options["model"], 0)
    except ZfseError as error:
        pytest.skip(str(error))
    shelf.add(
        doc("realm.test", "Realm", "A massively multiplayer online game."),
        doc("guild.org", "Guild", "Raids and dungeons with friends in a persistent fantasy game world."),
        doc("bread.test", "Bread", "How to bake sourdough at home."),
    )
    assert [(r.document.site, r.match) for r in workspace.search("MMORPG tld:test")] == [("realm.test", "related")]
    assert workspace.found("MMORPG", exact=True) == []
    assert workspace.found("similar:realm.test")[0] == "guild.org"


def test_a_crawl_does_not_wait_for_the_semantic_indexer(shelf, workspace):
    shelf.add(doc("a.test", "Amber"))
    workspace.configure(BASIC + SEMANTIC + 'folder = "nowhere"')
    with workspace.store() as store:
        indexes = Indexes(workspace.config, store)
        assert indexes.catch_up(quick_only=True) == 0
        with pytest.raises(ConfigError, match=r"nowhere has no model\.onnx"):
            indexes.catch_up()
        indexes.close()
    assert workspace.found("amber") == ["a.test"]


def test_without_the_extra_the_message_says_what_to_install(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    workspace.configure(BASIC + SEMANTIC)
    with pytest.raises(ConfigError, match=r'pip install "\.\[semantic\]"'):
        workspace.search("amber")


def test_the_rankers_in_the_docs_work(shelf, workspace):
    manual = (Path(__file__).parents[2] / "docs" / "ranking.md").read_text()
    workspace.configure(manual.split("```toml")[2].split("```")[0])
    shelf.add(doc("a.test", "Poker casino"), doc("b.test", "Open source poker"))
    assert workspace.found("poker") == ["b.test", "a.test"]
