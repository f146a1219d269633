"""Runs a call for every interface: keeps its deadline, loads the page, and takes the part that was asked for."""

import asyncio
import logging
import time
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, Self

from outfetch.bookmarks import CHANGED, MAY_HAVE_CHANGED, Bookmarks, version_of
from outfetch.client.fetched_page import Fetched
from outfetch.client.response_headers import shown_headers
from outfetch.convert.detect_type import not_text
from outfetch.convert.document import Document, Format
from outfetch.errors import Code, FetchError, UsageError
from outfetch.excerpts.dispatch import FROM_FULL, document_to_search, take_excerpt
from outfetch.excerpts.excerpt import Excerpt, Query
from outfetch.excerpts.paging import Budget, window_end
from outfetch.http.backend import Backend
from outfetch.loader import BeforeHop, Loader
from outfetch.network.guarded_client import GuardedClient
from outfetch.page_cache import PageCache
from outfetch.proxy.router import Router
from outfetch.results import Page, Verdict
from outfetch.runtime.cache import Cache
from outfetch.runtime.deadline import Deadline
from outfetch.settings.schema import Settings
from outfetch.urls.url import Url, parse_url

if TYPE_CHECKING:
    import httpx2

    from outfetch.crawl.service import CrawlService
    from outfetch.prompt.ask import Model
    from outfetch.suggest.service import Suggester

_log = logging.getLogger(__name__)
_NOT_ASKED = "The model was not asked, since this is an error page."
_SHORTENED = "The end of this reply was left out, since the client would cut a longer one. Ask for less."


class Source(NamedTuple):
    """What a result was taken from, so that less of it can be taken with no new fetch."""

    target: Url
    query: Query
    fetched: Fetched
    notes: list[str]
    """The excerpt's own."""


class Result(NamedTuple):
    """A page, and what the tools need beside it."""

    page: Page
    format: Format = "markdown"
    """The format that the offsets belong to, which may not be the one that was asked for."""
    start: int | None = None
    """Where the content starts in the document, if it is one stretch of it."""
    copy: str = ""
    """The query's `copy`, if the page is kept for that read alone."""
    source: Source | None = None
    """None for a model's answer, and for the passages of many pages."""

    @property
    def is_cut(self) -> bool:
        """A whole section has a `next_start` too, but is not cut."""
        return self.page.truncated and self.page.next_start is not None


