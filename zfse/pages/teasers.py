"""The headings that are links within the site: teasers of its other pages, and its name."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from zfse.names import host_of, without_www
from zfse.pages.lines import text_of
from zfse.pages.links import Links
from zfse.pages.outline import Outline

MAX_HEADINGS = 100
KEY_LENGTH = 40

_FRONT_PAGE = re.compile(r"(?:/~[^/]+|/[a-z]{2})?(?:/(?:index|home)\.\w+)?")
_NOT_LETTERS = re.compile(r"[\W_]+")
_MAX_WITHIN, _MAX_AROUND = 6, 3  # elements


class LinkedHeadings:
    """By their keys, which outlast the tree."""

    def __init__(self) -> None:
        self.teasers: set[str] = set()
        self.site_names: set[str] = set()

    def find(self, outline: Outline, links: Links, url: str, canonical: str) -> None:
        own_host, _ = _place(url)
        own = {_place(url), _place(canonical or url)}
        for node in [*outline["h1"], *outline["h2"], *outline["h3"], *outline["h4"]][:MAX_HEADINGS]:
            link = links.written.get(_href(node))
            if not link:
                continue
            host, path = _place(link.url)
            if host == own_host and (host, path) not in own:
                found = self.site_names if _FRONT_PAGE.fullmatch(path) else self.teasers
                found.add(key_of(text_of(node, 2 * KEY_LENGTH)))


def letters_of(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def key_of(heading: str) -> str:
    return letters_of(heading[: 2 * KEY_LENGTH])[:KEY_LENGTH]


def _place(url: str) -> tuple[str, str]:
    path = url[url.find("/", len("https://")) :].lower().removesuffix("index.html").removesuffix(".html")
    return without_www(host_of(url)), path.rstrip("/")


def _href(heading: LexborNode) -> str:
    """Of the link in it, or around it."""
    for node in islice(heading.traverse(), _MAX_WITHIN):
        if node.tag == "a":
            return node.attrs.get("href") or ""
    holder = heading.parent
    for _ in range(_MAX_AROUND):
        if holder is None:
            break
        if holder.tag == "a":
            return holder.attrs.get("href") or ""
        holder = holder.parent
    return ""
