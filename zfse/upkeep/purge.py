"""`-purge`: deletes all that zfse made."""

import shutil

from zfse.config import Paths
from zfse.session import locked
from zfse.store import open_store, reserve, upkeep


def purge(paths: Paths) -> None:
    with locked(paths):
        open_store(paths.store).close()  # refuses a file that is not ours to delete
        forget_derived(paths)  # first: an interruption must not leave indexes beside an empty store
        upkeep.delete(paths.store)
        reserve.delete(paths.store)


def forget_derived(paths: Paths) -> None:
    """Delete by name, since the cache may be a folder with other files in it. The caller holds the lock."""
    for index in paths.index_files():
        upkeep.delete(index)
    paths.output.unlink(missing_ok=True)
    shutil.rmtree(paths.scratch, ignore_errors=True)
