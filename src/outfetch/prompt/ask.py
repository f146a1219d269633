"""Answers a prompt about a page with one call to a cheap model, or two if the first was too long for it."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from outfetch.convert.document import Document
from outfetch.errors import Code, FetchError
from outfetch.excerpts.excerpt import Excerpt, Query, past_the_end
from outfetch.excerpts.paging import window_end
from outfetch.prompt.context import SYSTEM, write_request
from outfetch.prompt.markers import with_markers_mended, without_thoughts
from outfetch.prompt.model import Model as Model
from outfetch.prompt.model import TooLong
from outfetch.prompt.tokens import Context, context_after, context_if_cut
from outfetch.runtime.cache import Cache
from outfetch.workers.offload import offload

if TYPE_CHECKING:
    import httpx2

    from outfetch.settings.schema import Settings

_STILL_CUT = "The model's server read only part of what it was sent, so the answer may be wrong. Check it with find."


def configured_model(settings: "Settings", client: "Callable[[], httpx2.AsyncClient]") -> Model:
    """The OpenAI-compatible endpoint in `settings`. Raises at once if they name none, so call it before fetching."""
    from outfetch.prompt.chat import ChatEndpoint

    return ChatEndpoint(settings, client)


async def answer(
    document: Document, url: str, query: Query, model: Model, fragment: str, context_sizes: Cache[int]
) -> Excerpt:
    """`context_sizes` keeps the tokens that each model's context was found to hold, for the calls that follow."""
    total = len(document.content)
    if query.start and query.start >= total:
        return past_the_end(document, query)
    if not document.content.strip():
        return Excerpt("", False, total, notes=["The page has no text, so the model was not asked."])
    context = Context(tokens) if (tokens := context_sizes.get(model.name)) else None
    for is_last in (False, True):
        user, notes = await offload(write_request, document, url, query, fragment, context, size=total)
        try:
            reply = await model.complete(SYSTEM, user, context.answer_tokens if context else None)
        except TooLong as refusal:
            if is_last:
                raise FetchError(refusal.code, refusal.message) from None
            context = context_after(refusal, SYSTEM + user)
            if refusal.context_tokens:
                context_sizes.put(model.name, context.tokens)
            continue
        if not (context := context_if_cut(reply.prompt_tokens, SYSTEM + user)):
            break
        context_sizes.put(model.name, context.tokens)
        notes.append(_STILL_CUT)
    text = with_markers_mended(without_thoughts(reply.text)).encode(errors="replace").decode()
    if not text:
        cause = "no text but its thoughts. Turn its thinking off" if reply.text.strip() else "no text. Try again"
        raise FetchError(Code.PROVIDER_ERROR, f"The model returned {cause}, or use find instead of prompt.")
    end = window_end(text, 0, query.budget)
    if end < len(text):
        notes.append(f"The answer was cut at {end} of its {len(text)} characters. Ask for less, or raise max_chars.")
    return Excerpt(text[:end], end < len(text), total, notes=notes)
