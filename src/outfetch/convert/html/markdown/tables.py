"""Writes a data table as a pipe table: one line a row, and the same number of cells in each."""

import re
from collections.abc import Iterator

from outfetch.convert.html.dom import Element
from outfetch.convert.html.markdown.inline import BREAK, InlineWriter

_MAX_SPAN = 50
# A spanned cell is repeated so that each row reads alone, but a long one would multiply the page.
_MAX_REPEATED_CHARS = 80
_SPARE_CELLS = 1000
_BREAKS = re.compile(f"{BREAK}+")


def write_table(table: Element, writer: InlineWriter) -> str:
    parts = list(_captions_and_rows(table))
    captions = [writer.write(part.children).replace(BREAK, " ") for part in parts if part.tag == "caption"]
    grid = [row for row in _grid([part for part in parts if part.tag == "tr"], writer) if any(row)]
    if writer.plain:
        lines = ["\t".join(row).rstrip() for row in grid]
    else:
        lines = [f"| {' | '.join(row)} |" for row in _squared(grid)]
    return "\n\n".join(filter(None, (*captions, "\n".join(lines))))


def _captions_and_rows(holder: Element) -> Iterator[Element]:
    """An ARIA grid's rows may stand in several wrappers."""
    for part in _children(holder):
        if part.tag in ("caption", "tr"):
            yield part
        elif part.tag in ("thead", "tbody", "tfoot"):
            yield from _captions_and_rows(part)


def _children(element: Element) -> list[Element]:
    return [child for child in element.children if type(child) is Element]


def _grid(rows: list[Element], writer: InlineWriter) -> list[list[str]]:
    grid = []
    hanging: dict[int, tuple[int, str]] = {}  # column: the last row that a cell above covers, and its text
    spare = _SPARE_CELLS  # Spans may add cells only in proportion to the real ones.
    spare_chars = _SPARE_CELLS * 4
    for number, row in enumerate(rows):
        if identifier := row.attr("id"):
            writer.ids.append(identifier)
        cells: list[str] = []
        for cell in (*_children(row), None):
            while hanging and spare > 0 and (above := hanging.get(len(cells))) and above[0] >= number:
                cells.append(above[1] if len(above[1]) <= spare_chars else "")
                spare, spare_chars = spare - 1, spare_chars - len(cells[-1])
            if cell is None or cell.tag not in ("td", "th"):
                continue
            text = _cell_text(cell, writer)
            spare += 4
            spare_chars += _MAX_REPEATED_CHARS // 2 + len(text)
            across, down = cell.attr("colspan"), cell.attr("rowspan")
            if across is None and down is None:
                cells.append(text)
                continue
            width = max(min(_span(across), _MAX_SPAN, spare), 1)
            spare -= width
            repeat = text if len(text) <= _MAX_REPEATED_CHARS else ""
            last_row = len(rows) if down == "0" else number + _span(down) - 1
            for offset in range(width):
                hanging[len(cells)] = (last_row, "" if offset else repeat)
                # A heading names each column under it; in any other cell a copy would only be noise.
                cells.append(text if not offset else repeat if cell.tag == "th" and len(row) > 1 and width < 9 else "")
        grid.append(cells)
    return grid


def _cell_text(cell: Element, writer: InlineWriter) -> str:
    text = writer.write(cell.children, "cell")
    if BREAK in text:
        text = _BREAKS.sub(" " if writer.plain else "<br>", text)
    return text if writer.plain else text.replace("|", "\\|")


def _span(value: str | None) -> int:
    digits = (value or "").strip()[:6]
    return max(int(digits), 1) if digits.isdecimal() else 1


def _squared(grid: list[list[str]]) -> list[list[str]]:
    """Drop the columns that hold nothing, even out the rows, and rule off the first."""
    used = sorted({column for row in grid for column, text in enumerate(row) if text})
    if not used:
        return []
    if len(used) * len(grid) <= 8 * sum(map(len, grid)) + _SPARE_CELLS:
        grid = [
            row if len(row) == len(used) == used[-1] + 1 else [row[at] if at < len(row) else "" for at in used]
            for row in grid
        ]
    return [grid[0], ["---"] * len(grid[0]), *grid[1:]]
