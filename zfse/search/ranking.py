"""Turns fused hits into results in their final order, a round at a time.

The rounds do not depend on how many results are asked for, which keeps paging stable.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal

from zfse.model import Document
from zfse.search import feedback
from zfse.search.api import Candidate, Query, Result
from zfse.search.fusion import Fusion
from zfse.search.lists import Lists
from zfse.search.loading import Loader
from zfse.search.rankers import Rankers
from zfse.search.variety import Variety

_PAGE = 15  # hits: ten results, the one that shows that there are more, and those that `Variety` looks ahead at
_CHOICE = 30  # hits, where reading them may change their order
_LARGEST_ROUND = 2_000
_MOST_CONTENDERS = 5_000
_TOP = 10

Match = Literal["exact", "related"]
Parts = list[tuple[str, float]]  # of a score, each with the name of its source


class Scored(Candidate):
    score: float
    parts: Parts


class Ranking:
    """The results of one query."""

    def __init__(self, query: Query, rankers: Rankers, per_site: float) -> None:
        self._query, self._rankers, self._per_site = query, rankers, per_site
        self._variety = Variety(per_site)
        self._floor = 1.0
        self._shown: list[Candidate] = []

    def first(self, documents: list[Document], fusion: Fusion) -> Iterator[Result]:
        """Pages that count as the best possible hits, whatever the indexers make of them."""
        scored = self._scored(documents, fusion, [[("own name", 1.0)]] * len(documents))
        return self._results([_best_first(scored)], "exact")

    def best_first(self, fusion: Fusion, loader: Loader, match: Match, lists: Lists | None = None) -> Iterator[Result]:
        return self._results(self._rounds(fusion, loader, match), match, lists)

    def as_given(self, pages: Iterator[int], fusion: Fusion, loader: Loader) -> Iterator[Result]:
        batches = iter(lambda: list(islice(pages, _CHOICE)), [])
        return self._results((self._scored(loader.load(batch), fusion) for batch in batches), "exact")

    def _rounds(self, fusion: Fusion, loader: Loader, match: Match) -> Iterator[list[Scored]]:
        reordered = match == "related" or bool(self._rankers.of_candidates)
        size = first = _CHOICE if reordered else _PAGE
        while pages := fusion.take(size):
            documents = loader.load(pages)
            if size == first and self._rankers.of_candidates and fusion.complete:
                documents = self._with_contenders(documents, fusion, loader)
            scored = self._scored(documents, fusion)
            if match == "related":
                scored = self._with_feedback(scored, fusion)
            yield _best_first(scored) if reordered else scored
            size = min(size * 2, _LARGEST_ROUND)

    def _with_contenders(self, documents: list[Document], fusion: Fusion, loader: Loader) -> list[Document]:
        """With the hits that could still reach the top ten, if the rankers gave them their highest scores."""
        most_gained = sum(ranker.weight for ranker in self._rankers.of_candidates)
        taken = _CHOICE
        while taken < _MOST_CONTENDERS:
            variety = Variety(self._per_site)
            admitted = (each for each in _best_first(self._scored(documents, fusion)) if variety.admit(each.document))
            top = list(islice(admitted, _TOP))
            needed = top[-1].score - most_gained if len(top) == _TOP else -1.0
            pages = fusion.take_above(needed, min(4 * taken, _MOST_CONTENDERS - taken))
            if not pages:
                break
            documents = documents + loader.load(pages)
            taken += len(pages)
        return documents

    def _with_feedback(self, scored: list[Scored], fusion: Fusion) -> list[Scored]:
        documents = [each.document for each in scored]
        parts = []
        for document, agreed in zip(documents, feedback.agreement(scored, self._shown, self._query), strict=True):
            own = [(name, (1 - feedback.WEIGHT) * part) for name, part in fusion.parts(document.id)]
            parts.append([*own, (feedback.NAME, feedback.WEIGHT * agreed)])
        return self._scored(documents, fusion, parts)

    def _scored(self, documents: list[Document], fusion: Fusion, fused: list[Parts] | None = None) -> list[Scored]:
        """`fused` has the parts of each one's fused score, if they are not the indexers' alone."""
        rankers, scored = self._rankers, []
        names = [ranker.name for ranker in rankers.of_pages]
        for document, own in zip(documents, fused or [fusion.parts(each.id) for each in documents], strict=True):
            parts = [(name, rankers.relevance * part) for name, part in own] if rankers.relevance else []
            parts += zip(names, fusion.ranked(document.id), strict=True)
            scored.append(Scored(document, fusion.raw(document.id), min(_total(own), 1.0), _total(parts), parts))
        for ranker in rankers.of_candidates if scored else ():
            for each, score in zip(scored, ranker.of_candidates(scored, self._query), strict=True):
                each.parts.append((ranker.name, ranker.weight * score))
                each.score += ranker.weight * score
        return scored

    def _results(self, rounds: Iterable[list[Scored]], match: Match, lists: Lists | None = None) -> Iterator[Result]:
        scored: dict[int, Scored] = {}
        held_back: set[int] = set()

        def as_scored() -> Iterator[Document]:
            for each in chain.from_iterable(rounds):
                scored[each.document.id] = each
                yield each.document

        def in_order(lists: Lists) -> Iterator[Document]:
            for document, held in lists.behind_posts(as_scored(), self._variety):
                if held:
                    held_back.add(document.id)
                yield document

        lasting = 1.0
        for placed, shown in self._variety.choose(in_order(lists) if lists else as_scored()):
            each = scored[placed.id]
            # What comes later must not score higher, however the rankers see it.
            factor = min(lasting, self._floor / (each.score or 1.0))
            lasting = lasting if placed.id in held_back else factor
            self._floor = min(each.score * factor, self._floor)
            shares: dict[str, float] = {}
            for name, part in each.parts:
                shares[name] = shares.get(name, 0.0) + part * factor
            result = Result(
                shown, each.indexer_score, each.normalized_indexer_score, self._floor, match, shares, self._query
            )
            self._shown.append(result)
            yield result


def _total(parts: Parts) -> float:
    return sum([part for _, part in parts])


def _best_first(scored: list[Scored]) -> list[Scored]:
    """Among equals, a home page goes before an inner one."""
    return sorted(scored, key=lambda each: (-each.score, not each.document.home))
