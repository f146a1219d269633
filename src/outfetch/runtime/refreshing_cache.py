"""Caches one value that is costly to get and changes now and then, and reloads it in the background."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")


class Refreshing(Generic[T]):
    """One cached value. After `seconds` it is reloaded in the background; after twice that, callers wait."""

    def __init__(self, load: Callable[[], Awaitable[T]], seconds: float) -> None:
        self._load = load
        self._seconds = seconds
        self._loaded: tuple[float, T] | None = None
        self._attempted_at = 0.0
        self._task: asyncio.Task[T] | None = None

    async def get(self) -> T:
        now = monotonic()
        if self._loaded and now - self._loaded[0] < 2 * self._seconds:
            if now - self._attempted_at >= self._seconds:
                self._renewal()
            return self._loaded[1]
        # Shielded, as other callers wait for the same load.
        return await asyncio.shield(self._renewal())

    def _renewal(self) -> asyncio.Task[T]:
        if self._task is None or self._task.done():
            self._attempted_at = monotonic()
            self._task = asyncio.create_task(self._renew())
            # A background failure is met again by the first caller to find the value too old.
            self._task.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._task

    async def _renew(self) -> T:
        value = await self._load()
        self._loaded = monotonic(), value
        return value

    async def aclose(self) -> None:
        if self._task and self._task.cancel():
            await asyncio.wait([self._task])
