"""The words of all segments as they were spelled, and their tokens: for suggestions, prefixes and other spellings."""

import sqlite3
from collections.abc import Iterable
from functools import cached_property
from itertools import compress
from string import ascii_lowercase

import numpy as np

from zfse.search.fulltext.arrays import Array
from zfse.store.connection import LISTED, as_json

_LONGEST = 40
_SLOTS = 1 << 21
_LAST = "\U0010ffff"


class Vocabulary:
    """Nothing leaves it, so what it has may be in no page any more."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # `token` is empty where it is the word itself.
        db.execute("CREATE TABLE IF NOT EXISTS words (word TEXT, token TEXT, PRIMARY KEY (word, token)) WITHOUT ROWID")
        db.execute("CREATE TABLE IF NOT EXISTS tokens (token TEXT PRIMARY KEY) WITHOUT ROWID")

    def add(self, words: list[str], stems: list[str], tokens: list[str]) -> None:
        """Each of the words has its stem."""
        fresh = compress(zip(words, stems, strict=True), self._unseen(zip(words, stems, strict=True)))
        rows = sorted([(word, "" if stem == word else stem) for word, stem in fresh if len(word) <= _LONGEST])
        self._db.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", rows)
        tokens = sorted(compress(tokens, self._unseen(tokens)))
        self._db.execute("INSERT OR IGNORE INTO tokens SELECT value FROM json_each(?)", (as_json(tokens),))

    def has(self, token: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM tokens WHERE token = ?", (token,)).fetchall())

    def other_stems(self, prefix: str) -> list[str]:
        """The tokens that lose the prefix which their words have: "univers" for "universi"."""
        sql = """
            SELECT DISTINCT token FROM words
            WHERE word BETWEEN ?1 AND ?2 AND token != '' AND token NOT BETWEEN ?1 AND ?2
        """
        return [token for (token,) in self._db.execute(sql, (prefix, prefix + _LAST))]

    def near(self, word: str) -> list[tuple[str, int]]:
        """Known words with their number of edits from this one: one edit, or two in a long word."""
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        reach = 1 if len(word) < 7 else 2
        known = self._starting(word[:2], len(word) - reach, len(word) + reach)
        # Words that start otherwise are too many to read, so the slips that could have led here are looked up.
        letters = ["", *sorted({*ascii_lowercase, *word})]
        slips = [word[:at] + letter + word[at + skip :] for at in (0, 1) for skip in (0, 1) for letter in letters]
        slips += [word[1] + word[0] + word[2:], word[0] + word[2] + word[1] + word[3:]]
        sql = f"SELECT DISTINCT word FROM words WHERE word IN {LISTED}"
        known += [found for (found,) in self._db.execute(sql, (as_json(slips),)) if found[:2] != word[:2]]
        nearest = extract(word, known, scorer=OSA.distance, score_cutoff=reach, limit=20)
        return [(found, int(edits)) for found, edits, _ in nearest if len(found) > 2 and not found[0].isdigit()]

    @cached_property
    def _seen(self) -> Array:
        return np.zeros(_SLOTS, np.int64)

    def _unseen(self, entries: Iterable[object]) -> list[bool]:
        """Most entries are stored already. The hashes of recent ones spare SQLite from finding that out."""
        hashes = np.fromiter(map(hash, entries), np.int64)
        slots = hashes & _SLOTS - 1
        unseen = self._seen.take(slots) != hashes
        self._seen[slots] = hashes
        return list(unseen.tolist())

    def _starting(self, start: str, shortest: int, longest: int) -> list[str]:
        sql = "SELECT group_concat(word, ' ') FROM words WHERE word BETWEEN ? AND ? AND length(word) BETWEEN ? AND ?"
        (found,) = self._db.execute(sql, (start, start + _LAST, shortest, longest)).fetchone()
        return list(dict.fromkeys(str(found or "").split()))
