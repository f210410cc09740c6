"""`workspace.work`: what the pipeline has to do and is doing, and runs in a process of their own."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from zfse import activity
from zfse.activity import Run
from zfse.errors import UsageError, ZfseError
from zfse.facades.folder import Facade
from zfse.files import locking
from zfse.store import schedule

if TYPE_CHECKING:
    from zfse.upkeep.due import Due

_START_SECONDS = 30
_OUTPUT_BYTES = 4_000


class Work(Facade):
    def latest(self) -> Run | None:
        """The run that is going on, or else the last one."""
        return activity.latest(self._folder.paths)

    def running(self) -> Run | None:
        run = self.latest()
        return run if run and run.state == "running" else None

    def waiting(self) -> int:
        """How many sites wait for another try."""
        with self._folder.store() as store:
            return schedule.count_waiting(store)

    def due(self) -> "list[Due]":
        """What the next run would do, and why."""
        from zfse.upkeep.due import due

        with self._folder.store() as store:
            return list(due(self._folder.config, store))

    def start(self, *, spider: int = 0, retry: bool = False, confirmed: bool = False) -> None:
        """Start `zfse run` as a process that outlives this one, and return once it is at work."""
        paths = self._folder.paths
        # -P, or a file in the workspace could stand in for a library.
        command = [sys.executable, "-P", "-m", "zfse", "run", *["--retry"] * retry, *["--yes"] * confirmed]
        command += [f"--spider={spider}", f"-config={paths.config}", f"-cache={paths.cache}"]
        command += [f"-zoneFiles={paths.zone_files}"]
        environment = os.environ | _as_variables(self._folder.overrides)
        with locking(paths.cache / "start.lock"):
            if self.running():
                raise UsageError("A run is going on already.")
            before = self.latest()
            with self._output.open("wb") as output:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                    env=environment,
                )
            threading.Thread(target=process.wait, daemon=True).start()  # or it would stay as a zombie
            deadline = time.monotonic() + _START_SECONDS
            while self.latest() == before and process.returncode is None and time.monotonic() < deadline:
                time.sleep(0.05)
            if process.returncode and self.latest() == before:
                cause = "".join(self._last_lines()[-1:]).removeprefix("zfse: ")
                raise ZfseError(f"The run did not start. {cause}")

    def stop(self) -> None:
        """Have the run end as it does for Ctrl-C, whoever started it."""
        if not self.running():
            raise UsageError("No run is going on.")
        activity.ask_to_stop(self._folder.paths)

    def output(self) -> list[str]:
        """The last lines that the latest run printed, if `start` started it."""
        run = self.latest()
        if not (run and self._output.exists()):
            return []
        printed_during_it = self._output.stat().st_mtime >= run.started_at
        return self._last_lines() if printed_during_it else []

    @property
    def _output(self) -> Path:
        return self._folder.paths.cache / "run.log"

    def _last_lines(self) -> list[str]:
        skipped = max(self._output.stat().st_size - _OUTPUT_BYTES, 0)
        with self._output.open("rb") as file:
            file.seek(skipped)
            lines = file.read().decode(errors="replace").splitlines()
        return lines[1:] if skipped else lines


def _as_variables(general: dict[str, Any]) -> dict[str, str]:
    """Keys of [General], as the environment overrides them."""
    texts = {key: " ".join(value) if isinstance(value, list | tuple) else str(value) for key, value in general.items()}
    return {f"ZFSE_{key.upper()}": text for key, text in texts.items()}
