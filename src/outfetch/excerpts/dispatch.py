"""Takes from a document the part that a caller asked for, in a worker where that may be costly."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Excerpt, Query, excerpt_of
from outfetch.excerpts.select import may_be_json, select
from outfetch.runtime.deadline import Deadline
from outfetch.urls.code_hosts import line_range
from outfetch.workers.offload import offload

T = TypeVar("T")

FROM_FULL = 'The main content does not hold this, so it comes from the whole page: its offsets belong to format="full".'
# However a text this short is made, searching it does not hold up other calls.
_INLINE_CHARS = 16_000


async def document_to_search(
    main: Document, query: Query, fragment: str, read_full: Callable[[], Awaitable[Document]], deadline: Deadline
) -> Document:
    """The document to answer from: `main`, unless only the full page holds the words or the fragment."""
    # With find, an offset belongs to the format that the caller named.
    if not main.partial or not (fragment or query.find) or (query.find and query.start):
        return main
    from outfetch.excerpts.full_page_fallback import is_omitted, may_be_omitted  # Its patterns are slow to compile.

    if not await _run(deadline, main, may_be_omitted, main, query.find, fragment):
        return main
    full = await read_full()
    return full if await _run(deadline, full, is_omitted, main, full, query.find, fragment) else main


async def take_excerpt(
    document: Document, query: Query, fragment: str, deadline: Deadline, *, redirected: bool = False
) -> Excerpt:
    """`redirected` says that a server chose the fragment, and not the caller."""
    if not (query.find or fragment):
        excerpt = excerpt_of(document, query)
        if not (excerpt.truncated and may_be_json(document)):
            return excerpt
    lines = None if redirected else line_range(fragment)
    return await _run(deadline, document, select, document, query, fragment, lines, redirected)


async def _run(deadline: Deadline, document: Document, function: Callable[..., T], *arguments: object) -> T:
    deadline.doing, deadline.advice = "searching the page", ""
    return await offload(function, *arguments, size=len(document.content), inline=_INLINE_CHARS, deadline=deadline)
