"""Sorts and merges more names than memory holds."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import IO, NamedTuple

import msgspec

# Each name's evidence: its nameservers in any order, and SIGNED if it has a DS record, separated by spaces.
Entries = dict[str, str]
SIGNED = "+"
MOST_NAMESERVERS = 32
END = "\x7f"  # sorts after every name

RUN = 20_000  # names sorted in memory
_PIECE = 200  # names of each run that a merge holds at once
_decode = msgspec.msgpack.Decoder(tuple[list[str], list[str], str]).decode


class Batch(NamedTuple):
    """Entries in order of name."""

    names: list[str]
    evidence: list[str]


def joined(old: str, new: str) -> str:
    if old == new:
        return old
    both = f"{old} {new}"
    return both if len(both) < 1000 else " ".join(sorted(set(both.split()))[: MOST_NAMESERVERS + 1])


class Sorter:
    """Writes sorted runs to a scratch file, which several sorters may share if they write in turn."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._runs: list[tuple[str, int]] = []  # the first name and the position of each
        self.highest = ""
        self.at_most = self.at_least = 0  # names with more than a DS record; close bounds if they came in order

    def write(self, entries: Entries) -> None:
        """Move the entries to disk."""
        names, evidence = _in_order(entries)
        if names:
            self._runs.append((names[0], self._scratch.seek(0, 2)))
            self.at_most += len(names)
            self.at_least += len(names) - bisect_right(names, self.highest) - evidence.count(SIGNED)
            self.highest = max(self.highest, names[-1])
        for start in range(0, len(names), _PIECE):
            end = start + _PIECE
            packed = msgspec.msgpack.encode((names[start:end], evidence[start:end], "".join(names[end : end + 1])))
            self._scratch.write(len(packed).to_bytes(4) + packed)
        entries.clear()

    def merged(self, size: int) -> Iterator[Batch]:
        """Each name once, in order, in batches of at most `size`."""
        names: list[str] = []
        evidence: list[str] = []
        for piece in self._in_turn():
            names += piece.names
            evidence += piece.evidence
            whole = len(names) - len(names) % size
            for start in range(0, whole, size):
                yield Batch(names[start : start + size], evidence[start : start + size])
            del names[:whole], evidence[:whole]
        if names:
            yield Batch(names, evidence)

    def _in_turn(self) -> Iterator[Batch]:
        heads, held, enough = sorted(self._runs), Entries(), 0
        while heads:
            self._scratch.seek(heapq.heappop(heads)[1])
            names, evidence, following = _decode(self._scratch.read(int.from_bytes(self._scratch.read(4))))
            if following:
                heapq.heappush(heads, (following, self._scratch.tell()))
            # No run has anything more to say about the names before the lowest unread one.
            unread = heads[0][0] if heads else END
            if not held and names[-1] < unread:  # as nearly always in a sorted file
                yield Batch(names, evidence)
                continue
            for name, value in zip(names, evidence, strict=True):
                held[name] = joined(held[name], value) if name in held else value
            if len(held) >= enough or not heads:
                names, evidence = _in_order(held)
                ready = bisect_left(names, unread)
                yield Batch(names[:ready], evidence[:ready])
                held = dict(zip(names[ready:], evidence[ready:], strict=True))
                enough = 2 * len(held)


def _in_order(entries: Entries) -> Batch:
    names = sorted(entries)
    return Batch(names, list(entries.values() if names == list(entries) else map(entries.__getitem__, names)))
