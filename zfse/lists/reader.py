"""The one reader of lists as people have them, for zone-files/, exclude.txt and roots.txt."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Generic, TypeVar

from zfse.errors import UsageError
from zfse.files import encoding_of
from zfse.lists.json_lists import JsonValues, entries_in, is_json
from zfse.lists.layout import MOST_COLUMNS, Layout, cells, find_layout, is_heading, turned
from zfse.lists.rules import Rules
from zfse.lists.text import is_binary, text_chunks, with_whole_rows

T = TypeVar("T")

_SAMPLE = 200  # lines that decide the layout
_BATCH = 5_000
# A spreadsheet's #N/A or #REF! is a cell, not a comment.
_COMMENT = re.compile(r"(?:^|\s)#(?!N/A|[A-Z/0]+[!?]).*|^(?://|```|; |;;[^;]*$|\"?sep=.\"?$).*")
_FRONT_MATTER = re.compile(r"---\n(?:(?:[\w-]+:.*|\s.*|)\n){1,50}?---\n")  # of a uBlacklist subscription
_FILLER = ' \t\xa0,;|"-\x1a\ufeff\u200b'
_WRAPPING = " \t\xa0\"'“”‘’<>,;\ufeff\u200b"
_BULLET_OR_NUMBER = re.compile(r"[-*+•]|\d+[.)]?")
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((https?://[^\s()]+)\)")
# Within a URL's path a comma or a semicolon is text, unless another URL follows.
_WORD = re.compile(r"[\"'“‘<]?\w+://[^\s,;|/]*+(?:/(?:[^\s,;]|[,;](?!\s|$|\W{0,3}https?://))*+)?|[^\s,;|]++")
_NAME = r"(?:[a-z0-9][a-z0-9-]*+\.)++[a-z][a-z0-9-]*+"
_NAME_OR_URL = rf"{_NAME}|https?://{_NAME}(?:/[\w./%?=&~+-]*+)?"


class ListReader(Generic[T]):
    """`parse` makes an entry of one word, or gives None. `complain` is told of each unreadable line and its number.

    With `urls`, a table's URLs are read rather than its domains. With `in_prose`, a name counts anywhere on a line.
    """

    def __init__(
        self,
        place: str,
        parse: Callable[[str], T | None],
        complain: Callable[[str, int], None],
        *,
        urls: bool = False,
        in_prose: bool = False,
    ) -> None:
        self._place, self._parse, self._complain = place, parse, complain
        self._urls, self._in_prose = urls, in_prose
        self._rules, self._layout, self._line = Rules(), Layout(), 0

    def read_file(self, path: Path) -> Iterator[T]:
        """A missing file has no entries."""
        if path.exists():
            with path.open("rb") as file, io.TextIOWrapper(file, encoding_of(file.peek(2)), "replace") as text:
                yield from chain.from_iterable(self.read(text_chunks(text, self._place)))

    def read(self, text: Iterator[str]) -> Iterator[list[T]]:
        """The entries, in batches."""
        head = next(text, "")
        if is_binary(head):
            raise UsageError(f"{self._place} is not UTF-8 text. Save it as UTF-8.")
        if is_json(head):
            values = JsonValues(self._place, chain([head], text))
            yield from self._read_json(values)
            head, self._line = values.rest, values.line - 1
        else:
            head = with_whole_rows(_without_front_matter(head))
            self._layout = self._find_layout(head)
        lines_of = _line_pattern(self._layout).findall
        for chunk in chain([head], map(with_whole_rows, text)):
            yield self._read_lines(lines_of(chunk if chunk.endswith("\n") else f"{chunk}\n"))

    def entries_on(self, line: str) -> list[T] | None:
        """None if the line is unreadable."""
        text = _COMMENT.sub("", line.strip().lstrip("\ufeff")).rstrip()
        if not text.strip(_FILLER) or text == self._layout.heading or is_heading(text):
            return []
        found = self._in_row(line) if self._layout.separator else None
        if found is not None:
            return found
        sites = self._rules.sites(text)
        if sites is not None:
            # Published lists hold odd names and patterns, which the user cannot be asked to mend.
            return [entry for entry in map(self._parse, sites) if entry is not None]
        return None if self._is_row(line) else self._in_words(text)

    def _is_entry(self, word: str) -> bool:
        return self._parse(word.strip(_WRAPPING)) is not None

    def _entry(self, word: str) -> T | None:
        word = word.strip(_WRAPPING)
        return self._parse(turned(word) if self._layout.backwards else word)

    def _find_layout(self, head: str) -> Layout:
        rules, sample = Rules(), []
        for number, line in enumerate(head.split("\n", _SAMPLE)[:_SAMPLE], 1):
            text = _COMMENT.sub("", line.strip(" ")).rstrip(" ")
            if text.strip(_FILLER) and rules.sites(text.strip()) is None and not rules.in_adblock_list:
                sample.append((number, text))
        layout = find_layout(self._place, sample, self._is_entry, urls=self._urls)
        layout.backwards |= "host_rev" in head.partition("\n")[0]  # the heading of Common Crawl's ranks
        return layout

    def _read_lines(self, lines: list[tuple[str, str, str]]) -> list[T]:
        found, parse, backwards = [], self._parse, self._layout.backwards
        for number, (name, blocked, line) in enumerate(lines, self._line + 1):
            if name or blocked:
                entry = parse(blocked or (turned(name) if backwards else name))
                if entry is not None:
                    found.append(entry)
                elif name:
                    self._complain(name, number)
            elif line and number not in self._layout.titles:
                entries = self.entries_on(line)
                if entries is None:
                    self._complain(line, number)
                else:
                    found += entries
        self._line += len(lines)
        return found

    def _is_row(self, line: str) -> bool:
        """Of a table with a heading, whose other columns must not be taken for sites."""
        layout = self._layout
        lone_url = "://" in line and _WORD.fullmatch(line.strip())
        return bool(layout.heading) and len(cells(line, layout.separator)) > 1 and not lone_url

    def _in_row(self, line: str) -> list[T] | None:
        layout = self._layout
        row = cells(line, layout.separator)
        if len(row) == 1 or (len(row) != layout.width and not layout.heading and layout.column == 0):
            return None
        if layout.deleted_column is not None and "".join(row[layout.deleted_column :][:1]).strip():
            return []
        cell = _COMMENT.sub("", "".join(row[layout.column :][:1]).strip())
        entry = self._entry(cell)
        if entry is not None:
            return [entry]
        if not layout.heading:
            return None
        return self._in_words(cell) if cell else []

    def _in_words(self, text: str) -> list[T] | None:
        """A line that is typed rather than exported may hold several names, or a name and a remark."""
        words = [word for word in _WORD.findall(_MARKDOWN_LINK.sub(r"\1", text)) if word.strip(_WRAPPING)]
        words = [word for word in words if not _BULLET_OR_NUMBER.fullmatch(word)]
        entries = list(map(self._entry, words))
        found = [entry for entry in entries if entry is not None]
        if found and len(found) == len(words):
            return found
        for position, (word, entry) in enumerate(zip(words, entries, strict=True)):
            if entry is not None and (position == 0 or "://" in word or self._in_prose):
                return [entry]
        return None

    def _read_json(self, values: JsonValues) -> Iterator[list[T]]:
        found: list[T] = []
        for value in values:
            for word in entries_in(value, self._is_entry, urls=self._urls):
                entry = self._parse(word)
                entries = self.entries_on(word) if entry is None else [entry]
                if entries is None:
                    self._complain(word, values.line)
                found += entries or []
            if len(found) >= _BATCH:
                yield found
                found = []
        yield found


def _without_front_matter(head: str) -> str:
    matter = _FRONT_MATTER.match(head)
    return "\n" * matter[0].count("\n") + head[matter.end() :] if matter else head


def _line_pattern(layout: Layout) -> re.Pattern[str]:
    """Spares plain lines all other work. Its groups are an entry, a blocked site, or else the whole line."""
    if layout.separator not in ("", " "):
        separator = re.escape(layout.separator)
        row = [rf'(?:"[^"\n]*+"|[^{separator}"\n]*+)'] * max(min(layout.width, MOST_COLUMNS), layout.column + 1)
        if layout.deleted_column is not None:
            row[layout.deleted_column : layout.deleted_column + 1] = ['(?:"")?']
        row[layout.column] = rf'"?({_NAME_OR_URL})"?'
        plain = rf"(?![\s#/;]){separator.join(row)}()"
    else:
        plain = rf"({_NAME_OR_URL})|(?:\|\||(?:0\.0\.0\.0|127\.0\.0\.1)[ \t](?!local))({_NAME})\^?"
    return re.compile(rf"(?:{plain}|(.*))\n")
