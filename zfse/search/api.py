"""What indexers, rankers and callers of a search work with."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Literal, Protocol

from msgspec import Struct

from zfse.model import Document
from zfse.search.tree import Query

__all__ = ["Candidate", "Hit", "Indexer", "Query", "Result", "Results"]

Hit = tuple[int, float]  # a page's id, and a score of which more is better


class Indexer(Protocol):
    """Made from `(db, *, options)`. zfse owns that SQLite file, its transactions and the cursor in it.

    Three class attributes are optional. `slow = True` keeps it from working during a crawl. `exact = True` promises
    that its hits are precisely the pages that match `query.root`; without that, zfse checks each hit itself.
    With `filtered = True`, `search` may get a second argument: the sorted ids of the pages that pass the filters.
    An optional method `suggest(word) -> str | None` gives the likely spelling of a word that matches nothing.
    """

    def update(self, documents: Sequence[Document]) -> None:
        """Add these pages, in place of any earlier version under the same id."""

    def remove(self, ids: Sequence[int]) -> None:
        """Forget these pages. Some may never have been added."""

    def search(self, query: Query) -> Iterable[Hit]:
        """All hits as a list in any order, or an iterator with the best first."""


class Candidate(Struct):
    """A hit, as rankers see it."""

    document: Document
    indexer_score: float
    normalized_indexer_score: float  # in 0..1, fused over the indexers


class Result(Candidate, dict=True):
    score: float
    match: Literal["exact", "related"]
    shares: dict[str, float]  # by the type of each indexer and ranker; they add up to the score
    query: Query

    @cached_property
    def snippet(self) -> list[tuple[str, bool]]:
        """Pieces of text, each with whether it is highlighted. Empty if the page forbids snippets."""
        from zfse.search.snippets import snippet

        return snippet(self.document, self.query)

    @property
    def reasons(self) -> list[str]:
        """For the quality ranker's share, if it has one."""
        from zfse.search.quality import reasons

        return reasons(self.document) if "builtin.quality_ranker" in self.shares else []

    def as_json(self) -> dict[str, Any]:
        """A line of output.txt."""
        return self.document.as_json() | {
            "indexer_score": self.indexer_score,
            "normalized_indexer_score": self.normalized_indexer_score,
            "score": self.score,
            "match": self.match,
        }


class Results(list[Result]):
    """One page of results, best first."""

    def __init__(self, results: Iterable[Result] = (), suggestion: str | None = None, more: bool = False) -> None:
        super().__init__(results)
        self.suggestion = suggestion  # the whole query, respelled
        self.more = more  # there is another page
        self.total = 0  # all exact matches, before sites and copies are folded
        self.facets: dict[str, dict[str, int]] = {}  # those by "lang", "tld" and "is", the most frequent value first
        self.notice: str | None = None  # why results may be missing or out of date
