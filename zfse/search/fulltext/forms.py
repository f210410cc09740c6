"""The tokens that a term of a query stands for, by the stemmer of the page."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import Struct

from zfse.search import text
from zfse.search.fulltext.postings import TITLE
from zfse.search.fulltext.vocabulary import Vocabulary
from zfse.search.tree import Words


class Form(Struct):
    """A term as some stemmers have it."""

    tokens: tuple[bytes, ...]
    stemmers: set[str]
    prefix: bool  # the last token is the start of a word
    other_ends: list[bytes]  # the stems that it stands for, though they do not start with it


class Forms:
    """Stems each of a search's terms once for all segments. Most stemmers agree on most words."""

    def __init__(self, stemmers: set[str], vocabulary: Vocabulary) -> None:
        self._stemmers, self._vocabulary = stemmers, vocabulary
        self._has = text.Memo(vocabulary.has, 10_000).__getitem__
        self.of: Callable[[Words], list[Form]] = text.Memo(self._of, 10_000).__getitem__

    def known(self, word: str) -> bool:
        return any(self._has(text.stem(word, stemmer)) for stemmer in self._stemmers)

    def _of(self, term: Words) -> list[Form]:
        groups = defaultdict(set)
        for stemmer in self._stemmers:
            groups[term.stems(stemmer)].add(stemmer)
        mark = TITLE if term.title else b""
        others = [mark + stem.encode() for stem in self._vocabulary.other_stems(term.tokens[-1])] if term.prefix else []
        return [
            Form(tuple(mark + token.encode() for token in tokens), stemmers, term.prefix, others)
            for tokens, stemmers in groups.items()
            if len(groups) == 1 or all(map(self._has, tokens[: len(tokens) - term.prefix]))
        ]
