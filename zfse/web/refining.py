"""One-click filters. Each only edits the query, which so stays the whole truth about a search."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from zfse.languages import language_name
from zfse.model import Document
from zfse.names import unicode_name
from zfse.search.api import Results
from zfse.search.refining import Conditions
from zfse.workspace import Workspace

_CHOICES = 4
_SMALL_WEB = "is:smallweb"
_LABELS: dict[str, Callable[[str], str]] = {"lang": language_name, "tld": lambda tld: f".{unicode_name(tld)}"}


class Chip(NamedTuple):
    label: str
    matches: int  # with this filter on
    query: str  # after a click
    on: bool


def as_filter(name: str, value: str) -> str:
    value = value.replace('"', " ")
    return f"{name}:{value}" if re.fullmatch(r"[\w.-]+|https?://[\w./%~-]+", value) else f'{name}:"{value}"'


def about(page: Document, name: str) -> str:
    """`similar:` or `links:` for a page. A home page stands for its site."""
    return as_filter(name, page.site if page.home else page.url)


def chips(workspace: Workspace, conditions: Conditions, results: Results) -> list[list[Chip]]:
    """Groups of filters: those that are on, and those that would leave some of the matches, but not all."""
    groups = [_small_web(conditions, results), *(_choices(workspace, conditions, results, name) for name in _LABELS)]
    return [group for group in groups if group]


def _small_web(conditions: Conditions, results: Results) -> list[Chip]:
    if conditions.has(_SMALL_WEB):
        return [Chip("Small web only", results.total, conditions.refined(remove=(_SMALL_WEB,)), True)]
    count, narrower = results.facets.get("is", {}).get("smallweb", 0), conditions.refined(add=_SMALL_WEB)
    return [Chip("Small web only", count, narrower, False)] if 0 < count < results.total else []


def _choices(workspace: Workspace, conditions: Conditions, results: Results, name: str) -> list[Chip]:
    label = _LABELS[name]
    chosen = conditions.values(name)
    active = tuple(as_filter(name, value) for value in chosen)
    # Another value takes the place of the chosen one, so its count comes from the search without that.
    wider = conditions.refined(remove=active)
    unchosen = workspace.search(wider, limit=0, exact=True) if chosen and wider else results
    counts = unchosen.facets.get(name, {})
    others = [value for value in counts if value and value not in chosen and not value.isdigit() and counts[value]]
    if not chosen:
        others = [value for value in others if counts[value] < results.total]
    others.sort(key=lambda value: -counts[value])
    found = [
        Chip(label(value), results.total, conditions.refined(remove=(condition,)), True)
        for value, condition in zip(chosen, active, strict=True)
    ]
    for value in others[: max(_CHOICES - len(chosen), 0)]:
        found.append(
            Chip(label(value), counts[value], conditions.refined(add=as_filter(name, value), remove=active), False)
        )
    # In a fixed order, so that a chip does not move away from under the pointer.
    return sorted(found)


def more_from_sites(workspace: Workspace, conditions: Conditions, results: Results) -> dict[int, Chip]:
    """For the last result of each site that has further matches, by its page's id: the search that shows them all."""
    if conditions.values("site") or conditions.values("url"):
        return {}
    exact = [result.document for result in results if result.match == "exact"]
    shown, last = Counter(page.site for page in exact), {page.site: page.id for page in exact}
    found = {}
    for site, pages in workspace.count_pages(shown).items():
        if pages > shown[site]:  # Most sites have one page, and need no search.
            within = conditions.refined(add=as_filter("site", site))
            matches = workspace.count(within)
            if matches > shown[site]:
                found[last[site]] = Chip("More from this site", matches, within, False)
    return found
