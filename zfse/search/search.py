"""One search: the site that the query names, then the exact matches, then related pages."""

import math
import time
from collections.abc import Container, Iterator, Sized
from itertools import islice, pairwise

from msgspec.structs import replace

from zfse.errors import UsageError
from zfse.model import Document
from zfse.names import ascii_name, page_key, unicode_name
from zfse.search import text
from zfse.search.api import Hit, Query, Result
from zfse.search.facets import NEW
from zfse.search.fusion import Fusion, Source
from zfse.search.index import Index
from zfse.search.loading import Loader
from zfse.search.matching import matches
from zfse.search.ranking import Rankers, Ranking, Variety
from zfse.search.tree import Compare, Filter, Node, Not, Or, Words, all_of, any_of, conjuncts, leaves
from zfse.store import Store, documents

_PAGES_PER_SITE = 2
_MOST_NAMED = 3  # a plain word is the name of a site in every TLD
_MOST_LOOSE_HITS = 100_000  # read from an indexer that is not exact, in case its iterator has no end
_AGES = [3_600 * 4**power for power in range(8)]  # an hour to two years


class Search:
    def __init__(self, query: Query, store: Store, indexes: list[Index], rankers: Rankers, deadline: float) -> None:
        self._store, self._indexes, self._rankers, self._deadline = store, indexes, rankers, deadline
        self._query = query = self._resolved(query)
        self._plain = [part for part in conjuncts(query.root) if isinstance(part, Words) and part.plain]
        self._conditions = all_of(part for part in conjuncts(query.root) if part not in self._plain)
        self._variety = Variety(math.inf if _names_a_site(query.root) else _PAGES_PER_SITE)
        self._loose: dict[Index, list[Hit]] = {}

    def best_first(self, *, exact: bool) -> Iterator[Result]:
        query = self._query
        if query.root == Or(()):
            return
        ranking = Ranking(query, self._rankers, self._variety)
        if query.like:
            yield from ranking.rounds(*self._fused(query.root, query.root, loose_hits=True), "exact")
            return
        fusion, load = self._fused(query.root, query.root, loose_hits=not any(i.exact for i in self._indexes))
        if named := [page for page in self._named() if matches(self._conditions, page)]:
            named.sort(key=lambda page: (page.pagerank, fusion.raw([page.id])), reverse=True)
            yield from ranking.first(named[:_MOST_NAMED], fusion)
        yield from ranking.rounds(fusion, load, "exact")
        if self._plain and not exact:
            relaxed = all_of([any_of(_alternatives(self._plain)), self._conditions])
            yield from ranking.rounds(*self._fused(relaxed, self._conditions, loose_hits=True), "related")

    def newest_first(self) -> Iterator[Result]:
        """Exact matches by age. Asking for one span of time after another keeps the newest from being pruned."""
        now = time.time()
        since = [Compare(NEW, ">=", (now - age) // 1024 * 1024) for age in _AGES]
        since.append(Compare(NEW, ">", 0))
        spans = [since[0], *(all_of([older, Not(newer)]) for newer, older in pairwise(since)), Not(since[-1])]
        for span in spans:
            root = all_of([self._query.root, span])
            fusion, load = self._fused(root, root, loose_hits=not any(index.exact for index in self._indexes))
            results = Ranking(self._query, self._rankers, Variety(math.inf)).rounds(fusion, load, "exact")
            if span is not spans[-1]:
                results = iter(sorted(results, key=lambda result: (-result.document.new_at, not result.document.home)))
            yield from (result for result in results if self._variety.admit(result.document))

    def _fused(self, root: Node, required: Node, *, loose_hits: bool) -> tuple[Fusion, Loader]:
        """The hits for a tree, and what loads those of them that meet a requirement.

        Indexers that are not exact get the query as it was typed. Without `loose_hits`, they only add to scores.
        """
        sources = []
        for index in self._indexes:
            with index.guarded():
                if index.exact:
                    sources.append(Source(index, index.indexer.search(replace(self._query, root=root))))
                else:
                    if index not in self._loose:
                        hits = index.indexer.search(self._query)
                        self._loose[index] = list(islice(hits, None if isinstance(hits, Sized) else _MOST_LOOSE_HITS))
                    sources.append(Source(index, self._loose[index], admits=loose_hits))
        vouched: list[Container[int]] = [source.scores for source in sources if source.index.exact]
        return Fusion(sources), Loader(self._store, required, vouched, self._deadline)

    def _named(self) -> list[Document]:
        """The page whose address the query is, or the home pages of the sites whose name it spells."""
        if not self._plain:
            return []
        if len(self._plain) == 1 and (site := self._plain[0].site):
            address = self._plain[0].typed.strip("<>[].,")
            pages = documents.at(self._store, page_key(address if "://" in address else f"https://{address}"))
            return pages or documents.of_site(self._store, site, 1)
        typed = [term.typed.lower().strip("!?.,:;") for term in self._plain]
        words = text.words(" ".join(typed))
        if any(not word.isalnum() and word.isascii() for word in words):  # C++ is not c.dev
            return []
        labels = {ascii_name(joint.join(parts)) for joint in ("", "-") for parts in (typed, words)}
        return documents.homes_named(self._store, sorted(filter(None, labels)))

    def _resolved(self, query: Query) -> Query:
        """With `similar:` taken out of the tree, and its page looked up."""
        asked = [leaf for leaf, _ in leaves(query.root) if isinstance(leaf, Filter) and leaf.facet == "similar"]
        if not asked:
            return query
        if len(asked) > 1 or asked[0] not in conjuncts(query.root):
            raise UsageError("similar: can stand once in a query, and not within OR or a negation.")
        if not (pages := documents.of_site(self._store, asked[0].value, 1)):
            name = unicode_name(asked[0].value)
            raise UsageError(f"similar:{name} needs a site that is indexed. `zfse why {name}` tells what became of it.")
        rest = [part for part in conjuncts(query.root) if part != asked[0]]
        return Query(query.text, all_of([*rest, Not(Filter("site", pages[0].site))]), pages[0])


def _names_a_site(root: Node) -> bool:
    filters = [leaf for leaf, wanted in leaves(root) if wanted and isinstance(leaf, Filter)]
    return any(leaf.facet in ("site", "url") for leaf in filters)


def _alternatives(terms: list[Words]) -> list[Words]:
    """The parts of a query that make a page related: its words, and each two characters of unspaced text."""
    found = []
    for term in terms:
        if len(term.tokens) > 2 and any(map(text.is_unspaced, term.tokens)):
            found += [Words(pair, term.typed) for pair in pairwise(term.tokens)]
        elif len(term.tokens) > 1 and not term.site and not any(map(text.is_unspaced, term.tokens)):
            found += [Words((token,), term.typed) for token in term.tokens]
        else:
            found.append(term)
    return [term for term in found if not text.STOP_TOKENS.issuperset(term.tokens)] or found
