"""The first stage: takes what is new in zone-files/ into the store."""

import logging
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from isal.isal_zlib import crc32

from zfse.config import Config
from zfse.errors import UsageError, ZfseError
from zfse.files import files_in, printable
from zfse.model import Domain
from zfse.progress import Stage
from zfse.session import Session
from zfse.store import Store, members, sites, zones
from zfse.store.zones import Seen, Zone
from zfse.zones.listing import Listing, distinct, list_name, read_file
from zfse.zones.sorting import END
from zfse.zones.update import ZoneUpdate
from zfse.zones.writer import writer

log = logging.getLogger(__name__)

LEFTOVERS = ("~", ".bak", ".swp", ".tmp", ".part", ".crdownload")  # of editors and browsers
_LARGEST_BATCH = 20_000  # keeps memory small and transactions short
# A version is much smaller if it loses at least so many names and more than this share of them.
_SUSPECT_LOSSES = ((5, 0.5), (1_000, 0.2))
_FEW = 5  # names, whose loss from a file without a last line end is suspect


class ZoneFile(NamedTuple):
    path: Path
    name: str  # within zone-files/
    stamp: str
    size: int
    modified_at: float

    def checksum(self) -> int:
        total = 0
        with self.path.open("rb") as file:
            while block := file.read(1 << 16):
                total = crc32(block, total)
        return total


def load_zones(session: Session, *, confirmed: bool = False) -> list[str]:
    """Load the files that changed since the last run. Gives a message for each that failed or was refused."""
    store, files, seen = session.store, zone_files(session.config), zones.seen_files(session.store)
    missing = seen.keys() - {file.name for file in files}
    if missing:
        zones.forget_files(store, missing)
    problems: list[str] = []
    loaded: set[int] = set()
    for file in files:
        before = seen.get(file.name)
        # After an interrupted load the store is between two versions, so even an unchanged file has news.
        settled = before is not None and before.stamp != "" and not zones.is_half_replaced(store, file.name)
        if before and settled and before.stamp == file.stamp:
            continue
        try:
            now = Seen(file.stamp, file.checksum())
        except OSError as error:
            problems.append(f"{file.name} cannot be read: {error.strerror}.")
            continue
        former_names = [name for name in missing if seen[name].checksum == now.checksum]
        if former_names and not before:
            zones.rename_list(store, list_name(former_names[0]), list_name(file.name))
        unchanged = before is not None and before.checksum == now.checksum
        found = [] if unchanged and settled else _load_file(session, file, loaded, confirmed or unchanged)
        if not found:
            zones.note_file(store, file.name, now)
        problems += found
    for zone in zones.every(store):
        if zone.loading:
            log.warning(
                f"Only part of {zone.apex} is loaded. Put a whole version into zone-files/, or remove the zone."
            )
    return problems


def unloaded_domains(config: Config, store: Store) -> Iterator[list[Domain]]:
    """The domains in zone-files/ that the store lacks."""
    seen = zones.seen_files(store)
    with _scratch(config) as scratch:
        listings: list[Listing] = []
        for file in zone_files(config):
            if file.name not in seen or seen[file.name].stamp != file.stamp:
                try:
                    listings += _read(file, scratch)
                except ZfseError as error:
                    log.warning(error)
        for batch in distinct(listings, config.general.file_bulk_output_qty):
            known = sites.get(store, [domain.name for domain in batch])
            if new := [domain for domain in batch if domain.name not in known]:
                yield new


def zone_files(config: Config) -> list[ZoneFile]:
    """The newest first, so that an old version beside a new one is not loaded only to be replaced."""
    folder, found = config.paths.zone_files, []
    if not folder.exists() and folder != config.paths.root / "zone-files":
        raise UsageError(f"There is no folder {folder} to take zone files from.")
    for path in files_in(folder):
        if path.name.lower().endswith(LEFTOVERS):
            continue
        name = printable(path.name if path == folder else path.relative_to(folder))
        status = path.stat()
        found.append(ZoneFile(path, name, f"{status.st_size} {status.st_mtime_ns}", status.st_size, status.st_mtime))
    return sorted(found, key=lambda file: -file.modified_at)


def _scratch(config: Config) -> IO[bytes]:
    # Not in the system's temporary folder, which is often memory.
    return TemporaryFile(dir=config.paths.cache if config.paths.cache.is_dir() else None)


