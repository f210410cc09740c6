"""Tells a page's main content from its menus, banners and footers."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from zfse.pages.outline import Outline, ancestors

_MAIN, _MENU, _FOOTER = "main", "menu", "footer"
_ROLES = {"main": _MAIN, "contentinfo": _FOOTER} | dict.fromkeys(
    ["navigation", "menu", "menubar", "complementary", "dialog", "alertdialog", "search"], _MENU
)
_MAIN_IDS = {"main", "content", "main-content", "maincontent"}
_FOOTER_NAME = re.compile(r"(?:^| )(?:(?:site|page|main|global)[-_]?)?(?:footer|colophon|copyright)")
_MENU_NAME = re.compile(
    r"cookie[-_]?(?:ba|no|law|con|pop|mes|dia|wr|pol|war|al|box|bot)|consent|gdpr|onetrust|cc-window"
    r"|(?:^| )(?:(?:site|main|top|mobile|primary|sub)[-_]?)?(?:cookies?|nav|navbar|navigation|menu|sidebar"
    r"|breadcrumbs?|modal|popup)(?: |$)"
)
_NUMBERED = re.compile(r"\s*#?\d\d?[.):] ")
_MAX_NAME = 200


class Layout:
    def __init__(self, root: LexborNode, outline: Outline) -> None:
        self.has_article, self.dates = bool(outline["articles"]), len(outline["times"])
        self.numbered_headings = sum([bool(_NUMBERED.match(node.text_lexbor())) for node in outline["h2"][:10]])
        self.names = list(root.attributes)  # and the boxes' classes and ids
        self.item_types: list[str] = []
        parts: dict[str, list[LexborNode]] = {
            _MAIN: outline["main"],
            _MENU: outline["menus"],
            _FOOTER: outline["footers"],
        }
        for box in (root, *outline["articles"], *outline["boxes"]):
            if attributes := box.attributes:
                name = attributes.pop("class", None)
                part = self._marked_as(attributes) if attributes else None
                if name:
                    self.names.append(name := name[:_MAX_NAME])
                    part = part or _named(name)
                if part:
                    parts[part].append(box)
        self.main = parts[_MAIN][0] if parts[_MAIN] else None
        # Themes put names such as "menu" on wrappers of the whole page too.
        content = [*outline["h1"][:1], *parts[_MAIN][:1]]
        wrappers = {box.mem_id for node in content for box in (node, *ancestors(node))}
        self.menus, self.footers = (
            [box for box in parts[part] if box.mem_id not in wrappers and box.tag not in ("html", "body")]
            for part in (_MENU, _FOOTER)
        )

    def _marked_as(self, attributes: dict[str, str | None]) -> str | None:
        part = _MENU if "hidden" in attributes else _ROLES.get(attributes.get("role") or "")
        if item_type := attributes.get("itemtype"):
            self.item_types.append(item_type.rpartition("/")[2])
        if name := attributes.get("id"):
            self.names.append(name := name[:_MAX_NAME])
            return part or (_MAIN if name in _MAIN_IDS else _named(name))
        return part

    def in_footers(self) -> set[int]:
        """The `mem_id` of each element that stands in a footer."""
        inside: set[int] = set()
        for footer in self.footers:
            if footer.mem_id not in inside:
                inside.update([node.mem_id for node in footer.traverse()])
        return inside


@lru_cache(maxsize=4_096)
def _named(name: str) -> str | None:
    name = name.lower()
    # The plain searches spare nearly all names the far dearer patterns.
    if ("foot" in name or "colo" in name or "copy" in name) and _FOOTER_NAME.search(name):
        return _FOOTER
    return _MENU if _MENU_HINT.search(name) and _MENU_NAME.search(name) else None


_MENU_HINT = re.compile("cookie|consent|gdpr|onetrust|cc-window|nav|menu|sidebar|breadcrumb|modal|popup")
