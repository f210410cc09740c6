"""How a page is laid out in the FTS5 table.

Everything that a query can ask is a token, so that any query is one MATCH:

    game          a word, in the column where it stands
    ~game         again, if it is in the name, title, description or anchors
    ^game         again, if it is in the name or title
    :lang:en      a facet
    #js#c0b       the first digits of a number's sortable form

A common word has far fewer `^` and `~` entries than plain ones, which lets a search start among its best pages.
"""

import re
import struct
from functools import lru_cache
from string import punctuation

from zfse.model import Document
from zfse.search import facets, text
from zfse.search.compounds import name_words

# Each column with its weight in BM25.
COLUMNS = {"name": 2.0, "title": 3.0, "description": 2.0, "anchors": 1.5, "text": 1.0, "copies": 3.0, "tags": 0.0}
# The text arrives as tokens, so FTS5 has only to split it at spaces.
TOKENIZER = "ascii tokenchars '" + re.sub("['\"]", "", punctuation) + "'"
HEADLINE, HEAD = "^", "~"
EVERY_PAGE = ":"
DIGITS = (1, 2, 3, 4, 16)  # the lengths at which a number's sortable form is indexed

# Multiplying by one shuffles 32-bit ids, and by the other puts them back.
_SHUFFLE, _UNSHUFFLE, _ID_MASK = 0x9E3779B1, 0x0E8B2F51, 0xFFFFFFFF

_UNSAFE = re.compile(r"[\x00- \"'%\x7f]")


def columns(document: Document, tokenise: text.Tokeniser) -> list[str]:
    d = document
    name, title, description, anchors = map(tokenise, (name_words(d.site), d.title, d.description, d.anchors))
    copies = f"{_marked(HEADLINE, name, title)} {_marked(HEAD, name, title, description, anchors)}"
    tags = [EVERY_PAGE, *(tag(facet, value) for facet in facets.NAMES for value in sorted(facets.facet(d, facet)))]
    tags += [_number_tags(field, value) for field, value in facets.numbers(d)]
    return [name, title, description, anchors, tokenise(d.text), copies, " ".join(tags)]


def rowid(document: Document) -> int:
    """FTS5 yields matches by rowid, and a search reads only the first of very many.

    So the order is by length of title, since BM25 likes a word best in a short one, and then shuffled, so that
    what was crawled first has no advantage.
    """
    length = min(len(document.title) // 12, 7) if document.title else 7
    return length << 32 | document.id * _SHUFFLE & _ID_MASK


def page_id(rowid: int) -> int:
    return rowid * _UNSHUFFLE & _ID_MASK


def length(sizes: bytes) -> int:
    """A row's count of tokens, from the varints that FTS5 keeps for its columns."""
    total = high = 0
    for byte in sizes:
        if byte < 128:
            total, high = total + high + byte, 0
        else:
            high = (high + byte - 128) << 7
    return total


def tag(facet: str, value: str) -> str:
    return f":{facet}:{_safe(value)}"


def number_tag(field: str, digits: str) -> str:
    return f"#{_safe(field)}#{digits}"


def sortable(value: float) -> str:
    """Sixteen hex digits that sort as the numbers do."""
    (bits,) = struct.unpack(">q", struct.pack(">d", value + 0.0))  # adding zero turns -0.0 into 0.0
    return f"{~bits if bits < 0 else bits | 1 << 63:016x}"


@lru_cache(maxsize=4_096)
def _number_tags(field: str, value: float) -> str:
    start, digits = number_tag(field, ""), sortable(value)
    return " ".join([start + digits[:length] for length in DIGITS])


def _marked(mark: str, *fields: str) -> str:
    """A lone mark stands between the fields, so that no phrase runs from one into the next."""
    return f" {mark} ".join([mark + f" {mark}".join(field.split()) for field in fields if field])


def _safe(value: str) -> str:
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02x}", value)