def _read(file: ZoneFile, scratch: IO[bytes]) -> list[Listing]:
    with Stage(f"Reading {file.name}", file.size, "bytes") as stage:
        return read_file(file.path, file.name, scratch, lambda position: stage.advance(position - stage.done))


def _load_file(session: Session, file: ZoneFile, loaded: set[int], confirmed: bool) -> list[str]:
    problems = []
    with _scratch(session.config) as scratch:
        try:
            listings = _read(file, scratch)
        except ZfseError as error:
            return [str(error)]
        for listing in listings:
            zone = zones.get_or_add(session.store, listing.name, listing.serial is None)
            doubt = None if confirmed else _doubt(listing, zone, session.store)
            if _is_superseded(listing, file, zone, zone.id in loaded):
                log.info(f"Skipped {listing.place}: {zone.file} is a newer version of {zone.apex}.")
            elif doubt:
                problems.append(f"{listing.place} was refused: {doubt}. If it is right, `zfse run --yes` takes it.")
            else:
                zones.forget_stamp(session.store, file.name)
                _load(session, listing, file, zone)
                loaded.add(zone.id)
    return problems


def _is_superseded(listing: Listing, file: ZoneFile, zone: Zone, just_loaded: bool) -> bool:
    if zone.removed or (file.name == zone.file and not just_loaded):
        return False
    # Serials wrap around (RFC 1982).
    behind = ((zone.serial or 0) - (listing.serial or 0)) % 2**32 if zone.version else 0
    return 0 < behind < 2**31 or (just_loaded and not behind)


def _doubt(listing: Listing, zone: Zone, store: Store) -> str | None:
    """Why this version may be only a part of the zone."""
    if listing.failed:
        return "it is truncated, since it reports a failed transfer"
    if listing.cut:
        return "it is truncated, since it ends in the middle of a record"
    if listing.unended and _lacks_the_end(listing, zone, store):
        return "it looks truncated, since its last line has no end and names are missing"
    if zone.domains and zone.closed and not listing.closed:
        return f"it looks truncated, since it lacks the closing SOA record that {zone.apex} had before"
    # Counting takes a pass over the names, which the lower bound nearly always spares.
    if _is_much_smaller(listing.at_least, zone.domains):
        count = listing.count()
        if _is_much_smaller(count, zone.domains):
            return f"it is much smaller than before ({count:,} domains, down from {zone.domains:,})"
    return None


def _lacks_the_end(listing: Listing, zone: Zone, store: Store) -> bool:
    """Whether it is shorter than the stored version, or, being sorted, stops earlier."""
    beyond = members.between(store, zone, listing.highest, END, _FEW)
    return len(beyond) == _FEW or (zone.domains >= _FEW and listing.count() <= zone.domains - _FEW)


def _is_much_smaller(now: int, before: int) -> bool:
    lost = before - now
    return lost == before > 0 or any(lost >= least and lost > share * before for least, share in _SUSPECT_LOSSES)


def _load(session: Session, listing: Listing, file: ZoneFile, zone: Zone) -> None:
    general = session.config.general
    size = min(general.file_bulk_output_qty, _LARGEST_BATCH)
    threaded = general.num_thread_hint != 1 and listing.at_most > size
    with (
        Stage(f"Loading {zone.apex}", listing.at_most, "domains") as stage,
        writer(session.store, threaded=threaded) as to,
    ):
        update = ZoneUpdate(session, zone, to, stage)
        for batch in listing.batches(size):
            update.take(batch)
        update.drop_rest()
    if zone.version:
        log.info(f"{zone.apex}: {update.added:,} added, {update.dropped:,} dropped, {update.changed:,} changed.")
    elif not zone.domains:
        log.warning(f"{listing.place} delegates no domains: only names with NS records of their own are crawled.")
    # A mere copy is no new version, and leaves `zones diff` as it was.
    if zone.loading or zone.serial != listing.serial or not zone.version:
        zone.version, zone.modified_at = zone.version + 1, int(file.modified_at)
    zone.file, zone.serial, zone.closed = file.name, listing.serial, listing.closed
    zone.loading = zone.removed = False
    zones.save(session.store, zone)
