"""Runs a call for every interface: keeps its deadline, loads the page, and takes the part that was asked for."""

import asyncio
import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self

from outfetch.client.fetched_page import Fetched
from outfetch.convert.detect_type import not_text
from outfetch.convert.document import Document, Format
from outfetch.errors import Code, FetchError, UsageError
from outfetch.excerpts.dispatch import FROM_FULL, part_of, source_of
from outfetch.excerpts.excerpt import Query, View
from outfetch.http.backend import Backend
from outfetch.loader import BeforeHop, Loader, PageCache
from outfetch.network.guarded_client import Gate
from outfetch.proxy.router import Router
from outfetch.results import Page, Verdict
from outfetch.runtime.deadline import Progress
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_url

if TYPE_CHECKING:
    import httpx2

    from outfetch.crawl.service import Sites
    from outfetch.prompt.ask import Model

_log = logging.getLogger(__name__)


class Result(NamedTuple):
    """A page, and what the tools need beside it."""

    page: Page
    format: Format = "markdown"
    """The format that the offsets belong to, which may not be the one that was asked for."""
    start: int | None = None
    """Where the content starts in the document, if it is one stretch of it."""
    image: bytes = b""
    copy: str = ""
    """The query's `copy`, if the page is kept for that read alone."""


class Session:
    def __init__(self, settings: Settings, backend: Backend | None = None) -> None:
        self.settings = settings
        self._backend = backend
        self._cache = PageCache(settings.cache_seconds)
        self._opened: tuple[asyncio.AbstractEventLoop, Loader] | None = None
        self._sites: Sites | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        opened, self._opened = self._opened, None
        if opened and opened[0] is asyncio.get_running_loop():
            await opened[1].aclose()

    @property
    def loader(self) -> Loader:
        # Connections belong to one event loop, and a program may call asyncio.run many times.
        loop = asyncio.get_running_loop()
        if self._opened is None or self._opened[0] is not loop:
            self._opened = (loop, Loader(self.settings, Gate(self.settings, self._backend), self._cache))
            self._sites = None
        return self._opened[1]

    @property
    def gate(self) -> Gate:
        return self.loader.gate

    @property
    def router(self) -> Router:
        return self.gate.router

    @property
    def sites(self) -> "Sites":
        from outfetch.crawl.service import Sites

        loader = self.loader
        self._sites = self._sites or Sites(loader, self.settings)
        return self._sites

    async def page(self, url: str, query: Query, *, model: "Model | None" = None) -> Page:
        """For a caller who takes only text, so that an image is an error."""
        result = await self.result(url, query, model=model)
        if result.image:
            raise not_text(result.page.content_type)
        return result.page

    async def result(self, url: str, query: Query, *, model: "Model | None" = None) -> Result:
        """`model` answers a prompt in place of the one in the settings."""
        target, started = _parse(url), time.monotonic()
        if query.max_chars is None and self.settings.max_chars is not None:
            query = replace(query, max_chars=self.settings.max_chars)
        if query.max_pages and (query.prompt or not (query.find or query.format == "links")):
            raise UsageError('max_pages goes with find, to search the pages, or format "links", and not with prompt.')
        if query.prompt:
            from outfetch.prompt import ask

            model = model or ask.configured_model(self.settings, self._model_client)
        progress = Progress()
        async with progress.deadline(self.settings.timeout):
            if query.max_pages:
                fetched, seen = await self.sites.answer(target, query, progress)
                copy = query.copy if fetched.no_store and query.format == "links" else ""
                return Result(_page(url, target, fetched, seen), query.format, seen.start, copy=copy)
            fetched = await self.loader.load(target, query, progress, before_hop=self.robots_check(target, progress))
            loaded = time.monotonic()
            fetched, seen, format = await self._seen(target, fetched, query, model if query.prompt else None, progress)
        _log.debug(
            "%s: %s in %.1f ms, and its part taken in %.1f ms",
            target.origin,
            "found in the cache" if fetched.age else "loaded",
            (loaded - started) * 1000,
            (time.monotonic() - loaded) * 1000,
        )
        seen = replace(seen, notes=[*fetched.notes, *fetched.document.notes, *seen.notes])
        copy = query.copy if fetched.no_store else ""
        return Result(_page(url, target, fetched, seen), format, seen.start, fetched.document.image, copy)

    async def check(self, url: str) -> Verdict:
        target, progress = _parse(url), Progress()
        async with progress.deadline(self.settings.timeout):
            clearance, proxy = await self.gate.check(target, progress)
        return Verdict(
            url=str(clearance.url),
            route=clearance.route.value,
            assurance=clearance.assurance.value,
            proxy=str(proxy) if proxy else None,
            addresses=[str(address) for address in clearance.addresses],
            reasons=list(clearance.reasons),
        )

    def robots_check(self, url: Url, progress: Progress) -> BeforeHop | None:
        """What holds a URL that the caller named to robots.txt, if the settings ask for that."""
        return self.sites.robots_check(url, progress) if self.settings.robots == "always" else None

    async def _seen(
        self, target: Url, fetched: Fetched, query: Query, model: "Model | None", progress: Progress
    ) -> tuple[Fetched, View, Format]:
        """The view, with the reading that it was taken from and that reading's format."""
        main = fetched.document
        if main.image:
            return fetched, View("", False, 0), query.format
        full = fetched

        async def read_full() -> Document:
            nonlocal full
            full = await self.loader.in_full(target, fetched, query.copy, progress)
            return full.document

        document = await source_of(main, query, target.fragment, read_full, progress)
        if model:
            from outfetch.prompt import ask

            progress.doing = "waiting for the model's answer"
            progress.advice = "Ask again, use find instead, or raise the timeout setting."
            seen = await ask.answer(document, fetched.url.resource, query, model, target.fragment)
        else:
            # The caller knows which section they want, whatever the server would show.
            fragment = target.fragment or fetched.url.fragment
            seen = await part_of(document, query, fragment, progress, redirected=not target.fragment)
        if document is main:
            return fetched, seen, query.format
        return full._replace(age=fetched.age), replace(seen, notes=[FROM_FULL, *seen.notes]), "full"

    def _model_client(self) -> "httpx2.AsyncClient":
        from outfetch.network.httpx_adapter import trusted_client

        return trusted_client(self.gate)


def _page(url: str, target: Url, fetched: Fetched, seen: View) -> Page:
    document = fetched.document
    return Page(
        url=url,
        final_url=str(fetched.url if fetched.url.fragment else fetched.url._replace(fragment=target.fragment)),
        status=fetched.status,
        content_type=document.content_type,
        title=document.title,
        content=seen.content,
        truncated=seen.truncated or fetched.body_cut or fetched.incomplete,
        total_chars=seen.total_chars,
        next_start=seen.next_start,
        outline=seen.outline,
        route=fetched.route.value,
        assurance=fetched.assurance.value,
        notes=seen.notes,
        author=document.author,
        published=document.published,
        site=document.site,
        language=document.language,
        rendered=fetched.rendered,
        age=fetched.age,
    )


def _parse(url: object) -> Url:
    if not isinstance(url, str):
        raise FetchError(Code.INVALID_URL, f"The URL must be text, not {type(url).__name__}. Pass str(url).")
    return parse_url(url)
