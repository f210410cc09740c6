"""Builds a workspace with a large zone, of which every tenth name has a short page with links and the rest is dead.

    python benchmarks/large_workspace.py DIR [--domains N] [--zfse COMMAND]

With an earlier release as --zfse, the next `zfse run` there is an upgrade. commands.py times the result.
"""

import argparse
import os
import random
import sqlite3
import subprocess
import time
from contextlib import closing
from itertools import accumulate
from pathlib import Path

from measure import ZFSE
from search_workspace import vocabulary
from zones import write_zone

WORDS, LINKS = 50, 3  # of a page


def records(names):
    chance, words = random.Random(1), vocabulary()[:100_000]
    urn = chance.choices(words, cum_weights=list(accumulate(1 / (n + 3) for n in range(len(words)))), k=1 << 21)
    for name in names:
        title, *text = (" ".join(chance.choices(urn, k=count)) for count in (4, WORDS, *[2] * LINKS))
        # A few sites get most of the links.
        targets = (names[int(len(names) * chance.random() ** 3)] for _ in range(LINKS))
        links = "".join(f'<a href="https://{to}/">{label}</a> ' for to, label in zip(targets, text[1:], strict=True))
        html = f"<html lang=en><title>{title}</title><p>{text[0]}<p>{links}"
        block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n{html}".encode()
        fields = f"WARC-Type: response\r\nWARC-Target-URI: https://{name}/\r\nContent-Length: {len(block)}"
        date = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
        yield f"WARC/1.0\r\nWARC-Date: {date}\r\n{fields}\r\n\r\n".encode() + block + b"\r\n\r\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--domains", type=int, default=20_000_000)
    parser.add_argument("--zfse", nargs="+", default=ZFSE)
    args = parser.parse_args()
    folder, archive = args.folder, args.folder / "pages.warc"

    def zfse(*arguments):
        subprocess.run([*args.zfse, *arguments], cwd=folder, env=os.environ | {"PYTHONPATH": ""}, check=True)

    folder.mkdir(parents=True)
    zfse("init")
    (folder / "zone-files" / "example.txt").unlink()
    write_zone(folder / "zone-files" / "test.txt", args.domains)
    zfse("run", "--until", "zones")
    with closing(sqlite3.connect(folder / "cache" / "crawl.db")) as store:
        names = [name for n, (name,) in enumerate(store.execute("SELECT name FROM sites WHERE active")) if n % 19 < 2]
    with archive.open("wb") as out:
        out.writelines(records(names))
    zfse("import", archive.name)
    archive.unlink()
    with closing(sqlite3.connect(folder / "cache" / "crawl.db")) as store, store:
        sql = "UPDATE sites SET failure = 'nxdomain', visited_at = ?1, due = ?1 + 86400 * 7 WHERE due = 0 AND active"
        store.execute(sql, (int(time.time()),))


if __name__ == "__main__":
    main()
