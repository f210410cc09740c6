"""Reads a file to its end, and gives each zone or list in it as a sorted stream of names."""

import heapq
import logging
import re
from collections.abc import Callable, Iterator
from itertools import chain, compress, groupby, islice
from operator import attrgetter
from pathlib import Path
from typing import IO

from zfse.errors import ZfseError
from zfse.lists.json_lists import is_json
from zfse.lists.text import is_binary, text_chunks
from zfse.model import Domain
from zfse.zones import archives, sorting
from zfse.zones.lists import SiteList
from zfse.zones.master import ROOT, MasterReader, is_master_file
from zfse.zones.reader import Reader
from zfse.zones.sorting import MOST_NAMESERVERS, SIGNED, Batch, Sorter

log = logging.getLogger(__name__)
_PACKING = re.compile(r"(?:\.(?:gz|bz2|xz|zip|tar|tgz))+(?=/|$)", re.I)


def delegation(evidence: str) -> tuple[tuple[str, ...], bool]:
    """The nameservers, and whether the domain is signed."""
    hosts = sorted(set(evidence.split()))
    signed = evidence != "" and hosts[0] == SIGNED  # It sorts first.
    return tuple(hosts[signed : signed + MOST_NAMESERVERS]), signed


class Listing:
    """One version of a zone or a list."""

    def __init__(self, reader: Reader, sorter: Sorter) -> None:
        self.place, self._sorter = reader.place, sorter
        self.at_most, self.highest = sorter.at_most, sorter.highest
        # Without an SOA record there is no apex to know it by, so it goes by the name of its file.
        self.name = list_name(reader.place)
        self.serial: int | None = None
        self.closed = self.failed = self.unended = self.cut = False
        self._apexes: set[str] = set()
        self._has_strays = False
        if isinstance(reader, MasterReader):
            self.name, self.serial, self._apexes = reader.apex or self.name, reader.serial, reader.apexes
            self.closed, self.failed = reader.closed, reader.failed
            self.unended, self.cut = reader.unended, reader.cut
            # NS records of a top-level domain are its own, unless this is the root zone.
            self._has_strays = reader.apex is None and ROOT not in reader.apexes
        self.at_least = 0 if self._has_strays else max(sorter.at_least - len(self._apexes), 0)

    def batches(self, size: int) -> Iterator[Batch]:
        """Each domain once, in order of name."""
        for names, evidence in self._sorter.merged(size):
            if self._has_strays or SIGNED in evidence or not self._apexes.isdisjoint(names):
                kept = [
                    value != SIGNED and name not in self._apexes and ("." in name or not self._has_strays)
                    for name, value in zip(names, evidence, strict=True)
                ]
                names, evidence = list(compress(names, kept)), list(compress(evidence, kept))
            if names:
                yield Batch(names, evidence)

    def count(self) -> int:
        return sum(len(batch.names) for batch in self.batches(5_000))


def distinct(listings: list[Listing], size: int) -> Iterator[list[Domain]]:
    """The domains of several listings, each once, as the listing that knows most of it has it."""

    def domains(listing: Listing) -> Iterator[Domain]:
        for batch in listing.batches(max(size // len(listings), 1)):
            yield from (
                Domain(name, listing.name, *delegation(evidence)) for name, evidence in zip(*batch, strict=True)
            )

    by_name = groupby(heapq.merge(*map(domains, listings), key=attrgetter("name")), attrgetter("name"))
    best = (max(same, key=lambda domain: bool(domain.nameservers)) for _, same in by_name)
    while batch := list(islice(best, size)):
        yield batch


def read_file(path: Path, place: str, scratch: IO[bytes], on_bytes: Callable[[int], None]) -> list[Listing]:
    """The listings in a file, which live in `scratch`. `on_bytes` is told how far into the file the reading is."""
    listings, empty = [], []
    for name, chunks in _texts(path, place, on_bytes):
        head = next(chunks, "\n")
        if is_binary(head):
            empty.append(f"{name} is not UTF-8 text. Save it as UTF-8, or take it out of the folder.")
            continue
        reader = MasterReader(name) if not is_json(head) and is_master_file(head) else SiteList(name)
        sorter = Sorter(scratch)
        for _ in reader.read(chain([head], chunks)):
            if len(reader.entries) >= sorting.RUN:
                sorter.write(reader.entries)
        sorter.write(reader.entries)
        if reader.understood:
            listings.append(Listing(reader, sorter))
            _warn_of_unreadable_lines(reader)
        else:
            empty.append(_nothing_readable(name, head))
    if not listings:
        raise ZfseError(empty[0] if empty else f"{place} holds no files.")
    for problem in empty:
        log.warning(problem)
    return listings


def _texts(path: Path, place: str, on_bytes: Callable[[int], None]) -> Iterator[tuple[str, Iterator[str]]]:
    """Faults in reading become messages here, apart from those in writing the scratch file."""

    def guarded(chunks: Iterator[str]) -> Iterator[str]:
        try:
            for chunk in chunks:
                on_bytes(file.tell())
                yield chunk
        except archives.DAMAGE as error:
            raise _damaged(place, error) from None

    try:
        with path.open("rb") as file:
            for name, text in archives.texts(file, place):
                yield name, guarded(text_chunks(text, name))
    except archives.DAMAGE as error:
        raise _damaged(place, error) from None


def _damaged(place: str, error: Exception) -> ZfseError:
    if isinstance(error, OSError) and error.strerror:
        return ZfseError(f"{place} cannot be read: {error.strerror}.")
    return ZfseError(f"{place} is truncated or damaged ({error}), so none of it was used. Get it again.")


def list_name(place: str) -> str:
    return _PACKING.sub("", place) or place


def _nothing_readable(name: str, head: str) -> str:
    if "; Transfer failed" in head:
        return f"{name} holds only a failed zone transfer. Get it again."
    found = "no zone records or domain names" if head.strip() else "nothing"
    return f"{name} holds {found}. Mend it, or take it out of the folder."


def _warn_of_unreadable_lines(reader: Reader) -> None:
    if count := reader.unreadable:
        log.warning(f"{reader.place}: skipped {count:,} unreadable {'line' if count == 1 else 'lines'}.")
        for example in reader.examples:
            log.warning(f"  {example}")
