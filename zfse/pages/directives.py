"""What a page asks of search engines, in its robots meta tags and its headers."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from msgspec import Struct

META_NAMES = ("robots", "zfse")

_WITH_VALUES = {"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}
_BETWEEN_DIRECTIVES = re.compile(r",(?!\s*(?:[a-z]{3,9}\.? )?\d)")  # The other commas stand in dates.
_ADDRESSED = re.compile(r"\s*([a-z][\w.-]*)\s*:(.*)", re.S)
_DIRECTIVE = re.compile(
    r"(unavailable_after)\s*:(.*?)(?=\bno(?!v)|\bmax-|;|\Z)|([a-z_-]+)(?:\s*:\s*([\w-]*))?",
    re.S,
)
_NO_SEARCH = re.compile(r"(?:^|,)\s*search\s*=\s*no?\s*(?:[,;]|$)", re.I)
_MAX_DATES, _LONGEST_DATE = 10, 80
_ZONE_HOURS = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10}


class Directives(Struct):
    noindex: bool = False
    nofollow: bool = False
    nosnippet: bool = False
    noarchive: bool = False
    max_snippet: int = 0  # characters; 0 for no limit
    unavailable_after: int = 0  # 0 for never


def directives(headers: Iterable[tuple[str, str]], robots_tags: Iterable[str] = ()) -> Directives:
    """Those that bind zfse. Where they disagree, the strictest holds."""
    values, opted_out = list(robots_tags), False
    for name, value in headers:
        if name == "x-robots-tag":
            values.append(value)
        elif name in ("content-usage", "content-signal") and _NO_SEARCH.search(value):
            opted_out = True
    if not values:
        return Directives(noindex=opted_out)

    found = [pair for value in values for pair in _addressed_to_us(value)]
    names = {name for name, _ in found}
    limits = [int(value[:9]) for name, value in found if name == "max-snippet" and value.isdecimal()]
    dates = [value for name, value in found if name == "unavailable_after"]
    ends = map(_timestamp, dates[:_MAX_DATES])
    return Directives(
        noindex=opted_out or "noindex" in names or "none" in names,
        nofollow="nofollow" in names or "none" in names,
        nosnippet="nosnippet" in names or 0 in limits,
        noarchive="noarchive" in names or "nocache" in names,
        max_snippet=min(limits, default=0),
        unavailable_after=min(filter(None, ends), default=0),
    )


def _addressed_to_us(value: str) -> Iterator[tuple[str, str]]:
    """Each directive's name and value. A robot's name holds for all that follow it."""
    ours = True
    for part in _BETWEEN_DIRECTIVES.split(value.lower()):
        addressed = _ADDRESSED.match(part)
        if addressed and addressed[1] not in _WITH_VALUES:
            ours, part = addressed[1] in META_NAMES, addressed[2]
        if ours:
            for dated, date, name, setting in _DIRECTIVE.findall(part):
                yield dated or name, date or setting


def _timestamp(date: str) -> int:
    """0 for what is no date."""
    from dateutil.parser import parse

    no_year = datetime(1, 1, 1, tzinfo=UTC)
    try:
        moment = parse(date[:_LONGEST_DATE].upper(), default=no_year, tzinfos=_zone_offset)
        return 0 if moment.year == no_year.year else max(int(moment.timestamp()), 1)
    except (ValueError, OverflowError):
        return 0


def _zone_offset(name: str | None, offset: int | None) -> int:
    return _ZONE_HOURS.get(name or "", 0) * 3_600 if offset is None else offset
