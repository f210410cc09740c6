"""The full-text index while it is being written."""

import subprocess
import sys

from benchmarks.search_workspace import store_documents
from tests.search.shelf import doc

# Stops in the middle of a merge, when the old segments have lost some of their blocks.
STOPPING = """
import sys, time
from zfse import Workspace
from zfse.search.fulltext import merging
from zfse.search.indexes import Indexes

def stop(*_):
    print("merging", flush=True)
    time.sleep(60)

merging.merged = stop
workspace = Workspace(sys.argv[1])
Indexes(workspace.config, workspace.store()).catch_up()
"""


def test_a_merge_holds_up_no_search_and_may_be_killed(shelf, workspace):
    shelf.add(*(doc(f"old{n}.test", "Amber", f"stone {n}") for n in range(5)))
    with workspace.store() as store:
        store_documents(store, [doc(f"new{n}.test", "Amber", f"resin {n}") for n in range(5)])
    command = [sys.executable, "-c", STOPPING, workspace.paths.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert writer.stdout.readline() == "merging\n"
            assert workspace.search("amber").total == 10
        finally:
            writer.kill()
    assert workspace.search('"stone 3" OR "resin 4"').total == 2
    shelf.add(doc("last.test", "Amber"))
    assert workspace.search("amber").total == 11
