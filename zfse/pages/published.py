"""The day on which a page was published: as its markup states it, or else its byline or its URL."""

import re
import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from enum import IntEnum, auto
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zfse.model import Fetch
from zfse.pages.anatomy import Anatomy
from zfse.pages.dates import day_in_url, days_in
from zfse.pages.lean import whole_of
from zfse.pages.outline import ancestors
from zfse.pages.tree import Tree

_META_NAMES = (
    "article:published_time", "datepublished", "og:published_time", "og:article:published_time", "article:published",
    "citation_publication_date", "citation_date", "dc.date.issued", "dcterms.issued", "parsely-pub-date", "pubdate",
    "publishdate", "publish_date", "publish-date", "publication_date", "published_time", "published", "sailthru.date",
    "dcterms.created", "dc.date.created", "datecreated", "dc.date", "dcterms.date", "date",
)  # fmt: skip
_MARKED = "[itemprop~=datePublished], .dt-published, time.published, abbr.published, time[pubdate]"
_PUBLISHED = re.compile(
    r"publi[csé]|posted|written|created|veröffentlicht|geplaatst|опублик|[发發][布佈表]|投稿|公開", re.I
)
_CHANGED = re.compile(r"updat|modif|edit|revis|review|aktualis|geändert|à jour|actualiz|aggiorn|обновл|更新|修改", re.I)
_NO_BYLINE = re.compile(r"©|copyright|today is|joined|founded|member since|retrieved|accessed|deadline|expires", re.I)
_ABOUT_OTHERS = re.compile(r"comment|related|recent|latest|popular|widget|<aside>|<nav>|(?<![a-z])(?:next|prev)")
_IN_DATA = re.compile(rb'ublished(?:_?[aA]t|_?[dD]ate)?\\?": ?\\?"(\d{4}-\d\d-\d\d)')
_LONGEST_BYLINE, _BESIDE_A_DAY = 200, 130  # characters
_LABEL = 30  # characters before a day, which say what it is
_WORDS_OF_A_DAY = 5
_NEAR, _AFTER_HEADING, _MAX_SHORT_BLOCKS = 4, 30, 500  # blocks
_MAX_TIMES, _MAX_HOLDERS = 5, 7
_DAY, _MOMENTS_AGO = 86_400, 120


class Published(NamedTuple):
    day: str
    is_stated: bool  # by markup that is meant for machines


class _Doubt(IntEnum):
    LABELLED = auto()
    BYLINE = auto()
    TIME = auto()
    FAR = auto()
    CHANGED = auto()  # the page names no day but that of its last change


class _Shown(NamedTuple):
    doubt: _Doubt
    day: str


def stated_days(tree: Tree, fetch: Fetch) -> list[str]:
    """To be asked before the tree is taken apart."""
    values = [*tree.head.published, *filter(None, map(tree.head.meta.get, _META_NAMES))]
    if not values:
        values = [_value(node) for node in tree.root.css(_MARKED)[:1]]
    values = [value for value in values if not _is_now(value, fetch.fetched_at)]
    return [day.iso for value in values for day in days_in(value[:_LONGEST_BYLINE])[:1]]


def published(stated: list[str], tree: Tree, anatomy: Anatomy, fetch: Fetch, language: str) -> Published | None:
    latest = _day_of(max(fetch.fetched_at, time.time()) + _DAY)
    for day in stated:
        if day <= latest:
            return Published(day, True)
    in_url = day_in_url(fetch.url)
    if in_url and in_url <= latest:
        return Published(in_url, False)
    bylines = _Bylines(anatomy, _is_month_first(tree, language), fetch.fetched_at)
    shown = [*bylines.near_heading(), *_times(tree, fetch.fetched_at), *bylines.near_end()] or bylines.only_one()
    likeliest = min([found for found in shown if found.day <= latest], key=lambda found: found.doubt, default=None)
    guess = likeliest.day if likeliest else _in_script_data(fetch)
    return Published(guess, False) if guess and guess <= latest else None


def _in_script_data(fetch: Fetch) -> str | None:
    """Pages that a script draws carry their date in its data. Several dates are those of several pages."""
    if whole := whole_of(dict(fetch.headers)):
        return whole.published
    days = set(_IN_DATA.findall(fetch.body))
    found = days_in(days.pop().decode()) if len(days) == 1 else []
    return found[0].iso if found else None


