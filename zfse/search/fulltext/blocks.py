"""Keeps postings in SQLite. A block holds one large term or many small ones, so no step costs Python for each term."""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterable
from itertools import pairwise
from struct import unpack_from
from typing import Any

import numpy as np
from msgspec import Struct

from zfse.search.fulltext.arrays import Array, bounds_of, narrowed, spans, widened
from zfse.search.fulltext.postings import END, Postings, joined

TABLES = (
    # `terms` has a newline on both sides of each. `bounds` has where each one's rows start, then their end.
    """CREATE TABLE IF NOT EXISTS blocks (
        id INTEGER PRIMARY KEY, segment INTEGER, first BLOB, size INTEGER,
        terms BLOB, bounds BLOB, weights BLOB, rows BLOB
    )""",
    "CREATE UNIQUE INDEX IF NOT EXISTS blocks_first ON blocks (segment, first)",
    # A block's positions are cut into parts, so that those of a few rows are read alone. The id is block << 16 | part.
    "CREATE TABLE IF NOT EXISTS positions (id INTEGER PRIMARY KEY, counts BLOB, positions BLOB)",
)
_BLOCK, _PART = 1_024, 512  # rows
_FEW_PARTS = 4  # are quicker to read than to choose from
_TERM_COST = 5  # a term's name and bounds take as much room as this many rows
_HOLDING = "(SELECT id FROM blocks WHERE segment = ?1 AND first <= ?2 ORDER BY first DESC LIMIT 1)"
_PARTS = "id >= ?1 << 16 AND id < (?1 + 1) << 16"
_RANGE = "segment = ? AND first >= ? AND first < ?"


class Entry(Struct):
    """The postings of one term, or of neighbours in one block, with where their positions are."""

    rows: Array
    weights: Array
    block: int
    start: int  # the index of its first row among the block's
    block_size: int  # rows
    several: bool = False  # terms, so that its rows may repeat and are not sorted


