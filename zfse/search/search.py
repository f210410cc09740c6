"""One search: the site that the query names, then the exact matches, then related pages."""

import math
from collections import Counter
from collections.abc import Container, Iterator, Set, Sized
from functools import cached_property, partial
from itertools import islice

import numpy as np
from msgspec.structs import replace

from zfse.errors import UsageError
from zfse.model import Document
from zfse.names import ascii_name
from zfse.search import addresses, text
from zfse.search.api import Hit, Query, Result
from zfse.search.counting import Counts, grouped, labels_of
from zfse.search.facets import NEW, PUBLISHED
from zfse.search.filters import BY_DATE
from zfse.search.fulltext.reader import Reader
from zfse.search.fusion import FullTextSource, Fusion, Source
from zfse.search.index import Index
from zfse.search.lists import Lists
from zfse.search.loading import Loader, check_time
from zfse.search.matching import matches
from zfse.search.pages import numbers_of
from zfse.search.rankers import Ranker, Rankers
from zfse.search.ranking import Ranking
from zfse.search.related import alternatives
from zfse.search.resolving import resolved
from zfse.search.spelling import respelled
from zfse.search.tree import Filter, Node, Or, Words, all_of, any_of, conjuncts, leaves
from zfse.store import Store, documents
from zfse.store.standing import Blocked

_PAGES_PER_SITE = 2
_MOST_NAMED = 3  # a plain word is the name of a site in every TLD
_MOST_LOOSE_HITS = 100_000  # read from an indexer that is not exact, in case its iterator has no end
_MOST_READ = 1_000  # hits that are read to be counted or sorted, where no full-text index can do that
_BATCH = 50  # pages


