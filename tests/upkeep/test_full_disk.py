"""On a real file system of a few megabytes, which only the test's own processes can see."""

import json
import random
import shutil
import subprocess
import sys

import pytest

from tests.support.workspace import page
from zfse.store import reserve

ON_A_FULL_DISK = """
import contextlib, io, json, os, shutil, sys
from zfse.cli.main import invoke

def zfse(*arguments):
    with contextlib.redirect_stderr(io.StringIO()) as said:
        return invoke([*arguments, "-config", sys.argv[2] + "/workspace"]), said.getvalue()

shutil.copytree(sys.argv[1], sys.argv[2] + "/workspace")
with contextlib.suppress(OSError), open(sys.argv[2] + "/filler", "wb", buffering=0) as filler:
    while True:
        filler.write(bytes(4096))
answers = {"status": zfse("status"), "full backup": zfse("backup", sys.argv[1] + "/../before.zip")}
answers |= {"compact": zfse("compact"), "free": shutil.disk_usage(sys.argv[2]).free}
answers["backup"] = zfse("backup", sys.argv[1] + "/../after.zip")
print(json.dumps(answers))
"""


def on_small_disk(folder, *command):
    mount = 'mount -t tmpfs -o size=6m tmpfs "$0" && exec "$@"'
    return subprocess.run(["unshare", "-rm", "sh", "-c", mount, folder, *command], capture_output=True, text=True)


@pytest.mark.parametrize("has_reserve", [True, False])
def test_compact_makes_room_on_a_disk_that_has_none(workspace, tmp_path, has_reserve):
    (disk := tmp_path / "disk").mkdir()
    if not shutil.which("unshare") or on_small_disk(disk, "true").returncode:
        pytest.skip("This user cannot mount a file system of their own.")
    noise = random.Random(1).randbytes(100_000).hex()
    junk = f"<title>Welcome to nginx!</title><h1>Welcome to nginx!</h1><!-- {noise} -->"
    kites = {"https://kites.test/": page("Kites", "Flying kites on the beach.")}
    workspace.add_pages({f"https://junk{n}.test/": junk for n in range(25)} | kites)
    if not has_reserve:
        reserve.delete(workspace.paths.store)
        workspace.paths.log.with_suffix(".log.1").write_bytes(bytes(150_000))

    done = on_small_disk(disk, sys.executable, "-c", ON_A_FULL_DISK, workspace.root, disk)
    assert done.returncode == 0, done.stderr
    answers = json.loads(done.stdout.splitlines()[-1])
    code, said = answers["status"]
    assert (code, "is full. Nothing is lost" in said, "delete" in said) == (1, True, False)
    assert (answers["compact"][0], answers["backup"][0]) == (0, 0), answers
    assert answers["full backup"][0] == (0 if has_reserve else 1)
    assert answers["free"] > 2_000_000
    workspace.restore(tmp_path / "after.zip", overwrite=True)
    assert workspace.found("kites") == ["kites.test"]
