import shutil

import pytest

from zfse import Workspace


def filters(workspace):
    config = workspace.config
    return [(step.type, step.options) for step in config.pre_crawl_filters + config.post_crawl_filters]


def test_init_overwrites_nothing_and_brings_back_no_deleted_example(tmp_path):
    workspace = Workspace.init(tmp_path)
    workspace.paths.config.write_text("# mine")
    (tmp_path / "zone-files" / "example.txt").unlink()
    Workspace.init(tmp_path)
    assert workspace.paths.config.read_text() == "# mine"
    assert list(workspace.paths.zone_files.iterdir()) == []


def test_example_zone_loads_and_the_example_plugin_is_inactive_until_copied(tmp_path):
    workspace = Workspace.init(tmp_path)
    assert workspace.run(until="zones").status.outcomes == {"pending": 50}
    assert all(step.builtin for step in workspace.config.steps)
    shutil.copy(tmp_path / "plugins" / "_example.py", tmp_path / "plugins" / "mine.py")
    assert [s.type for s in workspace.config.steps if not s.builtin] == ["plugin.few_hyphens", "plugin.count_images"]


def test_smallweb_preset_has_roots_in_place_of_the_example_zone(tmp_path):
    workspace = Workspace.init(tmp_path, "smallweb")
    assert workspace.paths.roots.exists()
    assert list(workspace.paths.zone_files.iterdir()) == []
    assert "builtin.trait_filter" in dict(filters(workspace))


def test_swapping_presets_there_and_back_restores_the_config(tmp_path):
    workspace = Workspace.init(tmp_path)
    mine = workspace.paths.config.read_text().replace('contact = ""', 'contact = "me@example.org"  # mine')
    workspace.paths.config.write_text(mine)
    Workspace.init(tmp_path, "smallweb")
    assert "builtin.trait_filter" in dict(filters(workspace))
    assert workspace.config.general.contact == "me@example.org"
    assert (tmp_path / "config.toml.1").read_text() == mine
    Workspace.init(tmp_path, "general")
    assert workspace.paths.config.read_text() == mine


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_preset_replaces_filters_wherever_they_stand(tmp_path, line_end):
    text = """[[PreCrawlFilters]]
type = "builtin.length_filter"

# Keep this.
[General]
listen_port = 9
# Drop this.
[[ PostCrawlFilters ]]  # and this
type = "builtin.description_filter"
[[Rankers]]
type = "builtin.random_ranker"
"""
    (tmp_path / "config.toml").write_bytes(text.replace("\n", line_end).encode())
    workspace = Workspace.init(tmp_path, "smallweb")
    assert not {"builtin.length_filter", "builtin.description_filter"} & dict(filters(workspace)).keys()
    assert [step.type for step in workspace.config.rankers] == ["builtin.random_ranker"]
    assert "# Keep this.\n[General]\nlisten_port = 9" in workspace.paths.config.read_text()
    assert "Drop this" not in workspace.paths.config.read_text()


@pytest.mark.parametrize("edit", ["", "mine.example\n"])
def test_leaving_smallweb_takes_its_block_list_away_unless_it_was_edited(tmp_path, edit):
    Workspace.init(tmp_path, "smallweb")
    with (tmp_path / "exclude.txt").open("a") as file:
        file.write(edit)
    Workspace.init(tmp_path, "general")
    assert (tmp_path / "exclude.txt").exists() == bool(edit)
