"""`zfse run`."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from zfse.cli.common import command, complain, counted, output_file, plain, port_option, say
from zfse.cli.sites import funnel
from zfse.errors import UsageError, ZfseError
from zfse.workspace import Workspace

_PURGE_UNASKED = 1_000  # pages


@command(logged=True)
@click.option("-query", "--query", metavar="QUERY", help="Then rank this query into cache/ranking/output.txt.")
@click.option("-purge", "--purge", is_flag=True, help="First forget every earlier crawl.")
@click.option("--until", type=click.Choice(["zones"]), help="Stop once the zone files are loaded and filtered.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Crawl N sites at random, and forecast the rest.")
@click.option("--retry", is_flag=True, help="Try the sites that wait for another try now.")
@click.option(
    "--spider", type=click.IntRange(0), default=0, metavar="N", help="Then follow the roots' links for N pages."
)
@click.option("--dry-run", is_flag=True, help="Only show what the present filters would change.")
@click.option("--serve", is_flag=True, help="Serve the web interface during and after the run.")
@port_option
@click.option("--workers", type=click.IntRange(1, 256), metavar="N", help="Crawl in N processes on this machine.")
@click.option("--scheduler", metavar="URL", help="Crawl on the workers of this Dask scheduler.")
@click.option("--profile", type=click.Path(dir_okay=False, path_type=Path), help="Write a CPU profile (pstats).")
@click.option("-y", "--yes", "confirmed", is_flag=True, help="Confirm a large purge, or a much smaller zone file.")
def run(
    workspace: Workspace,
    query: str | None,
    purge: bool,
    dry_run: bool,
    serve: bool,
    port: int | None,
    profile: Path | None,
    **how: Any,
) -> None:
    """Load the zone files, crawl what is due, filter and index."""
    if dry_run:
        if purge or serve or query is not None:
            raise UsageError("--dry-run writes nothing, so it cannot go with -purge, -query or --serve.")
        return _show_dry_run(workspace)
    if query is not None:
        workspace.queries.check(query)  # A typing error should not have to wait for the crawl.
    if purge:
        _purge(workspace, confirmed=how["confirmed"])
    with ExitStack() as stack:
        if serve:
            from zfse.cli.serve import serving

            stack.enter_context(serving(workspace, port))
        try:
            with _profiling(output_file(workspace, profile)):
                summary = workspace.run(**how)
        except KeyboardInterrupt:
            ended = workspace.work.latest()
            if serve and ended and ended.state == "stopped":  # from the browser, which still needs its server
                return say("The run was stopped.")
            raise
        say(funnel(summary.status, summary.waiting))
        if summary.forecast:
            click.echo(summary.forecast)
        if query is not None:
            _rank(workspace, query)
        complain(summary.problems, fail=not serve)
    return None


def _rank(workspace: Workspace, query: str) -> None:
    from zfse.cli.search import show_results

    results = workspace.rank(query)
    show_results(workspace.search(query))
    say(f"Wrote {counted(len(results), 'result')} to {_short(workspace.paths.output)}.")


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _purge(workspace: Workspace, *, confirmed: bool) -> None:
    count = workspace.sites.count_fetched_pages()
    if count > _PURGE_UNASKED and not confirmed:
        warning = f"-purge would delete {count:,} fetched pages. Changes to the config or plugins need no purge."
        if not sys.stdin.isatty():
            raise UsageError(f"{warning} Add --yes to go ahead.")
        if not click.confirm(f"{warning} Delete them?", err=True):
            raise ZfseError("Nothing was deleted.")
    workspace.purge()


def _show_dry_run(workspace: Workspace) -> None:
    changes = workspace.dry_run()
    for change in changes:
        amount = counted(change.count, change.unit.removesuffix("s"))
        click.echo(f"{amount:>16}  {change.before} → {change.after}  ({plain(', '.join(change.examples))})")
    say("This was a dry run: nothing was written." if changes else "The present filters would change nothing.")


@contextmanager
def _profiling(file: Path | None) -> Iterator[None]:
    if not file:
        yield
        return
    from cProfile import Profile

    file.touch()  # Better to fail now than after the crawl.
    profile = Profile()
    try:
        with profile:
            yield
    finally:
        profile.dump_stats(file)
        say(f"Wrote a profile to {file}. Open it with snakeviz, or `python -m pstats {file}`.")
