"""Sorts paragraphs into tables, for doc and RTF. These mark the end of a cell and of a row, and not their starts."""

from collections.abc import Sequence

from outfetch.convert.formats.office.output import Block, Output
from outfetch.convert.formats.office.tables import Place, Table

_MAX_DEPTH = 10


class _OpenTable:
    def __init__(self, output: Output) -> None:
        self.table = Table(output)
        self.cells: list[list[Block]] = [[]]

    def end_row(self, places: Sequence[Place]) -> None:
        cells, self.cells = self.cells if self.cells[-1] else self.cells[:-1], [[]]
        right = 0
        for index, blocks in enumerate(cells):
            place = places[index] if index < len(places) else Place(right, right + 1000)
            self.table.add(blocks, place)
            right = place.right
        self.table.end_row()


class Flow:
    """`depth` is the number of tables that a paragraph is in."""

    def __init__(self, output: Output) -> None:
        self._output = output
        self._blocks: list[Block] = []
        self._open: list[_OpenTable] = []

    def add(self, blocks: list[Block], depth: int) -> None:
        depth = min(max(depth, 0), _MAX_DEPTH)
        while len(self._open) > depth:
            ended = self._open.pop()
            ended.end_row(())
            self._target().extend(ended.table.blocks())
        self._open += [_OpenTable(self._output) for _ in range(depth - len(self._open))]
        self._target().extend(blocks)

    def end_cell(self, depth: int) -> None:
        self.add([], max(depth, 1))
        self._open[-1].cells.append([])

    def end_row(self, places: Sequence[Place], depth: int) -> None:
        self.add([], max(depth, 1))
        self._open[-1].end_row(places)

    def take(self) -> list[Block]:
        """The blocks that are complete."""
        blocks, self._blocks = self._blocks, []
        return blocks

    def finish(self) -> list[Block]:
        self.add([], 0)
        return self.take()

    def _target(self) -> list[Block]:
        return self._open[-1].cells[-1] if self._open else self._blocks
