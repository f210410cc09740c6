"""rel=canonical, believed only when both pages have been read and agree.

Themes point every post at its section or at the home page, or name an address that does not exist.
"""

from zfse.names import page_key
from zfse.outcomes import Outcome
from zfse.spider.frontier import Frontier
from zfse.store import Store, contents, frontier
from zfse.store.frontier import Entry
from zfse.urls import canonical

_AGREEMENT = 0.9  # the share of their words that both have


def follow_canonical(store: Store, links: Frontier, entry: Entry, page: int) -> None:
    """Merge an indexed page into the one that it names, and those that name it into itself."""
    facts = contents.facts(store, page)
    named = canonical(facts.canonical) if facts.canonical else None
    is_other = named and named.key not in (entry.key, page_key(facts.url)) and links.owner(named.host) == entry.site
    target = named if is_other and entry.key != f"{entry.site}/" else None
    frontier.set_canonical(store, entry.key, target.key if target else None)
    if target and _merge(store, entry.key, target.key):
        return
    if target:
        links.offer_move(entry._replace(depth=entry.depth + 1, listed=False, published=None), target.url)
    for claimant in frontier.claiming(store, entry.key):
        _merge(store, claimant, entry.key)


def _merge(store: Store, key: str, original_key: str) -> bool:
    copy, original = frontier.copy_of(store, key), frontier.copy_of(store, original_key)
    if not (copy and original and copy.outcome == original.outcome == Outcome.INDEXED):
        return False
    words, others = (set(contents.text(store, page.id).split()) for page in (copy, original))
    same_title = contents.facts(store, copy.id).title == contents.facts(store, original.id).title
    if agree := same_title and len(words & others) >= _AGREEMENT * len(words | others):
        frontier.merge(store, key, original)
    return agree
