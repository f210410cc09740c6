"""Parses what people type into a query tree."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from zfse.errors import UsageError
from zfse.search import text
from zfse.search.addresses import site_named
from zfse.search.facets import fold
from zfse.search.filters import QUOTES, read_filter
from zfse.search.letters import unaccented
from zfse.search.tree import Compare, Node, Or, Query, Words, all_of, any_of, leaves, negated

if TYPE_CHECKING:
    from lark import Token, Tree

MOST_CHARACTERS = 2_000
MOST_TOKENS = 250
MOST_COMPARISONS = 20


def parse(typed: str) -> Query:
    if len(typed) > MOST_CHARACTERS:
        raise UsageError(f"The query has {len(typed):,} characters. The limit is {MOST_CHARACTERS:,}.")
    if not typed.strip():
        raise UsageError("The query is empty. Give some words, or a filter such as tld:dev.")
    typed = typed.encode(errors="replace").decode()  # a shell can pass bytes that are not text
    root = _root(typed) or Or(())
    count = sum(len(leaf.tokens) if isinstance(leaf, Words) else 1 for leaf, _ in leaves(root))
    if sum(isinstance(leaf, Compare) for leaf, _ in leaves(root)) > MOST_COMPARISONS:
        raise UsageError(f"The query compares too many numbers. The limit is {MOST_COMPARISONS}.")
    if count > MOST_TOKENS:
        raise UsageError(f"The query has {count} words and filters. The limit is {MOST_TOKENS}.")
    return Query(typed, root)


def _root(typed: str) -> Node | None:
    # Building the parser takes longer than a search, and most queries are bare words.
    if all(word.isalnum() and word not in ("AND", "OR", "NOT") for word in typed.split()):
        terms = [term for word in typed.split() if (term := _words(word, quoted=False))]
        return all_of(terms) if terms else None
    from zfse.search.grammar import parser

    return _node(parser().parse(typed), title=False)


def _node(parsed: "Tree[Token] | Token", title: bool) -> Node | None:
    """None for what holds neither a word nor a filter."""
    if isinstance(parsed, str):
        return _leaf(parsed, title)
    parts = [part for child in parsed.children if (part := _node(child, title or parsed.data == "title"))]
    if not parts:
        return None
    if parsed.data == "negation":
        return negated(parts[0])
    return any_of(parts) if parsed.data == "any" else all_of(parts)


def _leaf(token: "Token", title: bool) -> Node | None:
    if token.type in ("WHERE", "FILTER"):
        name, _, value = token.partition(":")
        value = value.strip()
        return read_filter(name.casefold(), value.strip(QUOTES).strip() if value[:1] in QUOTES else value)
    term = _words(token.value, quoted=token.type == "PHRASE")
    return replace(term, title=True, site="") if term and title else term


def _words(typed: str, *, quoted: bool) -> Words | None:
    starred, site = typed.rstrip(QUOTES).endswith("*"), ""
    typed = spoken = typed.strip(f"{QUOTES}*")
    if not quoted and not starred and not typed.isalnum():
        site = site_named(typed)
        if site and ("://" in typed or "www." in typed[:5].lower()):
            spoken = site
    if not (found := text.accented_words(spoken)):
        return None
    prefix = starred and len(found[-1]) >= 3  # A* is an algorithm
    if prefix:
        found[-1] = unaccented(found[-1])
    return Words((), typed, quoted, prefix, site=fold(site)).spelled(found)
