"""Ranks the stored graph, and reads the ranks back. It imports numpy, so import it late."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zfse.graph.api import Level, Node, Ranking
from zfse.graph.matrix import LinkMatrix
from zfse.graph.pagerank import TOLERANCE, Ranks, iterate, vector
from zfse.graph.pages import PageLinks
from zfse.store import Store, graph_pages, graph_ranks, graph_sites

_BATCH = 20_000


class Ranked:
    """One level of the graph, with its stored ranks."""

    def __init__(self, store: Store, level: Level, scratch: Path) -> None:
        self._store, self._level = store, level
        self._matrix = LinkMatrix(graph_sites.edges(store) if level == "site" else PageLinks(store).rows(), scratch)
        self._names = graph_sites.names if level == "site" else graph_pages.urls
        self._ranks = vector(self._matrix, *graph_ranks.stored(store, level))

    def rank(self, iterations: int | None, on_iteration: Callable[[int, float], object] | None) -> Ranking:
        """Go on from the stored ranks, for so many iterations or until they converge."""
        size, previous = len(self._ranks), self._ranks.copy()
        changes: list[float] = []
        converged = not size
        for change in islice(iterate(self._matrix, self._ranks), iterations if size else 0):
            converged = change < TOLERANCE
            changes.append(change / size)
            if on_iteration:
                on_iteration(len(changes), changes[-1])
            if converged and iterations is None:
                break
        if changes:
            floors = float(previous.min()), float(self._ranks.min())
            graph_ranks.save(self._store, self._level, size, floors, self._rows(previous))
        return Ranking(size, self._matrix.edges, changes, converged)

    def _rows(self, previous: Ranks) -> Iterator[tuple[int, float, float]]:
        for batch in _batches(np.flatnonzero(self._matrix.in_links)):
            yield from zip(
                *(column[batch].tolist() for column in (self._matrix.ids, previous, self._ranks)), strict=True
            )

    def nodes(self) -> Iterator[Node]:
        """Those with in-links, best first."""
        order = self._best_first()
        return self._nodes(order[self._matrix.in_links[order] > 0])

    def _best_first(self) -> NDArray[np.intp]:
        return np.lexsort((-self._matrix.in_links, -self._ranks))

    def _nodes(self, positions: Any) -> Iterator[Node]:
        previous = vector(self._matrix, *graph_ranks.stored(self._store, self._level, previous=True))
        for batch in _batches(positions):
            ids = self._matrix.ids[batch].tolist()
            figures = (column[batch].tolist() for column in (self._matrix.in_links, previous, self._ranks))
            yield from map(Node, map(self._names(self._store, ids).__getitem__, ids), *figures)

    def node_link(self, top: int) -> dict[str, Any]:
        """The best nodes and the links among them."""
        best = self._best_first()[:top]
        nodes = list(self._nodes(best))
        pairs = self._matrix.links_among(best)
        links = [{"source": nodes[source].node, "target": nodes[target].node} for source, target in sorted(pairs)]
        return {
            "directed": True,
            "multigraph": False,
            "graph": {"level": self._level},
            "nodes": [{"id": node.node, "in_links": node.in_links, "rank": node.rank} for node in nodes],
            # D3 and older NetworkX look for the first name, NetworkX 3.6 for the second.
            "links": links,
            "edges": links,
        }


def _batches(positions: Any) -> Iterator[Any]:
    return (positions[at : at + _BATCH] for at in range(0, len(positions), _BATCH))
