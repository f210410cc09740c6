"""Tells from a list's first lines whether it is a table, where its sites stand, and which way round they are."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from zfse.errors import UsageError
from zfse.names import is_suffix

Line = tuple[int, str]  # with its number
IsEntry = Callable[[str], bool]

_SEPARATORS = (",", ";", "\t", "|", " ")
_MOST_TITLES, MOST_COLUMNS = 8, 100
_MOSTLY = 0.8
_DOMAIN_HEADING = re.compile(r"domain|host_rev", re.I)
_URL_HEADING = re.compile(r"url|href|^(?:link|address)", re.I)
_SITE_HEADING = re.compile(r"^(?!.*(?:name|title)).*site|host", re.I)
_NAME_HEADING = re.compile(r"name|site", re.I)
_HEADINGS_ALONE = re.compile(r"\W*(?:(?:domain|host|link|name|rank|root|site|url|website)s?(?:\W+|_|$))+", re.I)
# AFNIC's list of .fr keeps deleted names, with a date in this column.
_DELETED_HEADING = "date de retrait"
_BARE_NAME = re.compile(r"[a-z0-9_-]++(?:\.[a-z0-9_-]++)++")
_VERTEX = re.compile(r"\d+[\t,; ]+[^\s,;]+[\t,; ]+\d+")
_PRIVATE_TLDS = {"corp", "example", "home", "internal", "invalid", "lan", "local", "localhost", "test"}


@dataclass
class Layout:
    titles: set[int] = field(default_factory=set)  # the numbers of the lines above the first entry
    separator: str = ""  # empty unless it is a table
    column: int = 0
    width: int = 0  # the number of cells in most rows
    heading: str = ""  # the line that names the columns
    deleted_column: int | None = None
    backwards: bool = False  # com.example, as Common Crawl writes names


def cells(line: str, separator: str) -> list[str]:
    # Line by line, so that a stray quote cannot swallow the names below it.
    if '"' in line and line.count('"') % 2 == 0:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return [line]
    return line.split(None if separator == " " else separator)


def turned(name: str) -> str:
    """A bare name with its labels in the other order. Anything else stays as it is."""
    return ".".join(reversed(name.split("."))) if _BARE_NAME.fullmatch(name.lower()) else name


def is_heading(line: str) -> bool:
    return "." not in line and bool(_HEADINGS_ALONE.fullmatch(line[:200]))


def column_by_heading(headings: list[str], *, urls: bool) -> int | None:
    """A column of names comes last, since a site's name often only looks like its domain."""
    best = (_URL_HEADING, _DOMAIN_HEADING) if urls else (_DOMAIN_HEADING, _URL_HEADING)
    for wanted in (*best, _SITE_HEADING, _NAME_HEADING):
        for column, heading in enumerate(headings):
            if wanted.search(heading):
                return column
    return None


def find_layout(place: str, sample: list[Line], is_entry: IsEntry, *, urls: bool) -> Layout:
    """With `urls`, a column of URLs is better than one of domains."""

    def either_way(cell: str) -> bool:
        return is_entry(cell) or is_entry(turned(cell.strip()))

    def filled(separator: str) -> Counter[int]:
        rows = (cells(line, separator)[:MOST_COLUMNS] for _, line in sample)
        return Counter(column for row in rows for column, cell in enumerate(row) if either_way(cell))

    text = "".join(line for _, line in sample)
    counts = {separator: filled(separator) for separator in _SEPARATORS if separator in text or separator == " "}
    separator = max(counts, key=lambda separator: max(counts[separator].values(), default=0))
    layout, rows = Layout(), [cells(line, separator) for _, line in sample]
    first = next((n for n, row in enumerate(rows[: _MOST_TITLES + 1]) if any(map(either_way, row))), 0)
    for (number, line), row in zip(sample[:first], rows, strict=False):
        if len(row) > 1 or len(line.split()) > 1:  # A lone word may be a mistyped name.
            layout.titles.add(number)
        column = _headed_column(row, separator, counts[separator], urls)
        if column is not None:
            layout.column, layout.heading = column, line.strip()
            layout.deleted_column = next((n for n, cell in enumerate(row) if _DELETED_HEADING in cell.lower()), None)

    rows = rows[first:]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    layout.width = max(widths, key=widths.__getitem__, default=0)
    column = layout.column if layout.heading else _best_column(rows, layout.width, separator, either_way)
    if column is None:
        names = [cell for row in rows for cell in row[:MOST_COLUMNS] if either_way(cell)]
    else:
        layout.separator, layout.column = separator, column
        names = [row[column] for row in rows if column < len(row)]
    vertices = any(_VERTEX.fullmatch(line) for _, line in sample)
    layout.backwards = _is_backwards(place, [name.strip().lower() for name in names], vertices)
    return layout


