"""`zfse templates`."""

import click

from zfse.cli.common import command, counted, json_option, plain, print_json, say
from zfse.errors import UsageError
from zfse.templates.choices import Choice
from zfse.templates.listing import Template
from zfse.workspace import Workspace


@command()
@click.option("--drop", multiple=True, metavar="ID|DOMAIN", help="Drop this group, or all pages like this site's.")
@click.option("--keep", multiple=True, metavar="ID|DOMAIN", help="Keep this group, whatever the evidence.")
@click.option("--undo", multiple=True, metavar="ID|DOMAIN", help="Take a choice back.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, metavar="N", help="List N groups (default 20).")
@json_option
def templates(
    workspace: Workspace, drop: tuple[str, ...], keep: tuple[str, ...], undo: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """List the pages that many domains share, and drop or keep them."""
    asked: dict[Choice | None, tuple[str, ...]] = {"drop": drop, "keep": keep, None: undo}
    if both := set(drop) & set(keep):
        raise UsageError(f'Choose --drop or --keep for "{min(both):.80}", not both.')
    for choice, groups in asked.items():
        for group in groups:
            say(workspace.templates.choose(choice, group))
    if drop or keep or undo:
        return
    found = workspace.templates(limit)
    if as_json:
        print_json(template.as_json() for template in found)
    elif found:
        click.echo("\n\n".join(map(_entry, found)))
        say("\nChoose with `zfse templates --drop ID` or `--keep ID`.")
    else:
        say("No two domains have shown the same home page so far.")


def _entry(template: Template) -> str:
    state = f"{'dropped' if template.dropped else 'kept'} ({template.outcome})"
    chosen = f", your choice: {template.choice}" if template.choice else ""
    heading = f"{click.style(template.id, bold=True)}  {counted(template.sites, 'site')}, {state}{chosen}"
    examples = ", ".join(template.examples) + ", …" * (template.sites > len(template.examples))
    lines = [plain(line) for line in (template.title, template.text, examples) if line]
    return "\n  ".join([heading, *lines])
