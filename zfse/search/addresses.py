"""Finds the page behind an address as people paste it."""

import re
import unicodedata
from urllib.parse import quote, unquote

from zfse.model import Document
from zfse.names import ascii_name, page_key, without_www
from zfse.search.tree import Words
from zfse.store import Store, documents

_OPENERS, _CLOSERS = "<[{‘'`「（【", ">]}’'`」）】.,;:!?。、"
_DOMAIN = r"[\w-]+(?:\.[\w-]+)*\.[^\W\d][\w-]+"
_ADDRESS = re.compile(rf"https?://\S+|{_DOMAIN}\.?(?::\d+)?(?:[/?#]\S*)?", re.I)
_PORT = re.compile(r"^([^/]*):\d+/")
_INDEX_FILE = re.compile(r"(?<=/)index\.(?:html?|php)$")


def site_named(typed: str) -> str:
    """The host of a word that is a domain or a URL, without `www`. Empty for any other word."""
    address = unicodedata.normalize("NFC", typed).lstrip(_OPENERS).rstrip(_CLOSERS)
    return without_www(ascii_name(address) or "") if _ADDRESS.fullmatch(address) else ""


def pages_named(store: Store, term: Words) -> list[Document]:
    """The page at the address that a term is, or failing that, its site's home page."""
    for key in _keys(term.typed):
        if pages := documents.at(store, key):
            return pages
    return documents.of_site(store, term.site, 1)


def _keys(typed: str) -> list[str]:
    """What the page may be stored under, the most faithful first."""
    from zfse.urls import canonical

    address = typed.lstrip(_OPENERS)
    address = address if "://" in address.partition("?")[0] else f"https://{address}"
    # A full stop or a bracket at the end may be the sentence's or the address's.
    urls = [address, address[:-1] if address[-1] in _CLOSERS else address, address.rstrip(_CLOSERS)]
    urls += [unicodedata.normalize("NFC", url) for url in urls]
    keys = []
    for url in dict.fromkeys(urls):
        target = canonical(url)
        keys += [page_key(url), target.key] if target else [page_key(url)]
    for loosen in (_escaped_otherwise, other_endings, _without_port, _without_query):
        keys = list(dict.fromkeys([*keys, *(other for key in keys for other in loosen(key))]))
    return keys


def _escaped_otherwise(key: str) -> list[str]:
    plain = unquote(key)
    return [plain, quote(plain, safe="/:?&=+,;@()[]!'*$"), quote(plain, safe="/:?&=+,;@")]


def other_endings(key: str) -> list[str]:
    path, mark, query = key.partition("?")
    folder = _INDEX_FILE.sub("", path).rstrip("/")
    return [f"{folder}{ending}{mark}{query}" for ending in ("", "/", "/index.html")]


def _without_port(key: str) -> list[str]:
    return [_PORT.sub(r"\1/", key)]


def _without_query(key: str) -> list[str]:
    """New names for tracking are made up all the time."""
    return [key.partition("?")[0]]
