"""Finds the values in a JSON text by their offsets, so that each is given as it was written, digits and all.

A text that was cut short or is broken is read as far as it goes.
"""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import quote, unquote

from outfetch.convert.characters import without_tags
from outfetch.convert.document import Heading

_MAX_SHAPE_DEPTH = 6
_MAX_SHAPE_ENTRIES = 100
_MAX_KEYS_LISTED = 2000

# Only to find where a value ends. Python would refuse to convert a very long number.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len, strict=False)
_SEPARATORS = re.compile(r"[\s,:\ufeff]*")
_NEXT_RECORD = re.compile(r"[ \t\r,]*+\n\s*+[\[{]")
_SCALARS = {'"': "string", "t": "boolean", "f": "boolean", "n": "null"}


class Value(NamedTuple):
    pointer: str
    """As a fragment holds it (RFC 6901, section 6), without the `#`."""
    start: int


def root(text: str) -> Value:
    return Value("", _skip(text, 0))


def is_whole(text: str) -> bool:
    """Whether `text` is one JSON value and nothing more."""
    end = _end(text, root(text).start)
    return end is not None and _skip(text, end) == len(text)


def is_lines(text: str) -> bool:
    """Whether `text` starts as JSON Lines does: with one whole object or array, and another on a later line."""
    end = _end(text, root(text).start)
    return end is not None and _NEXT_RECORD.match(text, end) is not None


def end_of(text: str, value: Value) -> int:
    return _end(text, value.start) or len(text)


def resolve(text: str, pointer: str) -> tuple[Value, bool]:
    """The value at a percent-encoded `pointer` and True, or else the last value on the way to it and False."""
    value = root(text)
    for step in unquote(pointer).split("/")[1:]:
        wanted = step.replace("~1", "/").replace("~0", "~")
        start = next((start for key, start in _members(text, value.start) if key == wanted), None)
        if start is None:
            return value, False
        value = Value(child_pointer(value.pointer, wanted), start)
    return value, True


def child_pointer(parent: str, key: str) -> str:
    step = without_tags(key).replace("~", "~0").replace("/", "~1")
    return f"{parent}/" + re.sub(r"[%\s\x00-\x1f\ud800-\udfff]", lambda found: quote(found[0], errors="replace"), step)


def shape(text: str, top: Value) -> list[Heading]:
    """An outline of `top`, level by level: every key of an object, and an array's length and first item."""
    entries: list[Heading] = []
    values = [top]
    for level in range(1, _MAX_SHAPE_DEPTH + 1):
        below: list[Value] = []
        for value in values:
            description, members = _described(text, value)
            entries.append(Heading(level, f"#{value.pointer} {description}", value.start))
            below += members
        values = below[:_MAX_KEYS_LISTED]
        if len(entries) > _MAX_SHAPE_ENTRIES:
            break
    return sorted(entries, key=lambda entry: entry.start)


def _described(text: str, value: Value) -> tuple[str, list[Value]]:
    """What kind of value it is, and the members to show under it."""
    opening = text[value.start]
    if opening not in "[{":
        return _SCALARS.get(opening, "number"), []
    members = _members(text, value.start)
    shown = list(islice(members, 1 if opening == "[" else _MAX_KEYS_LISTED))
    count = len(shown) + sum(1 for _ in members)
    kind, unit = ("array", "item") if opening == "[" else ("object", "key")
    description = f"{kind} of {count} {unit}{'s' * (count != 1)}"
    return description, [Value(child_pointer(value.pointer, key), start) for key, start in shown]


def _members(text: str, start: int) -> Iterator[tuple[str, int]]:
    """The key or index of each member of the value at `start`, and where that member starts.

    A member is passed over only when the next is asked for, so following a pointer reads the text once.
    """
    if not text.startswith(("[", "{"), start):
        return
    index, at = 0, _skip(text, start + 1)
    while at < len(text) and text[at] not in "]}":
        key = str(index)
        if text[start] == "{":
            if text[at] != '"' or (end := _end(text, at)) is None:
                return
            key, at = _DECODER.decode(text[at:end]), _skip(text, end)
        if at < len(text):
            yield key, at
        if (end := _end(text, at)) is None:
            return
        index, at = index + 1, _skip(text, end)


def _end(text: str, start: int) -> int | None:
    try:
        return _DECODER.raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def _skip(text: str, start: int) -> int:
    separators = _SEPARATORS.match(text, start)
    return separators.end() if separators else start
