"""Content that a page carries in JSON-LD and not in its markup."""

import json
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any

_BODY_KEYS = ("articleBody", "text", "reviewBody")
_DESCRIBED_TYPES = frozenset(
    ("Product", "ProductGroup", "JobPosting", "Event", "Recipe", "HowTo", "Course", "Book", "Movie", "VideoObject")
)
_LIST_KEYS = ("recipeIngredient", "recipeInstructions", "step")
_PART_KEYS = ("@graph", "mainEntity", "acceptedAnswer", "suggestedAnswer")
_MAX_DEPTH = 8
_MAX_ITEMS = 200
_PROBE_LETTERS = 40
_NOT_LETTERS = re.compile(r"[\W_]+")


def missing_from(page_text: str, scripts: list[str]) -> str:
    """HTML for what the JSON-LD in `scripts` says and `page_text` does not."""
    seen = _letters(page_text)
    sections = []
    items = [item for script in scripts for item in _items(_parsed(script), 0)]
    for item in items[:_MAX_ITEMS]:
        passages = [passage for passage in _passages(item) if not _is_in(seen, passage)]
        name = _string(item.get("headline") or item.get("name"))
        is_question = "acceptedAnswer" in item and not _is_in(seen, name)
        if passages or is_question:
            seen += _letters(" ".join(passages)[:2000])
            heading = f"<h2>{escape(unescape(name))}</h2>" if not _is_in(seen, name) else ""
            sections.append(heading + "".join(passages))
    return "".join(sections)


def _parsed(text: str) -> object:
    try:
        return json.loads(text.strip().removeprefix("<!--").removesuffix("-->"), strict=False)
    except (ValueError, RecursionError):
        return None


def _items(value: object, depth: int) -> Iterator[dict[str, Any]]:
    if depth > _MAX_DEPTH:
        return
    if isinstance(value, dict):
        yield value
        value = [value[key] for key in _PART_KEYS if key in value]
    if isinstance(value, list):
        for part in value:
            yield from _items(part, depth + 1)


def _passages(item: dict[str, Any]) -> Iterator[str]:
    if body := next(filter(None, (_string(item.get(key)) for key in _BODY_KEYS)), ""):
        yield _as_html(body)
    if _DESCRIBED_TYPES.isdisjoint(map(_string, _listed(item.get("@type")))):
        return
    if description := _string(item.get("description")):
        yield _as_html(description)
    for key in _LIST_KEYS:
        if entries := [text for entry in _steps(item.get(key)) if (text := _string(entry))]:
            tag = "ul" if key == "recipeIngredient" else "ol"
            yield f"<{tag}>{''.join(f'<li>{_as_html(entry)}</li>' for entry in entries)}</{tag}>"


def _steps(value: object) -> Iterator[object]:
    for step in _listed(value):
        for part in _listed(step.get("itemListElement", step) if isinstance(step, dict) else step):
            yield part.get("text") if isinstance(part, dict) else part


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _string(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _as_html(text: str) -> str:
    """Sites put plain text, HTML and escaped HTML in these fields."""
    if "</" not in text:
        text = unescape(text)
    if "</" in text or "<br" in text:
        return f"<div>{text}</div>"
    return "".join(f"<p>{escape(line, quote=False)}</p>" for line in text.splitlines())


def _is_in(seen: str, passage: str) -> bool:
    """A teaser shows how a text starts, so the probes come from further on."""
    letters = _letters(unescape(re.sub(r"<[^<>]*>", " ", passage)))
    middle = len(letters) * 2 // 3 if len(letters) > _PROBE_LETTERS * 3 else 0
    return letters[middle : middle + _PROBE_LETTERS] in seen or letters[-_PROBE_LETTERS:] in seen


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
