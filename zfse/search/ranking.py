"""Turns fused hits into results in their final order, a round at a time.

The rounds do not depend on how many results are asked for, which keeps paging stable.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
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

_LARGEST_ROUND = 2_000
_TOP = 10
_INDEXER_RANKER = "builtin.indexer_ranker"

Match = Literal["exact", "related"]


class Rankers:
    def __init__(self, steps: list[Step]) -> None:
        total = sum(step.weight for step in steps)
        self._rankers = [(step, step.build(), step.weight / total) for step in steps if step.weight]
        self.indexer_weight = sum(weight for step, _, weight in self._rankers if step.type == _INDEXER_RANKER)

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
        return self._results(_candidates(documents, fusion, shares), "exact", shares)

    def rounds(self, fusion: Fusion, load: Callable[[list[int]], list[Document]], match: Match) -> Iterator[Result]:
        size = FIRST_ROUND if match == "exact" else 2 * FIRST_ROUND  # feedback gains from a wider choice
        while pages := fusion.take(size):
            documents = [document for document in load(pages) if self._variety.wants(document)]
            while size == FIRST_ROUND and fusion.complete and (count := self._contenders(documents, fusion)):
                more = fusion.take(min(count, max(len(documents), FIRST_ROUND) * 4))
                documents += [document for document in load(more) if self._variety.wants(document)]
            shares = fusion.shares([document.id for document in documents])
            if match == "related":
                agreed = feedback.agreement(_candidates(documents, fusion, shares), self._shown, self._query)
                shares = [(name, [(1 - feedback.WEIGHT) * value for value in values]) for name, values in shares]
                shares.append((feedback.NAME, [feedback.WEIGHT * value for value in agreed]))
            yield from self._results(_candidates(documents, fusion, shares), match, shares)
            size = min(size * 2, _LARGEST_ROUND)

    def _contenders(self, documents: list[Document], fusion: Fusion) -> int:
        """How many waiting hits could still reach the top ten, if every other ranker gave them its highest score."""
        if not fusion.waiting_above(-1.0):
            return 0
        candidates = _candidates(documents, fusion, fusion.shares([document.id for document in documents]))
        scores = _totals(self._rankers.shares(candidates, self._query)) if candidates else []
        variety, weight = self._variety.trial(), self._rankers.indexer_weight
        top = list(islice((scores[n] for n in _order(scores, candidates) if variety.admit(documents[n])), _TOP))
        return fusion.waiting_above((top[-1] - (1 - weight)) / weight if weight and len(top) == _TOP else -1.0)

    def _results(
        self, candidates: list[Candidate], match: Match, by_indexer: list[tuple[str, list[float]]]
    ) -> Iterator[Result]:
        if not candidates:
            return
        by_ranker = self._rankers.shares(candidates, self._query)
        scores = _totals(by_ranker)
        parts = [(name, shares) for name, shares in by_ranker if name != _INDEXER_RANKER]
        if weight := self._rankers.indexer_weight:
            parts = [(name, [weight * share for share in shares]) for name, shares in by_indexer] + parts
        # What comes later must not score higher, however the rankers see it.
        factor = min(self._floor / (max(scores) or 1.0), 1.0)
        for number in _order(scores, candidates):
            c = candidates[number]
            if self._variety.admit(c.document):
                shares: dict[str, float] = {}
                for name, values in parts:
                    shares[name] = shares.get(name, 0.0) + values[number] * factor
                self._shown.append(c)
                self._floor = min(scores[number] * factor, self._floor)
                yield Result(
                    c.document, c.indexer_score, c.normalized_indexer_score, self._floor, match, shares, self._query
                )


def _candidates(documents: list[Document], fusion: Fusion, shares: list[tuple[str, list[float]]]) -> list[Candidate]:
    fused = [1.0 if total > 1.0 else total for total in _totals(shares)]
    return list(map(Candidate, documents, fusion.raw([document.id for document in documents]), fused))


def _totals(shares: Iterable[tuple[str, list[float]]]) -> list[float]:
    return totals(values for _, values in shares)


def _order(scores: list[float], candidates: Sequence[Candidate]) -> list[int]:
    """Best first. Among equals, a home page goes before an inner one."""
    return sorted(range(len(scores)), key=lambda n: (-scores[n], not candidates[n].document.home))
