"""What GitHub's pages share: its REST API, and that API's paging."""

import re
from typing import Any

from outfetch.client.body import Received
from outfetch.errors import FetchError
from outfetch.sites.api import MAX_PAGES, Api
from outfetch.sites.values import Unavailable, reason
from outfetch.urls.url import parse_location

API = "https://api.github.com"
ACCEPT = "application/vnd.github+json"
SITE = "GitHub"
ASK_FOR_TOKEN = "ask the user to set a GitHub token for api.github.com in secret_headers"

_NEXT = re.compile(r'<([^<>]*+)>\s*+;\s*+rel="?next\b')


async def get(api: Api, path: str) -> Any:
    """The JSON at `path`, which starts with a repository's owner."""
    return await api.json(f"{API}/repos/{path}", ACCEPT)


async def get_list(api: Api, path: str, what: str, total: int | None = None, *, needed: bool = False) -> list[object]:
    """The `total` items of a list, as far as they can be had, with a note on what is missing.

    If the list is `needed`, a failure of its first page is raised.
    """
    found: list[object] = []
    address, why = f"{API}/repos/{path}?per_page=100", f"one fetch reads {MAX_PAGES} pages"
    if total == 0:
        return found
    for _ in range(MAX_PAGES):
        try:
            response = await api.whole(address, ACCEPT)
            page = await api.parsed(response)
            if not isinstance(page, list):
                raise Unavailable
            found += page
            following = next_address(response)
        except FetchError as error:
            if needed and not found:
                raise
            why = reason(error)
            break
        if not following:
            return found
        address = following
    missing = f"{total - len(found):,} of the {total:,}" if total and total > len(found) else "Some"
    verb = "may be" if missing == "Some" else "are"
    api.notes.append(f"{missing} {what} {verb} missing ({why}). GitHub's API has them from {address}")
    return found


def next_address(response: Received) -> str | None:
    """Where a list goes on. That request carries the user's token, so only the API itself may say."""
    named = _NEXT.search(b",".join(response.head.values(b"link")).decode("latin-1"))
    if not named:
        return None
    url = parse_location(named[1], response.url)
    if response.left_origin or url.origin != API or url.has_credentials:
        raise Unavailable("it named another host for the rest")
    return url.resource
