"""Finds the tables that have rules between their columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from outfetch.convert.formats.pdf.drawings import Drawings
from outfetch.convert.formats.pdf.geometry import Box, around, bands
from outfetch.convert.formats.pdf.lines import Line, is_prose, lines_of
from outfetch.convert.formats.pdf.tables.grid import Table, cells, grid_of, gutters
from outfetch.convert.formats.pdf.text import CAPTION

# How near two rules must come to meet.
_REACH = 3
# More are the mesh of a plot, or a map.
_MOST_RULES = 600


def ruled_tables(phrases: list[Line], turned: list[Line], drawings: Drawings) -> tuple[list[Table], set[Line]]:
    """The tables, and the text that they take."""
    tables: list[Table] = []
    taken: set[Line] = set()
    for across, down in sorted(_lattices(drawings), key=lambda lattice: -around(lattice[0] + lattice[1]).area):
        box = _with_open_rows(around(across + down), drawings, phrases)
        inside = [phrase for phrase in phrases + turned if box.holds(phrase) and phrase not in taken]
        if len(inside) > 2 and not _is_chart(box, drawings) and (table := _table(inside, box, down, drawings)):
            tables.append(table)
            taken.update(inside)
    return tables, taken


def _lattices(drawings: Drawings) -> Iterator[tuple[list[Box], list[Box]]]:
    """Each set of rules that meet: the horizontal ones and the vertical ones."""
    across, down = drawings.across, [rule for rule in drawings.down if rule.height > 6]
    if max(len(across), len(down)) > _MOST_RULES:
        return
    ys = [rule.top for rule in across]
    groups: list[tuple[set[Box], list[Box]]] = []
    for wall in down:
        level = across[bisect_left(ys, wall.top - _REACH) : bisect_right(ys, wall.bottom + _REACH)]
        met, walls = {rule for rule in level if rule.left - _REACH < wall.left < rule.right + _REACH}, [wall]
        for group in [group for group in groups if not met.isdisjoint(group[0])]:
            groups.remove(group)
            met, walls = met | group[0], walls + group[1]
        if met:
            groups.append((met, walls))
    yield from ((sorted(met), sorted(walls)) for met, walls in groups)


def _with_open_rows(box: Box, drawings: Drawings, phrases: Sequence[Line]) -> Box:
    """The vertical rules may leave out a head that is shaded, or the whole body."""
    alike = [each for each in drawings.across + drawings.shades if abs(each.left - box.left) < _REACH]

    def has_rows(top: float, bottom: float) -> bool:
        lines = lines_of(phrase for phrase in phrases if Box(box.left, top, box.right, bottom).holds(phrase))
        split = sum(len(cells(line)) > 1 for line in lines)
        return split > len(lines) * 0.6 and not any(CAPTION.match(line.text) for line in lines)

    top = min((each.top for each in alike if box.top - 40 < each.top < box.top - 6), default=box.top)
    box = box._replace(top=top) if has_rows(top, box.top) else box
    for rule in sorted(alike, key=lambda each: each.bottom):
        if rule.bottom > box.bottom + 6 and abs(rule.right - box.right) < _REACH:
            if not has_rows(box.bottom, rule.bottom):
                break
            box = box._replace(bottom=rule.bottom)
    return box


def _is_chart(box: Box, drawings: Drawings) -> bool:
    """Curves or slants go through a chart. A table may have an icon in a cell, or a slash across its corner."""
    return (
        sum(shape.area for shape in drawings.shapes if box.holds(shape) and shape.area < box.area * 0.9) > box.area / 5
    )


def _table(phrases: Sequence[Line], box: Box, walls: Sequence[Box], drawings: Drawings) -> Table | None:
    lines = lines_of(phrases)
    text = around(lines)
    xs = [(wall.left, wall.left) for wall in walls if text.left < wall.left < text.right]
    if not xs or len(lines) < 2:
        return None
    split = [cells(line, walls) for line in lines]
    edges = [(start + end) / 2 for start, end in bands(xs, _REACH)]
    rules = [rule for rule in drawings.across if box.holds(rule)] + _shade_edges(box, drawings)
    for left, right in pairwise([box.left - 1, *edges, box.right + 1]):
        own = [[cell for cell in line if left < (cell.left + cell.right) / 2 < right] for line in split]
        filled = [line for line in own if line]
        # Rules may part only groups of columns.
        if sum(len(line) > 1 for line in filled) > max(len(filled) * 0.5, 2):
            edges += [x for x in gutters(filled) if _is_clear(x, filled)]
        elif len(filled) > 15 and len(rules) < 4 and is_prose([line[0] for line in filled]):
            return None  # A page with a rule between its columns.
    grid = grid_of(split, sorted(edges), rules, is_ruled=True)
    full = sum(sum(map(bool, row)) > 1 for row in grid)
    is_sparse = sum(map(bool, (cell for row in grid for cell in row))) * 6 < len(grid) * len(grid[0])
    return Table(grid, lines) if full and len(grid) > 1 and not is_sparse else None


def _is_clear(x: float, lines: Sequence[Sequence[Line]]) -> bool:
    """Whether `x` parts most lines, and not only bullets from their items."""
    parted = [line for line in lines if line[0].right < x < line[-1].left]
    return len(parted) * 2 > len(lines) and any(len(line[0].text) > 2 or line[0].text.isalnum() for line in parted)


def _shade_edges(box: Box, drawings: Drawings) -> list[Box]:
    return shade_edges([shade for shade in drawings.shades if box.holds(shade)])


def shade_edges(shades: Sequence[Box]) -> list[Box]:
    """Where stripes start and end, as rules. Word shades each line of a cell again, so those that touch are one."""
    if not shades or len(shades) > _MOST_RULES * 5:
        return []
    whole = around(shades)
    stripes = bands([(shade.top, shade.bottom) for shade in shades], 0.5)
    return [Box(whole.left, y, whole.right, y) for stripe in stripes for y in stripe]
