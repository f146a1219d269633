"""Takes values from an endpoint's JSON, in which any field may be missing or of another type."""

import json
import re
from typing import Any

from outfetch.errors import Code, FetchError


class Unavailable(FetchError):
    """An endpoint gave nothing of use. The message is a clause that says why, and quotes none of the answer."""

    def __init__(self, reason: str = "its answer was not of the expected shape", status: int = 0) -> None:
        super().__init__(Code.PROVIDER_ERROR, reason)
        self.args = (reason, status)  # So that a worker can send it back.
        self.status = status


def reason(error: FetchError) -> str:
    """Why a request failed, to stand in parentheses in a note."""
    return error.message.rstrip(".")


def is_not_found(error: FetchError | None) -> bool:
    return isinstance(error, Unavailable) and error.status == 404


def parse_json(body: bytes | str) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise Unavailable from None


def at(value: object, *keys: str) -> object:
    """The value at the end of a path of keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> str:
    found = at(value, *keys)
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def required(value: object, *keys: str) -> str:
    """The text without which the answer is not what was asked for."""
    if found := text(value, *keys):
        return found
    raise Unavailable


def number(value: object, *keys: str) -> int | None:
    found = at(value, *keys)
    return found if type(found) is int else None


def items(value: object, *keys: str) -> list[object]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def table(value: object, *keys: str) -> dict[str, object]:
    found = at(value, *keys)
    return found if isinstance(found, dict) else {}


def names(values: list[object], *keys: str) -> str:
    """The text at `keys` in each value, or the value itself if it is text, with commas between."""
    return ", ".join(filter(None, (text(each) or text(each, *keys) for each in values)))


def day(timestamp: str) -> str:
    """The date of an ISO 8601 time, or "" if it is none."""
    return timestamp[:10] if re.match(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", timestamp) else ""
