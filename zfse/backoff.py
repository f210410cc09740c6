"""How long a site or a page is left alone after a visit."""

import math
import random
from typing import NamedTuple

from zfse.outcomes import DELIBERATE, TRANSIENT, rules_of
from zfse.reports import Failure

DAY = 86_400
RETRY_DELAYS = (900, 7_200, DAY)  # after trouble that may pass
REVISIT_DELAYS = (7 * DAY, 30 * DAY, 90 * DAY)  # most domains are empty or parked at first and launch later
LONGEST_WAIT = REVISIT_DELAYS[-1]


class Backoff(NamedTuple):
    tries: int = 0  # visits in a row that met trouble which may pass
    misses: int = 0  # times in a row that it was dead or junk
    delay: int = 0  # seconds until the next visit

    @property
    def retrying(self) -> bool:
        """The failure is not believed yet, so a stored page stands."""
        return 0 < self.tries <= len(RETRY_DELAYS)

    def after(self, failure: Failure, *, good_page: bool = False, longest: float = LONGEST_WAIT) -> "Backoff":
        """A `good_page` gets the benefit of the doubt, whatever went wrong. Retry-After goes before `longest`."""
        if failure.postponed:
            return self._replace(delay=asked_wait(failure))
        rules = rules_of(failure.outcome)
        doubtful = TRANSIENT in rules or (good_page and DELIBERATE not in rules)
        step = Backoff(self.tries + 1 if doubtful else 0, self.misses)
        step = step._replace(delay=RETRY_DELAYS[step.tries - 1]) if step.retrying else step.missed()
        return step._replace(delay=max(min(step.delay, int(longest)), asked_wait(failure)))

    def missed(self) -> "Backoff":
        misses = self.misses + 1
        longest = REVISIT_DELAYS[min(misses, len(REVISIT_DELAYS)) - 1]
        # Most of a zone is dead, and would otherwise come due on one day.
        return Backoff(self.tries, misses, random.randint(longest // 2, longest))


def asked_wait(failure: Failure) -> int:
    """The server's Retry-After, in whole seconds and within reason."""
    return math.ceil(min(failure.retry_after, LONGEST_WAIT))
