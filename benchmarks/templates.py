"""How much junk the rules and repetition drop together, on home pages in natural proportions, and what that costs.

    python benchmarks/templates.py --homes DIR

DIR holds the files that homes_labels.tsv names, each called DOMAIN.html. The labels are model-labelled. A third of the
groups of near copies, chosen by a hash, is held out. All pages go through `zfse import`, with the default config.
"""

import argparse
import csv
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from measure import report, report_disk

from zfse import Workspace
from zfse.archives.warc import write_warc
from zfse.crawl import recorder
from zfse.model import Fetch
from zfse.names import without_www
from zfse.store import imprints
from zfse.templates import imprint

BY_REPETITION = ("template", "alias")


def labelled():
    with Path(__file__).with_name("homes_labels.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        row["domain"] = without_www(Path(row["file"]).stem.lower())
    return rows


def fetch_of(folder, row):
    return Fetch(
        f"https://{row['domain']}/", 200, [("content-type", "text/html")], (folder / row["file"]).read_bytes(), 0
    )


def timed(module, name, seconds):
    function = getattr(module, name)

    def call(*arguments):
        began = time.thread_time()
        result = function(*arguments)
        seconds[name] += time.thread_time() - began
        return result

    return patch.object(module, name, call)


def judge(folder, rows, *, with_disk=False):
    """Note each page's outcome. Gives the CPU seconds of each step that templates add."""
    seconds = Counter()
    with tempfile.TemporaryDirectory() as work:
        workspace, archive = Workspace.init(work), Path(work, "homes.warc")
        workspace.paths.excluded.write_text("")
        with archive.open("wb") as out:
            write_warc(((row["domain"], True, fetch_of(folder, row)) for row in rows), out, compress=False)
        with (
            timed(imprint, "imprint_of", seconds),
            timed(imprints, "note", seconds),
            timed(recorder, "settle", seconds),
        ):
            began = time.process_time()
            workspace.import_warc(archive)
        if with_disk:
            report("import, CPU for each page", 1000 * (time.process_time() - began) / len(rows), "ms")
        for row in rows:
            fate = workspace.why(row["domain"])
            row["outcome"], row["detail"] = fate.outcome, fate.detail
        if with_disk:
            report_disk(Path(work), workspace.status().outcomes["indexed"])
    return seconds


def share(name, counted, among):
    report(f"{name} ({len(counted)} of {len(among)})", 100 * len(counted) / max(len(among), 1), "%")


def show(part, rows, errors):
    print(f"\n{part}: {len(rows)} pages")
    junk = [row for row in rows if row["label"] == "junk"]
    real = [row for row in rows if row["label"] == "real" and row["outcome"] != "noindex"]
    dropped = [row for row in junk if row["outcome"] != "indexed"]
    lost = [row for row in real if row["outcome"] not in ("indexed", "alias")]
    share("junk dropped", dropped, junk)
    share("  by repetition alone", [row for row in dropped if row["outcome"] in BY_REPETITION], junk)
    share("real pages lost", lost, real)
    share("  as templates", [row for row in lost if row["outcome"] == "template"], real)
    share("real pages that became aliases", [row for row in real if row["outcome"] == "alias"], real)
    for row in [*(row for row in junk if row["outcome"] == "indexed"), *lost] if errors else ():
        print("   ", row["label"], row["group"], row["file"], row["outcome"], row["detail"])


def one_of_each_group(rows):
    """Copies, so that no page has repetition to speak against it."""
    return [dict(row) for row in {row["group"]: row for row in reversed(rows)}.values()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--homes", type=Path, required=True)
    parser.add_argument("--tuning", action="store_true", help="leave out the held-out third, and list the errors")
    options = parser.parse_args()
    rows = [row for row in labelled() if row["part"] == "tuning" or not options.tuning]
    singles = one_of_each_group(rows)
    judge(options.homes, singles)
    seconds = judge(options.homes, rows, with_disk=not options.tuning)
    for part in ["tuning"] if options.tuning else ["tuning", "held-out"]:
        for name, pages in (("one page of each group", singles), ("natural proportions", rows)):
            show(f"{part}, {name}", [row for row in pages if row["part"] == part], options.tuning and pages is rows)
    print()
    for name, spent in seconds.items():
        report(f"CPU a page, {name}", 1000 * spent / len(rows), "ms")
    report("CPU a page, in all", 1000 * seconds.total() / len(rows), "ms")


if __name__ == "__main__":
    main()
