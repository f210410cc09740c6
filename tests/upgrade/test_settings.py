"""Settings that still equal an earlier release's defaults are replaced, once."""

import re
import shutil

import pytest
import tomli

from zfse import Workspace, ZfseError, starter
from zfse.config import General
from zfse.spider.settings import Spider
from zfse.upkeep import new_defaults

OLD = "recrawl_after_days = 31"


@pytest.fixture
def changed_default(old, monkeypatch):
    """As if the release's `init` had written 31 days. Gives its config."""
    monkeypatch.setattr(new_defaults, "OLD_DEFAULTS", [new_defaults.OldDefault(2, "General", "recrawl_after_days", 31)])
    text = old.paths.config.read_text().replace("recrawl_after_days = 30", f"{OLD}  # seems fine")
    old.paths.config.write_text(text)
    return text


def days(workspace):
    return Workspace(workspace.paths.root).config.general.recrawl_after_days


def weights(workspace):
    return {step.type: step.weight for step in workspace.config.rankers}


def test_a_config_that_init_wrote_ends_up_with_the_present_defaults(old, tmp_path):
    """Fails for a changed default that OLD_DEFAULTS lacks."""
    old.paths.config.write_text(old.paths.config.read_text().partition("# My own handlers.")[0])
    upgraded, new = Workspace(old.paths.root), Workspace.init(tmp_path / "new")
    assert upgraded.config.general == General(contact="me@example.org")
    assert upgraded.config.table(Spider) == Spider()
    assert weights(upgraded) == weights(new)


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_an_old_default_is_replaced_once_and_said_so(old, changed_default, caplog, cache):
    if cache == "deleted":
        shutil.rmtree(old.paths.cache)
    assert days(old) == 30
    assert "recrawl_after_days is 30, no longer 31" in caplog.text
    assert "kept as config.toml.1" in caplog.text
    assert (old.paths.root / "config.toml.1").read_text() == changed_default
    text = old.paths.config.read_text()
    assert set(changed_default.splitlines()[1:]) - set(text.splitlines()) == {f"{OLD}  # seems fine"}
    assert "\n# recrawl_after_days = 30  # seems fine\n" in text

    old.paths.config.write_text(text.replace("# recrawl_after_days = 30", OLD))
    assert days(old) == 31
    old.purge()
    assert days(old) == 31
    assert not (old.paths.root / "config.toml.2").exists()


def test_the_old_file_may_be_put_back(old, changed_default):
    assert days(old) == 30
    old.paths.config.write_text(changed_default)
    assert days(old) == 31


def test_the_users_own_values_stay(old, changed_default, workspace):
    mine = changed_default.replace(OLD, "recrawl_after_days = 7")
    old.paths.config.write_text(mine)
    assert (days(old), old.paths.config.read_text()) == (7, mine)
    workspace.configure(recrawl_after_days=31)  # in a workspace of this version
    workspace.run()
    assert days(workspace) == 31


def test_a_broken_config_is_upgraded_once_it_is_mended(old, changed_default):
    old.paths.config.write_text(changed_default + "[oops")
    with pytest.raises(ZfseError, match=r"config\.toml"):
        days(old)
    old.paths.config.write_text(changed_default.replace("\n", "\r\n"), "utf-8-sig")
    assert days(old) == 30


def test_an_old_backup_is_upgraded_each_time_it_is_restored(release, workspace, monkeypatch):
    monkeypatch.setattr(
        new_defaults, "OLD_DEFAULTS", [new_defaults.OldDefault(2, "General", "contact", "me@example.org")]
    )
    for _ in range(2):
        workspace.restore(release / "backup.zip", overwrite=True)
        assert workspace.config.general.contact == ""


@pytest.mark.parametrize("own", [False, True])
def test_new_default_rankers_replace_only_the_old_ones(old, monkeypatch, own):
    present = {"builtin.indexer_ranker": 1.0, "builtin.pagerank_ranker": 0.25, "builtin.random_ranker": 0.5}
    tables = "".join(f'[[Rankers]]\ntype = "{name}"\nweight = {weight}\n' for name, weight in present.items())
    monkeypatch.setattr(starter, "config_text", lambda: tables)
    if own:
        present = {"builtin.indexer_ranker": 1.0, "builtin.pagerank_ranker": 0.1, "plugin.short_names": 0.2}
    else:
        old.paths.config.write_text(old.paths.config.read_text().partition("# My own handlers.")[0])
    assert weights(old) == present


def test_init_shows_the_defaults_without_setting_them(tmp_path):
    workspace = Workspace.init(tmp_path)
    text = workspace.paths.config.read_text()
    of_the_machine = {"contact", "dns_servers", "allow_networks", "listen_addr", "listen_port", "public_url"}
    assert tomli.loads(text)["General"].keys() == of_the_machine
    general = text.partition("[[")[0]
    assert workspace.read_config(re.sub(r"(?m)^# (?=\w+ = )", "", general)).general == General()
    assert weights(workspace) == {step.type: step.weight for step in workspace.read_config("").rankers}


@pytest.mark.parametrize(("dropped", "tolerated"), [('"listicle", "ads"', ["ads", "listicle"]), ('"ads"', [])])
def test_the_smallweb_preset_comes_to_tolerate_unless_it_was_edited(old, dropped, tolerated):
    preset = f"""
[[PostCrawlFilters]]
type = "builtin.trait_filter"
drop = ["shop", "news", "corporate", "paywall", {dropped}]
generators = ["wordpress", "drupal", "squarespace", "wix", "shopify", "asp.net"]
"""
    old.paths.config.write_text(old.paths.config.read_text() + preset)
    assert list(Workspace(old.paths.root).config.post_crawl_filters[-1].options["tolerate"]) == tolerated
