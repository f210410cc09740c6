"""Describes each block of text in numbers, for the model that picks the main content.

After any change here, train the model again with benchmarks/content_training.py.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from ahocorasick_rs import BytesAhoCorasick, Implementation
from numpy.typing import NDArray

from zfse.pages.blocks import Blocks, Box
from zfse.pages.outline import tag_ids

Array = NDArray[Any]

# Each string is one feature, which any of its words sets.
_TAGS = [
    "h1", "h2 h3 h4 h5 h6", "p", "li dd dt", "td th", "pre", "blockquote", "figure figcaption",
    "button label option legend textarea", "form", "header", "noscript", "details", "article", "main",
]  # fmt: skip
_NAMES = [
    "article entry post story",
    "articlebody article-body article__body article-content article__content entry-content post-content post-body"
    " post__content richtext rich-text markdown wysiwyg prose",
    "comment respond reply replies disqus discussion",
    "message thread topic answer",
    "related recommend similar popular trending recent latest upsell more- -more also",
    "share sharing social follow",
    "newsletter subscri signup sign-up login cta promo banner advert sponsor -ad- ads",
    "author bio byline profile avatar user signature",
    "meta date tags categor",
    "nav menu crumb pagina pager toolbar toc table-of",
    "side rail",
    "foot disclaim disclos legal copyright",
    "header topbar top-bar masthead announce",
    "hidden modal popup overlay drawer dropdown tooltip dialog sr-only",
    "filter facet sort search cart form select",
    "card teaser tile",
    "slide carousel swiper gallery",
    "caption credit",
    "product price",
    "descri detail spec feature overview summary intro hero",
    "faq accordion",
    "review rating testimonial",
]
_PHRASES = [
    "related|you may also|you might also|also like|more from|read next|recommended|popular|recent |latest |similar"
    "|more stories|keep reading|up next|also bought|also viewed|more articles|trending",
    "comment|leave a reply|responses|kommentar|comentario",
    "subscribe|newsletter|sign up|sign in|log in|your inbox|your email|follow us|contact us|share this|share on",
    "©|copyright|rights reserved|cookie|privacy|terms of|affiliate|commission|advertisement",
    "about the author|written by|posted |published|updated|min read|table of contents| ago",
    "read more|learn more|view all|see all|add to |shop now|show more|load more",
]
_H1, _SUBHEADING = 0, 1
_GROUPS = len(_TAGS) + len(_NAMES)
# Themes put any name on a wrapper of the whole page, so only these count there: article, main, and the first two names.
_ALSO_ON_WRAPPERS = np.isin(np.arange(_GROUPS), range(len(_TAGS) - 2, len(_TAGS) + 2))
_WRAPPER_SHARE = 0.6  # of the page's prose
_OPENING, _MAX_NAME = 160, 200  # bytes that are searched
_LABEL = 40  # bytes; what a block has beyond them counts as prose
_FULL_STOPS = '.!?。！？”"'


class _Finder:
    """Finds words, by their group, in many short texts at once."""

    def __init__(self, groups: list[list[str]]) -> None:
        self._width = len(groups)
        self._group_of = np.array([number for number, words in enumerate(groups) for _ in words])
        words = [word.encode() for words in groups for word in words]
        self._find = BytesAhoCorasick(words, implementation=Implementation.DFA).find_matches_as_indexes

    def table(self, texts: list[bytes]) -> Array:
        """For each text, whether it has each group."""
        table = np.zeros((len(texts), self._width), bool)
        found = self._find(b"\n".join(texts).lower(), overlapping=True)
        if found:
            words, positions, _ = zip(*found, strict=True)
            ends = np.cumsum([len(text) + 1 for text in texts])
            table[ends.searchsorted(positions, "right"), self._group_of.take(words)] = True
        return table


_names = _Finder([[] for _ in _TAGS] + [group.split() for group in _NAMES])
_phrases = _Finder([group.split("|") for group in _PHRASES])
_GROUP_OF_TAG = {tag: number for number, tags in enumerate(_TAGS) for tag in tag_ids(tags)}


def features(blocks: Blocks, description: str, kinds: Sequence[bool]) -> Array:
    """A row for each block. `kinds` say what the whole page claims to be."""
    texts, count = blocks.texts, len(blocks.texts)
    encoded = [text.encode() for text in texts]
    size = np.array(list(map(len, encoded)))
    linked = np.minimum(np.divide(blocks.linked, list(map(len, texts))), 1)
    prose = np.maximum(size * (1 - linked) - _LABEL, 0.01)
    stops = np.array([text[-1] in _FULL_STOPS for text in texts])
    totals = _running_totals(np.array([np.ones(count), size, size * linked, prose, stops]))
    prose_before, all_prose = totals[3], totals[3, -1]

    number = np.arange(count)
    first_numbers: dict[str, int] = {}
    first = np.array([first_numbers.setdefault(text, n) for n, text in enumerate(texts)])
    groups, alike = _groups(blocks.boxes, prose_before)
    title = groups[_H1].argmax()
    is_heading = groups[_H1] | groups[_SUBHEADING]
    heading = np.maximum.accumulate(number * is_heading)
    phrases = _phrases.table([text[:_OPENING] for text in encoded]).T
    announced = phrases & is_heading & (size < 50)
    past_end = np.maximum.accumulate(announced[:2] & (prose_before[:-1] > 0.3 * all_prose), axis=1)
    claim = description[:_LABEL] or "\n"
    own = [
        np.log(size) / 3 - 1,
        np.minimum(size / 300, 1),
        linked,
        stops,
        [claim in text for text in texts],
        first != number,
        np.log(np.bincount(first)[first]) / 2,
        np.log(alike) / 3,
        number < title,
        np.log1p(np.abs(number - title)) / 4,
        linked[heading],
    ]
    whole = [
        *kinds,
        groups[_H1, title],
        np.log1p(all_prose) / 3 - 2.5,
        all_prose / totals[1, -1],
        np.log(count) / 3 - 1,
    ]
    rows = [np.array(own), groups, phrases, announced[:, heading], past_end, *_surroundings(blocks.boxes, totals)]
    return np.concatenate([*rows, np.repeat(whole, count).reshape(-1, count)], dtype=np.float32).T


def _running_totals(rows: Array) -> Array:
    """Of each row, starting with 0, so that the sum of a stretch is a difference."""
    totals = np.zeros((len(rows), rows.shape[1] + 1))
    rows.cumsum(axis=1, out=totals[:, 1:])
    return totals


def _groups(boxes: list[Box], prose_before: Array) -> tuple[Array, Array]:
    """Which groups of tags and names hold each block, and how many elements are named like its own."""
    width = len(prose_before)
    first_blocks, end_blocks, tags, names = zip(*boxes, strict=True)
    starts, ends = np.array(first_blocks), np.array(end_blocks)
    distinct: dict[tuple[int, str], int] = {}
    sorts = np.array([distinct.setdefault(pair, len(distinct)) for pair in zip(tags, names, strict=True)])
    table = _names.table([name[:_MAX_NAME].encode() for _, name in distinct])
    for sort, (tag, _) in enumerate(distinct):
        if tag in _GROUP_OF_TAG:
            table[sort, _GROUP_OF_TAG[tag]] = True

    has_group = table[sorts]
    is_wrapper = (prose_before[ends] - prose_before[starts] > _WRAPPER_SHARE * prose_before[-1]) & (ends - starts > 1)
    has_group[is_wrapper] &= _ALSO_ON_WRAPPERS
    box, group = has_group.nonzero()
    opened = np.bincount(group * width + starts[box], minlength=_GROUPS * width)
    closed = np.bincount(group * width + ends[box], minlength=_GROUPS * width)
    inside = (opened - closed).cumsum().reshape(_GROUPS, width)[:, :-1] > 0

    alike = np.ones(width - 1)
    alike[starts[::-1]] = np.bincount(sorts)[sorts[::-1]]
    return inside, alike


def _surroundings(boxes: list[Box], totals: Array) -> list[Array]:
    """What stands in each block's three nearest holders, and in a short and a long stretch before and after it."""
    count = totals.shape[1] - 1
    outer_first = dict.fromkeys([(0, count), *[box[:2] for box in reversed(boxes) if box[1] - box[0] > 1]])
    holder, parent = np.zeros(count, int), np.zeros(len(outer_first), int)
    for number, (start, end) in enumerate(outer_first):
        parent[number] = holder[start]
        holder[start:end] = number
    holders = np.array([holder, parent[holder], parent[parent[holder]]])
    starts, ends = np.array(list(outer_first)).T

    before, after = np.arange(count), np.arange(1, count + 1)
    reach = np.array([[1], [4], [count]])
    lows = np.concatenate([starts[holders], np.maximum(before - reach, 0), [after] * 3])
    highs = np.concatenate([ends[holders], [before] * 3, np.minimum(after + reach, count)])
    blocks, size, linked, prose, stops = totals.take(highs, axis=1) - totals.take(lows, axis=1)
    blocks, size = blocks + 0.01, size + 1

    # The holder with the most prose, once each block and each link is paid for.
    gains = totals[3] - totals[2] - 20 * totals[0]
    best = (gains[ends] - gains[starts]).argmax()
    in_best = (starts[best] <= before) & (before < ends[best])
    mean_size = np.log1p(size / blocks) / 3 - 1
    return [mean_size, linked / size, np.sqrt(prose / totals[3, -1]), stops / blocks, in_best[None]]
