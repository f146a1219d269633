"""Warm worker processes, for work whose cost a page controls. A deadline or a cancellation kills the worker.

Size hints at a job's cost but cannot predict it, so jobs are also sorted by how long they have run. There are three
lanes. A job starts in the small or the large one, by its size. If it is not soon done, it moves on to a later lane that
has room. If none has, and it has had its turn while others wait, it is stopped and queues for the next lane, where it
starts again. So slow jobs never keep the first lane, and every job must be safe to run twice.

A slow job keeps its priority, since a lower one yields to every other program too, and only root can raise it again.
Only where slow jobs would leave no core to small pages that are being read do the latest of them give way.

The pool belongs to the process, whatever event loops it runs. Workers start on demand and end when long idle.
"""

import asyncio
import logging
import math
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import Generic, TypeVar

from outfetch.errors import Code, FetchError
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.threads import in_thread, start_thread
from outfetch.workers.main import load
from outfetch.workers.process import Cause, Child, ChildError, has_interpreter
from outfetch.workers.queue import Lane

T = TypeVar("T")
log = logging.getLogger(__name__)

MEMORY_BYTES = 350 * 2**20
SMALL_BYTES = 300_000
# Nearly every real page is done sooner.
_QUICK_SECONDS = 0.25
# A longer job leaves its worker large, so that is not used again.
_REUSE_SECONDS = 1.0
_WATCH_SECONDS = 0.05
# A job's time is its processor time, or a busy machine would have every job stopped and begun again. One that only
# waits is charged this share of the time that passes.
_LEAST_SHARE = 0.1
_START_SECONDS = 60
_LONGEST_SECONDS = 3600


class _WorkerLane(Lane):
    def __init__(self, slots: int, turn_seconds: float) -> None:
        super().__init__(slots)
        self.turn_seconds = turn_seconds
        # The lane's own, so that a large page never takes the warm worker from under a small one.
        self.idle: deque[_Worker] = deque(maxlen=slots)

    def take_worker(self, memory: int) -> "_Worker":
        with suppress(IndexError):
            while memory == MEMORY_BYTES:
                if (worker := self.idle.pop()).is_alive:
                    return worker
        return _Worker(memory)


class _Worker(Child):
    def __init__(self, memory: int) -> None:
        super().__init__("outfetch-worker", memory)
        self.modules: set[str] = set()


_lanes: list[_WorkerLane] = []
_slow_at_full_priority: dict[_Worker, None] = {}
"""The oldest first."""


def reset() -> None:
    """Start afresh. Idle workers end now, and busy ones when their jobs do."""
    _lanes[:] = _WorkerLane(2, _QUICK_SECONDS), _WorkerLane(1, 2.0), _WorkerLane(2, math.inf)


reset()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=reset)  # A forked process must not speak to its parent's workers.


async def run_in_worker(
    function: Callable[..., T],
    *arguments: object,
    size: int,
    deadline: Deadline | None = None,
    subject: str = "page",
    module: str | None = None,
    memory: int | None = None,
) -> T:
    """Return `function(*arguments)`, which must be a module's own function with no side effects.

    `size` is the input's, in bytes or characters. `subject` names the input in errors. `module` is what the function
    will import, if it imports more than its own module; the time for that is not counted against the job.
    A job that needs more `memory` gets a worker of its own, in the last lane.
    """
    if not has_interpreter():
        return await in_thread(function, *arguments)
    memory = memory or MEMORY_BYTES
    with _explained(subject, memory):
        return await _Job(
            function, arguments, size, deadline or Deadline(), module or function.__module__, memory
        ).run()


def call_in_worker(
    function: Callable[..., T], *arguments: object, seconds: float, subject: str, memory: int = MEMORY_BYTES
) -> T:
    """As `run_in_worker`, but blocking. It does not queue: the caller's own threads bound how many run."""
    lane = _lanes[1]
    with _explained(subject, memory):
        worker = lane.take_worker(memory)
        try:
            return worker.call(function, *arguments, seconds=seconds)
        except KeyboardInterrupt:
            worker.close()
            raise
        finally:
            if memory == MEMORY_BYTES:
                lane.idle.append(worker)
            else:
                worker.close()


class _Displaced(Exception):
    """The job has had its turn, and must make room."""


