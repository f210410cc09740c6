"""`zfse import`, `export`, `backup`, `restore` and `compact`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from zfse.cli.common import command, counted, output_file, say
from zfse.cli.sites import funnel
from zfse.errors import UsageError
from zfse.files import replacing
from zfse.progress import size
from zfse.workspace import Workspace

_FORMATS = ["jsonl", "csv", "warc", "opml"]
_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW = click.Path(dir_okay=False, path_type=Path)


@command("import", logged=True)
@click.argument("files", metavar="FILE.warc[.gz]...", type=_EXISTING, nargs=-1, required=True)
def import_(workspace: Workspace, files: tuple[Path, ...]) -> None:
    """Take pages from web archives in place of a crawl."""
    say(f"Imported {counted(workspace.import_warc(*files), 'page')}.")
    say(funnel(workspace.status(), waiting=0))


@command()
@click.argument("query", nargs=-1)
@click.option("--format", "kind", type=click.Choice(_FORMATS), help="By default, what -o's name says.")
@click.option("--outcome", metavar="NAME", help="List the sites with this outcome instead.")
@click.option("-o", "--output", type=_NEW, help="Write to this file. A WARC named *.gz is compressed.")
def export(workspace: Workspace, query: tuple[str, ...], kind: Any, outcome: str | None, output: Path | None) -> None:
    """Write out every indexed page as JSON Lines, CSV or WARC; or as OPML, the feeds of the sites that match QUERY."""
    endings = [ending.lower() for ending in output.suffixes] if output else []
    kind = kind or next((name for name in _FORMATS if f".{name}" in endings), "jsonl")
    compress = endings[-1:] == [".gz"]
    if compress and kind != "warc":
        raise UsageError("Only a WARC is written compressed. Pipe the other formats through gzip.")
    if (query and kind != "opml") or (outcome and kind == "opml"):
        raise UsageError("A QUERY goes only with --format opml, and --outcome only with the other formats.")
    output = output_file(workspace, output)
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        if kind == "opml":
            workspace.export_opml(file, " ".join(query) or None)
        else:
            workspace.export_to(file, kind, outcome, compress=compress)


@command()
@click.argument("file", type=_NEW)
@click.option("--no-indexes", is_flag=True, help="Leave the indexes out. They are rebuilt after a restore.")
def backup(workspace: Workspace, file: Path, no_indexes: bool) -> None:
    """Save the whole workspace in one file, even during a crawl."""
    if not output_file(workspace, file):
        raise UsageError("A backup needs a file, not standard output.")
    workspace.backup(file, indexes=not no_indexes)
    say(f"Wrote {file} ({size(file.stat().st_size)}).")


@command(needs_cache=False)
@click.argument("file", type=_EXISTING)
@click.option("--force", is_flag=True, help="Overwrite what the workspace holds.")
def restore(workspace: Workspace, file: Path, force: bool) -> None:
    """Unpack a backup into this folder."""
    workspace.restore(file, overwrite=force)
    say(f"Restored {counted(workspace.status().domains, 'domain')}. `zfse run` goes on with any unfinished work.")


@command()
@click.option("--lean", is_flag=True, help="Also delete the stored pages' scripts, styles and inline images.")
def compact(workspace: Workspace, lean: bool) -> None:
    """Free the stored bodies of junk and of lapsed sites, and pack the others tightly."""
    done = workspace.compact(lean=lean)
    say(f"Freed {size(done.freed_bytes)} and the bodies of {counted(done.pages, 'page')}, and packed {done.packed:,}.")
