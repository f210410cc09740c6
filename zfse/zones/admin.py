"""Lists, compares and retires the zones in the store."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, structs

from zfse.errors import UsageError, did_you_mean
from zfse.names import ascii_name
from zfse.outcomes import Outcome
from zfse.progress import Stage
from zfse.session import Session
from zfse.store import Store, members, zones
from zfse.store.zones import Zone
from zfse.zones.update import ZoneUpdate
from zfse.zones.writer import Writer


class Overview(Struct, frozen=True):
    zone: str
    domains: int
    serial: int | None
    modified_at: int | None
    pending: int
    indexed: int
    file: str
    loading: bool

    def as_json(self) -> dict[str, Any]:
        return structs.asdict(self)


def present(store: Store) -> list[Zone]:
    return [zone for zone in zones.every(store) if zone.loading or (zone.version and not zone.removed)]


def named(store: Store, typed: str) -> Zone:
    """The zone with this apex, or else from this file."""
    known = present(store)
    apexes = (typed, ascii_name(typed.removeprefix(".")))
    found = [zone for zone in known if zone.apex in apexes] or [zone for zone in known if zone.file == typed]
    if not found:
        advice = did_you_mean(typed, (zone.apex for zone in known[:50])) or " `zfse run` loads those in zone-files/."
        raise UsageError(f'There is no zone "{typed:.80}".{advice}')
    return found[0]


def overviews(store: Store) -> Iterator[Overview]:
    for zone in present(store):
        counts = zones.outcomes(store, zone)
        pending, indexed = counts.get(Outcome.PENDING, 0), counts.get(Outcome.INDEXED, 0)
        yield Overview(
            zone.apex, zone.domains, zone.serial, zone.modified_at, pending, indexed, zone.file, bool(zone.loading)
        )


def differences(store: Store, zone: Zone) -> Iterator[dict[str, str]]:
    """What the zone's latest version added and dropped. A first version has nothing to differ from."""
    if zone.version + zone.loading > 1:
        for name, lapsed in members.changes(store, zone):
            yield {"zone": zone.apex, "domainName": name, "change": "dropped" if lapsed else "added"}


def remove(session: Session, zone: Zone) -> int:
    """Let all of a zone's names go. Gives their number."""
    with Stage(f"Removing {zone.apex}", zone.domains, "domains") as stage:
        update = ZoneUpdate(session, zone, Writer(session.store), stage)
        update.drop_rest()
    zone.version, zone.loading, zone.removed = zone.version + 1, False, True
    with session.store.write():
        zones.save(session.store, zone)
        zones.forget_checksum(session.store, zone.file)
    return update.dropped
