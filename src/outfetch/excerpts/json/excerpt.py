"""Chooses the view of a JSON document."""

from dataclasses import replace

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Query, View, fragment_name, matches_view, outline_from, stretch, window
from outfetch.excerpts.json import structure

_HINT = "The outline gives the JSON's shape. For one value alone, end the URL with its #/pointer."


def json_view(document: Document, query: Query, fragment: str) -> View | None:
    """None if the content is not JSON after all, or if an ordinary window will do."""
    text = document.content
    top = structure.root(text)
    if not text.startswith(("[", "{"), top.start) or query.start >= len(text):
        return None
    if document.content_type != "application/json" and not structure.is_whole(text):
        return None
    if query.find:
        from outfetch.excerpts.json.search import best_values

        found = best_values(text, query.find, query.budget, query.start)
        seen = matches_view(document, query, found.text, more=found.more)
        return seen if found.text else _with_shape(seen, text, top, query)
    notes = []
    if fragment.startswith("/"):
        value, exists = structure.resolve(text, fragment)
        span = (value.start, structure.end_of(text, value))
        name = fragment_name(fragment)
        if exists and (within := stretch(document, query, span, f"the value at {name}")):
            return _with_shape(within, text, value, query) if within.truncated else within
        if not exists and not query.start:
            note = f"{name} was not found in the JSON. The outline shows the last value on its way that exists."
            return _with_shape(View("", False, len(text), notes=[note]), text, value, query)
    elif fragment and not query.start:
        notes.append(f"{fragment_name(fragment)} is not a JSON Pointer like #/items/0, so this starts at the top.")
    seen = window(document, query, query.start, notes)
    return _with_shape(seen, text, top, query) if seen.truncated else seen


def _with_shape(seen: View, text: str, value: structure.Value, query: Query) -> View:
    if query.start:
        return seen
    outline, thinned = outline_from(structure.shape(text, value), 0, query)
    return replace(seen, outline=outline, notes=[*seen.notes, _HINT, *thinned])