class _Bylines:
    """The days in short blocks."""

    def __init__(self, anatomy: Anatomy, month_first: bool | None, fetched_at: float) -> None:
        self._anatomy, self._blocks, self._month_first = anatomy, anatomy.blocks, month_first
        self._top = min(anatomy.heading.block if anatomy.heading else _NEAR, anatomy.first_paragraph)
        self._today = {_day_of(fetched_at + shift) for shift in (-_DAY / 2, _DAY / 2)}

    def near_heading(self) -> list[_Shown]:
        end = min(self._top + _AFTER_HEADING, self._anatomy.first_paragraph + _NEAR + 1)
        close = [*range(self._top, end), *range(self._top - 1, self._top - _NEAR - 1, -1)]
        return [*self._in(close, _Doubt.BYLINE), *self._in(range(end, self._top + _AFTER_HEADING // 2), _Doubt.FAR)]

    def near_end(self) -> list[_Shown]:
        end = self._anatomy.content_end
        return list(self._in(range(end - _NEAR // 2, end + _NEAR), _Doubt.FAR))

    def only_one(self) -> list[_Shown]:
        numbers = [number for number, text in enumerate(self._blocks.texts) if len(text) <= _LABEL]
        found = list(islice(self._in(numbers[:_MAX_SHORT_BLOCKS], _Doubt.FAR), 2))
        return found if len(found) == 1 else []

    def _in(self, numbers: Iterable[int], doubt: _Doubt) -> Iterator[_Shown]:
        texts, heading = self._blocks.texts, self._anatomy.heading
        for number in numbers:
            text = texts[number] if 0 <= number < len(texts) else ""
            days = days_in(text, month_first=self._month_first) if len(text) <= _LONGEST_BYLINE else []
            if not days or _NO_BYLINE.search(text) or self._is_about_others(number):
                continue
            is_sentence = len(text) > _BESIDE_A_DAY or (len(text) > 2 * _LABEL and text.endswith((".", "。")))
            # "The storm of 3 May 2020" is about another day, while a diary's heading is only its own.
            is_title = heading is not None and number == heading.block and len(text.split()) > _WORDS_OF_A_DAY
            for start, day in days:
                label = (texts[number - 1] if number and not start else text[:start])[-_LABEL:]
                if _PUBLISHED.search(label):
                    yield _Shown(_Doubt.LABELLED, day)
                elif _CHANGED.search(label):
                    yield _Shown(_Doubt.CHANGED, day)
                elif not (is_sentence or is_title or day in self._today):  # Many sites show today's date.
                    yield _Shown(doubt, day)

    def _is_about_others(self, number: int) -> bool:
        if self._blocks.linked[number] > 2 * _LABEL:
            return True
        holders = [box for box in self._blocks.boxes if box[0] <= number < box[1]]
        return any(_ABOUT_OTHERS.search(name) for start, end, _, name in holders if not start <= self._top < end)


def _times(tree: Tree, fetched_at: float) -> Iterator[_Shown]:
    for node in tree.outline["times"][:_MAX_TIMES]:
        value = _value(node)
        if _is_now(value, fetched_at) or _ABOUT_OTHERS.search(_names_around(node)):
            continue
        is_change = _CHANGED.search(f"{node.attrs.get('class')} {node.attrs.get('itemprop')}")
        for _, day in days_in(value)[:1]:
            yield _Shown(_Doubt.CHANGED if is_change else _Doubt.TIME, day)


def _names_around(node: LexborNode) -> str:
    """The tags and classes of the elements that hold it, up to its article."""
    names = []
    for holder in (node, *ancestors(node)[:_MAX_HOLDERS]):
        if not holder.is_element_node or holder.tag in ("body", "main"):
            break
        names.append(f"<{holder.tag}> {holder.attrs.get('class') or ''}"[:_LONGEST_BYLINE])
        if holder.tag == "article":
            break
    return " ".join(names)


def _value(node: LexborNode) -> str:
    attribute = node.attrs.get
    written = attribute("datetime") or attribute("content") or attribute("title") or ""
    return f"{written} {node.text_lexbor()}"[:_LONGEST_BYLINE]


def _is_now(value: str, fetched_at: float) -> bool:
    """Some templates fill in the time of the request."""
    try:
        moment = datetime.fromisoformat(value.split(" ")[0])
    except ValueError:
        return False
    return abs(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - fetched_at) < _MOMENTS_AGO


def _is_month_first(tree: Tree, language: str) -> bool | None:
    """None where 3/4/2020 could be either."""
    if language != "en":
        return False if language else None
    region = (tree.root.attrs.get("lang") or tree.head.first("og:locale")).lower()[3:]
    return region == "us" if region else None


def _day_of(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).date().isoformat()
