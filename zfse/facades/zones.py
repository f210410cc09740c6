"""`workspace.zones`."""

from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any

from msgspec import Struct

from zfse.facades.folder import Facade
from zfse.store import browse, fates
from zfse.store.fates import Fate
from zfse.store.zones import Zone

if TYPE_CHECKING:
    from zfse.zones.admin import Overview


class Names(Struct, frozen=True):
    sites: list[Fate]
    next: str | None  # the name after which to go on


class Zones(Facade):
    def __call__(self) -> "list[Overview]":
        from zfse.zones.admin import overviews

        with self._folder.store() as store:
            return list(overviews(store))

    def named(self, *typed: str) -> list[Zone]:
        """The zones with these apexes or files, or else all."""
        from zfse.zones.admin import named, present

        with self._folder.store() as store:
            return [named(store, name) for name in typed] or present(store)

    def names(self, zone: Zone | None, outcome: str, after: str, limit: int) -> Names:
        """A page of the sites of one zone, or of all, in order of name."""
        with self._folder.store() as store:
            names, last = browse.listing(store, zone.id if zone else None, outcome, after, limit)
            found = [fates.fate(store, name) for name in names]
        return Names([fate for fate in found if fate], last)

    def differences(self, zone: Zone) -> Iterator[dict[str, str]]:
        """What the zone's latest version added and dropped."""
        from zfse.zones.admin import differences

        with self._folder.store() as store:
            yield from differences(store, zone)

    def remove(self, *typed: str) -> Iterator[tuple[Zone, int]]:
        """Retire these zones one by one. Gives each with the number of its names."""
        from zfse.session import session
        from zfse.zones.admin import named, remove

        with session(self._folder.config) as work:
            chosen = [named(work.store, name) for name in typed]
            for zone in {zone.id: zone for zone in chosen}.values():
                yield zone, remove(work, zone)

    def waiting_files(self) -> list[str]:
        """The files that the next run will read."""
        from zfse.zones.inbox import waiting_files

        with self._folder.store() as store:
            return waiting_files(self._folder.config, store)

    def add_file(self, name: str, content: IO[bytes], *, replace: bool = False) -> str:
        """Put a zone or a list into zone-files/. Gives the name that it got there."""
        from zfse.zones.inbox import add_file

        return add_file(self._folder.config, name, content, replace=replace)

    def discard_file(self, name: str) -> None:
        """Delete a file that no run has read."""
        from zfse.zones.inbox import discard_file

        with self._folder.store() as store:
            discard_file(self._folder.config, store, name)

    def download(self, *names: str, **options: Any) -> list[str]:
        """Fetch zones into zone-files/, with the options of `zfse zones download`. Gives a message for each failure."""
        from zfse.zones.fetching import download

        return download(self._folder.paths, names, **options)
