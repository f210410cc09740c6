"""A page's links, as absolute URLs."""

import re
from urllib.parse import quote

from ada_url import join_url
from selectolax.lexbor import LexborNode

from zfse.model import Link
from zfse.names import host_of, is_within, site_of
from zfse.pages.lines import clean

MAX_LINKS = 500
_MAX_ANCHORS = 3_000
_MAX_URL = 2_000
_MAX_LABEL, _LABEL_READ = 100, 500

# Most links are already spelled as a URL parser would leave them, and this is ten times quicker than asking one.
_PLAIN = re.compile(
    r"(https?://(?!xn--)(?:[a-z0-9-]++\.(?!xn--))++[a-z]{2,}+|(?=/(?!/)))"
    r"((?:/(?!\.|%2[eE])[a-zA-Z0-9_.~%+,=:@!()-]*+)*+(?:\?[a-zA-Z0-9_.~%+,=:@!()&;/-]*+)?+)(?:#|\Z)",
)
_NOT_PAGES = ("#", "mailto:", "tel:", "javascript:")
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_UNENDORSED = re.compile("nofollow|ugc|sponsored", re.I)


def absolute(base: str, reference: str, encoding: str = "utf-8") -> str | None:
    """The http or https URL that a browser would go to, without its fragment."""
    if not (reference.isascii() or encoding.startswith("utf")):
        reference = _with_query_in(encoding, reference)
    try:
        url: str = join_url(base, reference).partition("#")[0]
    except ValueError:
        return None
    return url if url.startswith(("https://", "http://")) and len(url) <= _MAX_URL else None


def _with_query_in(encoding: str, reference: str) -> str:
    """Browsers send a path in UTF-8, but a query in the encoding of the page."""

    def escaped(run: re.Match[str]) -> str:
        return quote(run[0], encoding=encoding, errors="xmlcharrefreplace")

    path, mark, query = reference.partition("#")[0].partition("?")
    return path + mark + _NOT_ASCII.sub(escaped, query)


class Links:
    """Each target once, in the order of the page."""

    def __init__(self, base: str, encoding: str, *, nofollow: bool) -> None:
        self._base, self._encoding, self._nofollow = base, encoding, nofollow
        self._origin = "/".join(base.split("/", 3)[:3])
        self._by_url: dict[str, Link] = {}
        self.written: dict[str, Link | None] = {}  # by each href as it stands, mailto: and the like included
        self.labels: list[str] = []

    def add_anchors(self, anchors: list[LexborNode], in_footers: set[int]) -> None:
        written, labels = self.written, self.labels
        for anchor in anchors[:_MAX_ANCHORS]:
            attributes = anchor.attrs
            href = attributes.get("href")
            if not href or len(href) > _MAX_URL:
                continue
            if href in written:
                link = written[href]
            else:
                url = self.resolve(href)
                link = written[href] = self._by_url.setdefault(url, Link(url, "", True, True)) if url else None
            if link is None:
                labels.append(_label(anchor))
                continue
            if not link.text:
                link.text = _label(anchor)
                labels.append(link.text)
            # One link that endorses the target, or stands outside the footers, decides for all.
            if link.nofollow and not self._nofollow:
                link.nofollow = "rel" in attributes and bool(_UNENDORSED.search(attributes["rel"] or ""))
            if link.boilerplate:
                link.boilerplate = anchor.mem_id in in_footers

    def add_frames(self, embeds: list[LexborNode], site: str) -> None:
        for node in embeds:
            if node.tag in ("frame", "iframe"):
                # Another site's iframe is a player, a map or an advertisement.
                self.add(node.attrs.get("src") or "", within=site if node.tag == "iframe" else "")

    def add(self, reference: str, *, within: str = "") -> None:
        """A link that a browser follows without a click."""
        url = self.resolve(reference) if reference.strip() else None
        if url and (not within or is_within(host_of(url), within)):
            self._by_url.setdefault(url, Link(url, nofollow=self._nofollow))

    def distinct(self) -> list[Link]:
        return list(self._by_url.values())[:MAX_LINKS]

    def resolve(self, href: str) -> str | None:
        plain = _PLAIN.match(href)
        if not plain:
            return None if href.startswith(_NOT_PAGES) else absolute(self._base, href, self._encoding)
        origin, rest = plain.groups()
        return (origin or self._origin) + (rest if rest[:1] == "/" else f"/{rest}")

    def other_sites(self, site: str) -> tuple[str, ...]:
        """The sites that the page endorses."""
        origins = {link.url[: link.url.find("/", len("https://"))] for link in self.distinct() if not link.nofollow}
        return tuple(sorted({site_of(host) for host in map(host_of, origins) if not is_within(host, site)}))


def _label(anchor: LexborNode) -> str:
    label = " ".join(anchor.text(True, " ", False, True)[:_LABEL_READ].split())[:_MAX_LABEL]
    return label if label and label.isprintable() else clean(label) or _described(anchor)


def _described(anchor: LexborNode) -> str:
    """What stands in for the text of a link that is a picture."""
    attribute = anchor.attrs.get
    text = attribute("aria-label") or attribute("title") or attribute("alt")
    if not text:
        for child in anchor.iter():
            if child.tag == "img":
                text = child.attrs.get("alt")
                break
    return clean(text[:_MAX_LABEL]) if text else ""
