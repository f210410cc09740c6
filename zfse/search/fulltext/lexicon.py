"""Turns text into terms. Each chunk of text gets a number at the speed of a dict, and new ones are analysed in bulk."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress, count, islice, repeat
from operator import ne

import numpy as np

from zfse.search import text
from zfse.search.fulltext.arrays import Array, bounds_of, spans
from zfse.search.fulltext.vocabulary import Vocabulary

_MOST_REMEMBERED = 250_000  # tokens, at about 170 bytes each
_AS_IT_IS = ("", b"")  # the table of terms that need no analysis


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._start()

    def of_text(self, source: str, stemmer: str, mark: bytes = b"") -> Iterator[int]:
        return map(self._tables[stemmer, mark].__getitem__, text.chunks(source))

    def of_terms(self, terms: Iterable[bytes]) -> Iterator[int]:
        return map(self._tables[_AS_IT_IS].__getitem__, terms)

    def expanded(self, chunks: Array) -> tuple[list[bytes], Array, Array, Array]:
        """What some numbered chunks say. It ends a batch: the numbers given so far may lose their meaning.

        Gives the distinct terms in order; for each token, its term's place among them and whether it takes a position
        of its own; and for each chunk, its number of tokens.
        """
        self._learn()
        sizes = self._sizes.take(chunks)
        tokens = spans(self._firsts.take(chunks), sizes)
        terms, places = self._sorted(tokens)
        found = terms, places.take(tokens), self._advances.take(tokens), sizes
        if len(self._tokens) > _MOST_REMEMBERED:
            self._start()
        return found

    def _start(self) -> None:
        numbers = count()
        # By stemmer and mark, the number of each chunk.
        self._tables: defaultdict[tuple[str, bytes], dict[bytes, int]] = defaultdict(
            lambda: defaultdict(numbers.__next__)
        )
        self._learned: defaultdict[tuple[str, bytes], int] = defaultdict(int)
        # For each chunk, where its tokens are:
        self._firsts, self._sizes = np.zeros(0, np.int32), np.zeros(0, np.int32)
        # For each token:
        self._tokens: list[bytes] = []
        self._advances, self._heads = np.zeros(0, np.bool_), np.zeros(0, np.uint64)

    def _learn(self) -> None:
        total = sum(map(len, self._tables.values()))
        self._firsts, self._sizes = np.resize(self._firsts, total), np.resize(self._sizes, total)
        tokens: list[bytes] = []
        advances: list[bool] = []
        for kind, table in self._tables.items():
            fresh = len(table) - self._learned[kind]
            self._learned[kind] = len(table)
            chunks = list(islice(reversed(table), fresh))
            numbers = np.fromiter(reversed(table.values()), np.intp, fresh)
            start = len(self._tokens) + len(tokens)
            order, sizes = self._analyse(chunks, *kind, tokens, advances)
            self._sizes[numbers[order]] = sizes
            self._firsts[numbers[order]] = start + bounds_of(sizes)[:-1]
        self._tokens += tokens
        self._advances = np.concatenate([self._advances, np.array(advances, np.bool_)])
        self._heads = np.concatenate([self._heads, np.array(tokens, "S8").view(">u8")])

    def _analyse(
        self, chunks: list[bytes], stemmer: str, mark: bytes, tokens: list[bytes], advances: list[bool]
    ) -> tuple[Array, Array]:
        """Appends the chunks' tokens. Gives the order in which it took the chunks, and how many tokens each has."""
        sizes = np.ones(len(chunks), np.int32)
        if not stemmer:
            tokens += chunks
            advances += repeat(True, len(chunks))
            return np.arange(len(chunks)), sizes
        plain = np.fromiter(map(bytes.isalnum, chunks), np.bool_, len(chunks))  # one word, and most are
        words = list(map(bytes.decode, compress(chunks, plain.tolist())))
        stems = list(map(text.stem, words, repeat(stemmer)))
        found = stems.copy()
        advances += repeat(True, len(words))
        for place, chunk in enumerate(compress(chunks, (~plain).tolist()), len(words)):
            own = [(token, not n) for position in text.analyse(chunk, stemmer) for n, token in enumerate(position)]
            sizes[place] = len(own)
            found += [token for token, _ in own]
            advances += [first for _, first in own]
            words += text.words(chunk.decode())
        encoded = map(str.encode, found)
        tokens += map(mark.__add__, encoded) if mark else encoded
        if not mark:
            stems += map(text.stem, words[len(stems) :], repeat(stemmer))
            self._vocabulary.add(words, stems, found)
        return (~plain).argsort(kind="stable"), sizes

    def _sorted(self, tokens: Array) -> tuple[list[bytes], Array]:
        """The distinct terms among these tokens in order, and for each known token its term's place."""
        is_used = np.zeros(len(self._tokens), np.bool_)
        is_used[tokens] = True
        used = is_used.nonzero()[0]
        used = used.take(self._heads.take(used).argsort())  # by their first bytes, which leaves Python little to do
        terms = list(map(self._tokens.__getitem__, used.tolist()))
        order = sorted(range(len(terms)), key=terms.__getitem__)
        terms = list(map(terms.__getitem__, order))
        differs = [True, *map(ne, terms, terms[1:])]
        places = np.zeros(len(self._tokens), np.uint32)
        places[used.take(order)] = np.cumsum(differs) - 1
        return list(compress(terms, differs)), places
