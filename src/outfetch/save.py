"""Streams a body of any type through the guard, for `outfetch URL -o FILE`."""

from collections.abc import Callable
from contextlib import AsyncExitStack
from typing import NamedTuple

from outfetch.client.body import OpenResponse
from outfetch.convert.detect_type import media_type
from outfetch.errors import Code, FetchError
from outfetch.runtime.deadline import Deadline
from outfetch.session import Session
from outfetch.urls.url import Url

# A large file needs more than one `timeout`, so each of them need only bring this much.
BYTES_PER_TIMEOUT = 100_000


class Download(NamedTuple):
    final_url: str
    status: int
    content_type: str
    size: int
    route: str
    assurance: str
    notes: list[str]


async def download(session: Session, url: Url, write: Callable[[bytes, int | None], None]) -> Download:
    """Give `write` each piece of the body, with the size of the whole if the server has said it."""
    settings, deadline = session.settings, Deadline()
    follower = session.loader.follower(deadline, before_hop=session.robots_check(url, deadline))
    async with AsyncExitStack() as stack:
        async with deadline.enforce(settings.timeout):
            opened = await stack.enter_async_context(follower.open(url))
        check_status(opened.status, opened.url)
        total, size, ended = _declared_size(opened), 0, False
        _check_size(total or 0, settings.max_download_bytes)
        while not ended:
            goal = size + BYTES_PER_TIMEOUT
            async with deadline.enforce(settings.timeout):
                while size < goal and not ended:
                    piece = await opened.body.read()
                    size, ended = size + len(piece), not piece
                    _check_size(size, settings.max_download_bytes)
                    write(piece, total)
    media = media_type(opened.content_type)
    return Download(
        str(opened.url), opened.status, media, size, opened.route.value, opened.assurance.value, list(opened.notes)
    )


def check_status(status: int, url: Url) -> None:
    if not 200 <= status < 300:
        raise FetchError(
            Code.PROVIDER_ERROR,
            f"{url.authority} answered with HTTP status {status}, so nothing was saved. Leave out -o to read its page.",
        )


def _declared_size(opened: OpenResponse) -> int | None:
    length = opened.response.header(b"content-length") or ""
    known = length.isdecimal() and len(length) < 20 and not opened.response.header(b"content-encoding")
    return int(length) if known else None


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise FetchError(
            Code.TOO_LARGE, f"The file is larger than {limit:,} bytes, so it was not saved. Raise max_download_bytes."
        )
