"""The links of a graph, sorted by target and cut into blocks. Memory grows with the nodes, and not with the links."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zfse.graph.spool import Slot, Spool

BLOCK = 1 << 19  # about so many links, and at most so many nodes, are worked on at a time

Ids = NDArray[np.int32]
Keys = NDArray[np.int64]  # a link's target in the upper half, and its source in the lower
Rows = Iterable[tuple[int, bytes]]


class Block(NamedTuple):
    """The links to a range of nodes."""

    nodes: slice
    linked: Ids  # the nodes that have any, counted from the start of the range
    starts: Ids  # where each one's begin in `sources`
    sources: Ids

    @property
    def counts(self) -> Ids:
        return np.diff(self.starts, append=len(self.sources))


class LinkMatrix:
    """The distinct links between distinct nodes. A node's position, in blocks and vectors, is its place in `ids`."""

    def __init__(self, rows: Rows, scratch: Path, block: int = BLOCK) -> None:
        """Each row is a node with the packed ids of targets. A node may have many rows; other targets are left out."""
        self._block, self._spool = block, Spool(scratch)
        self._blocks: list[tuple[slice, list[Slot]]] = []
        self.largest_block = 0  # in links
        unsorted = Spool(scratch)
        runs = self._sorted_runs(rows, unsorted)
        self.out_links = np.zeros(len(self.ids), np.int32)
        for nodes, keys in self._merged(runs, unsorted):
            self._add_block(nodes, keys)
        self.edges = int(self.out_links.sum())

    def blocks(self) -> Iterator[Block]:
        return (Block(nodes, *map(self._spool.get, slots)) for nodes, slots in self._blocks)

    @cached_property
    def in_links(self) -> Ids:
        counts = np.zeros(len(self.ids), np.int32)
        for block in self.blocks():
            counts[block.nodes][block.linked] = block.counts
        return counts

    def links_among(self, positions: NDArray[np.intp]) -> Iterator[tuple[int, int]]:
        """Each link between two of these nodes, as their places in `positions`."""
        place = np.full(len(self.ids), -1, np.int32)
        place[positions] = np.arange(len(positions))
        for block in self.blocks():
            sources = place[block.sources]
            targets = np.repeat(place[block.nodes][block.linked], block.counts)
            kept = (sources >= 0) & (targets >= 0)
            yield from zip(sources[kept].tolist(), targets[kept].tolist(), strict=True)

    def _sorted_runs(self, rows: Rows, spool: Spool) -> list[Slot]:
        """Sets `ids`. Which targets are nodes is known only after the last row, so the rows are read twice."""
        batches = [[spool.put(array) for array in batch] for batch in _batches(rows, self._block)]
        largest = max((int(spool.get(owners).max()) for owners, _, _ in batches), default=0)
        position = np.full(largest + 2, -1, np.int32)  # The last stands for every larger id.
        for owners, _, _ in batches:
            position[spool.get(owners)] = 0
        self.ids: Ids = np.flatnonzero(position == 0).astype(np.int32)
        position[self.ids] = np.arange(len(self.ids), dtype=np.int32)
        runs = []
        for owners, sizes, ends in batches:
            sources = np.repeat(position[spool.get(owners)], spool.get(sizes))
            targets = position.take(spool.get(ends), mode="clip")
            keys = targets.astype(np.int64) << 32 | sources
            runs.append(spool.put(_distinct(keys[(targets >= 0) & (targets != sources)])))
        return runs

    def _merged(self, runs: list[Slot], spool: Spool) -> Iterator[tuple[slice, Keys]]:
        """Ranges of nodes that cover them all, each with its links from every run."""
        if not runs:
            return
        stride, size = min(self._block, 1024), len(self.ids)
        sample = np.sort(np.concatenate([spool.get(run)[::stride] >> 32 for run in runs]))
        bounds = np.union1d(sample[:: self._block // stride], [*range(0, size, self._block), size])
        cuts = [spool.get(run).searchsorted(bounds << 32) for run in runs]
        for number, (first, last) in enumerate(pairwise(bounds.tolist())):
            parts = [run.part(*cut[number : number + 2].tolist()) for run, cut in zip(runs, cuts, strict=True)]
            yield slice(first, last), _distinct(np.concatenate([spool.get(part) for part in parts]))

    def _add_block(self, nodes: slice, keys: Keys) -> None:
        targets, sources = keys >> 32, keys.astype(np.int32)
        starts = np.flatnonzero(_firsts(targets))
        arrays = targets[starts] - nodes.start, starts, sources
        self._blocks.append((nodes, [self._spool.put(array.astype(np.int32, copy=False)) for array in arrays]))
        self.largest_block = max(self.largest_block, len(sources))
        np.add.at(self.out_links, sources, np.int32(1))


def _batches(rows: Rows, size: int) -> Iterator[tuple[Ids, Ids, Ids]]:
    """Nodes, the number of targets of each, and all those targets."""
    rows = iter(rows)
    while True:
        owners, lengths, packed = [], [], bytearray()
        for node, targets in rows:
            owners.append(node)
            lengths.append(len(targets))
            packed += targets
            if len(packed) >= 4 * size or len(owners) >= size:
                break
        if not owners:
            return
        yield np.array(owners, np.int32), np.array(lengths, np.int32) // 4, np.frombuffer(packed, np.int32)


def _distinct(keys: Keys) -> Keys:
    # np.unique hashes, which takes many times as long.
    keys.sort()
    return keys[_firsts(keys)]


def _firsts(ordered: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a value differs from the one before."""
    firsts = np.ones(len(ordered), np.bool_)
    firsts[1:] = ordered[1:] != ordered[:-1]
    return firsts
