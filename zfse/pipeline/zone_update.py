"""Takes the store from one version of a zone to the next. Batches stand alone, so a second try finishes the job."""

from collections import defaultdict
from collections.abc import Collection

from zfse.model import Domain
from zfse.pipeline.session import Session
from zfse.progress import Stage
from zfse.store import members, zones
from zfse.store.members import Members
from zfse.store.sites import Screening
from zfse.store.zones import Zone
from zfse.zones.listing import delegation
from zfse.zones.sorting import Entries

_MOST_REMEMBERED = 30_000


class ZoneUpdate:
    """Give `take` the new version's names in order, then call `drop_rest`."""

    def __init__(self, session: Session, zone: Zone, stage: Stage) -> None:
        self._store, self._screen, self._zone, self._stage = session.store, session.screen, zone, stage
        self._size = session.config.general.file_bulk_output_qty
        self._reached = ""
        self._codes: dict[str, int] = {}  # by the evidence in the file
        self._nameservers: dict[int, tuple[str, ...]] = {}  # by code
        self.added = self.changed = self.dropped = 0

    def take(self, batch: Entries) -> None:
        self._learn(set(batch.values()))
        differing = dict(zip(batch, map(self._codes.__getitem__, batch.values()), strict=True))
        changed = self._compare(differing, next(reversed(batch)))
        if differing:
            self._enter(differing, changed)
        self._stage.advance(len(batch))

    def drop_rest(self) -> None:
        self._compare({}, members.END)

    def _learn(self, evidence: set[str]) -> None:
        if len(self._codes) > _MOST_REMEMBERED:
            self._codes, self._nameservers = {}, {}
        if new := {value: delegation(value) for value in evidence.difference(self._codes)}:
            sets = [" ".join(hosts) for hosts, _ in new.values()]
            ids = members.nameserver_ids(self._store, filter(None, sets))
            for (value, (hosts, signed)), key in zip(new.items(), sets, strict=True):
                code = self._codes[value] = ids.get(key, 0) * 2 + signed
                self._nameservers[code] = hosts

    def _compare(self, new: Members, last: str) -> int:
        """Drop the stored names up to `last` that `new` lacks, and take from `new` those that are as stored."""
        changed = 0
        for stored in members.between(self._store, self._zone, self._reached, last, self._size):
            gone = []
            for name, code in stored.items():
                if new.get(name) == code:
                    del new[name]
                elif name in new:
                    changed += 1
                else:
                    gone.append(name)
            if gone:
                self._drop(gone)
        self._reached = last
        return changed

    def _enter(self, entering: Members, changed: int) -> None:
        store, zone, hosts = self._store, self._zone, self._nameservers
        domains = [Domain(name, zone.apex, hosts[code], code & 1 == 1) for name, code in entering.items()]
        groups: dict[Screening, Members] = defaultdict(dict)
        for (name, code), screening in zip(entering.items(), self._screen(domains), strict=True):
            groups[screening][name] = code
        with store.write():
            members.enter(store, zone, entering)
            if sum(members.add_sites(store, zone, group, how) for how, group in groups.items()) < len(entering):
                self._settle(entering)
            self._count(len(entering) - changed)
        self.added += len(entering) - changed
        self.changed += changed

    def _drop(self, names: list[str]) -> None:
        with self._store.write():
            members.drop(self._store, self._zone, names)
            self._settle(names)
            self._count(-len(names))
        self.dropped += len(names)
        self._stage.advance(len(names))

    def _settle(self, names: Collection[str]) -> None:
        self._screen.again(members.settle(self._store, names, founding=not self._zone.version))

    def _count(self, more: int) -> None:
        self._zone.domains += more
        self._zone.loading = True
        zones.save(self._store, self._zone)
