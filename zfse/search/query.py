"""Parses what people type into a query tree."""

import re
from collections.abc import Iterator
from functools import cache

from lark import Lark, Token, Tree
from lark.lark import PostLex
from msgspec.structs import replace

from zfse.errors import UsageError
from zfse.names import ascii_name, without_www
from zfse.search import text
from zfse.search.facets import fold
from zfse.search.filters import FILTERS, QUOTES, read_filter
from zfse.search.tree import Compare, Node, Or, Query, Words, all_of, any_of, leaves, negated

MOST_CHARACTERS = 2_000
MOST_TOKENS = 250
MOST_COMPARISONS = 20
MOST_DEPTH = 20

_QUOTED = f"[{QUOTES}][^{QUOTES}]*[{QUOTES}]"
_BARE = rf"[^\s(){QUOTES}]"
_VALUE = rf"(?:{_QUOTED}|{_BARE}*)"
_GRAMMAR = rf"""
    all: any*
    ?any: both (_OR both)*
    ?both: unit (_AND unit)* -> all
    ?unit: _NOT unit -> negation
        | _TITLE unit -> title
        | _OPEN all _CLOSE
        | WHERE | FILTER | PHRASE | WORD

    WHERE.3: /where:\s*(?:{_QUOTED}|[\w.-]*\s*[<>=!≠≤≥]+\s*(?:[\d.]+\s+[km]i?b\b|'[^']*'|{_VALUE})|{_BARE}*)/i
    FILTER.2: /(?:{"|".join(FILTERS)}):(?!:)(?:\s+(?=[\w-]+(?:\.\w|:\/\/)))?{_VALUE}/i
    _TITLE.2: /(?:in)?title:(?!:)/i
    _AND.2: /(?:AND|&&)(?!{_BARE})/
    _OR.2: /(?:OR|\|\|?)(?!{_BARE})/
    _NOT.2: /NOT(?!{_BARE})|[-−](?=[^\s)−-])/
    _OPEN: "("
    _CLOSE: ")"
    PHRASE.1: /{_QUOTED}\*?/
    WORD: /{_BARE}+/
    %ignore /[\s{QUOTES}]/
"""
_OPERANDS = ("WHERE", "FILTER", "PHRASE", "WORD", "_OPEN")
_ADDRESS = r"[<\[]?(?:https?://\S+?|[\w-]+(?:\.[\w-]+)*\.[^\W\d][\w-]+(?:/\S*?)?)[>\].,]?"


def parse(typed: str) -> Query:
    if len(typed) > MOST_CHARACTERS:
        raise UsageError(f"The query has {len(typed):,} characters. The limit is {MOST_CHARACTERS:,}.")
    if not typed.strip():
        raise UsageError("The query is empty. Give some words, or a filter such as tld:dev.")
    typed = typed.encode(errors="replace").decode()  # a shell can pass bytes that are not text
    root = _node(_parser().parse(typed), title=False) or Or(())
    count = sum(len(leaf.tokens) if isinstance(leaf, Words) else 1 for leaf, _ in leaves(root))
    if sum(isinstance(leaf, Compare) for leaf, _ in leaves(root)) > MOST_COMPARISONS:
        raise UsageError(f"The query compares too many numbers. The limit is {MOST_COMPARISONS}.")
    if count > MOST_TOKENS:
        raise UsageError(f"The query has {count} words and filters. The limit is {MOST_TOKENS}.")
    return Query(typed, root)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="all", parser="lalr", lexer="basic", postlex=_Mender())


class _Mender(PostLex):
    """Makes any row of tokens grammatical: brackets are paired, and an operator with nothing to work on is a word."""

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        tokens, depth, run, previous = list(stream), 0, 0, "_OPEN"
        for token, following in zip(tokens, [*(token.type for token in tokens[1:]), "_CLOSE"], strict=False):
            dangling = following not in (*_OPERANDS, "_NOT", "_TITLE")
            if token.type == "_TITLE" and dangling:
                raise UsageError('The filter "title:" is malformed. Write it like title:word or title:"two words".')
            first = previous in ("_OPEN", "_AND", "_OR", "_NOT", "_TITLE")
            if token.type in ("_AND", "_OR") and (first or dangling) and len(tokens) > 1:
                continue
            if token.type in ("_AND", "_OR", "_NOT") and dangling:
                token = Token("WORD", token.value)
            if token.type == "_CLOSE" and not depth:
                continue
            depth += (token.type == "_OPEN") - (token.type == "_CLOSE")
            run = run + 1 if token.type in ("_NOT", "_TITLE") else 0
            if depth > MOST_DEPTH or run > 4:
                raise UsageError(f"The query is nested too deeply. The limit is {MOST_DEPTH} levels of brackets.")
            previous = token.type
            yield token
        yield from [Token("_CLOSE", ")")] * depth


def _node(parsed: Tree[Token] | Token, title: bool) -> Node | None:
    """None for what holds neither a word nor a filter."""
    if isinstance(parsed, Token):
        return _leaf(parsed, title)
    parts = [part for child in parsed.children if (part := _node(child, title or parsed.data == "title"))]
    if not parts:
        return None
    if parsed.data == "negation":
        return negated(parts[0])
    return any_of(parts) if parsed.data == "any" else all_of(parts)


def _leaf(token: Token, title: bool) -> Node | None:
    if token.type in ("WHERE", "FILTER"):
        name, _, value = token.partition(":")
        value = value.strip()
        return read_filter(name.casefold(), value.strip(QUOTES).strip() if value[:1] in QUOTES else value)
    term = _words(token.value, quoted=token.type == "PHRASE")
    return replace(term, title=True, site="") if term and title else term


def _words(typed: str, *, quoted: bool) -> Words | None:
    starred, site = typed.rstrip(QUOTES).endswith("*"), ""
    typed = spoken = typed.strip(f"{QUOTES}*")
    if not quoted and not starred and re.fullmatch(_ADDRESS, typed, re.I):
        site = without_www(ascii_name(typed.strip("<>[].,")) or "")
        if site and ("://" in typed or typed.lower().startswith("www.")):
            spoken = site
    if not (found := text.words(spoken)):
        return None
    prefix = starred and len(found[-1]) >= 3  # A* is an algorithm
    tokens = (*map(text.stem, found[:-1]), found[-1] if prefix else text.stem(found[-1]))
    return Words(tokens, typed, quoted, prefix, site=fold(site))
