"""Tells our own trouble from a site's, by holding each failure or change back until other sites have spoken.

A report is believed once a visit that began after it went well. If none comes by itself and the report is suspicious,
a few healthy sites are visited as controls. If they fare alike, the trouble is ours. Nothing is stored meanwhile, so a
killed run leaves these sites due.
"""

import math
import time
from collections import Counter, defaultdict, deque
from typing import NamedTuple

from msgspec.structs import replace

from zfse.crawl import symptoms
from zfse.crawl.controls import Controls
from zfse.crawl.symptoms import ANY, Symptom
from zfse.outcomes import Outcome
from zfse.reports import Capture, Failure, Job, Report, Unchanged
from zfse.store import Store, contents, copies
from zfse.store.copies import Copy
from zfse.store.visits import key_of

_FEWEST_ALIKE = 3  # One or two sites may well fail by themselves.
_CONTROLS = (1, 6)  # in each round
_GATHER = 1.0  # seconds for which a report waits for others like it
_RECENT = 30.0  # seconds for which good news speaks for the network
_MOST_IN_VAIN = 200  # visits in a row that meet our trouble, before the run gives up


class _Doubt(NamedTuple):
    report: Report
    symptom: Symptom
    copy: Copy | None  # the good page that is at stake
    noticed: float


class _Route:
    """What is known about visits over one scheme."""

    def __init__(self, failed_last_time: bool, is_fallback: bool) -> None:
        self.failed_last_time, self.is_fallback = failed_last_time, is_fallback
        self.held: dict[str, deque[_Doubt]] = defaultdict(deque)  # by kind
        self.worked_from = -math.inf  # when the latest visit that went well was issued
        self.heard_at = -math.inf  # when good news last arrived
        self.titles: deque[tuple[str, str]] = deque(maxlen=16)  # of the latest pages, without and with their sites
        self.rounds = self.controls_out = 0
        self.control_doubts: list[_Doubt] = []
        self.trouble: _Doubt | None = None

    @property
    def works(self) -> bool:
        return time.monotonic() - self.heard_at < _RECENT and not self.trouble

    def doubts(self) -> list[_Doubt]:
        return [doubt for group in self.held.values() for doubt in group]

    def is_contested(self, kind: str) -> bool:
        """Whether good pages have just given way to this."""
        if self.trouble and self.trouble.symptom.kind == kind:
            return True
        return any(doubt.copy for doubt in self.held.get(kind, ()))

    def is_suspicious(self, group: deque[_Doubt]) -> bool:
        symptom = group[0].symptom
        at_stake = {doubt.copy.site for doubt in group if doubt.copy}
        if len(at_stake) >= _FEWEST_ALIKE or (at_stake and symptom.is_final and symptom.scheme == "http"):
            return True
        if not self.works:
            # A certificate vouches for one site's answer. A page that came only after HTTPS failed has nothing to.
            vouched = symptom.is_answer and symptom.scheme == "https"
            fell_back = self.is_fallback and symptom.outcome == Outcome.INDEXED
            if self.failed_last_time or fell_back or len(at_stake) > vouched:
                return True
        return not symptom.is_common and len({doubt.report.job.domain.name for doubt in group}) >= _FEWEST_ALIKE


