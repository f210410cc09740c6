"""What a URL probably leads to, before it is fetched."""

import re
from enum import IntEnum
from functools import lru_cache


class Kind(IntEnum):
    """The frontier stores these numbers. Of two guesses about one URL, the higher holds."""

    PAGE = 0
    TAG = 1  # the posts of one tag, category or author
    ARCHIVE = 2  # the posts of a month, or the next page of a list
    POST = 3
    BLOGROLL = 4

    @property
    def is_list(self) -> bool:
        return self in (Kind.TAG, Kind.ARCHIVE)


_TAG = re.compile(
    r"/(?:tags?|tagged|categor(?:y|ies|ia|ias|ie)|kategorien?|schlagwort|labels?|topics?|authors?|series|search)"
    r"(?:\.html?|/[^/]*(?:/page/?\d+)?/?(?:index\d*\.html?)?)?$|[?&](?:tag|cat|category|author|label|s|q)="
)
_YEAR = r"(?:1[89]|2\d)\d\d"
_ARCHIVE = re.compile(
    r"/(?:page[/_-]?\d+|index\d+|archives?|archiv|posts|blog|articles)(?:\.html?|/(?:index\.html?)?)?$"
    rf"|/{_YEAR}(?:[/_-]\d\d?){{0,2}}(?:_archive)?(?:\.html?|/(?:index\.html?)?)?$"
    r"|[?&](?:\w*[_-])?(?:paged?|offset|start|date|day|week|month|year|ym|m|updated-max)=\d"
)
_DATED = re.compile(rf"/({_YEAR})[/-](0?[1-9]|1[0-2])(?:[/-](0?[1-9]|[12]\d|3[01]))?[/_-](?=.*[^\d/])")
_IN_A_SECTION = re.compile(r"/(?:posts?|blog|articles?|essays?|notes?|writings?|journal|entry|entries|log|p)/[^/]")
_BLOGROLL = re.compile(r"/(?:blog-?roll|links|friends|webrings?|bookmarks|neighbou?rs)(?:\.html?|/)?$")
_ABOUT_THE_SITE = re.compile(
    r"(?:/[a-z]{2})?/(?:(?:about|contact|privacy|imprint|impressum|terms|legal|404|index|home)[\w-]*(?:\.\w+|/)?)?$"
)


@lru_cache(maxsize=10_000)
def kind_of(key: str) -> Kind:
    """By its address alone."""
    rest = key[key.index("/") :].lower()
    if _BLOGROLL.search(rest):
        return Kind.BLOGROLL
    if _TAG.search(rest):
        return Kind.TAG
    if _ARCHIVE.search(rest):
        return Kind.ARCHIVE
    return Kind.POST if _DATED.search(rest) or _IN_A_SECTION.search(rest) else Kind.PAGE


def kind_in_sitemap(key: str) -> Kind:
    """What a sitemap lists is a post, unless it looks like something else."""
    kind = kind_of(key)
    return Kind.POST if kind is Kind.PAGE and not _ABOUT_THE_SITE.match(key, key.index("/")) else kind


def day_in(key: str) -> str | None:
    """Only good for putting posts in order: a missing day counts as the first."""
    match = _DATED.search(key)
    return f"{match[1]}-{match[2]:0>2}-{match[3] or 1:0>2}" if match else None
