"""Sorts a page's elements by the part that they play, in the only walk over the whole tree."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

_PARTS = {
    "meta": "meta",
    "link": "link",
    "base": "base",
    "title": "title",
    "script": "script",
    "style": "style",
    "embeds": "iframe frame embed form",
    "inputs": "input",
    "unseen": "svg canvas audio video datalist noembed noframes rp rt",
    "noscript": "noscript",
    "anchors": "a area",
    "spans": "span",
    "formatting": "abbr b bdi big cite code del em font i ins kbd mark q ruby s strong tt u var",
    "breaks": "wbr",
    "buttons": "button",
    "h1": "h1",
    "h2": "h2",
    "h3": "h3",
    "paragraphs": "p",
    "times": "time",
    "boxes": "body div section ul header",
    "main": "main",
    "articles": "article",
    "menus": "nav aside dialog select",
    "footers": "footer",
}
_blank = LexborHTMLParser("")
_PART_OF = {_blank.create_node(tag).tag_id: n for n, tags in enumerate(_PARTS.values()) for tag in tags.split()}

Outline = dict[str, list[LexborNode]]


def outline_of(root: LexborNode) -> Outline:
    parts: list[list[LexborNode]] = [[] for _ in _PARTS]
    part_of = _PART_OF.get
    for node in root.traverse():
        if (part := part_of(node.tag_id)) is not None:
            parts[part].append(node)
    return dict(zip(_PARTS, parts, strict=True))


def ancestors(node: LexborNode) -> list[LexborNode]:
    found = []
    while (parent := node.parent) is not None:
        found.append(node := parent)
    return found
