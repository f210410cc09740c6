"""The plugin API: four decorators that turn a function or class into a handler."""

import inspect
import sys
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

T = TypeVar("T", bound=Callable[..., Any])


class Kind(Enum):
    """A stage that takes handlers, by the name of its table in config.toml."""

    PRE_CRAWL_FILTER = "PreCrawlFilters"
    POST_CRAWL_FILTER = "PostCrawlFilters"
    INDEXER = "Indexer"
    RANKER = "Rankers"


class Handler(Struct, frozen=True):
    kind: Kind
    target: Callable[..., Any]
    source: Path

    @property
    def name(self) -> str:
        """`my_filter` for both `def my_filter` and `class MyFilter`."""
        name = self.target.__name__
        if isinstance(self.target, type):
            return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")
        return name


def _mark(kind: Kind, target: T) -> T:
    if inspect.iscoroutinefunction(target) or inspect.iscoroutinefunction(vars(target).get("__call__")):
        raise TypeError(f"{target.__name__} is async, and handlers are plain functions")
    source = Path(getattr(sys.modules.get(target.__module__), "__file__", None) or "")
    target.__zfse_handler__ = Handler(kind, target, source)  # type: ignore[attr-defined]
    return target


def pre_crawl_filter(target: T) -> T:
    """Marks `f(domain, *, options) -> bool`, or a class made from its options and then called with each domain."""
    return _mark(Kind.PRE_CRAWL_FILTER, target)


def post_crawl_filter(target: T) -> T:
    """Marks `f(page, *, options) -> bool`, or a class made from its options and then called with each page."""
    return _mark(Kind.POST_CRAWL_FILTER, target)


def indexer(target: T) -> T:
    """Marks a class made from `(db, *, options)` that follows `zfse.Indexer`."""
    return _mark(Kind.INDEXER, target)


def ranker(target: T) -> T:
    """Marks `f(candidates, query, *, options) -> scores in 0..1`, or a class made from its options and called so."""
    return _mark(Kind.RANKER, target)
