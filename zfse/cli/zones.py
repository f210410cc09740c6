"""`zfse zones`: fetch, list, compare and retire zones."""

import sys
import time
from collections import Counter
from math import ceil

import click

from zfse.cli.common import command, complain, counted, json_option, location_options, plain, print_json, say
from zfse.progress import duration
from zfse.workspace import Workspace

_NO_ZONES = "No zone is loaded yet. Put a file in zone-files/ or use `zfse zones download`, then `zfse run`."


@click.group()
@location_options
def zones() -> None:
    """Download, list, compare and retire zones."""


@command("download", parent=zones, logged=True)
@click.argument("names", metavar="[TLD]...", nargs=-1)
@click.option("--axfr", "server", metavar="SERVER", help="Transfer an open zone from this server, without an account.")
@click.option(
    "--tsig", metavar="ALGORITHM:NAME:SECRET", envvar="ZFSE_TSIG", help="The key for --axfr, if it needs one."
)
@click.option("--common-crawl", is_flag=True, help="Take the names that Common Crawl knows, without an account.")
@click.option("--force", is_flag=True, help="Download again what was downloaded today, or has no newer release.")
def download(workspace: Workspace, names: tuple[str, ...], server: str | None, tsig: str | None, **flags: bool) -> None:
    """Fetch zones from ICANN's CZDS: those named, or all that are approved.

    The login comes from ZFSE_CZDS_USERNAME and ZFSE_CZDS_PASSWORD, or is asked for.
    """
    ask_login = _ask_login if sys.stdin.isatty() else None
    complain(workspace.zones.download(*names, axfr=server, tsig=tsig, ask_login=ask_login, **flags))
    say("`zfse run` loads what is new.")


def _ask_login(user: str | None, password: str | None) -> tuple[str, str]:
    return (
        user or click.prompt("CZDS user name", err=True),
        password or click.prompt("CZDS password", hide_input=True, err=True),
    )


@command("list", parent=zones)
@json_option
def list_zones(workspace: Workspace, as_json: bool) -> None:
    """Show each zone's size, serial, age and progress."""
    found = workspace.zones()
    if as_json:
        return print_json(zone.as_json() for zone in found)
    if not found:
        return say(_NO_ZONES)
    rows = [("zone", "domains", "serial", "age", "done", "indexed", "file")]
    for zone in found:
        age = duration(max(time.time() - zone.modified_at, 0)) if zone.modified_at else "-"
        done = "loading" if zone.loading else f"{100 - ceil(100 * zone.pending / max(zone.domains, 1))}%"
        serial = "-" if zone.serial is None else str(zone.serial)
        file = plain(zone.file) + ("" if (workspace.paths.zone_files / zone.file).exists() else " (deleted)")
        rows.append((plain(zone.zone), f"{zone.domains:,}", serial, age, done, f"{zone.indexed:,}", file))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures, file in rows:
        click.echo("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:]), file]))
    return None


@command("diff", parent=zones)
@click.argument("names", metavar="[ZONE]...", nargs=-1)
@json_option
def diff(workspace: Workspace, names: tuple[str, ...], as_json: bool) -> None:
    """List the names that each zone's latest loaded version added (+) and dropped (-)."""
    chosen = workspace.zones.named(*names)
    if not chosen:
        say(_NO_ZONES)
    for zone in chosen:
        counts: Counter[str] = Counter()
        for row in workspace.zones.differences(zone):
            counts[row["change"]] += 1
            if as_json:
                print_json([row])
            else:
                print("+" if row["change"] == "added" else "-", row["domainName"])
        sys.stdout.flush()
        tally = f"{counts['added']:,} added, {counts['dropped']:,} dropped"
        say(f"{plain(zone.apex)}: {tally if counts or zone.version > 1 else 'no earlier version to compare with'}.")


@command("remove", parent=zones, logged=True)
@click.argument("names", metavar="ZONE...", nargs=-1, required=True)
def remove(workspace: Workspace, names: tuple[str, ...]) -> None:
    """Retire zones: their names leave the results and the crawl, and their pages are kept."""
    for zone, count in workspace.zones.remove(*names):
        say(f"Removed {plain(zone.apex)} with its {counted(count, 'domain')}.")
        if (workspace.paths.zone_files / zone.file).is_file():
            say(f"{plain(zone.file)} is passed over until it is touched or replaced, which brings the zone back.")
