"""Whose turn it is: the budget is shared between the roots, and between them and the sites that they lead to."""

import heapq
import time
from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator

from zfse.store.frontier_queue import URGENT, Pick, SiteQueue

_ROOT_PAGES_PER_OTHER = 5  # while the roots have pages of their own to give


class Claims:
    """The scores of the pages that resting sites will ask for next, so that worse ones do not use up the budget."""

    def __init__(self) -> None:
        self._by_site: dict[str, list[float]] = {}
        self._scores: list[float] = []

    def set(self, site: str, scores: list[float]) -> None:
        for score in self._by_site.pop(site, ()):
            del self._scores[bisect_left(self._scores, score)]
        if scores:
            self._by_site[site] = scores
            for score in scores:
                insort(self._scores, score)

    def above(self, score: float) -> int:
        return len(self._scores) - bisect_right(self._scores, score)


class Turns:
    """A site rests from the start of a request until the pause after it has ended."""

    def __init__(self, queue: SiteQueue, budget: int) -> None:
        self._queue, self.budget = queue, budget
        self._claims, self._root_claims = Claims(), Claims()
        self._pauses: list[tuple[float, str]] = []  # a heap, by their ends
        self._root_pages = self._other_pages = 0
        self._dry: set[str] = set()  # roots that have run out of posts
        self._resting_with_posts: set[str] = set()

    def next(self) -> Pick | None:
        """None if no site is ready, or the rest of the budget is kept for better pages of resting ones."""
        root, other = self._queue.first(followed=True), self._queue.first(followed=False)
        best = max(filter(None, (root, other)), key=lambda pick: pick.score, default=None)
        if not best or best.score >= URGENT:
            return best
        if other and (self._other_pages + 1) * _ROOT_PAGES_PER_OTHER <= self._root_pages:
            return other
        if best is other and self._root_claims.above(best.score):
            return None
        if best.site in self._dry and self._resting_with_posts and self.budget < self._queue.unvisited:
            return None
        return best if self._claims.above(best.score) < self.budget else None

    def start(self, site: str) -> None:
        self._queue.set_resting(site, True)

    def spend(self, *, of_a_root: bool) -> None:
        self.budget -= 1
        self._root_pages += of_a_root
        self._other_pages += not of_a_root

    def claim(self, site: str, scores: list[float], *, is_root: bool) -> None:
        self._claims.set(site, scores)
        self._root_claims.set(site, scores[:1] if is_root else [])
        _put(self._resting_with_posts, site, is_root and bool(scores) and site not in self._dry)

    def set_dry(self, root: str, is_dry: bool) -> None:
        _put(self._dry, root, is_dry)

    def pause(self, site: str, seconds: float) -> None:
        heapq.heappush(self._pauses, (time.monotonic() + seconds, site))

    def pausing(self) -> Iterator[str]:
        return (site for _, site in self._pauses)

    def wake(self) -> None:
        while self._pauses and self._pauses[0][0] <= time.monotonic():
            site = heapq.heappop(self._pauses)[1]
            self.claim(site, [], is_root=False)
            self._queue.set_resting(site, False)


def _put(sites: set[str], site: str, belongs: bool) -> None:
    (sites.add if belongs else sites.discard)(site)
