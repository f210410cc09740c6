"""Where an inner page's own heading and text stand among its blocks."""

import re
from typing import NamedTuple

from zfse.pages.blocks import Blocks
from zfse.pages.outline import tag_ids
from zfse.pages.teasers import KEY_LENGTH, MAX_HEADINGS, LinkedHeadings, key_of, letters_of

_LEVELS = {tag: level for level in range(1, 5) for tag in tag_ids(f"h{level}")}
_ARTICLES = tag_ids("article main")
_NOT_THE_PAGE = re.compile(r"(?:site|blog|masthead|navbar)[-_]?(?:title|name|description|subtitle)|logo|brand|hidden")
_THE_PAGE = re.compile(r"(?:entry|post|article|page)[-_]{0,2}(?:title|head)|headline|p-name")
_PARAGRAPH = 80  # bytes outside links; shorter blocks are not prose
_BLOCKS_OF_A_HEADING = 3


class Heading(NamedTuple):
    block: int
    level: int
    text: str
    name: str


class Anatomy:
    def __init__(self, blocks: Blocks, chosen: list[bool], linked: LinkedHeadings, title: str, site_name: str) -> None:
        self.blocks, self._title = blocks, letters_of(title)
        prose = list(map(_prose, blocks.texts, blocks.linked))
        content = [number for number, is_content in enumerate(chosen) if is_content]
        self.first_paragraph = next((number for number in content if prose[number]), len(prose))
        self.content_end = content[-1] + 1 if content else 0
        self.link_share = sum(blocks.linked) / (sum(map(len, blocks.texts)) + 1)

        site_names = {*linked.site_names, key_of(site_name)}
        teasers, candidates = [], []
        for heading in _headings(blocks):
            key = key_of(heading.text)
            if key in linked.teasers:
                teasers.append(heading)
            elif key not in site_names and self._may_head_the_page(heading):
                candidates.append(heading)
        self.teasers = len(teasers)
        self.own_prose = sum(prose[: teasers[0].block] if teasers else prose)
        self._articles = [box[:2] for box in blocks.boxes if box[2] in _ARTICLES][:MAX_HEADINGS]
        # Of equals, the last: the nearest to the text.
        self.heading = max(reversed(candidates), key=self._merit, default=None)

    def _may_head_the_page(self, heading: Heading) -> bool:
        is_early = heading.block <= self.first_paragraph
        return (is_early or heading.level == 1) and not _NOT_THE_PAGE.search(heading.name)

    def _merit(self, heading: Heading) -> float:
        key = key_of(heading.text)
        in_article = any(start <= heading.block < end for start, end in self._articles)
        merit = in_article + 1.5 * bool(_THE_PAGE.search(heading.name)) - 0.6 * heading.level
        # Outside the article, a heading that is all of the title may be the site's name on every page.
        if key in self._title and (in_article or key != self._title):
            merit += 2 * len(key) / min(len(self._title), KEY_LENGTH) + 0.3 * self._title.startswith(key)
        elif key == self._title:
            merit -= 0.7
        if heading.block > self.first_paragraph:
            merit -= 1 + heading.block / len(self.blocks.texts)
        return merit


def _prose(text: str, linked: int) -> int:
    """In bytes, since a Chinese character says as much as three letters."""
    size = len(text.encode()) * (len(text) - linked) // len(text)
    return size if size >= _PARAGRAPH else 0


def _headings(blocks: Blocks) -> list[Heading]:
    boxes = [box for box in blocks.boxes if box[2] in _LEVELS][:MAX_HEADINGS]
    headings = []
    for start, end, tag, name in boxes:
        text = " ".join(blocks.texts[start : min(end, start + _BLOCKS_OF_A_HEADING)])
        if key_of(text):
            headings.append(Heading(start, _LEVELS[tag], text, name.lower()))
    return sorted(headings)
