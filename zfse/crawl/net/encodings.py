"""Undoes content encodings, up to a limit, keeping whatever a damaged stream still yields."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import cast

import brotli
import zstandard
from isal import isal_zlib

from zfse.outcomes import Outcome, Rejected

ACCEPTED = "gzip, deflate, br, zstd"
_MOST_LAYERS = 3
_MOST_MEMBERS = 64
_GZIP = b"\x1f\x8b"
_CHECKSUM = 8
# isal's stub declares its error as an instance.
_DAMAGE = cast(type[Exception], isal_zlib.error), brotli.error, zstandard.ZstdError


def decoded(body: bytes, content_encoding: str, limit: int) -> bytes:
    """At most `limit` bytes. Browsers ignore labels that name no encoding, such as "none" or "utf-8"."""
    labels = [label.strip() for label in content_encoding.lower().split(",")]
    layers = [label for label in labels if label in _DECODERS]
    if len(layers) > _MOST_LAYERS:
        raise Rejected(Outcome.BAD_RESPONSE, f"the body is compressed {len(layers)} times over")
    for name in reversed(layers):
        pieces, size = [], 0
        with suppress(*_DAMAGE):
            for piece in _DECODERS[name](body, limit):
                pieces.append(piece)
                size += len(piece)
                if size >= limit:
                    break
        if size:
            body = b"".join(pieces)
        elif body and not body[:64].lstrip().isascii():  # Some servers label a plain body as compressed.
            raise Rejected(Outcome.BAD_RESPONSE, f"the body is not valid {name}")
    return body[:limit]


def gunzipped(wire: bytes, limit: int) -> bytes:
    """The contents of one sound gzip stream within the limit, which can be stored as it came. Otherwise nothing."""
    if int.from_bytes(wire[-4:], "little") <= limit:  # its declared size
        with suppress(*_DAMAGE):
            stream = isal_zlib.decompressobj(31)
            body = stream.decompress(wire, limit)
            if stream.eof and not stream.unused_data:
                return body
    return b""


def _inflate(body: bytes, limit: int, window: int) -> Iterator[bytes]:
    for _ in range(_MOST_MEMBERS):
        stream = isal_zlib.decompressobj(window)
        # The checksum goes in last and alone, so that a wrong one costs nothing.
        yield stream.decompress(memoryview(body)[:-_CHECKSUM], limit)
        if not stream.eof:
            yield stream.decompress(body[-_CHECKSUM:], limit)
            return
        body = stream.unused_data + body[-_CHECKSUM:]
        if not body.startswith(_GZIP):
            return


def _gzip(body: bytes, limit: int) -> Iterator[bytes]:
    return _inflate(body, limit, 31)


def _deflate(body: bytes, limit: int) -> Iterator[bytes]:
    """The standard asks for a zlib wrapper, which many servers leave out."""
    wrapped = len(body) > 1 and body[0] & 15 == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _inflate(body, limit, 15 if wrapped else -15)


def _brotli(body: bytes, limit: int) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    yield stream.process(body, output_buffer_limit=limit)
    while not stream.is_finished() and (piece := stream.process(b"", output_buffer_limit=limit)):
        yield piece


def _zstd(body: bytes, limit: int) -> Iterator[bytes]:
    stream = zstandard.ZstdDecompressor(max_window_size=8 << 20).stream_reader(body)
    while piece := stream.read(min(limit, 1 << 17)):
        yield piece


_DECODERS: dict[str, Callable[[bytes, int], Iterator[bytes]]] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
}
