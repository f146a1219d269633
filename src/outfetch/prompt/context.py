"""Chooses what a model is sent of a page that is too long for it."""

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Query
from outfetch.excerpts.find.best_passages import in_page_order
from outfetch.excerpts.fragments import locate
from outfetch.excerpts.paging import Budget, window_end

_OPENING_BYTES = 15_000


def opening_and_matches(document: Document, query: Query, fragment: str, max_bytes: int) -> tuple[str, list[str]]:
    """The text, and a note that says what it is."""
    content, start = document.content, query.start
    matches = in_page_order(
        document, query.find or query.prompt or "", Budget(utf8_bytes=max_bytes - _OPENING_BYTES), start
    )
    # The opening says what the page is, and is all that a request such as "summarise this" has to go on.
    first = start or locate(document, fragment) or 0
    end = window_end(content, first, Budget(utf8_bytes=max_bytes - len(matches.encode(errors="replace"))))
    sent = f"characters {first} to {end} of {len(content)}" + (" and the passages that best match" if matches else "")
    note = f"The page is too long for the model, which was sent only {sent}."
    return f"{content[first:end].rstrip()}\n\n{matches}".rstrip(), [note]
