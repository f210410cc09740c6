"""A page's links, as absolute URLs."""

import re

from ada_url import join_url
from selectolax.lexbor import LexborNode

from zfse.model import Link
from zfse.names import host_of, is_within, site_of
from zfse.pages.text import clean

MAX_LINKS = 500
_MAX_ANCHORS = 3_000
_MAX_URL = 2_000
_MAX_LABEL = 100

# Most links are already spelled as a URL parser would leave them, and this is ten times quicker than asking one.
_PLAIN = re.compile(
    r"(https?://(?!xn--)(?:[a-z0-9-]++\.(?!xn--))++[a-z]{2,}+|(?=/(?!/)))"
    r"((?:/(?!\.|%2[eE])[\w.~%+,=:@!()-]*+)*+(?:\?[\w.~%+,=:@!()&;/-]*+)?+)(?:#|\Z)",
    re.ASCII,
)
_NOT_PAGES = ("#", "mailto:", "tel:", "javascript:")
_UNENDORSED = re.compile("nofollow|ugc|sponsored", re.I)


def absolute(base: str, reference: str) -> str | None:
    """The http or https URL that a browser would go to, without its fragment."""
    try:
        url: str = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith(("https://", "http://")) and len(url) <= _MAX_URL else None


class Links:
    """Each target once, in the order of the page."""

    def __init__(self, anchors: list[LexborNode], base: str, in_footers: set[int], *, nofollow: bool) -> None:
        self.written: list[str] = []  # each href as it stands, mailto: and the like included
        self.labels: list[str] = []
        self._by_url: dict[str, Link] = {}
        origin = "/".join(base.split("/", 3)[:3])
        for anchor in anchors[:_MAX_ANCHORS]:
            attribute = anchor.attrs.get
            href = attribute("href")
            if not href or len(href) > _MAX_URL:
                continue
            label = _label(anchor)
            self.written.append(href)
            self.labels.append(label)
            if plain := _PLAIN.match(href):
                host, rest = plain.groups()
                url: str | None = (host or origin) + (rest if rest[:1] == "/" else f"/{rest}")
            else:
                url = None if href.startswith(_NOT_PAGES) else absolute(base, href)
            if not url:
                continue
            rel = attribute("rel")
            link = Link(url, label, nofollow or bool(rel and _UNENDORSED.search(rel)), anchor.mem_id in in_footers)
            if (first := self._by_url.setdefault(url, link)) is not link:
                first.text = first.text or label
                first.nofollow &= link.nofollow
                first.boilerplate &= link.boilerplate
        self.distinct = list(self._by_url.values())[:MAX_LINKS]
        self._own = f"{origin}/"

    def other_sites(self, site: str) -> tuple[str, ...]:
        """The sites that the page endorses."""
        own = self._own if is_within(host_of(self._own), site) else "#"
        origins = {k.url[: k.url.find("/", 8)] for k in self.distinct if not (k.nofollow or k.url.startswith(own))}
        return tuple(sorted({site_of(host) for host in map(host_of, origins) if not is_within(host, site)}))


def _label(anchor: LexborNode) -> str:
    if label := clean(anchor.text(separator=" ")[: 10 * _MAX_LABEL]):
        return label[:_MAX_LABEL]
    described = anchor.attrs.get("aria-label") or anchor.attrs.get("title") or anchor.attrs.get("alt")
    if not described:
        described = next((child.attrs.get("alt") for child in anchor.iter() if child.tag == "img"), None)
    return clean(described[:_MAX_LABEL]) if described else ""
