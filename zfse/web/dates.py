"""The date filter above the results. Like the other filters, it only edits the query."""

from datetime import date, timedelta
from typing import NamedTuple

from zfse.search.api import Results
from zfse.search.refining import Conditions
from zfse.web.refining import Chip, as_filter
from zfse.workspace import Workspace

SPANS = {"day": 1, "week": 7, "month": 30, "year": 365}
NEWEST_FIRST = "sort:date"
_NAMES = ("after", "before", "sort")


class DateFilter(NamedTuple):
    label: str  # what is chosen; empty if nothing is
    after: str
    before: str
    newest_first: bool
    spans: list[Chip]
    cleared: str  # the query without it


def since(span: str) -> str:
    """The filter for the past day, week, month or year."""
    return f"after:{date.today() - timedelta(SPANS[span])}"


def published_so_far() -> str:
    """The filter that leaves out pages with no date, or a future one. Further east it may be tomorrow already."""
    return f"before:{date.today() + timedelta(2)}"


def with_dates(conditions: Conditions, after: str, before: str, *, newest_first: bool) -> str:
    """The query with these in place of its own. An empty one is left out."""
    new = [as_filter(name, value) for name, value in (("after", after), ("before", before)) if value]
    old = tuple(text for text, _ in conditions.parts if _name(text) in _NAMES)
    return conditions.refined(add=" ".join(new + [NEWEST_FIRST] * newest_first), remove=old)


def date_filter(workspace: Workspace, conditions: Conditions, results: Results) -> DateFilter | None:
    """None where it has nothing to work on."""
    typed = _typed(conditions)
    has_dates = results.facets.get("is", {}).get("post") or any(result.document.published for result in results)
    if not (typed or has_dates):
        return None
    after, before = (_value(typed.get(name, "")) for name in ("after", "before"))
    newest_first = "sort" in typed
    spans = _spans(workspace, conditions, typed, newest_first)
    period = [span.label for span in spans if span.on] or [after and f"after {after}", before and f"before {before}"]
    label = ", ".join(filter(None, [*period, "newest first" * newest_first])).capitalize()
    return DateFilter(label, after, before, newest_first, spans, with_dates(conditions, "", "", newest_first=False))


def _spans(workspace: Workspace, conditions: Conditions, typed: dict[str, str], newest_first: bool) -> list[Chip]:
    """Those that leave some matches, the shortest first."""
    found: list[Chip] = []
    for span in ("year", "month", "week"):
        query = with_dates(conditions, _value(since(span)), "", newest_first=newest_first)
        matches = workspace.count(query)
        if not matches:
            break
        is_on = typed.get("after") == since(span) and "before" not in typed
        found.insert(0, Chip(f"Past {span}", matches, query, is_on))
    return found


def _typed(conditions: Conditions) -> dict[str, str]:
    """The query's own `after:`, `before:` and `sort:`, by name."""
    return {_name(text): text for text, _ in conditions.parts if _name(text) in _NAMES}


def _name(condition: str) -> str:
    """Empty unless it is one filter alone."""
    name, colon, value = condition.partition(":")
    return name.lower() if colon and " " not in value else ""


def _value(condition: str) -> str:
    return condition.partition(":")[2].strip('" ')
