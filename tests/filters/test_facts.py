"""A fact is declared in model.py and set by the reader, and everything else follows."""

import json
import os
import shutil
from pathlib import Path

import pytest

import zfse
from tests.support.workspace import page
from zfse.model import Facts

PACKAGE = Path(zfse.__file__).parent
PAGES = {"https://few.test/": page("Moss", "Soft and green."), "https://many.test/": page("Ferns", "Fronds. " * 40)}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(PACKAGE, tmp_path / "source" / "zfse")


def edit(file, old, new):
    assert file.read_text().count(old) == 1
    file.write_text(file.read_text().replace(old, new))


def run(workspace, copy, *arguments):
    done = workspace.cli(*arguments, env=os.environ | {"PYTHONPATH": str(copy.parent)})
    assert done.returncode == 0, done.stderr
    return done


def test_a_new_fact_takes_two_files_and_reaches_the_stored_pages(workspace, copy):
    workspace.add_pages(PAGES)
    edit(copy / "model.py", "    def plain_facts(", "    word_count: int = 0\n\n    def plain_facts(")
    edit(copy / "pages" / "reader.py", "Page(\n", "Page(\n        word_count=len(text.whole.split()),\n")
    workspace.plugin("@post_crawl_filter\ndef twice(p):\n    p.fields['twice'] = 2 * p.word_count\n    return True")

    found = run(workspace, copy, "run", "-query", "where:word_count > 10")
    (result,) = map(json.loads, workspace.paths.output.read_text().splitlines())
    assert (result["domainName"], result["word_count"], result["twice"]) == ("many.test", 40, 80), found.stdout
    header, few, _ = run(workspace, copy, "export", "--format", "csv").stdout.splitlines()
    assert dict(zip(header.split(","), few.split(","), strict=True))['"word_count"'] == '"3"'


def test_rewording_comments_redoes_nothing(workspace, copy):
    workspace.add_pages(PAGES)
    for file in [*copy.glob("pages/*.py"), *copy.glob("filters/*.py"), *copy.glob("builtin/*_filters.py")]:
        file.write_text(file.read_text().replace('"""', '"""Reworded. ', 1) + "\n# One more remark.\n")
    for file in copy.glob("filters/rules/*.toml"):
        file.write_text(f"# One more remark.\n{file.read_text()}")
    assert "Filtering" not in run(workspace, copy, "run").stderr


def test_every_fact_is_documented():
    manual = "".join((PACKAGE.parent / "docs" / name).read_text() for name in ("traits.md", "plugins.md"))
    assert [name for name in Facts.__struct_fields__ if f"`{name}`" not in manual] == []
