"""Keeps the pages that were read, so that a later call or a later part needs no new fetch."""

import time
from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Format, weight
from outfetch.convert.registry import HTML_TYPES
from outfetch.excerpts.excerpt import Query
from outfetch.runtime.cache import Cache


class PageKey(NamedTuple):
    """What sets one reading of a URL apart from another."""

    resource: str
    has_credentials: bool
    format: Format
    restricted: bool
    """Whether it was fetched without the allow_hosts and secrets that a caller who named it would have had."""
    route: str | None = None
    """For a rendering, the fragment, since an app may route by it."""
    copy: str = ""
    """As in a Query. Only a no-store page is kept under it."""

    @property
    def shared(self) -> "PageKey":
        return self._replace(copy="")


class _Kept(NamedTuple):
    fetched: Fetched
    reusable: bool
    """Whether it may serve a new read. Otherwise it is kept only so that the later windows of its read join."""


class PageCache:
    """Decides which calls a kept page may serve."""

    def __init__(self, seconds: float) -> None:
        self._cache: Cache[_Kept] = Cache(seconds)

    def get(self, key: PageKey, query: Query) -> Fetched | None:
        kept = None if query.fresh else self._cache.get(key) or self._cache.get(key.shared)
        if kept is None or not (kept.reusable or query.start):
            return None
        return kept.fetched._replace(age=max(round(time.time() - kept.fetched.response.time, 3), 0.001))

    def put(self, key: PageKey, fetched: Fetched, *, reusable: bool = True) -> None:
        # Asking again for an error page, or for one that ended early, is a retry.
        no_store = fetched.response.no_store
        reusable &= fetched.status < 400 and not (no_store or fetched.response.incomplete)
        reusable &= not fetched.response.is_private  # Its owner may be editing it.
        document = fetched.document
        is_read_again = document.partial or (key.format == "image" and not document.image)
        if not is_read_again and document.content_type not in (*HTML_TYPES, "text/markdown"):
            fetched = fetched.without_body()
        size = weight(fetched.document) + len(fetched.response.body) + len(key.resource) + len(fetched.url.target)
        size += sum(len(name + value) for name, value in fetched.response.head.headers)
        self.drop(key)
        self._cache.put(key if no_store else key.shared, _Kept(fetched, reusable), size)

    def drop(self, key: PageKey) -> None:
        self._cache.drop(key)
        self._cache.drop(key.shared)
