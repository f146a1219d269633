"""A Jupyter notebook (nbformat 4, or 3) as Markdown: each cell's source, and its output as text."""

import json
import re
from collections.abc import Iterator
from typing import Any

from outfetch.convert.characters import one_line, without_escapes, without_invisible
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.common import Part, described, fenced, joined, numbered, unreadable

_EMBEDDED = re.compile(r"data:[\w/+.-]{1,60};base64,[\w+/=]{100,}")
_LABEL_CHARS = 60


def read_notebook(source: str, format: Format) -> Document | None:
    """None if `source` is JSON of another kind."""
    try:
        notebook = json.loads(source, strict=False)
    except (ValueError, RecursionError):
        raise unreadable(
            'The notebook is broken: it is not valid JSON. Look for another copy, or read it with format="raw".'
        ) from None
    if not _get(notebook, int, "nbformat"):
        return None
    sheets = _get(notebook, list, "worksheets") or [notebook]
    cells = [cell for sheet in sheets for cell in _get(sheet, list, "cells")]
    about = _get(notebook, dict, "metadata")
    language = _get(about, str, "language_info", "name") or _get(about, str, "kernelspec", "language")
    language = language if re.fullmatch(r"[\w+#-]{1,20}", language) else ""
    markdowns = (without_invisible("\n\n".join(_blocks(cell, language))) for cell in cells)
    parts = numbered("Cell", markdowns, format)
    notes = () if parts else ("The notebook has no cells.",)
    outline = list(_outline(parts, cells))
    return described(
        joined(parts, outline, "application/x-ipynb+json", notes),
        title=_get(about, str, "title") or next((each.title for each in outline if each.level == 1), ""),
        author=", ".join(filter(None, (_get(each, str, "name") for each in _get(about, list, "authors")))),
    )


def _outline(parts: list[Part], cells: list[Any]) -> Iterator[Heading]:
    """The headings, and under them each cell that has none, by its first line."""
    level = 1
    for part, cell in zip(parts, cells, strict=False):
        if part.headings:
            level = part.headings[-1].level
            yield from part.headings
        else:
            first = one_line(_source(cell).lstrip().partition("\n")[0][:_LABEL_CHARS])
            yield Heading(min(level + 1, 6), f"{part.name}: {first}" if first else part.name, part.start)


def _blocks(cell: Any, language: str) -> Iterator[str]:
    kind, source = _get(cell, str, "cell_type"), _source(cell)
    if kind == "heading":
        yield f"{'#' * min(max(_get(cell, int, 'level'), 1), 6)} {source}"
    elif kind == "markdown":
        yield _EMBEDDED.sub("", source)
    elif source.strip():
        yield _fenced(source, language if kind == "code" else "")
    if outputs := [text for output in _get(cell, list, "outputs") if (text := _output(output))]:
        yield "Output:"
        yield from outputs


def _output(output: Any) -> str:
    if traceback := _get(output, list, "traceback"):
        return _fenced("\n".join(map(_text, traceback)))
    if name := _get(output, str, "ename"):
        return _fenced(f"{name}: {_get(output, str, 'evalue')}")
    data = _get(output, dict, "data") or _get(output, dict)  # nbformat 3 has no "data".
    if markdown := _text(data.get("text/markdown") or data.get("text/latex")):
        return _EMBEDDED.sub("", markdown)
    text = _text(data.get("text/plain") or data.get("text"))
    # An object that draws itself has only its class's name for plain text.
    if (html := _text(data.get("text/html"))) and (not text or text.startswith("<")):
        from outfetch.convert.html.reader import fragment_text

        return fragment_text(html, None, plain=False)
    if any(key.startswith("image/") or key in ("png", "jpeg", "svg") for key in data):
        return "(An image, left out.)"
    return _fenced(text) if text.strip() else ""


def _fenced(text: str, language: str = "") -> str:
    # A progress bar redraws its line many times, and a terminal would show only the last.
    lines = without_escapes(text).strip("\n").split("\n")
    return fenced("\n".join([line.rstrip("\r").rpartition("\r")[2] for line in lines]), language)


def _source(cell: Any) -> str:
    fields = _get(cell, dict)
    return _text(fields.get("source") or fields.get("input"))


def _text(value: object) -> str:
    """A notebook's text is a string or a list of lines. JSON can spell half of a surrogate pair, which is dropped."""
    lines = value if isinstance(value, list) else [value]
    return "".join([line for line in lines if isinstance(line, str)]).encode(errors="ignore").decode()


def _get(value: Any, kind: type, *keys: str) -> Any:
    """What lies under `keys`, or an empty `kind` if something else does."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str):
        value = _text(value)
    return value if isinstance(value, kind) else kind()
