"""Works out the columns and rows of a table from its text and its rules, and writes it."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import CELL_GAP, Line, Word
from outfetch.convert.formats.pdf.markup import markdown
from outfetch.convert.formats.pdf.paragraphs import unwrapped
from outfetch.convert.formats.pdf.tables.rows import NUMBER, Slots, logical_rows
from outfetch.convert.formats.pdf.text import CAPTION

Grid = list[list[str]]

_LEADER = re.compile(r"[.·…_]+")
_TRAILING_LEADER = re.compile(r" ?(?:[.·…] ?){4,}$")
_CURRENCY = frozenset("$€£¥￥")


class Table:
    """A grid of Markdown, and where it stands."""

    def __init__(self, grid: Grid, lines: Sequence[Line]) -> None:
        self.grid = grid
        self.left, self.top, self.right, self.bottom = around(lines)
        self.size, self.order = lines[0].size, min(line.order for line in lines)

    @property
    def markdown(self) -> str:
        """A caption that was taken for the first row stands before the table."""
        grid, caption = self.grid, " ".join(filter(None, self.grid[0]))
        has_caption = len(grid) > 2 and CAPTION.match(caption)
        head, *body = (
            "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in grid[bool(has_caption) :]
        )
        return "\n".join([*([caption, ""] if has_caption else []), head, "|" + "---|" * len(grid[0]), *body])


def cells(line: Line, walls: Sequence[Box] = ()) -> list[Line]:
    """The line, split at vertical rules and wide gaps. Between two numbers, a narrower gap is enough."""
    middle = (line.top + line.bottom) / 2
    xs = [wall.left for wall in walls if wall.top < middle < wall.bottom]
    words = line.words
    if sum(word.text == "." for word in words) > 3 or any(word.text.startswith("....") for word in words):
        words = [word for word in words if not _LEADER.fullmatch(word.text)] or words
    groups = [[words[0]]]
    for before, word in pairwise(words):
        ems = (word.left - before.right) / line.size
        is_walled = xs and bisect_right(xs, (before.left + before.right) / 2) != bisect_right(
            xs, (word.left + word.right) / 2
        )
        if is_walled or (ems > 0.45 and _are_apart(before, word, ems)):
            groups.append([])
        groups[-1].append(word)
    return [line] if len(groups[0]) == len(line.words) else list(map(Line, groups))


def _are_apart(before: Word, word: Word, ems: float) -> bool:
    if before.text in _CURRENCY:  # Accounts set it at the far left of its number's column.
        return not NUMBER.fullmatch(word.text)
    if before.font.is_monospaced and word.font.is_monospaced:
        return ems > CELL_GAP
    return ems > CELL_GAP or bool(
        NUMBER.fullmatch(before.text) and (NUMBER.fullmatch(word.text) or word.text in _CURRENCY)
    )


def gutters(lines: Sequence[Sequence[Line]]) -> list[float]:
    """Where one column ends and the next begins. Each line is given as its cells.

    A gutter is a strip that some lines have a gap in, and that few cross.
    """
    split = [line for line in lines if len(line) > 1]
    if not split:
        return []
    size = split[0][0].size
    # At each x: how many lines have text there, and how many have a gap between two cells.
    steps = sorted(
        [step for line in split for cell in line for step in ((cell.left, 1, 0), (cell.right, -1, 0))]
        + [step for line in split for a, b in pairwise(line) for step in ((a.right, 0, 1), (b.left, 0, -1))]
    )
    covered, open_ = accumulate(step[1] for step in steps), accumulate(step[2] for step in steps)
    strips = [
        (start[0], end[0], text, gaps)
        for (start, end), text, gaps in zip(pairwise(steps), covered, open_, strict=False)
        if end[0] > start[0]
    ]
    # The clearest strips first. Another is a gutter only if some cells lie wholly between it and those.
    edges: list[float] = []
    for start, end, text, gaps in sorted(strips, key=lambda strip: (strip[2], strip[0] - strip[1])):
        if text * 2 > gaps or (text and gaps < 3) or end - start < size * 0.15:
            continue
        x = (start + end) / 2
        at = bisect_right(edges, x)
        low, high = edges[at - 1] if at else -1e9, edges[at] if at < len(edges) else 1e9
        parted = [
            any(low < a.left + size and a.right <= x <= b.left and b.right - size < high for a, b in pairwise(line))
            for line in split
        ]
        # One gap alone is a stretched space, unless it is in the head of an empty column.
        if sum(parted) > max(text, 1) or (parted[0] and not text):
            edges.insert(at, x)
    return edges


def grid_of(
    lines: Sequence[Sequence[Line]], edges: Sequence[float], rules: Sequence[Box], *, is_ruled: bool = False
) -> Grid:
    """Each line is given as its cells, `edges` part the columns, and `rules` are the horizontal ones."""
    slotted = [_slots(line, edges, rules) for line in lines]
    grid = [[_text(cell) for cell in row] for row in logical_rows(slotted, rules, is_ruled=is_ruled)]
    used = [column for column in range(len(edges) + 1) if any(row[column] for row in grid)]
    return [[row[column] for column in used] for row in grid if any(row)]


def _slots(line: Sequence[Line], edges: Sequence[float], rules: Sequence[Box]) -> Slots:
    """The line's text in each column. A cell that spans several stands in the first."""
    slots: Slots = [None] * (len(edges) + 1)
    for cell in line:
        for part in _parts(cell, edges):
            column = bisect_right(edges, part.left + min((part.right - part.left) / 3, part.size))
            if (rule := _rule_under(part, line, rules)) and any(rule.left + 9 < x < rule.right - 9 for x in edges):
                column = bisect_right(edges, rule.left + part.size)
            there = slots[column]
            slots[column] = Line(there.words + part.words) if there else part
    return slots


def _rule_under(cell: Line, line: Sequence[Line], rules: Sequence[Box]) -> Box | None:
    """The short rule that shows which columns a heading in its middle stands for."""
    for rule in rules:
        is_under = 0 < rule.top - cell.baseline < cell.size and rule.left > rules[0].left + cell.size
        if is_under and abs(rule.left + rule.right - cell.left - cell.right) < cell.size * 2:
            return rule if sum(rule.left < each.right and each.left < rule.right for each in line) == 1 else None
    return None


def _parts(cell: Line, edges: Sequence[float]) -> Iterator[Line]:
    """Cells that nearly touch were taken for one. They part at a gutter, if the gap there is wider than a space."""
    if bisect_right(edges, cell.left) == bisect_right(edges, cell.right):
        yield cell
        return
    gaps = [word.left - before.right for before, word in pairwise(cell.words)]
    usual = min([gap for gap in gaps if gap > cell.size * 0.15], default=0)
    start = 0
    for index, (before, word) in enumerate(pairwise(cell.words), 1):
        crosses = bisect_right(edges, before.right - cell.size) != bisect_right(edges, word.left + cell.size)
        gap = gaps[index - 1]
        if crosses and gap > cell.size * 0.35 and (gap > usual * 1.3 or (len(gaps) < 3 and gap > cell.size * 0.45)):
            yield Line(cell.words[start:index])
            start = index
    yield Line(cell.words[start:])


def _text(lines: Sequence[Line]) -> str:
    runs = list(lines[0].runs) if lines else []
    for line in lines[1:]:
        runs = unwrapped(runs, line.runs)
    return _TRAILING_LEADER.sub("", markdown(runs))
