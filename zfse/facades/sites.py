"""`workspace.sites`."""

import time
from collections import Counter
from pathlib import Path
from typing import Literal

from msgspec import Struct

from zfse.facades.folder import Facade
from zfse.filters.marks import dropped_by_a_filter, read_list, site_named
from zfse.model import Document
from zfse.outcomes import Outcome, meaning
from zfse.store import browse, documents, fates, pages
from zfse.store.fates import Fate

Action = Literal["block", "unblock", "keep", "unkeep"]

_PAGES = 20


class Profile(Struct, frozen=True):
    """All that the store knows of one site."""

    fate: Fate
    zones: list[tuple[str, int, bool]]  # each one's apex, since when, and whether the name has lapsed there
    pages: list[Document]  # the first few
    page_count: int
    keepable: bool  # a filter drops it, which `keep` would override
    kept: bool


class Sites(Facade):
    def name(self, typed: str) -> str:
        """The site that a typed domain or URL belongs to."""
        with self._folder.store() as store:
            return site_named(store, typed)

    def profile(self, site: str) -> Profile | None:
        with self._folder.store() as store:
            fate = fates.fate(store, site)
            if not fate:
                return None
            zones, count = browse.memberships(store, site), browse.count_pages(store, site)
            first_pages = documents.of_site(store, site, _PAGES)
        return Profile(fate, zones, first_pages, count, dropped_by_a_filter(fate), fate.domain.kept)

    def blocked(self) -> list[str]:
        return self._listed(self._folder.paths.blocked)

    def kept(self) -> list[str]:
        return self._listed(self._folder.paths.kept)

    def change(self, action: Action, typed: str) -> str:
        """Block, unblock or keep a site, or stop keeping it. Gives what came of that, in words."""
        from zfse.upkeep import one_site

        config, site = self._folder.config, self.name(typed)
        if action == "block":
            one_site.block(config, site)
            return f"Blocked {site}.{self._state(site)}"
        if action == "keep":
            one_site.keep(config, site, undo=False)
            return f"Keeping {site}, whatever the filters say.{self._state(site)}"
        if action == "unblock":
            was_blocked = site in self.blocked()
            one_site.unblock(config, site)
            if was_blocked:
                return f"Unblocked {site}.{self._state(site)}"
            return f"{site} was not blocked. To override the filters, use `zfse keep {site}`."
        was_kept = site in self.kept()
        one_site.keep(config, site, undo=True)
        return f"The filters judge {site} again.{self._state(site)}" if was_kept else f"{site} was not kept."

    def pages_by(self, kind: Literal["lang", "generator"]) -> dict[str, int]:
        """The number of kept pages, without blocked ones, the most common first."""
        with self._folder.store() as store:
            counts = Counter(fates.breakdown(store, kind)) - Counter(browse.blocked_pages_by(store, kind))
        return dict(counts.most_common())

    def count_fetched_pages(self) -> int:
        with self._folder.store() as store:
            return pages.count(store)

    def _listed(self, path: Path) -> list[str]:
        with self._folder.store() as store:
            return sorted(set(read_list(path, store).values()))

    def _state(self, site: str) -> str:
        with self._folder.store() as store:
            fate = fates.fate(store, site)
        if not fate:
            return " But no zone or link has named it so far, so nothing changes until one does. Check the spelling."
        if fate.outcome == Outcome.BLOCKED:
            return " It is out of the results, and will not be crawled."
        if fate.outcome == Outcome.INDEXED:
            return " It is indexed."
        if fate.next_visit is not None and fate.next_visit <= time.time():
            return " The next run visits it."
        return f" It is not indexed, since its outcome is {fate.outcome}: {meaning(fate.outcome)}."