def _headed_column(row: list[str], separator: str, filled: Counter[int], urls: bool) -> int | None:
    if separator == " ":  # "My sites" is a title, and "rank domain" a heading.
        row = [cell if is_heading(cell) and not cell.endswith("s") else "" for cell in row]
    headings = [cell.strip() if filled[n] else "" for n, cell in enumerate(row)]
    return column_by_heading(headings, urls=urls) if len(row) > 1 else None


def _best_column(rows: list[list[str]], width: int, separator: str, is_entry: IsEntry) -> int | None:
    """Of a table without a heading. None for lines that hold several names each, or a name and a remark."""
    regular = [row[:MOST_COLUMNS] for row in rows if len(row) == width]
    if not regular or 2 * len(regular) <= len(rows):
        return None
    columns = [[cell for cell in column if cell.strip()] for column in zip(*regular, strict=True)]
    entries = [list(filter(is_entry, column)) for column in columns]
    with_urls = [n for n, found in enumerate(entries) if sum("://" in cell for cell in found) >= _MOSTLY * len(regular)]
    if len(with_urls) == 1 and len(regular) > 1:
        return with_urls[0]
    best = max(range(len(entries)), key=lambda n: len(entries[n]))
    only_names = entries == columns
    typed = best == 0 and (separator == " " or len(regular) == 1)
    return None if only_names or typed else best


def _is_backwards(place: str, names: list[str], vertices: bool) -> bool:
    """`vertices`: each line is a number, a name and a count, as in Common Crawl's graph."""
    names = list(filter(_BARE_NAME.fullmatch, names))
    ends = [(name.partition(".")[0], name.rpartition(".")[2]) for name in names]
    if {last for _, last in ends} <= {"com", "net", "org"}:  # which spares reading the list of suffixes
        return False
    tlds = _top_level_domains()
    forwards = [name for name, (first, last) in zip(names, ends, strict=True) if last in tlds and first not in tlds]
    backwards = [name for name, (first, last) in zip(names, ends, strict=True) if first in tlds and last not in tlds]
    if not forwards:  # com.google could be either, but hardly any site is called "com"; com.br is a suffix.
        backwards += [name for name in names if name not in backwards and _starts_like_an_ending(name)]
    if not forwards and vertices:
        return bool(backwards) or len({first for first, _ in ends}) < len({last for _, last in ends})
    if len(backwards) < 2 or len(forwards) > 4 * len(backwards):  # a mistyped ending or two
        return False
    if len(backwards) > 4 * len(forwards):
        return True
    raise UsageError(
        f'{place} has both names such as "{forwards[0]}" and reversed ones such as "{backwards[0]}". '
        "Write them all one way, or put each kind into a file of its own."
    )


def _starts_like_an_ending(name: str) -> bool:
    return name.startswith(("com.", "net.", "org.")) and not is_suffix(name)


@cache
def _top_level_domains() -> set[str]:
    from publicsuffixlist import PSLFILE

    lines = Path(PSLFILE).read_text("utf-8").splitlines()
    endings = {line.rpartition(".")[2] for line in lines if line and not line.startswith("//")}
    # Punycode alone, since the "idna" codec takes ten times as long to load and to run.
    return {tld if tld.isascii() else f"xn--{tld.encode('punycode').decode()}" for tld in endings} | _PRIVATE_TLDS
