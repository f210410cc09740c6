"""What a search does while an index is built anew, and what the new index takes over from the old."""

import os
import time
from zlib import crc32

import numpy as np
import pytest

from tests.search.shelf import doc
from tests.search.test_indexers import BASIC, LENGTHS, MINE, SEMANTIC, index_files
from zfse import ZfseError
from zfse.search import answering, index
from zfse.search.indexes import Indexes
from zfse.search.semantic import index as semantic
from zfse.search.semantic import model


@pytest.fixture
def large(shelf, monkeypatch):
    """More pages than a search has the time to index."""
    monkeypatch.setattr(answering, "_BUILD_SECONDS", 0)
    return [doc(f"s{n}.test", f"Amber {n}") for n in range(200)]


@pytest.fixture
def embedded(monkeypatch):
    """The texts that were embedded, by a model that hashes words."""
    texts = []

    class Hashing:
        def __init__(self, source, threads):
            self.source = source

        def embed(self, text):
            texts.append(text)
            seeds = (crc32(f"{self.source} {word}".encode()) for word in text.lower().split())
            vector = sum(np.random.default_rng(seed).normal(size=1_024) for seed in seeds).astype(np.float32)
            return vector / np.linalg.norm(vector)

    monkeypatch.setattr(model, "load", Hashing)
    return texts


def upgrade(workspace, monkeypatch):
    monkeypatch.setattr(index, "LAYOUT", "next")
    monkeypatch.setattr("zfse.search.earlier.LAYOUT", "next")
    workspace.close()


def test_a_changed_plugin_answers_from_its_earlier_index(shelf, workspace, large, caplog):
    workspace.plugin(LENGTHS)
    workspace.configure(MINE)
    shelf.add(*large)
    workspace.plugin(LENGTHS + "    # a comment")
    assert len(shelf.exact("amber", limit=300)) == 200
    assert "its earlier index answers. `zfse run` finishes it" in caplog.text
    shelf.add(doc("new.test", "Amber new"))
    assert len(shelf.exact("amber", limit=300)) == 201 and len(index_files(workspace)) == 1


def test_a_plugin_with_other_tables_says_what_to_run(shelf, workspace, large):
    workspace.plugin(LENGTHS)
    workspace.configure(MINE)
    shelf.add(*large)
    workspace.plugin(LENGTHS.replace("lengths", "sizes"))
    with pytest.raises(ZfseError, match=r"plugin.lengths is not built yet. `zfse run`"):
        workspace.search("amber")


def test_a_part_of_the_full_text_is_never_passed_off_as_all(shelf, workspace, large, monkeypatch):
    shelf.add(*large)
    upgrade(workspace, monkeypatch)
    with pytest.raises(ZfseError, match="`zfse run` finishes it"):
        workspace.search("amber")
    with workspace.store() as store:
        indexes = Indexes(workspace.config, store)
        indexes.prepare()
        indexes.close()
    assert len(shelf.exact("amber", limit=300)) == 200


def test_an_upgrade_embeds_only_the_pages_that_changed(shelf, workspace, embedded, monkeypatch):
    workspace.configure(BASIC + SEMANTIC)
    shelf.add(*(doc(f"s{n}.test", f"Amber {n}", "stone " * 9) for n in range(30)))
    os.utime(index_files(workspace)[1], (time.time(),) * 2)  # A file's clock is coarser than a fetch's.
    upgrade(workspace, monkeypatch)
    read = semantic._text
    monkeypatch.setattr(semantic, "_text", lambda document: f"{read(document)} reworded")
    assert "builtin.semantic_indexer" in workspace.search("stone quartz")[0].shares
    assert workspace.search("stone quartz")[0].shares["builtin.semantic_indexer"] > 0

    embedded.clear()
    shelf.add(doc("s7.test", "Birch", "wood"))
    assert embedded[1:] == ["Birch wood reworded"]  # after one that tells whether the model is the same
    assert len(index_files(workspace)) == 2
    assert len(workspace.search("stone quartz", limit=50)) == 29


def test_another_models_vectors_are_not_used(shelf, workspace, embedded):
    workspace.configure(SEMANTIC)
    shelf.add(doc("a.test", "Amber"), doc("b.test", "Birch"))
    workspace.configure(SEMANTIC + 'model = "other/model"')
    with pytest.raises(ZfseError, match=r"semantic_indexer is not built yet. `zfse run`"):
        workspace.search("amber")
    shelf.add()
    assert workspace.found("amber")[0] == "a.test"


@pytest.mark.parametrize("config", [BASIC + SEMANTIC, SEMANTIC])
def test_filters_apply_before_the_nearest_pages_are_picked(shelf, workspace, embedded, monkeypatch, config):
    monkeypatch.setattr(semantic, "_HITS", 5)
    monkeypatch.setattr("zfse.search.semantic.vectors._SHORTLIST", 8)
    workspace.configure(config)
    shelf.add(*(doc(f"s{n}.test", f"amber stone {n}") for n in range(60)))
    shelf.add(*(doc(f"s{n}.org", f"birch wood {n}") for n in range(20)), doc("far.org", "stone wall oak gate"))
    first = workspace.search("amber stone tld:org")[0]
    assert first.document.site == "far.org" and first.shares["builtin.semantic_indexer"] > 0
