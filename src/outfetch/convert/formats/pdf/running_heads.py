"""Finds running heads and feet: lines set apart in a page's margin that recur, or that count the pages.

A line that changes from page to page is dropped only if what changes is surely the page's number. "Invoice 7311" after
"Invoice 7310" counts up too, and so does "Question 2" on page 2.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from outfetch.convert.formats.pdf.lines import Line, lines_of
from outfetch.convert.formats.pdf.text import letters

# As shares of the page's height. LaTeX sets its page numbers well above the bottom.
_TOP_MARGIN, _BOTTOM_MARGIN = 0.13, 0.16
_MOST_LINES = 3
# Anything larger than this, beside the page's usual text, is a title.
_LARGEST = 1.25
# A line of more pieces is the head of a table that runs over several pages.
_MOST_CELLS = 3
_N = r"(\d{1,5}|[ivxl]{1,7}|[IVXL]{1,7})"
_OF = r"(?: ?(?:/|of|von|de|sur|di|van|из) ?\d+)?"
# A number that stands alone in its part of the line, that is called a page's, or that a bar sets off.
_PAGE_NUMBER = re.compile(
    rf"^[-–—\[(·] ?{_N} ?[-–—\])·]$|^{_N}{_OF}$|(?<!\w)(?i:page|pg\.|p\.|seite|p[aá]gina|стр\.) ?{_N}{_OF}\b"
    rf"|第 ?{_N} ?[页頁]|^{_N} [|•·] | [|•·] {_N}$"
)
_LABEL = re.compile(
    r"^(?:[^\W\d]+ (?=\d+[.:] |[A-Z][.:] )|(?i:chapter|appendix|section|part) )?(?:\d+|[A-Z])(?:\.\d+)*[.:]? "
    r"|^第.{1,5}[章节節]"
)
# A reference or a date. A year alone is part of a title.
_FACT = re.compile(r"(?<!\d)(?!(?:19|20)\d\d\b)\d{3}|\d[/-]\d")
# So many pages on either side are compared.
_NEAR = 8
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50}


class RunningHeads:
    """Add each page, then ask about it. The more pages that are added first, the more is known."""

    def __init__(self, page_count: int) -> None:
        self._page_count = page_count
        self._enough = 2 if page_count <= 6 else 3
        self._pages: dict[Hashable, set[int]] = defaultdict(set)
        """Where each mark was seen."""
        self._added: set[int] = set()
        self._margins: dict[int, list[Line]] = {}
        self._titles: set[str] = set()
        self._last: dict[tuple[int, str], str] = {}
        """The last wording at each level, by how it starts."""

    def add(self, index: int, phrases: Sequence[Line], height: float) -> None:
        size = sorted([phrase.size for phrase in phrases])[len(phrases) // 2] if phrases else 0
        self._margins[index] = margin = _margin_lines(phrases, height, size)
        for line in margin:
            words = _without_page_number(line)
            for mark in (line.text, words, _start(line.text), _start(words), *self._offsets(line, index)):
                self._pages[_level(line), mark].add(index)
        in_margin = {word for line in margin for word in line.words}
        titles = (each for each in phrases if each.size > size * 1.1 or each.words[0].font.is_bold)
        self._titles.update(_name(title.text) for title in titles if title.words[0] not in in_margin)
        self._added.add(index)

    def pop(self, index: int) -> dict[Line, bool]:
        """The lines that stand apart from the page's text, each with whether it can be dropped with no loss."""
        verdicts = {line: self._is_spare(line, index) for line in self._margins.pop(index)}
        return {line: verdict for line, verdict in verdicts.items() if verdict is not None}

    def _is_spare(self, line: Line, index: int) -> bool | None:
        """None if the line is part of the page's text after all."""
        level, near = _level(line), self._added.intersection(range(index - _NEAR, index + _NEAR + 1))
        seen = [near & self._pages[level, offset] for offset in self._offsets(line, index)]
        is_numbered = any(len(pages) >= self._enough for pages in seen)
        words = _without_page_number(line) if is_numbered else line.text
        pages, last = near & self._pages[level, words], self._last.get((level, _start(words)))
        self._last[level, _start(words)] = words
        if is_numbered and (words == last or all(_name(cell) in self._titles for cell in words.split("  ") if cell)):
            return True
        if len(pages) < self._enough:
            return False if is_numbered else None
        # A line that only some pages share, or that has a number in it, may stand nowhere else. It is kept once.
        facing = {each for each in near if (each - index) % 2 == 0}
        is_everywhere = len(pages) > len(near) * 0.6 or (pages <= facing and len(pages) >= len(facing) - 1)
        varies = bool(near & self._pages[level, _start(words)] - pages)
        if varies and not is_numbered:  # Such as "Status: paid".
            return None
        return words == last or (is_everywhere and not varies and not _FACT.search(words))

    def _offsets(self, line: Line, index: int) -> Iterator[int]:
        """From the page's index to each number in the line that may be the page's."""
        for cell in line.cells():
            for match in _PAGE_NUMBER.finditer(cell.text):
                value = _value(number := match[match.lastindex or 0])
                if value < self._page_count + 100 or match[0] != number:
                    yield value - index


def _margin_lines(phrases: Sequence[Line], page_height: float, size: float) -> list[Line]:
    top = lines_of(phrase for phrase in phrases if phrase.top < page_height * _TOP_MARGIN + size * 3)
    bottom = lines_of(phrase for phrase in phrases if phrase.top > page_height * (1 - _BOTTOM_MARGIN) - size * 3)
    lines = [line for line in _set_apart(top, size) if line.top < page_height * _TOP_MARGIN]
    lines += [line for line in _set_apart(bottom[::-1], size) if line.top > page_height * (1 - _BOTTOM_MARGIN)]
    return [line for line in lines if line.size <= size * _LARGEST and len(line.cells(1.5)) <= _MOST_CELLS]


def _set_apart(inward: list[Line], size: float) -> list[Line]:
    """The first few lines, if a blank line parts them from the rest."""
    for count in range(1, min(_MOST_LINES + 1, len(inward))):
        if abs(inward[count].top - inward[count - 1].top) > size * 1.8:
            return inward[:count]
    return inward if len(inward) == 1 else []


def _level(line: Line) -> int:
    return round(line.top / 3)


def _without_page_number(line: Line) -> str:
    """With two spaces between its parts."""
    return "  ".join([_PAGE_NUMBER.sub("", cell.text) for cell in line.cells()]).strip()


def _start(text: str) -> str:
    return f"{text.partition(' ')[0][:4]}…"


def _name(title: str) -> str:
    return letters(_LABEL.sub("", title))


def _value(number: str) -> int:
    if number.isdecimal():
        return int(number)
    digits = [_ROMAN[letter] for letter in number.lower()]
    return sum(-digit if digit < max(digits[at:]) else digit for at, digit in enumerate(digits))