class Blocks:
    def __init__(self, db: sqlite3.Connection, segment: int, row_type: np.dtype[Any]) -> None:
        self._db, self._segment, self._row_type = db, segment, row_type

    def write(self, postings: Postings) -> None:
        """Its terms must follow all that were written before."""
        row_bounds = bounds_of(postings.sizes)
        rows = postings.rows.astype(self._row_type, copy=False)
        position_bounds = bounds_of(postings.counts)
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM blocks").fetchone()
        blocks, parts = [], []
        for block, (first, end) in enumerate(pairwise(_cuts(postings.sizes)), last + 1):
            bounds = row_bounds[first : end + 1]
            start, stop = int(bounds[0]), int(bounds[-1])
            ends = [*position_bounds[start:stop:_PART].tolist(), int(position_bounds[stop])]
            terms = b"\n".join([b"", *postings.terms[first:end], b""])
            packed = (bounds - start).astype(np.uint32), postings.weights[start:stop], rows[start:stop]
            head = block, self._segment, postings.terms[first], ends[-1] - ends[0]
            blocks.append((*head, terms, *(array.data for array in packed)))
            counts = narrowed(postings.counts[start:stop]).data
            positions = narrowed(postings.positions[ends[0] : ends[-1]]).data
            for part, (begin, finish) in enumerate(pairwise(ends)):
                own = counts[part * _PART : (part + 1) * _PART], positions[begin - ends[0] : finish - ends[0]]
                parts.append((block << 16 | part, *own))
        self._db.executemany("INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", blocks)
        self._db.executemany("INSERT INTO positions VALUES (?, ?, ?)", parts)

    def entry(self, term: bytes) -> Entry | None:
        line = b"\n" + term + b"\n"
        sql = f"SELECT id, terms, bounds, weights, rows FROM blocks WHERE id = {_HOLDING} AND instr(terms, ?3)"
        for block, terms, *packed in self._db.execute(sql, (self._segment, term, line)):
            place = terms.count(b"\n", 0, terms.find(line))
            return _entry(block, *packed, first=place, end=place + 1)
        return None

    def starting(self, start: bytes) -> list[Entry]:
        """Of all the terms that start so."""
        sql = f"""
            SELECT id, terms, bounds, weights, rows FROM blocks WHERE id = {_HOLDING} AND instr(terms, ?3)
            UNION ALL
            SELECT id, terms, bounds, weights, rows FROM blocks WHERE segment = ?1 AND first > ?2 AND first < ?4
        """
        found = []
        for block, lines, *packed in self._db.execute(sql, (self._segment, start, b"\n" + start, start + END)):
            terms = lines[1:-1].split(b"\n")
            found.append(_entry(block, *packed, first=bisect_left(terms, start), end=bisect_left(terms, start + END)))
        return found

    def positions(self, entry: Entry, indices: Array) -> tuple[Array, Array]:
        """For some of its rows, by their sorted indices: how many positions each has, and all of those."""
        indices = indices + entry.start
        if entry.block_size <= _FEW_PARTS * _PART:
            counts, starts, positions = self._all_positions(entry.block, entry.block_size)
        else:
            own_parts = indices // _PART
            parts = list(dict.fromkeys(own_parts.tolist()))
            sql = "SELECT counts, positions FROM json_each(?) CROSS JOIN positions ON positions.id = (? << 16) + value"
            rows = len(parts) * _PART - max((parts[-1] + 1) * _PART - entry.block_size, 0)
            counts, starts, positions = _unpacked(self._db.execute(sql, (str(parts), entry.block)), rows)
            indices -= (own_parts - np.array(parts).searchsorted(own_parts)) * _PART  # for the parts that were not read
        counts = counts.take(indices)
        return counts, positions.take(spans(starts.take(indices), counts))

    def all_positions(self, entry: Entry) -> tuple[Array, Array]:
        counts, starts, positions = self._all_positions(entry.block, entry.block_size)
        end = entry.start + len(entry.rows)
        return counts[entry.start : end], positions[starts[entry.start] : starts[end]]

    def sizes(self) -> list[tuple[bytes, int]]:
        """Each block's first term, and its number of positions."""
        return self._db.execute("SELECT first, size FROM blocks WHERE segment = ?", (self._segment,)).fetchall()

    def take(self, start: bytes, end: bytes) -> Postings:
        """Reads and deletes the blocks whose first term is in this range."""
        sql = f"SELECT id, terms, bounds, weights, rows FROM blocks WHERE {_RANGE} ORDER BY first"
        found = []
        for block, terms, packed_bounds, weights, rows in self._db.execute(sql, (self._segment, start, end)):
            counts, _, positions = self._all_positions(block, len(weights))
            bounds = np.frombuffer(packed_bounds, np.uint32)
            arrays = bounds[1:] - bounds[:-1], widened(rows, len(weights)), np.frombuffer(weights, np.uint8)
            found.append(Postings(terms[1:-1].split(b"\n"), *arrays, counts, positions))
        self.delete(start, end)
        return joined(found)

    def delete(self, start: bytes = b"", end: bytes = END) -> None:
        deleted = self._db.execute(f"DELETE FROM blocks WHERE {_RANGE} RETURNING id", (self._segment, start, end))
        self._db.executemany(f"DELETE FROM positions WHERE {_PARTS}", deleted.fetchall())

    def _all_positions(self, block: int, rows: int) -> tuple[Array, Array, Array]:
        return _unpacked(self._db.execute(f"SELECT counts, positions FROM positions WHERE {_PARTS}", (block,)), rows)


def _cuts(sizes: Array) -> list[int]:
    """The terms at which blocks start, and then the number of terms."""
    starts = np.ones(len(sizes) + 1, np.bool_)
    filled = bounds_of(sizes + _TERM_COST)[:-1] // _BLOCK
    starts[1:-1] = (filled[1:] != filled[:-1]) | (sizes[1:] >= _BLOCK)
    return list(starts.nonzero()[0].tolist())


def _entry(block: int, bounds: bytes, weights: bytes, rows: bytes, *, first: int, end: int) -> Entry:
    (start,), (stop,) = unpack_from("I", bounds, 4 * first), unpack_from("I", bounds, 4 * end)
    own = widened(rows, len(weights))[start:stop], np.frombuffer(weights, np.uint8, stop - start, start)
    return Entry(*own, block, start, len(weights), several=end - first > 1)


def _unpacked(parts: Iterable[tuple[bytes, bytes]], rows: int) -> tuple[Array, Array, Array]:
    """Each row's number of positions, where they start, and all of them."""
    packed_counts, packed_positions = map(b"".join, zip(*parts, strict=True))
    counts = widened(packed_counts, rows)
    starts = bounds_of(counts)
    return counts, starts, widened(packed_positions, int(starts[-1]))
