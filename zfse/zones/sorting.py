"""Sorts and merges more names than memory holds."""

import heapq
from bisect import bisect_left
from collections.abc import Iterator
from typing import IO

import msgspec
import zstandard

# Each name's evidence: its nameservers in any order, and SIGNED if it has a DS record, separated by spaces.
Entries = dict[str, str]
SIGNED = "+"
MOST_NAMESERVERS = 32

RUN = 50_000  # names sorted in memory
_PIECE = 250  # names of each run that a merge holds at once
_decode = msgspec.msgpack.Decoder(tuple[list[str], list[str], str]).decode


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
        self.written = 0  # names, some of them more than once

    def write(self, entries: Entries) -> None:
        """Move the entries to disk."""
        if names := sorted(entries):
            self._runs.append((names[0], self._scratch.seek(0, 2)))
        compress = zstandard.ZstdCompressor(level=-1).compress
        for start in range(0, len(names), _PIECE):
            piece, following = names[start : start + _PIECE], names[start + _PIECE : start + _PIECE + 1]
            packed = compress(msgspec.msgpack.encode((piece, [entries[name] for name in piece], "".join(following))))
            self._scratch.write(len(packed).to_bytes(4) + packed)
        self.written += len(names)
        entries.clear()

    def merged(self, size: int) -> Iterator[Entries]:
        """Each name once, in order, in batches of at most `size`."""
        heads, held, enough = sorted(self._runs), Entries(), size
        decompress = zstandard.ZstdDecompressor().decompress
        while heads:
            self._scratch.seek(heapq.heappop(heads)[1])
            names, values, following = _decode(decompress(self._scratch.read(int.from_bytes(self._scratch.read(4)))))
            if following:
                heapq.heappush(heads, (following, self._scratch.tell()))
            if held.keys().isdisjoint(names):
                held.update(zip(names, values, strict=True))
            else:
                for name, value in zip(names, values, strict=True):
                    held[name] = joined(held[name], value) if name in held else value
            if len(held) >= enough or not heads:
                # No run has anything more to say about the names before the lowest unread one.
                ready = sorted(held)
                del ready[bisect_left(ready, heads[0][0]) if heads else len(ready) :]
                for start in range(0, len(ready), size):
                    yield {name: held.pop(name) for name in ready[start : start + size]}
                held = dict(held)
                enough = len(held) + max(size - _PIECE, len(held), 1)
