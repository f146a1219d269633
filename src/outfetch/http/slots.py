"""Bounds the requests that the whole process has under way, so that a burst of calls does not run out of files."""

import os
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

from outfetch.http.pool import Response
from outfetch.runtime import open_files
from outfetch.runtime.deadline import Deadline
from outfetch.workers.queue import Lane

T = TypeVar("T")


@cache
def _lane(files: int) -> Lane:
    # With its look-ups, a request may hold three sockets. Idle connections get an eighth, and all else the last eighth.
    return Lane(max(files // 4, 1))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_lane.cache_clear)


async def in_turn(send: Callable[[], Awaitable[tuple[T, Response]]], deadline: Deadline) -> tuple[T, Response]:
    """`send()`, once a slot is free. The response keeps the slot until it is closed. `send` must not wait for one."""
    lane = _lane(open_files.limit())
    if not lane.try_enter():
        deadline.doing = f"waiting behind {lane.slots} other requests, the most that the limit on open files allows"
        deadline.advice = "Make fewer calls at once, or have the user raise the limit, as with `ulimit -n 4096`."
        await lane.enter(0)
    try:
        sent = await send()
    except BaseException:
        lane.leave()
        raise
    sent[1].on_close = lane.leave
    return sent
