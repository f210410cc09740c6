"""Keeps copies of a page, and too many pages of one site, out of the results."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from zfse.model import Document
from zfse.search.copies import Likeness, address_order

_LOOK_AHEAD = 3  # pages; copies score alike, so they stand together
_MOST_COPIES = 1_000  # among which the best address is sought
_MOST_COMPARED = 200  # of the pages that were let through under a like title, the latest


class Variety:
    """Lets a page through once, one of each set of copies, and only so many pages of a site."""

    def __init__(self, per_site: float) -> None:
        self._per_site = per_site
        self._pages: set[int] = set()
        self._mirrors: set[int] = set()
        self._sites: Counter[str] = Counter()
        self._by_title: defaultdict[str, deque[Likeness]] = defaultdict(lambda: deque(maxlen=_MOST_COMPARED))

    def choose(self, documents: Iterable[Document]) -> Iterator[tuple[Document, Document]]:
        """Of pages in their order, each that earns a place, with the copy of it that is to be shown there."""
        pages = map(Likeness, documents)
        waiting = deque(islice(pages, 1))
        while waiting:
            page = waiting.popleft()
            if self._wants(page):
                copies = [page, *self._take_copies(page, waiting, pages)]
                best = min(copies, key=lambda each: address_order(each.document))
                self._add(best)
                self._pages.update(each.document.id for each in copies)
                yield page.document, best.document
            if not waiting:
                waiting.extend(islice(pages, 1))

    def wants(self, document: Document) -> bool:
        return self._wants(Likeness(document))

    def admit(self, document: Document) -> bool:
        page = Likeness(document)
        wanted = self._wants(page)
        if wanted:
            self._add(page)
        return wanted

    def _wants(self, page: Likeness) -> bool:
        document = page.document
        if document.id in self._pages or document.mirror in self._mirrors or not self._has_room(document):
            return False
        return not any(page.is_copy_of(shown) for key in page.keys for shown in self._by_title[key])

    def _has_room(self, document: Document) -> bool:
        return self._sites.get(document.site, 0) < self._per_site

    def _add(self, page: Likeness) -> None:
        self._pages.add(page.document.id)
        self._mirrors.add(page.document.mirror)
        self._sites[page.document.site] += 1
        for key in page.keys:
            self._by_title[key].append(page)

    def _take_copies(self, page: Likeness, waiting: deque[Likeness], pages: Iterator[Likeness]) -> list[Likeness]:
        """Takes the page's copies out of what follows it, until a few pages have been none."""
        copies: list[Likeness] = []
        others: list[Likeness] = []
        while len(others) < _LOOK_AHEAD and len(copies) < _MOST_COPIES:
            following = waiting.popleft() if waiting else next(pages, None)
            if following is None:
                break
            (copies if following.is_copy_of(page) else others).append(following)
        waiting.extendleft(reversed(others))
        return [copy for copy in copies if self._has_room(copy.document)]
