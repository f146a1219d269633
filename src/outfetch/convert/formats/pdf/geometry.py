"""Places on a page. Lengths are in points, from the top left of the page as it is held for reading."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol


class Placed(Protocol):
    """Anything that takes up a rectangle."""

    @property
    def left(self) -> float: ...
    @property
    def top(self) -> float: ...
    @property
    def right(self) -> float: ...
    @property
    def bottom(self) -> float: ...


class Box(NamedTuple):
    """A rectangle. A rule is one with no height, or with no width."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def area(self) -> float:
        return max(self.width, 0) * max(self.height, 0)

    def holds(self, other: Placed) -> bool:
        """Whether the middle of `other` is inside."""
        return (
            self.top <= (other.top + other.bottom) / 2 <= self.bottom
            and self.left <= (other.left + other.right) / 2 <= self.right
        )

    def within(self, other: "Box") -> "Box":
        """The part that lies inside `other`."""
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


def around(things: Sequence[Placed]) -> Box:
    return Box(
        min([each.left for each in things]),
        min([each.top for each in things]),
        max([each.right for each in things]),
        max([each.bottom for each in things]),
    )


def bands(stretches: Iterable[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    """The stretches in order, joined wherever no more than `gap` lies between two."""
    found: list[tuple[float, float]] = []
    for start, end in sorted(stretches):
        if found and start - found[-1][1] <= gap:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


class Frame:
    """Turns the file's coordinates, which go up from the bottom left, into ours."""

    def __init__(self, visible: Sequence[float], quarter_turns: int) -> None:
        """The page's text runs `quarter_turns` anticlockwise from the file's x axis."""
        self.cos, self.sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns]
        self.x = self.y = 0.0
        self.x, self.y, _, _ = self.box(*visible)
        self.page = self.box(*visible)

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin - self.x, x * self.sin - y * self.cos - self.y

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        (left, top), (right, bottom) = self.point(x0, y1), self.point(x1, y0)
        if left > right:
            left, right = right, left
        return Box(left, top, right, bottom) if top < bottom else Box(left, bottom, right, top)
