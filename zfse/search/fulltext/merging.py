"""Merges small segments into larger ones, a range of terms at a time, and so drops the pages that were deleted."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np

from zfse.search.fulltext import pairs
from zfse.search.fulltext.columns import merged_columns
from zfse.search.fulltext.postings import PAIR, joined, merged
from zfse.search.fulltext.segments import Segment, Segments

# These bound the time that a merge takes. Pages of the usual length then fill a segment before a row needs four bytes.
MOST_ROWS, _MOST_TOKENS = 250_000, 48_000_000
_STEP = 250_000  # positions in memory at once
# Segments are merged when the largest is at most so many times as large as the others together.
BUSY, AT_REST = 0.25, 4.0


def tidy(segments: Segments, ratio: float) -> None:
    while chosen := _choice(segments.refresh(), ratio):
        _merge(segments, chosen)


def _load(segment: Segment) -> float:
    """The share of a full segment that its live pages take."""
    return segment.live_count * max(1 / MOST_ROWS, segment.tokens / segment.size / _MOST_TOKENS)


def _choice(segments: list[Segment], ratio: float) -> list[Segment]:
    segments.sort(key=_load)
    totals = [total for total in accumulate(map(_load, segments)) if total <= 1]
    for count in range(len(totals), 1, -1):
        others, largest = totals[count - 2], _load(segments[count - 1])
        nearly_full = others + largest > 0.75  # no more of their size would fit
        if largest <= others * (AT_REST if nearly_full else ratio):
            return segments[:count]
    return [segment for segment in segments if segment.live_count <= segment.size / 2][:1]


def _merge(segments: Segments, old: Sequence[Segment]) -> None:
    live = np.concatenate([segment.all_live() for segment in old])
    if live.any():
        columns, new_rows = merged_columns([segment.columns() for segment in old], live)
        new = segments.add(columns)
        waiting = [joined([]) for _ in old]
        for start, end in pairwise(_steps(old)):
            read = [joined([left, each.blocks.take(start, end)]) for left, each in zip(waiting, old, strict=True)]
            due, waiting = map(list, zip(*(postings.split(end) for postings in read), strict=True))
            new.blocks.write(merged(due, new_rows))
        pairs.add(new, columns.lengths)
    for segment in old:
        segments.drop(segment)


def _steps(old: Sequence[Segment]) -> Iterator[bytes]:
    """The terms at which to cut. Pairs are left out, since the new segment chooses its own."""
    yield b""
    filled = 0
    for first, size in sorted(block for segment in old for block in segment.blocks.sizes()):
        if filled >= _STEP and first < PAIR:
            yield first
            filled = 0
        filled += size
    yield PAIR
