"""Joins a page's lines into paragraphs, lists and listings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from outfetch.convert.formats.common import fenced
from outfetch.convert.formats.pdf.hyphens import BREAK
from outfetch.convert.formats.pdf.lines import Line, space
from outfetch.convert.formats.pdf.markup import Run, link, markdown
from outfetch.convert.formats.pdf.text import SENTENCE_END, WIDE, is_wide

# With the private-use codes of Word's Symbol and Wingdings fonts.
BULLET = re.compile(r"[•◦▪▫■□❑❖●○‣⁃∙·➢►\x88\uf06e\uf076\uf0a7\uf0b7\uf0d8\uf0fc] ?|[-*] ")
_ITEM = re.compile(rf"{BULLET.pattern}|\[\d{{1,3}}\] |\(?\d{{1,2}}[.)] ")
_SECTION = re.compile(r"\d+(?:\.\d+)+ ")
_LEADER = re.compile(r" ?(?:[.·…] ?){5,}")
_MARKUP = re.compile(r"^(?=#+ |\||```|~~~|[-=]+$)", re.MULTILINE)
# Justified Chinese, and a heading of two characters, may be spaced out.
_LETTER_SPACE = re.compile(f"(?<=[{WIDE}]) (?=[{WIDE}](?![\u3400-\u9fff]))")
_FIRST_WORD = re.compile(r"[!-~]*.")
# In ems: no column of running text is narrower.
_NARROWEST = 9
# In ems: a line this long was seldom ended on purpose.
_SURELY_WIDE = 26


@dataclass(slots=True)
class Block:
    """A piece of a page."""

    text: str
    """In Markdown."""
    size: float = 0
    """Of its type, if it is short enough to be a heading."""
    is_bold: bool = False
    level: int = 0
    """Above 0 for a heading."""

    @property
    def markdown(self) -> str:
        return f"{'#' * self.level} {self.text}" if self.level else self.text

    @classmethod
    def apart(cls, line: Line) -> "Block":
        """A line that is no part of a paragraph, and no heading."""
        return cls(_tidy(line.runs))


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
            is_listing = (
                before.is_code and group[0].is_code and (line.is_code or before.left > line.left + line.size / 2)
            )
            wraps = not is_listing and _wraps(before, line, lines[max(index - 3, 0) : index + 2], near=near)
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
    ends = bool(SENTENCE_END.search(before.text))
    if line.left > before.right and line.top < before.top:  # At the top of the next column.
        return not ends and line.text[0].islower()
    if not near and (ends or not _is_below(before, line, 1.8)):
        return False
    if before.right - before.left < before.size * _NARROWEST or _LEADER.search(before.text):
        return False
    if not line.text[0].islower() and len(before.cells()) > 2:
        return False
    is_indented = 0.7 < (line.left - before.left) / line.size < 3
    if (
        (_SECTION.match(line.text) and _SECTION.match(before.text))
        or BULLET.match(line.text)
        or (ends and (is_indented or _ITEM.match(line.text)))
    ):
        return False
    changes_weight = line.is_bold != before.is_bold and (ends or before.word_count < 9)
    if (changes_weight or abs(line.size - before.size) > 0.6) and not line.text[0].islower():
        return False
    edge = max(each.right for each in around if each.left < before.right and each.size == before.size)
    if not is_wide(line.text[0]) and before.right - before.left < before.size * _SURELY_WIDE and not _has_prose(around):
        return False
    if abs(line.right - before.right) < 0.3 and line.text[0].islower():  # Justified.
        return True
    word = _FIRST_WORD.match(line.text)
    return before.right + line.size * (2 + 0.5 * len(word[0] if word else "")) > edge


def _has_prose(lines: Sequence[Line]) -> bool:
    """Whether a sentence plainly runs on among them. Short lines may else be an address, or the items of a bill."""
    return any(
        line.text[0].islower() or before.text[-1] in "-," or abs(line.right - before.right) < 0.3 or line.size > 14
        for before, line in pairwise(lines)
    )


def _is_alike(group: Sequence[Line], line: Line) -> bool:
    """Whether `line` belongs on a line of its own in the same block, as in an address or a list."""
    first = group[0]
    if abs(line.size - first.size) > 0.6 or line.is_code != first.is_code:
        return False
    if line.is_bold and _SECTION.match(line.text):
        return False
    if BULLET.match(line.text) or BULLET.match(first.text):
        return bool(BULLET.match(line.text)) == bool(BULLET.match(first.text))
    ends_paragraph = group[-1].word_count > 1 and SENTENCE_END.search(group[-1].text)
    return line.is_bold == first.is_bold and not ends_paragraph


def _is_same_listing(group: Sequence[Line], line: Line) -> bool:
    before = group[-1]
    return line.is_code and before.is_code and group[0].is_code and 0 < line.bottom - before.bottom < line.size * 3


def _block(lines: Sequence[Line], joints: Sequence[bool]) -> Block:
    if _is_listing(lines):
        targets = dict.fromkeys(word.marks.link for line in lines for word in line.words)
        code = _listing(lines)
        unseen = [link("Link", target) for target in targets if target.rstrip("/") not in code]
        return Block("\n".join([fenced(code), *unseen]))
    runs = _as_item(lines[0], lines[0])
    for line, wraps in zip(lines[1:], joints, strict=True):
        runs = unwrapped(runs, line.runs) if wraps else [*runs, Run("\n"), *_as_item(line, lines[0])]
    if len(lines) > 3:
        return Block(_tidy(runs))
    return Block(_tidy(runs), round(lines[0].size * 2) / 2, all(line.is_bold for line in lines))


def _is_listing(lines: Sequence[Line]) -> bool:
    """A form that was typed in a monospaced font may have struck text, which a listing could not show."""
    if not all(line.is_code for line in lines) or BULLET.match(lines[0].text):
        return False
    return not any(word.marks.is_struck for line in lines for word in line.words)


def _tidy(runs: Sequence[Run]) -> str:
    text = _MARKUP.sub(r"\\", _LEADER.sub(" .... ", markdown(runs)))
    return text if text.isascii() else _LETTER_SPACE.sub("", text)


def _as_item(line: Line, first: Line) -> list[Run]:
    bullet = BULLET.match(line.text)
    if not bullet or not any(map(str.isalnum, line.text)):
        return list(line.runs)
    runs, skip = [Run(f"{'  ' * (line.left > first.left + line.size)}- ")], bullet.end()
    for run in line.runs:
        runs.append(run._replace(text=run.text[skip:]))
        skip = max(skip - len(run.text), 0)
    return runs


def unwrapped(start: list[Run], rest: Sequence[Run]) -> list[Run]:
    """`start`, with the line that goes on from it."""
    end, first = "".join([run.text[-200:] for run in start[-3:]]), rest[0].text
    word, joint = end.rpartition(" ")[2], " "
    if end[-1] in "-‐‑–" and end[-2:-1].isalnum():
        joint = ""
        if end[-1] in "-‐" and word[:-1].lstrip("(\"'“‘").isalpha() and first[0].islower():
            start[-1] = start[-1]._replace(text=start[-1].text[:-1] + BREAK)
    elif (is_wide(end[-1]) and is_wide(first[0])) or (end[-1] == "/" and "://" in word):
        joint = ""
    start += [rest[0]._replace(text=joint + first), *rest[1:]]
    return start


def _listing(lines: Sequence[Line]) -> str:
    """With its indents, gaps and blank lines."""
    pitch, margin = _pitch(lines), min(line.left for line in lines)
    drops = [line.baseline - before.baseline for before, line in pairwise(lines)]
    leading = min(max(min(drops, default=0), lines[0].size), lines[0].size * 1.6)
    texts = []
    for index, line in enumerate(lines):
        if index and drops[index - 1] > leading * 1.45:
            texts.append("")
        text, before = "", None
        for word in line.scripted:
            if before and word.left - before.right < pitch * 1.5:
                text += space(before, word)
            else:
                # By its column, so that errors do not add up. Wide characters take two.
                gap = (word.left - before.right) / pitch if before else 0
                column = (word.left - margin) / pitch - len(text)
                text += " " * min(round(column if abs(column - gap) < 1.5 or not before else gap), 120)
            text, before = text + word.text, word
        texts.append(text)
    return "\n".join(texts)


def _pitch(lines: Sequence[Line]) -> float:
    """From one column to the next. LaTeX's listings are set wider than their font, so the widest phrase tells."""
    phrases = [phrase for line in lines for phrase in line.cells() if phrase.text.isascii()]
    longest = max(phrases, key=lambda phrase: len(phrase.text), default=lines[0])
    return min(max((longest.right - longest.left) / len(longest.text), longest.size * 0.4), longest.size * 0.7)
