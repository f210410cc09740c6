"""Rankers that ask the link graph."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from zfse import Candidate, Query, ranker


@ranker
def pagerank_ranker(
    candidates: Sequence[Candidate], query: Query, *, midpoint: Annotated[float, Meta(gt=0)] = 4.0
) -> list[float]:
    """Prefer sites that well-linked sites link to. One with `midpoint` times the mean PageRank scores 0.5."""
    # The score levels off and ignores the other candidates, so no hub can push a relevant, unlinked site far down.
    ranks = (c.document.pagerank if c.document.in_links else 0.0 for c in candidates)
    return [rank / (rank + midpoint) for rank in ranks]


@ranker
def root_distance_ranker(
    candidates: Sequence[Candidate], query: Query, *, decay: Annotated[float, Meta(gt=0, lt=1)] = 0.7
) -> list[float]:
    """Prefer pages near your roots. A root scores 1, and each link from it multiplies that by `decay`."""
    distances = (c.document.root_distance for c in candidates)
    return [0.0 if distance is None else decay**distance for distance in distances]
