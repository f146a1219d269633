"""Concurrency for look-ups and dialling: background tasks, shared look-ups, and staggered races."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Iterable
from typing import Any, Generic, TypeVar

from outfetch.runtime.cache import Cache

T = TypeVar("T")
Start = Callable[[], Coroutine[Any, Any, T]]


class Background:
    """Tasks that may outlive the call that started them, but not their owner."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            task.exception()  # Whoever wanted it may have left; asyncio would then log it.

    async def aclose(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)


class Lookups(Generic[T]):
    """Caches look-ups, each for as long as its result says. Concurrent callers share one."""

    def __init__(self, background: Background) -> None:
        self._background = background
        self._kept: Cache[tuple[T, float]] = Cache(max_entries=2048)
        self._running: dict[Hashable, asyncio.Task[tuple[T, float]]] = {}

    async def get(self, key: Hashable, look_up: Start[tuple[T, float]]) -> T:
        """`look_up` returns the value, and the seconds for which it holds."""
        if kept := self._kept.get(key):
            return kept[0]
        if key not in self._running:
            self._running[key] = task = self._background.spawn(look_up())
            task.add_done_callback(lambda done: self._keep(key, done))
        # Shielded, so that one caller's deadline does not cancel the others.
        return (await asyncio.shield(self._running[key]))[0]

    def kept(self, key: Hashable) -> T | None:
        kept = self._kept.get(key)
        return kept[0] if kept else None

    def forget(self) -> None:
        self._kept.clear()
        self._running.clear()

    def _keep(self, key: Hashable, task: asyncio.Task[tuple[T, float]]) -> None:
        if self._running.get(key) is not task:
            return
        del self._running[key]
        if not task.cancelled() and not task.exception():
            self._kept.put(key, task.result(), seconds=task.result()[1])


async def race(
    attempts: Iterable[Start[T]],
    stagger: float | None,
    failure: type[Exception] | tuple[type[Exception], ...],
    discard: Callable[[T], None] = lambda _: None,
) -> T:
    """Start each attempt when the one before has failed or has had `stagger` seconds; return the first result.

    If all raise `failure`, the first attempt's is raised. Any other error ends the race. Late results are discarded.
    """
    waiting = list(attempts)
    if len(waiting) == 1:
        return await waiting[0]()
    started: list[asyncio.Task[T]] = []
    running: set[asyncio.Task[T]] = set()

    def clear_up(task: asyncio.Task[T]) -> None:
        if not task.cancelled() and not task.exception():
            discard(task.result())

    try:
        while waiting or running:
            if waiting:
                started.append(asyncio.create_task(waiting.pop(0)()))
                running.add(started[-1])
            done, running = await asyncio.wait(
                running, timeout=stagger if waiting else None, return_when=asyncio.FIRST_COMPLETED
            )
            for task in done:
                if not isinstance(task.exception(), failure):
                    started.remove(task)
                    return task.result()
        return started[0].result()
    finally:
        for task in started:
            task.cancel()
            task.add_done_callback(clear_up)
