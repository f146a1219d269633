"""Runs computing where it cannot stall the event loop."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

# The most that is processed on the event loop. `python -m benchmarks.hostile` shows the worst that it can cost.
INLINE_BYTES = 10_000


async def offload(function: Callable[..., T], *arguments: object, size: int) -> T:
    """`function(*arguments)`, in a worker unless `size`, the input's bytes or characters, is small."""
    if size <= INLINE_BYTES:
        return function(*arguments)
    from outfetch.workers.pool import run_in_worker  # A command that reads one page never needs the pool.

    return await run_in_worker(function, *arguments, size=size)
