"""Quantised vectors in SQLite, and the search for the nearest.

Each vector is kept twice. Its signs, one bit a dimension, are packed in blocks that are all compared with the query.
The nearest by that rough measure are then measured with a byte a dimension.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zfse.store.connection import as_json

Vector = NDArray[np.float32]
Pages = NDArray[np.integer[Any]]

_BLOCK = 4_096  # pages
_SHORTLIST = 1_500
_ABSENT = 0xFFFF  # the distance of a page that is no candidate


class Vectors:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE IF NOT EXISTS vectors (page INTEGER PRIMARY KEY, digest INTEGER, bytes BLOB)")
        # Row 0 of a block says which pages are present. Each further row holds 64 signs of every page.
        db.execute("CREATE TABLE IF NOT EXISTS signs (block INTEGER PRIMARY KEY, bits BLOB)")

    def __bool__(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM vectors LIMIT 1").fetchall())

    def digests(self, pages: list[int]) -> dict[int, int]:
        sql = "SELECT page, digest FROM vectors WHERE page IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(sql, (as_json(pages),)))

    def get(self, pages: list[int]) -> dict[int, Vector]:
        """Of length one."""
        found, matrix = self._read(pages)
        return dict(zip(found, matrix / _lengths(matrix)[:, None], strict=True))

    def some_pages(self, count: int) -> list[int]:
        return [page for (page,) in self._db.execute("SELECT page FROM vectors LIMIT ?", (count,))]

    def put(self, vectors: Mapping[int, tuple[int, Vector]]) -> None:
        """Each page's vector, with a digest of the text that it was made from."""
        rows = [(page, digest, _bytes(vector)) for page, (digest, vector) in vectors.items()]
        self._db.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        self._set_signs({page: _signs(vector) for page, (_, vector) in vectors.items()})

    def remove(self, pages: list[int]) -> None:
        sql = "DELETE FROM vectors WHERE page IN (SELECT value FROM json_each(?)) RETURNING page"
        self._set_signs({page: None for (page,) in self._db.execute(sql, (as_json(pages),)).fetchall()})

    def nearest(self, vector: Vector, among: Pages | None = None) -> list[tuple[int, float]]:
        """Pages with their cosine. `among` is sorted."""
        if among is None or len(among) > _SHORTLIST:
            among = self.roughly_nearest(vector, _SHORTLIST, among)
        pages, matrix = self._read(among.tolist())
        if not pages:
            return []
        # einsum stays on this thread, where a matrix product would wake a pool of them.
        cosines = np.einsum("ij,j->i", matrix, vector) / _lengths(matrix)
        return list(zip(pages, cosines.tolist(), strict=True))

    def roughly_nearest(self, vector: Vector, count: int, among: Pages | None = None) -> Pages:
        """By their signs alone, the nearest first."""
        signs, blocks, distances = _signs(vector), [], []
        for block, bits in self._db.execute("SELECT block, bits FROM signs"):
            table = np.frombuffer(bits, np.uint64).reshape(-1, _BLOCK)
            differing = np.bitwise_count(table[1:] ^ signs[:, None]).sum(axis=0, dtype=np.uint16)
            differing[table[0] == 0] = _ABSENT
            if among is not None:
                differing[_left_out(block, among)] = _ABSENT
            blocks.append(block)
            distances.append(differing)
        if not blocks:
            return np.zeros(0, np.int64)
        every = np.concatenate(distances)
        last = min(count, len(every) - 1)
        reach = min(int(np.partition(every, last)[last]), _ABSENT - 1)
        near = np.flatnonzero(every <= reach)
        near = near[np.argsort(every[near], kind="stable")[: 2 * count]]
        pages: Pages = np.array(blocks)[near // _BLOCK] * _BLOCK + near % _BLOCK
        return pages

    def _read(self, pages: list[int]) -> tuple[list[int], Vector]:
        """Those that have a vector, and these as the rows of a matrix."""
        sql = "SELECT page, bytes FROM vectors WHERE page IN (SELECT value FROM json_each(?))"
        rows = dict(self._db.execute(sql, (as_json(pages),)))
        numbers = np.frombuffer(b"".join(rows.values()), np.int8)
        return list(rows), numbers.reshape(len(rows), -1 if rows else 0).astype(np.float32)

    def _set_signs(self, changes: Mapping[int, NDArray[np.uint64] | None]) -> None:
        by_block = defaultdict(list)
        for page, signs in changes.items():
            by_block[page // _BLOCK].append((page % _BLOCK, signs))
        for block, places in by_block.items():
            found = self._db.execute("SELECT bits FROM signs WHERE block = ?", (block,)).fetchall()
            width = max(0 if signs is None else len(signs) for _, signs in places)
            bits = bytearray(found[0][0] if found else (1 + width) * _BLOCK * 8)
            table = np.frombuffer(bits, np.uint64).reshape(-1, _BLOCK)
            for place, signs in places:
                table[0, place] = signs is not None
                table[1:, place] = 0 if signs is None else signs
            self._db.execute("REPLACE INTO signs VALUES (?, ?)", (block, bits))


def _lengths(matrix: Vector) -> Vector:
    lengths: Vector = np.sqrt(np.einsum("ij,ij->i", matrix, matrix)).clip(1)
    return lengths


def _left_out(block: int, among: Pages) -> NDArray[np.bool]:
    first, last = np.searchsorted(among, np.array([block * _BLOCK, (block + 1) * _BLOCK], among.dtype))
    mask = np.ones(_BLOCK, np.bool)
    mask[among[first:last] % _BLOCK] = False
    return mask


def _bytes(vector: Vector) -> bytes:
    return bytes(np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8))


def _signs(vector: Vector) -> NDArray[np.uint64]:
    packed = np.packbits(vector > 0).tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), np.uint64)
