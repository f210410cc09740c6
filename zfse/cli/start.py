"""`zfse init`, `demo` and `handlers`."""

import os
import textwrap
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import msgspec

from zfse.cli.common import command, json_option, location_options, locations, plain, port_option, print_json, say
from zfse.cli.reporting import reporting
from zfse.starter import Preset
from zfse.workspace import Workspace

_FOLDER = click.Path(file_okay=False, path_type=Path)


@location_options
@click.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, required=False)
@click.option(
    "--preset",
    type=click.Choice(["general", "smallweb"]),
    help="smallweb keeps only the personal web. In an existing workspace this swaps the filters.",
)
def init(folder: Path | None, preset: Preset | None) -> None:
    """Write a workspace. Nothing that exists is lost."""
    workspace = Workspace(folder, **locations())
    paths = workspace.paths
    new = not paths.config.exists()
    with reporting():
        written = workspace.settings.write_missing(preset)
    for path in written:
        old = path.name.startswith(f"{paths.config.name}.")
        say(f"{'Kept the old config as' if old else 'Wrote'} {os.path.relpath(path)}")
    step = "zfse spider" if new and preset == "smallweb" else 'zfse run -query "MMORPG"' if new else "zfse run"
    go = f"cd {folder} && " if folder and paths.root != Path.cwd() else ""
    say(f"Next: {go}{step}" if written else "The workspace is complete; nothing was written.")


@click.command()
@click.argument("folder", metavar="[DIR]", type=_FOLDER, required=False)
@click.option("--serve", is_flag=True, help="Then serve the web interface.")
@port_option
def demo(folder: Path | None, serve: bool, port: int | None) -> None:
    """Crawl and search a small made-up web, offline.

    With DIR the workspace stays, to try searches and plugins in.
    """
    from zfse.cli.search import show_results
    from zfse.cli.sites import funnel
    from zfse.demo import QUERY, build

    with ExitStack() as stack:
        stack.enter_context(reporting())
        workspace = build(folder or Path(stack.enter_context(TemporaryDirectory(prefix="zfse-demo-"))))
        say(funnel(workspace.status(), waiting=0))
        say(f"\n$ zfse search {QUERY}")
        show_results(workspace.search(QUERY, limit=5))
        if serve:
            from zfse.cli.serve import serving

            stack.enter_context(serving(workspace, port))
        elif folder:
            say(f"Next: cd {folder}, then try `zfse search gardening`, `zfse graph joins` or `zfse serve`.")
        else:
            say("Next: `zfse demo --serve` shows the web interface, and `zfse init` starts your own index.")


@command(needs_cache=False)
@json_option
def handlers(workspace: Workspace, as_json: bool) -> None:
    """List every filter, indexer and ranker with its options."""
    found = workspace.handlers()
    if as_json:
        return print_json(map(msgspec.to_builtins, found))
    table = None
    for handler in found:
        if handler.table != table:
            table = handler.table
            click.secho(f"[[{table}]]\n", bold=True)
        click.echo(f"  {click.style(handler.type, fg='cyan')}{click.style('  (in use)', fg='green') * handler.active}")
        click.echo(textwrap.indent("\n".join(map(plain, handler.help.splitlines())), "    "))
        for option, default in handler.options.items():
            click.secho(f"      {option} = {plain(default or '(required)')}", dim=True)
        click.echo()
    return None
