"""Seconds that each offline command takes from the shell, on the demo's workspace and on copies of the given ones.

    python benchmarks/commands.py [WORKSPACE...]

small_server.py and search.py leave large workspaces in their --work folders.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from measure import ZFSE, measure, report

from zfse import Workspace

COMMANDS = [
    "status",
    "why {site}",
    "handlers",
    "search garden",
    "search similar:{site}",
    "zones list",
    "block {site}",
    "unblock {site}",
    "run --until zones",
    "run --dry-run",
    "graph joins",
    "graph export",
    "graph dump",
    "graph rank",
    "export -o all.jsonl",
    "export -o all.csv",
    "export --outcome parked",
    "compact",
    "backup all.zip",
    "restore all.zip --force",
]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("workspaces", nargs="*", type=Path, metavar="WORKSPACE")
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, "demo")]
        report("zfse demo", measure([*ZFSE, "demo", folders[0]]).seconds, "s")
        for number, original in enumerate(parser.parse_args().workspaces):
            folders.append(shutil.copytree(original, Path(scratch, str(number))))
        sites = [next(Workspace(folder).export())["domainName"] for folder in folders]
        print(f"{'domains':28}", *(f"{Workspace(folder).status().domains:>20,}" for folder in folders))
        for command in COMMANDS:
            runs = zip(folders, sites, strict=True)
            costs = [measure([*ZFSE, *command.format(site=site).split()], cwd=folder) for folder, site in runs]
            print(f"{command:28}", *(f"{c.seconds:10.2f} s {c.peak_mb:4.0f} MB" for c in costs), flush=True)


if __name__ == "__main__":
    main()
