"""Gets one URL's document: from the page cache, from a site's open endpoint, as served, or from the browser."""

import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from outfetch.browser.errors import no_screenshot
from outfetch.client.fetched_page import Fetched, read_response
from outfetch.client.redirects import RedirectFollower
from outfetch.client.response_headers import refresh_target
from outfetch.convert.document import FORMATS, Document, Format
from outfetch.convert.picture import check_drawable
from outfetch.convert.registry import HTML, HTML_TYPES
from outfetch.convert.run import read_async
from outfetch.convert.scope import named_page
from outfetch.errors import UsageError
from outfetch.excerpts.excerpt import Query
from outfetch.network.guarded_client import GuardedClient
from outfetch.page_cache import PageCache, PageKey
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.shared_work import SharedWork
from outfetch.runtime.tasks import Start
from outfetch.settings.schema import Settings
from outfetch.sites.api import Api
from outfetch.sites.table import route_for
from outfetch.urls.code_hosts import document_address
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.browser.renderer import Renderer

BeforeHop = Callable[[Url], Awaitable[None]]

_ACCEPT_MARKDOWN = "text/markdown, text/html;q=0.9, application/xhtml+xml;q=0.9, */*;q=0.8"
_ACCEPT_HTML = "text/html, application/xhtml+xml, */*;q=0.8"
_RENDER_IS_OFF = (
    'it needs a browser, and the setting render is off. A program can pass render=True; a user can set render = "auto".'
)


