"""Tells, without parsing, whether some HTML has text to read."""

import re
from collections.abc import Iterator

_ENOUGH = 700  # bytes, or a good hundred words
_SHORTEST_RUN = 30  # Anything shorter may be an item of a menu.
_MARKUP = (
    rb"<(?:script\b(?:[^<]++|<(?!/script))*+|style\b(?:[^<]++|<(?!/style))*+|svg\b(?:[^<]++|<(?!/svg))*+"
    rb"|template\b(?:[^<]++|<(?!/template))*+"
    rb"|!--(?:[^-]++|-(?!->))*+"
    rb'|(?:[^>"]++|"[^"]*+"?)*+>?)'
)
_TEXT = re.compile(rb"(?:%b|\s++)*+([^<]*+)" % _MARKUP, re.I)


def text_runs(html: bytes) -> Iterator[bytes]:
    """What stands between the tags."""
    return (b" ".join(piece[1].split()) for piece in _TEXT.finditer(html))


def has_prose(html: bytes) -> bool:
    found = 0
    for run in text_runs(html):
        found += len(run) if len(run) >= _SHORTEST_RUN else 0
        if found >= _ENOUGH:
            return True
    return False
