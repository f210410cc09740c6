"""Finds the rows of one segment that have a word or a phrase."""

from collections.abc import Sequence

import numpy as np

from zfse.search.fulltext import phrases
from zfse.search.fulltext.arrays import Array, Mask, find
from zfse.search.fulltext.blocks import Entry
from zfse.search.fulltext.forms import Form, Forms
from zfse.search.fulltext.phrases import NOTHING, Found, Piece
from zfse.search.fulltext.segments import Segment
from zfse.search.tree import Words

Doubtful = tuple[list[Piece], Found]  # a phrase, and the rows that have all of its pieces somewhere


class Lookup:
    """For one search. What it finds may include deleted rows."""

    def __init__(self, segment: Segment, forms: Forms) -> None:
        self.segment, self._forms = segment, forms
        self._entries: dict[bytes, list[Entry]] = {}
        self._found: dict[Words, Found] = {}
        self.held = 0  # bytes, roughly

    def forget(self) -> None:
        self._entries.clear()
        self._found.clear()
        self.held = 0

    def found(self, term: Words) -> Found:
        if term not in self._found:
            if len(term.tokens) > 1:
                found = self.confirmed(self.doubtful(term))
            else:
                found = _united([self._word(form) for form in self._own_forms(term)])
            self._found[term] = found
            self.held += 3 * len(found[0])
        return self._found[term]

    def known_size(self, term: Words) -> int | None:
        return len(self._found[term][0]) if term in self._found else None

    def doubtful(self, phrase: Words) -> list[Doubtful]:
        """What can be told without reading positions."""
        found = []
        for form in self._own_forms(phrase):
            if pieces := self._pieces(form):
                rows, weights = phrases.with_all(self._stemmed_so(pieces[0].found, form), pieces[1:], self.segment)
                if len(rows):
                    found.append((pieces, (rows, weights)))
        return found

    def confirmed(self, doubtful: list[Doubtful], within: Mask | None = None) -> Found:
        parts = []
        for pieces, (rows, weights) in doubtful:
            if within is not None:
                chosen = within.take(rows)
                rows, weights = rows[chosen], weights[chosen]
            if len(rows):
                parts.append(phrases.in_a_row(pieces, (rows, weights), self.segment))
        return _united(parts)

    def places(self, word: Words, rows: Array) -> list[Array]:
        """Where one word stands in these rows, which are sorted: each as the row's index << 32 | the position."""
        parts = []
        for form in self._own_forms(word):
            for entry in self.entries(form.tokens[0]):
                at, there = find(entry.rows, rows)
                chosen = there.nonzero()[0]
                if len(chosen):
                    _, chosen = self._stemmed_so((rows.take(chosen), chosen), form)
                if len(chosen):
                    parts.append(phrases.places(entry, at.take(chosen), chosen, self.segment))
        return parts

    def entries(self, term: bytes) -> list[Entry]:
        if term not in self._entries:
            entry = self.segment.blocks.entry(term)
            self._entries[term] = [entry] if entry else []
            self.held += 3 * entry.block_size if entry else 0
        return self._entries[term]

    def _own_forms(self, term: Words) -> list[Form]:
        return [form for form in self._forms.of(term) if not form.stemmers.isdisjoint(self.segment.stemmers)]

    def _starting(self, form: Form) -> list[Entry]:
        others = [entry for term in form.other_ends for entry in self.entries(term)]
        return self.segment.blocks.starting(form.tokens[-1]) + others

    def _word(self, form: Form) -> Found:
        entries = self._starting(form) if form.prefix else self.entries(form.tokens[0])
        return self._stemmed_so(self._any_of(entries), form) if entries else NOTHING

    def _pieces(self, form: Form) -> list[Piece]:
        """The rarest first; none if one is missing."""
        whole = form.tokens[: len(form.tokens) - form.prefix]
        pieces = []
        # The longest is the likeliest to be missing.
        for offset, term in sorted(phrases.cover(whole, self.segment.paired), key=lambda each: -len(each[1])):
            entries = self.entries(term)
            if not entries:
                return []
            pieces.append(Piece(offset, entries, self._any_of(entries)))
        if form.prefix:
            entries = self._starting(form)
            pieces.append(Piece(len(whole), entries, self._any_of(entries)))
        return sorted(pieces, key=lambda piece: len(piece.found[0]))

    def _stemmed_so(self, found: Found, form: Form) -> Found:
        """Those of some sorted rows that the form holds for."""
        if form.stemmers.issuperset(self.segment.stemmers):
            return found
        rows, weights = found
        starts = [*rows.searchsorted(self.segment.stemmer_starts).tolist(), len(rows)]
        numbers = [number for number, stemmer in enumerate(self.segment.stemmers) if stemmer in form.stemmers]
        slices = [
            slice(starts[number], starts[number + 1]) for number in numbers if starts[number] < starts[number + 1]
        ]
        return _united([(rows[each], weights[each]) for each in slices])

    def _any_of(self, entries: Sequence[Entry]) -> Found:
        """The sorted rows of any of them, each with its greatest weight."""
        if not entries:
            return NOTHING
        if len(entries) == 1 and not entries[0].several:
            return entries[0].rows, entries[0].weights
        weights = np.zeros(self.segment.size, np.uint8)
        rows = np.concatenate([entry.rows for entry in entries], dtype=np.intp)
        np.maximum.at(weights, rows, np.concatenate([entry.weights for entry in entries]))
        rows = (weights > 0).nonzero()[0]
        return rows.astype(self.segment.row_type), weights.take(rows)


def _united(parts: list[Found]) -> Found:
    """Of parts that share no row."""
    parts = [part for part in parts if len(part[0])]
    if len(parts) < 2:
        return parts[0] if parts else NOTHING
    rows, weights = zip(*parts, strict=True)
    return np.concatenate(rows), np.concatenate(weights)
