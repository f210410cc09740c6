"""Reading the small files that users edit, and writing and locking files safely."""

import fcntl
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import get_ident
from typing import Any, BinaryIO, TextIO

import msgspec

from zfse.errors import UsageError, ZfseError

# JSON allows these unescaped, but terminals obey them or line splitters break at them.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029]")


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path.name} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def lines_of(path: Path) -> list[str]:
    """A missing file has none."""
    text = read_text(path) if path.exists() else ""
    return text.removesuffix("\n").split("\n") if text else []


def entries(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a list, without blank lines and comments."""
    for number, line in enumerate(lines_of(path), 1):
        if (entry := line.replace("\t#", " #").partition(" #")[0].strip()) and not entry.startswith("#"):
            yield number, entry


def files_in(path: Path) -> Iterator[Path]:
    """A file itself, or those in a folder, without hidden ones and bytecode."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.name.startswith((".", "__pycache__")):
                yield from files_in(child)


def json_line(value: Any) -> bytes:
    line = _UNSAFE_IN_A_LINE.sub(lambda found: f"\\u{ord(found[0]):04x}", msgspec.json.encode(value).decode())
    return f"{line}\n".encode()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that readers see either whole or not at all."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.{get_ident()}")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path) as file:
        file.write("".join(f"{line}\n" for line in lines).encode())


@contextmanager
def locking(path: Path, *, busy: Callable[[], str] | None = None) -> Iterator[TextIO]:
    """Wait for the lock, or else fail at once with the message of `busy`. However a process ends, it is freed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (fcntl.LOCK_NB if busy else 0))
        except BlockingIOError:
            assert busy
            raise ZfseError(busy()) from None
        yield lock
