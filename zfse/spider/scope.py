"""Which of a site's URLs one run may fetch."""

from typing import Literal

from zfse.names import home_key
from zfse.spider.frontier import Frontier
from zfse.spider.settings import Spider
from zfse.spider.yields import Yields
from zfse.store import Store, frontier
from zfse.store.frontier import Entry
from zfse.store.frontier_queue import Limits

# Wherever links lead; only under the roots; or the followed sites' news and their first few posts.
Reach = Literal["web", "roots", "followed"]


class Scope:
    def __init__(self, store: Store, settings: Spider, links: Frontier, reach: Reach) -> None:
        self._store, self._settings, self._links, self.reach = store, settings, links, reach
        self.yields = Yields(store, forget_after=links.recrawl_after, bound_undated=not settings.pages_per_root)

    def covers(self, site: str) -> bool:
        if self.reach == "roots":
            return site in self._links.root_sites
        return self.reach == "web" or self._links.is_followed(site)

    def is_closed(self, site: str) -> bool:
        """Only a later visit to its home page can open a site whose home page is dropped."""
        return site not in self._links.root_sites and frontier.home_is_dropped(self._store, site)

    def room(self, site: str) -> int:
        cap = self._settings.pages_per_site
        if site in self._links.root_sites:
            cap = min(cap, self._settings.root_cap) if self.reach == "followed" else self._settings.root_cap
        return max(cap - self._links.queue.taken(site), 0)

    def due(self, site: str, count: int) -> list[Entry]:
        """The best of them that are due."""
        if not self.covers(site):
            return []
        if self.is_closed(site):
            return [entry for entry in self._links.queue.due(site, -1, Limits(False)) if entry.key == home_key(site)]
        room = self.room(site)
        limits = self.yields.limits(site)._replace(room=room > 0, within=self._folders(site))
        return self._links.queue.due(site, min(count, room or count), limits)

    def _folders(self, site: str) -> list[str]:
        """Where `--stay` keeps to, unless that is the whole site."""
        if self.reach != "roots":
            return []
        folders = [_folder(key) for key in frontier.root_keys(self._store, site)]
        return [] if home_key(site) in folders else folders


def _folder(key: str) -> str:
    path = key.partition("?")[0]
    parent, _, name = path.rpartition("/")
    return f"{path}/" if name.startswith(("~", "@")) else f"{parent}/"
