"""Small mishaps get a plain answer."""

import os

import pytest


@pytest.mark.parametrize("arguments", [["status"], ["search", "kites"], ["why", "a.test"], ["graph", "dump"]])
def test_a_slip_in_the_name_of_the_cache_makes_no_folder(workspace, arguments):
    answer = workspace.cli(*arguments, "-cache", "cahce")
    assert (answer.returncode, "There is no cache folder" in answer.stderr) == (2, True)
    assert not (workspace.root / "cahce").exists()


def test_ctrl_c_while_the_libraries_load_ends_quietly(workspace, tmp_path):
    (tmp_path / "msgspec.py").write_text("import signal\nsignal.raise_signal(signal.SIGINT)")
    answer = workspace.cli("status", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (answer.returncode, answer.stderr) == (130, "")


def test_a_run_in_which_no_name_exists_says_where_to_look(web, workspace):
    workspace.zone("gone.test", "lost.test")
    assert "The resolver knows none of these names" in workspace.cli("run").stderr
