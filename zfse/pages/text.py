"""A page's text as a reader sees it, with the main content first."""

import re
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zfse.pages.layout import Layout
from zfse.pages.outline import Outline

MAX_TEXT = 20_000
MAX_SUMMARY = 300

# Controls, surrogates, soft hyphens, zero-width spaces, marks that reorder text, and icon fonts' glyphs.
_UNSEEN = re.compile("[\0-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069\ud800-\uf8ff\ufeff\ufffe\uffff]+")
_LINE_END = "\x1e"
_PARAGRAPH_BYTES = 60
_PARAGRAPHS_TRIED = 30


class Text(NamedTuple):
    content: str
    aside: str  # menus, banners and what is hidden at first
    footer: str
    paragraph: str  # the first real one

    def joined(self) -> str:
        return shortened(" ".join(filter(None, self[:3])), MAX_TEXT)


def clean(text: str) -> str:
    """One line, without characters that do not show."""
    text = " ".join(text.split())
    if text.isprintable():
        return text
    text = _UNSEEN.sub("", text).strip()
    return " ".join(text.split()) if "  " in text else text


def shortened(text: str, length: int) -> str:
    """Cut at the end of a word, if there is one nearby."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 30, length + 1)
    return text[: space if space > 0 else length]


def text_of(node: LexborNode, length: int) -> str:
    return shortened(clean(node.text(separator=" ", skip_empty=True)[: 4 * length + 500]), length)


def remove_unseen(outline: Outline) -> None:
    for part in ("script", "style", "title", "unseen", "breaks"):
        for node in outline[part]:
            node.decompose(False)
    for node in outline["embeds"]:
        if node.tag == "iframe":
            node.decompose(False)


def take_text(root: LexborNode, outline: Outline, layout: Layout) -> Text:
    """Takes the tree apart."""
    # A heading has no full stop to part it from what follows.
    for heading in (*outline["h1"], *outline["h2"], *outline["h3"]):
        heading.insert_child(_LINE_END)
    _join_words(root, outline)
    for node in (*layout.menus, *layout.footers, *outline["noscript"]):
        node.decompose(False)
    paragraph = _first_paragraph(layout.main or root, outline["paragraphs"][0].tag_id) if outline["paragraphs"] else ""
    content = [root]
    if layout.main and layout.main.tag != "html":
        layout.main.decompose(False)
        content.insert(0, layout.main)
    fallbacks = [node for node in outline["noscript"] if not _asks_for_scripts(node)]
    return Text(_all(content), _all(layout.menus + fallbacks), _all(layout.footers), paragraph)


def _all(nodes: list[LexborNode]) -> str:
    if not nodes:
        return ""
    distinct = {node.mem_id: node for node in nodes}.values()
    text = " ".join([node.text(separator=" ", skip_empty=True) for node in distinct])
    return "\n".join(filter(None, map(clean, text.split(_LINE_END))))


def _join_words(root: LexborNode, outline: Outline) -> None:
    """Every tag parts words, but for those that stand within a word or a sentence."""
    for node in outline["formatting"]:
        node.unwrap()
    # Style sheets often make blocks of these, so the text that follows must look like a continuation.
    for node in (*outline["anchors"], *outline["spans"]):
        after = node.next
        if after is not None and (following := after.text_content):
            first = following[0]
            if not (first.isspace() or first.isupper() or first.isdigit()):
                node.unwrap()
    root.merge_text_nodes()


def _first_paragraph(content: LexborNode, tag_id: int) -> str:
    for node in islice((node for node in content.traverse() if node.tag_id == tag_id), _PARAGRAPHS_TRIED):
        text = text_of(node, MAX_SUMMARY)
        if len(text.encode()) >= _PARAGRAPH_BYTES and not _is_notice(text.lower()):
            return text
    return ""


def _is_notice(text: str) -> bool:
    return "©" in text or ("cookies" in text and ("site" in text or "accept" in text)) or "your browser" in text


def _asks_for_scripts(noscript: LexborNode) -> bool:
    text = noscript.text_lexbor()
    return len(text) < 500 and "javascript" in text.lower()
