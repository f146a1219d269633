"""Knows a tick or a cross by its outline, for an SVG icon that has no name."""

import re
from functools import lru_cache
from itertools import pairwise
from math import dist, hypot

from outfetch.convert.html.dom import Element

Point = tuple[float, float]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d)?"
_GAP = r"[\s,]*"
# An arc's two flags are single digits, and need nothing between them.
_ARC = re.compile(rf"(?:{_GAP}(?>{_NUMBER})){{3}}{_GAP}[01]{_GAP}[01]{_GAP}((?>{_NUMBER})){_GAP}({_NUMBER})")
_ARGUMENTS = {"m": 2, "l": 2, "t": 2, "h": 1, "v": 1, "q": 4, "s": 4, "c": 6, "a": 2}
_MAX_PATH_CHARS = 1500
_MAX_OUTLINES = 6
# Shapes are drawn in a square of side 1, with y growing downward.
_CORNERS = ((0.0, 0.0), (1.0, 1.0), (1.0, 0.0), (0.0, 1.0))
_TICK = ((0.03, 0.55), (0.36, 0.92), (0.97, 0.05))
_HALF_STROKE = 0.2
_REACH = 0.27


def shape_of(svg: Element) -> str:
    """The character that the icon draws, or "" if it is neither a tick nor a cross."""
    paths = []
    for part in svg.select("path,polyline,polygon,line")[:_MAX_OUTLINES]:
        if part.attr("transform"):
            return ""
        if part.tag == "line":
            paths.append("M" + " ".join([part.attr(name) or "0" for name in ("x1", "y1", "x2", "y2")]))
        else:
            paths.append(part.attr("d") or f"M{part.attr('points')}")
    return _shape_of_paths(tuple(paths)) if 0 < sum(map(len, paths)) <= _MAX_PATH_CHARS else ""


@lru_cache(maxsize=64)
def _shape_of_paths(paths: tuple[str, ...]) -> str:
    outlines = sorted([each for path in paths for each in _outlines(path) if len(each) > 1], key=_extent, reverse=True)
    if len(outlines) > _MAX_OUTLINES:
        return ""
    # The mark may stand in a circle or a square, which has an outer and an inner edge.
    for frames in range(min(len(outlines), 4)):
        points = [point for outline in outlines[frames:] for point in _with_midpoints(outline)]
        # A mark is one outline, or two strokes of one length. A percent sign or a die is in more pieces.
        is_one_mark = len(outlines) - frames <= 2 and _extent(outlines[-1]) > _extent(points) * 0.3
        if is_one_mark and (shape := _shape_of_points(points)):
            return shape if _is_framed(points, outlines[:frames]) else ""
    return ""


def _outlines(path: str) -> list[list[Point]]:
    """The corners of each part of a path. A curve counts by its end alone."""
    outlines: list[list[Point]] = []
    x = y = 0.0
    for command, text in re.findall(r"([A-DF-Za-df-z])([^A-DF-Za-df-z]*)", path):
        kind = command.lower()
        if kind == "z" and outlines:
            x, y = outlines[-1][0]
        if kind not in _ARGUMENTS or (kind != "m" and not outlines):
            continue
        texts = [each for end in _ARC.findall(text) for each in end] if kind == "a" else re.findall(_NUMBER, text)
        numbers, count = [float(each[:20].rstrip("e+-")) for each in texts], _ARGUMENTS[kind]
        for end in range(count, len(numbers) + 1, count):
            origin_x, origin_y = (x, y) if command == kind else (0.0, 0.0)
            if kind != "v":
                x = origin_x + numbers[end - min(count, 2)]
            if kind != "h":
                y = origin_y + numbers[end - 1]
            if kind == "m" and end == count:
                outlines.append([])
            outlines[-1].append((x, y))
    return outlines


def _with_midpoints(outline: list[Point]) -> list[Point]:
    """A square has the corners of a cross, but not its strokes."""
    return outline + [((x + next_x) / 2, (y + next_y) / 2) for (x, y), (next_x, next_y) in pairwise(outline)]


def _bounds(points: list[Point]) -> tuple[float, float, float, float]:
    """Left, top, width and height."""
    xs, ys = [x for x, _ in points], [y for _, y in points]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _extent(points: list[Point]) -> float:
    return max(_bounds(points)[2:])


def _is_framed(points: list[Point], frames: list[list[Point]]) -> bool:
    """Whether the mark is the whole icon, or stands large in the middle of the rest."""
    if not frames:
        return True
    left, top, width, height = _bounds(points)
    x, y, across, down = _bounds([point for frame in frames for point in frame])
    size = max(across, down)
    off_centre = dist((left + width / 2, top + height / 2), (x + across / 2, y + down / 2))
    return off_centre < size * 0.12 and width > size * 0.28


def _shape_of_points(points: list[Point]) -> str:
    left, top, width, height = _bounds(points)
    if not height or not 0.85 < width / height < 1.75:
        return ""
    scaled = [((x - left) / width, (y - top) / height) for x, y in points]
    if width / height < 1.15 and _follows(scaled, [_CORNERS[:2], _CORNERS[2:]]):
        return "✗" if any(dist(point, (0.5, 0.5)) < _HALF_STROKE for point in scaled) else ""
    lowest = max(scaled, key=lambda point: point[1])
    return "✓" if 0.2 < lowest[0] < 0.46 and _follows(scaled, [_TICK[:2], _TICK[1:]]) else ""


def _follows(points: list[Point], strokes: list[tuple[Point, ...]]) -> bool:
    """Whether each point is on a stroke, and each end of a stroke has a point."""
    reached = all(any(dist(end, point) < _REACH for point in points) for stroke in strokes for end in stroke)
    return reached and all(min(_distance(point, *stroke) for stroke in strokes) < _HALF_STROKE for point in points)


def _distance(point: Point, start: Point, end: Point) -> float:
    x, y, across, down = point[0] - start[0], point[1] - start[1], end[0] - start[0], end[1] - start[1]
    along = min(max((x * across + y * down) / (across**2 + down**2), 0), 1)
    return hypot(x - along * across, y - along * down)
