"""The segments of the index. All of a segment is written once, but for which rows are live and their standing."""

import sqlite3
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from zfse.search.fulltext import blocks, kinds
from zfse.search.fulltext.arrays import Array, Mask, bounds_of, narrowed, row_type, runs, widened
from zfse.search.fulltext.columns import Columns, Numbers, pages_of
from zfse.store.connection import LISTED, as_json

_TABLES = (
    "CREATE TABLE IF NOT EXISTS state AS SELECT 0 AS version, NULL AS standing",
    """CREATE TABLE IF NOT EXISTS segments (
        id INTEGER PRIMARY KEY AUTOINCREMENT, size INTEGER, live INTEGER, tokens INTEGER, stemmers TEXT, starts BLOB
    )""",
    "CREATE TABLE IF NOT EXISTS columns (segment INTEGER, name TEXT, packed BLOB, PRIMARY KEY (segment, name))",
    """CREATE TABLE IF NOT EXISTS numbers (
        segment INTEGER, name TEXT, rows BLOB, packed BLOB, PRIMARY KEY (segment, name)
    )""",
    "CREATE TABLE IF NOT EXISTS places (page INTEGER PRIMARY KEY, segment INTEGER, row INTEGER)",
    kinds.TABLE,
    *blocks.TABLES,
)


