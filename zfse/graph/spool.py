"""Arrays that are put aside: in memory while they are few, and then in a temporary file."""

import weakref
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_IN_MEMORY = 64 << 20  # bytes


class Slot(NamedTuple):
    offset: int
    length: int
    dtype: np.dtype[Any]

    def part(self, start: int, stop: int) -> "Slot":
        return Slot(self.offset + start * self.dtype.itemsize, stop - start, self.dtype)


class Spool:
    def __init__(self, folder: Path) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY, dir=str(folder))  # noqa: SIM115
        self._end = 0
        weakref.finalize(self, self._file.close)

    def put(self, array: NDArray[Any]) -> Slot:
        slot = Slot(self._end, len(array), array.dtype)
        self._file.seek(self._end)
        self._end += self._file.write(array.data)
        return slot

    def get(self, slot: Slot) -> NDArray[Any]:
        self._file.seek(slot.offset)
        return np.frombuffer(self._file.read(slot.length * slot.dtype.itemsize), slot.dtype)
