"""What a segment knows of each of its pages besides their terms.

To give pages another number, add it to `facets.numbers`: filters, rankers and sorting then find it here.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from zfse.model import Document
from zfse.search import text
from zfse.search.fulltext.arrays import Array
from zfse.search.fulltext.kinds import Kinds
from zfse.search.pages import numbers_of

# Multiplying by one shuffles 31-bit ids, and by the other puts them back.
_SHUFFLE, _UNSHUFFLE, _ID_BITS = np.uint32(0x9E3779B1), np.uint32(0x0E8B2F51), np.uint32(0x7FFFFFFF)

Numbers = tuple[Array, Array]  # rows and their values; a row may have several, or none


class Columns(Struct):
    """The rows are sorted by stemmer, so that a stemmer's part of any postings is one slice."""

    stemmers: Array
    keys: Array
    kinds: Array
    lengths: Array  # positions
    numbers: dict[str, Numbers]


def columns_of(documents: Sequence[Document], lengths: Array, kinds: Kinds) -> Columns:
    numbers: defaultdict[str, tuple[list[int], list[float]]] = defaultdict(lambda: ([], []))
    for row, document in enumerate(documents):
        for name, value in numbers_of(document):
            rows, values = numbers[name]
            rows.append(row)
            values.append(value)
    pages = np.array([document.id for document in documents], np.uint32)
    inner = np.array([not document.home for document in documents], np.uint32)
    return Columns(
        np.array([text.stemmer_of(document.lang) for document in documents]),
        pages * _SHUFFLE & _ID_BITS | inner << 31,
        np.array([kinds.number_of(document) for document in documents]),
        lengths,
        {name: (np.array(rows), np.array(values, np.float64)) for name, (rows, values) in numbers.items()},
    )


def pages_of(keys: Array) -> Array:
    """A key holds a page's id, and orders equal scores: home pages first, and no gain from being crawled early."""
    pages: Array = keys * _UNSHUFFLE & _ID_BITS
    return pages


def merged_columns(parts: Sequence[Columns], live: Array) -> tuple[Columns, list[Array]]:
    """With what becomes of each part's rows; -1 for those that are not live."""
    stemmers, keys, kinds, lengths = (
        np.concatenate([getattr(part, name) for part in parts]) for name in ("stemmers", "keys", "kinds", "lengths")
    )
    kept = live.nonzero()[0]
    kept = kept[stemmers[kept].argsort(kind="stable")]
    places = np.full(len(live), -1, np.int64)
    places[kept] = np.arange(len(kept))
    new_rows = np.split(places, np.cumsum([len(part.keys) for part in parts[:-1]], dtype=np.int64))
    numbers = {}
    for name in {name for part in parts for name in part.numbers}:
        having = [
            (part.numbers[name], rows) for part, rows in zip(parts, new_rows, strict=True) if name in part.numbers
        ]
        rows = np.concatenate([mapping.take(old) for (old, _), mapping in having])
        values = np.concatenate([values for (_, values), _ in having])
        numbers[name] = rows[rows >= 0], values[rows >= 0]
    return Columns(stemmers[kept], keys[kept], kinds[kept], lengths[kept], numbers), new_rows
