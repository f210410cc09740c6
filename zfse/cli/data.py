"""`zfse import`, `export`, `backup`, `restore` and `compact`."""

import sys
from pathlib import Path

import click

from zfse.cli.common import command, counted, output_file, say
from zfse.cli.sites import funnel
from zfse.errors import UsageError
from zfse.files import replacing
from zfse.progress import size
from zfse.upkeep.export import Format
from zfse.workspace import Workspace

_EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
_NEW = click.Path(dir_okay=False, path_type=Path)


@command("import", logged=True)
@click.argument("files", metavar="FILE.warc[.gz]...", type=_EXISTING, nargs=-1, required=True)
def import_(workspace: Workspace, files: tuple[Path, ...]) -> None:
    """Take pages from web archives in place of a crawl."""
    say(f"Imported {counted(workspace.import_warc(*files), 'page')}.")
    say(funnel(workspace.status(), waiting=0))


@command()
@click.option("--format", "kind", type=click.Choice(["jsonl", "csv", "warc"]), help="By default, what -o's name says.")
@click.option("--outcome", metavar="NAME", help="List the sites with this outcome instead.")
@click.option("-o", "--output", type=_NEW, help="Write to this file. A WARC named *.gz is compressed.")
def export(workspace: Workspace, kind: Format | None, outcome: str | None, output: Path | None) -> None:
    """Write out every indexed page, as JSON Lines, CSV or WARC."""
    endings = [ending.lower() for ending in output.suffixes] if output else []
    kind = kind or ("warc" if ".warc" in endings else "csv" if ".csv" in endings else "jsonl")
    compress = endings[-1:] == [".gz"]
    if compress and kind != "warc":
        raise UsageError("Only a WARC is written compressed. Pipe the other formats through gzip.")
    if not (output := output_file(workspace, output)):
        return workspace.export_to(sys.stdout.buffer, kind, outcome)
    with replacing(output) as file:
        return workspace.export_to(file, kind, outcome, compress=compress)


@command()
@click.argument("file", type=_NEW)
@click.option("--no-indexes", is_flag=True, help="Leave the indexes out. They are rebuilt after a restore.")
def backup(workspace: Workspace, file: Path, no_indexes: bool) -> None:
    """Save the whole workspace in one file, even during a crawl."""
    if not output_file(workspace, file):
        raise UsageError("A backup needs a file, not standard output.")
    workspace.backup(file, indexes=not no_indexes)
    say(f"Wrote {file} ({size(file.stat().st_size)}).")


@command()
@click.argument("file", type=_EXISTING)
@click.option("--force", is_flag=True, help="Overwrite what the workspace holds.")
def restore(workspace: Workspace, file: Path, force: bool) -> None:
    """Unpack a backup into this folder."""
    workspace.restore(file, overwrite=force)
    say(f"Restored {counted(workspace.status().domains, 'domain')}. `zfse run` goes on with any unfinished work.")


@command()
def compact(workspace: Workspace) -> None:
    """Free the stored bodies of junk and of lapsed sites."""
    done = workspace.compact()
    say(f"Freed {size(done.freed_bytes)} and the bodies of {counted(done.pages, 'page')}.")
