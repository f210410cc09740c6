"""What filters can ask of a page. Indexing and checking a hit both read it from here."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from zfse.model import Document
from zfse.names import host_of, is_within, page_key, with_parents

NEW = "@new"  # the number behind `new:`, under a name that `where:` cannot spell
PAGES = "@pages"  # a filter that lists the ids of its pages, parted by spaces
PUBLISHED = "@published"  # that behind `after:` and `before:`, such as 20201231
_DAY = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MOST_VALUES = 100  # of one field


def fold(value: object) -> str:
    """A facet's value as it is compared: without case, and with `Google Sites` equal to `google_sites`."""
    return "_".join(str(value).casefold().split())[:200]


def url_facet(url: str) -> str:
    return fold(unquote(page_key(url)))


def _states(document: Document) -> list[str]:
    return [*document.traits, *["join"] * document.is_join, *["unlinked"] * (document.in_links == 0)]


def _generators(document: Document) -> list[str]:
    """`WordPress 6.4` is found by its first word too."""
    return [document.generator, *document.generator.split()[:1]]


def _within(hosts: Iterable[str]) -> list[str]:
    return [name for host in hosts for name in with_parents(host)]


def _fields(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Added fields by their dotted names. A list gives each of its items under one name."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, f"{name}.{fold(key)}" if name else fold(key))
    elif isinstance(value, list | tuple):
        for item in value[:_MOST_VALUES]:
            yield from _fields(item, name)
    elif value is not None:
        yield name, value


def _values(document: Document) -> Iterator[tuple[str, Any]]:
    """What `where:` and `has:` ask about: the page's plain facts, and the fields that filters added."""
    facts = {name: value for name, value in document.plain_facts().items() if value != ""}
    return _fields(facts | document.fields)


def _hosts(document: Document) -> list[str]:
    host = host_of(document.url)
    return [host if is_within(host, document.site) else document.site]


_FACETS: dict[str, Callable[[Document], Iterable[str]]] = {
    "site": lambda document: _within(_hosts(document)),
    "tld": lambda document: with_parents(document.site.partition(".")[2]),
    "url": lambda document: [url] if (url := url_facet(document.url)).partition("/")[2] else [],
    "lang": lambda document: [document.lang.partition("-")[0]],
    "is": _states,
    "generator": _generators,
    "ns": lambda document: _within(document.nameservers),
    "links": lambda document: document.linked_sites,
    "has": lambda document: [name for name, _ in _values(document)],
    "field": lambda document: [f"{name}={value}" for name, value in _values(document) if isinstance(value, str)],
}
NAMES = tuple(_FACETS)


def facet(document: Document, name: str) -> set[str]:
    return {fold(value) for value in _FACETS[name](document) if value}


def numbers(document: Document) -> list[tuple[str, float]]:
    """The page's numbers by name. The size of external scripts and styles is unknown, so it counts as endless."""
    found = [(name, float(value)) for name, value in _values(document) if isinstance(value, int | float)]
    own = {
        "js": math.inf if document.scripts else document.js_bytes,
        "css": math.inf if document.stylesheets else document.css_bytes,
    }
    if document.new_at:
        own[NEW] = document.new_at
    if document.published and _DAY.fullmatch(document.published):  # a plugin may have set it
        own[PUBLISHED] = int(document.published.replace("-", ""))
    return [*own.items(), *((name, value) for name, value in found if name not in own)]
