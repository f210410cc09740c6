"""Parses HTML in bounded time.

The parsing algorithm is quadratic in the depth of nesting, in the attributes of one tag, and in the formatting
elements that are left open, which it opens again in each later block. It cannot be interrupted. So a few cheap bounds
clear nearly every page, and the rest are first rewritten into markup that shows the same text.
"""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

MAX_BYTES = 2 << 20

_HARMLESS_BYTES = 2_500
_HARMLESS_TAGS = 5_000
_HARMLESS_COPIES = 300_000  # of elements and attributes
_STRIDE = 2_048

_MAX_TAGS = 90_000
_MAX_ELEMENTS = 15_000
_MAX_DEPTH = 100
_MAX_ATTRIBUTES = 16
_MAX_FORMATTING = 3

_FORMATTING = b"a b big code em font i nobr s small strike strong tt u".split()
_RAW = b"iframe noembed noframes script style textarea title xmp".split()
_VOID = frozenset(b"area base br col embed frame hr img input link meta param source track wbr".split())
_SELF_ENDING = frozenset(b"a dd dt li option p td th tr".split())

_VALUE = rb"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_ATTRIBUTE = re.compile(rb"[\s/]*+[^\s/>][^\s/>=]*+" + _VALUE)
# Stops at a "<", so that searches that start at each "<" do not all run over the same text.
_PLAIN = rb"(?:[\s/]*+[^\s/<>][^\s/<>=]*+%b)" % _VALUE
_CROWDED = re.compile(rb"<[a-z][^\s/<>]*+(?:%b{200}|%b*+[\s/]*+<)" % (_PLAIN, _PLAIN), re.I)
# The parser also gathers the attributes of every <html> and <body> on one element.
_LEFT_OPEN = re.compile(
    rb"<(?=[abcefhinstuABCEFHINSTU])(?i:(%b|html|body)(?=[\s/>])(?![^<>\"']*+(?:\"[^<>\"']*+\"[^<>\"']*+)*+>[^<]*+</\1>))"
    rb"(?=(%b{0,24}+)[\s/]*+(.?))" % (b"|".join(_FORMATTING), _PLAIN),
    re.S,
)
_TOKEN = re.compile(
    rb"<(?:(/?)([a-zA-Z][^\s/>]*+)((?:%b)*+)([\s/]*+)(>?)|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+>?)"
    % _ATTRIBUTE.pattern,
    re.S,
)
_FIRST_ATTRIBUTES = re.compile(rb"(?:%b){0,%d}+" % (_ATTRIBUTE.pattern, _MAX_ATTRIBUTES))
_RAW_ENDS = {name: re.compile(rb"</%b[\s/>]|\Z" % name, re.I) for name in _RAW}


def parse(markup: bytes) -> LexborHTMLParser:
    """The tree of UTF-8 markup."""
    markup = markup[:MAX_BYTES]
    if not _is_harmless(markup):
        markup = _tamed(markup)
    # With events on, each <option> makes the parser look at all those before it.
    return LexborHTMLParser(markup, options=LexborDocumentOptions.WO_EVENTS)


def _is_harmless(markup: bytes) -> bool:
    if len(markup) <= _HARMLESS_BYTES:
        return True
    tags = markup.count(b"<")
    return tags <= _HARMLESS_TAGS and not _has_crowded_tag(markup) and _copied(markup) * tags <= _HARMLESS_COPIES


def _copied(markup: bytes) -> int:
    """At most how many elements and attributes the parser may have to copy for one tag."""
    copied = 0
    for name, attributes, end in _LEFT_OPEN.findall(markup):
        if end != b">":
            return _HARMLESS_COPIES
        if name != b"a":  # A link ends the one before it.
            copied += 1 + len(_ATTRIBUTE.findall(attributes))
    return copied


