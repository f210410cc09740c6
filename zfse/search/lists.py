"""Keeps a list, such as a tag page or an archive, behind the posts that it quotes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from zfse.model import Document
from zfse.names import page_key
from zfse.search.fusion import Fusion
from zfse.search.loading import Loader
from zfse.search.matching import matches
from zfse.search.tree import Node
from zfse.search.variety import Variety
from zfse.store import Store, contents
from zfse.store.standing import ids_at

_BATCH = 8  # pages


class Lists:
    def __init__(self, store: Store, words: Node, fusion: Fusion, loader: Loader) -> None:
        self._store, self._words, self._fusion, self._loader = store, words, fusion, loader

    def behind_posts(self, documents: Iterable[Document], variety: Variety) -> Iterator[tuple[Document, bool]]:
        """The pages in their order but for lists, each with whether it was held back."""
        passed: set[int] = set()
        waiting: defaultdict[int, list[Document]] = defaultdict(list)  # by the post that they wait for
        for document in documents:
            passed.add(document.id)
            post = self._last_post(document, passed) if self._is_list(document) and variety.wants(document) else None
            if post:
                waiting[post].append(document)
            else:
                yield document, False
                yield from ((held, True) for held in waiting.pop(document.id, ()))
        yield from ((held, True) for lists in waiting.values() for held in lists)

    def _is_list(self, page: Document) -> bool:
        """A home page that has the words in its own title, description or name is not merely quoting them."""
        if "list" not in page.traits:
            return False
        head = Document(site=page.site, url=page.url, lang=page.lang, title=page.title, description=page.description)
        return not (page.home and matches(self._words, head))

    def _last_post(self, page: Document, passed: set[int]) -> int | None:
        """Of the hits to come that the list links to, the post that ranks lowest."""
        keys = {page_key(link.url) for link in contents.links(self._store, page.id) if not link.boilerplate}
        linked = self._fusion.among(set(ids_at(self._store, keys)) - passed)
        lowest_first = reversed(linked)
        while batch := list(islice(lowest_first, _BATCH)):
            for other in self._loader.load(batch):
                # A home page also links to its site's standing pages, which it does not quote.
                if "post" in other.traits or not (page.home or other.home or "list" in other.traits):
                    return other.id
        return None
