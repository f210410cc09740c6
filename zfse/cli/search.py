"""`zfse search`, and how results look in a terminal."""

from itertools import islice

import click

from zfse.cli.common import command, json_option, plain, print_json, say
from zfse.errors import UsageError, did_you_mean
from zfse.names import host_of, unicode_name
from zfse.search.api import Result, Results
from zfse.workspace import Workspace

_INDENT = "    "
_MOST_COUNTS = 5  # of each filter
_OPTIONS = ["--limit", "--offset", "--json", "--exact", "--explain", "--save"]


# A word that starts with a dash is a negation. With -h as an option, click would find it inside -php.
@command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help", "-help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Show this many results, not 10.")
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip this many results.")
@click.option("--exact", is_flag=True, help="Leave out related pages.")
@click.option("--explain", is_flag=True, help="Show each indexer's and ranker's share of the score.")
@click.option("--save", is_flag=True, help="Also write the results to cache/ranking/output.txt.")
@json_option
def search(
    workspace: Workspace,
    query: tuple[str, ...],
    limit: int | None,
    offset: int,
    exact: bool,
    explain: bool,
    save: bool,
    as_json: bool,
) -> None:
    """Search the index, also while a crawl runs.

    \b
    mmorpg "open source" -casino      all the words and phrases, but not that one
    (mud OR roguelike) retro*         alternatives, and the start of a word
    site:example.org/blog  tld:dev  title:word  lang:de  is:smallweb  generator:hugo
    ns:cloudflare.com  links:example.org  similar:example.org  new:7d  'where:css < 5kb'
    is:post  after:2020  before:2021-06  sort:date
    """
    if query == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    if len(query) > 1 and (wrong := [word for word in query if word.startswith("--") and " " not in word]):
        raise UsageError(f"search has no option {wrong[0]}.{did_you_mean(wrong[0], _OPTIONS)}")
    for word in query:
        if f"-{word}" in _OPTIONS:
            say(f"{word} leaves out pages with that word. The option is -{word}.")
    shown = limit or 10
    saved = limit or workspace.config.general.indexer_output_limit
    results = workspace.search(" ".join(query), limit=max(shown, saved * save), offset=offset, exact=exact)
    if save:
        workspace.save_results(results[:saved])
    del results[shown:]
    if as_json:
        print_json(result.as_json() | (_explanation(result) if explain else {}) for result in results)
        _suggest(results)
    else:
        show_results(results, explain=explain, offset=offset)
    if not results and "indexed" not in workspace.status().outcomes:
        say("No site is indexed yet. `zfse run` crawls the zone files, and `zfse status` shows how far it is.")


def show_results(results: Results, *, explain: bool = False, offset: int = 0) -> None:
    _suggest(results)
    if not results:
        say("No results.")
    if results.total:
        say(_counts(results))
    related = False
    for number, result in enumerate(results, offset + 1):
        if result.match == "related" and not related:
            related = True
            click.secho(f"── Related {'─' * 40}\n", dim=True)
        click.echo("\n".join(_lines(number, result, explain)) + "\n")


def _counts(results: Results) -> str:
    """Each count comes with the filter that narrows the search to it."""
    lines = [f"{results.total:,} {'match' if results.total == 1 else 'matches'}"]
    for name, counts in results.facets.items():
        if counts:
            shown = [f"{name}:{value} {count:,}" for value, count in islice(counts.items(), _MOST_COUNTS)]
            lines.append(plain(", ".join(shown)))
    return f"\n{_INDENT}".join(lines) + "\n"


def _explanation(result: Result) -> dict[str, object]:
    return {"shares": result.shares, "reasons": result.reasons}


def _suggest(results: Results) -> None:
    if results.suggestion:
        say(f"Did you mean: {plain(results.suggestion)}")


def _lines(number: int, result: Result, explain: bool) -> list[str]:
    page = result.document
    name, host = unicode_name(page.site), host_of(page.url)
    notes = [page.published] if page.published else []
    notes += [unicode_name(host)] * ("xn--" in host) + list(page.traits)
    lines = [
        f"{number:2}. {click.style(plain(page.title or name), bold=True)}",
        _INDENT
        + click.style(plain(page.url), fg="cyan")
        + click.style(plain(f"  {', '.join(notes)}".rstrip()), dim=True),
    ]
    if result.snippet:
        pieces = (
            click.style(plain(text), fg="yellow", bold=True) if marked else plain(text)
            for text, marked in result.snippet
        )
        lines.append(click.wrap_text("".join(pieces), 100, _INDENT, _INDENT))
    if explain:
        shares = " + ".join(f"{share:.3f} {source}" for source, share in result.shares.items())
        lines.append(click.style(f"{_INDENT}score {result.score:.3f} = {shares}", dim=True))
        if result.reasons:
            lines.append(click.style(f"{_INDENT}quality: {'; '.join(result.reasons)}", dim=True))
    return lines
