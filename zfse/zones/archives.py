"""Unpacks a file as it is read. Formats are told by their first bytes, since names mislead."""

import bz2
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any, TextIO, cast

from isal import igzip, isal_zlib

from zfse.errors import ZfseError
from zfse.files import encoding_of

# What the unpackers raise on bad data. zipfile's RuntimeError is for a password or an unknown method.
DAMAGE: tuple[type[Exception], ...] = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    cast("type[Exception]", isal_zlib.error),
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)
open_gzip: Callable[..., IO[bytes]] = igzip.open

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": open_gzip, b"BZh": bz2.open, b"\xfd7zXZ\0": lzma.open}
_DEEPEST = 4
_CHUNK = 1 << 16


def texts(stream: Any, name: str, depth: int = 0) -> Iterator[tuple[str, TextIO]]:
    """The text in a binary stream, or that of each member if it is an archive. Read each before taking the next."""
    if depth > _DEEPEST:
        raise ZfseError(f"{name} is packed more than {_DEEPEST} times over. Unpack it first.")
    stream = io.BufferedReader(stream, _CHUNK) if depth else stream
    head = stream.peek(512)
    for magic, unpack in _COMPRESSED.items():
        if head.startswith(magic):
            with unpack(stream) as unpacked:
                yield from texts(unpacked, name, depth + 1)
            return
    if head.startswith(b"PK\x03\x04"):
        members = _zip_members(stream)
    elif head[257:262] == b"ustar":
        members = _tar_members(stream)
    else:
        with io.TextIOWrapper(stream, encoding_of(head), errors="replace") as text:
            yield name, text
        return
    for path, member in members:
        if not any(part.startswith(".") for part in PurePosixPath(path).parts):
            yield from texts(member, f"{name}/{PurePosixPath(path)}", depth + 1)


def _zip_members(stream: Any) -> Iterator[tuple[str, Any]]:
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            if not member.filename.endswith("/"):
                yield member.filename, archive.open(member)


def _tar_members(stream: Any) -> Iterator[tuple[str, Any]]:
    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            if member.isfile():
                yield member.name, archive.extractfile(member)
    # The checksum of a .tar.gz comes last, and the tar reader stops short of it.
    while stream.read(_CHUNK):
        pass
