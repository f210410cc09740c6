"""Leaves an address alone when several of its sites in a row ask for that, or give no answer."""

import time
from collections import OrderedDict
from collections.abc import Mapping
from enum import Enum
from statistics import median_low

from msgspec import Struct

from zfse.outcomes import Outcome
from zfse.reports import Failure

_LIMITED_SITES = 5  # Fewer may speak only for themselves.
_SILENT_SITES = 8
_UNANSWERED_SITES = 24  # A host may hang up on each name that it does not know.
_FIRST_REST, _LONGEST_OWN_REST = 60.0, 3_600.0  # seconds, where the server names none
_LONGEST_REST = 7 * 86_400.0  # A few customers must not be able to hide a whole CDN for months.
_REMEMBERED = 20_000  # addresses


class Contact(Enum):
    """How far a visit got at an address."""

    NONE = "none"  # no connection, or not a byte: the same would have happened to any name
    PARTIAL = "partial"
    ANSWERED = "answered"  # in HTTP


BOTH_SCHEMES = frozenset({"http", "https"})


class Miss(Struct, gc=False):
    """A stay at an address that brought no answer."""

    outcome: str
    contact: Contact
    schemes: frozenset[str]  # that were tried
    began: float


class Rest(Struct, gc=False):
    outcome: str
    reason: str
    since: float  # monotonic, like `until`
    until: float
    schemes: frozenset[str] = BOTH_SCHEMES
    dead: bool = False  # the address has never answered, which is as good as trying each of its names

    @property
    def asked_for(self) -> bool:
        return self.outcome == Outcome.RATE_LIMITED

    @property
    def seconds_left(self) -> float:
        return max(self.until - time.monotonic(), 0.0)

    def failure(self) -> Failure:
        """For a site at the address."""
        if self.dead:
            return Failure(self.outcome, self.reason)
        return Failure(self.outcome, f"not tried: {self.reason}", self.seconds_left, postponed=True)


class _History(Struct, gc=False):
    answers: int = 0
    misses: int = 0
    answered_at: float = 0.0
    rests: int = 0  # since it last served a site
    limited: dict[str, float] = {}  # sites that asked us to wait, and for how long
    unanswered: dict[str, Miss] = {}  # sites since the last answer


class Rests:
    def __init__(self) -> None:
        self._histories: OrderedDict[str, _History] = OrderedDict()
        self._rests: dict[str, Rest] = {}

    def at(self, address: str) -> Rest | None:
        rest = self._rests.get(address)
        if rest and not rest.seconds_left:
            self.end(address)
            return None
        return rest

    def end(self, address: str) -> None:
        del self._rests[address]

    def obey(self, seconds: Mapping[str, float]) -> None:
        """Take on what addresses have asked of an earlier run, or of another machine."""
        now = time.monotonic()
        for address, wait in seconds.items():
            until = now + min(wait, _LONGEST_REST)
            self._rests[address] = Rest(Outcome.RATE_LIMITED, f"{address} asked us to slow down", now, until)

    def answered(self, address: str, site: str, failure: Failure | None) -> None:
        history = self._history(address)
        history.answers += 1
        history.answered_at = time.monotonic()
        history.unanswered.clear()
        if not failure or failure.outcome != Outcome.RATE_LIMITED:
            history.rests = 0
            # One good answer outweighs only one refusal, since a rate limit lets some requests through.
            history.limited.pop(next(iter(history.limited), ""), None)
            return
        history.limited[site] = failure.retry_after
        if len(history.limited) >= _LIMITED_SITES:
            asked = median_low(history.limited.values())
            history.limited.clear()
            if not self.at(address):
                self.obey({address: asked or self._next_rest(history)})

    def unanswered(self, address: str, site: str, miss: Miss) -> None:
        history = self._history(address)
        history.misses += 1
        if history.answered_at > miss.began:  # It served others meanwhile.
            return
        history.unanswered[site] = miss
        streak = list(history.unanswered.values())
        total = all(each.contact is Contact.NONE for each in streak)
        slow = miss.outcome == Outcome.TIMEOUT
        if len(streak) < (_SILENT_SITES if total and slow else _UNANSWERED_SITES):
            return
        history.unanswered.clear()
        was_healthy = history.answers > history.misses - len(streak)
        schemes = BOTH_SCHEMES.intersection(*(each.schemes for each in streak))
        current = self.at(address)
        if (total or slow or was_healthy) and (not current or current.schemes < schemes):
            reason = f"{address} gave no answer for {len(streak)} sites in a row"
            since, until = min(each.began for each in streak), time.monotonic() + self._next_rest(history)
            self._rests[address] = Rest(miss.outcome, reason, since, until, schemes, total and not history.answers)

    def _next_rest(self, history: _History) -> float:
        history.rests += 1
        return min(_FIRST_REST * history.rests**2, _LONGEST_OWN_REST)

    def _history(self, address: str) -> _History:
        history = self._histories.get(address) or self._histories.setdefault(address, _History())
        self._histories.move_to_end(address)
        if len(self._histories) > _REMEMBERED:
            forgotten, _ = self._histories.popitem(last=False)
            self.at(forgotten)  # which drops a rest that is over
        return history
