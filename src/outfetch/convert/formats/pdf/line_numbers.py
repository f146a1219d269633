"""Finds the numbers in the margin of a manuscript, a bill or a listing, which would be read into its sentences."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise
from statistics import median

from outfetch.convert.formats.pdf.geometry import around
from outfetch.convert.formats.pdf.lines import Line, Word, lines_of
from outfetch.convert.formats.pdf.text import SENTENCE_END, is_wide

_LEAST, _MOST = 3, 400
# Pleading paper numbers every line of the sheet, with text or without.
_WHOLE_SHEET = 15


def without_line_numbers(phrases: list[Line], *, keep: bool) -> list[Line]:
    """`keep` leaves them in, and says what they are."""
    stacks: dict[tuple[float, int], list[Word]] = defaultdict(list)
    ends = (word for phrase in phrases for word in dict.fromkeys((phrase.words[0], phrase.words[-1])))
    for word in islice((word for word in ends if word.text.isdecimal() and len(word.text) < 6), _MOST):
        near = (key for key in stacks if key[0] == word.size and abs(key[1] - word.right) < word.size * 1.3)
        stacks[next(near, (word.size, round(word.right)))].append(word)
    numbers = {
        word
        for stack in stacks.values()
        for run in _counting(sorted(stack, key=lambda word: word.baseline))
        if _number_lines(run, phrases)
        for word in run
    }
    if not numbers:
        return phrases
    if keep:
        for word in numbers:
            word.text = f"(line {word.text})"
    kept = ([word for word in phrase.words if keep or word not in numbers] for phrase in phrases)
    return [Line(words) for words in kept if words]


def _counting(stack: Sequence[Word]) -> list[list[Word]]:
    """The runs that go up by 1, by 5 or by 10."""
    runs = [[stack[0]]]
    for before, word in pairwise(stack):
        if int(word.text) - int(before.text) not in (1, 4, 5, 10):
            runs.append([])
        runs[-1].append(word)
    return [run for run in runs if len(run) >= _LEAST]


def _number_lines(numbers: Sequence[Word], phrases: Sequence[Line]) -> bool:
    """Unlike the numbers of a list or a table, they pay no heed to where a sentence starts."""
    own, box = set(numbers), around(numbers)
    level = (phrase for phrase in phrases if box.top < phrase.baseline < box.bottom + numbers[0].size / 2)
    beside = [Line(words) for phrase in level if (words := [word for word in phrase.words if word not in own])]
    if not beside or sum(each.left < box.right - 1 and each.right > box.left + 1 for each in beside) * 10 > len(beside):
        return False
    size = median(phrase.size for phrase in beside)
    # The column that they number is to their right, if there is one.
    side = [each for each in beside if each.left > box.left] or beside
    start = min(each.left for each in side)
    lines = lines_of(each for each in side if each.left < start + size * 12)
    is_small = numbers[0].size < size * 0.9
    if any(int(word.text) - int(last.text) > 1 for last, word in pairwise(numbers)):
        counted = int(numbers[-1].text) - int(numbers[0].text)
        return len(lines) > counted * 0.6 and (is_small or _runs_on(lines))
    levels = {round(line.baseline) + step for line in beside for step in (-1, 0, 1)}
    idle = sum(round(word.baseline) not in levels for word in numbers)
    is_outermost = len(side) == len(beside)
    if len(numbers) >= _WHOLE_SHEET and ((is_small and idle < 3) or (idle > 2 and _is_even(numbers) and is_outermost)):
        return True
    if is_small and is_outermost and start - box.right > size and median(line.word_count for line in lines) > 6:
        return len(numbers) > 4
    if sum(line.is_code for line in lines) * 2 > len(lines):
        return is_small or not numbers[0].font.is_monospaced
    # A table has more columns, and a list's number stands only where an item starts.
    cells = sum(len(line.cells()) for line in lines_of(side))
    if cells > len(lines) * (1.3 if len(numbers) < _WHOLE_SHEET else 2.3) or len(lines) > len(numbers) * 1.3:
        return False
    return _runs_on(lines)


def _is_even(numbers: Sequence[Word]) -> bool:
    drops = [word.baseline - last.baseline for last, word in pairwise(numbers)]
    return max(drops) < min(drops) * 1.1


def _runs_on(lines: Sequence[Line]) -> bool:
    """Whether sentences often go on from one line to the next."""
    edge = max(line.right for line in lines)
    count = sum(
        last.word_count > 4
        and last.right > edge - (edge - last.left) / 4
        and not SENTENCE_END.search(last.text)
        and (line.text[0].islower() or (is_wide(line.text[0]) and last.right > edge - last.size * 1.5))
        for last, line in pairwise(lines)
    )
    # A list in lower case has no sentences at all.
    has_sentences = any(re.search(r"\w[.,;](?: |$)|[，。]", line.text) for line in lines)
    return has_sentences and len(lines) > 2 and count >= max(len(lines) / 6, 1 + (len(lines) > 4))
