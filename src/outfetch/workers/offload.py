"""Decides where computing runs, so that it cannot stall the event loop: inline, in a thread, or in a worker."""

import gc
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

from outfetch.runtime.deadline import Deadline
from outfetch.runtime.threads import in_thread

T = TypeVar("T")

# The most that is processed on the event loop. `python -m benchmarks.hostile` shows the worst that it can cost.
INLINE_BYTES = 10_000
_ONE_PAGE_THREAD_BYTES = 500_000
_one_page = ContextVar("the process reads one page", default=False)


def expect_one_page() -> None:
    """Say that this process reads one page and exits. Its exit stops a thread, so an ordinary page needs no worker."""
    _one_page.set(True)
    gc.set_threshold(100_000)  # Most of its objects are those of its imports, and all go at the exit.


async def offload(
    function: Callable[..., T],
    *arguments: object,
    size: int,
    inline: int | None = INLINE_BYTES,
    deadline: Deadline | None = None,
    subject: str = "page",
    module: str | None = None,
    memory: int | None = None,
) -> T:
    """`function(*arguments)`, on the event loop if `size`, the input's bytes or characters, is at most `inline`.

    With no `inline` it always runs in a worker, as native code that may crash must. The rest is as for `run_in_worker`.
    """
    if inline is not None:
        if size <= inline:
            return function(*arguments)
        if _one_page.get() and size <= _ONE_PAGE_THREAD_BYTES:
            return await in_thread(function, *arguments)
    from outfetch.workers.pool import run_in_worker  # A command that reads one page seldom needs the pool.

    return await run_in_worker(
        function, *arguments, size=size, deadline=deadline, subject=subject, module=module, memory=memory
    )
