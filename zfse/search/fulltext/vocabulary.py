"""The words of the index as they were spelled, before stemming: for suggestions and prefixes."""

import sqlite3
from string import ascii_lowercase

from zfse.search import text
from zfse.store.connection import as_json

_LONGEST = 24
_LAST = "\U0010ffff"


class Vocabulary:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.unsaved: list[str] = []
        db.execute("CREATE TABLE IF NOT EXISTS vocabulary (word TEXT PRIMARY KEY) WITHOUT ROWID")

    def save(self) -> None:
        found = sorted(word for word in self.unsaved if len(word) <= _LONGEST and not word[0].isdigit())
        self._db.execute("INSERT OR IGNORE INTO vocabulary SELECT value FROM json_each(?)", (as_json(found),))
        self.unsaved.clear()

    def shorter_stems(self, prefix: str) -> list[str]:
        """The stems that lose the prefix which their words have: "univers" for "universi"."""
        # No suffix that the stemmer cuts reaches further than this.
        stems = set(map(text.stem, self._starting(prefix, len(prefix), len(prefix) + 10)))
        return sorted(stem for stem in stems if not stem.startswith(prefix))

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
        sql = "SELECT word FROM vocabulary WHERE word IN (SELECT value FROM json_each(?))"
        known += [found for (found,) in self._db.execute(sql, (as_json(slips),)) if found[:2] != word[:2]]
        nearest = extract(word, known, scorer=OSA.distance, score_cutoff=reach, limit=20)
        return [(found, int(edits)) for found, edits, _ in nearest]

    def _starting(self, start: str, shortest: int, longest: int) -> list[str]:
        sql = (
            "SELECT group_concat(word, ' ') FROM vocabulary WHERE word BETWEEN ? AND ? AND length(word) BETWEEN ? AND ?"
        )
        (found,) = self._db.execute(sql, (start, start + _LAST, shortest, longest)).fetchone()
        return str(found or "").split()
