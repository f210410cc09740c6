"""Tells, without parsing, whether some HTML has text to read."""

import re

_ENOUGH = 1_000  # bytes, or about 150 words
_SHORTEST_RUN = 30  # Anything shorter may be an item of a menu.
_PIECE = re.compile(
    rb"<(script|style|svg|template)\b(?:[^<]++|<(?!/\1))*+"
    rb"|<!--(?:[^-]++|-(?!->))*+"
    rb'|<(?:[^>"]++|"[^"]*+"?)*+>?'
    rb"|(?P<text>[^<]++)",
    re.I,
)


def has_prose(html: bytes) -> bool:
    found = 0
    for piece in _PIECE.finditer(html):
        text = piece["text"]
        if text and len(text) >= _SHORTEST_RUN:
            length = len(b" ".join(text.split()))
            found += length if length >= _SHORTEST_RUN else 0
            if found >= _ENOUGH:
                return True
    return False
