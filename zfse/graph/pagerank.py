"""PageRank by power iteration on a sparse matrix."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

DAMPING = 0.85
# The ranks are then within 0.85 / 0.15 times this of their limit, all errors added up.
TOLERANCE = 1e-7

Ranks = NDArray[np.float64]
Ids = NDArray[np.int32]


class LinkMatrix:
    """The distinct links between distinct nodes. Vectors over it are in the order of `ids`."""

    def __init__(self, rows: Iterable[tuple[int, bytes]]) -> None:
        """Each row is a node with the packed ids of targets. A node may have many rows; other targets are left out."""
        sources, targets = self._positions(rows)
        size = len(self.ids)
        # Booleans, so that adding up duplicates counts them once.
        self.links = csr_array((np.ones(len(sources), np.bool_), (sources, targets)), shape=(size, size))
        self.in_links = np.bincount(self.links.indices, minlength=size)

    def _positions(self, rows: Iterable[tuple[int, bytes]]) -> tuple[Ids, Ids]:
        nodes, sizes, packed = [], [], bytearray()
        for node, targets in rows:
            nodes.append(node)
            sizes.append(len(targets))
            packed += targets
        owners, ends = np.array(nodes, np.int32), np.frombuffer(packed, np.int32)
        self._position = np.full(max(owners.max(initial=0), ends.max(initial=0)) + 1, -1, np.int32)
        self._position[owners] = 0
        self.ids = np.flatnonzero(self._position == 0)
        self._position[self.ids] = np.arange(len(self.ids))
        starts = np.repeat(self._position[owners], np.array(sizes, np.int32) // ends.itemsize)
        ends = self._position[ends]
        kept = (ends >= 0) & (starts != ends)
        return starts[kept], ends[kept]

    def vector(self, known: Iterable[tuple[int, float]], otherwise: float | None) -> Ranks:
        """Stored ranks by node id, scaled to add up to 1 over the nodes that there are now."""
        ranks = np.full(len(self.ids), otherwise or 1.0)
        stored = np.fromiter(known, [("node", np.int32), ("rank", np.float64)])
        stored = stored[stored["node"] < len(self._position)]
        at = self._position[stored["node"]]
        ranks[at[at >= 0]] = stored["rank"][at >= 0]
        ranks /= ranks.sum() or 1
        return ranks

    def iterate(self, ranks: Ranks) -> Iterator[tuple[Ranks, float]]:
        """The ranks after each further iteration, with the sum of their changes."""
        inbound = self.links.T.astype(np.float64, copy=False)
        shares = DAMPING / np.maximum(np.diff(self.links.indptr), 1)
        while True:
            following = inbound @ (ranks * shares)
            # What no link carried, by damping or from nodes without links, is spread evenly.
            following += (1 - following.sum()) / len(ranks)
            ranks, change = following, float(np.abs(following - ranks).sum())
            yield ranks, change

    def best_first(self, ranks: Ranks) -> NDArray[np.intp]:
        return np.lexsort((-self.in_links, -ranks))
