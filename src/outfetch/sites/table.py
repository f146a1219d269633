"""The table of pages that have an open endpoint, and the order in which the endpoint and the page are tried.

A new site is a module of this package, with an async function `read(api, found)`, and a row here.
"""

import logging
import re
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.errors import FetchError
from outfetch.sites.api import Api
from outfetch.urls.code_hosts import raw_form
from outfetch.urls.url import Url

log = logging.getLogger(__name__)


class Site(NamedTuple):
    pattern: str
    """For a page's host, without www, and its path, without a last slash. The module gets its named groups."""
    instead: str = ""
    """The module that is tried before the page."""
    after: str = ""
    """The module that is tried once the page has been read, and finds it in `api.served`."""


_REPOSITORY = r"github\.com/(?P<repository>[\w.-]+/[\w.-]+)"
_NUMBER = "[0-9]{1,12}"
_STACK_EXCHANGE = (
    r"(?:[a-z]+\.)*(?:(?:stackoverflow|serverfault|superuser|askubuntu|stackapps)\.com|mathoverflow\.net)"
    r"|(?:[a-z0-9]+\.)+stackexchange\.com"
)
SITES = (
    Site(rf"{_REPOSITORY}/(?P<kind>issues|pull)/(?P<number>{_NUMBER})", "github_thread", after="github_embedded"),
    Site(rf"{_REPOSITORY}/pull/(?P<number>{_NUMBER})/(?:files|changes)", "github_changes"),
    Site(rf"{_REPOSITORY}/(?:commit|pull/{_NUMBER}/(?:commits|changes))/(?P<commit>[0-9a-fA-F]+)", "github_changes"),
    Site(rf"{_REPOSITORY}/compare/(?P<range>.+)(?<!\.diff)(?<!\.patch)", "github_changes"),
    Site(rf"{_REPOSITORY}/tree/(?P<place>.+)", "github_folder"),
    Site(rf"{_REPOSITORY}/releases(?:/(?P<latest>latest)|/tag/(?P<tag>.+))?", "github_releases"),
    Site(
        r"npmjs\.(?:com|org)/package/(?P<name>(?:(?:@|%40)[\w.~-]+(?:/|%2[fF]))?[\w.~-]+)(?:/v/(?P<version>[^/]+))?",
        "npm",
    ),
    Site(r"pypi\.org/project/(?P<name>[\w.-]+)(?:/(?P<version>[^/]+))?", "pypi"),
    Site(rf"(?P<host>{_STACK_EXCHANGE})/(?P<kind>questions|q|a)/(?P<number>{_NUMBER})(?:/.*)?", after="stack_exchange"),
    Site(
        r"(?:(?:old|new|np|m|sh)\.)?reddit\.com(?P<path>(?:/(?:r|u|user)/[\w-]+)?/comments/\w+(?:/[^/.]*){0,3})",
        "reddit",
    ),
)
_RAW_FILE = Site("", "raw_file")


class Route(NamedTuple):
    """A page's row of the table, and what its pattern found in the URL."""

    site: Site
    found: dict[str, str]

    async def read(self, api: Api, read_page: Callable[[], Awaitable[Fetched]]) -> Fetched:
        """The page's content from its endpoint. On any failure, the page itself."""
        fetched = await self._try(self.site.instead, api)
        if fetched is None:
            api.served = api.record(await read_page())
            fetched = await self._try(self.site.after, api) or api.served
        return api.with_weakest_assurance(fetched)

    async def _try(self, module: str, api: Api) -> Fetched | None:
        if not module:
            return None
        api.start_clock()
        try:
            fetched: Fetched | None = await import_module(f"{__package__}.{module}").read(api, self.found)
        except FetchError as error:
            log.debug("%s: %s gave nothing: %s", api.page.authority, module, error.code)
            api.failure = error
            return None
        return fetched


def route_for(url: Url, *, rendering: bool) -> Route | None:
    """How to read the page at `url`, if it is in the table. `rendering` says that the caller wants a browser's view."""
    if raw_form(url):
        return Route(_RAW_FILE, {})
    if rendering or url.has_credentials or url.authority != url.host:
        return None
    address = url.name.removeprefix("www.") + url.target.partition("?")[0].removesuffix("/")
    for site in SITES:
        if found := re.fullmatch(site.pattern, address, re.ASCII):
            return Route(site, found.groupdict(""))
    return None
