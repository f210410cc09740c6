"""What the commands share."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from zfse.cli.reporting import reporting
from zfse.cli.terminal import plain as plain
from zfse.errors import UsageError, ZfseError
from zfse.files import json_line
from zfse.wording import counted as counted
from zfse.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])

_LOCATIONS = {
    "config": (["-config", "--config"], "FILE", "The config file, whose folder is the workspace."),
    "cache": (["-cache", "--cache"], "DIR", "The cache folder."),
    "zone_files": (["-zoneFiles", "--zoneFiles", "--zone-files"], "DIR", "The folder of zone files."),
}

port_option = click.option("--port", type=click.IntRange(0, 65_535), metavar="N", help="The port for --serve.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")


def print_json(values: Iterable[Any]) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.writelines(map(json_line, values))


def say(message: str) -> None:
    """A remark for the user, kept apart from the results."""
    click.echo(message, err=True)


def complain(problems: Sequence[str], *, fail: bool = True) -> None:
    """Show each problem on a line. With `fail`, the last one ends the command."""
    for problem in problems[:-1] if fail else problems:
        say(f"zfse: {plain(problem)}")
    if problems and fail:
        raise ZfseError(problems[-1])


def output_file(workspace: Workspace, file: Path | None) -> Path | None:
    """Where a command may write its output; None for standard output."""
    if file is None or str(file) == "-":
        return None
    if workspace.paths.holds(file):
        raise UsageError(f"{file} is part of the workspace. Write the output somewhere else.")
    return file


def location_options(function: F) -> F:
    """-config, -cache and -zoneFiles, which work before and after the command's name."""

    def keep(context: click.Context, option: click.Parameter, value: Path | None) -> None:
        if value:
            context.meta.setdefault("zfse.locations", {})[option.name] = value

    for name, (flags, metavar, help_) in reversed(_LOCATIONS.items()):
        kind = click.Path(path_type=Path)
        option = click.option(*flags, name, type=kind, metavar=metavar, help=help_, expose_value=False, callback=keep)
        function = option(function)
    return function


def locations() -> dict[str, Any]:
    return dict(click.get_current_context().meta.get("zfse.locations", {}))


def command(
    name: str | None = None,
    *,
    parent: click.Group | None = None,
    logged: bool = False,
    needs_cache: bool = True,
    **settings: Any,
) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a command of `f(workspace, **options)`. A `logged` one does long work, which goes into the log file."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def call(**options: Any) -> None:
            workspace = Workspace(**locations())
            if needs_cache and not (logged or options.get("live")):
                _check_cache(workspace)
            writes_log = logged and not options.get("dry_run")
            with reporting(workspace.config if logged else None, log_file=writes_log):
                function(workspace, **options)

        made: click.Command = location_options(click.command(name, **settings)(call))
        if parent:
            parent.add_command(made)
        return made

    return decorate


def _check_cache(workspace: Workspace) -> None:
    """A slip in its name must not pass for an empty index."""
    paths = workspace.paths
    if paths.cache != paths.root / "cache" and not paths.cache.is_dir():
        raise UsageError(f"There is no cache folder {paths.cache}. Check its name, or let `zfse run` make it.")
