"""Counts the items of a list with several levels, and gives each its label."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from outfetch.convert.formats.office.numerals import numeral
from outfetch.convert.formats.office.symbols import bullet

_PLACE = re.compile(r"%(10|[1-9])")
# By how the name of a slide's numbering scheme starts. Its end names the marks around the number.
_NUMERALS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
    "circleNum": "decimalEnclosedCircle",
    "arabicDb": "decimalFullWidth",
    "ea1": "chineseCounting",
    "arabic1": "arabicAlpha",
    "arabic2": "arabicAbjad",
    "hebrew2": "hebrew2",
    "thaiAlpha": "thaiLetters",
    "thaiNum": "thaiNumbers",
    "hindiNum": "hindiNumbers",
}
_MARKS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


class Level(NamedTuple):
    style: str = "bullet"
    """A style of `numeral`, or "bullet"."""
    pattern: str = ""
    """The label, with %1 for the number of the first level, as in "第%1条". Or else the bullet."""
    start: int = 1
    is_legal: bool = False
    """Whether the label has all its numbers in digits."""
    restarts_after: int = 99
    """An item of any of the first so many levels makes this one start again, if it is of a higher level."""


class Counter:
    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}

    def restart(self, depth: int, number: int) -> None:
        """Give the next item at `depth` this number."""
        self._numbers[depth] = number - 1

    def label(self, levels: Mapping[int, Level], depth: int) -> str:
        """Count one more item."""
        numbers, level = self._numbers, levels.get(depth, Level())
        for other in [each for each in numbers if each > depth and depth < levels.get(each, level).restarts_after]:
            del numbers[other]
        numbers[depth] = numbers.get(depth, level.start - 1) + 1
        if level.style == "bullet":
            return bullet(level.pattern)

        def number(place: re.Match[str]) -> str:
            index = int(place[1]) - 1
            named = levels.get(index, Level())
            in_digits = level.is_legal and not named.style.startswith("decimalZero")
            # A level that was skipped counts as begun.
            return numeral(numbers.setdefault(index, named.start), "decimal" if in_digits else named.style)

        return _PLACE.sub(number, level.pattern[:200]).strip()


class AutoNumbers:
    """Numbers the paragraphs of one shape. A run of numbers ends at a paragraph of its level that is not part of it."""

    def __init__(self) -> None:
        self._runs: dict[int, tuple[str, int, int]] = {}

    def label(self, level: int, scheme: str, start: int = 1) -> str:
        """`scheme` is such as "alphaLcParenR", or "" for a paragraph with no number."""
        *before, last = self._runs.get(level, ("", 0, 0))
        number = last + 1 if before == [scheme, start] else start
        self._runs = {each: run for each, run in self._runs.items() if each < level} | {level: (scheme, start, number)}
        style = next((style for name, style in _NUMERALS.items() if scheme.startswith(name)), "decimal")
        marks = next((marks for name, marks in _MARKS.items() if scheme.endswith(name)), "{}")
        return marks.format(numeral(number, style)) if scheme else ""
