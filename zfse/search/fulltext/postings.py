"""Which rows of a segment have a term, how much it weighs there, and where it stands."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from zfse.search.fulltext.arrays import Array, bounds_of, spans

# A term is a token, or one of these marks and what follows it. No token starts with a mark.
TITLE = b"^"  # a token once more, if it is in the title
FACET = b":"  # :lang:en
PAIR = b"\xff"  # two common tokens in a row; these sort after all else
END = b"\xff\xff"  # follows any term, and whatever starts with the bytes that it is appended to


def facet_term(facet: str, value: str) -> bytes:
    return FACET + f"{facet}:{value}".encode(errors="replace")


def pair_term(first: bytes, second: bytes) -> bytes:
    return PAIR + first + b" " + second


class Postings(Struct):
    """Those of several terms, one term after another, and each term's by row."""

    terms: list[bytes]  # sorted
    sizes: Array  # for each term, its number of rows
    rows: Array
    weights: Array  # for each row, in 1..255
    counts: Array  # for each row, its number of positions
    positions: Array

    def split(self, term: bytes) -> tuple["Postings", "Postings"]:
        """Those before a term, and the rest."""
        t = bisect_left(self.terms, term)
        r = int(self.sizes[:t].sum())
        p = int(self.counts[:r].sum())
        return (
            Postings(
                self.terms[:t], self.sizes[:t], self.rows[:r], self.weights[:r], self.counts[:r], self.positions[:p]
            ),
            Postings(
                self.terms[t:], self.sizes[t:], self.rows[r:], self.weights[r:], self.counts[r:], self.positions[p:]
            ),
        )


def joined(parts: Sequence[Postings]) -> Postings:
    """One after another."""
    terms = list(chain.from_iterable(part.terms for part in parts))
    arrays = [[getattr(part, name) for part in parts] for name in Postings.__struct_fields__[1:]]
    return Postings(terms, *(np.concatenate(each or [np.zeros(0, np.uint8)]) for each in arrays))


def merged(parts: Sequence[Postings], new_rows: Sequence[Array]) -> Postings:
    """The postings of several segments as one's. `new_rows` says what becomes of each one's rows; -1 drops it."""
    whole = joined(parts)
    terms = list(dict.fromkeys(sorted(whole.terms)))
    number_of = dict(zip(terms, range(len(terms)), strict=True))
    numbers = np.fromiter(map(number_of.__getitem__, whole.terms), np.int64, len(whole.terms))
    rows = np.concatenate([mapping.take(part.rows) for part, mapping in zip(parts, new_rows, strict=True)])
    keys = np.repeat(numbers << 32, whole.sizes) | rows  # -1 for what is dropped, which so comes first
    order = keys.argsort(kind="stable")[np.count_nonzero(rows < 0) :]
    keys, counts = keys.take(order), whole.counts.take(order)
    positions = whole.positions.take(spans(bounds_of(whole.counts).take(order), counts))
    sizes = np.bincount(keys >> 32, minlength=len(terms))
    if not sizes.all():
        terms = [terms[number] for number in sizes.nonzero()[0].tolist()]
    return Postings(terms, sizes[sizes > 0], keys.astype(np.uint32), whole.weights.take(order), counts, positions)
