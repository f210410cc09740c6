"""Rewrites markup that would take the parser long into markup that shows the same text."""

import re
from collections import Counter

_MAX_TAGS = 90_000
_MAX_ELEMENTS = 15_000
_MAX_DEPTH = 100
_MAX_ATTRIBUTES = 16
_MAX_FORMATTING = 3
_MAX_LINK_BYTES = 1_000

FORMATTING = b"a b big code em font i nobr s small strike strong tt u".split()
_RAW = b"iframe noembed noframes script style textarea title xmp".split()
_VOID = frozenset(b"area base br col embed frame hr img input link meta param source track wbr".split())
_INLINE = frozenset([*FORMATTING, b"span"])
# The open elements that a start tag ends.
_ENDS = {
    name: frozenset(ended.split())
    for names, ended in [
        (b"p", b"p"),
        (b"li", b"li p"),
        (b"dd dt", b"dd dt p"),
        (b"td th", b"td th p"),
        (b"tr", b"tr td th p"),
        (b"option", b"option"),
    ]
    for name in names.split()
}

VALUE = rb"""(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
ATTRIBUTE = re.compile(rb"[\s/]*+[^\s/>][^\s/>=]*+" + VALUE)
_TOKEN = re.compile(
    rb"<(?:(/?)([a-zA-Z][^\s/>]*+)((?:%b)*+)([\s/]*+)(>?)|!--(?:-?>|.*?(?:--!?>|\Z))|[!?/][^>]*+>?)"
    % ATTRIBUTE.pattern,
    re.S,
)
_FIRST_ATTRIBUTES = re.compile(rb"(?:%b){0,%d}+" % (ATTRIBUTE.pattern, _MAX_ATTRIBUTES))
_HREF = re.compile(rb"""\shref=(?:"[^"]{0,2000}"|'[^']{0,2000}')""", re.I)
_RAW_ENDS = {name: re.compile(rb"</%b[\s/>]|\Z" % name, re.I) for name in _RAW}


def flattened(markup: bytes) -> bytes:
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
        elif name in FORMATTING and name != b"a":
            if self._formatting < _MAX_FORMATTING and self._elements < _MAX_ELEMENTS:
                self._push(name, b"")
        elif self._elements >= _MAX_ELEMENTS * (2 if name in (b"a", b"meta") else 1):
            self.pieces.append(b" ")
        elif name in _VOID:
            self._start(name, attributes)
        else:
            if name in _ENDS:
                self._end_implied(_ENDS[name])
            elif name == b"a":
                self.close(name)
                if len(attributes) > _MAX_LINK_BYTES:
                    attributes = b"".join(_HREF.findall(attributes)[:1])
            self._push(name, attributes)

    def _end_implied(self, ended: frozenset[bytes]) -> None:
        for name in self._stack[:-10:-1]:
            if name in ended:
                self.close(name)
            elif name not in _INLINE:
                return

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
        self._formatting += name in FORMATTING

    def _pop(self) -> bytes:
        name = self._stack.pop()
        self.is_open[name] -= 1
        self._formatting -= name in FORMATTING
        self.pieces.append(b"</%b>" % name)
        return name

    def _start(self, name: bytes, attributes: bytes) -> None:
        if attributes and (first := _FIRST_ATTRIBUTES.match(attributes)):
            attributes = first[0]
        self._elements += 1
        self.pieces.append(b"<%b%b>" % (name, attributes))
