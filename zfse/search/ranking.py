"""Turns fused hits into results in their final order, a round at a time.

The rounds do not depend on how many results are asked for, which keeps paging stable.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from itertools import islice
from math import isfinite
from typing import Literal

from zfse.config import Step
from zfse.config.registry import blame
from zfse.errors import ZfseError
from zfse.model import Document
from zfse.search import feedback
from zfse.search.api import Candidate, Query, Result
from zfse.search.fusion import FIRST_ROUND, Fusion, totals
from zfse.search.loading import Loader

_LARGEST_ROUND = 2_000
_TOP = 10
_INDEXER_RANKER = "builtin.indexer_ranker"
_OUTLINE_RANKERS = (_INDEXER_RANKER, "builtin.pagerank_ranker", "builtin.random_ranker")

Match = Literal["exact", "related"]


class Rankers:
    def __init__(self, steps: list[Step]) -> None:
        total = sum(step.weight for step in steps)
        self._rankers = [(step, step.build(), step.weight / total) for step in steps if step.weight]
        self.indexer_weight = sum(weight for step, _, weight in self._rankers if step.type == _INDEXER_RANKER)
        self.outlines_do = all(step.type in _OUTLINE_RANKERS for step, _, _ in self._rankers)

    def shares(self, candidates: list[Candidate], query: Query) -> list[tuple[str, list[float]]]:
        """For each ranker, its part in each candidate's score."""
        found = []
        for step, rank, weight in self._rankers:
            try:
                scores = list(map(float, rank(list(candidates), query)))
            except Exception as error:
                if step.builtin:
                    raise
                raise ZfseError(f"{step.type} failed: {blame(error, step.source)}") from error
            if len(scores) != len(candidates) or not all(map(isfinite, scores)):
                raise ZfseError(f"{step.source.name}: {step.type} must return one number in 0..1 for each candidate.")
            found.append((step.type, [0.0 if s < 0.0 else weight if s > 1.0 else weight * s for s in scores]))
        return found


class Variety:
    """Lets a page through once, one of each set of mirrors, and only so many pages of a site."""

    def __init__(self, per_site: float) -> None:
        self._per_site = per_site
        self._pages: set[int] = set()
        self._mirrors: set[int] = set()
        self._sites: Counter[str] = Counter()

    def wants(self, document: Document) -> bool:
        known = document.id in self._pages or document.mirror in self._mirrors
        return not known and self._sites.get(document.site, 0) < self._per_site

    def admit(self, document: Document) -> bool:
        if wanted := self.wants(document):
            self._pages.add(document.id)
            self._mirrors.add(document.mirror)
            self._sites[document.site] += 1
        return wanted

    def trial(self) -> "Variety":
        trial = copy(self)
        trial._pages, trial._mirrors, trial._sites = set(self._pages), set(self._mirrors), Counter(self._sites)
        return trial


class Ranking:
    """The results of one query."""

    def __init__(self, query: Query, rankers: Rankers, variety: Variety) -> None:
        self._query, self._rankers, self._variety = query, rankers, variety
        self._floor = 1.0
        self._shown: list[Candidate] = []

    def first(self, documents: list[Document], fusion: Fusion) -> Iterator[Result]:
        """Pages that count as the best possible hits, whatever the indexers make of them."""
        shares = [("own name", [1.0] * len(documents))]
        return self._results(_candidates(documents, fusion, shares), "exact", shares, None)

    def rounds(self, fusion: Fusion, loader: Loader, match: Match) -> Iterator[Result]:
        size = FIRST_ROUND if match == "exact" else 2 * FIRST_ROUND  # feedback gains from a wider choice
        # With outlines, a page is read in full only when its turn to be shown has come.
        load = loader.outlines if match == "exact" and self._rankers.outlines_do else partial(self._wanted, loader)
        while pages := fusion.take(size):
            documents = load(pages)
            while size == FIRST_ROUND and fusion.complete and (count := self._contenders(documents, fusion, loader)):
                documents += load(fusion.take(min(count, max(len(documents), FIRST_ROUND) * 4)))
            shares = fusion.shares([document.id for document in documents])
            if match == "related":
                agreed = feedback.agreement(_candidates(documents, fusion, shares), self._shown, self._query)
                shares = [(name, [(1 - feedback.WEIGHT) * value for value in values]) for name, values in shares]
                shares.append((feedback.NAME, [feedback.WEIGHT * value for value in agreed]))
            yield from self._results(_candidates(documents, fusion, shares), match, shares, loader)
            size = min(size * 2, _LARGEST_ROUND)

    def _wanted(self, loader: Loader, pages: list[int]) -> list[Document]:
        return list(filter(self._variety.wants, loader.whole(pages)))

    def _contenders(self, documents: list[Document], fusion: Fusion, loader: Loader) -> int:
        """How many waiting hits could still reach the top ten, if every other ranker gave them its highest score."""
        if not fusion.waiting_above(-1.0):
            return 0
        candidates = _candidates(documents, fusion, fusion.shares([document.id for document in documents]))
        scores = _totals(self._rankers.shares(candidates, self._query)) if candidates else []
        weight = self._rankers.indexer_weight
        top = [scores[n] for n, _ in islice(_admitted(scores, candidates, self._variety.trial(), loader), _TOP)]
        return fusion.waiting_above((top[-1] - (1 - weight)) / weight if weight and len(top) == _TOP else -1.0)

    def _results(
        self,
        candidates: list[Candidate],
        match: Match,
        by_indexer: list[tuple[str, list[float]]],
        loader: Loader | None,
    ) -> Iterator[Result]:
        if not candidates:
            return
        by_ranker = self._rankers.shares(candidates, self._query)
        scores = _totals(by_ranker)
        parts = [(name, shares) for name, shares in by_ranker if name != _INDEXER_RANKER]
        if weight := self._rankers.indexer_weight:
            parts = [(name, [weight * share for share in shares]) for name, shares in by_indexer] + parts
        factor = None
        for number, document in _admitted(scores, candidates, self._variety, loader):
            if factor is None:  # What comes later must not score higher, however the rankers see it.
                factor = min(self._floor / (scores[number] or 1.0), 1.0)
            shares: dict[str, float] = {}
            for name, values in parts:
                shares[name] = shares.get(name, 0.0) + values[number] * factor
            self._floor = min(scores[number] * factor, self._floor)
            raw, fused = candidates[number].indexer_score, candidates[number].normalized_indexer_score
            self._shown.append(result := Result(document, raw, fused, self._floor, match, shares, self._query))
            yield result


def _candidates(documents: list[Document], fusion: Fusion, shares: list[tuple[str, list[float]]]) -> list[Candidate]:
    fused = [1.0 if total > 1.0 else total for total in _totals(shares)]
    return list(map(Candidate, documents, fusion.raw([document.id for document in documents]), fused))


def _totals(shares: Iterable[tuple[str, list[float]]]) -> list[float]:
    return totals(values for _, values in shares)


def _admitted(
    scores: list[float], candidates: Sequence[Candidate], variety: Variety, loader: Loader | None
) -> Iterator[tuple[int, Document]]:
    """The best first, by number and in full. Among equals, a home page goes before an inner one."""
    order = sorted(range(len(scores)), key=lambda n: (-scores[n], not candidates[n].document.home))
    numbers = {candidates[n].document.id: n for n in order}
    documents = loader.gradually(list(numbers)) if loader else (candidates[n].document for n in order)
    return ((numbers[document.id], document) for document in documents if variety.admit(document))
