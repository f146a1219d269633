"""How much text fits in a reply, and where to cut it."""

import codecs
import re
import unicodedata
from dataclasses import dataclass

from outfetch.text import utf8_bytes, utf16_units

# A code block may open a list's item, or stand in a quotation.
_FENCE = re.compile(r"\n[ >]*+(?:(?:[-*+]|\d{1,9}[.)]) [ >]*+)*+(`{3,}|~{3,})([^\n]*)")
_BLOCK_END = re.compile(r"\n(?:\r?\n)+")
_HEADING_LINE = re.compile(r"#{1,6} ")
_SENTENCE_END = re.compile(r"(?s).*(?:[.!?] |[。！？][”’」』）]?)")
_WORD_END = re.compile(r"(?s).*[ \t，、；]")
_JOINER = "\u200d"


@dataclass(frozen=True, slots=True)
class Budget:
    """The space left, by each measure that a host may count in. None is no limit."""

    chars: int | None = None
    utf8_bytes: int | None = None
    utf16_units: int | None = None

    def reach(self, text: str, start: int = 0) -> int:
        """The furthest end for which `text[start:end]` fits."""
        end = len(text) if self.chars is None else min(len(text), start + self.chars)
        for limit, codec, width in ((self.utf8_bytes, "utf-8", 1), (self.utf16_units, "utf-16-le", 2)):
            if limit is not None:
                # With "replace", a lone surrogate would count as one byte, and a host counts three.
                encoded = text[start : min(end, start + limit)].encode(codec, "surrogatepass")
                end = start + _whole_characters(encoded[: limit * width], codec)
        return end

    def share(self, text: str) -> float:
        """How much of the budget `text` takes, by the strictest measure."""
        return max(
            len(text) / self.chars if self.chars else 0,
            utf8_bytes(text) / self.utf8_bytes if self.utf8_bytes else 0,
            utf16_units(text) / self.utf16_units if self.utf16_units else 0,
        )


def _whole_characters(encoded: bytes, codec: str) -> int:
    return len(codecs.getincrementaldecoder(codec)("surrogatepass").decode(encoded))


def window_end(text: str, start: int, budget: Budget) -> int:
    """Where the window from `start` ends: at the best boundary that fits, and always past `start`."""
    end = max(budget.reach(text, start), start + 1)
    if end >= len(text):
        return len(text)
    # To end between blocks, give up at most half of the window; for a line, sentence or word, less.
    half, most = end - (end - start) // 2, end - (end - start) // 8
    return (
        _block_end(text, half, end)
        or text.rfind("\n", half - 1, end) + 1
        or _last(_SENTENCE_END, text, most - 1, end)
        or _last(_WORD_END, text, most - 1, end)
        or _character_end(text, max(start + 1, end - 16), end)
    )


def _block_end(text: str, low: int, high: int) -> int:
    """The last gap between blocks in low..high that is outside code and leaves no heading behind, or 0."""
    blocks = fences(text, high)
    for gap in reversed(list(_BLOCK_END.finditer(text, max(low - 2, 0), high))):
        while blocks and blocks[-1][0] >= gap.end():
            blocks.pop()
        in_code = bool(blocks) and gap.start() < blocks[-1][1]
        line = text.rfind("\n", 0, gap.start()) + 1
        if not in_code and not _HEADING_LINE.match(text, line, gap.start()):
            return gap.end()
    return 0


def fences(text: str, end: int) -> list[tuple[int, int]]:
    """The spans of the fenced code blocks that open before `end`."""
    spans = []
    opened, opening = 0, ""
    for match in _FENCE.finditer("\n" + text[:end]):
        marks, rest = match.groups()
        if not opening:
            if "`" not in rest:
                opened, opening = match.start(), marks
        elif marks.startswith(opening) and not rest.strip():
            spans.append((opened, match.end() - 1))
            opening = ""
    return [*spans, (opened, end)] if opening else spans


def _last(pattern: re.Pattern[str], text: str, low: int, high: int) -> int:
    match = pattern.match(text, low, high)
    return match.end() if match else 0


def _character_end(text: str, low: int, high: int) -> int:
    """Keeps an accent with its letter, an emoji sequence whole, and CR with LF."""
    for end in range(high, low - 1, -1):
        before, after = text[end - 1], text[end]
        joined = _JOINER in (before, after) or before + after == "\r\n" or "\U0001f3fb" <= after <= "\U0001f3ff"
        if not joined and not unicodedata.category(after).startswith("M"):
            return end
    return high
