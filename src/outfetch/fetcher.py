"""The library's interface: `fetch` for one page, and `Fetcher` for many."""

import asyncio
import threading
from functools import cache
from typing import Literal, Self

from outfetch.convert.document import Format
from outfetch.excerpts.excerpt import Query
from outfetch.results import Page, Verdict
from outfetch.runtime import open_files
from outfetch.session import Session
from outfetch.settings.schema import Settings, parse_setting

Render = bool | Literal["auto", "always", "off"]


class Fetcher:
    """Fetches pages, sharing connections, look-ups and a page cache between calls. Takes settings as keywords."""

    def __init__(self, **settings: object) -> None:
        with open_files.naming_shortage():
            self._session = Session(Settings.load(settings))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        """Close the connections, and the browser if one was started."""
        await self._session.aclose()

    async def fetch(
        self,
        url: str,
        format: Format = "markdown",
        start: int = 0,
        max_chars: int | None = None,
        find: str | None = None,
        prompt: str | None = None,
        *,
        render: Render | None = None,
        fresh: bool = False,
        max_pages: int | None = None,
    ) -> Page:
        """Fetch one page. Any HTTP status is a page; a failure raises FetchError, and a bad argument UsageError.

        Args:
            url: An http or https URL. A #fragment gives that section.
            format: `markdown` (the main content), `full`, `text`, `raw`, `links`, or `image`, which fills `Page.image`.
                A screenshot needs `render`.
            start: The offset to read from, in characters.
            max_chars: The most characters to return.
            find: Words to look for. Only the passages that best match are returned.
            prompt: A request for the configured model. Only its answer is returned.
            render: True reads the page in a browser, and False never does. None leaves it to the setting.
            fresh: Skip the page cache, and replace its entry.
            max_pages: With `find` or `links`, look through up to this many pages under the URL.
        """
        mode = None if render is None else parse_setting("render", render)
        query = Query(format, start, max_chars, find, prompt, render=mode, fresh=fresh, max_pages=max_pages)
        return await self._session.page(url, query)

    async def check(self, url: str) -> Verdict:
        """Judge a URL without connecting to it. Raises as `fetch` would."""
        return await self._session.check(url)


def fetch(
    url: str,
    format: Format = "markdown",
    start: int = 0,
    max_chars: int | None = None,
    find: str | None = None,
    prompt: str | None = None,
    *,
    render: Render | None = None,
    fresh: bool = False,
    max_pages: int | None = None,
    **settings: object,
) -> Page:
    """Fetch one page, blocking. Takes the arguments of `Fetcher.fetch`, and settings as keywords."""

    async def once() -> Page:
        async with Fetcher(**settings) as fetcher:
            return await fetcher.fetch(
                url, format, start, max_chars, find, prompt, render=render, fresh=fresh, max_pages=max_pages
            )

    # Each call has an event loop, which takes three files before the first socket.
    with _event_loops(open_files.limit() // 8), open_files.naming_shortage():
        if not _in_event_loop():
            return asyncio.run(once())
        # A notebook, say: its loop cannot be entered twice.
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, once()).result()


@cache
def _event_loops(most: int) -> threading.Semaphore:
    return threading.Semaphore(most)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
