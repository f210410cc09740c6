"""`zfse graph`: ranks, joins and paths."""

from itertools import islice
from pathlib import Path

import click

from zfse.cli.common import command, counted, json_option, output_file, plain, print_json, say
from zfse.files import json_line, replacing
from zfse.graph.api import Level, RootPath
from zfse.workspace import Workspace

_POSITIVE = click.IntRange(min=1)
level_option = click.option(
    "--level", type=click.Choice(["site", "page"]), default="site", show_default=True, help="What a node is."
)
limit_option = click.option("--limit", type=_POSITIVE, metavar="N", help="List at most this many.")


@click.group()
def graph() -> None:
    """Rank the links, and find where your roots meet."""


@command(parent=graph)
@click.option("--iterations", type=_POSITIVE, metavar="N", help="Stop after this many, rather than at convergence.")
@level_option
def rank(workspace: Workspace, iterations: int | None, level: Level) -> None:
    """Compute PageRank, going on from the stored ranks."""
    ranking = workspace.graph.rank(iterations, level, lambda n, change: click.echo(f"{n:4}  mean change {change:.3e}"))
    state = "Converged" if ranking.converged else "Not converged yet"
    say(f"{state} over {counted(ranking.nodes, level)} and {counted(ranking.edges, 'link')}.")


@command(parent=graph)
def reset(workspace: Workspace) -> None:
    """Give every node the same rank again."""
    workspace.graph.reset()
    say("All ranks are equal again.")


@command(parent=graph)
@level_option
@limit_option
@json_option
def dump(workspace: Workspace, level: Level, limit: int | None, as_json: bool) -> None:
    """List the nodes with in-links, best first."""
    nodes = islice(workspace.graph.dump(level), limit)
    if as_json:
        return print_json(node.as_json() for node in nodes)
    number = 0
    for number, node in enumerate(nodes, 1):
        if number == 1:
            click.secho(f"{'in_links':>8}  {'previous_rank':>13}  {'rank':>11}  node", bold=True)
        click.echo(f"{node.in_links:8}  {node.previous_rank:13.9f}  {node.rank:11.9f}  {plain(node.node)}")
    return None if number else say(f"No indexed {level} links to another yet. `zfse spider` follows links.")


@command(parent=graph)
@limit_option
@json_option
def joins(workspace: Workspace, limit: int | None, as_json: bool) -> None:
    """List the first pages reached from two or more roots, nearest first."""
    found = workspace.graph.joins(limit)
    if as_json:
        return print_json(join.as_json() for join in found)
    for join in found:
        title = click.style(plain(join.document.title or join.document.site), bold=True)
        click.echo("\n".join([f"{title}  {plain(join.document.url)}", *(f"  {_shown(p)}" for p in join.paths), ""]))
    return None if found else say("No joins yet. They need two or more roots, and often a longer `zfse spider`.")


@command(parent=graph)
@click.argument("url")
@json_option
def paths(workspace: Workspace, url: str, as_json: bool) -> None:
    """Show a page's distance and shortest path from each root."""
    found = workspace.graph.paths(url)
    if as_json:
        return print_json(path.as_json() for path in found)
    return click.echo("\n".join(map(_shown, found))) if found else say("No root leads to it.")


def _shown(path: RootPath) -> str:
    return f"{counted(path.distance, 'link')}: {plain(' > '.join(path.urls))}"


@command(parent=graph)
@click.option("--top", type=_POSITIVE, default=100, metavar="N", help="How many nodes (default 100).")
@level_option
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write to FILE.")
def export(workspace: Workspace, top: int, level: Level, output: Path | None) -> None:
    """Write the best nodes as node-link JSON, for D3 or NetworkX."""
    data = workspace.graph.export(top, level)
    if not (output := output_file(workspace, output)):
        return print_json([data])
    with replacing(output) as file:
        file.write(json_line(data))
    return None
