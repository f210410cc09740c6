"""A page's markup without what is not read: scripts, styles, drawings and inline images.

What was measured on the whole page goes along in a header, so that a later reading finds the same.
"""

import re
from typing import NamedTuple

from zfse.model import LEAN_HEADER, Fetch

SCRIPT_OPENING = 500  # characters. Scripts give themselves away in their first lines, which rules look at.

_ATTRIBUTES = rb"""(?:[^>"']++|"[^"]*+"|'[^']*+')*+>"""
_UNREAD = re.compile(
    rb"<!--.*?(?:-->|\Z)|(?P<start><(?P<name>script|style|svg)(?=[\s>])%b)(?P<inside>.*?)(?=</(?P=name)|\Z)"
    % _ATTRIBUTES,
    re.I | re.S,
)
_PICTURES = re.compile(rb"""data:(?:image|font)/[\w+.-]++;base64,[\w+/=]++|(?:srcset|sizes|integrity)="[^"<]*+\"""")
_HIGH_BYTES = bytes(range(128, 256))
_MEASURES = re.compile(r"size=(\d{1,12}) js=(\d{1,12}) css=(\d{1,12}) published=(\d{4}-\d\d-\d\d)?")


class Whole(NamedTuple):
    """What a lean page was like."""

    size: int  # characters
    js_bytes: int
    css_bytes: int
    published: str | None


def lean(fetch: Fetch, whole: Whole, *, with_styles: bool) -> Fetch:
    def emptied(part: re.Match[bytes]) -> bytes:
        if not part["name"]:
            return b""
        name, start, inside = part["name"].lower(), part["start"], part["inside"]
        if b"ld+json" in start or (name == b"style" and with_styles) or (name == b"svg" and b"<svg" in inside):
            return part[0]
        # The cut must not fall within a character.
        return start + inside[:SCRIPT_OPENING].rstrip(_HIGH_BYTES) if name == b"script" else start

    body = _PICTURES.sub(b"", _UNREAD.sub(emptied, fetch.body))
    measures = f"size={whole.size} js={whole.js_bytes} css={whole.css_bytes} published={whole.published or ''}"
    headers = [*fetch.headers, (LEAN_HEADER, measures)]
    return Fetch(fetch.url, fetch.status, headers, body, fetch.fetched_at, fetch.truncated, feed_day=fetch.feed_day)


def whole_of(headers: dict[str, str]) -> Whole | None:
    """None unless the page is lean."""
    found = _MEASURES.fullmatch(headers.get(LEAN_HEADER, ""))
    return Whole(int(found[1]), int(found[2]), int(found[3]), found[4]) if found else None
