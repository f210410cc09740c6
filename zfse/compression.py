"""Compresses what the store keeps, with a checksum, so that damage is noticed and never read as other text."""

import threading
from typing import Any

import zstandard
from isal import isal_zlib

_GZIP = b"\x1f\x8b"
_EMPTY_FRAME = 13  # bytes, at most
# A damaged size asks for too much memory.
_ERRORS: Any = (zstandard.ZstdError, isal_zlib.error, MemoryError, OverflowError)


class Damaged(Exception):
    """Stored bytes are not what was written, or are no longer there."""


class _Codec(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_zstd = _Codec()


def compress(data: bytes) -> bytes:
    # zstandard leaves its result in a block as large as the input. The copy gives that back.
    return bytes(memoryview(_zstd.compress(data)))


def decompress(packed: bytes, dictionary: zstandard.ZstdCompressionDict | None = None) -> bytes:
    """Of zstd, or of gzip as a server sent it."""
    unzstd = zstandard.ZstdDecompressor(dictionary).decompress if dictionary else _zstd.decompress
    try:
        data = isal_zlib.decompress(packed, 31) if packed.startswith(_GZIP) else unzstd(packed)
    except _ERRORS as error:
        raise Damaged(str(error)) from None
    # A frame that claims to be empty is believed without a look at its checksum.
    if not data and len(packed) > _EMPTY_FRAME and not packed.startswith(_GZIP):
        raise Damaged("its size is wrong")
    return data


def decompress_text(packed: bytes) -> str:
    try:
        return decompress(packed).decode()
    except UnicodeDecodeError as error:
        raise Damaged(str(error)) from None
