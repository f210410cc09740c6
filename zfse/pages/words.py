"""Joins the words that tags cut apart. Afterwards every tag that is left parts words."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from zfse.pages.outline import Outline, tag_ids

_SPANS = tag_ids("span small")
_OPENING, _NOT_CLOSING = "([“‘„«\"'/#$€£-", "([{*†‡"
_APART = r"display\s*:\s*(?:block|flex|grid|list-item|table|none)|float\s*:\s*[lr]|position\s*:\s*absolute"
_STYLED_APART = re.compile(_APART, re.I)
_RULE_APART = re.compile(rf"\s*+(?:,[^{{}}]{{0,200}}+)?\{{[^}}]{{0,400}}?(?:{_APART})")
_NAMED_APART = re.compile(
    r"(?<![a-z])(?:label|badge|tag|chip|pill|btn|button|icon|(?<!inline-)block|sr-only|screen-reader|visually-?hidden"
    r"|footnote|sidenote|fn|ln|lineno)s?(?![a-z])"
)
_ORDINAL = re.compile(r"(?:\d|\b[A-Z]{1,5})<[a-zèº]{1,4}>")  # 1st, Mme, XIXe
_POWER = re.compile(r"(?<![^\W\d])[^\W\d]{1,2}<\d>")  # m2, but not a footnote on a word
_MAX_ATTRIBUTE = 200
_MAX_SELECTORS, _MAX_MENTIONS = 40, 10
_MAX_WRAPPERS = 3


class Words:
    def __init__(self, root: LexborNode, outline: Outline) -> None:
        self._root, self._outline, self._styles = root, outline, _Styles(outline["style"])

    def join_around_formatting(self) -> None:
        for node in self._outline["formatting"]:
            if not _is_formatting_apart(node, self._styles):
                node.unwrap()
        for node in self._outline["raised"]:
            _join_raised(node)
        self._join_where_text_runs_on(self._outline["spans"])
        self._root.merge_text_nodes()

    def join_around_links(self) -> None:
        if self._join_where_text_runs_on(self._outline["anchors"]):
            self._root.merge_text_nodes()

    def _join_where_text_runs_on(self, nodes: list[LexborNode]) -> bool:
        """Whether any did. Style sheets often make blocks of spans and links, so these part words elsewhere."""
        joined = False
        for node in nodes:
            before, after = node.prev, node.next
            if before is None and after is None:
                continue
            left = before.text_content if before is not None else ""
            right = after.text_content if after is not None else ""
            if right is None and after is not None and after.tag_id in _SPANS and node.tag_id in _SPANS:
                right = _continuation(node, after)
            if (left and not left[-1].isspace()) or (right and not right[0].isspace()):
                joined |= _join_inline(node, left or "", right or "", self._styles)
        return joined


class _Styles:
    """Which elements the page takes out of their line, as far as that shows without its other files."""

    def __init__(self, sheets: list[LexborNode]) -> None:
        self._sheets = sheets
        self._known: dict[str, bool] = {}

    def set_apart(self, node: LexborNode) -> bool:
        attributes = node.attributes
        name = (attributes.get("class") or "")[:_MAX_ATTRIBUTE]
        if _NAMED_APART.search(name) or _STYLED_APART.search(attributes.get("style") or "", 0, _MAX_ATTRIBUTE):
            return True
        parent = node.parent
        if not self._sheets or parent is None or not parent.is_element_node:
            return False
        parent_names = (parent.attrs.get("class") or "")[:_MAX_ATTRIBUTE].split()
        selectors = [f".{word}" for word in name.split()]
        selectors += [f"{parent.tag} {node.tag}", *[f".{word} {node.tag}" for word in parent_names]]
        return any(map(self._has_rule, selectors))

    def _has_rule(self, selector: str) -> bool:
        if selector not in self._known and len(self._known) < _MAX_SELECTORS:
            following = self._css.split(selector, _MAX_MENTIONS)[1:]
            self._known[selector] = any(map(_RULE_APART.match, following))
        return self._known.get(selector, False)

    @cached_property
    def _css(self) -> str:
        return "".join([sheet.text_lexbor() for sheet in self._sheets])


def _is_formatting_apart(node: LexborNode, styles: _Styles) -> bool:
    if node.first_child is None:
        return False
    if "data-nosnippet" in node.attrs:
        return True
    touches_word = _text(node.prev)[-1:].isalnum() or _text(node.next)[:1].isalnum()
    return touches_word and styles.set_apart(node)


def _join_raised(node: LexborNode) -> None:
    written = f"{_text(node.prev)[-6:]}<{node.text(deep=False)[:6]}>"
    if (_ORDINAL.search(written) or _POWER.search(written)) and "data-nosnippet" not in node.attrs:
        if _text(node.next)[:1].isalnum():
            node.insert_after(" ")
        node.unwrap()


def _continuation(node: LexborNode, sibling: LexborNode) -> str:
    """The text of the next span, unless the two look like the items of a list."""
    text = _own_text(sibling)
    if len(text) > 1 and text[0].isalnum():
        name = sibling.attrs.get("class")
        if name and name == node.attrs.get("class"):
            return ""
    return text


def _join_inline(node: LexborNode, left: str, right: str, styles: _Styles) -> bool:
    own = _own_text(node)
    joins_left, joins_right = _runs_on(left, own), _runs_on(own, right)
    if not (joins_left or joins_right) or "data-nosnippet" in node.attrs:
        return False
    cuts_left = joins_left and left[-1].isalnum() and own[0].isalnum()
    cuts_right = joins_right and own[-1].isalnum() and right[0].isalnum()
    if (cuts_left or cuts_right) and (_is_phrase(node, own) or styles.set_apart(node)):
        return False
    if not joins_left:
        node.insert_before(" ")
    if not joins_right:
        node.insert_after(" ")
    node.unwrap()
    return True


def _is_phrase(node: LexborNode, own: str) -> bool:
    """Several words under a class are a line of a slogan sooner than the end of a word."""
    return own.isascii() and " " in own.strip() and "class" in node.attrs and "style" not in node.attrs


def _runs_on(left: str, right: str) -> bool:
    if not (left and right):
        return False
    last, first = left[-1], right[0]
    if last.isspace() or first.isspace():
        return False
    if not first.isalnum():
        return first not in _NOT_CLOSING
    if not last.isalnum():
        return last in _OPENING or (first.islower() and last in ".’@_") or (last > "\u2fff" and first > "\u2fff")
    if first.isupper():  # only after an initial, or letter by letter
        return last.isupper() and not left[-2:-1].isalpha() and not right[1:2].islower()
    if last.isdigit():  # 1st, 5km
        return first.isalpha() and not (right[:3].isalpha() and right[2:3].islower())
    return not first.isdigit()


def _own_text(node: LexborNode) -> str:
    """Its text apart from that of its elements. Spans that only wrap all of it are taken away."""
    for _ in range(_MAX_WRAPPERS):
        child = node.first_child
        if child is None or child.tag_id not in _SPANS or child.next is not None or child.attributes:
            break
        child.unwrap()
    return node.text(deep=False)


def _text(node: LexborNode | None) -> str:
    return (node.text_content or "") if node is not None else ""
