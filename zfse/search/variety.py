"""Keeps copies of a page, and too many pages of one site, out of the results."""

from collections import Counter
from copy import copy

from zfse.model import Document


class Variety:
    """Lets a page through once, one of each set of mirrors, and only so many pages of a site."""

    def __init__(self, per_site: float) -> None:
        self._per_site = per_site
        self._pages: set[int] = set()
        self._mirrors: set[int] = set()
        self._sites: Counter[str] = Counter()

    def wants(self, document: Document) -> bool:
        known = document.id in self._pages or document.mirror in self._mirrors
        return not known and self._sites.get(document.site, 0) < self._per_site

    def admit(self, document: Document) -> bool:
        if wanted := self.wants(document):
            self._pages.add(document.id)
            self._mirrors.add(document.mirror)
            self._sites[document.site] += 1
        return wanted

    def trial(self) -> "Variety":
        trial = copy(self)
        trial._pages, trial._mirrors, trial._sites = set(self._pages), set(self._mirrors), Counter(self._sites)
        return trial
