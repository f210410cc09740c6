"""A real Dask scheduler on loopback. Workers share this process, which is cheap, unless a test needs to kill one."""

import asyncio
import subprocess
import sys
import threading
import time
from concurrent.futures import Future

import distributed

from tests.support.web import page

# As `zfse`, but with a lease that a test can wait for.
IMPATIENT = [
    sys.executable,
    "-c",
    "from zfse.cluster import channel; channel.LEASE = 1.5; from zfse.cli.main import main; main()",
]


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def in_background(function, **options):
    """On a daemon thread, so that a test that fails does not wait for a crawl that never ends."""
    future = Future()

    def call():
        try:
            future.set_result(function(**options))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def crawling_threads():
    """Those of the workers in this process."""
    return [thread for thread in threading.enumerate() if thread.name.startswith("zfse-crawl")]


class Gate:
    """A page that is held back until the test opens the gate."""

    def __init__(self):
        self.open, self.waiting = False, 0

    async def __call__(self, request):
        self.waiting += 1
        while not (self.open or request.writer.is_closing()):
            await asyncio.sleep(0.02)
        self.waiting -= 1
        return page(request.host)


class Cluster:
    def __init__(self, folder, security=None):
        self.folder, self.security, self.processes = folder, security, []

    def __enter__(self):
        self.folder.mkdir()
        self._dask = distributed.LocalCluster(
            n_workers=0,
            threads_per_worker=1,
            processes=False,
            protocol="tls" if self.security else "tcp",
            security=self.security,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=None,
            local_directory=self.folder,
            silence_logs=False,
        )
        self.address = self._dask.scheduler_address
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()
        self.close()

    def close(self):
        self._dask.close()

    def scale(self, workers, listed=None):
        self._dask.scale(workers)
        until(lambda: len(self._dask.scheduler.workers) == (listed or workers))

    def spawn(self):
        """A worker in a process of its own, which imports from `folder` first."""
        options = "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --local-directory"
        command = [sys.executable, "-m", "dask", "worker", self.address, *options.split(), self.folder]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]
