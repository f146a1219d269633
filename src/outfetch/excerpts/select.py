"""Picks the excerpt that suits a document and a fragment: some lines, a part of JSON, or the ordinary one."""

import re
from dataclasses import replace

from outfetch.convert.document import Document
from outfetch.excerpts.excerpt import Excerpt, Query, excerpt_of, span_window

_JSON_START = re.compile(r"\s{0,1000}[\[{]")


def select(document: Document, query: Query, fragment: str, lines: tuple[int, int] | None, redirected: bool) -> Excerpt:
    """`lines` are the first and last that the fragment names, if it names any. The rest is as for `excerpt_of`."""
    if lines and not query.find and _is_source_text(document) and (excerpt := _line_excerpt(document, query, *lines)):
        return excerpt
    if may_be_json(document):
        from outfetch.excerpts.json.excerpt import json_excerpt

        if excerpt := json_excerpt(document, query, "" if redirected else fragment):
            return excerpt
    return excerpt_of(document, query, fragment, redirected=redirected)


def may_be_json(document: Document) -> bool:
    typed = "json" in document.content_type or document.content_type.endswith(("text/plain", "octet-stream"))
    return typed and _JSON_START.match(document.content) is not None


def _is_source_text(document: Document) -> bool:
    """Whether the content's lines are those of the file."""
    return document.content_type.startswith(("text/", "application/json")) and document.content_type != "text/html"


def _line_excerpt(document: Document, query: Query, first: int, last: int) -> Excerpt | None:
    lines = document.content.removesuffix("\n").split("\n")
    if first > len(lines):
        excerpt = excerpt_of(document, query)
        return replace(
            excerpt, notes=[f"The file has only {len(lines)} lines, so this starts at the top.", *excerpt.notes]
        )
    last = min(last, len(lines))
    start = sum(map(len, lines[: first - 1])) + first - 1
    end = min(sum(map(len, lines[:last])) + last, len(document.content))
    name = f"line {first}" if first == last else f"lines {first} to {last}"
    return span_window(document, query, (start, end), f"{name} of {len(lines)}")
