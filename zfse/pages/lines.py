"""Text made fit to store and to show."""

import re

from selectolax.lexbor import LexborNode

# Controls, surrogates, soft hyphens, zero-width spaces, marks that reorder text, and icon fonts' glyphs.
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\uf8ff\ufeff\ufffe\uffff]+")


def clean(text: str) -> str:
    """One line, without characters that do not show."""
    return printable(" ".join(text.split()))


def printable(line: str) -> str:
    if line.isprintable():
        return line
    line = _UNSEEN.sub("", line).strip()
    return " ".join(line.split()) if "  " in line else line


def shortened(text: str, length: int) -> str:
    """Cut at the end of a word, if there is one nearby."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 30, length + 1)
    return text[: space if space > 0 else length]


def text_of(node: LexborNode, length: int) -> str:
    return shortened(clean(node.text(separator=" ", skip_empty=True)[: 4 * length + 500]), length)
