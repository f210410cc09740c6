"""What one run has learnt about visits over one scheme, and the reports that wait for more."""

import math
import time
from collections import defaultdict, deque
from typing import NamedTuple

from zfse.crawl.symptoms import Symptom, page_kind, without_name
from zfse.outcomes import Outcome
from zfse.reports import Report
from zfse.store.copies import Copy

FEWEST_ALIKE = 3  # One or two sites may well fail by themselves.
RECENT = 30.0  # seconds for which good news speaks for the network


class Doubt(NamedTuple):
    report: Report
    symptom: Symptom
    copy: Copy | None  # the good page that is at stake
    noticed: float

    @property
    def site(self) -> str:
        return self.report.job.domain.name


class Route:
    def __init__(self, *, failed_last_time: bool, is_fallback: bool) -> None:
        self.failed_last_time, self._is_fallback = failed_last_time, is_fallback
        self.worked_from = -math.inf  # when the latest visit that went well was issued
        self.heard_at = -math.inf  # when good news last arrived
        self.trouble: Doubt | None = None  # an example of ours, while it lasts
        self.held: dict[str, deque[Doubt]] = defaultdict(deque)  # by kind, the oldest first
        self._contested: set[str] = set()  # the held kinds that would cost a good page
        self._titles: deque[tuple[str, str]] = deque(maxlen=16)  # of the latest pages, each with its site
        self.rounds = self.controls_out = 0
        self.control_doubts: list[Doubt] = []

    @property
    def works(self) -> bool:
        return time.monotonic() - self.heard_at < RECENT and not self.trouble

    @property
    def has_pages_at_stake(self) -> bool:
        return bool(self._contested)

    def note_good_news(self, issued: float) -> None:
        self.worked_from, self.heard_at = max(self.worked_from, issued), time.monotonic()
        if self.trouble and issued > self.trouble.noticed:
            self.trouble = None

    def note_title(self, title: str, site: str) -> tuple[bool, bool]:
        """Whether another site has just shown the same page, and whether this one differs from the last."""
        bare = without_name(title, site)
        repeated = any(bare == seen and site != other for seen, other in self._titles)
        differs = bool(self._titles) and bare != self._titles[-1][0]
        self._titles.append((bare, site))
        return repeated, differs

    def is_contested(self, title: str, site: str) -> bool:
        """Whether good pages have just given way to one with this title."""
        kinds = {page_kind(title.lower()), page_kind(without_name(title, site))}
        return bool(kinds & self._contested) or (self.trouble is not None and self.trouble.symptom.kind in kinds)

    def hold(self, doubt: Doubt) -> None:
        self.held[doubt.symptom.kind].append(doubt)
        if doubt.copy:
            self._contested.add(doubt.symptom.kind)

    def doubts(self) -> list[Doubt]:
        return [doubt for group in self.held.values() for doubt in group]

    def release(self, kind: str, noticed_before: float = math.inf) -> list[Doubt]:
        group, released = self.held[kind], []
        while group and group[0].noticed < noticed_before:
            released.append(group.popleft())
        if not group:
            del self.held[kind]
            self._contested.discard(kind)
        return released

    def is_only_new_pages(self, kind: str) -> bool:
        return self.held[kind][0].symptom.outcome == Outcome.INDEXED and kind not in self._contested

    def is_suspicious(self, kind: str) -> bool:
        """Whether the reports of this kind need more than the lack of bad news to be believed."""
        group = self.held[kind]
        symptom = group[0].symptom
        at_stake = len({doubt.site for doubt in group if doubt.copy})
        if at_stake >= FEWEST_ALIKE or (at_stake and symptom.is_final and symptom.scheme == "http"):
            return True
        if not self.works:
            # A certificate vouches for one site's answer. A page that came only after HTTPS had failed has none.
            excused = 1 if symptom.is_answer and symptom.scheme == "https" else 0
            fell_back = self._is_fallback and symptom.outcome == Outcome.INDEXED
            if self.failed_last_time or fell_back or at_stake > excused:
                return True
        return not symptom.is_common and len({doubt.site for doubt in group}) >= FEWEST_ALIKE
