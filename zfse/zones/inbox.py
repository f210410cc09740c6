"""Files on their way into zone-files/, and those that wait there for a run."""

import re
import shutil
from itertools import count
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryFile
from typing import IO

from zfse.config import Config
from zfse.errors import UsageError, ZfseError
from zfse.store import Store, zones
from zfse.zones.listing import read_file
from zfse.zones.loading import LEFTOVERS, zone_files

_CHECKED_AT_ONCE = 5_000_000  # bytes; reading a larger file is left to the run
_LONGEST_NAME = 60  # characters, of up to four bytes


def waiting_files(config: Config, store: Store) -> list[str]:
    """Those that the next run will read."""
    stamps = {name: seen.stamp for name, seen in zones.seen_files(store).items()}
    return [file.name for file in zone_files(config) if stamps.get(file.name) != file.stamp]


def add_file(config: Config, name: str, content: IO[bytes], *, replace: bool) -> str:
    """Gives the name that it got: a harmless one, and unless `replace` is set, one that was free."""
    folder, name = config.paths.zone_files, _harmless(name)
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".upload-{token_hex(8)}"  # A run passes over hidden files.
    try:
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)
        if draft.stat().st_size <= _CHECKED_AT_ONCE:
            _check(draft, name)
        target = folder / name if replace else _free(folder / name)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
    return target.name


def discard_file(config: Config, store: Store, name: str) -> None:
    if name not in waiting_files(config, store):
        raise UsageError(f'No file "{name:.80}" waits to be loaded.')
    next(file for file in zone_files(config) if file.name == name).path.unlink()


def _harmless(name: str) -> str:
    """Without folders, and not a name that a run would pass over."""
    last = re.split(r"[/\\]", name)[-1]
    plain = re.sub(r"[^\w.+-]+", "-", last)[-_LONGEST_NAME:].strip(".-") or "upload.txt"
    return f"{plain}.txt" if plain.lower().endswith(LEFTOVERS) else plain


def _free(path: Path) -> Path:
    stem, dot, endings = path.name.partition(".")
    numbered = (path.with_name(f"{stem}-{number}{dot}{endings}") for number in count(2))
    return next(other for other in numbered if not other.exists()) if path.exists() else path


def _check(path: Path, name: str) -> None:
    with TemporaryFile(dir=path.parent) as scratch:
        try:
            read_file(path, name, scratch, lambda position: None)
        except ZfseError as error:
            raise UsageError(str(error)) from None
