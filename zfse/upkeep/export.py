"""Writes the indexed pages, or the sites with one outcome, for other programs."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Literal

from zfse.errors import UsageError, did_you_mean
from zfse.files import json_line
from zfse.model import Document, Domain
from zfse.outcomes import Outcome
from zfse.store import Store, documents, fates, pages

log = logging.getLogger(__name__)

Format = Literal["jsonl", "csv", "warc"]


def records(store: Store, outcome: str | None = None) -> Iterator[dict[str, Any]]:
    if outcome is None:
        return (document.as_json() for document in documents.every(store))
    known = [*Outcome, *fates.status(store).outcomes]
    if outcome not in known:
        raise UsageError(f'No site has the outcome "{outcome}".{did_you_mean(outcome, known)}')
    return (fate.as_json() for fate in fates.with_outcome(store, outcome))


def write(store: Store, out: BinaryIO, kind: Format, outcome: str | None = None, *, compress: bool = False) -> None:
    if kind == "jsonl":
        out.writelines(map(json_line, records(store, outcome)))
    elif kind == "csv":
        blank = Document() if outcome is None else fates.Fate(Domain(""), "", "", "", None, None, None)
        _write_csv(records(store, outcome), list(blank.as_json()), out)
    elif outcome is None:
        from zfse.archives.warc import write_warc

        write_warc(pages.indexed_fetches(store), out, compress=compress)
        if freed := pages.count_freed(store):
            log.warning(f"Pages left out, since `zfse compact` freed their bodies: {freed:,}. A visit restores each.")
    else:
        raise UsageError("--outcome lists sites, not pages, so it needs the format jsonl or csv.")


def _write_csv(rows: Iterable[dict[str, Any]], columns: list[str], out: BinaryIO) -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="")
    try:
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)  # or a spreadsheet might start a cell at ";" or a tab
        writer.writerow([*columns, "fields"])
        for row in rows:
            cells = [row.pop(column) for column in columns]
            writer.writerow(map(_cell, [*cells, json_line(row).decode().strip() if row else ""]))
    finally:
        text.detach()


def _cell(value: Any) -> str:
    text = " ".join(value) if isinstance(value, list | tuple) else "" if value is None else str(value)
    # A spreadsheet would run such a cell as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else text
