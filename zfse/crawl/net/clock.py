"""Timeouts that count only the time in which we were listening."""

import asyncio
import time
from collections import defaultdict
from types import TracebackType

_TICK = 0.05
_LONGEST_STEP = 0.25


class Clock:
    """Stands still while the event loop is kept from its sockets, by a slow filter, the store or a sleeping laptop."""

    def __init__(self) -> None:
        self.now = 0.0
        self._alarms: defaultdict[int, set[asyncio.Timeout]] = defaultdict(set)

    def timeout(self, seconds: float) -> "_Timeout":
        """Like `asyncio.timeout`."""
        return _Timeout(self._alarms[int((self.now + seconds) / _TICK) + 1])

    async def run(self) -> None:
        before = time.monotonic()
        while True:
            await asyncio.sleep(_TICK)
            first, last = int(self.now / _TICK), before
            before = time.monotonic()
            self.now += min(before - last, _LONGEST_STEP)
            for tick in range(first, int(self.now / _TICK)):
                for alarm in self._alarms.pop(tick, ()):
                    alarm.reschedule(0)


class _Timeout:
    __slots__ = ("_alarm", "_alarms")

    def __init__(self, alarms: set[asyncio.Timeout]) -> None:
        self._alarms, self._alarm = alarms, asyncio.timeout(None)

    async def __aenter__(self) -> None:
        self._alarms.add(await self._alarm.__aenter__())

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._alarms.discard(self._alarm)
        await self._alarm.__aexit__(kind, error, trace)
