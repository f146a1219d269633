"""Runs many URLs at once, and reports each in input order."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from typing import TypeVar

from outfetch.cli import terminal
from outfetch.errors import FetchError
from outfetch.results import Page, Verdict
from outfetch.urls.url import without_credentials

Result = TypeVar("Result", Page, Verdict)

AT_ONCE = 8
# Results wait for their turn in memory, so one slow URL lets only this many later ones run.
MOST_WAITING = 128


async def run_batch(
    urls: Sequence[str], work: Callable[[str], Awaitable[Result]], show: Callable[[Result], None], *, as_json: bool
) -> int:
    """Returns the highest of the URLs' exit statuses."""
    slots = asyncio.Semaphore(AT_ONCE)
    line, done = terminal.StatusLine(), 0
    tasks: dict[int, asyncio.Task[Result | FetchError]] = {}

    def show_progress() -> None:
        line.show(f"{done} of {len(urls)} done")

    async def one(url: str) -> Result | FetchError:
        nonlocal done
        async with slots:
            try:
                return await work(url)
            except FetchError as error:
                return error
            finally:
                done += 1
                show_progress()

    status = 0
    try:
        for index, url in enumerate(urls):
            for ahead in range(index + len(tasks), min(index + MOST_WAITING, len(urls))):
                tasks[ahead] = asyncio.create_task(one(urls[ahead]))
            show_progress()
            outcome = await tasks.pop(index)
            line.close()
            if isinstance(outcome, FetchError):
                status = max(status, terminal.exit_status(outcome))
                show_failure(url, outcome, as_json=as_json, named=len(urls) > 1)
            elif as_json:
                terminal.show_json({name: value for name, value in asdict(outcome).items() if name != "image"})
            else:
                show(outcome)
    finally:
        for task in tasks.values():
            task.cancel()
        await asyncio.gather(*tasks.values(), return_exceptions=True)
        line.close()
    return status


def show_failure(url: str, error: FetchError, *, as_json: bool, named: bool) -> None:
    url = without_credentials(url)
    if as_json:
        terminal.show_json({"url": url, "error": {"code": error.code, "message": error.message}})
    else:
        terminal.warn((f"{url[:200]}: " if named else "") + f"{error.code}: {error.message}")
