"""How well the filters tell junk from pages, and commerce from the personal web.

    python benchmarks/pages_evaluation.py --pages DIR

DIR holds ID.html.gz files and manifest.jsonl, with a line for each: id, domain, label, and optionally url, is_home,
content_type and headers. The pages go through `zfse import`, and then the preset changes to smallweb. A third of them,
chosen by a hash of the id, is held out: rules are written without looking at those.
"""

import argparse
import gzip
import hashlib
import json
import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from measure import report

from zfse import Workspace
from zfse.archives.warc import write_warc
from zfse.model import Fetch
from zfse.names import host_of, without_www

JUNK = {"parked", "default_page", "placeholder", "error_page"}
COMMERCIAL = {"corporate", "shop", "news"}
PERSONAL = {"personal", "project"}
BUILDERS = {"wordpress", "drupal", "squarespace", "wix", "shopify", "asp.net"}


def held_out(entry):
    return int(hashlib.sha256(entry["id"].encode()).hexdigest(), 16) % 3 == 0


def manifest(folder):
    entries = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    for entry in entries:
        host = host_of(entry.get("url") or "") or entry.get("domain") or f"{entry['id']}.example"
        entry["domain"] = without_www(host)
    return entries


def fetch_of(folder, entry):
    headers = {name.lower(): str(value) for name, value in dict(entry.get("headers") or {}).items()}
    headers["content-type"] = entry.get("content_type") or "text/html"
    body = gzip.decompress((folder / f"{entry['id']}.html.gz").read_bytes())
    # Some servers answer every path with one page, and `import` would skip it under this one.
    url = (entry.get("url") or f"https://{entry['domain']}/").removesuffix("robots.txt")
    return Fetch(url, 200, list(headers.items()), body, 0)


def rounds(entries):
    """Groups without two pages of one domain, so that no page's fate hides another's."""
    seen, groups = Counter(), {}
    for entry in entries:
        seen[entry["domain"]] += 1
        groups.setdefault(seen[entry["domain"]], []).append(entry)
    return groups.values()


def verdicts(workspace):
    sql = "SELECT site, outcome, detail, generator FROM pages JOIN verdicts ON page = id"
    with closing(sqlite3.connect(workspace.paths.store)) as store:
        return {site: verdict for site, *verdict in store.execute(sql)}


def judge(folder, entries):
    """Note each page's verdicts under both presets. exclude.txt is emptied, so that only the page itself counts."""
    with tempfile.TemporaryDirectory() as work:
        workspace, archive = Workspace.init(work), Path(work, "pages.warc")
        with archive.open("wb") as out:
            write_warc(
                ((e["domain"], e.get("is_home", True), fetch_of(folder, e)) for e in entries), out, compress=False
            )
        workspace.import_warc(archive)
        general = verdicts(workspace)
        Path(work, "exclude.txt").touch()
        Workspace.init(work, "smallweb").import_warc()
        smallweb = verdicts(workspace)
    for entry in entries:
        entry["general"], entry["smallweb"] = general[entry["domain"]], smallweb[entry["domain"]]


def measures(entries):
    """Each measure's name, preset, pages, and whether they should be dropped."""
    junk = [e for e in entries if e["label"] in JUNK]
    others = [e for e in entries if e["label"] not in JUNK]
    commercial = [e for e in entries if e["label"] in COMMERCIAL]
    personal = [e for e in entries if e["label"] in PERSONAL and e["general"][2] not in BUILDERS]
    yield "junk dropped by default", "general", junk, True
    yield "other pages dropped by default", "general", others, False
    yield "corporate, shop, news dropped by smallweb", "smallweb", commercial, True
    yield "personal, project kept by smallweb", "smallweb", personal, False


def show(part, entries, errors):
    print(f"\n{part}: {len(entries)} pages")
    for name, preset, group, unwanted in measures(entries):
        dropped = [e for e in group if e[preset][0] != "indexed"]
        counted = len(group) - len(dropped) if "kept" in name else len(dropped)
        report(f"{name} ({counted} of {len(group)})", 100 * counted / max(len(group), 1), "%")
        if preset == "general" and (obeyed := sum(e[preset][0] == "noindex" for e in dropped)):
            print(f"    of which {obeyed} for their own noindex")
        for entry in group if errors else ():
            if (entry[preset][0] != "indexed") != unwanted:
                print("   ", entry["id"], entry["label"], *entry[preset])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=Path, required=True)
    parser.add_argument("--tuning", action="store_true", help="leave out the held-out third, and list the errors")
    options = parser.parse_args()
    entries = [e for e in manifest(options.pages) if e["label"] and not (options.tuning and held_out(e))]
    for group in rounds(entries):
        judge(options.pages, group)
    show("Used for writing rules", [e for e in entries if not held_out(e)], options.tuning)
    if not options.tuning:
        show("Held out", [e for e in entries if held_out(e)], False)
        show("All", entries, False)


if __name__ == "__main__":
    main()
