"""Chooses the healthy sites whose answers show whether a failure elsewhere is ours."""

import time
from collections.abc import Sequence

from zfse.names import home_key
from zfse.reports import Job, JobKind
from zfse.store import Store, copies, sites
from zfse.store.copies import Copy

_CANDIDATES = 200
_SETTLED = 60  # seconds after which a page of this very run may serve, when no good page is at stake


class Controls:
    def __init__(self, store: Store) -> None:
        self._store, self._began = store, time.time()
        self._out: dict[str, str] = {}  # by site, the scheme that it checks
        self.spared: set[str] = set()  # sites that are being visited at a pace of their own

    def choose(self, scheme: str, count: int, at_stake: Sequence[Copy], failing: set[str]) -> list[Job]:
        """Other addresses than those at stake go first, since one host may close with all its sites."""
        fetched_before = time.time() if at_stake else max(self._began, time.time() - _SETTLED)
        spared = failing | self.spared | self._out.keys()
        candidates = copies.healthy(self._store, _CANDIDATES, spared, fetched_before)
        # A site that is known over HTTPS mostly answers over HTTP too, but not the other way round.
        candidates = [copy for copy in candidates if scheme != "https" or copy.scheme == scheme]
        addresses = {copy.address for copy in at_stake}
        chosen: list[Copy] = []
        while candidates and len(chosen) < count:
            best = min(candidates, key=lambda copy: (copy.address in addresses, copy.scheme != scheme))
            candidates.remove(best)
            chosen.append(best)
            addresses.add(best.address)
        return [self.job(copy, scheme) for copy in chosen]

    def returned(self, job: Job) -> str:
        """The scheme that this control was chosen for."""
        return self._out.pop(job.domain.name)

    def job(self, copy: Copy, checked: str) -> Job:
        self._out[copy.site], scheme = checked, checked or copy.scheme
        domain = sites.get(self._store, [copy.site])[copy.site]
        if copy.key == home_key(copy.site):
            return Job(domain, scheme=scheme, control=True)
        return Job(domain, JobKind.PAGE, scheme + copy.url.removeprefix(copy.scheme), scheme=scheme, control=True)
