"""Tells our own trouble from a site's, by holding each failure or change back until other sites have spoken.

A report is believed once a visit that began after it went well. If none comes by itself and the report is suspicious,
a few healthy sites are visited as controls. If they fare alike, the trouble is ours. Nothing is stored meanwhile, so a
killed run leaves these sites due.
"""

import math
import time
from collections import Counter

from msgspec.structs import replace

from zfse.crawl import symptoms
from zfse.crawl.controls import Controls
from zfse.crawl.route import FEWEST_ALIKE, RECENT, Doubt, Route
from zfse.crawl.symptoms import ANY, Symptom
from zfse.outcomes import Outcome
from zfse.reports import Capture, Failure, Job, Report, Unchanged
from zfse.store import Store, contents, copies
from zfse.store.copies import Copy
from zfse.store.visits import key_of

_CONTROLS = (1, 6)  # in each round
_GATHER = 1.0  # seconds for which a report waits for others like it
_SILENCE = 2.0  # seconds without good news, after which it is no use waiting for more
_MOST_IN_VAIN = 200  # visits in a row that meet our trouble, before the run gives up


class Doubts:
    def __init__(self, store: Store, controls: Controls, first_scheme: str) -> None:
        self._store, self._controls = store, controls
        self._routes: dict[str, Route] = {}
        for scheme in ("https", "http", ANY):
            is_fallback = scheme == "http" and first_scheme == "https"
            failed = bool(store.recall(f"trouble_{scheme}"))
            self._routes[scheme] = Route(failed_last_time=failed, is_fallback=is_fallback)
        self._settled: list[Report] = []
        self._second_looks: list[Job] = []
        self._in_vain = 0
        self.problems: dict[str, str] = {}  # by kind

    @property
    def hopeless(self) -> bool:
        return self._in_vain >= _MOST_IN_VAIN

    def add(self, reports: list[Report]) -> None:
        keys = [key_of(report.job) for report in reports]
        stored = copies.good(self._store, keys) if keys else {}
        for key, report in zip(keys, reports, strict=True):
            copy = stored.get(key)
            symptom = self._examine(report, copy) if report.job.kind.is_page else None
            doubt = Doubt(report, symptom, copy, time.monotonic()) if symptom else None
            if report.job.control:
                self._add_control(report, copy, doubt)
            elif doubt:
                self._routes[doubt.symptom.scheme].hold(doubt)
            else:
                self._settled.append(report)

    def take(self) -> list[Report]:
        """The reports that may be stored now. Those that met our own trouble have become postponements."""
        settled, self._settled = self._settled, []
        return settled

    def settle(self, *, idle: bool) -> list[Job]:
        """Decide what can be decided, and give the controls that the rest needs. `idle`: no more reports will come."""
        now, open_routes = time.monotonic(), []
        jobs, self._second_looks = self._second_looks, []
        for scheme, route in self._routes.items():
            suspicious = self._sift(scheme, route)
            if suspicious and not route.controls_out:
                waited = now - min(route.held[kind][0].noticed for kind in suspicious)
                overdue = (idle and not jobs) or waited > RECENT
                if overdue or route.rounds or min(waited, now - route.heard_at) > _SILENCE:
                    jobs += self._inquire(scheme, route, overdue=overdue)
            if suspicious and route.held:
                open_routes.append(route)
        # A report that looks harmless by itself may be part of what is being looked into.
        for route in self._routes.values():
            if route.works or not open_routes:
                self._release_harmless(route, math.inf if idle else now - _GATHER)
        return jobs

    def abandon(self) -> None:
        """The run ends early. If anything is suspicious, all that is in doubt stays due."""
        suspicious = [self._sift(scheme, route) for scheme, route in self._routes.items()]
        if not any(suspicious):
            for route in self._routes.values():
                self._release_harmless(route, math.inf)

    def _examine(self, report: Report, copy: Copy | None) -> Symptom | None:
        """Notes good news, and gives what is in doubt."""
        result, scheme = report.result, symptoms.scheme_of(report, copy)
        if isinstance(result, Failure):
            return symptoms.of_failure(report, result, copy)
        if isinstance(result, Unchanged):
            self._note_good_news(scheme, report.job)
        if not isinstance(result, Capture):
            return None
        route, site, title = self._routes[scheme], report.job.domain.name, result.verdict.title
        stored_title = contents.facts(self._store, copy.id).title if copy else None
        recognised = copy is not None and symptoms.is_recognised(result, copy, stored_title or "")
        repeated, differs = route.note_title(title, site)
        contested, worked_before = route.is_contested(title, site), route.works
        # A portal has one page for all, so a page unlike the last few did not come from one.
        if (recognised or (differs and not repeated)) and not contested:
            self._note_good_news(scheme, report.job)
        if recognised or (not copy and worked_before and not repeated and not contested):
            return None
        return symptoms.of_page(report, scheme, title, stored_title)

    def _note_good_news(self, scheme: str, job: Job) -> None:
        for name in {scheme, ANY}:
            route = self._routes[name]
            route.note_good_news(job.issued)
            if route.failed_last_time and not route.trouble:
                route.failed_last_time = False
                self._store.remember(f"trouble_{name}", None)
        self._in_vain = 0

    def _add_control(self, report: Report, copy: Copy | None, doubt: Doubt | None) -> None:
        route = self._routes[self._controls.returned(report.job)]
        route.controls_out -= 1
        if doubt:
            route.control_doubts.append(doubt)
        # A control changes nothing in the store, unless the owner has said no.
        if copy and _is_refusal(report):
            if copy.scheme != report.job.scheme:  # A portal could have said it, so ask where the certificate vouches.
                self._second_looks.append(self._controls.job(copy, copy.scheme))
                self._routes[copy.scheme].controls_out += 1
            elif not doubt:
                self._settled.append(report)
            elif doubt.symptom.outcome == Outcome.ROBOTS_DENIED:
                self._settled.append(_postponed(doubt))
            else:
                route.hold(doubt)

    def _sift(self, scheme: str, route: Route) -> list[str]:
        """Let go of what later news has decided, and give the suspicious kinds among the rest."""
        concerned = self._routes.values() if scheme == ANY else (route, self._routes[ANY])
        in_trouble = any(other.trouble for other in concerned)
        for kind in list(route.held):
            if in_trouble:
                spoilt = route.release(kind)
                self._settled += map(_postponed, spoilt)
                self._in_vain += len(spoilt)
            else:
                self._believe(route.release(kind, route.worked_from))
        suspicious = list(filter(route.is_suspicious, route.held))
        if not suspicious and not route.controls_out:
            route.rounds, route.control_doubts = 0, []
        return suspicious

    def _release_harmless(self, route: Route, noticed_before: float) -> None:
        for kind, group in list(route.held.items()):
            ready = group[0].noticed < noticed_before or (route.works and route.is_only_new_pages(kind))
            if ready and not route.is_suspicious(kind):
                self._believe(route.release(kind))

    def _believe(self, doubts: list[Doubt]) -> None:
        self._settled += [doubt.report for doubt in doubts]

    def _inquire(self, scheme: str, route: Route, *, overdue: bool) -> list[Job]:
        """The next round of controls, or else the decision."""
        harmful = [doubt for doubt in route.doubts() if doubt.copy]
        if route.rounds < len(_CONTROLS) and (harmful or not route.works):
            failing = {doubt.site for other in self._routes.values() for doubt in other.doubts() + other.control_doubts}
            at_stake = [doubt.copy for doubt in harmful if doubt.copy]
            jobs = self._controls.choose(scheme, _CONTROLS[route.rounds], at_stake, failing)
            route.rounds, route.controls_out = route.rounds + 1, len(jobs)
            if jobs:
                return jobs
        if harmful and not route.control_doubts and not overdue:
            return []  # With no control to be had, the visits still under way are the only witnesses.
        if not harmful and not route.works and any(other.has_pages_at_stake for other in self._routes.values()):
            return []  # Sites that were healthy are the better witnesses.
        if route.control_doubts or not route.works:
            self._decide(scheme, route, harmful + route.control_doubts)
        if not route.trouble:
            for kind in list(route.held):
                self._believe(route.release(kind))
        self._sift(scheme, route)
        return []

    def _decide(self, scheme: str, route: Route, evidence: list[Doubt]) -> None:
        """The trouble is ours if most of the sites that were healthy fared alike."""
        by_site = {doubt.site: doubt for doubt in evidence}
        for kind, alike in Counter(doubt.symptom.kind for doubt in by_site.values()).most_common(1):
            if alike >= FEWEST_ALIKE and alike > len(by_site) / 2:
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
    return isinstance(report.result, Failure) and report.result.outcome == Outcome.ROBOTS_DENIED


def _postponed(doubt: Doubt) -> Report:
    symptom = doubt.symptom
    outcome = Outcome.BAD_RESPONSE if symptom.outcome == Outcome.INDEXED else symptom.outcome
    return replace(doubt.report, result=Failure(outcome, symptom.detail, postponed=True))
