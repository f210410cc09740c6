"""What makes a zip file a backup."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec

STORE = "cache/crawl.db"
COMMENT = b"zfse backup"


class Note(msgspec.Struct, omit_defaults=True):
    """What a zip file has no field for. It is the comment of a member."""

    quoted: bool = False  # The name is not UTF-8, and so is written as in a URL.
    modified_ns: int | None = None  # A zone file with another time counts as touched.
    empty: bool = False  # The store has no sites.


def note_of(member: ZipInfo) -> Note:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(member.comment, type=Note)
    return Note()


def is_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return archive.comment == COMMENT and STORE in archive.namelist()
    except (BadZipFile, NotImplementedError, UnicodeError):
        return False


def hidden_or_above(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "/")) for part in parts)
