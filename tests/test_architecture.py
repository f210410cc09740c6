"""The rules of docs/architecture.md."""

import ast
import re
from pathlib import Path

import zfse

PACKAGE = Path(zfse.__file__).parent
LAYERS = [
    {"config"},
    {"store", "pages", "starter", "lists"},
    {"filters"},
    {"search"},
    {"graph", "builtin", "activity"},
    {"session"},
    {"zones", "crawl"},
    {"spider", "archives", "cluster"},
    {"upkeep"},
    {"pipeline"},
    {"workspace"},
    {"demo", "web"},
    {"cli"},
    {"__init__", "__main__"},
]
SOURCES = [(path.relative_to(PACKAGE), path.read_text()) for path in PACKAGE.rglob("*.py")]


def part(path):
    return path.parts[0].removesuffix(".py")


def layer(name):
    return next((number for number, names in enumerate(LAYERS, 1) if name in names), 0)


def imported_parts(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (name.split(".")[1] for a in node.names if (name := prefix + a.name).startswith("zfse."))


def test_imports_point_down():
    wrong = [
        f"{path} imports {other}"
        for path, source in SOURCES
        for other in imported_parts(source)
        if other != part(path) and layer(other) and layer(other) >= layer(part(path))
    ]
    assert wrong == []


def test_only_the_store_and_the_indexers_hold_sql():
    holders = {part(path) for path, source in SOURCES if re.search(r"\b(SELECT|INSERT|UPDATE|PRAGMA) ", source)}
    assert holders <= {"store", "search", "builtin"}


def test_the_crawler_runs_without_a_store():
    assert [
        path for path, source in SOURCES if path.is_relative_to("crawl/net") and "store" in imported_parts(source)
    ] == []
