"""The ranker that puts spam last."""

from typing import TYPE_CHECKING, Any

from zfse.handlers import page_ranker
from zfse.search.quality import DEMOTIONS, wants_quality

if TYPE_CHECKING:
    from zfse.search.pages import Pages


@page_ranker(when=wants_quality, uses_pagerank=False)
def quality_ranker(pages: "Pages") -> Any:
    """Prefer pages with substance of their own. Thin pages, keyword stuffing, link farms and spam go last."""
    import numpy as np  # late, since every command loads the built-in handlers

    quality = np.ones(len(pages))
    for demotion in DEMOTIONS:
        quality[pages.matching(demotion.pages)] *= demotion.factor
    return quality
