"""The rules of docs/architecture.md."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import Literal, get_origin

from msgspec import Struct

import zfse

PACKAGE = Path(zfse.__file__).parent
LAYERS = [
    {"config"},
    {"store", "pages", "starter", "lists"},
    {"templates"},
    {"filters"},
    {"search"},
    {"graph", "builtin", "activity"},
    {"session"},
    {"zones", "crawl"},
    {"spider", "archives", "cluster"},
    {"upkeep"},
    {"pipeline"},
    {"facades"},
    {"workspace"},
    {"demo", "web", "mcp"},
    {"cli"},
    {"__init__", "__main__"},
]
SOURCES = [(path.relative_to(PACKAGE), path.read_text()) for path in PACKAGE.rglob("*.py")]


def part(path):
    return path.parts[0].removesuffix(".py")


def layer(name):
    return next((number for number, names in enumerate(LAYERS, 1) if name in names), 0)


def module_name(path):
    return ".".join(["zfse", *path.with_suffix("").parts]).removesuffix(".__init__")


def imports(node, for_types=True):
    """Each module of zfse that is imported, at the top or late, with the name that is taken from it, if any."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, None) for alias in node.names if alias.name in MODULES)
    elif isinstance(node, ast.ImportFrom) and node.module in MODULES:
        for alias in node.names:
            whole = f"{node.module}.{alias.name}"
            yield (whole, None) if whole in MODULES else (node.module, alias.name)
    elif for_types or not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, for_types)


MODULES = {module_name(path): ast.parse(source) for path, source in SOURCES}


def imported_parts(path):
    return [module.split(".")[1] for module, _ in imports(MODULES[module_name(path)]) if module != "zfse"]


def circle(modules):
    needs = {name: {module for module, _ in imports(tree, for_types=False)} for name, tree in modules.items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def is_plain_type(module, name):
    """A result, an error or a choice of words, as opposed to something that does work."""
    value = getattr(import_module(module), name) if name else None
    if isinstance(value, type):
        return issubclass(value, Struct | tuple | list | Exception)
    return get_origin(value) is Literal


def test_imports_point_down():
    wrong = [
        f"{path} imports {other}"
        for path, _ in SOURCES
        for other in imported_parts(path)
        if other != part(path) and layer(other) and layer(other) >= layer(part(path))
    ]
    assert wrong == []


def test_only_the_store_and_the_indexers_hold_sql():
    holders = {part(path) for path, source in SOURCES if re.search(r"\b(SELECT|INSERT|UPDATE|PRAGMA) ", source)}
    assert holders <= {"store", "search", "builtin"}


def test_the_crawler_runs_without_a_store():
    assert [path for path, _ in SOURCES if path.is_relative_to("crawl/net") and "store" in imported_parts(path)] == []


def test_no_modules_import_each_other_in_a_circle():
    assert circle(MODULES) == []


def test_circle_is_found_behind_a_late_import():
    modules = {
        "zfse.cli.common": ast.parse("def command():\n    from zfse.cli.reporting import reporting"),
        "zfse.cli.reporting": ast.parse("from zfse.cli.common import plain"),
    }
    assert set(circle(modules)) == modules.keys()


def test_the_cli_and_the_web_go_through_the_workspace():
    wrong = []
    for path, source in SOURCES:
        if part(path) in ("cli", "web", "mcp"):
            wrong += [f"{path} uses {found}" for found in re.findall(r"\.store\(|\.engine\b", source)]
            for module, name in imports(MODULES[module_name(path)]):
                below = module != "zfse" and 0 < layer(module.split(".")[1]) < layer("workspace")
                if below and not is_plain_type(module, name):
                    wrong.append(f"{path} imports {name or 'all'} of {module}")
    assert wrong == []
