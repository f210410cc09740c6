"""Tells other processes, such as the web server, what the pipeline is doing right now."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from zfse import progress
from zfse.config import Paths
from zfse.files import replacing

_INTERVAL = 1.0
_STALE_AFTER = 60.0  # a killed pipeline leaves its file behind


class Activity(msgspec.Struct, frozen=True):
    stage: str
    done: int
    total: int | None
    unit: str
    rate: float
    seconds_left: float | None
    at: float


def current(paths: Paths) -> Activity | None:
    with suppress(OSError, msgspec.DecodeError):
        activity = msgspec.json.decode(_file(paths).read_bytes(), type=Activity)
        if time.time() - activity.at < _STALE_AFTER:
            return activity
    return None


@contextmanager
def publishing(paths: Paths) -> Iterator[None]:
    publisher = _Publisher(_file(paths))
    progress.log.addHandler(publisher)
    try:
        yield
    finally:
        progress.log.removeHandler(publisher)
        _file(paths).unlink(missing_ok=True)


def _file(paths: Paths) -> Path:
    return paths.scratch / "activity.json"


class _Publisher(logging.Handler):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path, self._last = path, 0.0

    def emit(self, record: logging.LogRecord) -> None:
        stage = record.msg
        if isinstance(stage, progress.Stage) and not stage.finished and record.created - self._last >= _INTERVAL:
            self._last = now = record.created
            activity = Activity(stage.name, stage.done, stage.total, stage.unit, stage.rate, stage.seconds_left, now)
            with suppress(OSError), replacing(self._path) as file:
                file.write(msgspec.json.encode(activity))
