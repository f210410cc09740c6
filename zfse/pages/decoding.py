"""A page's bytes as text."""

import re
from codecs import BOM_UTF8
from html import escape
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from zfse.model import Fetch

_UNTYPED = ("", "unknown/unknown", "application/unknown", "*/*")
_XHTML = "application/xhtml+xml"
_SELF_CLOSED = re.compile(rb"""<(?!br\b)([a-z][\w:-]*+)((?:[^<>"'/]++|"[^"<]*+"|'[^'<]*+')*+)/>""")
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.S)


class Decoded(NamedTuple):
    source: str
    markup: bytes  # the same in UTF-8, for the parser
    encoding: str


def decoded(fetch: Fetch) -> Decoded:
    """The page as a browser decodes it."""
    content_type = next((value for name, value in reversed(fetch.headers) if name == "content-type"), None)
    encoding, source = html_to_unicode(content_type, fetch.body, url=fetch.url)
    as_it_came = encoding == "utf-8" and not fetch.body.startswith(BOM_UTF8)
    markup = fetch.body if as_it_came else source.encode()
    if media_type(content_type or "") == _XHTML or markup.startswith(b"<?xml"):
        markup = _as_html(markup)
    return Decoded(source, markup, encoding)


def _as_html(xhtml: bytes) -> bytes:
    """To a parser of HTML, <script/> opens a script that swallows the page, and CDATA is a comment."""
    html = _SELF_CLOSED.sub(rb"<\1\2></\1>", xhtml)
    return _CDATA.sub(lambda section: escape(section[1].decode(errors="replace"), quote=False).encode(), html)


def media_type(content_type: str) -> str:
    return content_type.replace(",", ";").partition(";")[0].strip().lower()


def is_html(content_type: str, body: bytes | None = None) -> bool:
    """Without a body, whether it may be."""
    kind = media_type(content_type)
    if kind in _UNTYPED:
        return body is None or body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return kind in ("text/html", _XHTML)
