"""Finds the very page at a URL, and the pages that link to it."""

from zfse.errors import UsageError
from zfse.lists.roots import root
from zfse.model import Document
from zfse.names import page_key
from zfse.search.addresses import other_endings
from zfse.store import Store, backlinks, documents, frontier, sites

_MOST_MOVES = 5


class NotIndexed(UsageError):
    """No searchable page has this address."""


def page_at(store: Store, typed: str) -> Document:
    """A bare domain gives its home page. No other page ever stands in for a missing one."""
    target = root(typed)
    site = sites.owner(store, target.host)
    as_typed = page_key(typed.strip())  # An imported page keeps its tracking parameters.
    for key in (as_typed, target.key):
        for page in documents.at(store, key):
            return page
    keys = [_after_moves(_moves(store, site), target.key), *other_endings(target.key)]
    for key in keys:
        for page in documents.at(store, key):
            return page
    for home in documents.of_site(store, site, 1):
        if page_key(home.url) in (as_typed, *keys):  # It may stand at /en/.
            return home
    raise NotIndexed(f"{target.url:.200} is not an indexed page. `zfse why` tells what became of it.")


def linking_pages(store: Store, page: Document) -> list[int]:
    """The ids of other sites' pages that link to it, under any of its addresses. The best ranked site comes first."""
    own_key = documents.key_of(store, page.id)
    keys = {own_key, page_key(page.url)}
    moves = _moves(store, page.site)
    keys |= {old for old in moves if _after_moves(moves, old) in keys}
    keys |= {key for key in other_endings(own_key) if key not in moves and not documents.at(store, key)}
    return backlinks.to_keys(store, page.site, keys)


def _moves(store: Store, site: str) -> dict[str, str]:
    return {key: page_key(url) for key, url in frontier.moves(store, site)}


def _after_moves(moves: dict[str, str], key: str) -> str:
    for _ in range(_MOST_MOVES):
        key = moves.get(key, key)
    return key
