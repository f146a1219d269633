"""Blocking calls, off the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Runs a blocking call in a thread. Unlike with asyncio.to_thread, a hung call does not block the exit."""
    return await start_thread(function, *arguments)


def start_thread(function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
    """Start the call now. Cancelling the future abandons its result."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)
