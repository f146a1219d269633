"""Time limits that count only the time in which this process was awake, and so able to hear a reply.

The guard falls back to a weaker check when a server is silent. If a busy event loop, a stopped process or a sleeping
machine counted as the server's silence, load could weaken the guard. A call's own deadline is in real time, so a stall
that never ends fails the call.
"""

import asyncio
import contextlib
import time
from typing import Any, TypeVar

from outfetch.runtime.tasks import Start

T = TypeVar("T")

_TICK_SECONDS = 0.05
# After a stall this long, the other side may have given up on us.
_LONG_STALL_SECONDS = 0.5


class _Limit:
    """`asyncio.timeout` that counts only the ticks that came on time."""

    def __init__(self, seconds: float) -> None:
        self.stalled = False
        self._left = seconds
        self._timeout = asyncio.timeout(None)

    async def run(self, work: Start[T]) -> T:
        async with self._timeout:
            self._schedule()
            try:
                return await work()
            finally:
                self._timer.cancel()

    def _schedule(self) -> None:
        # Both clocks, since the monotonic one stops while the machine sleeps.
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick, time.monotonic(), time.time())

    def _tick(self, monotonic: float, wall: float) -> None:
        took = max(time.monotonic() - monotonic, time.time() - wall)
        self.stalled |= took > _LONG_STALL_SECONDS
        if took < 2 * _TICK_SECONDS:
            self._left -= took
        if self._left > 0:
            self._schedule()
        else:
            self._timeout.reschedule(0)


async def awake_timeout(seconds: float, work: Start[T]) -> T:
    """Await `work()`, or raise TimeoutError after `seconds` awake. If it fails after a stall, start it again."""
    while True:
        limit = _Limit(seconds)
        try:
            return await limit.run(work)
        except Exception:
            if not limit.stalled:
                raise


async def awake_wait(seconds: float, *tasks: asyncio.Task[Any]) -> None:
    """Wait until all the tasks are done, or for `seconds` awake. The tasks run on."""
    with contextlib.suppress(TimeoutError):
        await _Limit(seconds).run(lambda: asyncio.wait(tasks))
