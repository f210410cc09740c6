"""The `zfse` command: finds the subcommand, and turns whatever goes wrong into one line and an exit code."""

import os
import signal
import sqlite3
import sys
from contextlib import suppress
from importlib import import_module

import click

from zfse.cli.common import location_options, plain
from zfse.errors import UsageError, ZfseError, did_you_mean
from zfse.version import __version__

# Each command's module, under the heading that it has in the help.
SECTIONS = {
    "Start": {"demo": "start", "init": "start"},
    "Fill the index": {"run": "run", "spider": "spider", "import": "data", "zones": "zones"},
    "Ask it": {"search": "search", "serve": "serve", "mcp": "mcp", "status": "sites", "why": "sites", "graph": "graph"},
    "Look after it": {
        "block": "sites",
        "unblock": "sites",
        "keep": "sites",
        "templates": "templates",
        "handlers": "start",
        "export": "data",
        "backup": "data",
        "restore": "data",
        "compact": "data",
    },
}
_MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    """Imports only the command that is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _MODULES:
            raise UsageError(f'There is no command "{cmd_name}".{did_you_mean(cmd_name, _MODULES)}')
        found = vars(import_module(f"zfse.cli.{_MODULES[cmd_name]}")).values()
        return next(value for value in found if isinstance(value, click.Command) and value.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{name:9}", self.get_command(ctx, name).get_short_help_str(90)) for name in names]
                )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "-help", "--help"], "max_content_width": 110})
@click.version_option(__version__, "--version", message="zfse %(version)s")
@location_options
def zfse() -> None:
    """Your own search engine, from zone files and the sites that you love. Try `zfse demo`."""


def main() -> None:
    _interrupt_on_signals()
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    try:
        with zfse.make_context("zfse", arguments or ["--help"]) as context:
            zfse.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.exceptions.NoArgsIsHelpError as help_:
        help_.show()
        return 2
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "zfse"
        message = error.format_message()
        if "extra argument" in message:
            message += ". Put a value of several words in quotes."
        return _fail(f"{message} See `{command} --help`.", 2)
    except ZfseError as error:
        return _fail(str(error), error.exit_code)
    except (KeyboardInterrupt, click.Abort):
        return _fail("Interrupted. The work so far is kept.", 130)
    except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 1)
    except sqlite3.DatabaseError as error:
        return _fail(f"A database in the cache folder failed: {error}.", 1)
    return 0


def _fail(message: str, code: int) -> int:
    with suppress(OSError):  # The terminal may be gone with its ssh connection.
        click.echo(f"zfse: {plain(message)}", err=True)
    return code


def _interrupt_on_signals() -> None:
    """Stop as cleanly for a service manager or a dropped ssh connection as for Ctrl-C."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
