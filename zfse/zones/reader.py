"""What the readers of master files and of domain lists have in common."""

from collections.abc import Iterator

from zfse.zones.sorting import Entries

_SHOWN = 3


class Reader:
    """Takes a text in chunks of whole lines, and gathers its names in `entries` for the caller to take away."""

    def __init__(self, place: str) -> None:
        self.place = place
        self.entries: Entries = {}
        self.understood = False  # at least one line was
        self.unreadable = 0
        self.examples: list[str] = []

    def read(self, chunks: Iterator[str]) -> Iterator[None]:
        """Pauses now and then, for the caller to take the entries."""
        raise NotImplementedError

    def complain(self, text: str, line: int) -> None:
        self.unreadable += 1
        if len(self.examples) < _SHOWN:
            shown = "".join(c if c.isprintable() else "?" for c in " ".join(text[:200].split())[:80])
            self.examples.append(f"{self.place}, line {line}: {shown}")
