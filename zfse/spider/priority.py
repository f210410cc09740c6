"""How much the spider wants a link."""

from functools import lru_cache
from urllib.parse import unquote

from zfse.keywords import WeightedKeywords
from zfse.names import with_parents
from zfse.spider.kinds import Kind
from zfse.spider.settings import Spider
from zfse.store.frontier import UNREACHED, Entry
from zfse.urls import Target

ROOT = 1e9  # above any sum of weights
NEWS = 2e8  # added for a page that has just appeared on a followed site
_STANDING = 3.0  # of a followed site, against the priorities of links to others
_UNLINKED = -10.0  # what the pages of a site that only a standing query follows start with
_OWN_KINDS = {Kind.BLOGROLL: 3.0, Kind.POST: 2.0}  # on a followed site, in place of inheritance and the path's penalty
_KINDS = {Kind.POST: 0.5, Kind.BLOGROLL: 0.5, Kind.ARCHIVE: -0.5, Kind.TAG: -1.0}  # for a link within one site
_EPOCH = 1980
_RECENCY = 1e-7  # for each day: it orders a site's posts, and outweighs nothing else
_ROOT_BEQUEST = 2.0  # what a root's links inherit from
_PAGE_SHARE = 0.5  # A word in the page says less about a link than one in its text.
_BOILERPLATE_PENALTY = 2.0


class Priorities:
    def __init__(self, settings: Spider) -> None:
        self._settings, self._domains = settings, settings.domains()
        self._keywords = WeightedKeywords(settings.keyword_weights, loosely=True)
        self._url_words = WeightedKeywords(settings.url_weights, loosely=True)
        self._of_target = lru_cache(maxsize=20_000)(self._weigh_target)

    def of_followed(self, site: str) -> float:
        return _STANDING + self._of_host(site)

    def from_page(self, page: Entry, text: str = "") -> float:
        """What all the links of a page start with."""
        inherited = _ROOT_BEQUEST if page.priority >= ROOT else page.priority
        return self._settings.inheritance * inherited + _PAGE_SHARE * self._keywords(text)

    def of_link(self, start: float, target: Target, anchor: str = "", *, boilerplate: bool = False) -> float:
        words = self._of_target(target) + self._keywords(anchor)
        path = target.key.partition("/")[2]
        parts = path.rstrip("/").count("/") + bool(path) + ("?" in path)
        return start + words - self._settings.path_penalty * parts - _BOILERPLATE_PENALTY * boilerplate

    def within_site(self, start: float, target: Target, kind: Kind, page: Entry, anchor: str = "") -> float:
        """For a link to another page of the same site."""
        if page.own and kind in _OWN_KINDS:
            priority = _OWN_KINDS[kind] + self._of_target(target) + self._keywords(anchor)
        else:
            priority = self.of_link(start, target, anchor) + _KINDS.get(kind, 0.0)
        return priority + _UNLINKED * (page.depth >= UNREACHED)

    def _weigh_target(self, target: Target) -> float:
        return self._of_host(target.host) + self._url_words(unquote(target.key))

    def _of_host(self, host: str) -> float:
        if not self._domains:
            return 0.0
        return next((self._domains[name] for name in with_parents(host) if name in self._domains), 0.0)


def recency(day: str | None, *, certain: bool = True) -> float:
    """A day that may be only that of the site's last build ranks behind all those of publication."""
    if not day:
        return 0.0
    days = int(day[:4]) * 372 + int(day[5:7]) * 31 + int(day[8:]) - _EPOCH * 372
    return _RECENCY * max(days, 0) * (1 if certain else 0.01)
