"""The feeds of indexed sites, for a feed reader."""

from collections.abc import Iterable
from typing import BinaryIO

from lxml import etree

from zfse.model import Document
from zfse.names import unicode_name
from zfse.spider.formats import main_feed
from zfse.store import Store, documents, listings


def write_opml(store: Store, sites: Iterable[str], out: BinaryIO) -> None:
    """Sites without a feed are left out."""
    with etree.xmlfile(out, encoding="utf-8") as file:
        file.write_declaration()
        with file.element("opml", version="2.0"):
            with file.element("head"), file.element("title"):
                file.write("Feeds found by zfse")
            with file.element("body"):
                file.write("\n")
                for site in sites:
                    pages = documents.of_site(store, site, 1)
                    if pages and (feed := _feed_of(store, pages[0])):
                        file.write(_outline(pages[0], feed), pretty_print=True)
    out.write(b"\n")


def _feed_of(store: Store, page: Document) -> str | None:
    read = (each.url for each in listings.of_site(store, page.site) if each.is_feed and not each.outcome)
    return next(read, None) or main_feed(page.feeds)


def _outline(page: Document, feed: str) -> etree._Element:
    name = "".join(filter(str.isprintable, page.title)) if page.home else ""
    name = name or unicode_name(page.site)
    home = page.url if page.home else f"https://{page.site}/"
    return etree.Element("outline", type="rss", text=name, title=name, xmlUrl=feed, htmlUrl=home)
