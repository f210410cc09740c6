"""The plugin API: decorators that turn a function or class into a handler."""

import inspect
import sys
from collections.abc import Callable
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar, overload

from msgspec import Struct

T = TypeVar("T", bound=Callable[..., Any])


class Kind(Enum):
    """A stage that takes handlers, by the name of its table in config.toml."""

    PRE_CRAWL_FILTER = "PreCrawlFilters"
    POST_CRAWL_FILTER = "PostCrawlFilters"
    INDEXER = "Indexer"
    RANKER = "Rankers"


class Promise(Struct, frozen=True):
    """What a ranker declares about itself."""

    scores: Literal["candidates", "pages", "relevance"] = "candidates"
    uses_pagerank: bool = True
    when: Callable[[Any], bool] | None = None  # is given the query


class Handler(Struct, frozen=True):
    kind: Kind
    target: Callable[..., Any]
    source: Path
    promise: Promise = Promise()

    @property
    def arguments(self) -> int:
        """How many zfse itself passes, before the options."""
        if isinstance(self.target, type):
            return int(self.kind is Kind.INDEXER)
        return 2 if self.kind is Kind.RANKER and self.promise.scores != "pages" else 1

    @property
    def name(self) -> str:
        """`my_filter` for both `def my_filter` and `class MyFilter`."""
        name = self.target.__name__
        if isinstance(self.target, type):
            return "".join(f"_{c.lower()}" if c.isupper() else c for c in name).lstrip("_")
        return name


def _mark(kind: Kind, target: T, **promised: Any) -> T:
    if inspect.iscoroutinefunction(target) or inspect.iscoroutinefunction(vars(target).get("__call__")):
        raise TypeError(f"{target.__name__} is async, and handlers are plain functions")
    source = Path(getattr(sys.modules.get(target.__module__), "__file__", None) or "")
    target.__zfse_handler__ = Handler(kind, target, source, Promise(**promised))  # type: ignore[attr-defined]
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


@overload
def ranker(target: T, /) -> T: ...
@overload
def ranker(*, is_relevance: bool = False, uses_pagerank: bool = True) -> Callable[[T], T]: ...
def ranker(target: Any = None, /, *, is_relevance: bool = False, uses_pagerank: bool = True) -> Any:
    """Marks `f(candidates, query, *, options) -> scores in 0..1`, or a class made from its options and called so.

    `is_relevance` promises that it gives each `normalized_indexer_score`, so that no page need be read for it.
    PageRank is kept up to date only while some ranker `uses_pagerank`.
    """
    mark = partial(
        _mark, Kind.RANKER, scores="relevance" if is_relevance else "candidates", uses_pagerank=uses_pagerank
    )
    return mark(target) if target else mark


@overload
def page_ranker(target: T, /) -> T: ...
@overload
def page_ranker(*, when: Callable[[Any], bool] | None = None, uses_pagerank: bool = True) -> Callable[[T], T]: ...
def page_ranker(target: Any = None, /, *, when: Any = None, uses_pagerank: bool = True) -> Any:
    """Marks `f(pages, *, options) -> scores in 0..1`, or a class made from its options and called so.

    It scores `zfse.Pages` without the query, and so counts for every match. `when` picks the queries that it counts in.
    """
    mark = partial(_mark, Kind.RANKER, scores="pages", when=when, uses_pagerank=uses_pagerank)
    return mark(target) if target else mark
