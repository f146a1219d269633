"""How long a reply may be before its client cuts it."""

import json
from collections.abc import Callable
from typing import NamedTuple

from outfetch.text import utf8_bytes, utf16_units


def json_units(text: str) -> int:
    """The length in JavaScript, once quotes and line breaks are escaped."""
    return utf16_units(json.dumps(text, ensure_ascii=False))


class ReplyLimit(NamedTuple):
    """The most that a client passes whole to its model."""

    size: int
    measure: Callable[[str], int] = utf8_bytes
    lines: int | None = None

    def share(self, text: str) -> float:
        """How much of the limit `text` takes."""
        return max(self.measure(text) / self.size, (text.count("\n") + 1) / self.lines if self.lines else 0)
