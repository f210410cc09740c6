"""Keeps a plugin's `print()` out of standard output, which is for results, and its `sys.exit()` from ending zfse."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class _Stdout:
    """Stands in for `sys.stdout` while any thread is in a plugin. Other threads' output goes where it did."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._threads: list[int] = []
        self._real = sys.stdout

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.stderr if threading.get_ident() in self._threads else self._real, name)

    def __enter__(self) -> None:
        with self._lock:
            self._threads.append(threading.get_ident())
            if sys.stdout is not self:
                self._real, sys.stdout = sys.stdout, self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._threads.remove(threading.get_ident())
            if not self._threads and sys.stdout is self:
                sys.stdout = self._real


printing_to_stderr = _Stdout()


def plugin_print(*values: object, **options: Any) -> None:
    """The `print` of a plugin's file, for the threads and exit handlers that it starts."""
    with printing_to_stderr:
        print(*values, **options)


@contextmanager
def calling_plugin() -> Iterator[None]:
    try:
        with printing_to_stderr:
            yield
    except SystemExit as leaving:
        raise RuntimeError(f"it called sys.exit({leaving.code!r})").with_traceback(leaving.__traceback__) from None


def contained(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        with calling_plugin():
            result = function(*arguments, **options)
        # A generator's code runs only as it is read.
        return iter(contained(result.__next__), object()) if isinstance(result, Iterator) else result

    return call


class Contained:
    """An object whose methods are all `contained`."""

    def __init__(self, instance: object) -> None:
        self._instance = instance

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._instance, name)
        return contained(value) if callable(value) else value
