"""Finds the rows in which terms stand one after another."""

from collections.abc import Container, Sequence

import numpy as np
from msgspec import Struct

from zfse.search.fulltext.arrays import Array, find, runs
from zfse.search.fulltext.blocks import Entry
from zfse.search.fulltext.postings import pair_term
from zfse.search.fulltext.segments import Segment

Found = tuple[Array, Array]  # distinct rows, and a weight in 1..255 for each
NOTHING: Found = np.zeros(0, np.uint16), np.zeros(0, np.uint8)

_BISECTION = 12  # finding a row by it takes as long as marking this many


class Piece(Struct):
    """A word of a phrase, or a pair of them."""

    offset: int
    entries: list[Entry]  # several for a prefix
    found: Found


def cover(tokens: Sequence[bytes], paired: Container[bytes]) -> list[tuple[int, bytes]]:
    """Terms that make up a phrase, each with its offset: pairs where there are any, and else single tokens."""
    common = [token in paired for token in tokens] + [False]
    terms, offset = [], 0
    while offset < len(tokens):
        if common[offset] and common[offset + 1]:
            terms.append((offset, pair_term(tokens[offset], tokens[offset + 1])))
            offset += 1
        elif common[offset] and common[offset - 1]:
            terms.append((offset - 1, pair_term(tokens[offset - 1], tokens[offset])))
        else:
            terms.append((offset, tokens[offset]))
        offset += 1
    return terms


def with_all(found: Found, pieces: Sequence[Piece], segment: Segment) -> Found:
    """Those of the rows that have these pieces too, each with its least weight."""
    rows, weights = found
    for piece in pieces:
        other_rows, other_weights = piece.found
        if not len(rows):
            break
        if len(rows) * _BISECTION < len(other_rows):
            at, there = find(other_rows, rows)
            weights = np.minimum(weights, other_weights.take(at)) * there
        else:
            spread = np.zeros(segment.size, np.uint8)
            spread[other_rows.astype(np.intp)] = other_weights
            weights = np.minimum(weights, spread.take(rows))
        chosen = (weights > 0).nonzero()[0]
        rows, weights = rows.take(chosen), weights.take(chosen)
    return rows, weights


def in_a_row(pieces: Sequence[Piece], found: Found, segment: Segment) -> Found:
    """Of rows that have all the pieces. A phrase weighs as its lightest word, and less if it is seldom used."""
    rows, weights = found
    if len(pieces) == 1:
        (entry,) = pieces[0].entries
        counts, _ = segment.blocks.all_positions(entry)
        counts = counts if len(rows) == len(counts) else counts.take(entry.rows.searchsorted(rows))
    else:
        first, *others = pieces
        indices = np.arange(len(rows))
        starts = _places_of_any(first.entries, rows, indices, segment)
        for piece in others:
            following = _places_of_any(piece.entries, rows.take(indices), indices, segment)
            starts = starts[find(following, starts + (piece.offset - first.offset))[1]]
            if not len(starts):
                return NOTHING
            firsts, counts = runs(starts >> 32)
            indices = starts.take(firsts) >> 32
        rows, weights = rows.take(indices), weights.take(indices)
    return rows, weights - weights // (np.minimum(counts, 200).astype(np.uint8) + 3)


def places(entry: Entry, at: Array, indices: Array, segment: Segment) -> Array:
    """The positions in some of an entry's rows, each plus the index << 32 that the caller knows its row by."""
    counts, positions = segment.blocks.positions(entry, at)
    found: Array = (indices << 32).repeat(counts) + positions
    return found


def _places_of_any(entries: list[Entry], rows: Array, indices: Array, segment: Segment) -> Array:
    if len(entries) == 1 and not entries[0].several:
        return places(entries[0], entries[0].rows.searchsorted(rows), indices, segment)
    index_of = np.full(segment.size, -1)
    index_of[rows] = indices
    parts = []
    for entry in entries:
        wanted = index_of.take(entry.rows)
        at = (wanted >= 0).nonzero()[0]
        if len(at):
            parts.append(places(entry, at, wanted.take(at), segment))
    return np.unique(np.concatenate(parts))
