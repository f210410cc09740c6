"""Tells other processes, such as the web server, what the pipeline is doing or how it ended, and lets them stop it."""

import fcntl
import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from zfse import progress
from zfse.config import Paths
from zfse.files import locking, replacing

_INTERVAL = 1.0
_STOP_CHECK = 0.25  # seconds

# "stopped" is by `ask_to_stop`, "interrupted" by a signal, and "killed" an end that left no word.
State = Literal["running", "finished", "stopped", "interrupted", "failed", "killed"]


class Activity(msgspec.Struct, frozen=True):
    stage: str
    done: int
    total: int | None
    unit: str
    rate: float
    seconds_left: float | None
    at: float


class Run(msgspec.Struct, frozen=True):
    state: State
    started_at: float
    updated_at: float
    activity: Activity | None = None  # the stage that is running, or in which it was killed
    problems: list[str] = []


def latest(paths: Paths) -> Run | None:
    """The run that is going on, or else the last one."""
    try:
        with _file(paths, "lock").open("rb") as lock:
            alive = _is_held(lock.fileno())
            run = msgspec.json.decode(_file(paths, "json").read_bytes(), type=Run)
    except (OSError, msgspec.DecodeError):
        return None
    return replace(run, state="killed") if run.state == "running" and not alive else run


def ask_to_stop(paths: Paths) -> None:
    # A file, since a process id means another process in another container.
    _file(paths, "stop").touch()


def note_problems(paths: Paths, problems: list[str]) -> None:
    """Add to the record of the run that has just ended."""
    run = latest(paths)
    if problems and run and run.state != "running":
        _write(paths, replace(run, problems=problems))


@contextmanager
def publishing(paths: Paths) -> Iterator[None]:
    # The lock is the proof of life: the system frees it however the process ends.
    with locking(_file(paths, "lock")), _obeying_stop(paths) as asked:
        publisher = _Publisher(paths)
        progress.log.addHandler(publisher)
        state: State = "failed"
        problems = []
        try:
            yield
            state = "finished"
        except KeyboardInterrupt:
            state = "stopped" if asked.is_set() else "interrupted"
            raise
        except Exception as error:
            problems.append(str(error) or type(error).__name__)
            raise
        finally:
            progress.log.removeHandler(publisher)
            _write(paths, Run(state, publisher.started_at, time.time(), problems=problems))


@contextmanager
def _obeying_stop(paths: Paths) -> Iterator[threading.Event]:
    """Turns a request to stop into Ctrl-C. Gives whether one came."""
    request, asked, over = _file(paths, "stop"), threading.Event(), threading.Event()

    def watch() -> None:
        while not over.wait(_STOP_CHECK):
            if request.exists():
                asked.set()
                os.kill(os.getpid(), signal.SIGINT)
                return

    request.unlink(missing_ok=True)
    if threading.current_thread() is threading.main_thread():  # Signals reach no other.
        threading.Thread(target=watch, name="zfse-stop", daemon=True).start()
    try:
        yield asked
    finally:
        over.set()


def _file(paths: Paths, ending: str) -> Path:
    return paths.cache / f"run.{ending}"


def _is_held(descriptor: int) -> bool:
    """If it is not, no run starts until the descriptor is closed."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    return False


def _write(paths: Paths, run: Run) -> None:
    with suppress(OSError), replacing(_file(paths, "json")) as file:
        file.write(msgspec.json.encode(run))


class _Publisher(logging.Handler):
    def __init__(self, paths: Paths) -> None:
        super().__init__()
        self._paths, self._last = paths, 0.0
        self._shown: progress.Stage | None = None
        self.started_at = time.time()
        self._publish(None)

    def emit(self, record: logging.LogRecord) -> None:
        stage = record.msg
        if not isinstance(stage, progress.Stage):
            return
        if stage.finished and stage is self._shown:
            self._publish(None)
        elif not stage.finished and record.created - self._last >= _INTERVAL:
            self._last = record.created
            self._publish(stage)

    def _publish(self, stage: progress.Stage | None) -> None:
        self._shown, now, activity = stage, time.time(), None
        if stage:
            activity = Activity(stage.name, stage.done, stage.total, stage.unit, stage.rate, stage.seconds_left, now)
        _write(self._paths, Run("running", self.started_at, now, activity))
