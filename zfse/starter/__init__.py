"""The files of a new workspace."""

import logging
import re
from itertools import count
from pathlib import Path
from typing import Any, Literal

import tomli

from zfse.config import Paths
from zfse.errors import ConfigError
from zfse.files import read_text, replacing
from zfse.handlers import Kind

log = logging.getLogger(__name__)

Preset = Literal["general", "smallweb"]

_HERE = Path(__file__).parent
_FOLLOW = {"general": "follow = []", "smallweb": 'follow = ["is:blog"]'}
_FILTERS = (Kind.PRE_CRAWL_FILTER.value, Kind.POST_CRAWL_FILTER.value)


def write(paths: Paths, preset: Preset | None = None, *, examples: bool = True) -> list[Path]:
    """Write the files that are missing, and give them. A preset also swaps the filters of an existing config."""
    new = not paths.config.exists()
    files = {paths.config: config_text(preset or "general"), paths.plugins / "_example.py": _read("example_plugin.txt")}
    if preset == "smallweb":
        files[paths.excluded] = _read("exclude.txt")
        files[paths.roots] = _read("roots.txt")
    elif examples and new and not any(paths.zone_files.glob("[!.]*")):
        files[paths.zone_files / "example.txt"] = _read("example_zone.txt")
    written = _swap_filters(paths.config, preset) if preset and not new else []
    if written and preset == "general":
        _retire_exclusions(paths.excluded)
    for folder in (paths.config.parent, paths.zone_files, paths.plugins, paths.cache):
        folder.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        if not path.exists():
            path.write_text(text, "utf-8")
            written.append(path)
    return written


def replace_config(path: Path, text: str) -> Path:
    """Replace a config file, and give the file that keeps the old one."""
    numbered = (path.with_name(f"{path.name}.{number}") for number in count(1))
    kept = next(name for name in numbered if not name.exists())
    with replacing(kept, durable=True) as file:
        file.write(path.read_bytes())
    with replacing(path, durable=True) as file:
        file.write(text.encode())
    return kept


def _read(name: str) -> str:
    return (_HERE / name).read_text("utf-8")


def config_text(preset: Preset = "general") -> str:
    parts = ("general.toml", f"presets/{preset}.toml", "ranking.toml", "spider.toml")
    return _with_queries("\n\n".join(_read(part).strip() for part in parts) + "\n", preset)


def _with_queries(config: str, preset: Preset) -> str:
    """Give the config a preset's standing queries, unless the user has written some."""
    line = _FOLLOW[preset]
    for other in _FOLLOW.values():
        if f"\n{other}\n" in config:
            return config.replace(f"\n{other}\n", f"\n{line}\n")
    spider = tomli.loads(config).get("Spider")
    if preset == "general" or (isinstance(spider, dict) and "follow" in spider):
        return config
    return f"{config}\n[Spider]\n{line}\n" if spider is None else config.replace("[Spider]\n", f"[Spider]\n{line}\n")


def _swap_filters(path: Path, preset: Preset) -> list[Path]:
    old = read_text(path)
    filters = _read(f"presets/{preset}.toml").strip()
    try:
        new = _with_filters(old, filters)
        tables = {name: table for name, table in tomli.loads(old).items() if name not in _FILTERS}
        if tomli.loads(new) != tables | tomli.loads(filters):
            raise ConfigError(f"{path.name}: write the filters as [[tables]], so that a preset can swap them.")
        new = _with_queries(new, preset)
    except tomli.TOMLDecodeError as error:
        raise ConfigError(f"{path.name}: {error}. Mend it before changing the preset.") from None
    if dropped := _filter_types(tomli.loads(old)) - _filter_types(tomli.loads(new)):
        log.info("No longer in %s: %s.", path.name, ", ".join(sorted(dropped)))
    return [] if new == old else [replace_config(path, new), path]


def _retire_exclusions(path: Path) -> None:
    if path.exists() and path.read_bytes() == (_HERE / "exclude.txt").read_bytes():
        path.unlink()
        log.info("Removed %s, which was the smallweb preset's, unedited.", path.name)
    elif path.exists():
        log.warning("%s has your edits, and still applies. Delete it to index those sites.", path.name)


def _filter_types(tables: dict[str, Any]) -> set[str]:
    written = [tables.get(name, []) for name in _FILTERS]
    stages = [stage if isinstance(stage, list) else [stage] for stage in written]
    return {str(table.get("type")) for stage in stages for table in stage if isinstance(table, dict)}


def _with_filters(config: str, filters: str) -> str:
    """Swap the text of a preset if it stands there untouched; else each filter table, with its comments."""
    for preset in sorted((_HERE / "presets").glob("*.toml")):
        config = config.replace(_read(f"presets/{preset.name}").strip(), "\0")
    # A table's block starts at the comments directly above its header.
    pieces = re.split(r"(?m)^((?:#.*\n)*[ \t]*\[\[?[\w. \"]+\]\]?[ \t]*(?:#.*)?$)", config)
    kept = [pieces[0]]
    for header, body in zip(pieces[1::2], pieces[2::2], strict=True):
        is_filter = header.rpartition("\n")[2].strip(' \t["').startswith(_FILTERS)
        kept.append("\0" if is_filter else header + body)
    before, _, after = "".join(kept).partition("\0")
    return "\n\n".join(filter(None, [before.strip(), filters, after.replace("\0", "").strip()])) + "\n"
