"""Chooses the excerpt of a JSON document."""

from dataclasses import replace

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Excerpt, Query, fragment_name, matches_excerpt, outline_from, span_window, window
from outfetch.excerpts.json import structure

_HINT = "The outline gives the JSON's shape. For one value alone, end the URL with its #/pointer."


def json_excerpt(document: Document, query: Query, fragment: str) -> Excerpt | None:
    """None if the content is not JSON after all, or if an ordinary window will do."""
    text = document.content
    top = structure.root(text)
    if not text.startswith(("[", "{"), top.start) or query.start >= len(text):
        return None
    lines = bool(query.find) and structure.is_lines(text)
    # A body that was cut at the limit of bytes is still JSON, if its type says so.
    if not (lines or document.content_type.endswith(("/json", "+json")) or structure.is_whole(text)):
        return None
    if query.find:
        from outfetch.excerpts.json.search import best_values

        found = best_values(text, query.find, query.budget, query.start, lines=lines)
        excerpt = matches_excerpt(document, query, found)
        return excerpt if found.text or lines else _with_shape(excerpt, text, top, query)
    notes = []
    if fragment.startswith("/"):
        value, exists = structure.resolve(text, fragment)
        span = (value.start, structure.end_of(text, value))
        name = fragment_name(fragment)
        if exists and (within := span_window(document, query, span, f"the value at {name}")):
            return _with_shape(within, text, value, query) if within.truncated else within
        if not exists and not query.start:
            note = f"{name} was not found in the JSON. The outline shows the last value on its way that exists."
            return _with_shape(Excerpt("", False, len(text), notes=[note]), text, value, query)
    elif fragment and not query.start:
        notes.append(f"{fragment_name(fragment)} is not a JSON Pointer like #/items/0, so this starts at the top.")
    excerpt = window(document, query, query.start, notes)
    return _with_shape(excerpt, text, top, query) if excerpt.truncated else excerpt


def _with_shape(excerpt: Excerpt, text: str, value: structure.Value, query: Query) -> Excerpt:
    if query.start:
        return excerpt
    outline, thinned = outline_from(structure.shape(text, value), 0, query)
    return replace(excerpt, outline=outline, notes=[*excerpt.notes, _HINT, *thinned])
