"""A parsed query."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from zfse.model import Document
from zfse.search import text


class Words(Struct, frozen=True):
    """Tokens that must stand in a row: a word, a phrase, or a word such as `e-mail` that falls into several."""

    tokens: tuple[str, ...]  # stemmed as English
    typed: str
    quoted: bool = False
    prefix: bool = False  # the last token is the start of a word, and not stemmed
    title: bool = False
    site: str = ""  # it reads as this site's name, so that site's pages match too
    words: tuple[str, ...] = ()  # in lower case, with their accents, and not stemmed
    weight: float = 1.0  # less for another spelling of what was typed

    def stems(self, stemmer: str) -> tuple[str, ...]:
        """The tokens that a page must have if this is its stemmer."""
        if not self.words:  # a plugin made it from tokens
            return self.tokens
        whole = self.words[:-1] if self.prefix else self.words
        return (*(text.stem(word, stemmer) for word in whole), *self.words[len(whole) :])

    def spelled(self, words: Iterable[str], weight: float = 1.0) -> "Words":
        """The same kind of term, with other words."""
        term = replace(self, words=tuple(words), weight=weight)
        return replace(term, tokens=term.stems(text.ENGLISH))

    @property
    def plain(self) -> bool:
        return not (self.quoted or self.prefix or self.title)


class Filter(Struct, frozen=True):
    """The page has this value for a facet (see `facets.facets`). For "url", the value is a prefix."""

    facet: str
    value: str


class Compare(Struct, frozen=True):
    """The page has a number under this name (see `facets.numbers`), and it compares so with the value."""

    field: str
    operator: Literal["<", "<=", "=", "!=", ">=", ">"]
    value: float


class Not(Struct, frozen=True):
    part: "Node"


class And(Struct, frozen=True):
    """With no parts, it matches every page."""

    parts: tuple["Node", ...]


class Or(Struct, frozen=True):
    """With no parts, it matches no page."""

    parts: tuple["Node", ...]


Node = Words | Filter | Compare | Not | And | Or


class Query(Struct, frozen=True):
    text: str  # as typed
    root: Node
    like: Document | None = None  # the page that `similar:` names

    @property
    def terms(self) -> list[Words]:
        """The words and phrases that it looks for, without the negated ones."""
        return list(dict.fromkeys(sought(self.root)))

    @property
    def words(self) -> list[str]:
        """Those terms as typed, in lower case."""
        return [term.typed.lower() for term in self.terms]


def term_of(*words: str) -> Words:
    """A plain term of words that are folded already."""
    return Words((), " ".join(words)).spelled(words)


def all_of(parts: Iterable[Node]) -> Node:
    flat = tuple(dict.fromkeys(each for part in parts for each in conjuncts(part)))
    return flat[0] if len(flat) == 1 else And(flat)


def any_of(parts: Iterable[Node]) -> Node:
    flat = tuple(dict.fromkeys(each for part in parts for each in (part.parts if isinstance(part, Or) else [part])))
    return flat[0] if len(flat) == 1 else Or(flat)


def negated(node: Node) -> Node:
    return node.part if isinstance(node, Not) else Not(node)


def conjuncts(node: Node) -> tuple[Node, ...]:
    """The conditions that must all hold."""
    return node.parts if isinstance(node, And) else (node,)


def leaves(node: Node, positive: bool = True) -> Iterator[tuple[Words | Filter | Compare, bool]]:
    """Each word and filter, and whether it is wanted rather than ruled out."""
    if isinstance(node, Not):
        yield from leaves(node.part, not positive)
    elif isinstance(node, And | Or):
        for part in node.parts:
            yield from leaves(part, positive)
    else:
        yield node, positive


def sought(node: Node) -> list[Words]:
    return [leaf for leaf, positive in leaves(node) if positive and isinstance(leaf, Words)]