class Session:
    """What the library, the command, MCP and Harness all call. It keeps the page cache and the connections."""

    def __init__(self, settings: Settings, backend: Backend | None = None) -> None:
        self.settings = settings
        self._backend = backend
        self._cache = PageCache(settings.cache_seconds)
        self._bookmarks = Bookmarks(settings.cache_seconds)
        self._context_sizes: Cache[int] = Cache(settings.cache_seconds)
        self._opened: tuple[asyncio.AbstractEventLoop, Loader] | None = None
        self._crawl_service: CrawlService | None = None
        self._suggester: Suggester | None = None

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
            self._opened = (loop, Loader(self.settings, GuardedClient(self.settings, self._backend), self._cache))
            self._crawl_service = self._suggester = None
        return self._opened[1]

    @property
    def client(self) -> GuardedClient:
        return self.loader.client

    @property
    def router(self) -> Router:
        return self.client.router

    @property
    def crawl_service(self) -> "CrawlService":
        from outfetch.crawl.service import CrawlService

        loader = self.loader
        self._crawl_service = self._crawl_service or CrawlService(loader, self.settings)
        return self._crawl_service

    async def page(self, url: str, query: Query, *, model: "Model | None" = None) -> Page:
        """For a caller who takes only text unless they ask for an image, so that any other image is an error."""
        result = await self.result(url, query, model=model)
        if result.page.image and query.format != "image":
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
        deadline = Deadline()
        async with deadline.enforce(self.settings.timeout):
            if query.max_pages and query.format != "links":
                fetched, excerpt, quoted = await self.crawl_service.search(target, query, deadline)
                for each in quoted:
                    self._bookmark(Source(each.url, replace(query, max_pages=None), each, []), excerpt)
                result = Result(_page(url, target, fetched, excerpt), query.format)
                return await self._with_suggestions(result, target, fetched, query, deadline)
            main, query = await self._load(target, query, deadline)
            loaded = time.monotonic()
            if query.prompt and main.status >= 400:
                # A model would make an answer up.
                main, query = main._replace(notes=(*main.notes, _NOT_ASKED)), replace(query, prompt=None)
            fetched, excerpt, format = await self._excerpt(
                target, main, query, model if query.prompt else None, deadline
            )
        _log.debug(
            "%s: %s in %.1f ms, and its part taken in %.1f ms",
            target.origin,
            "found in the cache" if fetched.age else "loaded",
            (loaded - started) * 1000,
            (time.monotonic() - loaded) * 1000,
        )
        source = Source(target, replace(query, format=format), fetched, excerpt.notes)
        if format != query.format:
            self._bookmark(Source(target, query, main, []), replace(excerpt, start=None))
        self._bookmark(source, excerpt)
        notes = [*fetched.notes, *fetched.document.notes, *[FROM_FULL] * (format != query.format), *excerpt.notes]
        page = _page(url, target, fetched, replace(excerpt, notes=notes))
        copy = query.copy if fetched.response.no_store else ""
        is_answer = query.prompt and excerpt.start is None
        result = Result(page, format, excerpt.start, copy, None if is_answer else source)
        return await self._with_suggestions(result, target, fetched, query, deadline)

    async def cut(self, result: Result, max_chars: int, *, find: bool = True) -> Result:
        """The result as a smaller `max_chars` would have given it, from the same copy of the page.

        If not `find`, it is as if the query had none.
        """
        page, source = result.page, result.source
        if source is None:
            content = page.content[: window_end(page.content, 0, Budget(max_chars))]
            notes = list(dict.fromkeys([*page.notes, _SHORTENED]))
            return result._replace(page=replace(page, content=content, notes=notes))
        query, deadline = (
            replace(source.query, max_chars=max_chars, find=source.query.find if find else None),
            Deadline(),
        )
        async with deadline.enforce(self.settings.timeout):
            excerpt = await _take(source.target, source.fetched, query, deadline)
        source, earlier_notes = source._replace(query=query, notes=excerpt.notes), source.notes
        self._bookmark(source, excerpt)
        page = replace(
            page,
            content=excerpt.content,
            truncated=page.truncated or excerpt.truncated,
            next_start=excerpt.next_start,
            outline=excerpt.outline,
            notes=[*(note for note in page.notes if note not in earlier_notes), *excerpt.notes],
        )
        return result._replace(page=page, start=excerpt.start, source=source)

    async def check(self, url: str) -> Verdict:
        target, deadline = _parse(url), Deadline()
        async with deadline.enforce(self.settings.timeout):
            clearance, proxy = await self.client.check(target, deadline)
        return Verdict(
            url=str(clearance.url),
            route=clearance.route.value,
            assurance=clearance.assurance.value,
            proxy=str(proxy) if proxy else None,
            addresses=[str(address) for address in clearance.addresses],
            reasons=list(clearance.reasons),
        )

    def robots_check(self, url: Url, deadline: Deadline) -> BeforeHop | None:
        """The robots.txt check for a URL that the caller named, if `robots` is "always"."""
        return self.crawl_service.robots_check(url, deadline) if self.settings.robots == "always" else None

    async def _load(self, target: Url, query: Query, deadline: Deadline) -> tuple[Fetched, Query]:
        """The page, and the query with the way of rendering that its earlier parts had."""
        key = self.loader.key(target, query.format)
        bookmark = self._bookmarks.find(key, target.fragment, query) if query.start else None
        if bookmark:
            query = replace(query, render=query.render or bookmark.version.render)
        if bookmark and bookmark.fetched:
            fetched = bookmark.fetched
        elif query.max_pages:
            fetched = await self.crawl_service.site_map(target, query, deadline)
        else:
            fetched = await self.loader.load(target, query, deadline, before_hop=self.robots_check(target, deadline))
        if bookmark and fetched.status < 400 and (bookmark.is_in_doubt or not bookmark.version.is_of(fetched)):
            note = MAY_HAVE_CHANGED if bookmark.version.is_of(fetched) else CHANGED
            fetched = fetched._replace(notes=(note, *fetched.notes))
        return fetched, query

    def _bookmark(self, source: Source, excerpt: Excerpt) -> None:
        target, query, fetched, _ = source
        if query.format != "image":  # Its `start` counts pixels.
            version = version_of(fetched, query.render or self.settings.render, target.fragment)
            # Of later parts, only a fragment's may have to be converted again, from the whole page.
            kept = fetched if target.fragment else fetched.without_body()
            self._bookmarks.note(self.loader.key(target, query.format), query, kept, version, excerpt)

    async def _with_suggestions(
        self, result: Result, target: Url, fetched: Fetched, query: Query, deadline: Deadline
    ) -> Result:
        if fetched.status not in (404, 410) or not self.settings.suggest:
            return result
        from outfetch.suggest.service import Suggester

        self._suggester = self._suggester or Suggester(self.loader, self.crawl_service)
        findings = await self._suggester.suggest(target, fetched, deadline, fresh=query.fresh)
        return result._replace(page=findings.added_to(result.page))

    async def _excerpt(
        self, target: Url, fetched: Fetched, query: Query, model: "Model | None", deadline: Deadline
    ) -> tuple[Fetched, Excerpt, Format]:
        """The excerpt, with the page that it was taken from and that page's format."""
        main = fetched.document
        if main.image:
            return fetched, Excerpt("", False, 0), query.format
        full = fetched

        async def read_full() -> Document:
            nonlocal full
            full = await self.loader.in_full(target, fetched, deadline)
            return full.document

        document = main
        if fetched.response.body:  # A crawl and most bookmarks keep none.
            document = await document_to_search(main, query, target.fragment, read_full, deadline)
        if model:
            from outfetch.prompt import ask

            deadline.doing = "waiting for the model's answer"
            deadline.advice = "Ask again, use find instead, or raise the timeout setting."
            excerpt = await ask.answer(
                document, fetched.url.resource, query, model, target.fragment, self._context_sizes
            )
        else:
            excerpt = await _take(target, fetched._replace(document=document), query, deadline)
        if document is main:
            return fetched, excerpt, query.format
        return full._replace(age=fetched.age), excerpt, "full"

    def _model_client(self) -> "httpx2.AsyncClient":
        from outfetch.network.httpx_adapter import unguarded_client

        return unguarded_client(self.client)


