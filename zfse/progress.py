"""Progress of long stages. It travels as log records, so whoever runs zfse decides how it is shown."""

import logging
import time
from types import TracebackType
from typing import Self

log = logging.getLogger("zfse.progress")
log.setLevel(logging.INFO)
log.propagate = False  # ten records a second would flood a program's own log
log.addHandler(logging.NullHandler())
_INTERVAL = 0.1


class Stage:
    """`with Stage("Crawling", total=n, unit="sites") as stage: stage.advance()`"""

    def __init__(self, name: str, total: int | None = None, unit: str = "pages") -> None:
        self.name, self.total, self.unit = name, total, unit
        self.done, self.note, self.finished = 0, "", False
        self.least_left = 0.0  # seconds, if something other than the mean rate sets the pace
        self._started = self._reported = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.finished = True
        self._report()

    def advance(self, count: int = 1, note: str | None = None) -> None:
        self.done += count
        if note is not None:
            self.note = note
        if time.monotonic() - self._reported >= _INTERVAL:
            self._report()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def rate(self) -> float:
        return self.done / max(self.seconds, 1e-6)

    @property
    def seconds_left(self) -> float | None:
        if not (self.total and self.done):
            return None
        return max((self.total - self.done) / self.rate, self.least_left, 0)

    def __str__(self) -> str:
        amount = size if self.unit == "bytes" else "{:,.0f}".format
        only_one = self.done == 1 and (self.total or 0) <= 1
        unit = "" if self.unit == "bytes" else f" {self.unit.removesuffix('s') if only_one else self.unit}"
        share = amount(self.done) + (f" of {amount(self.total)}" if self.total and self.done < self.total else "")
        parts = [share + unit, f"{amount(self.rate)}/s"]
        if self.finished:
            parts.append(f"took {duration(self.seconds)}")
        elif self.seconds_left is not None:
            parts.append(f"{duration(self.seconds_left)} left")
        return f"{self.name}: {', '.join(filter(None, [*parts, '' if self.finished else self.note]))}"

    def _report(self) -> None:
        self._reported = time.monotonic()
        log.info(self)


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


def size(count: float) -> str:
    for unit, length in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= length:
            return f"{count / length:,.1f} {unit}"
    return f"{count:.0f} B"
