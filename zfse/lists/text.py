"""A list's text, in pieces of whole rows."""

import re
from collections.abc import Iterator
from typing import TextIO

from zfse.errors import ZfseError
from zfse.lists.json_lists import is_json

_CHUNK = 1 << 16
_LONGEST_LINE = 1 << 20
_MOST_LINES_OF_A_CELL = 30
# A row in which a quoted cell goes on below. A stray quote is none, since no quote ends a cell after it.
_CELL = r'"(?:[^"\n]|"")*+'
_BROKEN_ROW = re.compile(
    rf'^(?![#!])(?:[^"\n]*+{_CELL}")*+[^"\n]*+(?<![^,;\t|\n]){_CELL}'
    rf'(?:\n(?:[^"\n]|"")*+){{1,{_MOST_LINES_OF_A_CELL}}}"(?=[,;\t|]|$).*',
    re.M,
)


def text_chunks(text: TextIO, name: str) -> Iterator[str]:
    """The text in large pieces of whole lines. JSON may be all on one line, and is cut anywhere."""
    chunk = text.read(_CHUNK)
    by_line = not is_json(chunk)
    while chunk:
        rest = text.readline(_LONGEST_LINE)
        if by_line and len(rest) == _LONGEST_LINE:
            raise ZfseError(f"{name} has a line of over {_LONGEST_LINE:,} characters. Write one name on each line.")
        chunk += rest
        for _ in range(_MOST_LINES_OF_A_CELL if by_line else 0):
            if chunk.count('"') % 2 == 0:
                break
            chunk += text.readline(_LONGEST_LINE)
        yield chunk
        chunk = text.read(_CHUNK)


def with_whole_rows(chunk: str) -> str:
    """Joins the lines of each cell that has several. Blank lines take their place, so line numbers stay right."""
    if '"' not in chunk:
        return chunk
    for _ in range(_MOST_LINES_OF_A_CELL):  # A row may have several such cells.
        chunk, joined = _BROKEN_ROW.subn(_joined, chunk)
        if not joined:
            break
    return chunk


def _joined(row: re.Match[str]) -> str:
    return row[0].replace("\n", " ") + "\n" * row[0].count("\n")


def is_binary(head: str) -> bool:
    """So is UTF-16 without its mark. One stray NUL is not."""
    return head.count("\0") > max(len(head) // 1_000, 1)
