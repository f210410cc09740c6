"""`zfse spider`."""

import os
from pathlib import Path

import click

from zfse.cli.common import command, complain, counted, output_file, plain, say
from zfse.files import json_line
from zfse.model import Document
from zfse.outcomes import Outcome
from zfse.quoting import excerpt
from zfse.spider.api import SpiderSummary
from zfse.workspace import Workspace

_MOST_LISTED = 50
_COUNT = click.IntRange(min=0)


@command(logged=True)
@click.argument("urls", metavar="[URL]...", nargs=-1)
@click.option("--pages", type=_COUNT, default=1000, metavar="N", help="Fetch this many more pages (default 1,000).")
@click.option("--depth", type=_COUNT, default=3, metavar="N", help="Go this many links from a root (default 3).")
@click.option("--stay", is_flag=True, help="Keep to the root sites.")
@click.option("--from-query", metavar="Q", help="Take the best indexed results for Q as roots.")
@click.option(
    "--from-file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Take roots from OPML, a browser's bookmarks, or a list of sites or feeds.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Stream the kept pages to FILE as JSON Lines (- for standard output).",
)
def spider(
    workspace: Workspace,
    urls: tuple[str, ...],
    pages: int,
    depth: int,
    stay: bool,
    from_query: str | None,
    from_file: Path | None,
    output: Path | None,
) -> None:
    """Follow links from your root sites.

    The URLs are added to roots.txt. Each run goes on where the last one stopped.
    """
    output_file(workspace, output)
    # Opened with the first page, so that a run which fails to start leaves the last one's file alone.
    with click.open_file(output or os.devnull, "wb", lazy=True) as out:

        def write(document: Document) -> None:
            out.write(json_line(document.as_json() | {"text": excerpt(document, document.text)}))
            out.flush()

        summary = workspace.spider(
            urls,
            from_query=from_query,
            from_file=from_file,
            pages=pages,
            depth=depth,
            stay=stay,
            on_page=write if output else None,
        )
        out.flush()
    _report(summary, pages, err=str(output) == "-")
    complain(summary.problems)


def _report(summary: SpiderSummary, budget: int, *, err: bool) -> None:
    # Of a whole feed reader's sites, only those that went wrong are worth a line.
    many = len(summary.roots) > _MOST_LISTED
    for fate in summary.roots:
        if many and fate.outcome in (Outcome.INDEXED, Outcome.PENDING, Outcome.REDIRECTED):
            continue
        detail = "" if fate.outcome == Outcome.INDEXED else f" ({fate.detail})"
        click.echo(plain(f"{fate.url}: {fate.outcome}{detail}"), err=err)
    outcomes = ", ".join(f"{count:,} {outcome}" for outcome, count in summary.outcomes.items())
    click.echo(f"Visited {counted(summary.fetched, 'page')}{outcomes and ': '}{outcomes}.", err=err)
    if summary.frontier:
        more = "Run it again for more" if summary.fetched >= budget else "None is within this run's limits now"
        say(f"{counted(summary.frontier, 'URL')} in the frontier. {more}.")
