"""Finds and scores the matches of a query with bounded work.

FTS5 tells quickly which pages match, but `bm25()` is slow on each of them, and first reads the whole list of every
token in the expression. So pages are chosen by the whole query, and then scored by as little of it as will do.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import NamedTuple

import msgspec

from zfse.search import text
from zfse.search.api import Hit
from zfse.search.fulltext import rows
from zfse.search.fulltext.expression import Compiler
from zfse.search.tree import Node, Not, Or, Words, all_of, any_of, conjuncts, sought

MANY = 5_000  # fewer matches than this are all scored
_WINDOW = 1_000  # of many matches, this many are scored first
_PASSABLE = 30_000  # matches that can be stepped over in the time that one common token's list is read
_SCORE = f"-bm25(words, {', '.join(map(str, rows.COLUMNS.values()))})"
_RANGE = "words MATCH ? AND rowid BETWEEN ? AND ?"
_END = 1 << 62


class _Run(NamedTuple):
    """Consecutive matches of an expression."""

    expression: str
    size: int
    first: int
    last: int
    rowids: str  # JSON


class Retrieval:
    def __init__(self, db: sqlite3.Connection, compile: Compiler) -> None:
        self._db, self._compile = db, compile

    def hits(self, root: Node) -> Iterable[Hit]:
        """A list of all the matches if they are few, or else a stream that starts among the most promising."""
        scored, rest = _split(root)
        # The list of a common prefix is slow to build, and its headlines alone may show that there are many.
        if not any(term.prefix for term in sought(root)) or self.count(root, MANY, rows.HEADLINE) < MANY:
            run = self._run(self._compile(root), 0, MANY)
            if run.size < MANY:
                return self._scores(self._compile(scored) if scored else None, rest, run)
        return _descending(self._tiers(scored, rest))

    def count(self, node: Node, limit: int, mark: str = "") -> int:
        return self._count(self._compile(node, mark), 0, _END, limit)

    def _tiers(self, scored: Node | None, rest: list[Node]) -> Iterator[list[Hit]]:
        if isinstance(scored, Or):
            yield from self._rare_first(scored, rest)
        for mark in (rows.HEADLINE, rows.HEAD, "") if scored else ("",):
            scoring = self._compile(scored, mark) if scored else None
            whole = " AND ".join(filter(None, [scoring, self._compile(all_of(rest)) if rest or not scored else None]))
            start, size = 0, _WINDOW if scored else _WINDOW // 4
            while (run := self._run(whole, start, size)).size:
                yield self._scores(scoring, rest, run)
                if run.size < size:
                    break
                start, size = run.last + 1, min(size * 4, 50_000)

    def _rare_first(self, choices: Or, rest: list[Node]) -> Iterator[list[Hit]]:
        """The pages of the rare alternatives, which would drown among those of a common one."""
        counts = {part: self.count(all_of([part, *rest]), MANY) for part in choices.parts}
        rare: list[Node] = []
        total = 0
        for part in sorted(counts, key=counts.__getitem__):
            total += counts[part]
            if counts[part] < MANY and total <= 4 * MANY:
                rare.append(part)
        if not rare:
            return
        best: dict[int, float] = {}
        common = [part for part in counts if part not in rare]
        for scored in [any_of(rare), all_of([any_of(rare), any_of(common)])][: 1 + bool(common)]:
            whole = self._compile(all_of([scored, *rest]))
            best.update(self._scores(self._compile(scored), rest, self._run(whole, 0, 4 * MANY)))
        yield list(best.items())

    def _run(self, expression: str, start: int, limit: int) -> _Run:
        matches = f"SELECT rowid AS id FROM words WHERE {_RANGE} LIMIT ?"
        sql = f"SELECT count(*), min(id), max(id), json_group_array(id) FROM ({matches})"
        return _Run(expression, *self._db.execute(sql, (expression, start, _END, limit)).fetchone())

    def _count(self, expression: str, first: int, last: int, limit: int) -> int:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM words WHERE {_RANGE} LIMIT ?)"
        return int(self._db.execute(sql, (expression, first, last, limit)).fetchone()[0])

    def _scores(self, scoring: str | None, rest: list[Node], run: _Run) -> list[Hit]:
        if scoring is None or not run.size:
            return [(rows.page_id(rowid), 1.0) for rowid in msgspec.json.decode(run.rowids)]
        sql, span = f"SELECT {rows.PAGE_ID}, {_SCORE} FROM words WHERE {_RANGE}", (run.first, run.last)
        # Only a filter can be so much rarer than the words that it pays to let it lead, and have its list read too.
        filtered = any(not isinstance(part, Not | Words) for part in rest)
        if not rest or (filtered and ("*" in scoring or self._count(scoring, *span, _PASSABLE) == _PASSABLE)):
            return self._db.execute(sql, (run.expression, *span)).fetchall()
        # The plus keeps SQLite from running the MATCH anew for each rowid.
        sql += " AND +rowid IN (SELECT value FROM json_each(?))"
        return self._db.execute(sql, (scoring, *span, run.rowids)).fetchall()


def _split(root: Node) -> tuple[Node | None, list[Node]]:
    """The part of a query that scores, and the conditions that only select: filters, negations and stop words."""
    wordy = [part for part in conjuncts(root) if sought(part)]
    scored = [part for part in wordy if not _is_stop_word(part)] or wordy
    return all_of(scored) if scored else None, [part for part in conjuncts(root) if part not in scored]


def _is_stop_word(node: Node) -> bool:
    return isinstance(node, Words) and node.plain and len(node.tokens) == 1 and node.tokens[0] in text.STOP_TOKENS


def _descending(tiers: Iterable[list[Hit]]) -> Iterator[Hit]:
    """Each page once. A tier's scores are scaled to stay below those before it."""
    seen: set[int] = set()
    floor = float("inf")
    for tier in tiers:
        if hits := sorted((hit for hit in tier if hit[0] not in seen), key=itemgetter(1), reverse=True):
            factor = min(floor / hits[0][1], 1.0) if hits[0][1] else 1.0
            yield from ((page, score * factor) for page, score in hits)
            seen.update(map(itemgetter(0), hits))
            floor = hits[-1][1] * factor
