"""The pre-crawl stage: which sites are worth a packet."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter

from zfse.config import Config
from zfse.config.registry import BUILT_IN
from zfse.config.steps import fingerprint
from zfse.filters.chain import Chain, Objection
from zfse.filters.marks import read_marks
from zfse.filters.trial import OneTrial, Trial
from zfse.lists.roots import root_targets
from zfse.model import Domain
from zfse.names import host_of, without_www
from zfse.outcomes import Outcome
from zfse.progress import Stage
from zfse.store import Store, fates, losses, members, sites
from zfse.store.packing import pack_fields
from zfse.store.sites import PASSED, Mark, Screening

_BATCH = 5_000
_BUILT_IN_LISTS = sorted(BUILT_IN.glob("*.txt"))


class Screen:
    def __init__(self, config: Config, store: Store) -> None:
        self._paths, self._store, self._steps = config.paths, store, config.pre_crawl_filters
        self._chain = Chain(self._steps)
        self._fingerprint = fingerprint([*(step.fingerprint() for step in self._steps), *_BUILT_IN_LISTS])
        self.trial = OneTrial(self._steps, store, "screen_tried", self._fingerprint)
        self._listing = lru_cache(maxsize=10_000)(self._find_listing)
        self._read_lists()

    def _read_lists(self) -> None:
        self._marks = read_marks(self._paths, self._store)
        self._root_hosts = {without_www(root.host) for root in root_targets(self._paths.roots)}

    def __call__(self, domains: Sequence[Domain]) -> list[Screening]:
        """Each domain's screening. Raises instead if a plugin fails on most of its first inputs."""
        objections = self._chain.objections(domains)
        if self.trial.open and domains:
            for position in range(min(len(domains), Trial.ITEMS)):
                if objection := objections.get(position):
                    self.trial.observe(objection.outcome, objection.detail, objection.passed)
                else:
                    self.trial.observe(None, "", len(self._steps))
            self.trial.close()
        screenings = [PASSED] * len(domains)
        for position in {*objections, *compress(count(), map(attrgetter("fields"), domains))}:
            screenings[position] = self._screening(domains[position], objections.get(position))
        return screenings

    def _screening(self, domain: Domain, objection: Objection | None) -> Screening:
        if objection and domain.kept:
            domain.fields = {}
            self._chain.override(domain)
            objection = None
        if objection:
            return Screening(objection.outcome, objection.detail)
        try:
            return Screening(fields=pack_fields(domain.fields))
        except (TypeError, ValueError) as error:
            return Screening(Outcome.PLUGIN_ERROR, f"a filter added a field that JSON cannot hold: {error}")

    def admit(self, names: Iterable[str], *, due: int | None = None) -> dict[str, Domain]:
        """Take unknown names, and those the user let lapse, as sites without a zone. Gives all that may be fetched."""
        wanted = set(names)
        admitted = sites.get(self._store, wanted, active_only=True)
        if others := wanted - admitted.keys():
            known = sites.get(self._store, others).keys()
            new = [self._marked(Domain(name)) for name in sorted(others - known)]
            with self._store.write():
                if known and (released := members.release(self._store, known, due)):
                    self.again(released)
                    admitted |= sites.get(self._store, known, active_only=True)
                for domain, screening in zip(new, self(new), strict=True):
                    marks = self._marks.get(domain.name, 0)
                    sites.add(self._store, domain.name, screening, marks, due)
                    if not (screening.outcome or marks & Mark.BLOCKED):
                        admitted[domain.name] = domain
        return admitted

    def follow_lists(self) -> None:
        """Bring the store in line with blocked.txt, kept.txt and roots.txt."""
        self._read_lists()
        stored = sites.marks(self._store)
        differing = {name for name in {*stored, *self._marks} if stored.get(name) != self._marks.get(name)}
        if known := sites.get(self._store, differing).keys():
            with self._store.write():
                for name in known:
                    sites.set_marks(self._store, name, self._marks.get(name, 0))
                members.settle(self._store, known)
                self.again(list(sites.get(self._store, known).values()))
                for name in known:
                    self._follow_exclusions(name)

    def again(self, domains: Sequence[Domain]) -> None:
        """Screen stored sites of which something has changed."""
        for domain in domains:
            domain.fields = {}
        sites.set_screenings(self._store, [(d.name, s) for d, s in zip(domains, self(domains), strict=True)])

    def exclusion(self, site: str, host: str) -> str | None:
        """Why a block list bars this subdomain of a site that is welcome otherwise."""
        host, marks = without_www(host), self._marks.get(site, 0)
        if host == without_www(site) or marks & Mark.KEPT or host in self._root_hosts:
            return None
        # A root passes the entries that cover all of its site, but not one for this subdomain.
        if marks & Mark.ROOT and self._listing(site):
            return None
        return self._listing(host)

    def _find_listing(self, name: str) -> str | None:
        objection = self._chain.objection(Domain(name))
        return objection.detail if objection and objection.outcome == Outcome.EXCLUDED else None

    def exclude_pages(self, pages: Iterable[tuple[int, str, str]]) -> None:
        """Hide or show stored pages, each given by id, site and URL, as `exclusion` says."""
        barred = [(page, self.exclusion(site, host_of(url)) is not None) for page, site, url in pages]
        losses.set_excluded(self._store, barred)

    def _follow_exclusions(self, site: str | None = None) -> None:
        for batch in losses.on_subdomains(self._store, site):
            with self._store.write():
                self.exclude_pages(batch)

    def _marked(self, domain: Domain) -> Domain:
        marks = self._marks.get(domain.name, 0)
        domain.root, domain.kept, domain.fields = bool(marks & Mark.ROOT), bool(marks & Mark.KEPT), {}
        return domain

    @property
    def outdated(self) -> bool:
        """Whether other filters screened the stored sites."""
        return bool(self._store.recall("screened_by") != self._fingerprint)

    def follow_filters(self) -> None:
        """Screen the stored sites again if the filters have changed, going on where an earlier run stopped."""
        store = self._store
        if store.recall("subdomains_screened_by") != self._fingerprint:
            self._remember(subdomains_screened_by=None)
            self._follow_exclusions()
            self._remember(subdomains_screened_by=self._fingerprint)
        if not self.outdated:
            return
        after = store.recall("screened_to") if store.recall("screening_by") == self._fingerprint else ""
        with Stage("Filtering names", fates.status(store).domains, "sites") as stage:
            for batch in sites.screened_batches(store, _BATCH, after):
                fresh = self([domain for domain, _ in batch])
                changed = [(domain.name, new) for (domain, old), new in zip(batch, fresh, strict=True) if new != old]
                with store.write():
                    sites.set_screenings(store, changed)
                    self._remember(screened_by=None, screening_by=self._fingerprint, screened_to=batch[-1][0].name)
                stage.advance(len(batch))
        self._remember(screened_by=self._fingerprint, screening_by=None)

    def _remember(self, **values: str | None) -> None:
        with self._store.write():
            for key, value in values.items():
                self._store.remember(key, value)