class _Job(Generic[T]):
    last_small = -math.inf
    """When the latest small job came."""

    def __init__(
        self,
        function: Callable[..., T],
        arguments: tuple[object, ...],
        size: int,
        deadline: Deadline,
        module: str,
        memory: int,
    ) -> None:
        self._function, self._arguments = function, arguments
        self._size = size
        self._deadline = deadline
        self._module, self._memory = module, memory
        # The lane that it is in or waits for, then those that it may move on to.
        self._lanes = _lanes[-1 if memory > MEMORY_BYTES else 0 if size <= SMALL_BYTES else 1 :]
        self._may_retry = True
        if size <= SMALL_BYTES:
            _Job.last_small = monotonic()

    async def run(self) -> T:
        while True:
            await self._wait_for_slot()
            try:
                return await self._attempt()
            except _Displaced:
                log.debug("%s had its turn, and queues for a slower lane", self._function.__name__)
            except ChildError as error:
                # A worker that dies at once was perhaps killed from outside, so the job gets one more.
                if error.cause is not Cause.DIED or not self._may_retry:
                    raise
                self._may_retry = False
                continue
            finally:
                self._lanes[0].leave()
            del self._lanes[0]

    async def _wait_for_slot(self) -> None:
        deadline = self._deadline
        before = deadline.doing, deadline.advice
        deadline.doing = "waiting in the queue for a worker, behind other heavy documents"
        deadline.advice = "Try again, or fetch fewer large documents at once."
        await self._lanes[0].enter(self._size)
        deadline.doing, deadline.advice = before

    async def _attempt(self) -> T:
        home = self._lanes[0]
        worker = home.take_worker(self._memory)
        reply, reusable = None, False
        try:
            if self._module not in worker.modules:
                await start_thread(lambda: worker.call(load, self._module, seconds=_START_SECONDS))
                worker.modules.add(self._module)
            # The child's own limit matters only if this process hangs or is stopped.
            seconds = min(max(self._deadline.seconds_left, 0) + 1, _LONGEST_SECONDS)
            reply = start_thread(lambda: worker.call(self._function, *self._arguments, seconds=seconds))
            reusable = await self._supervise(reply, worker) <= _REUSE_SECONDS
            return reply.result()
        finally:
            _slow_at_full_priority.pop(worker, None)
            if reusable and self._memory == MEMORY_BYTES and not worker.gives_way:
                home.idle.append(worker)
            else:
                worker.kill()
            if reply:
                reply.cancel()

    async def _supervise(self, reply: asyncio.Future[T], worker: _Worker) -> float:
        """Wait for the reply, and move the job on as it proves slow. Returns about how long it ran."""
        started, seconds = monotonic(), 0.0
        while not (await asyncio.wait([reply], timeout=_WATCH_SECONDS if seconds else _QUICK_SECONDS))[0]:
            waited, cpu = monotonic() - started, worker.call_cpu_seconds
            seconds = waited if cpu is None else max(cpu, waited * _LEAST_SHARE)
            self._may_retry = False
            _give_way_if_crowded(worker, small_came=_Job.last_small > started)
            lane, *later = self._lanes
            if roomy := next((each for each in reversed(later) if each.try_enter()), None):
                lane.leave()
                del self._lanes[: self._lanes.index(roomy)]
            elif seconds >= lane.turn_seconds and lane.has_waiters:
                raise _Displaced
        return seconds


def _give_way_if_crowded(worker: _Worker, *, small_came: bool) -> None:
    if worker.gives_way:
        return
    _slow_at_full_priority.setdefault(worker)
    cores = os.cpu_count() or 1
    if sys.platform == "linux":
        cores = len(os.sched_getaffinity(0))
    if small_came and worker not in list(_slow_at_full_priority)[: max(cores - 1, 1)]:
        del _slow_at_full_priority[worker]
        worker.give_way()


@contextmanager
def _explained(subject: str, memory: int) -> Iterator[None]:
    try:
        yield
    except ChildError as error:
        if error.cause is Cause.NOT_STARTED:
            message = f"The {subject} is read in a separate Python process, which could not be started: {error.detail}."
            raise FetchError(Code.PROVIDER_ERROR, message) from None
        if error.cause is Cause.TIMED_OUT:
            message = f"The {subject} took too long to read, and its reader was stopped. Look for another copy."
            raise FetchError(Code.TIMEOUT, message) from None
        died = f"ran out of memory (the limit is {memory >> 20} MB), crashed or was killed"
        message = f"The {subject} could not be read: its reader {'failed' if error.cause is Cause.BUG else died}. "
        message += "Save it with `outfetch URL -o FILE`, and open it with another tool."
        raise FetchError(Code.UNSUPPORTED_CONTENT_TYPE, message) from error
