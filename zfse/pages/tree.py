"""A page's tree, brought step by step to what a reader sees. Each step takes something out of it."""

import re

from ahocorasick_rs import BytesAhoCorasick
from selectolax.lexbor import LexborNode

from zfse.pages.head import Head
from zfse.pages.layout import Layout
from zfse.pages.markup import parse
from zfse.pages.unfolding import unfolded_outline
from zfse.pages.words import Words

LINE_END = "\x1e"

# Few pages have either, and looking into the markup is quicker than asking the tree.
# One word at a time is ten times quicker again.
_ICON_FONT = BytesAhoCorasick([b"material-"])
_NOSNIPPET = [BytesAhoCorasick([word]) for word in (b"nosnippet", b"NOSNIPPET")]
_OUTERMOST_MARKED = "[data-nosnippet]:not([data-nosnippet] *)"
_ICON_NAME = re.compile(r"\s*[a-z0-9_]{1,40}\s*")


class Tree:
    def __init__(self, markup: bytes) -> None:
        root = parse(markup).root
        assert root is not None
        self.root = root
        self.outline = unfolded_outline(root)
        self.head, self.layout = Head(self.outline), Layout(root, self.outline)
        self._remove_unseen()
        if _ICON_FONT.find_matches_as_indexes(markup):
            self._remove_icon_names()
        may_withhold = any(word.find_matches_as_indexes(markup) for word in _NOSNIPPET)
        self.unquotable = root.css(_OUTERMOST_MARKED) if may_withhold else []
        self._words = Words(root, self.outline)
        self._words.join_around_formatting()

    def finish_lines(self) -> None:
        """Links that stand within words do not outlast this."""
        self._words.join_around_links()
        # A heading has no full stop to part it from what follows.
        for heading in (*self.outline["h1"], *self.outline["h2"], *self.outline["h3"]):
            heading.insert_child(LINE_END)

    def take_out_menus_and_footers(self) -> None:
        for node in (*self.layout.menus, *self.layout.footers, *filter(_asks_for_scripts, self.outline["noscript"])):
            node.decompose(False)

    def _remove_unseen(self) -> None:
        for part in ("script", "style", "title", "unseen", "noframes", "breaks"):
            for node in self.outline[part]:
                node.decompose(False)
        for node in self.outline["embeds"]:
            if node.tag == "iframe":
                node.decompose(False)

    def _remove_icon_names(self) -> None:
        """Such a font draws a word as a picture."""
        for node in self.root.css("[class*=material-icons], [class*=material-symbols]"):
            name = node.first_child
            if name is not None and name.next is None and _ICON_NAME.fullmatch(name.text_content or ""):
                name.decompose(False)


def _asks_for_scripts(noscript: LexborNode) -> bool:
    text = noscript.text_lexbor()
    return len(text) < 500 and "javascript" in text.lower()
