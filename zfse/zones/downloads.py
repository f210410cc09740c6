"""Where downloads wait until they are checked, and what is remembered of them."""

from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from zfse.errors import ZfseError
from zfse.files import locking, replacing
from zfse.zones.archives import DAMAGE, open_gzip
from zfse.zones.master import MasterReader


class Memo(msgspec.Struct):
    """What is known of a zone's last download."""

    finished: bool = False
    started_at: float = 0.0
    length: int | None = None
    validator: str = ""  # the ETag or Last-Modified of the version that the draft is part of
    release: str = ""  # of Common Crawl


class Draft:
    """A file on its way. It is hidden in zone-files/, so `run` passes it over."""

    def __init__(self, folder: Path, name: str) -> None:
        self.name = name
        self.path, self._memo_file = folder / f".{name}.part", folder / f".{name}.json"
        try:
            self.memo = msgspec.json.decode(self._memo_file.read_bytes(), type=Memo)
        except (FileNotFoundError, msgspec.DecodeError):
            self.memo = Memo()

    @property
    def received(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def remember(self) -> None:
        with replacing(self._memo_file) as file:
            file.write(msgspec.json.encode(self.memo))


class Download(Draft):
    """One zone's way into zone-files/."""

    def __init__(self, folder: Path, apex: str) -> None:
        super().__init__(folder, apex)
        self.target = folder / f"{apex}.txt.gz"

    def install(self) -> None:
        """Replace the previous file, if the draft is a whole copy of the zone."""
        fault = self._fault()
        if fault:
            self.path.unlink()
            raise ZfseError(f"{self.name}: the download {fault}, so it was thrown away. Try again later.")
        self.path.replace(self.target)

    def _fault(self) -> str | None:
        reader = MasterReader(self.name)
        try:
            with open_gzip(self.path) as text:
                reader.feed(text.read(1 << 16).decode(errors="replace") + "\n")
                while text.read(1 << 20):
                    pass
        except DAMAGE as error:
            return f"is not a whole gzip file ({error})"
        return None if reader.apex == self.name else "does not start with the zone's SOA record"


def alone_in(folder: Path) -> AbstractContextManager[object]:
    """Two downloads of a zone would write to the same draft."""
    message = f"Another zfse is downloading into {folder}. Wait for it to end."
    return locking(folder / ".download.lock", busy=lambda: message)
