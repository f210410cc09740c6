"""`workspace.zones`."""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from zfse.errors import UsageError, ZfseError
from zfse.facades.folder import Facade
from zfse.names import ascii_name
from zfse.store import browse, fates, zones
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

    def download(
        self, typed: Sequence[str], credentials: Callable[[], tuple[str, str]], user: str | None, *, force: bool = False
    ) -> list[str]:
        """Fetch zones from CZDS: those named, or all that are approved. Gives a message for each that failed."""
        from zfse.zones.czds import Czds
        from zfse.zones.czds_download import download_zones
        from zfse.zones.downloads import alone_in

        paths, apexes = self._folder.paths, _apexes(typed)
        with alone_in(paths.zone_files):
            with self._folder.store() as store:
                removed = {zone.apex for zone in zones.every(store) if zone.removed}
            czds = Czds(paths.cache / "czds-token", credentials, user)
            return download_zones(czds, paths.zone_files, apexes, unwanted=removed, force=force)

    def transfer(self, typed: Sequence[str], server: str, tsig: str | None = None) -> list[str]:
        """Fetch zones by AXFR. Gives a message for each that failed."""
        from zfse.zones.axfr import transfer
        from zfse.zones.downloads import Download, alone_in

        folder, apexes = self._folder.paths.zone_files, _apexes(typed)
        if not apexes:
            raise UsageError("Name the zone to transfer, as in `zfse zones download se --axfr zonedata.iis.se`.")
        problems = []
        with alone_in(folder):
            for apex in apexes:
                try:
                    transfer(Download(folder, apex), server, tsig)
                except UsageError:
                    raise
                except ZfseError as error:
                    problems.append(str(error))
        return problems


def _apexes(typed: Sequence[str]) -> list[str]:
    return [_apex(name) for word in typed for name in word.split(",") if name]


def _apex(typed: str) -> str:
    apex = ascii_name(typed.strip().removeprefix("."))
    if not apex:
        raise UsageError(f'"{typed:.80}" is not the name of a zone. Write one such as "dev".')
    return apex
