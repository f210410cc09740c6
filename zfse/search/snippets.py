"""Shows why a page was found: a passage of it, with the query's terms highlighted."""

import re
from functools import lru_cache

from zfse import quoting
from zfse.model import Document
from zfse.search import text
from zfse.search.passages import Passage, Seeker
from zfse.search.tree import Query

_LENGTH = 200
_LINE_BREAK = re.compile(r"\n(?<![.!?:…。\n]\n)")

Pieces = list[tuple[str, bool]]

_seeker = lru_cache(maxsize=64)(Seeker)  # The results of a search share one.


def snippet(document: Document, query: Query) -> Pieces:
    """From the description, unless the main content shows more of the terms."""
    seeker = _seeker(query.root, text.stemmer_of(document.lang))
    length = min(document.max_snippet or _LENGTH, _LENGTH)
    source = quoting.quotable(document, document.description)
    best = seeker.passage(source, length, respelled=False)
    if best.terms < seeker.terms or not source:
        body = quoting.quotable(document, _body(document))
        found = seeker.passage(body, length)
        if found.terms > best.terms:
            source, best = body, found
        elif best.terms < seeker.terms:
            best = seeker.passage(source, length)
        source = source or quoting.quotable(document, document.summary) or body
    return _within_limit(document, _pieces(source, best, length))


def marked(line: str, query: Query, lang: str = "") -> Pieces:
    """All of a short text such as a title, with the query's terms highlighted."""
    passage = _seeker(query.root, text.stemmer_of(lang)).passage(line, len(line))
    return _pieces(line, passage, len(line))


def _body(document: Document) -> str:
    """The main content, without a first heading that only repeats the title above the snippet."""
    content = document.content
    end = content.find("\n")
    return content[end + 1 :] if end > 0 and content[:end] in document.title else content


def _pieces(source: str, passage: Passage, length: int) -> Pieces:
    start, spans = passage.start, passage.spans
    last_mark = max((end for _, end in spans), default=start)
    end = max(start + length, last_mark)
    if end < len(source):
        space = source.rfind(" ", max(end - 30, last_mark), end + 1)
        end = space if space > start else end
    pieces, at, lead = [], start, f"{quoting.ELLIPSIS} " if start else ""
    for first, last in spans:
        if last > at:
            pieces += [(lead + source[at:first], False), (source[max(at, first) : last], True)]
            at, lead = last, ""
    pieces.append((lead + source[at:end] + (f" {quoting.ELLIPSIS}" if end < len(source) else ""), False))
    return [(_one_line(piece), highlighted) for piece, highlighted in pieces if piece]


def _one_line(piece: str) -> str:
    """A dot parts blocks that no punctuation does, such as a heading and its paragraph."""
    if piece.isprintable():
        return piece
    return re.sub(r"\s+", " ", _LINE_BREAK.sub(" · ", piece))


def _within_limit(document: Document, pieces: Pieces) -> Pieces:
    """Ellipses and dots count towards the page's own limit too."""
    if not document.max_snippet:
        return pieces
    rest = quoting.shortened(document, "".join(piece for piece, _ in pieces))
    kept = []
    for piece, highlighted in pieces:
        if rest:
            kept.append((rest[: len(piece)], highlighted))
            rest = rest[len(piece) :]
    return kept
