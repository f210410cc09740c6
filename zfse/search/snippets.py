"""Picks the passage of a page that shows best why it was found."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from zfse.model import Document
from zfse.search import text
from zfse.search.tree import Query, Words

_LENGTH = 200
_LEAD = 50  # characters before the first highlight
_MOST_SPANS, _MOST_TRIES = 20, 500  # for one term

Span = tuple[int, int, int]  # where a term starts and ends, and which term it is

_tokens: text.Memo[str, list[str]] = text.Memo(text.tokens, 30_000)


def snippet(document: Document, query: Query) -> list[tuple[str, bool]]:
    if document.nosnippet:
        return []
    terms = [term for term in query.terms if term.prefix or not text.STOP_TOKENS.issuperset(term.tokens)] or query.terms
    source = document.description
    start, spans = _passage(source, terms)
    if _distinct(spans) < len(terms):
        other = _passage(body := _body(document), terms)
        if _distinct(other[1]) > _distinct(spans):
            source, (start, spans) = body, other
    return _pieces(source or document.summary or _body(document), start, spans)


def _body(document: Document) -> str:
    """The text, without a first heading that only repeats the title above the snippet."""
    heading, _, rest = document.text.partition("\n")
    return rest if rest and heading in document.title else document.text


def _distinct(spans: list[Span]) -> int:
    return len({term for _, _, term in spans})


def _passage(source: str, terms: list[Words]) -> tuple[int, list[Span]]:
    """Where the passage with the most terms starts, and the terms in it."""
    spans = sorted(_spans(source, terms)) if source else []
    reach = _LENGTH - _LEAD
    windows = [[s for s in spans[n : n + 20] if s[1] <= first[0] + reach] or [first] for n, first in enumerate(spans)]
    if not windows:
        return 0, []
    best = max(windows, key=_distinct)
    start = 0
    if best[-1][1] > _LENGTH:
        start = max(best[0][0] - _LEAD, 0)
        start = source.rfind("\n", start, best[0][0]) + 1 or source.find(" ", start, best[0][0]) + 1 or start
    end = max(start + _LENGTH, best[-1][1])
    return start, [span for span in spans if start <= span[0] and span[1] <= end]


def _spans(source: str, terms: list[Words]) -> list[Span]:
    spans: list[Span] = []
    folded = text.folded_in_place(source)
    for number, term in enumerate(terms):
        # Stemming changes only the end of a word, so its start is a cheap way to the places worth reading.
        first = term.tokens[0]
        clue = "net" if first == "dotnet" else first[: max(len(first) - 2, 2)].rstrip("+#")
        found = (_term_at(source, folded, at, term) for at in islice(_places(clue, folded), _MOST_TRIES))
        spans += [(*span, number) for span in islice(filter(None, found), _MOST_SPANS)]
    return spans


def _places(clue: str, folded: str) -> Iterator[int]:
    at = -1
    while (at := folded.find(clue, at + 1)) >= 0:
        yield at


def _term_at(source: str, folded: str, at: int, term: Words) -> tuple[int, int] | None:
    before = folded[at - 1 : at]
    if before.isalnum() and not (text.is_unspaced(before) or text.is_unspaced(folded[at])):
        return None
    start = at - (before == "." and term.tokens[0] == "dotnet")
    found: list[str] = []
    for word in _word().finditer(source, start):
        found += _tokens[word[0]]
        count = len(term.tokens)
        if tuple(found[: count - 1]) != term.tokens[: min(len(found), count - 1)]:
            break
        if len(found) >= count:
            last = term.tokens[-1]
            starts = term.prefix and any(whole.startswith(last) for whole in text.words(word[0]))
            return (start, word.end()) if starts or found[count - 1] == last else None
    return None


@cache
def _word() -> re.Pattern[str]:
    letter = rf"[^\s!-/:-@\[-`{{-¬®-¿\u2010-\u206f\u3000-\u3004\uff01-\uff0f{text.UNSPACED}]"
    return re.compile(rf"(?i:\.net\b|[a-z](?:\+\+|#))|{letter}+(?:['’](?i:s|t|d|m|re|ve|ll)\b)?|[^\s!-~]")


def _pieces(source: str, start: int, spans: list[Span]) -> list[tuple[str, bool]]:
    end = max([start + _LENGTH, *(span[1] for span in spans)])
    if end < len(source) and (space := source.rfind(" ", max([end - 30, *(span[1] for span in spans)]), end + 1)) > 0:
        end = space
    pieces, at, lead = [], start, "… " if start else ""
    for first, last, _ in spans:
        if last > at:
            pieces += [(lead + source[at:first], False), (source[max(at, first) : last], True)]
            at, lead = last, ""
    pieces.append((lead + source[at:end] + (" …" if end < len(source) else ""), False))
    return [(_one_line(piece), highlighted) for piece, highlighted in pieces if piece]


def _one_line(piece: str) -> str:
    """A dot parts blocks that no punctuation does, such as a heading and its paragraph."""
    return re.sub(r"\s+", " ", re.sub(r"(?<![.!?:…。\n])\n", " · ", piece))
