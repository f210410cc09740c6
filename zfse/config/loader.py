"""Reads config.toml and checks all of it before any work starts."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomli
from msgspec import Meta, Struct

from zfse.config.paths import Paths
from zfse.config.registry import discover
from zfse.config.settings import General
from zfse.config.steps import Step, parameters
from zfse.config.values import checked
from zfse.errors import ConfigError, did_you_mean
from zfse.files import read_text
from zfse.handlers import Handler, Kind

S = TypeVar("S", bound=Struct)

# These lead their stage unless the config places them or turns them off.
_ON_BY_DEFAULT = {
    Kind.PRE_CRAWL_FILTER: ["builtin.parking_nameservers"],
    Kind.POST_CRAWL_FILTER: ["builtin.junk_filter"],
}
_WHEN_ABSENT: dict[Kind, list[dict[str, Any]]] = {
    Kind.INDEXER: [{"type": "builtin.basic_indexer"}],
    Kind.RANKER: [
        {"type": "builtin.indexer_ranker"},
        {"type": "builtin.pagerank_ranker", "weight": 0.1},
        {"type": "builtin.quality_ranker", "weight": 0.75},
    ],
}
_FEATURE_TABLES = ["Spider"]
_WEIGHT = Annotated[float, Meta(ge=0, le=1e9)]


class Config(Struct, frozen=True):
    paths: Paths
    general: General
    feature_tables: dict[str, Any]  # as written; see `table`
    handlers: dict[str, Handler]  # all that exist, by type
    pre_crawl_filters: list[Step]
    post_crawl_filters: list[Step]
    indexers: list[Step]
    rankers: list[Step]

    @property
    def steps(self) -> list[Step]:
        return self.pre_crawl_filters + self.post_crawl_filters + self.indexers + self.rankers

    def table(self, kind: type[S]) -> S:
        """A feature's own settings, from the table that has the name of their class."""
        name = kind.__name__
        return settings(kind, self.feature_tables[name], f"{self.paths.config.name}: [{name}]", self.paths.root)


def load(paths: Paths, text: str | None = None, overrides: dict[str, Any] | None = None) -> Config:
    """The workspace's configuration, or what it would be with `text` as its config.toml.

    A key of [General] is taken from `overrides`, else from the environment, else from the file.
    """
    file = paths.config.name
    if text is None and not paths.config.is_file():
        raise ConfigError(f"There is no {file} in {paths.config.parent}. `zfse init` makes a workspace.")
    try:
        tables = tomli.loads(read_text(paths.config) if text is None else text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{file}: {error}.{_toml_hint(str(error))}") from None
    _check_table_names(file, tables)
    handlers = discover(paths.plugins)
    general = _from_environment(paths.root)
    general |= checked(overrides or {}, General.__annotations__, "[General]", "key", paths.root)
    return Config(
        paths,
        settings(General, tables.get("General", {}), f"{file}: [General]", paths.root, general),
        {name: tables.get(name, {}) for name in _FEATURE_TABLES},
        handlers,
        *(_stage(kind, tables.get(kind.value), handlers, paths) for kind in Kind),
    )


def settings(kind: type[S], table: Any, place: str, root: Path, overrides: dict[str, Any] | None = None) -> S:
    if not isinstance(table, dict):
        raise ConfigError(f"{place} must be one table, in single brackets.")
    try:
        return kind(**checked(table, kind.__annotations__, place, "key", root) | (overrides or {}))
    except ValueError as error:
        raise ConfigError(f"{place}: {error}.") from None


def _toml_hint(problem: str) -> str:
    if "Cannot overwrite" in problem or "Cannot declare" in problem:
        return " A key or a [table] stands only once; handlers repeat as [[table]]."
    if "Unescaped" in problem:
        return " Put regular expressions in 'single quotes'."
    return " Text goes in straight quotes, and true and false in lower case." if "Invalid value" in problem else ""


def _check_table_names(file: str, tables: dict[str, Any]) -> None:
    known = ["General", *_FEATURE_TABLES, *(kind.value for kind in Kind)]
    for name in tables:
        if name in General.__annotations__:
            raise ConfigError(f'{file}: "{name}" belongs below the line [General].')
        if name not in known:
            raise ConfigError(f'{file}: there is no table "{name}".{did_you_mean(name, known)}')


def _from_environment(root: Path) -> dict[str, Any]:
    values = {}
    for key, kind in General.__annotations__.items():
        variable = f"ZFSE_{key.upper()}"
        if (text := os.environ.get(variable)) is not None:
            value = text.replace(",", " ").split() if kind == tuple[str, ...] else text
            values[key] = getattr(settings(General, {key: value}, variable, root), key)
    return values


def _stage(kind: Kind, tables: Any, handlers: dict[str, Handler], paths: Paths) -> list[Step]:
    own = {name: handler for name, handler in handlers.items() if handler.kind is kind}
    place = f"{paths.config.name}: [[{kind.value}]]"
    if tables is None:
        tables = [table for table in _WHEN_ABSENT.get(kind, []) if table["type"] in own]
    tables = tables if isinstance(tables, list) else [tables]
    steps = []
    for number, table in enumerate(tables, 1):
        name = table.get("type") if isinstance(table, dict) else None
        if not isinstance(name, str):
            raise ConfigError(f'{place} #{number} needs a line type = "...". `zfse handlers` lists the types.')
        if name in handlers and name not in own:
            raise ConfigError(f"{place} #{number}: {name} belongs in [[{handlers[name].kind.value}]].")
        if name not in own:
            raise ConfigError(f'{place} #{number}: there is no handler "{name}".{did_you_mean(name, own)}')
        steps += _step(table, own[name], f"{place} #{number} ({name})", paths.root, named=True)
    if kind not in _ON_BY_DEFAULT:
        if not any(step.weight for step in steps):
            raise ConfigError(f"{place}: at least one must be enabled, with a weight above 0.")
        return steps

    def unnamed(names: list[str]) -> list[Step]:
        missing = [name for name in names if name in own and all(table["type"] != name for table in tables)]
        return [s for n in missing for s in _step({"type": n}, own[n], f"{place} ({n})", paths.root, named=False)]

    return unnamed(_ON_BY_DEFAULT[kind]) + steps + unnamed([name for name in own if name.startswith("plugin.")])


def _step(table: dict[str, Any], handler: Handler, place: str, root: Path, *, named: bool) -> list[Step]:
    """One step, or none if the table turns it off."""
    options = parameters(handler)
    types = {name: Any if p.annotation is p.empty else p.annotation for name, p in options.items()}
    weighted = handler.kind in (Kind.INDEXER, Kind.RANKER)
    types |= {"type": str, "enabled": bool} | ({"weight": _WEIGHT} if weighted else {})
    given = checked(table, types, place, "option", root)
    if not given.get("enabled", True):
        return []
    values = {}
    for name, option in options.items():
        value = given.get(name, option.default)
        if value is option.empty:
            raise ConfigError(f'{place} needs the option "{name}".')
        if isinstance(value, list | tuple | set) and any(isinstance(item, Path) for item in value):
            raise ConfigError(f'{place}: the option "{name}" is a list of paths. Take one Path, which may be a folder.')
        values[name] = root / value if isinstance(value, Path) else value
    weight = given.get("weight", 1.0) if weighted else 1.0
    return [Step(given["type"], handler, values, weight, named)]
