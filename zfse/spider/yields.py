"""Tells lists that are used up, calendars and mazes by what they yield: neither new links to pages nor new words."""

import re
import time
from collections import Counter, OrderedDict, deque

from zfse.model import Facts
from zfse.spider.kinds import Kind
from zfse.store import Store, contents, listings
from zfse.store.frontier import Entry
from zfse.store.frontier_queue import Limits

# After so many barren pages in a row, a site's other pages of that series wait.
_PATIENCE = {"tag": 10, "archive": 40, "other": 100, "undated": 500}
_DRY = 10  # pages
_SERIES = {Kind.TAG: "tag", Kind.ARCHIVE: "archive"}
_OTHERS = (Kind.PAGE, Kind.POST, Kind.BLOGROLL)
_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 5_000  # characters of a page
_NEW_LETTERS = 40  # more than the names of a month and a weekday have
_RECENT_PAGES, _RECENT_SERIES = 3, 200


def series_of(entry: Entry) -> list[str]:
    """Those that can hold a URL back. What a feed, a sitemap or a root itself names is no part of a maze."""
    kind = Kind(entry.kind)
    if kind.is_list:
        return [_SERIES[kind]]
    return [] if entry.listed or entry.depth <= 1 else ["other", "undated"]


class Yields:
    def __init__(self, store: Store, *, forget_after: float, bound_undated: bool = True) -> None:
        """A maze of random words always seems new, so `bound_undated` also ends a long run of undated pages."""
        self._store, self._since, self._bound_undated = store, time.time() - forget_after, bound_undated
        self._recent: OrderedDict[tuple[str, str], deque[set[str]]] = OrderedDict()
        self._without_post: Counter[str] = Counter()  # by site, in this run

    def limits(self, site: str) -> Limits:
        spent = self.spent(site)
        lists = [kind for kind, series in _SERIES.items() if series in spent]
        others = _OTHERS if "other" in spent or "undated" in spent else ()
        return Limits(closed=[*lists, *others], closed_near=lists)

    def spent(self, site: str) -> dict[str, int]:
        """The series that are given up for now, with their numbers of barren pages."""
        barren = listings.barren(self._store, site, self._since)
        return {series: count for series, count in barren.items() if count >= _PATIENCE[series]}

    def is_dry(self, entry: Entry) -> bool:
        """Whether this is no post, on a site whose last such pages have neither been posts nor led to any."""
        return entry.kind < Kind.POST and self._without_post[entry.site] >= _DRY

    def note(self, entry: Entry, page: int | None, found: list[Entry]) -> None:
        """The first visit to a URL gave this indexed page, or none, with these unknown links."""
        facts = contents.facts(self._store, page) if page and not entry.listed else None
        if entry.own and entry.kind < Kind.POST:
            gave_post = (facts and "post" in facts.traits) or any(link.kind == Kind.POST for link in found)
            self._without_post[entry.site] = 0 if gave_post else self._without_post[entry.site] + 1
        if series_of(entry):
            self._count(entry, page, facts, found)

    def _count(self, entry: Entry, page: int | None, facts: Facts | None, found: list[Entry]) -> None:
        kind = Kind(entry.kind)
        series, barren = _SERIES.get(kind, "other"), listings.barren(self._store, entry.site, self._since)
        dated = bool(facts and facts.published) and not kind.is_list
        leads_on = kind.is_list and any(link.site == entry.site and not Kind(link.kind).is_list for link in found)
        may_be_read = page and facts and kind is not Kind.TAG and "list" not in facts.traits
        fruitful = dated or leads_on or (page and may_be_read and self._has_new_words(entry.site, series, page))
        counts = {series: 0, "other": 0} if fruitful else {series: barren.get(series, 0) + 1}
        if self._bound_undated and not dated and not leads_on:
            counts["undated"] = barren.get("undated", 0) + 1
        for name, count in counts.items():
            if count != barren.get(name, 0):
                listings.set_barren(self._store, entry.site, name, count, time.time())

    def _has_new_words(self, site: str, series: str, page: int) -> bool:
        words = set(_WORD.findall(contents.text(self._store, page)[:_SAMPLE]))
        recent = self._recent.pop((site, series), None) or deque(maxlen=_RECENT_PAGES)
        is_new = sum(map(len, words.difference(*recent))) >= _NEW_LETTERS
        recent.append(words)
        self._recent[site, series] = recent
        if len(self._recent) > _RECENT_SERIES:
            self._recent.popitem(last=False)
        return is_new
