"""`zfse status`, `why`, `block`, `unblock` and `keep`."""

import time

import click

from zfse.cli.common import command, counted, json_option, plain, print_json, say
from zfse.names import unicode_name
from zfse.outcomes import Outcome, meaning
from zfse.progress import duration
from zfse.spider.api import FeedState, Story
from zfse.store.fates import Status
from zfse.workspace import Workspace


@command()
@json_option
def status(workspace: Workspace, as_json: bool) -> None:
    """Count the domains by what became of them."""
    counts = workspace.status()
    if as_json:
        return print_json([counts.as_json()])
    click.echo(funnel(counts, workspace.work.waiting()))
    run = workspace.work.latest()
    if run and run.state == "running" and run.activity:
        now = run.activity
        left = f", {duration(now.seconds_left)} left" if now.seconds_left else ""
        click.echo(f"{plain(now.stage)} now: {now.rate:,.0f} {now.unit} a second{left}.")
    elif run and run.state == "killed":
        click.echo("The last run was killed. `zfse run` goes on from there.")
    elif run and run.state == "failed":
        click.echo(f"The last run failed: {plain(' '.join(run.problems))}")
    return None


def funnel(status: Status, waiting: int) -> str:
    if not status.domains:
        return "No domains yet. Put a zone file or a list into zone-files/ and `zfse run`, or try `zfse spider URL`."
    width = len(f"{status.domains:,}")
    lines = [click.style(counted(status.domains, "domain"), bold=True)]
    for outcome, count in status.outcomes.items():
        row = f"{count:>{width},} {count / status.domains:6.1%}  {outcome:19} "
        lines.append(click.style(row, fg="green" if outcome == Outcome.INDEXED else None) + _dim(meaning(outcome)))
    if status.outcomes.keys() == {Outcome.NXDOMAIN}:
        lines.append(
            "The resolver knows none of these names. If they do exist, it may be filtering: set `dns_servers` in "
            "config.toml, and `zfse run -purge`. If not, `zfse export --outcome nxdomain` shows how they were read."
        )
    if waiting:
        lines.append(f"{counted(waiting, 'site')} will be tried again by a later run (or now, by `zfse run --retry`).")
    return "\n".join(lines)


@command()
@click.argument("domain", metavar="DOMAIN|URL")
@click.option("--live", is_flag=True, help="Crawl it again now, and show each step.")
@json_option
def why(workspace: Workspace, domain: str, live: bool, as_json: bool) -> None:
    """Tell what became of one domain or URL, and why."""
    fate = workspace.why(domain, live=live, on_step=lambda step: say(plain(step)))
    if as_json:
        return print_json([fate.as_json()])
    name, shown = fate.domain.name, unicode_name(fate.domain.name)
    title = click.style(name if shown == name else f"{name} ({plain(shown)})", bold=True)
    click.echo(f"{click.style(plain(fate.url), bold=True) if fate.url else title}: {fate.outcome}, {fate.meaning}")
    for label, value in _facts(fate).items():
        if value:
            click.echo(f"  {_dim(f'{label:12}')} {plain(value)}")
    return None


def _facts(fate: Story) -> dict[str, str | None]:
    return {
        "stage": fate.stage,
        "detail": fate.detail if fate.detail != fate.meaning else None,
        "zone": fate.domain.zone + " (signed)" * fate.domain.signed,
        "nameservers": " ".join(fate.domain.nameservers),
        "last visit": _when(fate.visited_at)
        + f" ({fate.last_failure}; the stored page stays)" * bool(fate.last_failure),
        "next visit": _next(fate.next_visit),
        "followed by": ", ".join(fate.followed_by),
        "posts": f"{fate.posts_known:,} known, {fate.posts_indexed:,} indexed" if fate.posts_known else None,
        "feed": _feed(fate.feed) if fate.feed else None,
    }


def _feed(feed: FeedState) -> str:
    last = f"{feed.outcome} {_when(feed.polled_at)}".strip() + f" ({feed.detail})" * bool(feed.detail)
    return f"{feed.url}: {last}" + (f"; next poll: {_next(feed.next_poll)}" if feed.next_poll is not None else "")


def _next(due: int | None) -> str:
    return "the next run" if due is not None and due <= time.time() else _when(due)


def _when(moment: int | None) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment)) if moment else ""


def _dim(text: str) -> str:
    return click.style(text, dim=True)


@command(needs_cache=False)
@click.argument("domains", metavar="DOMAIN...", nargs=-1, required=True)
def block(workspace: Workspace, domains: tuple[str, ...]) -> None:
    """Take a site out of the results and of future crawls."""
    for domain in domains:
        say(workspace.sites.change("block", domain))


@command(needs_cache=False)
@click.argument("domains", metavar="DOMAIN...", nargs=-1, required=True)
def unblock(workspace: Workspace, domains: tuple[str, ...]) -> None:
    """Undo a block."""
    for domain in domains:
        say(workspace.sites.change("unblock", domain))


@command(needs_cache=False)
@click.argument("domains", metavar="DOMAIN...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let the filters judge the site again.")
def keep(workspace: Workspace, domains: tuple[str, ...], undo: bool) -> None:
    """Index a site whatever the filters say."""
    for domain in domains:
        say(workspace.sites.change("unkeep" if undo else "keep", domain))
