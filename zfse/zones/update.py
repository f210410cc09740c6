"""Takes the store from one version of a zone to the next. Batches stand alone, so a second try finishes the job."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import compress, count, islice, repeat
from operator import is_not, itemgetter, not_
from typing import Any

from zfse.model import Domain
from zfse.progress import Stage
from zfse.session import Session
from zfse.store import Store, members, zones
from zfse.store.members import Members
from zfse.store.sites import PASSED, Screening
from zfse.store.zones import Zone
from zfse.zones.listing import delegation
from zfse.zones.sorting import END, Batch
from zfse.zones.writer import Writer

_MOST_REMEMBERED = 50_000
_AT_ONCE = 500  # domains that the filters get; so few stay in the processor's cache

_Delegation = tuple[int, tuple[str, ...], bool]  # as the store numbers it, its nameservers, and whether it is signed


class ZoneUpdate:
    """Give `take` the new version's names in order, then call `drop_rest`."""

    def __init__(self, session: Session, zone: Zone, writer: Writer, stage: Stage) -> None:
        self._store, self._screen, self._zone = session.store, session.screen, zone
        self._writer, self._stage, self._size = writer, stage, session.config.general.file_bulk_output_qty
        self._reached, self._was_empty = "", not zone.domains
        self._delegations = _Delegations(session.store)
        self.added = self.changed = self.dropped = 0

    def take(self, batch: Batch) -> None:
        if self._delegations.is_full:
            self._writer.wait()
            self._delegations = _Delegations(self._store)
        stored = self._stored(batch.names[-1])
        names, delegations = batch.names, self._delegations.of(batch.evidence)
        differing = dict(zip(names, map(itemgetter(0), delegations), strict=True))
        changed = self._compare(differing, stored)
        # Unless something differs, every set of nameservers in the batch is stored already.
        if differing:
            known = {name: differing.pop(name) for name in members.known_sites(self._store, differing)}
            if len(differing) < len(names):
                delegations = list(compress(delegations, map(differing.__contains__, names)))
            self._add(differing, delegations)
            self._update(known, changed)
        self._stage.advance(len(names))

    def drop_rest(self) -> None:
        self._compare({}, self._stored(END))
        self._writer.wait()

    def _stored(self, last: str) -> Iterator[Members]:
        """The zone's next stored names up to `last`, in batches. The first is being fetched when this returns."""
        if self._was_empty:
            return iter(())
        between = partial(members.between, zone=self._zone, last=last, limit=self._size)
        first, self._reached = self._writer.ask(partial(between, after=self._reached)), last

        def batches() -> Iterator[Members]:
            batch = first()
            yield batch
            while len(batch) == self._size:
                batch = between(self._store, after=max(batch))
                yield batch

        return batches()

    def _compare(self, new: Members, old: Iterator[Members]) -> int:
        """Drop the old names that `new` lacks, and take from `new` those that are as they were."""
        changed = 0
        for stored in old:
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
        return changed

    def _add(self, new: Members, delegations: list[_Delegation]) -> None:
        apex, pairs = self._zone.apex, zip(new, delegations, strict=True)
        screenings: list[Screening] = []
        while some := [Domain(name, apex, hosts, signed) for name, (_, hosts, signed) in islice(pairs, _AT_ONCE)]:
            screenings += self._screen(some)
        groups: dict[Screening, Members] = {PASSED: dict(new)}
        for name, screening in compress(zip(new, screenings, strict=True), map(is_not, screenings, repeat(PASSED))):
            groups.setdefault(screening, {})[name] = groups[PASSED].pop(name)
        rows = members.Rows(self._delegations.unsaved(), new, groups)
        self._writer.start(partial(self._insert, rows))
        self.added += len(new)

    def _insert(self, rows: members.Rows, store: Store) -> None:
        self._count(store, rows.count)
        names = members.insert(store, self._zone, rows)
        if names:  # `why --live` or `block` has just added one of them
            members.settle(store, names)

    def _update(self, known: Members, changed: int) -> None:
        if known:
            self._writer.wait()
            with self._store.write():
                members.enter(self._store, self._zone, known)
                self._count(self._store, len(known) - changed)
                self._settle(known)
            self.added += len(known) - changed
            self.changed += changed

    def _drop(self, names: list[str]) -> None:
        self._writer.wait()
        with self._store.write():
            members.drop(self._store, self._zone, names)
            self._count(self._store, -len(names))
            self._settle(names)
        self.dropped += len(names)
        if self._reached == END:  # Before that, progress is by the names taken.
            self._stage.advance(len(names))

    def _settle(self, names: Collection[str]) -> None:
        self._screen.again(members.settle(self._store, names, founding=not self._zone.version))

    def _count(self, store: Store, more: int) -> None:
        self._zone.domains += more
        self._zone.loading = True
        zones.save(store, self._zone)


class _Delegations:
    """Numbers what a file says of its domains. Most share their nameservers with many others."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last_id = members.last_nameserver_id(store)
        self._ids = {"": 0}
        self._unsaved: dict[str, int] = {}
        self._known: dict[str, _Delegation] = {}

    @property
    def is_full(self) -> bool:
        return len(self._known) > _MOST_REMEMBERED

    def of(self, evidence: list[str]) -> list[_Delegation]:
        found: list[Any] = list(map(self._known.get, evidence))
        missing = list(compress(count(), map(not_, found)))
        self._learn({evidence[position] for position in missing})
        for position in missing:
            found[position] = self._known[evidence[position]]
        return found

    def _learn(self, evidence: set[str]) -> None:
        new = list(map(delegation, evidence))
        keys = [" ".join(hosts) for hosts, _ in new]
        if unknown := set(keys).difference(self._ids):
            self._ids |= members.nameserver_ids(self._store, unknown)
            for key in sorted(unknown.difference(self._ids)):
                self._last_id = self._ids[key] = self._unsaved[key] = self._last_id + 1
        for value, (hosts, signed), key in zip(evidence, new, keys, strict=True):
            self._known[value] = self._ids[key] * 2 + signed, hosts, signed

    def unsaved(self) -> dict[str, int]:
        unsaved, self._unsaved = self._unsaved, {}
        return unsaved
