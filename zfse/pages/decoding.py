"""A page's bytes as text."""

from codecs import BOM_UTF8

from w3lib.encoding import html_to_unicode

from zfse.model import Fetch


def decoded(fetch: Fetch) -> tuple[str, bytes]:
    """The page as a browser decodes it, and the same in UTF-8 for the parser."""
    content_type = next((value for name, value in reversed(fetch.headers) if name == "content-type"), None)
    encoding, source = html_to_unicode(content_type, fetch.body, url=fetch.url)
    as_it_came = encoding == "utf-8" and not fetch.body.startswith(BOM_UTF8)
    return source, fetch.body if as_it_came else source.encode()


def is_html(content_type: str, body: bytes) -> bool:
    kind = content_type.partition(";")[0].strip().lower()
    if kind in ("text/html", "application/xhtml+xml"):
        return True
    return not kind and body[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
