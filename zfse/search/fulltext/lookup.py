"""Finds the rows of one segment that match a word, a phrase, a filter or a whole tree."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from zfse.search import text
from zfse.search.fulltext.arrays import Array, Mask, bounds_of, find, runs, spans
from zfse.search.fulltext.blocks import Entry
from zfse.search.fulltext.postings import TITLE, facet_term, pair_term
from zfse.search.fulltext.segments import Segment
from zfse.search.fulltext.vocabulary import Vocabulary
from zfse.search.tree import And, Compare, Filter, Node, Not, Or, Words

Found = tuple[Array, Array]  # distinct rows, and a weight in 1..255 for each
_COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    "=": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}
_NOTHING: Found = np.zeros(0, np.uint16), np.zeros(0, np.uint8)


class Form(Struct):
    """A term as some stemmers have it."""

    tokens: tuple[bytes, ...]
    stemmers: set[str]
    other_ends: list[bytes]  # the stems that a prefix stands for, though they do not start with it


class Forms:
    """Stems each of a search's terms once for all segments. Most stemmers agree on most words."""

    def __init__(self, stemmers: set[str], vocabulary: Vocabulary) -> None:
        self._stemmers, self._vocabulary = stemmers, vocabulary
        self.of: Callable[[Words], list[Form]] = text.Memo(self._of, 10_000).__getitem__

    def known(self, word: str) -> bool:
        return any(map(self._vocabulary.has, {text.stem(word, stemmer) for stemmer in self._stemmers}))

    def _of(self, term: Words) -> list[Form]:
        groups = defaultdict(set)
        for stemmer in self._stemmers:
            groups[term.stems(stemmer)].add(stemmer)
        mark = TITLE if term.title else b""
        others = [mark + stem.encode() for stem in self._vocabulary.other_stems(term.tokens[-1])] if term.prefix else []
        return [
            Form(tuple(mark + token.encode() for token in tokens), stemmers, others)
            for tokens, stemmers in groups.items()
            if len(groups) == 1 or all(map(self._vocabulary.has, tokens[: len(tokens) - term.prefix]))
        ]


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

    def mask(self, node: Node) -> Mask:
        """For the caller to change."""
        match node:
            case Not(part):
                return ~self.mask(part)
            case And(parts):
                mask = np.ones(self.segment.size, np.bool_)
                for part in sorted(parts, key=self._effort):
                    mask &= self.mask(part)
                    if not mask.any():
                        break
                return mask
        mask = np.zeros(self.segment.size, np.bool_)
        self._mark(node, mask)
        return mask

    def found(self, term: Words) -> Found:
        if term not in self._found:
            parts = [self._of_form(form, term.prefix) for form in self._forms.of(term)]
            parts = [part for part in parts if len(part[0])] or [_NOTHING]
            rows, weights = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
            self._found[term] = rows, weights
            self.held += 3 * len(rows)
        return self._found[term]

    def places(self, word: Words, rows: Array) -> Array:
        """Where one word stands in these rows, which are sorted: each as the row's index << 32 | the position."""
        parts = [np.zeros(0, np.int64)]
        for form in self._forms.of(word):
            for entry in self._term(form.tokens[0]):
                at, there = find(entry.rows, rows)
                own = self._stemmed_so(rows, form)
                chosen = (there if own is None else there & own).nonzero()[0]
                if len(chosen):
                    parts.append(self._places(entry, at.take(chosen), chosen))
        return parts[-1] if len(parts) < 3 else np.sort(np.concatenate(parts))

    def _mark(self, node: Node, mask: Mask) -> None:
        match node:
            case Or(parts):
                for part in parts:
                    self._mark(part, mask)
            case Words():
                mask[self.found(node)[0].astype(np.intp)] = True
                if node.site:
                    self._mark(Filter("site", node.site), mask)
            case Filter(facet, value):
                term = facet_term(facet, value)
                for entry in self.segment.blocks.starting(term) if facet == "url" else self._term(term):
                    mask[entry.rows.astype(np.intp)] = True
            case Compare(field, sign, value):
                rows, values = self.segment.numbers(field)
                mask[rows.compress(_COMPARISONS[sign](values, value)).astype(np.intp)] = True
            case _:
                mask |= self.mask(node)

    def _effort(self, node: Node) -> float:
        """Rare words go first, since they may leave nothing for the rest to do."""
        typed = node.parts[0] if isinstance(node, Or) and node.parts else node
        known = isinstance(typed, Words) and self._found.get(typed)
        return len(known[0]) if known else self.segment.size

    def _term(self, term: bytes) -> list[Entry]:
        if term not in self._entries:
            entry = self.segment.blocks.entry(term)
            self._entries[term] = [entry] if entry else []
            self.held += 3 * len(entry.rows) + 4_000 if entry else 0
        return self._entries[term]

    def _starting(self, form: Form) -> list[Entry]:
        others = [entry for term in form.other_ends for entry in self._term(term)]
        return self.segment.blocks.starting(form.tokens[-1]) + others

    def _of_form(self, form: Form, prefix: bool) -> Found:
        if form.stemmers.isdisjoint(self.segment.stemmers):
            return _NOTHING
        if len(form.tokens) > 1:
            rows, weights = self._phrase(form, prefix)
        else:
            rows, weights = self._any_of(self._starting(form) if prefix else self._term(form.tokens[0]), prefix)
        own = self._stemmed_so(rows, form) if len(rows) else None
        return (rows, weights) if own is None else (rows[own], weights[own])

    def _stemmed_so(self, rows: Array, form: Form) -> Mask | None:
        """Which of these sorted rows the form holds for; None for all."""
        if form.stemmers.issuperset(self.segment.stemmers):
            return None
        starts = [*rows.searchsorted(self.segment.stemmer_starts).tolist(), len(rows)]
        own = np.zeros(len(rows), np.bool_)
        for number, stemmer in enumerate(self.segment.stemmers):
            if stemmer in form.stemmers:
                own[starts[number] : starts[number + 1]] = True
        return own

    def _any_of(self, entries: Sequence[Entry], several_terms: bool) -> Found:
        """The sorted rows of any of them, each with its greatest weight."""
        if not entries:
            return _NOTHING
        if not several_terms:
            return entries[0].rows, entries[0].weights
        weights = np.zeros(self.segment.size, np.uint8)
        rows = np.concatenate([entry.rows for entry in entries], dtype=np.intp)
        np.maximum.at(weights, rows, np.concatenate([entry.weights for entry in entries]))
        rows = (weights > 0).nonzero()[0]
        return rows.astype(np.uint16), weights.take(rows)

    def _phrase(self, form: Form, prefix: bool) -> Found:
        """It weighs no more than its lightest word, and less if it is used only a few times."""
        pieces = []  # each with its offset in the phrase, its entries, and their rows and weights
        for offset, term in self._cover(form.tokens[: len(form.tokens) - prefix]):
            entries = self._term(term)
            if not entries:
                return _NOTHING
            pieces.append((offset, entries, *self._any_of(entries, False)))
        if prefix:
            entries = self._starting(form)
            pieces.append((len(form.tokens) - 1, entries, *self._any_of(entries, True)))
        pieces.sort(key=lambda piece: len(piece[2]))
        _, entries, rows, weights = pieces[0]
        for _, _, other_rows, other_weights in pieces[1:]:
            at, there = find(other_rows, rows)
            rows, weights = rows[there], np.minimum(weights[there], other_weights.take(at[there]))
        if not len(rows):
            return _NOTHING
        if len(pieces) == 1:
            counts, _ = self.segment.blocks.positions(entries[0])
        else:
            chosen, counts = self._in_a_row([(offset, entries) for offset, entries, _, _ in pieces], rows)
            rows, weights = rows.take(chosen), weights.take(chosen)
        return rows, weights - weights // (np.minimum(counts, 200).astype(np.uint8) + 3)

    def _cover(self, tokens: Sequence[bytes]) -> list[tuple[int, bytes]]:
        """Terms that make up a phrase, each with its offset: pairs where there are any, and else single tokens."""
        common = [token in self.segment.paired for token in tokens] + [False]
        cover, offset = [], 0
        while offset < len(tokens):
            if common[offset] and common[offset + 1]:
                cover.append((offset, pair_term(tokens[offset], tokens[offset + 1])))
                offset += 1
            elif common[offset] and common[offset - 1]:
                cover.append((offset - 1, pair_term(tokens[offset - 1], tokens[offset])))
            else:
                cover.append((offset, tokens[offset]))
            offset += 1
        return cover

    def _in_a_row(self, pieces: list[tuple[int, list[Entry]]], rows: Array) -> tuple[Array, Array]:
        """The indices of the rows in which each piece stands at its offset from one start, and how often."""
        indices, starts = np.arange(len(rows)), None
        for offset, entries in pieces:
            places = self._places_of_any(entries, rows.take(indices), indices) - offset
            starts = places if starts is None else starts[find(places, starts)[1]]
            firsts, counts = runs((starts + offset) >> 32)
            indices = (starts.take(firsts) + offset) >> 32
            if not len(indices):
                break
        return indices, counts

    def _places_of_any(self, entries: list[Entry], rows: Array, indices: Array) -> Array:
        if len(entries) == 1 and entries[0].end - entries[0].first == 1:
            return self._places(entries[0], entries[0].rows.searchsorted(rows), indices)
        index_of = np.full(self.segment.size, -1)
        index_of[rows] = indices
        parts = []
        for entry in entries:
            wanted = index_of.take(entry.rows)
            at = (wanted >= 0).nonzero()[0]
            if len(at):
                parts.append(self._places(entry, at, wanted.take(at)))
        return np.unique(np.concatenate(parts))

    def _places(self, entry: Entry, at: Array, indices: Array) -> Array:
        """The positions in some of an entry's rows, each plus its row's index << 32."""
        counts, positions = self.segment.blocks.positions(entry)
        sizes = counts.take(at)
        places: Array = np.repeat(indices << 32, sizes) + positions.take(spans(bounds_of(counts).take(at), sizes))
        return places
