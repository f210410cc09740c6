"""Keeps postings in SQLite. A block holds one large term or many small ones, so no step costs Python for each term."""

import sqlite3
from bisect import bisect_left
from itertools import pairwise
from struct import unpack_from

import numpy as np
from msgspec import Struct

from zfse.search.fulltext.arrays import Array, bounds_of, narrowed, widened
from zfse.search.fulltext.postings import END, Postings, joined

TABLES = (
    # `terms` has a newline on both sides of each. `bounds` has where each one's rows and positions start and end.
    """CREATE TABLE IF NOT EXISTS blocks (
        id INTEGER PRIMARY KEY, segment INTEGER, first BLOB, size INTEGER,
        terms BLOB, bounds BLOB, weights BLOB, rows BLOB
    )""",
    "CREATE UNIQUE INDEX IF NOT EXISTS blocks_first ON blocks (segment, first)",
    "CREATE TABLE IF NOT EXISTS positions (block INTEGER PRIMARY KEY, counts BLOB, positions BLOB)",
)
_BLOCK = 1_024  # rows
_TERM_COST = 6  # a term's name and bounds take as much room as this many rows
_HOLDING = "(SELECT id FROM blocks WHERE segment = ?1 AND first <= ?2 ORDER BY first DESC LIMIT 1)"
_RANGE = "segment = ? AND first >= ? AND first < ?"


class Entry(Struct):
    """The postings of one term, or of neighbours in one block, with where their positions are."""

    rows: Array
    weights: Array
    block: int
    bounds: bytes
    first: int  # its place among the block's terms
    end: int


class Blocks:
    def __init__(self, db: sqlite3.Connection, segment: int) -> None:
        self._db, self._segment = db, segment

    def write(self, postings: Postings) -> None:
        """Its terms must follow all that were written before."""
        row_bounds = bounds_of(postings.sizes)
        bounds = np.stack([row_bounds, bounds_of(postings.counts).take(row_bounds)], axis=1)
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM blocks").fetchone()
        for block, (first, end) in enumerate(pairwise(_cuts(postings.sizes)), last + 1):
            (row_start, position_start), (row_end, position_end) = bounds[first].tolist(), bounds[end].tolist()
            rows = slice(row_start, row_end)
            head = (block, self._segment, postings.terms[first], position_end - position_start)
            terms = b"\n".join([b"", *postings.terms[first:end], b""])
            own_bounds = (bounds[first : end + 1] - bounds[first]).astype(np.uint32)
            self._db.execute(
                "INSERT INTO blocks VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (*head, terms, own_bounds.data, postings.weights[rows].data, postings.rows[rows].data),
            )
            counts, positions = postings.counts[rows], postings.positions[position_start:position_end]
            self._db.execute(
                "INSERT INTO positions VALUES (?, ?, ?)", (block, narrowed(counts).data, narrowed(positions).data)
            )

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

    def positions(self, entry: Entry) -> tuple[Array, Array]:
        """How many each of its rows has, and all of them."""
        sql = "SELECT counts, positions FROM positions WHERE block = ?"
        counts, positions = self._db.execute(sql, (entry.block,)).fetchone()
        row_start, position_start = unpack_from("2I", entry.bounds, 8 * entry.first)
        row_end, position_end = unpack_from("2I", entry.bounds, 8 * entry.end)
        all_rows, all_positions = unpack_from("2I", entry.bounds, len(entry.bounds) - 8)
        counts, positions = widened(counts, all_rows), widened(positions, all_positions)
        return counts[row_start:row_end], positions[position_start:position_end]

    def sizes(self) -> list[tuple[bytes, int]]:
        """Each block's first term, and its number of positions."""
        return self._db.execute("SELECT first, size FROM blocks WHERE segment = ?", (self._segment,)).fetchall()

    def take(self, start: bytes, end: bytes) -> Postings:
        """Reads and deletes the blocks whose first term is in this range."""
        sql = f"""
            SELECT terms, bounds, weights, rows, counts, positions FROM blocks CROSS JOIN positions ON block = id
            WHERE {_RANGE} ORDER BY first
        """
        found = joined([_postings(*row) for row in self._db.execute(sql, (self._segment, start, end))])
        self.delete(start, end)
        return found

    def delete(self, start: bytes = b"", end: bytes = END) -> None:
        chosen = (self._segment, start, end)
        self._db.execute(f"DELETE FROM positions WHERE block IN (SELECT id FROM blocks WHERE {_RANGE})", chosen)
        self._db.execute(f"DELETE FROM blocks WHERE {_RANGE}", chosen)


def _cuts(sizes: Array) -> list[int]:
    """The terms at which blocks start, and then the number of terms."""
    starts = np.ones(len(sizes) + 1, np.bool_)
    filled = bounds_of(sizes + _TERM_COST)[:-1] // _BLOCK
    starts[1:-1] = (filled[1:] != filled[:-1]) | (sizes[1:] >= _BLOCK)
    return list(starts.nonzero()[0].tolist())


def _entry(block: int, bounds: bytes, weights: bytes, rows: bytes, *, first: int, end: int) -> Entry:
    (start,), (stop,) = unpack_from("I", bounds, 8 * first), unpack_from("I", bounds, 8 * end)
    own_rows = np.frombuffer(rows, np.uint16, stop - start, 2 * start)
    return Entry(own_rows, np.frombuffer(weights, np.uint8, stop - start, start), block, bounds, first, end)


def _postings(terms: bytes, bounds: bytes, weights: bytes, rows: bytes, counts: bytes, positions: bytes) -> Postings:
    row_bounds = np.frombuffer(bounds, np.uint32)[::2]
    all_rows, all_positions = unpack_from("2I", bounds, len(bounds) - 8)
    return Postings(
        terms[1:-1].split(b"\n"),
        row_bounds[1:] - row_bounds[:-1],
        np.frombuffer(rows, np.uint16),
        np.frombuffer(weights, np.uint8),
        widened(counts, all_rows),
        widened(positions, all_positions),
    )
