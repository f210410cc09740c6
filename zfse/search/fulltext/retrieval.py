"""Finds and scores the matches of a query with bounded work.

FTS5 tells quickly which pages match, but `bm25()` is slow on each of them, and first reads the whole list of every
token in the expression. So pages are chosen by the whole query, and then scored by as little of it as will do.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from operator import itemgetter

import msgspec

from zfse.search import text
from zfse.search.api import Hit
from zfse.search.fulltext import rows
from zfse.search.fulltext.expression import Compiler, either
from zfse.search.tree import Node, Not, Or, Words, all_of, any_of, conjuncts, sought
from zfse.store.connection import as_json

MANY = 5_000  # fewer matches than this are all scored
_WINDOW = 400  # of many matches, this many are scored first
_LONG = 20_000  # pages in the list of a token, past which `bm25()` takes too long to read it
_PASSABLE = 30_000  # matches that can be stepped over in the time that one common token's list is read
_SCORE = f"-bm25(words, {', '.join(map(str, rows.COLUMNS.values()))})"
_K1, _B = 1.2, 0.75  # as in `bm25()`
_SPAN = "words MATCH ? AND rowid BETWEEN ? AND ?"
_END = 1 << 62
_ids = msgspec.json.Decoder(list[int]).decode

Scored = list[tuple[int, float]]  # rowids with their scores


class Retrieval:
    def __init__(self, db: sqlite3.Connection, compile: Compiler) -> None:
        self._db, self._compile = db, compile

    def hits(self, root: Node) -> Iterable[Hit]:
        """A list of all the matches if they are few, or else a stream that starts among the most promising."""
        scored, rest = _split(root)
        whole, known = self._compile(root), []
        # The list of a common prefix is slow to build, and its headlines alone may show that there are many.
        many = any(term.prefix for term in sought(root)) and self._reaches(self._compile(root, rows.HEADLINE), MANY)
        if not many and scored and not rest:
            choices = scored.parts if isinstance(scored, Or) else ()  # each is quicker to count than their union
            if not any(self._reaches(self._compile(node), MANY) for node in (*choices, scored)):
                return _by_page(self._bm25(whole, 0, MANY))
        elif not many and len(known := self._run(whole, 0, MANY)) < MANY:
            return _by_page(self._scores(self._compile(scored) if scored else None, rest, whole, known))
        return _descending(self._tiers(scored, rest, known) if scored else self._unscored(whole, known))

    def count(self, node: Node, limit: int) -> int:
        sql = "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)"
        return int(self._db.execute(sql, (self._compile(node), limit)).fetchone()[0])

    def _unscored(self, whole: str, run: list[int]) -> Iterator[Scored]:
        while run:
            for start in range(0, len(run), _WINDOW):
                yield [(rowid, 1.0) for rowid in run[start : start + _WINDOW]]
            run = self._run(whole, run[-1] + 1, MANY)

    def _tiers(self, scored: Node, rest: list[Node], known: list[int]) -> Iterator[Scored]:
        """`known` holds the first matches of the whole query, if they have been read."""
        if isinstance(scored, Or):
            yield from self._rare_first(scored, rest)
        for mark in (rows.HEADLINE, rows.HEAD, ""):
            scoring = self._compile(scored, mark)
            whole = f"{scoring} AND {self._compile(all_of(rest))}" if rest else scoring
            by_length = bool(mark) and self._has_long_list(scored, mark)
            run, start, size, more = self._among(scoring, known), 0, _WINDOW, True
            while more:
                if rest or by_length:
                    more = bool(run) or len(run := self._run(whole, start, size)) == size
                    found = self._by_length(run) if by_length else self._scores(scoring, rest, whole, run)
                else:
                    more = len(found := self._bm25(whole, start, size)) == size
                if not found:
                    break
                yield found
                run, start, size = [], found[-1][0] + 1, min(size * 4, 50_000)

    def _among(self, scoring: str, known: list[int]) -> list[int]:
        """A tier's first matches without reading the conditions' lists again, unless that gives too few."""
        run = sorted(set(known).intersection(self._run(scoring, 0, MANY, known[-1]))) if known else []
        return run[:_WINDOW] if len(run) > _WINDOW // 6 else []

    def _has_long_list(self, scored: Node, mark: str) -> bool:
        terms = [part for part in conjuncts(scored) if isinstance(part, Words) and not (part.title or part.prefix)]
        tokens = dict.fromkeys(token for term in terms for token in term.tokens)
        lists = (self._compile(Words((token,), token), mark) for token in tokens)
        return len(terms) == len(conjuncts(scored)) and any(self._reaches(each, _LONG) for each in lists)

    def _rare_first(self, choices: Or, rest: list[Node]) -> Iterator[Scored]:
        """The pages of the rare alternatives, which would drown among those of a common one."""
        runs = {part: self._run(self._compile(all_of([part, *rest])), 0, MANY) for part in choices.parts}
        rare: list[Node] = []
        met: Counter[int] = Counter()
        total = 0
        for part in sorted(runs, key=lambda part: len(runs[part])):
            total += len(runs[part])
            if len(runs[part]) < MANY and total <= 4 * MANY:
                rare.append(part)
                met.update(runs[part])
        if not met:
            return
        alone, conditions = self._compile(any_of(rare)), f" AND {self._compile(all_of(rest))}" if rest else ""
        # Pages with just one of the words, and only in their text, are most of the work and seldom the best.
        likely = set(met)
        if len(met) > _WINDOW:
            likely = {rowid for rowid, words in met.items() if words > 1}
            likely.update(met.keys() & self._run(self._compile(any_of(rare), rows.HEAD), 0, 4 * MANY))
            likely.update(next(run for part in rare if (run := runs[part]))[: _WINDOW // 2])
        best = dict(self._scores(alone, rest, alone + conditions, sorted(likely)))
        if common := [self._shortened(part) for part in runs if part not in rare]:
            both = f"({alone} AND {either(common)})"
            if rest:
                best.update(self._scores(both, rest, both + conditions, self._run(both + conditions, 0, 4 * MANY)))
            else:
                best.update(self._bm25(both, 0, 4 * MANY))
        yield list(best.items())
        yield self._scores(alone, rest, alone + conditions, sorted(met.keys() - best.keys()))

    def _shortened(self, node: Node) -> str:
        """Of a very common word, only the far shorter list of its marked copies is worth reading."""
        lists = (self._compile(node, mark) for mark in ("", rows.HEAD))
        return next((each for each in lists if not self._reaches(each, _LONG)), self._compile(node, rows.HEADLINE))

    def _reaches(self, expression: str, count: int, *span: int) -> bool:
        """Whether there are this many matches, in all or from one rowid to another."""
        sql = f"SELECT 1 FROM words WHERE {_SPAN if span else 'words MATCH ?'} LIMIT 1 OFFSET ?"
        return bool(self._db.execute(sql, (expression, *span, count - 1)).fetchall())

    def _run(self, expression: str, first: int, limit: int, last: int = _END) -> list[int]:
        """The rowids of consecutive matches."""
        sql = f"SELECT json_group_array(id) FROM (SELECT rowid AS id FROM words WHERE {_SPAN} LIMIT ?)"
        return _ids(self._db.execute(sql, (expression, first, last, limit)).fetchone()[0])

    def _bm25(self, expression: str, first: int, limit: int) -> Scored:
        sql = f"SELECT rowid, {_SCORE} FROM words WHERE words MATCH ? AND rowid >= ? LIMIT ?"
        return self._db.execute(sql, (expression, first, limit)).fetchall()

    def _scores(self, scoring: str | None, rest: list[Node], whole: str, run: list[int]) -> Scored:
        if scoring is None or not run:
            return [(rowid, 1.0) for rowid in run]
        sql, span = f"SELECT rowid, {_SCORE} FROM words WHERE {_SPAN}", (run[0], run[-1])
        # Only a filter can be so much rarer than the words that it pays to let it lead, and have its list read too.
        filtered = any(not isinstance(part, Not | Words) for part in rest)
        if filtered and ("*" in scoring or self._reaches(scoring, _PASSABLE, *span)):
            return self._db.execute(sql, (whole, *span)).fetchall()
        # The plus keeps SQLite from running the MATCH anew for each rowid.
        sql += " AND +rowid IN (SELECT value FROM json_each(?))"
        return self._db.execute(sql, (scoring, *span, as_json(run))).fetchall()

    def _by_length(self, run: list[int]) -> Scored:
        """BM25 for pages that have each marked word once, where only their lengths tell them apart."""
        sql = "SELECT id, sz FROM words_docsize WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id"
        lengths = {rowid: rows.length(sizes) for rowid, sizes in self._db.execute(sql, (as_json(run),))}
        mean = sum(lengths.values()) / (len(lengths) or 1)
        uses = rows.COLUMNS["copies"]
        return [(rowid, uses / (uses + _K1 * (1 - _B + _B * length / mean))) for rowid, length in lengths.items()]


def _by_page(found: Scored) -> list[Hit]:
    return [(rows.page_id(rowid), score) for rowid, score in found]


def _split(root: Node) -> tuple[Node | None, list[Node]]:
    """The part of a query that scores, and the conditions that only select: filters, negations and stop words."""
    wordy = [part for part in conjuncts(root) if sought(part)]
    scored = [part for part in wordy if not _is_stop_word(part)] or wordy
    return all_of(scored) if scored else None, [part for part in conjuncts(root) if part not in scored]


def _is_stop_word(node: Node) -> bool:
    return isinstance(node, Words) and node.plain and len(node.tokens) == 1 and node.tokens[0] in text.STOP_TOKENS


def _descending(tiers: Iterable[Scored]) -> Iterator[Hit]:
    """Each page once. A tier's scores are scaled to stay below those before it."""
    seen: set[int] = set()
    floor = float("inf")
    for tier in tiers:
        if hits := sorted((hit for hit in tier if hit[0] not in seen), key=itemgetter(1), reverse=True):
            factor = min(floor / hits[0][1], 1.0) if hits[0][1] else 1.0
            yield from ((rows.page_id(rowid), score * factor) for rowid, score in hits)
            seen.update(map(itemgetter(0), hits))
            floor = hits[-1][1] * factor
