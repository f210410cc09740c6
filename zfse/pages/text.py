"""A page's text as a reader sees it, with the main content first."""

from collections.abc import Iterable
from itertools import compress, islice
from operator import not_
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zfse.pages.blocks import Blocks
from zfse.pages.lines import clean, printable, shortened
from zfse.pages.outline import tag_ids
from zfse.pages.tree import LINE_END, Tree

MAX_TEXT = 200_000
MAX_SUMMARY = 300
MAX_UNQUOTABLE = 300  # passages; a page that withholds more gets no snippet

_SHORT_PAGE, _SHORT_HOME_PAGE = 300, 10_000  # characters, apart from menus and footers
_ARTICLES = {"Article", "NewsArticle", "BlogPosting", "DiscussionForumPosting"}
_END_LINES = tag_ids("h1 h2 h3 h4 p li pre tr")
(_PARAGRAPH,) = tag_ids("p")
_PARAGRAPH_BYTES = 60
_PARAGRAPHS_TRIED = 30

_Parts = tuple[str, str, Iterable[str]]  # the content, the rest, and the first paragraphs of the content


class Text(NamedTuple):
    content: str
    rest: str  # such as bylines, comments and teasers
    aside: str  # menus, banners and what is hidden at first
    footer: str
    whole: str  # these four
    paragraph: str  # the first real one of the content
    unquotable: tuple[str, ...]
    blocks: Blocks  # of the content and the rest; none of a short home page
    chosen: list[bool]  # which of them are content


def take_text(tree: Tree, *, home: bool) -> Text:
    """Takes the tree apart."""
    tree.finish_lines()
    marked = [(_read([node]), Blocks(node).texts) for node in tree.unquotable]
    tree.take_out_menus_and_footers()
    raw = _raw([tree.root])
    if _is_longer(raw, _longest_taken_whole(tree, home)):
        from zfse.pages.content import is_content  # It brings numpy.

        blocks = Blocks(tree.root)
        chosen = is_content(blocks, tree.head)
        content, rest, paragraphs = _as_chosen(blocks, chosen)
    else:
        blocks = Blocks(None if home else tree.root)
        chosen = [True] * len(blocks.texts)
        content, rest, paragraphs = _by_layout(tree, raw)

    aside, footer = _read(tree.layout.menus), _read(tree.layout.footers)
    whole = shortened(" ".join(filter(None, [content, rest, aside, footer])), MAX_TEXT)
    unquotable = _passages(marked, whole)
    paragraph = shortened(next((text for text in paragraphs if _is_real(text, unquotable)), ""), MAX_SUMMARY)
    return Text(content[: len(whole)], rest, aside, footer, whole, paragraph, unquotable, blocks, chosen)


def _longest_taken_whole(tree: Tree, home: bool) -> int:
    """All of a home page tells of its site, unless it is one article."""
    is_article = not _ARTICLES.isdisjoint(tree.head.schema_types) or len(tree.outline["articles"]) == 1
    return _SHORT_HOME_PAGE if home and not is_article else _SHORT_PAGE


def _is_longer(raw: str, limit: int) -> bool:
    """Than the limit, once its white space is folded."""
    if len(raw) <= limit:
        return False
    return len(" ".join(raw.split(maxsplit=limit))) > limit


def _by_layout(tree: Tree, raw: str) -> _Parts:
    """The page's main element, or else all of it."""
    main = tree.layout.main
    content = _read([main]) if main is not None and main.tag != "html" else ""
    if main is None or not content:
        return _cleaned(raw), "", _paragraphs_in(tree.root)
    main.decompose(False)
    return content, _read([tree.root]), _paragraphs_in(main)


def _paragraphs_in(holder: LexborNode) -> Iterable[str]:
    paragraphs = (node for node in holder.traverse() if node.tag_id == _PARAGRAPH)
    return (_read([node]) for node in islice(paragraphs, _PARAGRAPHS_TRIED))


def _as_chosen(blocks: Blocks, chosen: list[bool]) -> _Parts:
    texts = blocks.texts.copy()
    for _, end, tag, _ in blocks.boxes:
        if tag in _END_LINES:
            texts[end - 1] += LINE_END
    content, rest = " ".join(compress(texts, chosen)), " ".join(compress(texts, map(not_, chosen)))
    numbers = (start for start, _, tag, _ in blocks.boxes if tag == _PARAGRAPH and chosen[start])
    paragraphs = (printable(blocks.texts[number]) for number in islice(numbers, _PARAGRAPHS_TRIED))
    return _lines(content), _lines(rest), paragraphs


def _lines(text: str) -> str:
    return "\n".join(filter(None, [printable(line.strip()) for line in text.split(LINE_END)]))


def _read(nodes: list[LexborNode]) -> str:
    return _cleaned(_raw(nodes))


def _raw(nodes: list[LexborNode]) -> str:
    distinct = {node.mem_id: node for node in nodes}.values()
    return " ".join([node.text(separator=" ", skip_empty=True) for node in distinct])


def _cleaned(text: str) -> str:
    return "\n".join(filter(None, map(clean, text.split(LINE_END))))


def _is_real(paragraph: str, unquotable: tuple[str, ...]) -> bool:
    if len(paragraph.encode()) < _PARAGRAPH_BYTES:
        return False
    if any(passage in paragraph or paragraph in passage for passage in unquotable):
        return False
    text = paragraph[:MAX_SUMMARY].lower()
    return not ("©" in text or ("cookies" in text and ("site" in text or "accept" in text)) or "your browser" in text)


def _passages(marked: list[tuple[str, list[str]]], whole: str) -> tuple[str, ...]:
    """Each marked element's text, or its blocks if they no longer stand together."""
    passages: list[str] = []
    for text, blocks in marked:
        together = len(marked) > MAX_UNQUOTABLE or text in whole
        passages += [text] if together else map(printable, blocks)
    return tuple(dict.fromkeys(filter(None, passages)))
