"""Checks the tables that liteparse found, finds the plainly aligned ones that it missed, and writes both."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from outfetch.convert.formats.pdf.lines import Line, columns, is_prose
from outfetch.convert.formats.pdf.paragraphs import BULLET
from outfetch.convert.formats.pdf.text import CAPTION, WIDE

Grid = list[list[str]]

_LEAST_ROWS = 3
_MARKER = re.compile(rf"(?:{BULLET.pattern}|[-*]|[(\[]?(?:[\d.]{{1,8}}|[A-Za-z]|[ivx]+)[.)\]]?)")
_CONTENTS = re.compile(r"(?:\. ?){5} ?\d{1,4}$")
_NOT_A_ROW = re.compile(r"(?:\. ?){5}|\\[a-z]{2}.*\$")
_WRAPPED = re.compile(f"(?<=[{WIDE}]) (?=[{WIDE}])")


def is_table(grid: Grid, lines: Sequence[Line]) -> bool:
    """False for a frame around text, for a list, for contents, and for prose whose spaces happened to line up."""
    rows = [cells for row in grid if len(cells := list(filter(None, row))) > 1]
    if len(rows) < min(2, len(grid)) or not lines:
        return False
    if sum(bool(BULLET.fullmatch(cells[0])) for cells in rows) * 2 > len(rows):
        return False
    if sum(bool(_CONTENTS.search(line.text)) for line in lines) * 2 > len(rows) and len(grid[0]) <= 3:
        return False
    unbroken = [line for line in lines if len(line.cells(0.6)) == 1]
    phrases = {line.text for line in unbroken if line.word_count > 1}
    if sum(" ".join(cells) in phrases for cells in rows) * 2 > len(rows):
        return False
    width = max(line.right for line in lines) - min(line.left for line in lines)
    return sum(line.right - line.left > width * 0.85 and line.word_count >= 7 for line in unbroken) * 3 < len(lines)


def aligned_tables(lines: Sequence[Line]) -> Iterator[tuple[Grid, list[Line]]]:
    """Each table among a page's lines, with the lines that it takes."""
    run: list[tuple[Line, list[Line]]] = []
    for line in lines:
        cells = line.cells()
        is_row = len(cells) > 1 and not line.is_code and not _NOT_A_ROW.search(line.text)
        drop = line.bottom - run[-1][0].bottom if run else 0
        # The rest of a cell that wrapped.
        is_rest = run and len(cells) == 1 and drop < line.size * 1.6 and line.left > run[0][1][0].right
        if drop > line.size * 3 or not (is_row or is_rest):
            yield from _as_table(run)
            run = []
        if is_row or is_rest:
            run.append((line, cells))
    yield from _as_table(run)


def _as_table(run: Sequence[tuple[Line, list[Line]]]) -> Iterator[tuple[Grid, list[Line]]]:
    full = [cells for _, cells in run if len(cells) > 1]
    if len(full) < _LEAST_ROWS:
        return
    # Rows of fewer cells than usual may hold one that spans columns.
    usual = sorted(map(len, full))[len(full) // 2]
    bands = columns((cell for cells in full if len(cells) >= usual for cell in cells), 1)
    if not 2 <= usual <= len(bands) <= usual * 1.5 or is_prose([cells[0] for cells in full]):
        return
    if len(bands) == 2 and all(_MARKER.fullmatch(cells[0].text) for cells in full):  # A list.
        return
    grid: Grid = []
    rights = [right for _, right in bands[:-1]]
    for _, cells in run:
        if len(cells) > 1:
            grid.append([""] * len(bands))
        for cell in cells:
            column = bisect_right(rights, cell.left)
            grid[-1][column] = f"{grid[-1][column]} {cell.text}".strip()
    yield grid, [line for line, _ in run]


def markdown(grid: Grid) -> str:
    """A caption that was taken for the first row stands before the table."""
    first = " ".join(filter(None, grid[0]))
    if len(grid) > 2 and CAPTION.match(first):
        return f"{first}\n\n{markdown(grid[1:])}"
    width = max(map(len, grid))
    rows = [[_cell(text) for text in row] + [""] * (width - len(row)) for row in grid]
    head, *body = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "|" + "---|" * width, *body])


def _cell(text: str) -> str:
    text = " ".join(text.split()).replace("|", r"\|")
    return text if text.isascii() else _WRAPPED.sub("", text)
