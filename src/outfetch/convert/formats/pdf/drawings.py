"""What is drawn on a page besides its text: rules, shaded areas, pictures and other shapes."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice, pairwise
from typing import Any

import pypdfium2
from pypdfium2 import PdfMatrix, raw

from outfetch.convert.formats.pdf.geometry import Box, Frame, bands

# A map or a plot may have millions of paths, and these are enough to tell that it is one.
_MOST_OBJECTS = 20_000
_MOST_SEGMENTS = 2000
_DEEPEST = 8
_THICKEST_RULE = 3.2
_WHITE = (255, 255, 255)


@dataclass(slots=True)
class Drawings:
    """Each by the box around it."""

    across: list[Box] = field(default_factory=list)
    """Horizontal rules, from the top down."""
    down: list[Box] = field(default_factory=list)
    """Vertical rules, from left to right."""
    shades: list[Box] = field(default_factory=list)
    """Filled rectangles, such as the stripes of a table."""
    pictures: list[Box] = field(default_factory=list)
    shapes: list[Box] = field(default_factory=list)
    """Paths with curves or slants."""
    squares: list[Box] = field(default_factory=list)
    """Paths that are the size and shape of a check box."""


def read_drawings(page: pypdfium2.PdfPage, frame: Frame) -> Drawings:
    found = Drawings()
    edges = [ctypes.c_float() for _ in range(4)]
    for item, kind, outer in islice(_objects(page.raw, None, 0), _MOST_OBJECTS):
        if not raw.FPDFPageObj_GetBounds(item, *edges):
            continue
        bounds = [edge.value for edge in edges]
        box = frame.box(*(outer.on_rect(*bounds) if outer else bounds)).within(frame.page)
        if box.width < 0 or box.height < 0:
            continue
        if kind == raw.FPDF_PAGEOBJ_PATH:
            _add_path(found, item, box, outer, frame)
        elif not _add_rule(found, box):  # Some programs draw a rule as a picture.
            found.pictures.append(box)
    found.across = [
        Box(start, y, end, y) for y, start, end in _joined([(b.top, b.left, b.right) for b in found.across])
    ]
    found.down = [Box(x, start, x, end) for x, start, end in _joined([(b.left, b.top, b.bottom) for b in found.down])]
    return found


def _objects(parent: Any, outer: PdfMatrix | None, depth: int) -> Iterator[tuple[Any, int, PdfMatrix | None]]:
    """Each path and picture, with its kind and the matrix of the forms that it is in."""
    count, child = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(parent)):
        kind = raw.FPDFPageObj_GetType(item := child(parent, index))
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield item, kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST:
            yield from _objects(item, _matrix(item, outer), depth + 1)


def _matrix(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, stated := raw.FS_MATRIX())
    own = PdfMatrix.from_raw(stated)
    return own.multiply(outer) if outer else own


def _add_path(found: Drawings, path: Any, box: Box, outer: PdfMatrix | None, frame: Frame) -> None:
    fills, strokes = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fills, strokes)
    if not fills.value and not strokes.value:
        return
    count = raw.FPDFPath_CountSegments(path)
    if count <= 5 and _add_rule(found, box):
        return
    if count > _MOST_SEGMENTS:
        found.shapes.append(box)
        return
    is_small = max(box.width, box.height) < 40 and count < 60
    outlines, is_square_cut = _outlines(path, count, _matrix(path, outer), frame, whole=is_small)
    if is_small and outlines:  # PDFium's bounds allow for the widest corner that a stroke could have.
        box = _around([point for points in outlines for point in points])
    if 5 < box.width < 22 and abs(box.width - box.height) < 1.5 and count > 3:
        found.squares.append(box)
    if not is_square_cut:
        found.shapes.append(box)
        return
    for points in outlines:
        if strokes.value:
            for start, end in pairwise(points):
                _add_rule(found, _around([start, end]))
        elif not _add_rule(found, area := _around(points)) and _colour(path) != _WHITE:
            found.shades.append(area)


def _outlines(
    path: Any, count: int, matrix: PdfMatrix, frame: Frame, *, whole: bool
) -> tuple[list[list[tuple[float, float]]], bool]:
    """The points of each part of a path, and whether it has no curve or slant. If it has, only `whole` gives all."""
    is_square_cut = True
    outlines: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = frame.point(*matrix.on_point(x.value, y.value))
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([point])
            continue
        last = outlines[-1][-1]
        if kind == raw.FPDF_SEGMENT_BEZIERTO or min(abs(point[0] - last[0]), abs(point[1] - last[1])) > 1:
            is_square_cut = False
            if not whole:
                break
        outlines[-1].append(point)
        if raw.FPDFPathSegment_GetClose(segment):
            outlines[-1].append(outlines[-1][0])
    return outlines, is_square_cut


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _colour(path: Any) -> tuple[int, ...]:
    parts = [ctypes.c_uint() for _ in range(4)]
    raw.FPDFPageObj_GetFillColor(path, *parts)
    return tuple(part.value for part in parts[:3]) if parts[3].value else _WHITE


def _add_rule(found: Drawings, box: Box) -> bool:
    """Returns whether `box` is thin enough to be one."""
    if box.height <= min(_THICKEST_RULE, box.width):
        y = (box.top + box.bottom) / 2
        found.across.append(Box(box.left, y, box.right, y))
    elif box.width <= _THICKEST_RULE:
        x = (box.left + box.right) / 2
        found.down.append(Box(x, box.top, x, box.bottom))
    else:
        return False
    return True


def _joined(rules: list[tuple[float, float, float]]) -> Iterator[tuple[float, float, float]]:
    """Each is its place, its start and its end. A rule is often drawn in pieces, one for each cell."""
    levelled, level = [], -1e9
    for place, start, end in sorted(rules):
        if place - level > 1.2:
            level = place
        levelled.append((level, start, end))
    for place, own in groupby(levelled, lambda rule: rule[0]):
        yield from ((place, start, end) for start, end in bands([rule[1:] for rule in own], 2) if end - start > 2.5)
