"""Adds the other ways in which pages spell a query's words: joined, split, or without accents."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from msgspec.structs import replace

from zfse.search import text
from zfse.search.letters import is_unspaced, unaccented
from zfse.search.tree import And, Node, Not, Or, Words, any_of

WEIGHT = 0.4  # of another spelling, where the one that was typed has 1
_LONGEST_WORD = 24
# Any other two letters stand on many pages by chance, as do these endings.
_SHORT_PARTS = frozenset(["co", "ex", "fi", "go", "hi", "id", "ox", "tv", "up", "wi"])
_ENDINGS = frozenset(["ers", "est", "ies", "ing", "ings", "ion", "ions", "ity", "ted", "ter", "tion", "tions"])
_MOST_TERMS = 12  # a longer query is a pasted passage, and spelled as its source is
_THOUSANDS = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")

Known = Callable[[str], bool]
Spelling = tuple[str, ...]


def respelled(root: Node, known: Known = lambda _: True) -> Node:
    """The tree with each term in an `Or` with its other spellings.

    `known` says whether any page has a word (as `text.stem` takes it). It only spares looking for what is not there.
    """
    match root:
        case Words():
            return any_of([root, *_others(root, known)])
        case Not(part):
            return Not(respelled(part, known))
        case Or(parts):
            return any_of(respelled(part, known) for part in parts)
        case And(parts) if sum(isinstance(part, Words) for part in parts) <= _MOST_TERMS:
            choices = {part: [respelled(part, known)] for part in parts}
            for left, right in pairwise(parts):
                compounds = _compounds(left, right, known)
                choices[left] += compounds  # "seahorse" stands for both `sea` and `horse`
                choices[right] += compounds
            return And(tuple(map(any_of, choices.values())))
    return root


def _others(term: Words, known: Known) -> list[Words]:
    plain = tuple(map(unaccented, term.words))
    spellings = [plain]
    if not (term.quoted or term.prefix):
        spellings += _joined(term)
        if len(term.words) == 1:
            spellings += _split(term.words[0])
    return _terms([each for each in spellings if each != term.words], term, known)


def _compounds(left: Node, right: Node, known: Known) -> list[Words]:
    if not (isinstance(left, Words) and isinstance(right, Words) and left.plain and right.plain):
        return []
    if len(left.words) != 1 or len(right.words) != 1 or not _may_join(left.words[0], right.words[0]):
        return []
    return _terms([(left.words[0] + right.words[0],)], left, known)


def _terms(spellings: list[Spelling], like: Words, known: Known) -> list[Words]:
    found = []
    for words in dict.fromkeys(spellings):
        whole = words[:-1] if like.prefix else words
        # The longest word is the likeliest to be unknown.
        if all(map(known, sorted(whole, key=len, reverse=True))):
            found.append(replace(like, site="").spelled(words, WEIGHT))
    return found


def _joined(term: Words) -> Iterator[Spelling]:
    """The term as one word, which a page may write so or with punctuation in it."""
    (first, forms), *rest = text.spellings(term.typed)
    if len(rest) + 1 != len(term.words):  # a URL, of which only the host's words count
        return
    if not rest and len(first) > 1:
        yield (text.JOINED + unaccented(first),)
    for form in forms:
        if form.startswith("".join(term.words)) and text.stem(form) != term.tokens[0]:
            yield (form,)


def _split(word: str) -> Iterator[Spelling]:
    if len(word) > _LONGEST_WORD or not word.isalnum():
        return
    parts = _THOUSANDS.split(word) if word.isdigit() else re.findall(r"\d+|\D+", word)
    if len(parts) > 1:
        yield tuple(parts)
    elif not word.isdigit() and word not in text.STOP_WORDS:
        for cut in range(2, len(word) - 1):
            if _stands_alone(word[:cut]) and _stands_alone(word[cut:]) and word[cut:] not in _ENDINGS:
                yield word[:cut], word[cut:]


def _stands_alone(part: str) -> bool:
    """A therapist is not "the rapist", nor a stone "st one"."""
    return part in _SHORT_PARTS or (len(part) > 2 and part not in text.STOP_WORDS)


def _may_join(left: str, right: str) -> bool:
    if left in text.STOP_WORDS or is_unspaced(left) or is_unspaced(right):
        return False
    if left[-1].isdigit() and right[0].isdigit():
        return len(right) == 3 and right.isdigit()
    # `log in` may be "login", but `car s` is not "cars", and `plan a` is not "plana".
    return len(right) > 1 or right.isdigit()
