"""Lists in JSON: an array of names or of objects, an object that holds one, or an object on each line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from zfse.errors import UsageError
from zfse.lists.layout import IsEntry, column_by_heading

_COMMENT = r"(?:#|//|```).*\n"
_START = re.compile(rf"(?:\s|{_COMMENT})*+" + r'(?:\[\s*["{\[\]]|\{\s*")')
_BETWEEN = re.compile(rf"(?:[\s,]|{_COMMENT})*+")
_LARGEST_VALUE = 32 << 20  # characters; an array at the top is taken piece by piece, and may have any size
_LIST_KEY = re.compile(r"domain|url|site|host|list|name|block", re.I)
_decode = json.JSONDecoder().raw_decode


def is_json(head: str) -> bool:
    return bool(_START.match(head))


class JsonValues:
    """The values in a text that arrives in chunks. Lines that were added below it are left in `rest`."""

    def __init__(self, place: str, chunks: Iterator[str]) -> None:
        self._place, self._chunks = place, chunks
        self._text, self._at, self._lines_before = "", 0, 0

    @property
    def line(self) -> int:
        return self._lines_before + self._text.count("\n", 0, self._at) + 1

    @property
    def rest(self) -> str:
        return self._text[self._at :]

    def __iter__(self) -> Iterator[Any]:
        while self._peek() in ("[", "{"):
            if self._peek() == "{":
                yield self._value()
                continue
            self._at += 1
            while self._peek() != "]":
                yield self._value()
            self._at += 1

    def _peek(self) -> str:
        """The next character that matters, or none at the end."""
        while True:
            between = _BETWEEN.match(self._text, self._at)
            assert between
            self._at = between.end()
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, self._at = _decode(self._text, self._at)
                return value
            except (ValueError, RecursionError) as error:
                if len(self._text) - self._at > _LARGEST_VALUE or not self._read_more():
                    cause = getattr(error, "msg", "too deep or too long")
                    raise UsageError(
                        f"{self._place}, line {self.line}: its JSON is cut short or wrong ({cause}), or has an "
                        f"object of over {_LARGEST_VALUE >> 20} MiB. Mend it, or write one name on each line."
                    ) from None

    def _read_more(self) -> bool:
        """At least double what is unread, so that a large value is parsed only a few times."""
        pieces, added = [self.rest], 0
        for chunk in self._chunks:
            pieces.append(chunk)
            added += len(chunk)
            if added > len(pieces[0]):
                break
        self._lines_before, self._text, self._at = self.line - 1, "".join(pieces), 0
        return added > 0


def entries_in(value: Any, is_entry: IsEntry, *, urls: bool) -> Iterator[str]:
    """What should be entries. An object stands for one, unless it holds a list of them."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):  # a row of a table
        yield next((cell for cell in value if isinstance(cell, str) and is_entry(cell)), json.dumps(value))
    elif isinstance(value, dict):
        yield from _entries_in_object(value, is_entry, urls)
    elif value is not None:
        yield str(value)


def _entries_in_object(value: dict[str, Any], is_entry: IsEntry, urls: bool) -> Iterator[str]:
    named = [key for key, item in value.items() if isinstance(item, str) and is_entry(item)]
    lists = {key: item for key, item in value.items() if isinstance(item, list) and item and key != "nameservers"}
    lists = {key: item for key, item in lists.items() if _LIST_KEY.search(key)} or ({} if named else lists)
    if lists and not any(re.search("domain|host", key, re.I) for key in named):
        for items in lists.values():
            for item in items:
                yield from entries_in(item, is_entry, urls=urls)
    elif named:
        yield value[named[column_by_heading(named, urls=urls) or 0]]
    else:
        yield from filter(is_entry, value) if any(map(is_entry, value)) else [json.dumps(value)]
