"""Lets calls that need the same thing at the same time wait for one task."""

import asyncio
import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from outfetch.errors import FetchError
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.tasks import Start

T = TypeVar("T")


@dataclass(slots=True)
class _Job(Generic[T]):
    task: asyncio.Task[T]
    deadline: Deadline
    """That of the call that started it."""
    first_ends: float
    waiting_until: list[float] = field(default_factory=list)
    """The deadline of each call that waits for it."""


class SharedWork(Generic[T]):
    """Runs one task for each key, for as long as any call waits for it."""

    def __init__(self) -> None:
        self._jobs: dict[Hashable, _Job[T]] = {}

    async def run(self, key: Hashable, start: Start[T], deadline: Deadline) -> T:
        """The result of `start`, which keeps to `deadline`, or of the same work that another call has started."""
        while True:
            job = self._jobs.get(key)
            if job is None or job.task.done():
                job = self._jobs[key] = _Job(asyncio.create_task(start()), deadline, deadline.ends)
            try:
                return await self._wait(key, job, deadline)
            except FetchError:
                # The work may have failed for want of time that this call still has.
                if job.deadline is deadline or time.monotonic() < job.first_ends:
                    raise

    async def _wait(self, key: Hashable, job: _Job[T], deadline: Deadline) -> T:
        job.waiting_until.append(ends := deadline.ends)
        try:
            return await asyncio.shield(job.task)
        finally:
            job.waiting_until.remove(ends)
            deadline.doing, deadline.advice = job.deadline.doing, job.deadline.advice
            if not job.waiting_until:
                if self._jobs.get(key) is job:
                    del self._jobs[key]
                if job.task.cancel():
                    await asyncio.wait([job.task])
            elif job.deadline is deadline and not job.task.done():
                deadline.ends = min(job.waiting_until)  # Its starter has left, so it runs on the others' time.
