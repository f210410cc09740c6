"""The grammar of queries. A space binds loosest, so a filter at the end holds for all that comes before it."""

from collections.abc import Iterator
from functools import cache

from lark import Lark, Token
from lark.lark import PostLex

from zfse.errors import UsageError
from zfse.search.filters import FILTERS, QUOTES

MOST_DEPTH = 20

_QUOTED = f"[{QUOTES}][^{QUOTES}]*[{QUOTES}]"
_BARE = rf"[^\s(){QUOTES}]"
# Round brackets that close again within a path belong to it, as in /wiki/Go_(game).
_URL = rf"[<\[]?(?:[a-zA-Z]+:\/\/)?[\w-]+\.[\w.:-]+\/(?:{_BARE}|\({_BARE}*\))*"
_VALUE = rf"(?:{_QUOTED}|{_URL}|{_BARE}*)"
_GRAMMAR = rf"""
    all: any*
    ?any: both (_OR both)*
    ?both: unit (_AND unit)* -> all
    ?unit: _NOT unit -> negation
        | _TITLE unit -> title
        | _OPEN all _CLOSE
        | WHERE | FILTER | PHRASE | WORD

    WHERE.3: /where:\s*(?:{_QUOTED}|[\w.-]*\s*[<>=!≠≤≥]+\s*(?:[\d.]+\s+[km]i?b\b|'[^']*'|{_VALUE})|{_BARE}*)/i
    FILTER.2: /(?a:{"|".join(FILTERS)}):(?!:)(?:\s+(?=[\w-]+(?:\.\w|:\/\/)))?{_VALUE}/i
    _TITLE.2: /(?:in)?title:(?!:)/i
    _AND.2: /(?:AND|&&)(?!{_BARE})/
    _OR.2: /(?:OR|\|\|?)(?!{_BARE})/
    _NOT.2: /NOT(?!{_BARE})|[-−](?=[^\s)−-])/
    _OPEN: "("
    _CLOSE: ")"
    PHRASE.1: /{_QUOTED}\*?/
    WORD: /{_URL}|{_BARE}+/
    %ignore /[\s{QUOTES}]/
"""
_OPERANDS = ("WHERE", "FILTER", "PHRASE", "WORD", "_OPEN")


@cache
def parser() -> Lark:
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