def _has_crowded_tag(markup: bytes) -> bool:
    """Looks only into long stretches in which no tag is seen to end."""
    start = 0
    for position in range(_STRIDE, len(markup), _STRIDE):
        end = markup.find(b">", position, position + _STRIDE)
        if end >= 0 and not (_may_be_quoted(markup, b'"', start, end) or _may_be_quoted(markup, b"'", start, end)):
            if end - start > 2 * _STRIDE and _CROWDED.search(markup, start, end):
                return True
            start = end
    return len(markup) - start > 2 * _STRIDE and bool(_CROWDED.search(markup, start))


def _may_be_quoted(markup: bytes, quote: bytes, start: int, end: int) -> bool:
    last = markup.rfind(quote, start, end)
    return last > 0 and markup[last - 1] in b"= \t\n\r\f"


def _tamed(markup: bytes) -> bytes:
    """The same text in well-nested, shallow markup with few attributes, and no "<" but those of its tags."""
    tree, position = _Tree(), 0
    for _ in range(_MAX_TAGS):
        token = _TOKEN.search(markup, position)
        tree.text(markup[position : token.start() if token else None])
        if not token:
            break
        position = token.end()
        closing, name, attributes, slash, end = token.groups()
        if not end:  # A comment, or a tag that the read limit cut.
            continue
        name = name.lower()
        if closing:
            tree.close(name)
        elif name in _RAW_ENDS and (raw_end := _RAW_ENDS[name].search(markup, position)):
            tree.raw(name, attributes, markup[position : raw_end.start()])
            position = raw_end.start()
        else:
            tree.open(name, attributes)
            if slash.endswith(b"/") and tree.is_open[b"svg"]:
                tree.close(name)
    return b"".join(tree.pieces)


class _Tree:
    """Writes elements out. Past the limits they become siblings, and then mere spaces between words."""

    def __init__(self) -> None:
        self.pieces = [b"<!doctype html>"]
        self.is_open: Counter[bytes] = Counter()
        self._stack: list[bytes] = []
        self._seen: set[bytes] = set()
        self._elements = self._formatting = 0

    def text(self, text: bytes) -> None:
        if text:
            self.pieces.append(text.replace(b"<", b"&lt;"))

    def raw(self, name: bytes, attributes: bytes, content: bytes) -> None:
        if self._elements < 2 * _MAX_ELEMENTS:
            self._start(name, attributes)
            self.text(content)
            self.pieces.append(b"</%b>" % name)

    def open(self, name: bytes, attributes: bytes) -> None:
        if name in (b"html", b"head", b"body"):
            if name not in self._seen:
                self._seen.add(name)
                self._start(name, attributes)
        elif name in _FORMATTING and name != b"a":
            if self._formatting < _MAX_FORMATTING and self._elements < _MAX_ELEMENTS:
                self._push(name, b"")
        elif self._elements >= _MAX_ELEMENTS * (2 if name in (b"a", b"meta") else 1):
            self.pieces.append(b" ")
        elif name in _VOID:
            self._start(name, attributes)
        else:
            if name == b"a" or (name in _SELF_ENDING and self._stack[-1:] == [name]):
                self.close(name)
            self._push(name, attributes)

    def close(self, name: bytes) -> None:
        if self.is_open.get(name):
            while self._pop() != name:
                pass
        elif name in (b"p", b"br", b"div"):
            self.pieces.append(b" ")

    def _push(self, name: bytes, attributes: bytes) -> None:
        if len(self._stack) == _MAX_DEPTH:
            self._pop()
        self._start(name, attributes)
        self._stack.append(name)
        self.is_open[name] += 1
        self._formatting += name in _FORMATTING

    def _pop(self) -> bytes:
        name = self._stack.pop()
        self.is_open[name] -= 1
        self._formatting -= name in _FORMATTING
        self.pieces.append(b"</%b>" % name)
        return name

    def _start(self, name: bytes, attributes: bytes) -> None:
        if attributes and (first := _FIRST_ATTRIBUTES.match(attributes)):
            attributes = first[0]
        self._elements += 1
        self.pieces.append(b"<%b%b>" % (name, attributes))
