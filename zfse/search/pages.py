"""Many pages at once, as a page ranker sees them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from zfse.model import Document
from zfse.search import facets
from zfse.search.matching import matches
from zfse.search.query import parse
from zfse.search.tree import Node

PAGERANK, ROOT_DISTANCE = "@pagerank", "@root_distance"

_parsed = lru_cache(1_000)(parse)


class Pages(ABC):
    """Each answer is an array with one value for each of the pages."""

    def matching(self, query: str | Node) -> NDArray[np.bool_]:
        """Which of them match a query, such as `is:ads` or `"open source"`."""
        return self._matching(_parsed(query).root if isinstance(query, str) else query)

    def number(self, field: str) -> NDArray[np.float64]:
        """A number that `where:` knows. It is NaN for a page that has none, and one of them if it has several."""
        rows, values = self._numbers(field)
        column = np.full(len(self), np.nan)
        column[rows] = values
        return column

    @property
    def pagerank(self) -> NDArray[np.float64]:
        """Of each one's site, as a multiple of the mean. 0 for a site that nothing links to."""
        rows, values = self._numbers(PAGERANK)
        column = np.zeros(len(self))
        column[rows] = values
        return column

    @property
    def root_distance(self) -> NDArray[np.float64]:
        """Links from the nearest root, or NaN."""
        return self.number(ROOT_DISTANCE)

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _matching(self, node: Node) -> NDArray[np.bool_]: ...

    @abstractmethod
    def _numbers(self, field: str) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        """The indices of the pages that have it, and their values."""


class DocumentPages(Pages):
    """For pages that no full-text index holds."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = documents

    def __len__(self) -> int:
        return len(self._documents)

    def _matching(self, node: Node) -> NDArray[np.bool_]:
        return np.array([matches(node, document) for document in self._documents], np.bool_)

    def _numbers(self, field: str) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        each = enumerate(map(numbers_of, self._documents))
        found = {index: value for index, numbers in each for name, value in numbers if name == field}
        return np.array(list(found), np.intp), np.array(list(found.values()), np.float64)


def numbers_of(document: Document) -> list[tuple[str, float]]:
    """Those that filters know, and its figures in the link graph."""
    numbers = facets.numbers(document)
    if document.in_links and document.pagerank:
        numbers.append((PAGERANK, document.pagerank))
    if document.root_distance is not None:
        numbers.append((ROOT_DISTANCE, document.root_distance))
    return numbers
