"""What the benchmarks share: running a command with its costs, the lab, and printing a figure."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ZFSE = [sys.executable, "-m", "zfse"]
LAB = Path(__file__).resolve().with_name("lab")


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


def own_words(seed):
    """Text for a made-up page. Pages that said the same would be dropped as a template."""
    rng = random.Random(seed)
    return " ".join("".join(rng.choices("aeioubdklmnprst", k=4)) for _ in range(30))


def lab_parser(description, default):
    """The arguments of a benchmark that has parts and runs in the lab."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: {default}")
    parser.add_argument("--pages", type=Path, required=True, help="folder of *.html.gz page bodies")
    return parser


def parsed(parser, parts):
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no such part: {', '.join(unknown)}")
    return args


def again_in_lab(*more, **world):
    """Run this benchmark again with more arguments, inside a lab with the options in `world`."""
    options = [text for name, value in world.items() for text in (f"--{name}", str(value))]
    subprocess.run([LAB / "lab", *options, "--", sys.executable, *sys.argv, *more], check=True)


@contextmanager
def scratch_folder(parent=None):
    if parent:
        parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=parent) as folder:
        yield Path(folder).resolve()


def lab_truth():
    """What each of the lab's sites is."""
    with Path(os.environ["LAB_TRUTH"]).open() as lines:
        return list(map(json.loads, lines))


def audit(workspace):
    """The lab's judgement of a crawl's manners and pages, and the number of faults in it."""
    measure([*ZFSE, "export", "-o", "all.jsonl"], cwd=workspace)
    verdict = measure([LAB / "audit", workspace / "all.jsonl"], check=False).output.strip()
    return verdict, int(verdict.split()[-2])


def percentile(values, share):
    ordered = sorted(values)
    return ordered[min(int(share * len(ordered)), len(ordered) - 1)]


def report(label, value, unit=""):
    figure = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"{label:58} {figure:>9} {unit}".rstrip(), flush=True)


def report_disk(workspace, pages, *, compacting=True):
    for command in ["", "compact", "compact --lean"] if compacting else [""]:
        if command:
            cost = measure([*ZFSE, *command.split()], cwd=workspace)
            report(f"zfse {command}: CPU for each page", 1000 * cost.cpu_seconds / pages, "ms")
        # The reserve for a full disk does not grow beyond 32 MiB.
        disk = sum(file.stat().st_size for file in (workspace / "cache").rglob("*.db*"))
        report(f"disk for each indexed page{f' after {command}' * bool(command)}", disk / pages / 1000, "kB")
