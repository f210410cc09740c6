"""Reads domain lists: a name or URL on each line, or a table with a column of them."""

import csv
import re
from collections import Counter

from zfse.names import ascii_name, without_www
from zfse.zones.reader import Reader

_SEPARATORS = (",", ";", "\t", "|", " ")
_SAMPLE = 200  # lines that decide the layout
_MOST_HEADINGS = 8
_PLAIN = re.compile(r"(?=.{1,253}$)(?:[a-z0-9_-]{1,63}+\.)++[a-z][a-z0-9-]{1,62}+")
# A spreadsheet's #N/A or #REF! is a cell, not a comment.
_COMMENT = re.compile(r"(?:^|\s)#(?!N/A|[A-Z/0]+[!?]).*|^\s*(?://|; |;;[^;]*$).*")
_NAME_HEADINGS = (re.compile(r"domain|^name$", re.I), re.compile(r"site|url|host", re.I))
# AFNIC's list of .fr keeps deleted names, with a date in this column.
_DELETED_HEADING = "date de retrait"


def listed_name(cell: str) -> str | None:
    """The site that a cell names. Numbers, addresses and single words are none."""
    if not _PLAIN.fullmatch(name := cell):
        name = ascii_name(cell.strip().strip("\"'<>,;\ufeff\u200b").removeprefix("*.")) or ""
        if not _PLAIN.fullmatch(name):
            return None
    return without_www(name)


def _cells(line: str, separator: str) -> list[str]:
    # Line by line, so that a stray quote cannot swallow the names below it.
    if '"' in line and line.count('"') % 2 == 0:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return [line]
    return line.split(None if separator == " " else separator)


def _is_blank(line: str) -> bool:
    return not _COMMENT.sub("", line).strip(' \t\xa0,;|"-\x1a')


class ListReader(Reader):
    def __init__(self, place: str, head: str) -> None:
        super().__init__(place)
        sample = [(n, line) for n, line in enumerate(head.split("\n", _SAMPLE)[:_SAMPLE], 1) if not _is_blank(line)]
        columns = {s: self._count_names([line for _, line in sample], s) for s in _SEPARATORS}
        self._separator = max(columns, key=lambda separator: max(columns[separator].values(), default=0))
        names = columns[self._separator]
        self._column = max(sorted(names), key=names.__getitem__, default=0)
        self._headings: set[int] = set()  # the lines above the first name
        self._deleted_column: int | None = None
        self._headed = False
        for number, line in sample[:_MOST_HEADINGS]:
            cells = _cells(line, self._separator)
            if any(map(listed_name, cells)):
                break
            self._headings.add(number)
            self._read_heading(cells, names)

    @staticmethod
    def _count_names(lines: list[str], separator: str) -> Counter[int]:
        rows = (_cells(_COMMENT.sub("", line), separator)[:100] for line in lines)
        return Counter(column for cells in rows for column, cell in enumerate(cells) if listed_name(cell))

    def _read_heading(self, cells: list[str], names: Counter[int]) -> None:
        titled = [n for title in _NAME_HEADINGS for n, cell in enumerate(cells) if names[n] and title.search(cell)]
        if titled and len(cells) > 1:
            self._column, self._headed = titled[0], True
        self._deleted_column = next((n for n, cell in enumerate(cells) if _DELETED_HEADING in cell.lower()), None)

    def feed(self, chunk: str) -> None:
        for line in chunk.removesuffix("\n").split("\n"):
            self.line += 1
            if self.line not in self._headings and not self._take(line) and not _is_blank(line):
                self.complain(line, self.line)

    def _take(self, line: str) -> bool:
        if line.lstrip().startswith(("#", "//")) and _is_blank(line):
            return False
        cells = _cells(line, self._separator)
        if self._deleted_column is not None and "".join(cells[self._deleted_column :][:1]).strip():
            return True
        name = listed_name(cells[self._column]) if self._column < len(cells) else None
        if name and (self._column or self._headed or len(cells) == 1):
            names = [name]
        else:
            # A line that is typed rather than exported may hold several names, or a name and a remark.
            words = [listed_name(word) for word in re.split(r"[\s,;|]+", _COMMENT.sub("", line)) if word]
            names = list(filter(None, words if all(words) else [name or (None if self._headed else words[0])]))
        for name in names:
            self.entries[name] = ""
            self.understood = True
        return bool(names)
