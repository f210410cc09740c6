"""Tells a page's main content from its menus, banners and footers."""

import re
from collections import defaultdict
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, Implementation
from selectolax.lexbor import LexborNode

from zfse.pages.outline import Outline, ancestors

_MAIN, _MENU, _FOOTER = "main", "menu", "footer"
_ROLES = {"main": _MAIN, "contentinfo": _FOOTER} | dict.fromkeys(
    ["navigation", "menu", "menubar", "complementary", "dialog", "alertdialog", "search"], _MENU
)
_MAIN_IDS = {"main", "content", "main-content", "maincontent"}
_FOOTER_NAME = re.compile(r"(?:(?:site|page|main|global)[-_]?)?(?:footer|colophon|copyright)")
_MENU_NAME = re.compile(
    r"(?:(?:site|main|top|mobile|primary|sub)[-_]?)?(?:nav|navbar|navigation|menu|sidebar|breadcrumbs?|modal|popup)"
    r"|cookies?|onetrust.*|cc-window"
)
_COOKIE_NAME = re.compile(r"cookies?[-_]?(?:ba|no|law|con|pop|mes|dia|wr|pol|war|al|box|bot|mod|hin|inf)")
_NUMBERED = re.compile(r"\s*#?\d\d?[.):] ")
_MAX_NAME, _MAX_NAMES = 200, 50_000


# These spare nearly all names the far dearer patterns.
_HINTS = "footer colophon copyright cookie consent gdpr onetrust cc-window nav menu sidebar breadcrumb modal popup"
_find_hints = BytesAhoCorasick(_HINTS.encode().split(), implementation=Implementation.DFA).find_matches_as_indexes


class Layout:
    def __init__(self, root: LexborNode, outline: Outline) -> None:
        self.has_article, self.dates = bool(outline["articles"]), len(outline["times"])
        self.numbered_headings = sum([bool(_NUMBERED.match(node.text_lexbor())) for node in outline["h2"][:10]])
        self.item_types: list[str] = []
        self._parts = {_MAIN: outline["main"], _MENU: outline["menus"], _FOOTER: outline["footers"]}
        self._named: dict[str, list[LexborNode]] = defaultdict(list)  # by class and by id
        for box in (*outline["articles"], *outline["boxes"]):
            attributes = box.attributes
            if name := attributes.pop("class", None):
                self._named[name].append(box)
            if attributes:
                self._sort_by_attributes(box, attributes)
        fields = [node.attrs.get("name") or "" for node in outline["inputs"][:5]]
        self.names = "\n".join([*root.attributes, *fields, *self._named])[:_MAX_NAMES]
        self._sort_by_names()

        self.main = self._parts[_MAIN][0] if self._parts[_MAIN] else None
        self.menus, self.footers = self._parts[_MENU], self._parts[_FOOTER]
        if self.menus or self.footers:
            # Themes put names such as "menu" on wrappers of the whole page too.
            content = [*outline["h1"][:1], *self._parts[_MAIN][:1], *outline["boxes"][:1]]
            wrappers = {box.mem_id for node in content for box in (node, *ancestors(node))}
            self.menus = [box for box in self.menus if box.mem_id not in wrappers]
            self.footers = [box for box in self.footers if box.mem_id not in wrappers]

    def _sort_by_attributes(self, box: LexborNode, attributes: dict[str, str | None]) -> None:
        if name := attributes.get("id"):
            self._named[name].append(box)
            if name in _MAIN_IDS:
                self._parts[_MAIN].append(box)
        if "hidden" in attributes and not _is_shown_later(attributes):
            self._parts[_MENU].append(box)
        elif "role" in attributes and (part := _ROLES.get(attributes["role"] or "")):
            self._parts[part].append(box)
        if "itemtype" in attributes:
            self.item_types.append((attributes["itemtype"] or "").rpartition("/")[2])

    def _sort_by_names(self) -> None:
        lines = "\0".join(self._named).encode()[:_MAX_NAMES]
        done = 0
        for _, start, end in _find_hints(lines.lower()):
            if start >= done:
                done = after if (after := lines.find(b"\0", end)) > 0 else len(lines)
                name = lines[lines.rfind(b"\0", 0, start) + 1 : done].decode(errors="replace")
                if part := _part_named(name[:_MAX_NAME]):
                    self._parts[part] += self._named[name]

    def in_footers(self) -> set[int]:
        """The `mem_id` of each element that stands in a footer."""
        inside: set[int] = set()
        for footer in self.footers:
            if footer.mem_id not in inside:
                inside.update([node.mem_id for node in footer.traverse()])
        return inside


def _is_shown_later(attributes: dict[str, str | None]) -> bool:
    """React streams a page's parts into hidden boxes named S:1 and so on."""
    return attributes["hidden"] == "until-found" or (attributes.get("id") or "").startswith("S:")


@lru_cache(maxsize=2_048)
def _part_named(name: str) -> str | None:
    for word in name.lower().split():
        if _FOOTER_NAME.match(word):
            return _FOOTER
        if _MENU_NAME.fullmatch(word) or _is_banner(word):
            return _MENU
    return None


def _is_banner(word: str) -> bool:
    return "consent" in word or "gdpr" in word or ("cookie" in word and bool(_COOKIE_NAME.search(word)))
