"""A worker's judge.

A worker crawls on a thread, and only a main thread can be interrupted inside a regular expression. So filters that may
hang run in a child process.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from zfse.cluster.bundle import Bundle, unpack
from zfse.config import Config
from zfse.errors import ZfseError
from zfse.filters.judge import UNFILTERED, Judge
from zfse.model import Domain, Fetch
from zfse.outcomes import Outcome
from zfse.reports import Capture, Verdict
from zfse.session import rare_collections
from zfse.store.packing import pack_fetch

_PATIENCE = 10.0  # seconds; the child's own time limit comes first, unless compiled code ignores it
_unpacking = threading.Lock()  # Loading plugins changes sys.path and sys.modules.


@contextmanager
def judge_for(bundle: Bundle, root: Path) -> Iterator[tuple[Config, "Judge | ChildJudge"]]:
    with _unpacking:
        config = unpack(bundle, root)
    if any(step.may_hang for step in config.post_crawl_filters):
        with closing(ChildJudge(bundle, root)) as judge:
            yield config, judge
    else:
        yield config, Judge(config)


class ChildJudge:
    def __init__(self, bundle: Bundle, root: Path) -> None:
        self._workspace = bundle, root
        self.fingerprint = self._start()

    def capture(self, domain: Domain, fetch: Fetch, *, home: bool) -> Capture:
        # The first death may have been the work of something else, such as a lack of memory.
        for _ in range(2):
            try:
                self._pipe.send((domain, fetch, home))
                if self._pipe.poll(_PATIENCE):
                    return Capture(pack_fetch(fetch), self._pipe.recv())
                self._restart()
                return self._failure(fetch, Outcome.PLUGIN_ERROR, f"a filter took more than {_PATIENCE:g} seconds")
            except (EOFError, OSError):
                self._restart()
        return self._failure(fetch, Outcome.CRASHED, "zfse died twice while reading this page")

    def close(self) -> None:
        self._pipe.close()
        self._child.kill()
        self._child.wait()

    def _failure(self, fetch: Fetch, outcome: str, detail: str) -> Capture:
        return Capture(pack_fetch(fetch), Verdict(self.fingerprint, outcome, detail, UNFILTERED))

    def _restart(self) -> None:
        self.close()
        self._start()

    def _start(self) -> str:
        # Not by multiprocessing, which refuses children to Dask's daemon processes.
        self._pipe, theirs = Pipe()
        with theirs:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                start_new_session=True,  # Ctrl-C is for the worker, and the child ends with the pipe.
            )
        try:
            self._pipe.send(self._workspace)
            answer: str | ZfseError = self._pipe.recv()
        except (EOFError, OSError):
            answer = ZfseError("Its filters ended their process as they started. Its log may say why.")
        if isinstance(answer, ZfseError):
            self.close()
            raise answer
        return answer


def _serve(pipe: Connection) -> None:
    try:
        judge = Judge(unpack(*pipe.recv()))
    except ZfseError as error:
        pipe.send(ZfseError(str(error)))
        return
    pipe.send(judge.fingerprint)
    while True:
        domain, fetch, home = pipe.recv()
        pipe.send(judge.verdict(domain, fetch, home=home))


if __name__ == "__main__":
    with suppress(EOFError, ConnectionError), rare_collections():
        _serve(Connection(int(sys.argv[1])))
