"""`workspace.sites`."""

from msgspec import Struct

from zfse.facades.folder import Facade
from zfse.model import Document
from zfse.store import browse, documents, fates, graph_sites, pages
from zfse.store.fates import Fate

_PAGES = 20


class Profile(Struct, frozen=True):
    """All that the store knows of one site."""

    fate: Fate
    zones: list[tuple[str, int, bool]]  # each one's apex, since when, and whether the name has lapsed there
    pages: list[Document]  # the first few
    page_count: int


class Sites(Facade):
    def name(self, typed: str) -> str:
        """The site that a typed domain or URL belongs to."""
        from zfse.filters.marks import site_named

        with self._folder.store() as store:
            return site_named(store, typed)

    def fate(self, site: str) -> Fate | None:
        with self._folder.store() as store:
            return fates.fate(store, site)

    def profile(self, site: str) -> Profile | None:
        with self._folder.store() as store:
            fate = fates.fate(store, site)
            if not fate:
                return None
            first_pages = documents.of_site(store, site, _PAGES)
            return Profile(fate, browse.memberships(store, site), first_pages, browse.count_pages(store, site))

    def blocked(self) -> list[str]:
        with self._folder.store() as store:
            return graph_sites.blocked(store)

    def pages_by(self, kind: str) -> dict[str, int]:
        """The number of kept pages by "lang" or "generator", the most common first."""
        with self._folder.store() as store:
            return fates.breakdown(store, kind)

    def count_fetched_pages(self) -> int:
        with self._folder.store() as store:
            return pages.count(store)
