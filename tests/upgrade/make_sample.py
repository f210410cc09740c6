"""Keeps a workspace and a backup as the installed zfse makes them, for later versions to be tested on.

Run it once for each release, with that release's own Python:

    /path/to/release/.venv/bin/python -I tests/upgrade/make_sample.py
"""

import json
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from zfse import Workspace, starter
from zfse.demo import web
from zfse.version import __version__

QUERIES = ["MMORPG", "ferns", "gardening", '"pixel art"', "喫茶店", "where:letters>14"]
IMPORTED, LINKED, LAPSED = "kissaten.example", "soldersunday.example", "seedcircle.example"

PLUGINS = """\
import sqlite3

from zfse import Rejected, indexer, post_crawl_filter, pre_crawl_filter, ranker


@pre_crawl_filter
def letters(domain):
    domain.fields["letters"] = len(domain.name.partition(".")[0])
    return not domain.name.startswith("someday")


@post_crawl_filter
def paragraphs(page, *, unwanted: str = ""):
    page.fields["paragraphs"] = len(page.html.css("p"))
    if unwanted and unwanted in page.title:
        raise Rejected("unwanted", f"its title has {unwanted}")
    return True


@indexer
class Titles:
    def __init__(self, db: sqlite3.Connection):
        self.db = db
        db.execute("CREATE TABLE IF NOT EXISTS titles (id INTEGER PRIMARY KEY, title TEXT)")

    def update(self, documents):
        self.db.executemany("REPLACE INTO titles VALUES (?, ?)", [(d.id, d.title.lower()) for d in documents])

    def remove(self, ids):
        self.db.executemany("DELETE FROM titles WHERE id = ?", [(page,) for page in ids])

    def search(self, query):
        sql = "SELECT id, 1.0 / length(title) FROM titles WHERE instr(title, ?)"
        return self.db.execute(sql, (" ".join(query.words),)).fetchall()


@ranker
def short_names(candidates, query):
    return [1 / len(candidate.document.site) for candidate in candidates]
"""

OWN_TABLES = """
# My own handlers.
[[PostCrawlFilters]]
type = "plugin.paragraphs"
unwanted = "Outlet"

[[Indexer]]
type = "plugin.titles"

[[Rankers]]
type = "plugin.short_names"
weight = 0.2  # a nudge
"""


def new_workspace(folder, general):
    workspace = Workspace(folder, **general)
    starter.write(workspace.paths, examples=False)
    return workspace


def write_zone(workspace, *, without):
    lines = web.zone_file().splitlines(keepends=True)
    kept = [line for line in lines if not line.startswith(without)]
    (workspace.paths.zone_files / "example.txt").write_text("".join(kept))


def archive_of(site, folder, general):
    workspace = new_workspace(folder, general)
    (workspace.paths.zone_files / "one.txt").write_text(site)
    workspace.run()
    with (folder / "one.warc.gz").open("wb") as file:
        workspace.export_to(file, "warc", compress=True)
    return folder / "one.warc.gz"


def fill(workspace, archive):
    paths = workspace.paths
    config = paths.config.read_text().replace('contact = ""', 'contact = "me@example.org"  # my own address')
    paths.config.write_text(config + OWN_TABLES)
    (paths.plugins / "mine.py").write_text(PLUGINS)
    paths.excluded.write_text("cheap-*\nforgotten.example\n")
    paths.roots.write_text("".join(f"{root}\n" for root in web.ROOTS))

    write_zone(workspace, without=(IMPORTED, LINKED, "best-mmorpg", "dragonrealm", "xn--"))
    (paths.zone_files / "list.csv").write_text("rank,domain\n1,bücherwurm.example\n2,dead.example\n")
    workspace.run()
    workspace.compact()  # so that one junk page has no body
    workspace.import_warc(archive)
    workspace.spider(pause_in_seconds=0)
    write_zone(workspace, without=(IMPORTED, LINKED, LAPSED, "xn--"))
    workspace.run()
    workspace.block("saltmarsh.example")
    workspace.unblock("dragonrealm.example")
    workspace.run()


def contents(workspace):
    status = workspace.status()
    return {
        "made_at": time.time(),
        "outcomes": {site["domainName"]: name for name in status.outcomes for site in workspace.export(name)},
        "pages": sorted(workspace.export(), key=lambda page: page["url"]),
        "zones": {zone.zone: zone.domains for zone in workspace.zones()},
        "found": {q: sorted(r.document.url for r in workspace.search(q, limit=50, exact=True)) for q in QUERIES},
        "joins": sorted(join.document.url for join in workspace.graph.joins()),
    }


def anonymous(member):
    return None if "__pycache__" in member.name else member.replace(uname="", gname="", deep=False)


def main():
    out = Path(__file__).with_name(__version__)
    out.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch, web.running() as general:
        workspace = new_workspace(Path(scratch, "workspace"), general)
        fill(workspace, archive_of(IMPORTED, Path(scratch, "other"), general))
        (out / "contents.json").write_text(json.dumps(contents(workspace), indent=1, ensure_ascii=False) + "\n")
        workspace.backup(out / "backup.zip")
        workspace.close()
        with tarfile.open(out / "workspace.tar.gz", "w:gz") as archive:
            archive.add(workspace.paths.root, ".", filter=anonymous)


if __name__ == "__main__":
    main()
