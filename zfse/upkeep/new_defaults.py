"""Lets a config.toml of an earlier release take the present defaults, where it still has that release's."""

import copy
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import tomli

from zfse import starter
from zfse.config import General
from zfse.errors import ConfigError
from zfse.files import read_text
from zfse.spider.settings import Spider


class OldDefault(NamedTuple):
    until: int  # the edition that changed it
    table: str
    key: str
    value: Any


class NewOption(NamedTuple):
    """Of a table that a preset wrote."""

    since: int  # the edition that added it
    stage: str
    table: dict[str, Any]  # as it was before
    key: str
    value: Any


OLD_DEFAULTS = [
    OldDefault(2, "General", "content_read_limit_in_bytes", 262_144),
    OldDefault(2, "Spider", "pages_per_root", 500),
]
# The weights that `init` wrote before each edition. The present ones are those of starter/ranking.toml.
OLD_RANKERS = {
    2: {"builtin.indexer_ranker": 1.0, "builtin.pagerank_ranker": 0.1},
}
_OLD_SMALLWEB = {
    "type": "builtin.trait_filter",
    "drop": ["shop", "news", "corporate", "paywall", "listicle", "ads"],
    "generators": ["wordpress", "drupal", "squarespace", "wix", "shopify", "asp.net"],
}
NEW_OPTIONS = [NewOption(2, "PostCrawlFilters", _OLD_SMALLWEB, "tolerate", ["ads", "listicle"])]

_SETTINGS = {"General": General, "Spider": Spider}
_FIRST_HEADING = "# zfse's settings. Every key has a default, shown here;"
_HEADING = "# zfse's settings. Every key has a default;"
_ASSIGNMENT = r"(?m)^(?P<start>[ \t]*[\w.\"']*{key}[\"']?[ \t]*=[ \t]*)(?P<value>[^#\n]*[^#\s])"


def written_by_first_release(config: Path) -> bool:
    return _FIRST_HEADING.encode() in config.read_bytes()


def adopt_new_defaults(config: Path, edition: int) -> str | None:
    """Gives what has changed, for the user. Every other line and every comment stays."""
    try:
        draft = _Draft(read_text(config))
    except tomli.TOMLDecodeError:
        raise ConfigError(f"{config.name} must be mended first.") from None
    for old in OLD_DEFAULTS:
        if edition < old.until:
            draft.release(old)
    for new in NEW_OPTIONS:
        if edition < new.since:
            draft.add_option(new)
    if any(edition < until and weights == _weights(draft.tables) for until, weights in OLD_RANKERS.items()):
        draft.take_rankers(tomli.loads(starter.config_text())["Rankers"])
    if not draft.changes:
        return None
    kept = starter.replace_config(config, draft.text.replace(_FIRST_HEADING, _HEADING))
    changes = "; ".join(draft.changes)
    return f"{config.name} has taken this version's defaults: {changes}. The old file is kept as {kept.name}."


def _weights(tables: dict[str, Any]) -> dict[str, float] | None:
    """Of the rankers, unless the user has given one an option or turned it off."""
    rankers = tables.get("Rankers")
    if isinstance(rankers, list) and all(isinstance(r, dict) and r.keys() <= {"type", "weight"} for r in rankers):
        return {str(ranker.get("type")): ranker.get("weight", 1.0) for ranker in rankers}
    return None


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return msgspec.json.encode(value).decode()


class _Draft:
    """Edits text, which keeps the comments, and takes an edit only if it reads as it was meant."""

    def __init__(self, text: str) -> None:
        self.text, self.tables = text, tomli.loads(text)
        self.changes: list[str] = []

    def release(self, old: OldDefault) -> None:
        """Make the line a comment, so that the key follows later defaults too."""
        table, default = self.tables.get(old.table), getattr(_SETTINGS[old.table](), old.key)
        if not isinstance(table, dict) or table.get(old.key) != old.value or default == old.value:
            return
        meant = copy.deepcopy(self.tables)
        del meant[old.table][old.key]
        edits = self._edits(old.key, "# ", default)
        self._take(edits, meant, f"{old.key} is {_toml(default)}, no longer {_toml(old.value)}")

    def add_option(self, new: NewOption) -> None:
        tables = self.tables.get(new.stage)
        if not isinstance(tables, list) or new.table not in tables:
            return
        meant, line = copy.deepcopy(self.tables), f"{new.key} = {_toml(new.value)}"
        meant[new.stage][tables.index(new.table)][new.key] = new.value
        types = re.finditer(rf"(?m)^.*{re.escape(new.table['type'])}.*\n", self.text)
        edits = [f"{self.text[: found.end()]}{line}\n{self.text[found.end() :]}" for found in types]
        self._take(edits, meant, f"{new.table['type']} has {line}")

    def take_rankers(self, defaults: list[dict[str, Any]]) -> None:
        for default in defaults:
            meant, name, weight = copy.deepcopy(self.tables), default["type"], default.get("weight", 1.0)
            own = next((ranker for ranker in meant["Rankers"] if ranker["type"] == name), None)
            if own is None:
                meant["Rankers"].append(default)
                lines = "".join(f"{key} = {_toml(value)}\n" for key, value in default.items())
                self._take([f"{self.text.rstrip()}\n\n[[Rankers]]\n{lines}"], meant, f"{name} is a new ranker")
            elif own.get("weight", 1.0) != weight:
                own["weight"] = weight
                self._take(self._edits("weight", "", weight), meant, f"{name} has the weight {weight}")

    def _edits(self, key: str, prefix: str, value: Any) -> list[str]:
        """The text with another value on one line, for each line that sets a key of this name."""
        return [
            f"{self.text[: line.start()]}{prefix}{line['start']}{_toml(value)}{self.text[line.end() :]}"
            for line in re.finditer(_ASSIGNMENT.format(key=key), self.text)
        ]

    def _take(self, edits: list[str], meant: dict[str, Any], change: str) -> None:
        for text in edits:
            with suppress(tomli.TOMLDecodeError):
                if tomli.loads(text) == meant:
                    self.text, self.tables = text, meant
                    self.changes.append(change)
                    return
