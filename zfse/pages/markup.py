"""Parses HTML in bounded time.

The parsing algorithm is quadratic in the depth of nesting, in the attributes of one tag, and in the formatting
elements that are left open, which it opens again in each later block. It cannot be interrupted. So a few cheap bounds
clear nearly every page, and the rest are first rewritten into markup that shows the same text.
"""

import re
from collections import Counter
from itertools import product

from ahocorasick_rs import BytesAhoCorasick, Implementation
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from zfse.pages.flattening import ATTRIBUTE, FORMATTING, VALUE, flattened

MAX_BYTES = 2 << 20

_HARMLESS_BYTES = 2_500
_HARMLESS_TAGS = 10_000
_HARMLESS_COPIES = 400_000  # of elements and attributes
_BYTES_PER_COPY = 150  # of an attribute's value
_MAX_ALIKE = 3  # The parser opens no more equal elements again.
_SHORT_TAG = 400
_QUOTE, _APOSTROPHE, _TAG_END, _OPENS_VALUE = ord('"'), ord("'"), ord(">"), b"= \t\n\f\r"
_HARMLESS_CROWDING = 600_000_000  # the bytes of a page times those of its tags

# Here a "<" starts an attribute, which bounds how many searches can run over the same text.
_COUNTED = rb"(?:[\s/]*+[^\s/>][^\s/<>=]*+%b)" % VALUE
_CROWDED = re.compile(rb"<[a-zA-Z][^\s/<>]*+%b{600}" % _COUNTED)
# Formatting that is not closed at once; and <html> and <body>, whose repeats pile their attributes on one element.
_LEFT_OPEN = re.compile(
    rb"<((?i:%b|html|body))(?=[\s/>])(%b{0,50}+)[\s/]*+(?:>[^<]*+(</\1>)?|\Z|(.))" % (b"|".join(FORMATTING), _COUNTED),
    re.S,
)
# Finds where those tags may start in a third of the pattern's time: each name's first letters, in every case.
_find_left_open = BytesAhoCorasick(
    {
        bytes([ord("<"), *letters])
        for name in (*FORMATTING, b"html", b"body")
        for start in [(name + bytes([end]))[:3] for end in b" \t\n\f\r/>"]
        for letters in product(*zip(start, start.upper(), strict=True))
    },
    implementation=Implementation.DFA,
).find_matches_as_indexes


def parse(markup: bytes) -> LexborHTMLParser:
    """The tree of UTF-8 markup."""
    markup = markup[:MAX_BYTES]
    if not _is_harmless(markup):
        markup = flattened(markup)
    # With events on, each <option> makes the parser look at all those before it.
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _is_harmless(markup: bytes) -> bool:
    if len(markup) <= _HARMLESS_BYTES:
        return True
    tags = markup.count(b"<")
    if tags > _HARMLESS_TAGS or _has_crowded_tag(markup):
        return False
    return _copied(markup) * tags <= _HARMLESS_COPIES


def _copied(markup: bytes) -> int:
    """At most how many elements and attributes the parser may have to copy for one tag."""
    link, left_open = 0, []
    for _, start, _ in _find_left_open(markup):
        tag = markup[start : markup.find(_TAG_END, start, start + _SHORT_TAG) + 1]
        # A link ends the one before it, so only a long one matters. This ">" cannot stand in quotes.
        if tag[1:3] == b"a " and tag[-2] == _QUOTE and tag[-3] not in _OPENS_VALUE and _APOSTROPHE not in tag:
            continue
        match = _LEFT_OPEN.match(markup, start)
        if not match:
            continue
        name, attributes, closed, too_many = match.groups()
        if too_many:
            return _HARMLESS_COPIES
        if name in b"aA":
            link = max(link, len(attributes) // _BYTES_PER_COPY)
        elif not closed or name.lower() in (b"html", b"body"):
            left_open.append((name, attributes))
    return link + sum([min(count, _MAX_ALIKE) * _copies(tag[1]) for tag, count in Counter(left_open).items()])


def _copies(attributes: bytes) -> int:
    return 1 + len(ATTRIBUTE.findall(attributes)) + len(attributes) // _BYTES_PER_COPY


def _has_crowded_tag(markup: bytes) -> bool:
    """Looks only into long stretches in which no tag is seen to end."""
    # A tag's cost grows with the square of its length, and a smaller page has room for fewer tags.
    start, stride = 0, max(_HARMLESS_CROWDING // len(markup), 2_048)
    for position in range(stride, len(markup), stride):
        end = markup.find(b">", position, position + stride // 2)
        if end >= 0 and not _may_be_quoted(markup, start, end):
            if end - start > 2 * stride and _CROWDED.search(markup, start, end):
                return True
            start = end
    return len(markup) - start > 2 * stride and bool(_CROWDED.search(markup, start))


def _may_be_quoted(markup: bytes, start: int, end: int) -> bool:
    for quote in (_QUOTE, _APOSTROPHE):
        last = markup.rfind(quote, start, end)
        if last >= 0 and markup[last - 1] in _OPENS_VALUE and markup[max(last - 8, 0) : last].rstrip()[-1:] in b"=":
            return True
    return False
