"""Merges the hits of several indexers by one rule: the weighted mean of their scores, each scaled to its best."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence, Set, Sized
from itertools import islice
from math import isfinite
from operator import itemgetter, mul

from zfse.errors import ZfseError
from zfse.search.api import Hit
from zfse.search.fulltext.matches import Known, Matches
from zfse.search.index import Index
from zfse.search.rankers import Rankers

_FIRST_READ = 50  # hits of an iterator, which set its scale


class Source:
    """One indexer's hits, as far as they have been read."""

    def __init__(self, index: Index, hits: Iterable[Hit], *, admits: bool = True) -> None:
        self.index = index
        self.admits = admits  # if not, it only adds to the scores of pages that others found
        self.scores: dict[int, float] = {}
        self.complete = isinstance(hits, Sized)
        self.share = 0.0  # of the fused score
        with index.guarded():
            self._hits: Iterator[Hit] = iter(hits)
        self.read(_FIRST_READ)
        self._low = min(0.0, min(self.scores.values(), default=0.0))
        self._span = max(self.scores.values(), default=0.0) - self._low

    @property
    def found_any(self) -> bool:
        return bool(self.scores)

    def read(self, count: int) -> list[int]:
        with self.index.guarded():
            hits = dict(self._hits if self.complete else islice(self._hits, count))
            if not all(map(isfinite, hits.values())):
                raise ZfseError(f"{self.index.step.type} gave a score that is not a finite number.")
        self.scores |= hits
        return list(hits)

    def part(self, page: int) -> float:
        """Of the page's fused score."""
        score = self.scores.get(page)
        if score is None:
            return 0.0
        scaled = (score - self._low) / self._span if self._span else 1.0
        return self.share * min(
            max(scaled, 0.0), 1.0
        )  # later hits of an iterator may lie outside the first ones' range


class FullTextSource(Source):
    """It knows all its scores, and those of the page rankers. So it can give its hits in their final order."""

    def __init__(self, index: Index, matches: Matches, rankers: Rankers) -> None:
        super().__init__(index, [])
        self.matches, self._rankers = matches, rankers
        self._span = matches.best()
        self.ranked: dict[int, Sequence[float]] = {}  # by each page ranker
        self._best: Iterator[Known] | None = None

    @property
    def found_any(self) -> bool:
        return self.matches.total > 0

    def read_best(self, count: int) -> list[int]:
        if self._best is None:
            factor = self._rankers.relevance * self.share / (self._span or 1.0)
            self._best = self.matches.best_first(factor, self._rankers.of_pages)
        return self.note(islice(self._best, count))

    def look_up(self, pages: Iterable[int]) -> None:
        if unknown := [page for page in pages if page not in self.ranked]:
            self.note(self.matches.about(unknown, self._rankers.of_pages))

    def note(self, found: Iterable[Known]) -> list[int]:
        pages = []
        with self.index.guarded():
            for page, score, self.ranked[page] in found:
                pages.append(page)
                if score is not None:
                    self.scores[page] = score
        return pages


class Fusion:
    """Hands out pages in order of all that is known without reading them: their fused score, and the page rankers'."""

    def __init__(self, sources: list[Source], rankers: Rankers, done: Set[int] = frozenset()) -> None:
        """The pages that are `done` with are never handed out."""
        self.sources, self._rankers = sources, rankers
        self.full_text = next((source for source in sources if isinstance(source, FullTextSource)), None)
        self._others = [source for source in sources if source is not self.full_text]
        # An indexer that found nothing, perhaps because it lags, must not lower every score.
        total = sum(source.index.step.weight for source in sources if source.found_any)
        for source in sources:
            source.share = source.index.step.weight * source.found_any / (total or 1)
        self._weights = [ranker.weight for ranker in rankers.of_pages]
        self._done = done
        self._met = set(done)
        self._to_skip = len(done)
        self._waiting: list[tuple[int, float]] = []  # the best comes last
        for source in self._others:
            self._offer(list(source.scores), source)

    @property
    def complete(self) -> bool:
        """Whether all hits are known, so that reading on costs no more searching."""
        return all(source.complete for source in self.sources if source.admits)

    def take(self, count: int) -> list[int]:
        # The full text's unread hits are no better than its next `count`, so the best of those waiting are the best.
        if self.full_text:
            self._offer(self.full_text.read_best(count + self._to_skip), self.full_text)
        for source in self._others:
            if len(self._waiting) < count or self.full_text:
                self._offer(source.read(count + self._to_skip), source)
        self._to_skip = 0
        taken, self._waiting = self._waiting[: -count - 1 : -1], self._waiting[:-count]
        return [page for page, _ in taken]

    def take_above(self, score: float, most: int) -> list[int]:
        pages = self.take(most)
        self._waiting += [(page, self.known_score(page)) for page in reversed(pages)]
        count = len(self._waiting) - bisect_right(self._waiting, score, key=itemgetter(1))
        return self.take(min(count, most)) if count else []

    def look_up(self, pages: Iterable[int]) -> None:
        """For pages that did not come from `take`."""
        if self.full_text:
            self.full_text.look_up(pages)

    def among(self, pages: Set[int]) -> list[int]:
        """Those of any pages that are hits, the best first."""
        self.look_up(pages)
        hits = [page for page in pages - self._done if any(s.admits and page in s.scores for s in self.sources)]
        return sorted(hits, key=lambda page: (-self.known_score(page), page))

    def raw(self, page: int) -> float:
        """The weighted mean of its scores, as the indexers gave them."""
        return sum(source.share * source.scores.get(page, 0.0) for source in self.sources)

    def parts(self, page: int) -> list[tuple[str, float]]:
        """Each indexer's part of its fused score."""
        return [(source.index.step.type, source.part(page)) for source in self.sources]

    def ranked(self, page: int) -> list[float]:
        """Each page ranker's part of its final score."""
        scores = self.full_text.ranked.get(page) if self.full_text else None
        return list(map(mul, self._weights, scores or [0.0] * len(self._weights)))

    def known_score(self, page: int) -> float:
        fused = sum([source.part(page) for source in self.sources])
        return self._rankers.relevance * fused + sum(self.ranked(page))

    def _offer(self, pages: list[int], source: Source) -> None:
        self.look_up(pages)
        if not source.admits:
            pages = [page for page in pages if self.full_text and page in self.full_text.scores]
        fresh = [page for page in pages if page not in self._met]
        if fresh:
            self._met.update(fresh)
            scored = [(page, self.known_score(page)) for page in reversed(fresh)]
            self._waiting = sorted(scored + self._waiting, key=itemgetter(1))
