"""`workspace.pages`."""

from typing import Any

from msgspec import Struct

from zfse import quoting
from zfse.facades.folder import Facade
from zfse.model import Document
from zfse.store import documents, frontier


class StoredCopy(Struct, frozen=True):
    """As much of a page's text as it lets others show."""

    document: Document
    fetched_at: int
    content: str  # the main content
    rest: str  # what stands around that, such as menus and comments
    notice: str | None  # why some or all of the text is missing

    @property
    def text(self) -> str:
        return f"{self.content}\n{self.rest}" if self.rest else self.content

    def as_json(self) -> dict[str, Any]:
        about = {name: getattr(self.document, name) for name in ("url", "title", "published", "lang")}
        return about | {"fetched_at": self.fetched_at, "text": self.text, "notice": self.notice}


class Backlinks(Struct, frozen=True):
    pages: list[Document]
    total: int


class Pages(Facade):
    """Each method takes a page's URL, and raises UsageError unless that page is searchable."""

    def copy(self, url: str) -> StoredCopy:
        from zfse.search.one_page import page_at

        with self._folder.store() as store:
            page = page_at(store, url)
            fetch = frontier.copy_of(store, page.id)
        content, rest = quoting.stored_copy(page)
        return StoredCopy(page, int(fetch.fetched_at) if fetch else 0, content, rest, _notice(page))

    def backlinks(self, url: str, limit: int = 50, offset: int = 0) -> Backlinks:
        """The pages of other sites that link to it, the best ranked site first, as of the last run."""
        from zfse.search.one_page import linking_pages, page_at

        with self._folder.store() as store:
            every = linking_pages(store, page_at(store, url))
            wanted = every[offset : offset + limit]
            found = documents.by_id(store, wanted)
        return Backlinks([found[page] for page in wanted if page in found], len(every))


def _notice(page: Document) -> str | None:
    if page.noarchive:
        return "The page asks that no copy of it be shown."
    if page.nosnippet:
        return "The page asks that none of its text be shown."
    if 0 < page.max_snippet < len(page.text):
        return f"The page lets no more than {page.max_snippet:,} characters of its text be shown."
    if page.unquotable:
        return "The page asks that some of its passages be left out."
    return None
