"""Keeps a page that kills the process from killing every later run."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path

from zfse.outcomes import Outcome, Rejected

# The first death may have been a `kill -9` that merely found the page being read.
_STRIKES = 2
_SIZE = 8
_IDLE = bytes(_SIZE)


class CrashGuard:
    """A file of page hashes. The last is the page being read; any before it were being read when a process died."""

    def __init__(self, path: Path | None) -> None:
        self._file = None
        self._strikes: Counter[bytes] = Counter()
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o644)
            past = path.read_bytes().removesuffix(_IDLE)
            self._strikes.update(past[at : at + _SIZE] for at in range(0, len(past), _SIZE))
            self._position = len(past)

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None

    @contextmanager
    def watching(self, url: str, fingerprint: str) -> Iterator[None]:
        """With other filters or another zfse, the page gets a fresh chance."""
        if self._file is None:
            yield
            return
        page = blake2b(f"{fingerprint} {url}".encode(), digest_size=_SIZE).digest()
        if self._strikes[page] >= _STRIKES:
            raise Rejected(Outcome.CRASHED, "zfse died twice while reading this page")
        os.pwrite(self._file, page, self._position)
        try:
            yield
        finally:
            os.pwrite(self._file, _IDLE, self._position)
