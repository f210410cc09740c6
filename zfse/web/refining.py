"""One-click filters. Each only edits the query's text, which so stays the whole truth about a search."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from zfse.model import Document
from zfse.names import unicode_name
from zfse.web.languages import language_name

_PIECE = re.compile(r'(?:"[^"]*"|\S)+')
_CHOICES = 3


class Chip(NamedTuple):
    label: str
    query: str  # after a click
    on: bool


def as_filter(name: str, value: str) -> str:
    value = value.replace('"', " ")
    return f"{name}:{value}" if re.fullmatch(r"[\w.-]+", value) else f'{name}:"{value}"'


def chips(query: str, shown: Sequence[Document], languages: Sequence[str], tlds: Sequence[str]) -> list[list[Chip]]:
    """Groups of filters. What the results have comes first, then what is common in the index."""
    groups = [
        [_toggle(query, "is:smallweb", "Small web only", [])],
        _choices(query, "lang", language_name, (page.lang for page in shown), languages),
        _choices(query, "tld", lambda tld: f".{unicode_name(tld)}", (p.site.rpartition(".")[2] for p in shown), tlds),
    ]
    # Where nothing is found, a further filter cannot help.
    return [group for group in groups if any(shown or chip.on for chip in group)]


def _choices(
    query: str, name: str, label: Callable[[str], str], shown: Iterable[str], common: Sequence[str]
) -> list[Chip]:
    active = [piece.lower() for piece in _PIECE.findall(query) if re.fullmatch(rf"{name}:[\w.-]+", piece, re.I)]
    chosen = [piece.partition(":")[2] for piece in active]
    ranked = [*chosen, *(value for value, _ in Counter(shown).most_common()), *common]
    values = [value for value in dict.fromkeys(ranked) if value and not value.isdigit()][:_CHOICES]
    if len(values) == 1 and not active:
        return []
    # In a fixed order, so that a chip does not move away from under the pointer.
    return [_toggle(query, as_filter(name, value), label(value), active) for value in sorted(values, key=label)]


def _toggle(query: str, wanted: str, label: str, rivals: list[str]) -> Chip:
    pieces = _PIECE.findall(query)
    on = wanted in map(str.lower, pieces)
    kept: list[str] = []
    for piece in pieces:
        if piece.lower() not in (wanted, *rivals):
            kept.append(piece)
        elif kept and kept[-1] in ("OR", "AND", "NOT"):
            kept.pop()
    return Chip(label, " ".join(kept if on else [*kept, wanted]), on)
