"""All the matches of a query with their scores, and the best of them in any order that ranking asks for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from zfse.search.api import Hit
from zfse.search.fulltext.arrays import Array, Mask, find, highest
from zfse.search.fulltext.columns import pages_of
from zfse.search.fulltext.lookup import Lookup
from zfse.search.fulltext.segments import Segment, Segments
from zfse.search.fulltext.selection import Selection
from zfse.search.pages import Pages
from zfse.search.rankers import Ranker
from zfse.search.tree import Node

_FIRST = 64  # matches that are put in order before any more are
_LEVELS = 65_535  # a page ranker's score is kept in two bytes

# A page's id, its score if it matches, and what each page ranker makes of it.
Known = tuple[int, float | None, Sequence[float]]


class Part(Struct):
    """The matches in one segment."""

    lookup: Lookup
    rows: Array
    scores: Array


class Matches:
    def __init__(self, parts: list[Part], segments: Segments, lookups: dict[Segment, Lookup]) -> None:
        self._parts = {part.lookup.segment: part for part in parts}
        self._segments, self._lookups = segments, lookups
        self.total = sum(len(part.rows) for part in parts)

    def __iter__(self) -> Iterator[Hit]:
        return ((page, score or 0.0) for page, score, _ in self.best_first(1.0, []))

    def best(self) -> float:
        return max((float(part.scores.max()) for part in self._parts.values()), default=0.0)

    def labels(self) -> Counter[str]:
        """How many of them each of `counting.labels_of` holds for."""
        kinds = self._segments.kinds
        by_kind = np.zeros(len(kinds), np.int64)
        for segment, part in self._parts.items():
            by_kind += np.bincount(segment.kinds.take(part.rows), minlength=len(kinds))
        return kinds.counted(by_kind)

    def raise_best(self, count: int, bonus: Callable[[list[tuple[Lookup, Array]]], Array]) -> None:
        chosen = self._by_part(*self._top(count, lambda part: part.scores))
        gains, start = bonus([(part.lookup, part.rows.take(indices)) for part, indices, _ in chosen]), 0
        for part, indices, _ in chosen:
            part.scores[indices] += gains[start : start + len(indices)]
            start += len(indices)

    def best_first(self, factor: float, rankers: Sequence[Ranker]) -> Iterator[Known]:
        """By their score times a factor, plus each page ranker's score times its weight."""

        def totals(part: Part) -> Array:
            values: Array = part.scores * np.float32(factor)
            for ranker in rankers:
                values += _ranked(part.lookup, ranker).take(part.rows) * np.float32(ranker.weight / _LEVELS)
            return values

        return self._descending(totals, rankers)

    def highest_first(self, field: str, rankers: Sequence[Ranker]) -> Iterator[Known]:
        """Those that have this whole number, by its value and then by their score."""
        scale = 2 * self.best() or 1.0

        def values(part: Part) -> Array:
            found: Array = _SegmentPages(part.lookup).number(field).take(part.rows) + part.scores / scale
            return found

        return self._descending(values, rankers)

    def about(self, pages: list[int], rankers: Sequence[Ranker]) -> Iterator[Known]:
        """Those of any pages that are in the index."""
        for segment, rows in self._segments.places(pages).items():
            scores: list[float | None] = [None] * len(rows)
            if part := self._parts.get(segment):
                at, there = find(part.rows, rows)
                scores = [s if t else None for s, t in zip(part.scores.take(at).tolist(), there.tolist(), strict=True)]
            yield from _known(self._lookups[segment], rows, scores, rankers)

    def _descending(self, values: Callable[[Part], Array], rankers: Sequence[Ranker]) -> Iterator[Known]:
        done, count = 0, _FIRST
        while True:
            numbers, indices = self._top(count, values)
            known: dict[int, Known] = {}
            for part, own, places in self._by_part(numbers[done:], indices[done:]):
                found = _known(part.lookup, part.rows.take(own), part.scores.take(own).tolist(), rankers)
                known.update(zip(places.tolist(), found, strict=True))
            yield from (known[place] for place in range(len(known)))
            if len(indices) < count:
                return
            done, count = count, count * 8

    def _top(self, count: int, values_of: Callable[[Part], Array]) -> tuple[Array, Array]:
        """The matches with the highest values, in order: the number of each one's part, and its index there."""
        values, keys, places = np.zeros(0), np.zeros(0, np.uint32), np.zeros(0, np.int64)
        for number, part in enumerate(self._parts.values()):
            own = values_of(part)
            indices = highest(own, count, values[-1] if len(values) == count else -np.inf)
            if not len(indices):
                continue
            own, own_keys = own.take(indices), part.lookup.segment.keys.take(part.rows.take(indices))
            if len(indices) > 2 * count:  # many share the last place, and few of them can have it
                last = own == own.min()
                kept = ~last | (own_keys <= np.partition(own_keys[last], count)[count])
                own, own_keys, indices = own[kept], own_keys[kept], indices[kept]
            values, keys = np.concatenate([values, own]), np.concatenate([keys, own_keys])
            order = np.lexsort((keys, -values))[:count]
            values, keys = values.take(order), keys.take(order)
            places = np.concatenate([places, indices + (number << 32)]).take(order)
        return places >> 32, places & 0xFFFFFFFF

    def _by_part(self, numbers: Array, indices: Array) -> list[tuple[Part, Array, Array]]:
        """Each part with its share of some matches: their sorted indices, and where they stood in the list."""
        parts, found = list(self._parts.values()), []
        order = np.lexsort((indices, numbers))
        numbers, start = numbers.take(order), 0
        while start < len(order):
            end = int(numbers.searchsorted(numbers[start], side="right"))
            found.append((parts[numbers[start]], indices.take(order[start:end]), order[start:end]))
            start = end
        return found


def _known(lookup: Lookup, rows: Array, scores: Sequence[float | None], rankers: Sequence[Ranker]) -> Iterator[Known]:
    pages = pages_of(lookup.segment.keys.take(rows)).tolist()
    ranked = [(_ranked(lookup, ranker).take(rows) / _LEVELS).tolist() for ranker in rankers]
    return zip(pages, scores, zip(*ranked, strict=True) if rankers else [()] * len(pages), strict=True)


def _ranked(lookup: Lookup, ranker: Ranker) -> Array:
    """A page ranker sees each segment once."""
    kept = lookup.segment.ranked
    if ranker not in kept:
        kept[ranker] = (ranker.of_pages(_SegmentPages(lookup)) * _LEVELS + 0.5).astype(np.uint16)
    return kept[ranker]


class _SegmentPages(Pages):
    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def __len__(self) -> int:
        return self._lookup.segment.size

    def _matching(self, node: Node) -> Mask:
        return Selection(self._lookup, node).mask

    def _numbers(self, field: str) -> tuple[Array, Array]:
        return self._lookup.segment.numbers(field)
