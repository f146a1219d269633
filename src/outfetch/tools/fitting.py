"""Answers web_fetch with a reply that its client passes whole: a page, its opening, or a part."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from outfetch.excerpts.excerpt import Query
from outfetch.results import Page
from outfetch.session import Result, Session
from outfetch.text import utf16_units
from outfetch.tools.limits import ReplyLimit
from outfetch.tools.replies import Reply
from outfetch.tools.tools import DEFAULT_MAX_CHARS, query_of

if TYPE_CHECKING:
    from outfetch.prompt.ask import Model

Write = Callable[[Result, Query], Reply]

OPENING_CHARS = 5000
_OPENING_REPLY = ReplyLimit(9900, utf16_units)
# Shortened links may let a reply hold this many times its size of the page, and no more is tried.
_MOST_SHRINKAGE = 3
_LEAST_CONTENT_SHARE = 0.1
_MOST_FRAME_SHARE = 0.75


async def fetch_reply(
    session: Session,
    arguments: Mapping[str, Any],
    limit: ReplyLimit,
    write: Write,
    notes: Sequence[str] = (),
    model: "Model | None" = None,
) -> tuple[Page, Reply]:
    """`notes` are the server's own."""
    may_open = not arguments.keys() & {"max_chars", "start"}
    query = query_of(arguments, session.settings, most_chars=limit.size * _MOST_SHRINKAGE)
    whole_chars = query.max_chars or DEFAULT_MAX_CHARS
    opening_chars = min(OPENING_CHARS, whole_chars)
    if may_open and not (query.find or query.prompt or session.settings.max_chars):
        query = replace(query, max_chars=min(DEFAULT_MAX_CHARS, limit.size) * _MOST_SHRINKAGE)
    result = await session.result(arguments["url"], query, model=model)
    if query.find and result.page.status >= 400 and result.source:
        # Other words would not help, and the page may say what is wrong.
        result = await session.cut(result, opening_chars, find=False)
    result.page.notes.extend([*_ignored(arguments, query), *notes])
    reply, limits = write(result, query), [limit]
    is_too_long = result.is_cut or len(reply.content) > whole_chars or limit.share(reply.text) > 1
    if may_open and is_too_long and result.start is not None:
        result = await session.cut(result, opening_chars)
        reply, limits = write(result, query), [limit, _OPENING_REPLY]
    for each in limits:
        while each.share(reply.text) > 1 and (smaller := await _smaller(session, result, reply, each)):
            result, reply = smaller, write(smaller, query)
    return result.page, reply


async def _smaller(session: Session, result: Result, reply: Reply, limit: ReplyLimit) -> Result | None:
    """The result with less content, or with less around it. None if nothing more can go."""
    page, frame = result.page, limit.share(reply.header + reply.footer)
    bare = replace(page, suggestions=page.suggestions[:1], author=None, site=None, outline=[])
    if frame > _MOST_FRAME_SHARE and bare != page:
        return result._replace(page=bare)
    room = max(1 - frame, _LEAST_CONTENT_SHARE)
    if len(page.content) <= 1 or (content := limit.share(reply.content)) <= _LEAST_CONTENT_SHARE:
        return None
    smaller = await session.cut(result, max(int(len(page.content) * min(room / content, 1) * 0.98), 1))
    return smaller if len(smaller.page.content) < len(page.content) else None


def _ignored(arguments: Mapping[str, Any], query: Query) -> list[str]:
    notes = []
    if arguments.get("render") and not query.render:
        notes.append("This was read without a browser, since the setting render is off.")
    if arguments.get("max_pages") and not query.max_pages:
        notes.append('Only this page was read: max_pages goes with find alone, or with format="links".')
    return notes