class Segment:
    """Reads each of its columns when that is first needed."""

    def __init__(self, db: sqlite3.Connection, id: int, size: int, tokens: int, stemmers: str, starts: bytes) -> None:
        self._db, self.id, self.size, self.tokens = db, id, size, tokens
        self.live_count = size
        self.stemmers = tuple(stemmers.split())
        self.stemmer_starts = widened(starts, len(self.stemmers))  # the first row of each
        self.row_type = row_type(size)
        self.blocks = blocks.Blocks(db, id, self.row_type)
        self.ranked: dict[Hashable, Array] = {}  # what each page ranker made of its rows

    @cached_property
    def keys(self) -> Array:
        return widened(self._column("keys"), self.size)

    @cached_property
    def kinds(self) -> Array:
        return widened(self._column("kinds"), self.size)

    @cached_property
    def paired(self) -> frozenset[bytes]:
        """The tokens of which every pair is a term."""
        return frozenset(self._column("paired").split())

    @cached_property
    def live(self) -> Mask | None:
        """None if all rows are."""
        if self.live_count == self.size:
            return None
        return np.unpackbits(np.frombuffer(self._column("live"), np.uint8), count=self.size).view(np.bool_)

    def all_live(self) -> Mask:
        """A mask for the caller to change."""
        return np.ones(self.size, np.bool_) if self.live is None else self.live.copy()

    def note_live(self, count: int) -> None:
        if count != self.live_count:
            self.live_count = count
            vars(self).pop("live", None)

    def numbers(self, name: str) -> Numbers:
        sql = "SELECT rows, packed FROM numbers WHERE segment = ? AND name = ?"
        rows, values = self._db.execute(sql, (self.id, name)).fetchone() or (b"", b"")
        return widened(rows, len(values) // 8), np.frombuffer(values, np.float64)

    def columns(self) -> Columns:
        stemmers = np.repeat(self.stemmers, np.diff([*self.stemmer_starts.tolist(), self.size]))
        names = self._db.execute("SELECT name FROM numbers WHERE segment = ?", (self.id,)).fetchall()
        lengths = widened(self._column("lengths"), self.size)
        return Columns(stemmers, self.keys, self.kinds, lengths, {name: self.numbers(name) for (name,) in names})

    def set_column(self, name: str, packed: bytes) -> None:
        self._db.execute("REPLACE INTO columns VALUES (?, ?, ?)", (self.id, name, packed))

    def set_numbers(self, name: str, numbers: Numbers) -> None:
        rows, values = numbers[0].astype(self.row_type), numbers[1]
        self._db.execute("REPLACE INTO numbers VALUES (?, ?, ?, ?)", (self.id, name, rows.data, values.data))

    def _column(self, name: str) -> bytes:
        sql = "SELECT packed FROM columns WHERE segment = ? AND name = ?"
        (packed,) = self._db.execute(sql, (self.id, name)).fetchone() or (b"",)
        return bytes(packed)


class Segments:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        for table in _TABLES:
            db.execute(table)
        self.by_id: dict[int, Segment] = {}
        self.kinds = kinds.Kinds(db)
        self.version = -1
        self.standing: str | None = None  # the version of the ranks and distances

    def refresh(self) -> list[Segment]:
        """As they are in the present transaction. Another process may have written."""
        version, standing = self._db.execute("SELECT version, standing FROM state").fetchone()
        if version != self.version:
            known, self.by_id = self.by_id if standing == self.standing else {}, {}
            sql = "SELECT id, live, size, tokens, stemmers, starts FROM segments"
            for id, live, *fixed in self._db.execute(sql).fetchall():
                self.by_id[id] = known.get(id) or Segment(self._db, id, *fixed)
                self.by_id[id].note_live(live)
            self.kinds.refresh()
            self.version, self.standing = version, standing
        return list(self.by_id.values())

    def add(self, columns: Columns) -> Segment:
        """A segment that has yet to get its postings."""
        starts, _ = runs(columns.stemmers)
        size, tokens = len(columns.keys), int(bounds_of(columns.lengths)[-1])
        stemmers = " ".join(columns.stemmers[starts]), starts.astype(row_type(size)).tobytes()
        sql = "INSERT INTO segments VALUES (NULL, ?1, ?1, ?2, ?3, ?4) RETURNING id"
        [(id,)] = self._db.execute(sql, (size, tokens, *stemmers)).fetchall()
        segment = Segment(self._db, id, size, tokens, *stemmers)
        segment.set_column("keys", columns.keys.astype(np.uint32).tobytes())
        segment.set_column("kinds", narrowed(columns.kinds).tobytes())
        segment.set_column("lengths", narrowed(columns.lengths).tobytes())
        for name, numbers in columns.numbers.items():
            segment.set_numbers(name, numbers)
        places = zip(pages_of(columns.keys).tolist(), repeat(id), range(size))
        self._db.executemany("REPLACE INTO places VALUES (?, ?, ?)", sorted(places))
        self._changed()
        return segment

    def drop(self, segment: Segment) -> None:
        segment.blocks.delete()
        for table in ("columns", "numbers"):
            self._db.execute(f"DELETE FROM {table} WHERE segment = ?", (segment.id,))
        self._db.execute("DELETE FROM segments WHERE id = ?", (segment.id,))
        self._changed()

    def places(self, pages: Iterable[int]) -> dict[Segment, Array]:
        """The rows of those of the pages that are in the index."""
        rows = defaultdict(list)
        for id, row in self._db.execute(
            f"SELECT segment, row FROM places WHERE page IN {LISTED}", (as_json(list(pages)),)
        ):
            rows[id].append(row)
        return {self.by_id[id]: np.array(each, self.by_id[id].row_type) for id, each in rows.items()}

    def remove(self, pages: Sequence[int]) -> None:
        self.refresh()
        for segment, rows in self.places(pages).items():
            live = segment.all_live()
            live[rows] = False
            segment.set_column("live", np.packbits(live).tobytes())
            self._db.execute("UPDATE segments SET live = live - ? WHERE id = ?", (len(rows), segment.id))
            self._changed()
        self._db.execute(f"DELETE FROM places WHERE page IN {LISTED}", (as_json(pages),))

    def set_standing(self, version: str) -> None:
        self._db.execute("UPDATE state SET standing = ?", (version,))
        self._changed()

    def _changed(self) -> None:
        self._db.execute("UPDATE state SET version = version + 1")