async def _take(target: Url, fetched: Fetched, query: Query, deadline: Deadline) -> Excerpt:
    if query.max_pages:
        return await take_excerpt(fetched.document, query, "", deadline)
    # The caller knows which section they want, whatever the server would show.
    fragment = target.fragment or fetched.url.fragment
    return await take_excerpt(fetched.document, query, fragment, deadline, redirected=not target.fragment)


def _page(url: str, target: Url, fetched: Fetched, excerpt: Excerpt) -> Page:
    document, response = fetched.document, fetched.response
    return Page(
        url=url,
        final_url=str(fetched.url if fetched.url.fragment else fetched.url._replace(fragment=target.fragment)),
        status=fetched.status,
        content_type=document.content_type,
        title=document.title,
        content=excerpt.content,
        truncated=excerpt.truncated or document.cut or response.cut or response.incomplete,
        total_chars=excerpt.total_chars,
        next_start=excerpt.next_start,
        outline=excerpt.outline,
        route=response.clearance.route.value,
        assurance=response.assurance.value,
        notes=excerpt.notes,
        author=document.author,
        published=document.published,
        site=document.site,
        language=document.language,
        rendered=fetched.rendered,
        headers=shown_headers(response.head),
        age=fetched.age,
        image=document.image or None,
        next_page=document.next_page,
    )


def _parse(url: object) -> Url:
    if not isinstance(url, str):
        raise FetchError(Code.INVALID_URL, f"The URL must be text, not {type(url).__name__}. Pass str(url).")
    return parse_url(url)
