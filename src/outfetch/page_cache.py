"""Keeps the pages that were read, so that a later call needs no new fetch."""

from typing import NamedTuple

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Format, weight
from outfetch.convert.registry import HTML_TYPES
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


class PageCache:
    """Keeps the pages that may serve a new read."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._cache: Cache[Fetched] = Cache()

    def get(self, key: PageKey) -> Fetched | None:
        kept = self._cache.get(key)
        return kept and kept.aged()

    def put(self, key: PageKey, fetched: Fetched) -> None:
        response = fetched.response
        # Asking again for an error page, or for one that ended early, is a retry. A private page may be under edit.
        if fetched.status >= 400 or response.incomplete or response.no_store or response.is_private:
            self.drop(key)
        else:
            self._cache.put(key, *for_keeping(key, fetched), seconds=self._seconds - fetched.age)

    def drop(self, key: PageKey) -> None:
        self._cache.drop(key)


def for_keeping(key: PageKey, fetched: Fetched) -> tuple[Fetched, int]:
    """The page, without a body that nothing will read again, and the bytes that it then keeps alive."""
    document = fetched.document
    is_read_again = document.partial or (key.format == "image" and not document.image)
    if not is_read_again and document.content_type not in (*HTML_TYPES, "text/markdown"):
        fetched = fetched.without_body()
    size = weight(document) + len(fetched.response.body) + len(key.resource) + len(fetched.url.target)
    return fetched, size + sum(len(name + value) for name, value in fetched.response.head.headers)