class Loader:
    """Fetches and converts pages. It belongs to one event loop, as its client does. The cache may outlive both."""

    def __init__(self, settings: Settings, client: GuardedClient, cache: PageCache) -> None:
        self.settings = settings
        self.client = client
        self._cache = cache
        self._renderer: Renderer | None = None
        self._downloads: SharedWork[tuple[Fetched, Query]] = SharedWork()
        self._conversions: SharedWork[Fetched] = SharedWork()

    async def aclose(self) -> None:
        try:
            if self._renderer:
                await self._renderer.aclose()
        finally:
            await self.client.aclose()

    def follower(
        self,
        deadline: Deadline,
        *,
        initiator: Url | None = None,
        before_hop: BeforeHop | None = None,
        rewritten: bool = False,
    ) -> RedirectFollower:
        return RedirectFollower(
            self.client, self.settings, deadline, initiator=initiator, before_hop=before_hop, rewritten=rewritten
        )

    async def load(
        self,
        url: Url,
        query: Query,
        deadline: Deadline,
        *,
        initiator: Url | None = None,
        before_hop: BeforeHop | None = None,
    ) -> Fetched:
        """The document at `url`, in `query.format`. `initiator` and `before_hop` are as for a RedirectFollower."""
        mode = query.render or self.settings.render
        key = self.key(url, query.format, initiator)
        rendering = key._replace(route=url.fragment)
        if query.fresh:
            for format in FORMATS:
                self._cache.drop(key._replace(format=format))
                self._cache.drop(rendering._replace(format=format))
        if mode == "always" and (kept := self._cache.get(rendering)):
            return kept
        static = self._cache.get(key)
        if static is None or not _serves(static, url, mode):
            fetch = partial(
                self._fetch, url, query.format, deadline, initiator, before_hop, html_first=mode == "always"
            )
            # A crawl paces and redirects each of its own requests.
            static = await (fetch() if initiator else self._fetch_once(url, query, mode, fetch, deadline))
            self._cache.put(key, static)
        if query.format == "image":
            return await self._picture(static, url, query.start, mode, deadline)
        if not _wants_browser(static, mode):
            return static
        if static.age and (kept := self._cache.get(rendering)):
            return kept
        render = partial(self._render, static, url, rendering, deadline)
        return await self._conversions.run((id(static.document), rendering), render, deadline)

    async def in_full(self, url: Url, fetched: Fetched, deadline: Deadline) -> Fetched:
        """The same body in the format `full`, which then serves the calls that name that format."""
        key = self.key(url, "full")._replace(route=url.fragment if fetched.rendered else None)
        kept = self._cache.get(key)
        if kept and kept.response.time == fetched.response.time:
            return kept

        async def convert() -> Fetched:
            deadline.doing, deadline.advice = f"converting the page from {fetched.url.authority}", ""
            body, content_type = fetched.response.body, fetched.response.content_type
            document = await read_async(body, content_type, fetched.url.resource, format="full", deadline=deadline)
            self._cache.put(key, full := fetched._replace(document=document))
            return full

        return await self._conversions.run((id(fetched.document), key), convert, deadline)

    def key(self, url: Url, format: Format, initiator: Url | None = None) -> PageKey:
        foreign = initiator is not None and initiator.origin != url.origin
        privileged = bool(self.settings.allow_hosts or self.settings.secret_headers)
        return PageKey(document_address(url), url.has_credentials, format, foreign and privileged)

    async def _fetch_once(
        self, url: Url, query: Query, mode: str, fetch: Start[Fetched], deadline: Deadline
    ) -> Fetched:
        """`fetch`, unless another call is already getting a copy that this one may use."""

        async def labelled() -> tuple[Fetched, Query]:
            return await fetch(), query

        key = (self.key(url, query.format), mode == "always", query.fresh)
        fetched, asked = await self._downloads.run(key, labelled, deadline)
        is_another_clients = fetched.response.no_store and asked.copy != query.copy
        if asked is not query and (is_another_clients or _lacks_page(fetched.document, named_page(url.fragment))):
            return await fetch()
        return fetched

    async def _render(self, static: Fetched, url: Url, key: PageKey, deadline: Deadline) -> Fetched:
        fetched, rendered = await self._browser().render(static, url, key.format, deadline)
        if rendered:
            fetched = fetched._replace(response=fetched.response._replace(time=time.time()), rendered=True, age=0.0)
            self._cache.put(key, fetched)
        else:
            self._cache.drop(key)
        return fetched

    async def _fetch(
        self,
        url: Url,
        format: Format,
        deadline: Deadline,
        initiator: Url | None,
        before_hop: BeforeHop | None,
        *,
        html_first: bool,
    ) -> Fetched:
        follower = self.follower(deadline, initiator=initiator, before_hop=before_hop)
        read_page = partial(
            self._read,
            follower,
            url._replace(fragment=""),
            format,
            deadline,
            html_first=html_first,
            first_page=named_page(url.fragment),
        )
        # A crawl follows the links of the page itself.
        if format in ("markdown", "text") and initiator is None and (route := route_for(url, rendering=html_first)):
            await self.client.check(url, deadline)
            return await route.read(Api(self.client, self.settings, url, format, deadline, before_hop), read_page)
        return await read_page()

    async def _read(
        self,
        follower: RedirectFollower,
        url: Url,
        format: Format,
        deadline: Deadline,
        *,
        html_first: bool = False,
        first_page: int = 1,
    ) -> Fetched:
        """Get and convert the page, and then the next if it only refreshes to that."""
        # A site's Markdown version of a page may omit content, so it is not asked for where the whole page is wanted.
        accept = _ACCEPT_HTML if html_first or format not in ("markdown", "text") else _ACCEPT_MARKDOWN
        while True:
            response = await follower.get(url, accept)
            with follower.naming_source():
                fetched = await read_response(response, format, self.settings, follower.named, deadline, first_page)
            if not (target := refresh_target(response.head, response.url, fetched.document)):
                return fetched
            url = follower.refresh_to(target)

    async def _picture(self, static: Fetched, url: Url, start: int, mode: str, deadline: Deadline) -> Fetched:
        """The format `image`: an image as it is, a screenshot, or a PDF's page. An error that is none stays text."""
        response = static.response
        if response.reader is HTML and response.body:
            if mode == "off":
                raise no_screenshot(_RENDER_IS_OFF, static.status)
            return await self._browser().screenshot(static, url, start, deadline)
        if static.document.image or static.status >= 400:
            return static
        check_drawable(response.reader if response.body else None)
        if start:
            raise UsageError("A PDF is drawn one page at a time. Leave out start, and name the page, as in #page=3.")
        deadline.doing, deadline.advice = f"drawing the PDF from {static.url.authority}", ""
        page = f"{static.url.resource}#{url.fragment or static.url.fragment}"
        drawn = await read_async(response.body, None, page, format="image", deadline=deadline, reader=response.reader)
        return static._replace(document=drawn)

    def _browser(self) -> "Renderer":
        if self._renderer is None:
            from outfetch.browser.renderer import Renderer

            self._renderer = Renderer(self.client, self.settings)
        return self._renderer


def _serves(kept: Fetched, url: Url, mode: str) -> bool:
    """A browser needs the HTML, which a site's Markdown version of the page does not give."""
    lacks_html = mode == "always" and kept.document.content_type == "text/markdown"
    return not (lacks_html or _lacks_page(kept.document, named_page(url.fragment)))


def _lacks_page(document: Document, number: int) -> bool:
    """Whether it is a PDF whose reading stopped short of that page."""
    is_cut = document.cut and document.content_type == "application/pdf"
    return is_cut and f"page={number}" not in document.anchors


def _wants_browser(static: Fetched, mode: str) -> bool:
    if mode == "always":
        return static.document.content_type in HTML_TYPES
    # Static hosts serve an app's routes as 404. Any other error page with a script may be a bot challenge.
    return mode == "auto" and static.document.needs_script and (static.status < 400 or static.status == 404)
