"""Rankers that ask the link graph."""

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from zfse.handlers import page_ranker

if TYPE_CHECKING:
    from zfse.search.pages import Pages


@page_ranker
def pagerank_ranker(pages: "Pages", *, midpoint: Annotated[float, Meta(gt=0)] = 4.0) -> Any:
    """Prefer sites that well-linked sites link to. One with `midpoint` times the mean PageRank scores 0.5."""
    # The score levels off and ignores the other pages, so no hub can push a relevant, unlinked site far down.
    ranks = pages.pagerank
    return ranks / (ranks + midpoint)


@page_ranker(uses_pagerank=False)
def root_distance_ranker(pages: "Pages", *, decay: Annotated[float, Meta(gt=0, lt=1)] = 0.7) -> Any:
    """Prefer pages near your roots. A root scores 1, and each link from it multiplies that by `decay`."""
    import numpy as np

    return np.nan_to_num(decay**pages.root_distance)
