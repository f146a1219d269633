"""Joins a page's lines into paragraphs, lists and listings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from outfetch.convert.formats.common import fenced
from outfetch.convert.formats.pdf.lines import Line
from outfetch.convert.formats.pdf.text import WIDE, is_wide

# With the private-use codes of Word's Symbol and Wingdings fonts.
BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢►\x88\uf06e\uf076\uf0a7\uf0b7\uf0d8\uf0fc] ?|[-*] ")
_ITEM = re.compile(rf"{BULLET.pattern}|\[\d{{1,3}}\] |\(?\d{{1,2}}[.)] ")
_SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"')”）]?$")
_LEADER = re.compile(r" ?(?:[.·…] ?){5,}")
_MARKUP = re.compile(r"^(?=#+ |```|~~~|[-=]+$)", re.MULTILINE)
# Justified Chinese, and a heading of two characters, may be spaced out.
_LETTER_SPACE = re.compile(f"(?<=[{WIDE}]) (?=[{WIDE}](?![\u3400-\u9fff]))")
_FIRST_WORD = re.compile(r"[!-~]*.")
# In ems: no column of running text is narrower.
_NARROWEST = 9


@dataclass(slots=True)
class Block:
    """A piece of a page, in Markdown."""

    text: str
    size: float = 0
    """Of its type, if it is short enough to be a heading."""
    is_bold: bool = False
    level: int = 0
    """Above 0 for a heading."""


def paragraphs(lines: Sequence[Line]) -> Iterator[Block]:
    """`lines` are in reading order."""
    drops = [line.bottom - before.bottom for before, line in pairwise(lines) if _is_below(before, line, 2.6)]
    spacing = median_low(drops) if len(drops) > 2 else 0
    group: list[Line] = []
    joints: list[bool] = []
    for index, line in enumerate(lines):
        if group:
            before = group[-1]
            near = _is_below(before, line, max(1.5, 1.25 * spacing / line.size))
            wraps = _wraps(before, line, lines[max(index - 3, 0) : index + 2], near=near)
            if wraps or (near and _is_alike(group, line)) or _is_same_listing(group, line):
                joints.append(wraps)
            else:
                yield _block(group, joints)
                group, joints = [], []
        group.append(line)
    if group:
        yield _block(group, joints)


def _is_below(before: Line, line: Line, ems: float) -> bool:
    return (
        0 < line.bottom - before.bottom <= line.size * ems
        and line.left < before.right + line.size * 4
        and line.right > before.left - line.size * 4
    )


def _wraps(before: Line, line: Line, around: Sequence[Line], *, near: bool) -> bool:
    """Whether `line` goes on with the text of `before`, which had no room for its first word."""
    ends = bool(_SENTENCE_END.search(before.text))
    if line.left > before.right and line.top < before.top:  # At the top of the next column.
        return not ends and line.text[0].islower()
    if not near and (ends or not _is_below(before, line, 1.8)):
        return False
    if before.right - before.left < before.size * _NARROWEST or _LEADER.search(before.text):
        return False
    if len(before.spans) > 1 and len(before.cells()) > 2:
        return False
    is_indented = 0.7 < (line.left - before.left) / line.size < 3
    if BULLET.match(line.text) or (ends and (is_indented or _ITEM.match(line.text))):
        return False
    # A span's font is that of its first character, so a line of prose may seem bold.
    changes_weight = line.is_bold != before.is_bold and (ends or before.word_count < 9)
    if (changes_weight or abs(line.size - before.size) > 0.6) and not line.text[0].islower():
        return False
    edge = max(each.right for each in around if each.left < before.right and each.size == before.size)
    word = _FIRST_WORD.match(line.text)
    return before.right + line.size * (2 + 0.5 * len(word[0] if word else "")) > edge


def _is_alike(group: Sequence[Line], line: Line) -> bool:
    """Whether `line` belongs on a line of its own in the same block, as in an address or a list."""
    first = group[0]
    if abs(line.size - first.size) > 0.6 or line.is_code != first.is_code:
        return False
    if BULLET.match(line.text) or BULLET.match(first.text):
        return bool(BULLET.match(line.text)) == bool(BULLET.match(first.text))
    ends_paragraph = group[-1].word_count > 1 and _SENTENCE_END.search(group[-1].text)
    return line.is_bold == first.is_bold and not ends_paragraph


def _is_same_listing(group: Sequence[Line], line: Line) -> bool:
    before = group[-1]
    return line.is_code and before.is_code and group[0].is_code and 0 < line.bottom - before.bottom < line.size * 3


def _block(lines: Sequence[Line], joints: Sequence[bool]) -> Block:
    if all(line.is_code for line in lines) and not BULLET.match(lines[0].text):
        return Block(fenced(_listing(lines)))
    texts = [_as_item(lines[0], lines[0])]
    for line, wraps in zip(lines[1:], joints, strict=True):
        if wraps:
            texts[-1] = _unwrapped(texts[-1], line.text)
        else:
            texts.append(_as_item(line, lines[0]))
    text = _MARKUP.sub(r"\\", _LEADER.sub(" .... ", "\n".join(texts)))
    if not text.isascii():
        text = _LETTER_SPACE.sub("", text)
    if len(lines) > 3:
        return Block(text)
    return Block(text, round(lines[0].size * 2) / 2, all(line.is_bold for line in lines))


def _as_item(line: Line, first: Line) -> str:
    bullet = BULLET.match(line.text)
    if not bullet:
        return line.text
    return f"{'  ' * (line.left > first.left + line.size)}- {line.text[bullet.end() :]}"


def _unwrapped(start: str, rest: str) -> str:
    if start.endswith("-") and start[-2:-1].isalnum():
        word = start.rpartition(" ")[2]
        is_broken = word[:-1].lstrip("(\"'").isalpha() and rest[0].islower()
        return start[:-1] + rest if is_broken else start + rest
    is_tight = (is_wide(start[-1]) and is_wide(rest[0])) or (start[-1] == "/" and "://" in start.rpartition(" ")[2])
    return start + rest if is_tight else f"{start} {rest}"


def _listing(lines: Sequence[Line]) -> str:
    """With its indents, gaps and blank lines."""
    longest = max((span for line in lines for span in line.spans), key=lambda span: len(span.text))
    width = min(max((longest.right - longest.left) / len(longest.text), longest.size * 0.5), longest.size * 0.62)
    margin = min(line.left for line in lines)
    texts = []
    for index, line in enumerate(lines):
        text = "\n" if index and line.bottom - lines[index - 1].bottom > line.size * 1.9 else ""
        end = margin
        for span in line.spans:
            text += " " * min(round((span.left - end) / width), 80) + span.text
            end = span.right
        texts.append(text)
    return "\n".join(texts)
