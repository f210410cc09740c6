"""What rules look at: for each of their places, the page's lines."""

import re

from zfse.model import Page
from zfse.names import unicode_name, without_www
from zfse.pages.head import Head
from zfse.pages.layout import Layout
from zfse.pages.links import Links
from zfse.pages.outline import Outline
from zfse.pages.text import Text, text_of

# A page tells what it is near its start and at its end.
_CONTENT, _ENDING, _ASIDE, _FOOTER = 3_000, 700, 1_000, 1_500
_BUTTONS = 30

_SEPARATOR = re.compile(r" [-–—·•»/:]+ |\s?[|｜]\s?|: ")
_DECORATION = " .!…*~-–—:!。！¡🚧"
_COUNTED_LIST = re.compile(
    r"(?:the |die |les |los |las |os |as |le |i |de )?(?:top[ -]?|топ[ -]?)?(?:[3-9]|[1-9]\d|10[01])\+? (?!"
    r"(?:years?|days?|months?|weeks?|hours?|minutes?|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b)"
)
_PRICE = re.compile(r"[$€£¥₹₽₩](?:\s?\d|(?<=\d.)|(?<=\d .))")
_DATED_PATH = re.compile(r"/20\d\d[/-]?[01]\d")
_AMAZON_TAG = re.compile(r"amazon\.[a-z.]{2,6}/.{0,300}[?&]tag=")
_HEADLINE_WORDS = 6


def headings(title: str, outline: Outline) -> list[str]:
    """The title, whole and in its parts, and the top headings."""
    parts = [title, *_SEPARATOR.split(title), *[text_of(node, 200) for node in (outline["h1"] or outline["h2"])[:2]]]
    return [part.strip(_DECORATION) for part in dict.fromkeys(parts)]


def labels(links: Links, outline: Outline) -> list[str]:
    return [*links.labels, *[text_of(node, 100) for node in outline["buttons"][:_BUTTONS]]]


def gather(
    page: Page, head: Head, layout: Layout, links: Links, text: Text, headings: list[str], labels: list[str]
) -> dict[str, str]:
    content = text.content
    if len(content) > _CONTENT:
        content = f"{content[: _CONTENT - _ENDING]}\n{content[-_ENDING:]}"
    clues = {
        "headers": "\n".join([f"{name}: {value[:500]}" for name, value in page.headers.items()]),
        "meta": "\n".join(head.meta_lines),
        "resources": "\n".join(head.resources),
        "scripts": "\n".join(head.inline_scripts),
        "schema": "\n".join({*head.schema_types, *layout.item_types}),
        "classes": "\n".join(set(layout.names)),
        "links": "\n".join(dict.fromkeys(links.written)),
        "markup": page.source,
        "headings": "\n".join(headings),
        "labels": "\n".join(set(labels)),
        "text": "\n".join([content, text.aside[:_ASIDE], text.footer[-_FOOTER:], page.description]),
    }
    clues["signs"] = "\n".join([sign for sign, shown in _signs(page, layout, clues).items() if shown])
    return clues


def _signs(page: Page, layout: Layout, clues: dict[str, str]) -> dict[str, bool]:
    """What can only be counted or compared."""
    title, name, links = page.title.lower(), unicode_name(page.domain.name), len(page.links)
    many = links >= 15
    return {
        "article": layout.has_article,
        "bare": links < 12 and sum([name in link.url for link in page.links]) <= 2,
        "says_nothing": not (page.description or page.summary) and without_www(title) in ("", name),
        "no_description": not page.description,
        "names_domain": name in page.text[:300].lower(),
        "domain_in_heading": name in clues["headings"].lower(),
        "counted_title": bool(_COUNTED_LIST.match(title)),
        "numbered_headings": layout.numbered_headings >= 4,
        "few_links": links < 4,
        "many_scripts": page.scripts >= 10 or page.js_bytes > 30_000,
        "heavy_markup": len(page.source) > 70_000,
        "many_prices": many and len(_PRICE.findall(page.text, 0, _CONTENT)) >= 4,
        "many_dates": layout.dates >= 4,
        "dated_links": links >= 5 and len(_DATED_PATH.findall(clues["links"])) >= 4,
        "many_headlines": many and sum([link.text.count(" ") >= _HEADLINE_WORDS for link in page.links]) >= 20,
        "amazon_tag": "tag=" in clues["links"] and bool(_AMAZON_TAG.search(clues["links"])),
    }
