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
    "unseen": "svg canvas audio video datalist noembed rp rt",
    "noscript": "noscript",
    "noframes": "noframes",
    "templates": "template",
    "anchors": "a area",
    "spans": "span small",
    "formatting": "abbr acronym b bdi bdo big cite code del dfn em font i ins kbd mark nobr q ruby s samp strike strong"
    " sub tt u var",
    "raised": "sup",
    "breaks": "wbr",
    "buttons": "button",
    "h1": "h1",
    "h2": "h2",
    "h3": "h3",
    "h4": "h4",
    "times": "time",
    "boxes": "body div section ul header",
    "main": "main",
    "articles": "article",
    "menus": "nav aside dialog select",
    "footers": "footer",
}
_blank = LexborHTMLParser("")

Outline = dict[str, list[LexborNode]]


def tag_ids(names: str) -> frozenset[int]:
    """The parser's numbers for tags, which are quicker to get from a node than its name."""
    return frozenset(_blank.create_node(name).tag_id for name in names.split())


_PART_OF = {tag_id: n for n, tags in enumerate(_PARTS.values()) for tag_id in tag_ids(tags)}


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
