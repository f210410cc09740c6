"""Reads the files in which a site lists its pages: feeds and sitemaps."""

import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from io import BytesIO
from itertools import islice
from typing import NamedTuple

import fastfeedparser
from lxml import etree

from zfse.outcomes import Outcome, Rejected
from zfse.pages.links import absolute

MOST_FEED_ENTRIES = 10_000
MOST_SITEMAP_URLS = 50_000  # as the protocol says
_DAY = re.compile(r"\s*(\d{4}-\d\d-\d\d)")
_SIDE_FEED = re.compile(r"comments?\b|/(?:tags?|categor(?:y|ies)|authors?|labels?)/", re.I)
_FIRST_DAY = date(1980, 1, 1)  # Generators write 0001 or 1970 for a page without a date.


class Item(NamedTuple):
    url: str
    day: str | None = None  # YYYY-MM-DD: in a feed, of publication; in a sitemap, of the last change


class Listing(NamedTuple):
    pages: list[Item]
    sitemaps: list[Item]  # of a sitemap index
    home: str | None = None  # the site that a feed speaks for


def main_feed(announced: Iterable[str]) -> str | None:
    """The first that is not one of comments, or of a single tag."""
    return next((url for url in announced if not _SIDE_FEED.search(url, url.index("/", 8))), None)


def read_feed(url: str, body: bytes) -> Listing:
    """RSS, Atom or JSON Feed. Entities that the file declares are not expanded."""
    try:
        # Bytes, since the library would fetch a string that looks like a URL.
        with warnings.catch_warnings(action="ignore"):  # It would print each time zone that it does not know.
            feed = fastfeedparser.parse(
                body, include_content=False, include_tags=False, include_media=False, include_enclosures=False
            )
    except Exception as error:  # Its errors share no base class.
        raise Rejected(Outcome.BAD_RESPONSE, f"{url} is not a feed: {error!s:.100}") from None
    pages = []
    for entry in feed["entries"][:MOST_FEED_ENTRIES]:
        # The library prefers any link to one without `rel`, which Atom takes for the page.
        plain = (link.get("href") for link in entry.get("links", ()) if link.get("rel") in (None, "alternate"))
        if link := _absolute(url, next(plain, None) or entry.get("link")):
            pages.append(Item(link, _day(entry.get("published"))))
    return Listing(pages, [], _absolute(url, feed["feed"].get("link")))


def read_sitemap(url: str, body: bytes) -> Listing:
    """XML, an index of other sitemaps, or a URL a line."""
    body = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    listing = Listing([], [])
    found: Iterator[tuple[str, str, str]]
    if body[:4].lower() == b"http":
        found = (("url", line.decode(errors="replace"), "") for line in BytesIO(body))
    else:
        found = _xml_entries(body)
    for kind, location, changed in islice(found, MOST_SITEMAP_URLS):
        if link := _absolute(url, location):
            (listing.sitemaps if kind == "sitemap" else listing.pages).append(Item(link, _day(changed)))
    if not (listing.pages or listing.sitemaps):
        raise Rejected(Outcome.BAD_RESPONSE, f"{url} is not a sitemap, or is empty")
    return listing


def _xml_entries(body: bytes) -> Iterator[tuple[str, str, str]]:
    # Whatever follows the cut of a size limit, or a fault that the parser cannot pass, is lost alone.
    events = etree.iterparse(BytesIO(body), resolve_entities=False, recover=True, remove_comments=True, remove_pis=True)
    fields: dict[str, str] = {}
    try:
        for _, element in events:
            name, parent = element.tag.rpartition("}")[2], element.getparent()
            if name in ("url", "sitemap"):
                yield name, fields.get("loc", ""), fields.get("lastmod", "")
                fields = {}
            elif name in ("loc", "lastmod") and parent is not None and parent.tag.endswith(("url", "sitemap")):
                fields[name] = element.text or ""
            if parent is not None and element.getprevious() is not None:
                parent.remove(element.getprevious())  # so that memory does not grow with the file
    except (etree.XMLSyntaxError, UnicodeDecodeError):  # The second comes of a reference to half a character.
        return


def _absolute(base: str, link: object) -> str | None:
    return absolute(base, link.strip()) if isinstance(link, str) and link.strip() else None


def _day(text: object) -> str | None:
    if not (match := _DAY.match(text if isinstance(text, str) else "")):
        return None
    try:
        day = date.fromisoformat(match[1])
    except ValueError:
        return None
    return day.isoformat() if _FIRST_DAY <= day <= date.today() + timedelta(1) else None
