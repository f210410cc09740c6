"""Finds a <meta refresh> that acts as a redirect."""

import re
from typing import NamedTuple

from zfse.model import Fetch
from zfse.pages.decoding import decoded
from zfse.pages.links import absolute
from zfse.pages.markup import parse
from zfse.pages.outline import ancestors

_OPENING = 32 << 10
_MAX_DELAY = 10  # seconds; a page that waits longer is meant to be read
_HINT = re.compile(rb"""-(?i:equiv\s*=\s*["']?\s*refresh)""")
_CONTENT = re.compile(
    r"""\s*(?=[\d.])(\d{0,9})[\d.]*(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))""", re.I | re.S
)


class Refresh(NamedTuple):
    delay: int  # seconds
    reference: str


def refresh_target(fetch: Fetch) -> str | None:
    """The absolute URL that a browser would leave this page for."""
    base, encoding = fetch.url, "utf-8"
    contents = [value for name, value in fetch.headers if name == "refresh"]
    if _HINT.search(fetch.body, 0, _OPENING):
        _, markup, encoding = decoded(fetch)
        html = parse(markup[: 2 * _OPENING])
        if node := html.css_first("base[href]"):
            base = absolute(base, node.attrs.get("href") or "") or base
        for node in html.css("meta[http-equiv*=refresh i]")[:5]:
            # In <noscript> it leads to a page that asks for JavaScript.
            if all(parent.tag != "noscript" for parent in ancestors(node)):
                contents.append(node.attrs.get("content") or "")
    for content in contents:
        refresh = parse_refresh(content)
        if refresh and refresh.delay <= _MAX_DELAY:
            target = absolute(base, refresh.reference, encoding) if refresh.reference else None
            return target if target != absolute(fetch.url, "") else None
    return None


def parse_refresh(content: str) -> Refresh | None:
    match = _CONTENT.match(content)
    if not match:
        return None
    reference = match[2] or match[3] or match[4] or ""
    return Refresh(int(match[1] or 0), reference.strip())
