"""Chunked transfer coding as browsers read it. aiohttp refuses chunks that end in a bare LF."""

import re

from zfse.outcomes import Outcome, Rejected

_SIZE = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;|$)")


class Chunks:
    """Appends the chunks' data to `body`."""

    def __init__(self, body: bytearray) -> None:
        self.ended = False  # the last chunk has come
        self.closed = False  # so has the empty line that follows its trailers
        self._body = body
        self._line = bytearray()
        self._missing = 0  # bytes of the current chunk

    def feed(self, data: bytes) -> None:
        position = 0
        while position < len(data) and not self.closed:
            if self._missing:
                piece = data[position : position + self._missing]
                self._body += piece
                self._missing -= len(piece)
                position += len(piece)
                continue
            end = data.find(b"\n", position)
            if end < 0:
                self._line += data[position:]
                return
            line = bytes(self._line + data[position:end]).strip()
            self._line.clear()
            position = end + 1
            self._read_line(line)

    def _read_line(self, line: bytes) -> None:
        if self.ended:
            self.closed = not line
        elif size := _SIZE.match(line):
            self._missing = int(size[1], 16)
            self.ended = not self._missing
        elif line:
            raise Rejected(Outcome.BAD_RESPONSE, "the body's chunks are malformed")
