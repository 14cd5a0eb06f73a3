"""Slow down guessing, without shutting out a class that shares one address."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

REMEMBERED_SECONDS = 600
MOST_REMEMBERED = 10_000
LONGEST_FOR_A_NAME = 8.0  # seconds, as is the next
LONGEST_FOR_AN_ADDRESS = 2.0


class Throttle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: deque[tuple[float, str, str]] = deque(maxlen=MOST_REMEMBERED)
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    def failed(self, address: str, name: str) -> None:
        self._failures.append((self._clock(), address, name))

    def delay(self, address: str, name: str) -> float:
        """It doubles with each failure for the name. Others at the same address lose a moment at most."""
        since = self._clock() - REMEMBERED_SECONDS
        names = [tried for at, source, tried in self._failures if at > since and source == address]
        own = min(0.25 * (2 ** min(names.count(name), 10) - 1), LONGEST_FOR_A_NAME)
        return float(max(own, min(0.05 * len(names), LONGEST_FOR_AN_ADDRESS)))

    @asynccontextmanager
    async def turn(self, address: str, name: str) -> AsyncIterator[None]:
        """The wait comes before the check, one guess at a time. Hanging up early or connecting twice gains nothing."""
        async with self._turns.setdefault((address, name), asyncio.Lock()):
            await asyncio.sleep(self.delay(address, name))
            yield
