"""Unpacks a backup into a workspace, also while a server has that open."""

import os
import shutil
import sqlite3
import zlib
from filecmp import cmp
from pathlib import Path, PurePosixPath
from urllib.parse import unquote_to_bytes
from zipfile import BadZipFile, ZipFile, ZipInfo

from zfse.config import Paths
from zfse.errors import ZfseError
from zfse.files import replacing
from zfse.progress import Stage, size
from zfse.session import UNPACKED, locked
from zfse.store import Database, reserve, upkeep
from zfse.store.connection import explained, format_of
from zfse.upkeep.backup.format import STORE, hidden_or_above, is_backup, note_of
from zfse.upkeep.purge import forget_derived
from zfse.upkeep.upgrade import upgrade

_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, UnicodeError, zlib.error)


def restore(paths: Paths, file: Path, *, overwrite: bool = False) -> None:
    """Nothing in the workspace changes until the whole archive has been unpacked and checked."""
    if not is_backup(file):
        raise ZfseError(f"{file} is not a zfse backup, or is cut short.")
    unpacked = paths.cache / UNPACKED
    with ZipFile(file) as archive, locked(paths):
        members = {_name_of(member): member for member in archive.infolist() if not member.is_dir()}
        targets = {name: _target(paths, name, file) for name in members}
        try:
            _unpack(archive, members, unpacked, file)
            _check_databases(unpacked, file)
            targets = {name: target for name, target in targets.items() if (unpacked / name).exists()}
            if not overwrite:
                _refuse_to_overwrite(targets, unpacked, paths)
            _install(targets, unpacked, paths)
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)
        reserve.keep(paths.store)
    upgrade(paths)


def _name_of(member: ZipInfo) -> str:
    return os.fsdecode(unquote_to_bytes(member.filename)) if note_of(member).quoted else member.filename


def _target(paths: Paths, name: str, file: Path) -> Path:
    if name == "config.toml":
        return paths.config
    parts = PurePosixPath(name).parts or ("..",)
    base = {"cache": paths.cache, "zone-files": paths.zone_files}.get(parts[0])
    target = base.joinpath(*parts[1:]) if base else paths.root.joinpath(*parts)
    inside = "\0" not in name and target.resolve().is_relative_to((base or paths.root).resolve())
    if hidden_or_above(parts) or not inside or target.is_dir():
        raise ZfseError(f"{file} holds {name!r}, which is not a file inside the workspace. Nothing was restored.")
    return target


def _unpack(archive: ZipFile, members: dict[str, ZipInfo], folder: Path, file: Path) -> None:
    total = sum(member.file_size for member in members.values())
    free = shutil.disk_usage(folder.parent).free
    if total > free:
        raise ZfseError(f"{file} needs {size(total)}, and the disk has {size(free)} free.")
    try:
        with Stage("Restoring", total, "bytes") as stage:
            for name, member in members.items():
                _extract(archive, member, folder / name, stage)
    except _DAMAGE as error:
        raise ZfseError(f"{file} is damaged: {error}. Nothing was restored.") from None


def _extract(archive: ZipFile, member: ZipInfo, path: Path, stage: Stage) -> None:
    with archive.open(member) as source, replacing(path, durable=True) as out:
        while block := source.read(1 << 20):
            out.write(block)
            stage.advance(len(block))
    modified = note_of(member).modified_ns
    if modified is not None:
        os.utime(path, ns=(modified, modified))


def _check_databases(folder: Path, file: Path) -> None:
    """Closing each also takes in its log, where the backup has one."""
    store = folder / STORE
    try:
        with Database(store) as database:
            format_of(database)
            upkeep.check(database)
    except (ZfseError, sqlite3.DatabaseError) as error:
        problem = error if isinstance(error, ZfseError) else explained(error, store)
        cause = str(problem).replace(str(store), f"The store in {file}").partition(" Restore a backup")[0]
        raise ZfseError(f"{cause} Nothing was restored.") from None
    for index in folder.glob("cache/index/*.db"):
        Database(index).close()
    if any(folder.glob("cache/**/*.db-wal")):
        raise ZfseError(f"{file} could not be unpacked whole. Check the room on the disk. Nothing was restored.")


def _refuse_to_overwrite(targets: dict[str, Path], folder: Path, paths: Paths) -> None:
    clashes = [
        name
        for name, target in targets.items()
        if target.exists() and not target.is_relative_to(paths.indexes) and not cmp(folder / name, target, False)
    ]
    if clashes:
        more = f" and {len(clashes) - 3} more" if len(clashes) > 3 else ""
        raise ZfseError(
            f"Restoring would overwrite {', '.join(clashes[:3])}{more}. Use an empty folder, or add --force."
        )


def _install(targets: dict[str, Path], folder: Path, paths: Paths) -> None:
    indexes = {name: target for name, target in targets.items() if target.is_relative_to(paths.indexes)}
    for name, target in targets.items():
        if name != STORE and name not in indexes:
            _move(folder / name, target)
    for own in (paths.zone_files, paths.plugins):
        own.mkdir(exist_ok=True)
    forget_derived(paths)
    # There is a store at every moment, or else a server would make an empty one.
    upkeep.replace(paths.store, folder / STORE)
    forget_derived(paths)  # what a server has made of the old store meanwhile
    for name, target in indexes.items():
        upkeep.replace(target, folder / name)


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.stat().st_dev == target.parent.stat().st_dev:
        source.replace(target)
        return
    with source.open("rb") as file, replacing(target, durable=True) as out:
        shutil.copyfileobj(file, out)
    shutil.copystat(source, target)
