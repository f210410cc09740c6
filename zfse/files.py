"""Reading the small files that users edit, and writing and locking files safely."""

import codecs
import fcntl
import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TextIO

import msgspec

from zfse.errors import UsageError, ZfseError

# JSON allows these unescaped, but terminals obey them or line splitters break at them.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029]")
_DRAFT = ".zfse-draft-"


def encoding_of(head: bytes) -> str:
    """Excel and Notepad save "Unicode text" as UTF-16, and begin it with a mark that says so."""
    return "utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path) -> str:
    with path.open("rb") as file, io.TextIOWrapper(file, encoding_of(file.peek(2))) as text:
        try:
            return text.read()
        except UnicodeDecodeError as error:
            raise UsageError(f"{path.name} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def printable(name: str | Path) -> str:
    """A file's name is bytes, which need not be UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def lines_of(path: Path) -> list[str]:
    """A missing file has none."""
    text = read_text(path) if path.exists() else ""
    return text.removesuffix("\n").split("\n") if text else []


def entries(path: Path) -> Iterator[tuple[int, str]]:
    """The numbered lines of a list, without blank lines and comments."""
    for number, line in enumerate(lines_of(path), 1):
        entry = line.replace("\t#", " #").partition(" #")[0].strip()
        if entry and not entry.startswith("#"):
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
def replacing(path: Path, *, durable: bool = False) -> Iterator[BinaryIO]:
    """Write a file that readers see either whole or not at all. If `durable`, that holds after a power cut too."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    _delete_abandoned_drafts(path.parent)
    draft, out = _new_draft(path.parent)
    try:
        with out:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield out
            out.flush()
            if durable:
                os.fsync(out.fileno())
            draft.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)  # A failed write names no file.
        raise
    finally:
        draft.unlink(missing_ok=True)


def _new_draft(folder: Path) -> tuple[Path, BinaryIO]:
    """It is locked for as long as its writer lives."""
    while True:
        draft = folder / f"{_DRAFT}{os.urandom(8).hex()}"
        file = draft.open("xb")
        with suppress(OSError):  # Some network disks have no locks.
            fcntl.flock(file, fcntl.LOCK_EX)
        if draft.exists():
            return draft, file
        file.close()  # Another writer took it for abandoned before it was locked.


def _delete_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{_DRAFT}*"):
        with suppress(OSError), draft.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with replacing(path, durable=True) as file:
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


@contextmanager
def folder_lock(folder: Path, *, shared: bool = False) -> Iterator[None]:
    """Wait for a lock that needs no file, and so no room on the disk."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network disks have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield
    finally:
        with suppress(OSError):  # Closing would leave it to any child that was forked meanwhile.
            fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)
