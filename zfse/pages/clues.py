"""What rules look at: for each of their places, the page's lines."""

import re

from zfse.model import Page
from zfse.pages.lines import text_of
from zfse.pages.links import Links
from zfse.pages.measures import signs
from zfse.pages.outline import Outline
from zfse.pages.text import Text
from zfse.pages.tree import Tree

# A page tells what it is near its start and at its end.
_CONTENT, _ENDING, _ASIDE, _FOOTER = 2_200, 600, 500, 1_000
_BUTTONS = 30

_SEPARATOR = re.compile(r" [-–—·•»/:]+ |\s?[|｜]\s?|: ")
_DECORATION = " .!…*~-–—:!。！¡🚧"


def headings(title: str, outline: Outline) -> list[str]:
    """The title, whole and in its parts, and the top headings."""
    # Among several sections, one may be called anything.
    top = outline["h1"][:2] + outline["h2"] if len(outline["h2"]) == 1 else (outline["h1"] or outline["h2"])[:2]
    parts = [title, *_SEPARATOR.split(title), *[text_of(node, 200) for node in top]]
    return [part.strip(_DECORATION) for part in dict.fromkeys(parts)]


def labels(links: Links, outline: Outline) -> list[str]:
    return [*links.labels, *[text_of(node, 100) for node in outline["buttons"][:_BUTTONS]]]


def gather(
    page: Page, tree: Tree, links: Links, text: Text, headings: list[str], labels: list[str], kind: str
) -> dict[str, str]:
    head, layout = tree.head, tree.layout
    content = f"{text.content} {text.rest}".strip().replace("\n", " ")
    if len(content) > _CONTENT:
        content = f"{content[: _CONTENT - _ENDING]}\n{content[-_ENDING:]}"
    clues = {
        "headers": "\n".join([f"{name}: {value[:500]}" for name, value in page.headers.items()]),
        "meta": "\n".join(head.meta_lines),
        "resources": "\n".join(head.resources),
        "scripts": "\n".join(head.inline_scripts),
        "schema": "\n".join(dict.fromkeys([*head.schema_types, *layout.item_types])),
        "classes": layout.names,
        "links": "\n".join(links.written),
        "markup": page.source,
        "headings": "\n".join(headings),
        "labels": "\n".join(dict.fromkeys(labels)),
        "text": "\n".join([content, text.aside[:_ASIDE], text.footer[-_FOOTER:], page.description]),
    }
    clues["signs"] = "\n".join(signs(page, layout, clues, kind))
    return clues
