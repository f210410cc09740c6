"""What each `name:value` of a query means."""

import re
import time
from collections.abc import Callable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal

from zfse.errors import UsageError
from zfse.names import ascii_name, site_of, without_www
from zfse.search.facets import NEW, PUBLISHED, fold, url_facet
from zfse.search.tree import Compare, Filter, Node, Not, all_of, any_of

_SMALL_WEB = Path(__file__).parent.parent / "starter" / "presets" / "smallweb.toml"
_SECONDS = {"h": 3_600, "d": 86_400, "w": 7 * 86_400, "m": 30 * 86_400, "y": 365 * 86_400}
_BYTES = {"": 1, "b": 1, "k": 1_000, "kb": 1_000, "kib": 1 << 10, "m": 10**6, "mb": 10**6, "mib": 1 << 20}
_SIGNS: dict[str, Any] = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_CONDITION = r"([\w.-]+)\s*(?:(<=|>=|==|!=|<>|[<>=≠≤≥])\s*(.+))?"
_NUMBER = r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d*\.?\d+)(?:e[-+]?\d{1,2})?)\s*([a-z]*)"
_DATE = r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?"
BY_DATE = Filter("sort", "date")
QUOTES = '"“”„«»＂'


def read_filter(name: str, value: str) -> Node:
    read, example = FILTERS[name]
    if (node := read(value) if value else None) is None:
        typed = "".join(c if c.isprintable() else " " for c in f"{name}:{value:.60}")
        raise UsageError(f'The filter "{typed}" is malformed. Write it like {name}:{example}.')
    return node


def _domain(facet: str, spelled: Callable[[str], str] = without_www) -> Callable[[str], Node | None]:
    def read(value: str) -> Node | None:
        name = ascii_name(value.lstrip("*."))
        return Filter(facet, fold(spelled(name))) if name else None

    return read


def _domain_or_page(facet: str, spelled: Callable[[str], str] = without_www) -> Callable[[str], Node | None]:
    def read(value: str) -> Node | None:
        domain = _domain(facet, spelled)(value)
        path = value.split("://", 1)[-1].partition("#")[0].partition("/")[2]
        return Filter(facet, value) if domain and path else domain

    return read


def _site(value: str) -> Node | None:
    if not (name := ascii_name(value.lstrip("*."))):
        return None
    host, _, path = value.split("://", 1)[-1].partition("#")[0].rstrip("*").partition("/")
    port = host[host.index(":") :] if ":" in host and not host.endswith((":80", ":443")) else ""
    return Filter("url", url_facet(f"https://{name}{port}/{path}")) if path else Filter("site", fold(without_www(name)))


def _language(value: str) -> Node | None:
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", value.lower())
    return Filter("lang", match[1]) if match else None


def _trait(value: str) -> Node:
    trait = fold(value).replace("-", "_")
    return _small_web() if trait in ("smallweb", "small_web") else Filter("is", trait)


@cache
def _small_web() -> Node:
    """None of what the smallweb preset's trait filter drops."""
    import tomli

    dropped: list[Node] = []
    unforgiven = any_of([Filter("field", "flaws=content_farm"), Not(Filter("is", "blog"))])
    for table in tomli.loads(_SMALL_WEB.read_text("utf-8"))["PostCrawlFilters"]:
        if table["type"] == "builtin.trait_filter":
            for trait in table.get("drop", []):
                tolerated = trait in table.get("tolerate", [])
                dropped.append(all_of([Filter("is", trait), unforgiven]) if tolerated else Filter("is", trait))
            dropped += [Filter("generator", fold(name)) for name in table.get("generators", [])]
    return Not(any_of(dropped))


def _new(value: str) -> Node | None:
    match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?)\s*(h|hours?|d|days?|w|weeks?|m|months?|y|years?|)", value.lower())
    return Compare(NEW, ">=", int(time.time() - float(match[1]) * _SECONDS[match[2][:1] or "d"])) if match else None


def _dated(sign: Literal[">=", "<"]) -> Callable[[str], Node | None]:
    """Compares with the first day of a year, a month or a day."""

    def read(value: str) -> Node | None:
        match = re.fullmatch(_DATE, value)
        if not match:
            return None
        try:
            day = date(*map(int, match.groups("1")))
        except ValueError:
            raise UsageError(f'There is no date "{value}". Write it like 2020, 2020-12 or 2020-12-31.') from None
        return Compare(PUBLISHED, sign, day.year * 10_000 + day.month * 100 + day.day)

    return read


def _where(condition: str) -> Node | None:
    if not (match := re.fullmatch(_CONDITION, condition, re.S)):
        return None
    field, sign, value = fold(match[1]), _SIGNS.get(match[2], match[2]), (match[3] or "").lower()
    field = "js" if field == "javascript" else field
    if sign is None:
        return Compare(field, "!=", 0)
    if value in ("true", "false"):
        return Compare(field, sign, value == "true")
    if (number := re.fullmatch(_NUMBER, value)) and number[2] in _BYTES:
        compared = Compare(field, sign, float(number[1].replace(",", "")) * _BYTES[number[2]])
        # A plugin may have stored the digits as text.
        return any_of([compared, Filter("field", fold(f"{field}={value}"))]) if sign == "=" else compared
    if sign not in ("=", "!=") or field in ("js", "css") or value[0] in "<>=!":
        return None
    equal = Filter("field", fold(f"{field}={value.strip(QUOTES + chr(39))}"))
    return equal if sign == "=" else all_of([Filter("has", field), Not(equal)])


FILTERS: dict[str, tuple[Callable[[str], Node | None], str]] = {
    "site": (_site, "example.org"),
    "tld": (_domain("tld"), "dev"),
    "lang": (_language, "en"),
    "is": (_trait, "smallweb"),
    "generator": (lambda value: Filter("generator", fold(value)), "hugo"),
    "ns": (_domain("ns"), "cloudflare.com"),
    "links": (_domain_or_page("links", site_of), "example.org"),
    "similar": (_domain_or_page("similar"), "example.org"),
    "new": (_new, "7d"),
    "after": (_dated(">="), "2020-12-31"),
    "before": (_dated("<"), "2020-12-31"),
    "sort": (lambda value: BY_DATE if value.lower() == "date" else None, "date"),
    "where": (_where, "css < 5kb"),
}
