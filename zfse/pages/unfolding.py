"""Brings into the tree what a parser keeps out of it: declarative shadow DOM, and the page inside <noframes>."""

import re

from selectolax.lexbor import LexborNode

from zfse.pages.markup import parse
from zfse.pages.outline import Outline, outline_of

_MAX_NESTING = 6  # of shadow trees
_MAX_NOFRAMES = 2
_LONGEST_APOLOGY = 250
_FRAMES = "(?:frame|ram[ek]|cadres|marcos|фрейм|フレーム|框架)"
_CANNOT = "(?:support|capable|enabled|requires|unterstütz|obs[lł]ug|navigat|navega|поддерж|対応|支持)"
_APOLOGY = re.compile(rf"{_CANNOT}.*{_FRAMES}|{_FRAMES}.*{_CANNOT}|^(?:please )?(?:click|klik|cliquez)")


def unfolded_outline(root: LexborNode) -> Outline:
    outline = outline_of(root)
    if outline["noframes"]:
        for node in outline["noframes"][:_MAX_NOFRAMES]:
            _show_noframes(node)
        outline = outline_of(root)
    for _ in range(_MAX_NESTING):
        # As in a browser, only a host's first one counts.
        shadows = {node.parent: node for node in reversed(outline["templates"]) if _is_shadow(node)}
        if not shadows:
            break
        for template in shadows.values():
            _attach(template)
        outline = outline_of(root)
    return outline


def _show_noframes(node: LexborNode) -> None:
    body = parse(node.text_lexbor().encode()).body
    if body is not None and not _is_apology(body.text_lexbor().lower()):
        node.replace_with(body)


def _is_apology(text: str) -> bool:
    text = " ".join(text.split())
    return len(text) < _LONGEST_APOLOGY and bool(_APOLOGY.search(text))


def _is_shadow(template: LexborNode) -> bool:
    declared = "shadowrootmode" in template.attrs or "shadowroot" in template.attrs
    return declared and bool(template.template_fragments())  # One within <svg> has none.


def _attach(template: LexborNode) -> None:
    """Puts the shadow tree in the template's place, and the host's own children in its slots."""
    host, shadow = template.parent, template.template_fragments()[0]
    if host is None:
        return
    slots = {slot.attrs.get("name") or "": slot for slot in reversed(shadow.css("slot"))}
    filled = set()
    for child in list(host.iter(include_text=True)) if slots else ():
        name = (child.attrs.get("slot") or "") if child.is_element_node else ""
        if name not in slots or child.tag == "template" or (child.is_empty_text_node and name not in filled):
            continue
        if name not in filled:
            filled.add(name)
            slots[name].inner_html = ""  # What it holds is only a default.
        slots[name].insert_child(child, move=True)
    for slot in slots.values():
        slot.unwrap()
    for child in list(shadow.iter(include_text=True)):
        template.insert_before(child, move=True)
    template.decompose(False)
