"""Merges the hits of several indexers by one rule: the weighted mean of their scores, each scaled to its best."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sized
from itertools import chain, islice
from math import isfinite
from operator import add, itemgetter

from zfse.errors import ZfseError
from zfse.search.api import Hit
from zfse.search.index import Index

FIRST_ROUND = 50  # pages


class Source:
    """One indexer's hits, as far as they have been read."""

    def __init__(self, index: Index, hits: Iterable[Hit], *, admits: bool = True) -> None:
        self.index = index
        self.admits = admits  # if not, it only adds to the scores of pages that others found
        self.scores: dict[int, float] = {}
        self.complete = isinstance(hits, Sized)
        self._low, self._span = 0.0, 0.0
        with index.guarded():
            self._hits: Iterator[Hit] = iter(hits)

    def read(self, count: int) -> list[int]:
        with self.index.guarded():
            hits = dict(self._hits if self.complete else islice(self._hits, count))
            if not all(map(isfinite, hits.values())):
                raise ZfseError(f"{self.index.step.type} gave a score that is not a finite number.")
        if hits and not self.scores:
            self._low = min(0.0, *hits.values())
            self._span = max(hits.values()) - self._low
        self.scores |= hits
        return list(hits)

    def scaled(self, pages: Iterable[int]) -> list[float]:
        get, low, span = self.scores.get, self._low, self._span
        if not span:
            return [float(page in self.scores) for page in pages]
        high = low + span  # later hits of an iterator may lie outside the first ones' range
        return [0.0 if (s := get(page, low)) <= low else 1.0 if s >= high else (s - low) / span for page in pages]


class Fusion:
    """Hands out pages in order of their fused score."""

    def __init__(self, sources: list[Source]) -> None:
        self._sources = sources
        self._met: set[int] = set()
        self._waiting: list[tuple[int, float]] = []  # the best comes last
        self._weights: list[float] = []
        self._read(FIRST_ROUND)

    @property
    def complete(self) -> bool:
        """Whether all hits are known, so that reading on costs no more searching."""
        return all(source.complete for source in self._sources if source.admits)

    def take(self, count: int) -> list[int]:
        if len(self._waiting) < count:
            self._read(count)
        taken, self._waiting = self._waiting[: -count - 1 : -1], self._waiting[:-count]
        return [page for page, _ in taken]

    def waiting_above(self, score: float) -> int:
        return len(self._waiting) - bisect_right(self._waiting, score, key=itemgetter(1))

    def raw(self, pages: list[int]) -> list[float]:
        """The weighted mean of each page's scores, as the indexers gave them."""
        pairs = zip(self._sources, self._weights, strict=True)
        return totals([weight * s.scores.get(page, 0.0) for page in pages] for s, weight in pairs)

    def shares(self, pages: list[int]) -> list[tuple[str, list[float]]]:
        """For each indexer, its part in each page's fused score."""
        pairs = zip(self._sources, self._weights, strict=True)
        return [(s.index.step.type, [weight * score for score in s.scaled(pages)]) for s, weight in pairs]

    def _read(self, count: int) -> None:
        read = [(source, source.read(count)) for source in self._sources]
        if not self._weights:
            # An indexer that found nothing, perhaps because it lags, must not lower every score.
            weights = [source.index.step.weight * bool(source.scores) for source in self._sources]
            self._weights = [weight / (sum(weights) or 1) for weight in weights]
        fresh = dict.fromkeys(chain.from_iterable(pages for source, pages in read if source.admits))
        for page in self._met.intersection(fresh):
            del fresh[page]
        self._met.update(fresh)
        pages = [*reversed(fresh), *(page for page, _ in self._waiting)]
        fused = totals(scores for _, scores in self.shares(pages))
        self._waiting = sorted(zip(pages, fused, strict=True), key=itemgetter(1))


def totals(parts: Iterable[list[float]]) -> list[float]:
    """Adds up lists place by place."""
    first, *others = [*parts] or [[]]
    for other in others:
        first = list(map(add, first, other))
    return first
