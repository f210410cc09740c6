"""Makes a term of each two common tokens in a row. A phrase is slow to find only when all of its words are common."""

import heapq
from operator import itemgetter

import numpy as np

from zfse.search.fulltext.arrays import Array, bounds_of, runs
from zfse.search.fulltext.postings import FACET, TITLE, Postings, pair_term
from zfse.search.fulltext.segments import Segment

LEAST_USES = 8_000  # a token's positions are quickly read if they are fewer
_MOST_PAIRED = 255  # so that one byte says which of them stands at a position


def add(segment: Segment, lengths: Array) -> None:
    """After the segment's other terms. `lengths` has the number of positions of each row."""
    large = [block for block in segment.blocks.sizes() if block[1] >= LEAST_USES and block[0][:1] not in FACET + TITLE]
    if not large:
        return
    starts = bounds_of(lengths.astype(np.int64) + 1)
    standing = np.zeros(starts[-1], np.uint8)  # the rows end to end; at each position, a token's number or 0
    weights = np.zeros((_MOST_PAIRED + 1, segment.size), np.uint8)
    tokens = [b""]
    for token, _ in heapq.nlargest(_MOST_PAIRED, large, key=itemgetter(1)):
        rows, _, places = _uses(segment, token, starts, weights[len(tokens)])
        if not standing.take(places).any():  # or else it is another spelling of a commoner token
            standing[places] = len(tokens)
            tokens.append(token)
    order = sorted(range(1, len(tokens)), key=tokens.__getitem__)
    ranks = np.zeros(len(tokens), np.uint8)
    ranks[order] = np.arange(len(order))
    for first in order:
        rows, positions, places = _uses(segment, tokens[first], starts, weights[first])
        following = standing.take(places + 1)
        chosen = following.nonzero()[0]
        chosen = chosen.take(ranks.take(following.take(chosen)).argsort(kind="stable"))
        following, rows = following.take(chosen), rows.take(chosen)
        firsts, counts = runs(following.astype(np.uint32) << 24 | rows)
        following, rows = following.take(firsts), rows.take(firsts)
        firsts, sizes = runs(following)
        terms = [pair_term(tokens[first], tokens[second]) for second in following.take(firsts).tolist()]
        least = np.minimum(weights[first].take(rows), weights[following, rows])
        segment.blocks.write(Postings(terms, sizes, rows, least, counts, positions.take(chosen)))
    segment.set_column("paired", b" ".join(tokens))


def _uses(segment: Segment, token: bytes, starts: Array, weights: Array) -> tuple[Array, Array, Array]:
    """The row, the position and the place among all rows' positions of each use. Fills in each row's weight."""
    entry = segment.blocks.entry(token)
    assert entry
    weights[entry.rows] = entry.weights
    counts, positions = segment.blocks.all_positions(entry)
    rows = np.repeat(entry.rows, counts)
    return rows, positions, starts.take(rows) + positions
