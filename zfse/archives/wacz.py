"""Opens the archives in a file: the file itself, or the WARC files in a WACZ, which is a zip."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from zfse.archives.warc import DamagedArchive

ZIP_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError
_NAMED = 5  # files, in a message


class Archive(NamedTuple):
    name: str
    size: int
    file: BufferedReader


@contextmanager
def archives_in(path: Path) -> Iterator[Iterator[Archive]]:
    with path.open("rb") as file:
        if not file.peek(4).startswith(b"PK\3\4"):
            yield iter([Archive(path.name, path.stat().st_size, file)])
            return
        try:
            yield _members(zipfile.ZipFile(file))
        except ZIP_DAMAGE as error:
            raise DamagedArchive(f"is a zip file that cannot be read ({error})") from None


def _members(zipped: zipfile.ZipFile) -> Iterator[Archive]:
    members = [member for member in zipped.infolist() if member.filename.lower().endswith((".warc", ".warc.gz"))]
    if not members:
        raise DamagedArchive(f"is a zip file without a WARC: it holds {', '.join(zipped.namelist()[:_NAMED]):.300}")
    for member in members:
        if member.flag_bits & 1:
            raise DamagedArchive("is a zip file with a password")
        raw: Any = zipped.open(member)
        with BufferedReader(raw) as file:
            yield Archive(member.filename, member.file_size, file)
