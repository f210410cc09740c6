"""Interrupts a filter that spends too long on one item. A clock ticks beside the work, so an item costs nothing."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

TICK = 1.0  # seconds
TICKS = 8


class Overdue(BaseException):
    """Not an Exception, so that a plugin's `except Exception` lets it through."""

    def __str__(self) -> str:
        return f"it took more than {TICKS * TICK:g} seconds"


class _Limit:
    def __init__(self, current_item: Callable[[], object]) -> None:
        self._current_item = current_item
        self._item: object = None
        self._ticks = 0

    def _tick(self) -> int:
        """For how many ticks the present item has lasted."""
        item = self._current_item()
        self._ticks = self._ticks + 1 if item == self._item else 1
        self._item = item
        return self._ticks


class AlarmLimit(_Limit):
    """For the main thread. Only a signal reaches into a regular expression or a sleep."""

    def __enter__(self) -> None:
        self._caller, self._trace = sys._getframe(1), sys.gettrace()
        self._handler = signal.signal(signal.SIGALRM, self._alarm)
        self._timer = signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
        self._started = time.monotonic()

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, self._handler or signal.SIG_DFL)
        del self._caller
        if sys.gettrace() is not self._trace:
            sys.settrace(self._trace)
        delay, interval = self._timer
        if delay:  # The program that uses zfse had an alarm of its own.
            signal.setitimer(signal.ITIMER_REAL, max(delay - (time.monotonic() - self._started), 1e-6), interval)

    def _alarm(self, _: int, frame: FrameType | None) -> None:
        ticks = self._tick()
        if ticks > TICKS:
            # A bare `except:` swallowed the last one, so raise the next from within that handler.
            while frame and frame is not self._caller:
                frame.f_trace, frame = _raise_at_next_line, frame.f_back
            sys.settrace(lambda *_: None)
        if ticks >= TICKS:
            raise Overdue


def _raise_at_next_line(frame: FrameType, event: str, _: Any) -> Any:
    if event == "line":
        raise Overdue
    return _raise_at_next_line


class ThreadLimit(_Limit):
    """For other threads, which get no signals. It interrupts Python code only."""

    def __enter__(self) -> None:
        self._done = threading.Event()
        threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _watch(self, thread: int) -> None:
        while not self._done.wait(TICK):
            if self._tick() >= TICKS:
                import ctypes

                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))


def time_limit(current_item: Callable[[], object]) -> AlarmLimit | ThreadLimit:
    """Within it, `Overdue` is raised whenever `current_item()` has stayed the same for too long."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    return AlarmLimit(current_item) if on_main_thread else ThreadLimit(current_item)
