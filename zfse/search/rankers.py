"""The configured rankers, sorted by what each declares that it needs."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zfse.config import Step
from zfse.config.registry import blame
from zfse.errors import ZfseError
from zfse.search.api import Candidate, Query
from zfse.search.pages import DocumentPages, Pages


class Ranker:
    def __init__(self, step: Step, weight: float) -> None:
        self._step, self._rank = step, step.build()
        self.name, self.scores = step.type, step.handler.promise.scores
        self.weight = weight  # its share of all rankers' weights

    def counts_in(self, query: Query) -> bool:
        when = self._step.handler.promise.when
        return when is None or bool(self._call(when, query))

    def of_pages(self, pages: Pages) -> NDArray[np.float64]:
        scores: NDArray[np.float64] = self._call(lambda: np.asarray(self._rank(pages), np.float64))
        if scores.shape != (len(pages),) or not np.isfinite(scores).all():
            raise self._misfit("page")
        return scores.clip(0, 1)

    def of_candidates(self, candidates: Sequence[Candidate], query: Query) -> list[float]:
        if self.scores == "pages":
            return list(self.of_pages(DocumentPages([each.document for each in candidates])).tolist())
        scores = self._call(lambda: list(map(float, self._rank(list(candidates), query))))
        if len(scores) != len(candidates) or not all(map(isfinite, scores)):
            raise self._misfit("candidate")
        return [min(max(score, 0.0), 1.0) for score in scores]

    def _call(self, function: Any, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except Exception as error:
            if self._step.builtin or hasattr(error, "sqlite_errorcode"):  # the index failed, and not the plugin
                raise
            raise ZfseError(f"{self.name} failed: {blame(error, self._step.source)}") from error

    def _misfit(self, item: str) -> ZfseError:
        return ZfseError(f"{self._step.source.name}: {self.name} must return one number in 0..1 for each {item}.")


def rankers_of(steps: list[Step]) -> list[Ranker]:
    total = sum(step.weight for step in steps)
    return [Ranker(step, step.weight / total) for step in steps if step.weight]


class Rankers:
    """Those that count in one search. Without a full-text index, page rankers too must wait for the candidates."""

    def __init__(self, configured: list[Ranker], query: Query, *, indexed: bool) -> None:
        chosen = [ranker for ranker in configured if ranker.counts_in(query)]
        self.relevance = sum(ranker.weight for ranker in chosen if ranker.scores == "relevance")  # their weight
        self.of_pages = [ranker for ranker in chosen if ranker.scores == "pages" and indexed]
        self.of_candidates = [r for r in chosen if r.scores != "relevance" and r not in self.of_pages]