class Doubts:
    def __init__(self, store: Store, controls: Controls, first_scheme: str) -> None:
        self._store, self._controls = store, controls
        self._routes = {
            scheme: _Route(bool(store.recall(f"trouble_{scheme}")), scheme == "http" != first_scheme)
            for scheme in ("https", "http", ANY)
        }
        self._settled: list[Report] = []
        self._in_vain = 0
        self.problems: dict[str, str] = {}  # by kind

    @property
    def hopeless(self) -> bool:
        return self._in_vain >= _MOST_IN_VAIN

    def add(self, reports: list[Report]) -> None:
        stored = copies.good(self._store, [key_of(report.job) for report in reports]) if reports else {}
        for report in reports:
            copy = stored.get(key_of(report.job))
            symptom = self._examine(report, copy) if report.job.kind.is_page else None
            if report.job.control:
                self._add_control(report, symptom, copy)
            elif symptom:
                self._routes[symptom.scheme].held[symptom.kind].append(_Doubt(report, symptom, copy, time.monotonic()))
            else:
                self._settled.append(report)

    def take(self) -> list[Report]:
        """The reports that may be stored now. Those that met our own trouble have become postponements."""
        settled, self._settled = self._settled, []
        return settled

    def settle(self, *, idle: bool) -> list[Job]:
        """Decide what can be decided, and give the controls that the rest needs. `idle`: no more reports will come."""
        now, jobs = time.monotonic(), []
        suspicious = {scheme: self._sift(scheme, route) for scheme, route in self._routes.items()}
        for scheme, route in self._routes.items():
            if suspicious[scheme] and not route.controls_out:
                waited = now - min(group[0].noticed for group in suspicious[scheme])
                if idle or route.rounds or waited > (_RECENT if now - route.heard_at < 2 * _GATHER else 2 * _GATHER):
                    jobs += self._inquire(scheme, route)
        # A report that looks harmless by itself may be part of what is being looked into.
        inquiring = any(suspicious[scheme] and route.held for scheme, route in self._routes.items())
        for scheme, route in self._routes.items():
            if route.works or not inquiring:
                self._release_harmless(route, suspicious[scheme], math.inf if idle else now - _GATHER)
        return jobs

    def abandon(self) -> None:
        """The run ends early. What is suspicious stays due."""
        suspicious = [self._sift(scheme, route) for scheme, route in self._routes.items()]
        if not any(suspicious):
            for route in self._routes.values():
                self._release_harmless(route, [], math.inf)

    def _examine(self, report: Report, copy: Copy | None) -> Symptom | None:
        """Notes good news, and gives what is in doubt."""
        result, scheme = report.result, symptoms.scheme_of(report, copy)
        if isinstance(result, Failure):
            return symptoms.of_failure(report, result, copy)
        if isinstance(result, Unchanged):
            self._worked(scheme, report.job)
        if not isinstance(result, Capture):
            return None
        route, site, title = self._routes[scheme], report.job.domain.name, result.verdict.title
        bare = symptoms.without_name(title, site)
        stored_title = contents.facts(self._store, copy.id).title if copy else None
        recognised = copy is not None and symptoms.is_recognised(result, copy, stored_title or "")
        contested = any(route.is_contested(symptoms.page_kind(text)) for text in (bare, title.lower()))
        # A portal has one page for all, so a page unlike the last few did not come from one.
        repeated = any(bare == seen and site != other for seen, other in route.titles)
        varied = bool(route.titles) and bare != route.titles[-1][0] and not repeated
        route.titles.append((bare, site))
        worked_before = route.works
        if (recognised or varied) and not contested:
            self._worked(scheme, report.job)
        if recognised or (not copy and worked_before and not repeated and not contested):
            return None
        return symptoms.of_page(report, scheme, title, stored_title)

    def _worked(self, scheme: str, job: Job) -> None:
        for name in {scheme, ANY}:
            route = self._routes[name]
            route.worked_from, route.heard_at = max(route.worked_from, job.issued), time.monotonic()
            if route.trouble and job.issued > route.trouble.noticed:
                route.trouble = None
            if route.failed_last_time and not route.trouble:
                route.failed_last_time = False
                self._store.remember(f"trouble_{name}", None)
        self._in_vain = 0

    def _add_control(self, report: Report, symptom: Symptom | None, copy: Copy | None) -> None:
        route = self._routes[self._controls.returned(report.job)]
        route.controls_out -= 1
        if symptom:
            route.control_doubts.append(_Doubt(report, symptom, copy, time.monotonic()))
        # A control changes nothing in the store, unless the owner has said no.
        if copy and copy.scheme == report.job.scheme and _is_refusal(report):
            if not symptom:
                self._settled.append(report)
            elif symptom.outcome == Outcome.ROBOTS_DENIED:
                self._settled.append(_postponed(report, symptom))

    def _sift(self, scheme: str, route: _Route) -> list[deque[_Doubt]]:
        """Let go of what later news has decided, and give the suspicious groups among the rest."""
        troubles = [other.trouble for other in self._routes.values()] if scheme == ANY else [route.trouble]
        trouble = next(filter(None, troubles), None) or self._routes[ANY].trouble
        for kind, group in list(route.held.items()):
            while group and (trouble or group[0].noticed < route.worked_from):
                doubt = group.popleft()
                self._settled.append(_postponed(doubt.report, doubt.symptom) if trouble else doubt.report)
                self._in_vain += bool(trouble)
            if not group:
                del route.held[kind]
        suspicious = [group for group in route.held.values() if route.is_suspicious(group)]
        if not suspicious and not route.controls_out:
            route.rounds, route.control_doubts = 0, []
        return suspicious

    def _release_harmless(self, route: _Route, suspicious: list[deque[_Doubt]], noticed_by: float) -> None:
        spared = set(map(id, suspicious))
        for kind, group in list(route.held.items()):
            is_new_page = group[0].symptom.outcome == Outcome.INDEXED and not any(doubt.copy for doubt in group)
            if id(group) not in spared and (group[0].noticed < noticed_by or (is_new_page and route.works)):
                self._settled += [doubt.report for doubt in route.held.pop(kind)]

    def _inquire(self, scheme: str, route: _Route) -> list[Job]:
        """The next round of controls, or else the decision."""
        doubts = route.doubts()
        at_stake = [doubt.copy for doubt in doubts if doubt.copy]
        if route.rounds < len(_CONTROLS) and (at_stake or not route.works):
            failing = [doubt for other in self._routes.values() for doubt in other.doubts() + other.control_doubts]
            sites = {doubt.report.job.domain.name for doubt in failing}
            jobs = self._controls.choose(scheme, _CONTROLS[route.rounds], at_stake, sites)
            route.rounds, route.controls_out = route.rounds + 1, len(jobs)
            if jobs:
                return jobs
        if route.control_doubts or not route.works:
            self._decide(scheme, route, [doubt for doubt in doubts if doubt.copy] + route.control_doubts)
        if not route.trouble:
            self._release_harmless(route, [], math.inf)
        self._sift(scheme, route)
        return []

    def _decide(self, scheme: str, route: _Route, evidence: list[_Doubt]) -> None:
        """The trouble is ours if most of the sites that were healthy fared alike."""
        by_site = {doubt.report.job.domain.name: doubt for doubt in evidence}
        for kind, alike in Counter(doubt.symptom.kind for doubt in by_site.values()).most_common(1):
            if alike >= _FEWEST_ALIKE and alike > len(by_site) / 2:
                example = next(doubt for doubt in by_site.values() if doubt.symptom.kind == kind)
                route.trouble, route.failed_last_time = example._replace(noticed=time.monotonic()), True
                self._store.remember(f"trouble_{scheme}", kind)
                over = f" over {scheme.upper()}" if scheme else ""
                problem = (
                    f"{alike:,} sites that were healthy all fared alike{over}: {example.symptom.cause}. "
                    "This is taken as trouble on our side, so the sites stay due and nothing counts against them."
                )
                self.problems.setdefault(kind, problem)


def _is_refusal(report: Report) -> bool:
    if isinstance(report.result, Capture):
        return report.result.verdict.outcome == Outcome.NOINDEX
    if isinstance(report.result, Failure):
        return report.result.outcome == Outcome.ROBOTS_DENIED
    return False


def _postponed(report: Report, symptom: Symptom) -> Report:
    outcome = Outcome.BAD_RESPONSE if symptom.outcome == Outcome.INDEXED else symptom.outcome
    return replace(report, result=Failure(outcome, symptom.detail, postponed=True))
