"""Tells, without parsing, whether some HTML has text to read."""

import re
from collections.abc import Iterator

_ENOUGH = 700  # bytes, or a good hundred words
_SHORTEST_RUN = 30  # Anything shorter may be an item of a menu.
_PIECE = re.compile(
    rb"<(script|style|svg|template)\b(?:[^<]++|<(?!/\1))*+"
    rb"|<!--(?:[^-]++|-(?!->))*+"
    rb'|<(?:[^>"]++|"[^"]*+"?)*+>?'
    rb"|(?P<text>[^<]++)",
    re.I,
)


def text_runs(html: bytes) -> Iterator[bytes]:
    """What stands between the tags."""
    for piece in _PIECE.finditer(html):
        if text := piece["text"]:
            yield b" ".join(text.split())


def has_prose(html: bytes) -> bool:
    found = 0
    for run in text_runs(html):
        found += len(run) if len(run) >= _SHORTEST_RUN else 0
        if found >= _ENOUGH:
            return True
    return False
