import re
from pathlib import Path

import click
import pytest

from zfse import Outcome, Workspace
from zfse.cli.main import zfse
from zfse.config import General
from zfse.spider.settings import Spider

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def undocumented(names, text=MANUAL):
    return [name for name in names if not re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)]


def commands(group, path=""):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path}{name} ")
        else:
            yield path + name, command


def test_every_command_and_option_is_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    assert undocumented([f"zfse {name}" for name, _ in commands(zfse)], reference) == []
    options = [p for _, command in commands(zfse) for p in command.params if isinstance(p, click.Option)]
    assert [option.opts for option in options if undocumented(option.opts, reference) == option.opts] == []


def test_every_setting_is_documented():
    assert undocumented([*General.__struct_fields__, *Spider.__struct_fields__]) == []


def test_every_handler_and_its_options_are_documented(tmp_path):
    handlers = Workspace.init(tmp_path).handlers()
    assert undocumented([name for handler in handlers for name in (handler.type, *handler.options)]) == []
    assert [handler.type for handler in handlers if not handler.help] == []


def test_every_outcome_is_documented():
    assert undocumented([f"`{outcome}`" for outcome in Outcome], (ROOT / "docs" / "outcomes.md").read_text()) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_readme_lists_every_page():
    assert undocumented([f"docs/{page.name}" for page in PAGES[1:]], PAGES[0].read_text()) == []
