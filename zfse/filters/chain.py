"""Runs a stage's filters over items, and turns what they return or raise into objections."""

import logging
import re
from collections.abc import Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import NamedTuple

from zfse.compression import Damaged
from zfse.config import Config, Step
from zfse.config.plugin_calls import printing_to_stderr
from zfse.config.registry import blame
from zfse.filters.time_limit import time_limit
from zfse.model import Domain, Page
from zfse.outcomes import Outcome, Rejected

log = logging.getLogger(__name__)

_OUTCOME_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_RESERVED = {Outcome.INDEXED, Outcome.PENDING, Outcome.BLOCKED, Outcome.LAPSED}
_NOT_THE_FILTERS = (KeyboardInterrupt, Damaged)  # faults; anything else, even sys.exit(), costs only the item


class Objection(NamedTuple):
    outcome: str
    detail: str
    passed: int  # how many filters let the item through first
    junk: bool = False


class Chain:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._filters = [step.build() for step in steps]
        self._plain = {keep: Objection(Outcome.FILTERED, steps[n].type, n) for n, keep in enumerate(self._filters)}
        self._printing = nullcontext() if all(step.builtin for step in steps) else printing_to_stderr
        self._time_limit = time_limit if any(step.may_hang for step in steps) else nullcontext

    def objection(self, item: Domain | Page) -> Objection | None:
        """Why the first filter that drops the item does so."""
        return self.objections([item]).get(0)

    def objections(self, items: Sequence[Domain | Page]) -> dict[int, Objection]:
        """The same for each item that is dropped, by its position."""
        found, filters, position, errors = {}, self._filters, 0, 0
        with self._printing, self._time_limit(lambda: (position, errors)):
            for position, item in enumerate(items):
                try:
                    for keep in filters:
                        answer = keep(item)
                        if not answer:
                            if answer is None:
                                raise TypeError("the filter returned None; return True to keep and False to drop")
                            found[position] = self._plain[keep]
                            break
                except _NOT_THE_FILTERS:
                    raise
                except BaseException as error:
                    errors += 1  # Restarts the clock, which would otherwise strike again outside the filter.
                    found[position] = self._explain(error, filters.index(keep))
        return found

    def override(self, item: Domain | Page) -> None:
        """Run every filter for the fields that it adds, whatever its verdict."""
        errors = 0
        with self._printing, self._time_limit(lambda: errors):
            for keep in self._filters:
                try:
                    keep(item)
                except _NOT_THE_FILTERS:
                    raise
                except BaseException:  # The user wants this site, so not even a failing filter may drop it.
                    errors += 1

    def _explain(self, error: BaseException, passed: int) -> Objection:
        step = self._steps[passed]
        if isinstance(error, Rejected):
            if objection := _rejection(str(error.outcome), str(error.detail or step.type), passed, bool(error.junk)):
                return objection
            error = ValueError(f"{error.outcome!r} cannot name an outcome").with_traceback(error.__traceback__)
        return Objection(Outcome.PLUGIN_ERROR, _storable(f"{step.type}: {blame(error, step.source)}"), passed)


@lru_cache(maxsize=256)
def _rejection(outcome: str, detail: str, passed: int, junk: bool) -> Objection | None:
    valid = _OUTCOME_NAME.fullmatch(outcome) and outcome not in _RESERVED
    return Objection(outcome, _storable(detail), passed, junk) if valid else None


def _storable(detail: object) -> str:
    return str(detail)[:500].encode(errors="replace").decode()


def announce_plugins(config: Config) -> None:
    for step in config.pre_crawl_filters + config.post_crawl_filters:
        if not step.named and not step.builtin:
            log.info("Running %s from %s last in [[%s]].", step.type, step.source.name, step.handler.kind.value)
