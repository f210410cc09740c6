"""Cuts a page's text into blocks, such as paragraphs and cells, and notes the elements that hold them."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

from zfse.pages.outline import tag_ids

_TEXT = next(LexborHTMLParser("text").css("body")[0].iter(include_text=True)).tag_id
(_LINK,) = tag_ids("a")
_INLINE = tag_ids("a span small sup time br img picture source input i b em strong code font")

# An element: its first block, the one after its last, its tag, and its class, id and the like.
Box = tuple[int, int, int, str]


class Blocks:
    def __init__(self, root: LexborNode | None) -> None:
        self.texts: list[str] = []
        self.linked: list[int] = []  # how many of each one's characters stand in links
        self.links: list[int] = []  # and in how many
        self.boxes: list[Box] = []  # each comes after those within it
        self._pieces: list[str] = []  # of the block that is not finished yet
        self._linked = self._links = 0
        if root is not None:
            self._walk(root)

    def _walk(self, root: LexborNode) -> None:
        texts, pieces = self.texts, self._pieces
        open_links = 0
        open_elements = [(root, root.tag_id, 0, root.iter(True, True))]
        while open_elements:
            element, element_tag, start, children = open_elements[-1]
            for node in children:
                tag = node.tag_id
                if tag == _TEXT:
                    piece = " ".join((node.text_content or "").split())
                    if piece:
                        pieces.append(piece)
                    if open_links:
                        self._linked += len(piece) + 1
                        self._links += 1
                    continue
                if pieces and tag not in _INLINE:
                    self._finish_block()
                if node.first_child is not None:
                    open_links += tag == _LINK
                    open_elements.append((node, tag, len(texts), node.iter(True, True)))
                    break
            else:
                open_elements.pop()
                if element_tag in _INLINE:
                    open_links -= element_tag == _LINK
                    continue
                if pieces:
                    self._finish_block()
                if len(texts) > start:
                    attributes = element.attributes
                    self.boxes.append((start, len(texts), element_tag, _name(attributes) if attributes else ""))
        if pieces:
            self._finish_block()

    def _finish_block(self) -> None:
        self.texts.append(" ".join(self._pieces))
        self.linked.append(self._linked)
        self.links.append(self._links)
        self._pieces.clear()
        self._linked = self._links = 0


def _name(attributes: dict[str, str | None]) -> str:
    get = attributes.get
    name = get("class") or ""
    if len(attributes) > 1 or not name:
        name = f"{name} {get('id') or ''} {get('itemprop') or ''} {get('data-testid') or ''}"
        if get("aria-hidden") == "true" or ":none" in (get("style") or "").replace(" ", ""):
            name += " hidden"
    return name
