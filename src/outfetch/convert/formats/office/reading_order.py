"""Puts the shapes of a slide in the order in which they are read. The file has them from back to front."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from outfetch.convert.formats.office.output import Block, Output, flattened

HIDDEN_SLIDE = "(Hidden slide: it is skipped in the show.)"
# Boxes are drawn larger than their text, so neighbours may overlap by this share of the smaller one.
_OVERLAP = 0.3


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Shape(NamedTuple):
    blocks: Sequence[Block]
    box: Box | None = None


class _Placed(NamedTuple):
    box: Box
    depth: int
    blocks: Sequence[Block]


def slide(output: Output, shapes: Iterable[Shape], speaker_notes: Iterable[Block], *, is_hidden: bool) -> list[Block]:
    blocks = in_reading_order(shapes)
    if notes := flattened(speaker_notes):
        blocks.append(Block(f"Speaker notes: {notes}", "quote"))
    return [*[Block(HIDDEN_SLIDE)] * is_hidden, *blocks, *output.afterword()]


def title(blocks: Iterable[Block]) -> list[Block]:
    text = flattened(block._replace(label="") for block in blocks).replace("**", "")
    return [Block(text, "heading", 2)] if text else []


def in_reading_order(shapes: Iterable[Shape]) -> list[Block]:
    """The title, any shapes that have no place, then the others by rows and columns."""
    titles: list[Block] = []
    unplaced: list[Block] = []
    placed = []
    for depth, (blocks, box) in enumerate(shapes):
        if blocks and blocks[0].kind == "heading":
            titles += blocks
        elif box is None:
            unplaced += blocks
        elif blocks:
            placed.append(_Placed(box, depth, blocks))
    return [*titles, *unplaced, *chain.from_iterable(shape.blocks for shape in _ordered(placed))]


def _ordered(shapes: list[_Placed]) -> list[_Placed]:
    if len(shapes) < 2:
        return shapes
    rows: list[list[_Placed]] = []
    for row in _rows(shapes):
        if rows and _continues_columns(rows[-1], row):
            rows[-1] += row
        else:
            rows.append(row)
    parts = rows if len(rows) > 1 else _columns(shapes)
    if len(parts) == 1:
        return sorted(shapes, key=lambda shape: (shape.box.top, shape.box.left))
    return [shape for part in parts for shape in _ordered(part)]


def _continues_columns(above: list[_Placed], below: list[_Placed]) -> bool:
    """Whether two rows are read down their columns: as bodies under headings, or as their author made them."""
    columns = _columns(above + below)
    if len(columns) < 2 or len(_columns(above)) != len(columns):
        return False
    if len(_columns(below)) == len(columns) and min(s.box.height for s in below) > 1.5 * max(
        s.box.height for s in above
    ):
        return True
    depths = [shape.depth for column in columns for shape in sorted(column, key=lambda shape: shape.box.top)]
    return depths == sorted(depths)


def _rows(shapes: list[_Placed]) -> list[list[_Placed]]:
    return _bands(shapes, lambda box: (box.top, box.height))


def _columns(shapes: list[_Placed]) -> list[list[_Placed]]:
    return _bands(shapes, lambda box: (box.left, box.width))


def _bands(shapes: list[_Placed], extent: Callable[[Box], tuple[float, float]]) -> list[list[_Placed]]:
    """Split the shapes wherever a line can pass between them."""
    bands: list[list[_Placed]] = []
    end = length = 0.0
    for shape in sorted(shapes, key=lambda shape: extent(shape.box)[0]):
        start, size = extent(shape.box)
        if not bands or start >= end - _OVERLAP * min(size, length):
            bands.append([])
        bands[-1].append(shape)
        if len(bands[-1]) == 1 or start + size > end:
            end, length = start + size, size
    return bands
