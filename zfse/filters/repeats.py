"""Finds the sites that put one title or description on all their pages. Those pages then go by their own words."""

from collections import Counter

from zfse.store import Store, contents, documents, repeats

_BATCH = 2_000  # changes
_SAMPLE = 30  # of a site's pages


def find_repeats(store: Store) -> None:
    """Look at each site whose inner pages have changed since the last time."""
    seen: set[str] = set()
    while changes := documents.changes_after(store, store.recall("repeats_cursor") or 0, _BATCH):
        changed = set(repeats.sites_of_inner_pages(store, [page for _, page in changes]))
        with store.write():
            for site in changed - seen:
                pages = [contents.facts(store, page) for page in repeats.first_pages(store, site, _SAMPLE)]
                title = _repeated([page.title for page in pages])
                repeats.save(store, site, title, _repeated([page.description for page in pages]))
            store.remember("repeats_cursor", changes[-1][0])
        seen = changed


def _repeated(texts: list[str]) -> str:
    """The one that most pages have."""
    for text, count in Counter(texts).most_common(1):
        if count > max(len(texts) / 2, 1):
            return text
    return ""
