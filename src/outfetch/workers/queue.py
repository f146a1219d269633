"""A lane: a number of slots, and a queue for them that favours small jobs. All threads and event loops share it."""

import asyncio
import heapq
import threading
from concurrent.futures import Future
from itertools import count
from time import monotonic

# A job queues as if it had come this much later for each byte, so small ones overtake and a large one cannot starve.
_SECONDS_PER_BYTE = 1e-5


class Lane:
    """A slot is free only while nobody waits: `leave` hands it straight to the first in the queue."""

    def __init__(self, slots: int) -> None:
        self.slots = self._free = slots
        self._queue: list[tuple[float, int, Future[None]]] = []
        self._arrivals = count()
        self._lock = threading.RLock()

    @property
    def has_waiters(self) -> bool:
        with self._lock:
            return any(not turn.cancelled() for *_, turn in self._queue)

    def try_enter(self) -> bool:
        with self._lock:
            if not self._free:
                return False
            self._free -= 1
            return True

    async def enter(self, size: int) -> None:
        with self._lock:
            if self.try_enter():
                return
            turn: Future[None] = Future()
            heapq.heappush(self._queue, (monotonic() + size * _SECONDS_PER_BYTE, next(self._arrivals), turn))
        try:
            await asyncio.wrap_future(turn)
        except BaseException:
            if not turn.cancel():  # The slot came at the same moment.
                self.leave()
            raise

    def leave(self) -> None:
        with self._lock:
            while self._queue:
                turn = heapq.heappop(self._queue)[-1]
                if turn.set_running_or_notify_cancel():
                    turn.set_result(None)
                    return
            self._free += 1