class Search:
    def __init__(
        self, query: Query, store: Store, indexes: list[Index], rankers: list[Ranker], deadline: float
    ) -> None:
        self._store, self._indexes, self._deadline = store, indexes, deadline
        self._by_date = BY_DATE in conjuncts(query.root)
        self._query = query = resolved(store, _without_order(query))
        self._plain = [part for part in conjuncts(query.root) if isinstance(part, Words) and part.plain]
        self._conditions = all_of(part for part in conjuncts(query.root) if part not in self._plain)
        self._full_text = next((index for index in indexes if hasattr(index.indexer, "reader")), None)
        self._rankers = Rankers(rankers, query, indexed=self._full_text is not None)
        self._loose: dict[Index, list[Hit]] = {}

    def best_first(self, *, exact: bool) -> Iterator[Result]:
        query = self._query
        if query.root == Or(()):
            return
        if self._by_date:
            yield from self._highest_first(PUBLISHED, math.inf)
            return
        ranking = Ranking(query, self._rankers, math.inf if _names_a_site(query.root) else _PAGES_PER_SITE)
        fusion, loader = self._exact
        yield from ranking.first(self._named, fusion)
        yield from ranking.best_first(fusion, loader, "exact", self._lists(fusion, loader))
        if self._plain and not exact and not query.like:
            relaxed = all_of([any_of(alternatives(self._plain)), self._conditions])
            fusion, loader = self._fused(relaxed, self._conditions, loose_hits=True, done=loader.loaded)
            yield from ranking.best_first(fusion, loader, "related", self._lists(fusion, loader))

    def newest_first(self) -> Iterator[Result]:
        """New posts if the query asks for posts, and else a page of each new site."""
        if self._by_date or Filter("is", "post") in conjuncts(self._query.root):
            return self._highest_first(PUBLISHED, math.inf)
        return self._highest_first(NEW, 1)

    def _highest_first(self, field: str, per_site: float) -> Iterator[Result]:
        """Exact matches by one of their numbers, and then the best of those that lack it."""
        ranking = Ranking(self._query, self._rankers, math.inf if _names_a_site(self._query.root) else per_site)
        fusion, loader = self._exact
        yield from ranking.as_given(self._having(field), fusion, loader)
        yield from ranking.best_first(fusion, loader, "exact")

    def counts(self) -> tuple[int, Counts]:
        """Of all exact matches, and of those in each language, TLD and trait."""
        full_text = self._exact[0].full_text
        if full_text:
            with full_text.index.guarded():
                labels, total = full_text.matches.labels(), full_text.matches.total
            others = [page for page in self._named if page.id not in full_text.scores]
        else:
            labels, total = Counter(), 0
            others = list({page.id: page for page in self._named + self._first_matches}.values())
        labels.update(label for page in others for label in labels_of(page))
        return total + len(others), grouped(labels)

    def total(self) -> int:
        """The total of `counts`, without scoring where that can be done."""
        if not (self._full_text and self._reader) or self._bearing_its_name():
            return self.counts()[0]
        with self._full_text.guarded():
            return sum(map(len, self._reader.matching(self._query)))

    def pages(self) -> Iterator[int]:
        """The ids of all exact matches, in no order."""
        if self._reader:
            return (page for pages in self._reader.matching(self._query) for page in pages.tolist())
        fusion, loader = self._exact
        return (page.id for pages in iter(lambda: fusion.take(_MOST_READ), []) for page in loader.load(pages))

    @cached_property
    def _reader(self) -> Reader | None:
        if not self._full_text:
            return None
        with self._full_text.guarded():
            reader: Reader = self._full_text.indexer.reader(Blocked(self._store), partial(check_time, self._deadline))
        return reader

    @cached_property
    def _exact(self) -> tuple[Fusion, Loader]:
        return self._fused_exactly()

    def _fused_exactly(self) -> tuple[Fusion, Loader]:
        loose_hits = bool(self._query.like) or not any(index.exact for index in self._indexes)
        return self._fused(self._query.root, self._query.root, loose_hits=loose_hits)

    @cached_property
    def _first_matches(self) -> list[Document]:
        fusion, loader = self._fused_exactly()
        return loader.load(fusion.take(_MOST_READ))

    def _lists(self, fusion: Fusion, loader: Loader) -> Lists:
        return Lists(self._store, all_of(self._query.terms), fusion, loader)

    def _having(self, field: str) -> Iterator[int]:
        full_text = self._exact[0].full_text
        if full_text:
            ordered = full_text.matches.highest_first(field, self._rankers.of_pages)
            while pages := full_text.note(islice(ordered, _BATCH)):
                yield from pages
        else:
            values = {page.id: dict(numbers_of(page)).get(field) for page in self._first_matches}
            yield from sorted((page for page in values if values[page]), key=lambda page: -(values[page] or 0))

    def _fused(
        self, root: Node, required: Node, *, loose_hits: bool, done: Set[int] = frozenset()
    ) -> tuple[Fusion, Loader]:
        """The hits for a tree, and what loads those of them that meet a requirement.

        Indexers that are not exact get the query as it was typed. Without `loose_hits`, they only add to scores.
        """
        sources: list[Source] = []
        for index in self._indexes:
            with index.guarded():
                if self._reader and index is self._full_text:
                    sources.append(FullTextSource(index, self._reader.search(self._query, root), self._rankers))
                elif index.exact:
                    sources.append(Source(index, index.indexer.search(replace(self._query, root=root))))
                else:
                    sources.append(Source(index, self._loose_hits(index), admits=loose_hits))
        vouched: list[Container[int]] = [source.scores for source in sources if source.index.exact]
        if any(not source.index.exact for source in sources):
            required = respelled(required)
        return Fusion(sources, self._rankers, done), Loader(self._store, required, vouched, self._deadline)

    def _loose_hits(self, index: Index) -> list[Hit]:
        if index not in self._loose:
            if getattr(index.indexer, "filtered", False) and self._reader and conjuncts(self._conditions):
                passing = [np.zeros(0, np.uint32), *self._reader.matching(Query("", self._conditions))]
                hits = index.indexer.search(self._query, np.sort(np.concatenate(passing)))
            else:
                hits = index.indexer.search(self._query)
            self._loose[index] = list(islice(hits, None if isinstance(hits, Sized) else _MOST_LOOSE_HITS))
        return self._loose[index]

    @cached_property
    def _named(self) -> list[Document]:
        fusion, _ = self._exact
        named = [page for page in self._bearing_its_name() if matches(respelled(self._conditions), page)]
        fusion.look_up(page.id for page in named)
        named.sort(key=lambda page: (page.pagerank, fusion.raw(page.id)), reverse=True)
        return named[:_MOST_NAMED]

    def _bearing_its_name(self) -> list[Document]:
        """The page whose address the query is, or the home pages of the sites whose name it spells."""
        if not self._plain or self._query.like:
            return []
        if len(self._plain) == 1 and self._plain[0].site:
            return addresses.pages_named(self._store, self._plain[0])
        typed = [term.typed.lower().strip("!?.,:;") for term in self._plain]
        words = text.words(" ".join(typed))
        if any(not word.isalnum() and word.isascii() for word in words):  # C++ is not c.dev
            return []
        labels = {ascii_name(joint.join(parts)) for joint in ("", "-") for parts in (typed, words)}
        return documents.homes_named(self._store, sorted(filter(None, labels)))


def _without_order(query: Query) -> Query:
    rest = all_of(part for part in conjuncts(query.root) if part != BY_DATE)
    if any(leaf == BY_DATE for leaf, _ in leaves(rest)):
        raise UsageError("sort:date holds for the whole query, and cannot stand within OR or a negation.")
    return replace(query, root=rest)


def _names_a_site(root: Node) -> bool:
    filters = [leaf for leaf, wanted in leaves(root) if wanted and isinstance(leaf, Filter)]
    return any(leaf.facet in ("site", "url") for leaf in filters)
