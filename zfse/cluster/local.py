"""A Dask cluster on this machine, in a process group of its own.

Started from the coordinator itself, its workers would run the user's script again, and each would answer Ctrl-C.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from zfse.errors import ZfseError

_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.reuse-broadcast-comm": True,
    "distributed.worker.profile.enabled": False,
}


class LocalCluster:
    def __init__(self, workers: int, scratch: Path) -> None:
        self._folder, self._log = scratch / "dask", scratch / "cluster.log"
        self._folder.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-P", "-m", __name__, str(workers), str(self._folder)]
        with self._log.open("wb") as log:
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, start_new_session=True)

    def address(self) -> str:
        """Waits for the scheduler."""
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise ZfseError(f"The local Dask cluster did not start. {self._log} says why.")
        return line.decode().strip()

    def close(self) -> None:
        with self._process, suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGTERM)
        shutil.rmtree(self._folder, ignore_errors=True)


def _serve(workers: int, folder: str) -> None:
    threading.Thread(target=_end_with_the_coordinator).start()
    # What a plugin prints must not fill the pipe.
    announcement = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with announcement:
        import dask
        import distributed

        dask.config.set(_SETTINGS)
        cluster = distributed.LocalCluster(  # type: ignore[no-untyped-call]
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=None,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=folder,
        )
        print(cluster.scheduler_address, file=announcement)
    threading.Event().wait()


def _end_with_the_coordinator() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)


if __name__ == "__main__":
    _serve(int(sys.argv[1]), sys.argv[2])
