"""Puts a page in reading order, by cutting it where columns stand side by side.

A gap that runs down the page may part two columns of text, or two columns of a table. The order of drawing tells
most of them apart: a table is drawn row by row. The rest are told by their text.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import Line, is_prose, lines_of
from outfetch.convert.formats.pdf.tables.grid import Table

Piece = Line | Table
_Strip = list[Piece]
"""Pieces that no level cut could part."""

_MOST_GUTTERS = 12
_DEEPEST = 12
# In ems.
_NARROWEST_GUTTER, _NARROWEST_COLUMN, _LONG_LINE = 0.6, 5, 11


def flows(pieces: Sequence[Piece], rules: Sequence[Box], depth: int = 0) -> Iterator[Sequence[Piece]]:
    """The parts of a page, in order. Each is read from the top down. `rules` are the horizontal ones."""
    if parts := len(pieces) > 3 and depth < _DEEPEST and _cut(pieces, rules):
        for part in parts:
            yield from flows(part, rules, depth + 1)
    elif pieces:
        yield pieces


def _cut(pieces: Sequence[Piece], rules: Sequence[Box]) -> list[list[Piece]] | None:
    """What lies above the tallest pair of columns, the two, and what lies below."""
    strips, size = _strips(pieces), median([piece.size for piece in pieces])
    runs = [(x, run) for x in _gutters(pieces, size) for run in _runs(strips, x, size, rules)]
    for x, run in sorted(runs, key=lambda each: each[1][0][0].top - max(piece.bottom for piece in each[1][-1])):
        left, right = _sides([piece for strip in run for piece in strip], x)
        if len(left) > 1 and right and _are_columns(left, right, size, rules):
            taken, top = {id(piece) for piece in left + right}, min(piece.top for piece in left + right)
            rest = [piece for piece in pieces if id(piece) not in taken]
            return [[each for each in rest if each.top < top], left, right, [each for each in rest if each.top >= top]]
    return None


def _strips(pieces: Sequence[Piece]) -> list[_Strip]:
    strips: list[_Strip] = []
    bottom = -1e9
    for piece in sorted(pieces, key=lambda piece: piece.top):
        if piece.top > bottom - piece.size * 0.2:
            strips.append([])
        strips[-1].append(piece)
        bottom = max(bottom, piece.bottom)
    return strips


def _gutters(pieces: Sequence[Piece], size: float) -> list[float]:
    """Where a right-hand column may start: where much text does."""
    least = min([piece.left for piece in pieces]) + size * _NARROWEST_COLUMN
    starts: Counter[int] = Counter()
    for piece in pieces:
        if piece.left > least:
            starts[int(piece.left)] += int(piece.right - piece.left)
    return [x for x, width in starts.most_common(_MOST_GUTTERS) if width > size * _NARROWEST_COLUMN]


def _runs(strips: Sequence[_Strip], x: float, size: float, rules: Sequence[Box]) -> Iterator[list[_Strip]]:
    """The stretches of strips with a gap just before `x`, and their parts between rules or blank bands."""
    run: list[_Strip] = []
    for strip in [*strips, None]:
        # A line of code that is too long may stick out into the gutter, and a little beyond.
        if strip and not any(
            piece.left < x - size * 1.5 and piece.right > x - size * (-2 if _is_code(piece) else _NARROWEST_GUTTER)
            for piece in strip
        ):
            run.append(strip)
            continue
        if sum(map(len, run)) > 3:
            yield run
            yield from (
                part for part in _parts(run, x, size, rules) if len(run) > len(part) and sum(map(len, part)) > 15
            )
        run = []


def _parts(run: Sequence[_Strip], x: float, size: float, rules: Sequence[Box]) -> Iterator[list[_Strip]]:
    crossing = [rule.top for rule in rules if rule.left < x - size * 3 and rule.right > x + size * 3]
    part = [run[0]]
    for above, strip in pairwise(run):
        top, bottom = max([piece.bottom for piece in above]), strip[0].top
        if bottom - top > size * 1.8 or any(top - 2 < y < bottom + 2 for y in crossing):
            yield part
            part = []
        part.append(strip)
    yield part


def _sides(pieces: Sequence[Piece], x: float) -> tuple[list[Piece], list[Piece]]:
    """Without what only happens to keep to one side: a heading under both columns, or a date over them."""
    left = [piece for piece in pieces if piece.left < x - piece.size * 1.5 and piece.left + piece.right < 2 * x + 50]
    taken = set(map(id, left))
    right = [piece for piece in pieces if id(piece) not in taken]
    if not left or not right:
        return left, right
    bottom, last = max([piece.bottom for piece in right]), max([piece.order for piece in right])
    bottom = max([bottom, *[piece.bottom for piece in left if piece.order < last]])
    left = [piece for piece in left if piece.top < bottom + piece.size * 0.7 or not _starts_anew(left, bottom)]
    if not left:
        return left, right
    top, first = min([piece.top for piece in left]), min([piece.order for piece in left])
    return left, [piece for piece in right if piece.bottom > top or piece.order > first]


def _starts_anew(pieces: Sequence[Piece], y: float) -> bool:
    return not any(y - piece.size / 2 < piece.top < y + piece.size * 0.7 for piece in pieces)


def _are_columns(left: Sequence[Piece], right: Sequence[Piece], size: float, rules: Sequence[Box]) -> bool:
    one, other = around(left), around(right)
    if min(one.width, other.width) < size * _NARROWEST_COLUMN or one.top > other.bottom or other.top > one.bottom:
        return False
    sides = [lines_of(piece for piece in side if isinstance(piece, Line)) for side in (left, right)]
    fewer, more = sorted(sides, key=len)
    order = sorted([(piece.order, is_right) for is_right, side in enumerate((left, right)) for piece in side])
    turns = sum(before[1] != after[1] for before, after in pairwise(order))
    crossing = (rule for rule in rules if rule.left < one.right - size and rule.right > other.left + size)
    if sum(one.top < rule.top < one.bottom for rule in crossing) > 1:
        return turns <= 1 and all(map(_is_prose, sides))
    reach = max(round(size / 7), 1)
    levels = {round(line.baseline) + near for line in more for near in range(-reach, reach + 1)}
    level = sum(round(line.baseline) in levels for line in fewer) / max(len(fewer), 1)
    if turns > 1 and turns * 4 > len(fewer):
        if len(fewer) > 7 and min(one.width, other.width) > max(size * 15, max(one.width, other.width) * 0.75):
            is_text = level < 0.6 and not any(map(_has_cells, sides))
            return is_text or any(map(_is_justified, sides)) or all(map(_is_unbroken, sides))
        return len(fewer) > 2 and all(map(_is_unbroken, sides))
    if level < 0.8:
        return True
    return len(fewer) > 1 and (any(map(_is_prose, sides)) or all(_is_text(side, size) for side in sides))


def _is_code(piece: Piece) -> bool:
    return isinstance(piece, Line) and piece.words[0].font.is_monospaced


def _is_prose(lines: Sequence[Line]) -> bool:
    return is_prose(lines) and not _has_cells(lines)


def _has_cells(lines: Sequence[Line]) -> bool:
    return sum(len(line.cells(1.5)) > 1 for line in lines) * 3 >= len(lines)


def _is_text(lines: Sequence[Line], size: float) -> bool:
    """Whether many of the lines are code, or longer than cells mostly are."""
    long = sum(
        line.is_code or any(each.right - each.left > size * _LONG_LINE for each in line.cells()) for line in lines
    )
    return long * 5 >= len(lines) * 2


def _is_justified(lines: Sequence[Line]) -> bool:
    """Whether many lines of prose end at the very same place."""
    edge = median(sorted(line.right for line in lines)[-len(lines) // 3 :])
    full = [line for line in lines if abs(line.right - edge) < line.size * 0.4 and len(line.cells()) == 1]
    return sum(line.word_count > 4 for line in full) > max(len(lines) * 0.35, 4)


def _is_unbroken(lines: Sequence[Line]) -> bool:
    """Whether most lines fill their column, and follow closely. A table's cells each end short, and leave gaps."""
    box = around(lines)
    drops = [line.baseline - before.baseline for before, line in pairwise(lines)]
    full = sum(line.right > box.right - box.width / 4 for line in lines)
    return (
        _is_prose(lines)
        and full >= len(lines) * 0.7
        and sum(drop < min(drops) * 1.15 for drop in drops) >= len(drops) * 0.7
    )
