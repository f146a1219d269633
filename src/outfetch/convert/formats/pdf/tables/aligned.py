"""Finds the tables whose columns are only lined up, with no rules between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from outfetch.convert.formats.pdf.drawings import Drawings
from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import Line
from outfetch.convert.formats.pdf.paragraphs import BULLET
from outfetch.convert.formats.pdf.tables.grid import Table, cells, grid_of, gutters
from outfetch.convert.formats.pdf.tables.rows import NUMBER
from outfetch.convert.formats.pdf.tables.ruled import shade_edges
from outfetch.convert.formats.pdf.text import CAPTION

_MARKER = re.compile(
    rf"{BULLET.pattern}|[-*–]|\[.{{1,12}}\]|\(?(?:[A-Z]?[\d.]{{1,8}}|[A-Za-z]|[ivx]+)[.)]?|\^\w+|[☐☑☒]"
)
_CONTENTS = re.compile(r"(?:[.·] ?){5} ?(?:\d{1,4}(?:, \d+)*|[ivxl]+)$")
_EQUATION = re.compile(r"\([A-Z]?[\d.]+[a-z]?\)")
# In ems, from one baseline to the next.
_WIDEST_DROP = 3.3
_MOST_LINES_BETWEEN = 12


def with_aligned_tables(lines: Sequence[Line], drawings: Drawings) -> Iterator[Line | Table]:
    """The lines of one column, in which those of each table are replaced by it."""
    split = [_cells(line) for line in lines]
    done = at = 0
    while at < len(lines):
        if len(split[at]) < 2 or _is_item(split[at]):
            at += 1
            continue
        end = _last_row(lines, split, at) + 1
        start, stop = _with_loose_ends(lines, split, range(at, end), done, drawings)
        if table := _table(lines[start:stop], split[start:stop], drawings):
            yield from lines[done:start]
            yield table
            done = end = stop
        at = end
    yield from lines[done:]


def _cells(line: Line) -> list[Line]:
    if len(line.words) == 1 or _CONTENTS.search(line.text) or CAPTION.match(line.text):
        return [line]
    split = cells(line)
    # Justified text stretches all its spaces alike, and those after a full stop more.
    if len(split) > 1 and line.word_count > 4:
        gaps = sorted(word.left - before.right for before, word in pairwise(line.words))
        usual = gaps[len(gaps) // 2]
        if line.size * 0.36 < usual and gaps[-1] < min(usual * 2.6, line.size * 1.7) and len(split) * 2 < len(gaps):
            return [line]
    return split


def _is_item(split: Sequence[Line]) -> bool:
    """Whether it is an item of a list, a numbered heading or a numbered equation."""
    return len(split) == 2 and bool(BULLET.fullmatch(split[0].text) or _EQUATION.fullmatch(split[1].text))


def _last_row(lines: Sequence[Line], split: Sequence[Sequence[Line]], first: int) -> int:
    """The last line of several cells that belongs with the `first`."""
    last, members = first, [split[first]]
    for index in range(first + 1, len(lines)):
        line, own = lines[index], split[index]
        drop = (line.baseline - lines[index - 1].baseline) / max(line.size, lines[index - 1].size)
        if drop > _WIDEST_DROP or index - last > _MOST_LINES_BETWEEN or CAPTION.match(line.text):
            break
        model = max(members[-8:], key=len)
        if len(own) > 1:
            if len(members) > 2 and (drop > 2.2 or index - last > 1) and not _fits(own, model):
                break
            last = index
            members.append(own)
        elif _is_across(line, model, members[-8:]) and not _is_subheading(lines, split, index, model):
            break
    return last


def _fits(own: Sequence[Line], model: Sequence[Line]) -> bool:
    """Whether few of the cells cross a gap of the `model` row."""
    crossed = sum(any(cell.left < a.right and cell.right > b.left for a, b in pairwise(model)) for cell in own)
    return crossed * 3 < len(own)


def _is_across(line: Line, model: Sequence[Line], members: Sequence[Sequence[Line]]) -> bool:
    """Whether a line of one cell reaches from one column into another, or starts left of them all."""
    if line.left < min(row[0].left for row in members) - line.size * 2.5 and members[0][0].left < model[1].left:
        return len(members) > 1 or line.right > model[0].left
    return any(line.left < a.right and line.right > b.left + line.size / 2 for a, b in pairwise(model))


def _is_subheading(lines: Sequence[Line], split: Sequence[Sequence[Line]], index: int, model: Sequence[Line]) -> bool:
    """Whether a line names the rows after it, which go on in the same columns."""
    line, following = lines[index], split[index + 1] if index + 1 < len(lines) else ()
    is_short = line.right - line.left < (model[-1].right - model[0].left) * 0.75 and not line.text.endswith(".")
    return (
        is_short and len(following) > 2 and len(model) > 2 and _fits(following, model) and line.size < model[0].size + 1
    )


def _with_loose_ends(
    lines: Sequence[Line], split: Sequence[Sequence[Line]], rows: range, least: int, drawings: Drawings
) -> tuple[int, int]:
    """The start and end of a table, with the lines of one cell that begin its head or finish its last row."""
    start, stop = rows.start, rows.stop
    model, box = max(split[start:stop], key=len), around(lines[start:stop])
    rules = [rule.top for rule in drawings.across if rule.width > box.width * 0.9 and rule.left < box.left + 20]

    def belongs(line: Line, neighbour: Line, outside: Sequence[float]) -> bool:
        low, high = sorted((line.baseline, neighbour.baseline))
        if high - low > line.size * 1.7 or CAPTION.match(line.text) or line.size > neighbour.size + 1:
            return False
        if any(low < y < high for y in rules) or line.left < box.left - line.size:
            return False
        if line.left > model[0].right and line.right < box.right + line.size * 12:
            return True
        is_enclosed = any(abs(y - line.baseline) < line.size * 4 for y in outside)
        return line.right < model[1].left and (is_enclosed or high - low < line.size * 0.9 or line.text[0].islower())

    while start > least and belongs(lines[start - 1], lines[start], [y for y in rules if y < lines[start - 1].top]):
        if lines[start - 1].text.endswith((".", ":")) and lines[start - 1].left < model[0].right:
            break
        start -= 1
    while stop < len(lines) and belongs(lines[stop], lines[stop - 1], [y for y in rules if y > lines[stop].baseline]):
        stop += 1
    return start, stop


def _table(lines: Sequence[Line], split: Sequence[Sequence[Line]], drawings: Drawings) -> Table | None:
    full = [row for row in split if len(row) > 1]
    if len(full) < 2:
        return None
    text = around(lines)
    reach = lines[0].size * 1.5
    box = Box(text.left - reach, text.top - reach, text.right + reach, text.bottom + reach)
    rules = [rule for rule in drawings.across if box.holds(rule)]
    inner = [rule for rule in rules if text.top < rule.top < text.bottom and rule.width > text.width * 0.95]
    shades = [shade for shade in drawings.shades if box.holds(shade)]
    if not inner and not (_is_plainly_a_table(full) and _is_ordinary_text(lines, text, drawings)):
        return None
    edges = gutters(split)
    crossing = [any(cell.left + cell.size < x < cell.right - cell.size for cell in row for x in edges) for row in split]
    if not edges or sum(crossing) > len(split) * (0.5 if inner else 0.34):
        return None
    grid = grid_of(split, edges, rules + shade_edges(shades))
    filled = sum(bool(cell) for row in grid for cell in row)
    is_dense = filled > len(grid) * len(grid[0]) * (0.25 if inner or shades else 0.5)
    return Table(grid, lines) if len(grid) > 1 and len(grid[0]) > 1 and is_dense else None


def _is_ordinary_text(lines: Sequence[Line], box: Box, drawings: Drawings) -> bool:
    """False for code, for formulas, contents, prose with notes in its margin and a figure's labels."""
    if sum(bool(_CONTENTS.search(line.text)) for line in lines) * 5 > len(lines):
        return False
    long = [line for line in lines if line.word_count > 8 and line.text.isascii() and len(line.cells()) == 1]
    if sum(line.right - line.left > box.width * 0.72 for line in long) * 5 > len(lines) * 2:
        return False
    words = [word for line in lines for word in line.words]
    formula = sum(word.font.is_math and not NUMBER.fullmatch(word.text) and word.text not in ".,±" for word in words)
    is_formula = formula * 3 > len(words) and sum(line.word_count > 1 for line in lines) * 2 < len(lines)
    if is_formula or sum(line.is_code for line in lines) * 3 > len(lines) * 2:
        return False
    return sum(shape.within(box).area for shape in drawings.shapes if shape.area < box.area) < box.area / 5


def _is_plainly_a_table(rows: Sequence[Sequence[Line]]) -> bool:
    """False for a list, for headings with their numbers, and for two lines whose gaps may meet by chance."""
    pairs = [row for row in rows if len(row) == 2]
    items = sum(bool(_MARKER.fullmatch(row[0].text)) and not NUMBER.fullmatch(row[1].text) for row in pairs)
    if items * 3 > len(rows) * 2 or sum(map(_is_item, pairs)) * 2 > len(rows):
        return False
    return len(rows) > 2 or (len(rows[0]) == len(rows[1]) > 2 and any(NUMBER.fullmatch(cell.text) for cell in rows[1]))
