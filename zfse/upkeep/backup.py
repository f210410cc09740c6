"""Carries a whole workspace, unfinished work included, in one zip file."""

import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from filecmp import cmp
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from zfse.config import Paths
from zfse.errors import UsageError, ZfseError
from zfse.files import files_in, replacing
from zfse.progress import Stage, size
from zfse.session import locked
from zfse.store import open_store, upkeep
from zfse.upkeep.purge import forget

_COMMENT = b"zfse backup"
_STORE = "cache/crawl.db"
_COMPRESSED = {".gz", ".tgz", ".bz2", ".xz", ".zip"}


def backup(paths: Paths, named: Iterable[Path], file: Path) -> None:
    """`named` are the files that handlers' options name."""
    open_store(paths.store).close()
    if file.exists() and not _is_backup(file):
        raise UsageError(f"{file} exists and is not a zfse backup. Choose another name.")
    members = dict(_user_files(paths, named))
    # The store comes last, so that no index in the backup is ahead of it.
    databases = {f"cache/index/{index.name}": index for index in paths.index_files()} | {_STORE: paths.store}
    total = sum(path.stat().st_size for path in (members | databases).values())
    with (
        replacing(file) as out,
        ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
        TemporaryDirectory(prefix=".zfse-", dir=file.absolute().parent) as scratch,
        Stage("Backing up", total, "bytes") as stage,
    ):
        archive.comment = _COMMENT
        for name, path in members.items():
            archive.write(path, name, ZIP_STORED if path.suffix in _COMPRESSED else ZIP_DEFLATED)
            stage.advance(path.stat().st_size)
        for name, path in databases.items():
            copy = Path(scratch, path.name)
            try:
                upkeep.snapshot(path, copy)
            except sqlite3.DatabaseError as error:
                if name == _STORE or isinstance(error, sqlite3.OperationalError):
                    raise
                continue  # A damaged index is rebuilt from the store.
            archive.write(copy, name, ZIP_STORED)  # Pages are compressed already.
            stage.advance(copy.stat().st_size)
            upkeep.delete(copy)


def _user_files(paths: Paths, named: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    yield "config.toml", paths.config
    for place in (paths.plugins, paths.rules, *paths.root.glob("*.txt"), *named):
        for path in files_in(place):
            # `restore` would refuse the whole archive for one such name.
            if path.is_relative_to(paths.root) and not _hidden_or_above((name := path.relative_to(paths.root)).parts):
                yield name.as_posix(), path
    for path in files_in(paths.zone_files):
        yield f"zone-files/{path.relative_to(paths.zone_files).as_posix()}", path


def _hidden_or_above(parts: Iterable[str]) -> bool:
    return any(part.startswith((".", "/")) for part in parts)


def _is_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return archive.comment == _COMMENT and _STORE in archive.namelist()
    except BadZipFile:
        return False


def restore(paths: Paths, file: Path, *, overwrite: bool = False) -> None:
    """Nothing in the workspace changes until the whole archive has been unpacked and checked."""
    if not _is_backup(file):
        raise ZfseError(f"{file} is not a zfse backup, or is cut short.")
    with ZipFile(file) as archive, locked(paths), TemporaryDirectory(prefix=".zfse-", dir=paths.cache) as scratch:
        targets = {name: _target(paths, name, file) for name in archive.namelist() if not name.endswith("/")}
        _unpack(archive, list(targets), Path(scratch), file)
        if not overwrite:
            _refuse_to_overwrite(targets, Path(scratch), paths)
        forget(paths)
        for name, target in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(Path(scratch, name), target)
        for folder in (paths.zone_files, paths.plugins):
            folder.mkdir(exist_ok=True)


def _target(paths: Paths, name: str, file: Path) -> Path:
    if name == "config.toml":
        return paths.config
    first, *rest = parts = PurePosixPath(name).parts or ("..",)
    base = {"cache": paths.cache, "zone-files": paths.zone_files}.get(first)
    target = base.joinpath(*rest) if base else paths.root.joinpath(*parts)
    inside = target.resolve().is_relative_to((base or paths.root).resolve())
    if _hidden_or_above(parts) or target.is_dir() or not inside:
        raise ZfseError(f"{file} holds {name!r}, which is not a file inside the workspace. Nothing was restored.")
    return target


def _unpack(archive: ZipFile, names: list[str], scratch: Path, file: Path) -> None:
    total = sum(member.file_size for member in archive.infolist())
    if total > (free := shutil.disk_usage(scratch).free):
        raise ZfseError(f"{file} needs {size(total)}, and the disk has {size(free)} free.")
    try:
        with Stage("Restoring", total, "bytes") as stage:
            for name in names:
                stage.advance(Path(archive.extract(name, scratch)).stat().st_size)
        upkeep.check_store(scratch / _STORE)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise ZfseError(f"{file} is damaged: {error}. Nothing was restored.") from None
    except ZfseError as error:
        raise ZfseError(str(error).replace(str(scratch / _STORE), f"The store in {file}")) from None


def _refuse_to_overwrite(targets: dict[str, Path], scratch: Path, paths: Paths) -> None:
    clashes = [
        name
        for name, target in targets.items()
        if target.exists() and not target.is_relative_to(paths.indexes) and not cmp(scratch / name, target, False)
    ]
    if clashes:
        more = f" and {len(clashes) - 3} more" if len(clashes) > 3 else ""
        raise ZfseError(
            f"Restoring would overwrite {', '.join(clashes[:3])}{more}. Use an empty folder, or add --force."
        )
