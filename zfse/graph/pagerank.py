"""PageRank by power iteration, a block of links at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from zfse.graph.matrix import BLOCK, LinkMatrix

DAMPING = 0.85
# The ranks are then within 0.85 / 0.15 times this of their limit, all errors added up.
TOLERANCE = 1e-7

Ranks = NDArray[np.float64]
_STORED = np.dtype([("node", np.int32), ("rank", np.float64)])


def vector(matrix: LinkMatrix, known: Iterable[tuple[int, float]], otherwise: float | None) -> Ranks:
    """Stored ranks by node id, scaled to add up to 1 over the nodes that there are now."""
    ranks, rows = np.full(len(matrix.ids), otherwise or 1.0), iter(known)
    while len(ranks) and len(stored := np.fromiter(islice(rows, BLOCK), _STORED)):
        positions = matrix.ids.searchsorted(stored["node"])
        still_there = matrix.ids.take(positions, mode="clip") == stored["node"]
        ranks[positions[still_there]] = stored["rank"][still_there]
    ranks /= ranks.sum() or 1
    return ranks


def iterate(matrix: LinkMatrix, ranks: Ranks) -> Iterator[float]:
    """Improves the ranks in place. Gives the sum of their changes after each iteration."""
    shares = np.empty_like(ranks)  # what each link of a node carries
    arriving = np.empty(matrix.largest_block)  # Fresh memory for each block would double the time.
    while True:
        carried = _share_out(ranks, matrix.out_links, shares)
        # What no link carries, by damping or from nodes without links, is spread evenly.
        spread = (1 - carried) / len(ranks)
        change = 0.0
        for block in matrix.blocks():
            old = ranks[block.nodes]
            new = np.full_like(old, spread)
            by_link = shares.take(block.sources, out=arriving[: len(block.sources)], mode="clip")
            new[block.linked] = np.add.reduceat(by_link, block.starts) + spread
            change += float(np.abs(new - old).sum())
            old[:] = new
        yield change


def _share_out(ranks: Ranks, out_links: NDArray[np.int32], shares: Ranks) -> float:
    """Fills `shares`, and gives what all links carry together."""
    carried = 0.0
    for start in range(0, len(ranks), BLOCK):
        part = slice(start, start + BLOCK)
        shares[part] = DAMPING * ranks[part] / np.maximum(out_links[part], 1)
        carried += float((shares[part] * out_links[part]).sum())
    return carried
