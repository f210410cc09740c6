"""A page's bytes as text."""

from codecs import BOM_UTF8
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from zfse.model import Fetch

_UNTYPED = ("", "unknown/unknown", "application/unknown", "*/*")


class Decoded(NamedTuple):
    source: str
    markup: bytes  # the same in UTF-8, for the parser
    encoding: str


def decoded(fetch: Fetch) -> Decoded:
    """The page as a browser decodes it."""
    content_type = next((value for name, value in reversed(fetch.headers) if name == "content-type"), None)
    encoding, source = html_to_unicode(content_type, fetch.body, url=fetch.url)
    as_it_came = encoding == "utf-8" and not fetch.body.startswith(BOM_UTF8)
    return Decoded(source, fetch.body if as_it_came else source.encode(), encoding)


def media_type(content_type: str) -> str:
    return content_type.replace(",", ";").partition(";")[0].strip().lower()


def is_html(content_type: str, body: bytes | None = None) -> bool:
    """Without a body, whether it may be."""
    kind = media_type(content_type)
    if kind in _UNTYPED:
        return body is None or body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    return kind in ("text/html", "application/xhtml+xml")
