"""A table of a document or a slide, whose cells hold blocks and may have any widths."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from outfetch.convert.formats.common import MAX_CHARS
from outfetch.convert.formats.office.grid import Grid
from outfetch.convert.formats.office.output import Block, Output, flattened, in_cell

# Rows that were sized by hand do not quite line up. Edges this close, as a share of their cells' width, are one.
_TOLERANCE = 0.3


class Place(NamedTuple):
    """Where a cell is in its row. The edges are in any unit: columns, or twips."""

    left: int
    right: int
    rows: int = 1
    joins_above: bool = False
    joins_left: bool = False


class Table:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._rows: list[list[tuple[str, Place]]] = [[]]
        self._places: dict[Place, Place] = {}  # Most rows have the same ones.
        self._filled: list[Sequence[Block]] = []
        self._chars = 0

    def add(self, blocks: Sequence[Block], place: Place) -> None:
        """Add a cell to the row at hand."""
        row, text = self._rows[-1], "" if place.joins_above else in_cell(flattened(blocks))
        if place.joins_left and row:
            before, first = row.pop()
            text, place = " ".join(filter(None, (before, text))), first._replace(right=place.right)
        row.append((text, self._places.setdefault(place, place)))
        self._chars += len(text) + 3
        if blocks and len(self._filled) < 2:
            self._filled.append(blocks)

    def end_row(self) -> bool:
        """Returns False if the table is full."""
        self._rows.append([])
        self._output.is_cut = self._output.is_cut or self._chars > MAX_CHARS
        return self._chars <= MAX_CHARS

    def blocks(self) -> list[Block]:
        """A table with text in only one cell is a frame around that cell's blocks."""
        if len(self._filled) == 1:
            return list(self._filled[0])
        edges, grid = self._edges(), Grid(self._output)
        columns = {place: (_nearest(edges, place.left), _nearest(edges, place.right)) for place in self._places}
        tops: dict[int, int] = {}
        for number, row in enumerate(self._rows):
            cells, end = {}, 0
            for text, place in row:
                first = max(columns[place][0], end)
                end = max(columns[place][1], first + 1)
                if not place.joins_above or first not in tops:
                    tops[first] = number
                grid.merge(tops[first], first, number + place.rows - 1, end - 1)
                if text:
                    cells[first] = text
            row.clear()
            grid.change(number, cells)
        return grid.blocks()

    def _edges(self) -> list[int]:
        """Where each column starts, and where the last one ends."""
        edges: list[int] = []
        narrowest = 0
        for left, right, *_ in sorted(self._places):
            if not edges or left - edges[-1] > _TOLERANCE * min(narrowest, right - left):
                edges.append(left)
                narrowest = right - left
        return [*edges, max((place.right for place in self._places), default=0)]


def _nearest(edges: list[int], position: int) -> int:
    index = min(bisect_left(edges, position), len(edges) - 1)
    return index - 1 if index and position - edges[index - 1] < edges[index] - position else index
