"""What the benchmarks share: running a command with its costs, and printing a figure beside its target."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ZFSE = [sys.executable, "-m", "zfse"]


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def measure(command, *, cwd=None, env=None, core=None, check=True):
    """Run a command to its end, on one core if one is named."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        pin = None if core is None else lambda: os.sched_setaffinity(0, {core})
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), stdout=output, stderr=errors, preexec_fn=pin
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if check and process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read()[-3000:]}")
        # A child starts with its parent's peak, so keep the measuring process small.
        return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.read())


def new_workspace(folder: Path):
    """A workspace with the default config and no zone."""
    measure([*ZFSE, "init", folder])
    (folder / "zone-files" / "example.txt").unlink(missing_ok=True)
    return folder


def percentile(values, share):
    ordered = sorted(values)
    return ordered[min(int(share * len(ordered)), len(ordered) - 1)]


def report(label, value, unit="", *, at_most=None, at_least=None):
    verdict = ""
    if at_most is not None:
        verdict = f"target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    if at_least is not None:
        verdict = f"target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    figure = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"{label:58} {figure:>9} {unit:7} {verdict}".rstrip(), flush=True)
