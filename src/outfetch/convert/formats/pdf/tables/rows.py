"""Decides which of a table's lines make one row: by its rules, then by its spacing, then by its text."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from outfetch.convert.formats.pdf.geometry import Box, around
from outfetch.convert.formats.pdf.lines import Line
from outfetch.convert.formats.pdf.text import is_wide

Slots = list[Line | None]
"""One line's text in each column."""
_Band = list[Slots]

# A number with its signs and perhaps a short unit or a mark, or what stands for a missing one.
NUMBER = re.compile(r"\W*\d[\W\d]*(?:[a-zA-Z]{1,2}\W*)?|[-−–—]+|[nN][/.]?[aA]\.?|[.·…][.· ]*")


def logical_rows(lines: Sequence[Slots], rules: Sequence[Box], *, is_ruled: bool) -> list[list[list[Line]]]:
    """For each row and column, the lines of its cell."""
    widths = [_width(column) for column in zip(*lines, strict=True)]
    bands = _between_rules(lines, rules)
    # Rules that part most rows part them all. A few only set off the head, the groups and the totals.
    has_all_rules = len(bands) > (2 if is_ruled else 3) and sum(map(len, bands)) > max(map(len, bands)) * 1.6
    rows: list[_Band] = []
    for index, band in enumerate(bands):
        is_head = index == 0 and len(bands) > 1 and len(band) < 6 and len(band) * 2 <= len(lines)
        is_one = has_all_rules or is_head or (is_ruled and len(bands) > 1 and _is_wrapped(band, widths))
        # Where every cell is boxed, several lines in a row's cells are more likely paragraphs than rows.
        least = 2 if not is_ruled else 4 if len(bands) < 5 else len(lines)
        if not is_one or _has_records(band) or (not is_head and _has_entries(band, widths, least)):
            rows += _unruled_rows(band, widths)
        elif is_head and not is_ruled and len(band) > 1 and _spans_columns(band[0], band[1]):
            rows += [band[:1], band[1:]]
        else:
            rows.append(band)
    cells = [[[line for line in column if line] for column in zip(*row, strict=True)] for row in rows]
    if is_ruled:
        _lift_spanning_cells(cells, rules)
    return cells


def _width(column: Sequence[Line | None]) -> float:
    filled = [line for line in column if line]
    return around(filled).width if filled else 0


def _filled(line: Slots) -> list[Line]:
    return [cell for cell in line if cell]


def _baseline(line: Slots) -> float:
    return max([cell.baseline for cell in line if cell])


def _between_rules(lines: Sequence[Slots], rules: Sequence[Box]) -> list[_Band]:
    bands = [[lines[0]]]
    for above, line in pairwise(lines):
        size = _filled(line)[0].size
        between = [rule for rule in rules if _baseline(above) - size / 3 < rule.top <= _baseline(line) - size / 3]
        if any(not _is_underline(rule, above) for rule in between):
            bands.append([])
        bands[-1].append(line)
    return bands


def _is_underline(rule: Box, line: Slots) -> bool:
    return any(
        rule.top - cell.baseline < cell.size * 0.3 and cell.left - 2 < rule.left and rule.right < cell.right + 4
        for cell in _filled(line)
    )


def _spans_columns(line: Slots, below: Slots) -> bool:
    """Whether a cell stands over two of those below it, or between two."""
    under = _filled(below)
    counts = [sum(each.left < cell.right and each.right > cell.left for each in under) for cell in _filled(line)]
    return len(counts) < len(under) and (max(counts) > 1 or (not any(counts) and not line[0] and len(counts) > 1))


def _is_number(cell: Line | None) -> bool:
    return bool(cell and NUMBER.fullmatch(cell.text))


def _has_records(band: _Band) -> bool:
    """Whether several lines each have a label and numbers of their own, or a row of numbers."""
    records = [line for line in band if sum(map(_is_number, line)) >= (1 if line[0] else 2) and len(_filled(line)) > 1]
    labelled = [line for line in records if line[0] and not line[0].text[0].islower() and line[0].text[0] != "("]
    stacked = any(sum(_is_number(cell) for cell in column) > 1 for column in zip(*records, strict=True))
    return stacked and (len(labelled) > 1 or len(records) > 2)


def _has_entries(band: _Band, widths: Sequence[float], least: int) -> bool:
    """Whether `least` lines each fill the same columns, though their cells had room to go on."""
    full = [line for line in band if line[0] and len(_filled(line)) > 1]
    if len(full) < max(least, len(band) * 0.7):
        return False
    room = [
        not _has_no_room(above, cell, width)
        for pair in pairwise(full)
        for above, cell, width in zip(*pair, widths, strict=True)
        if above and cell
    ]
    return sum(room) * 2 >= len(room)


def _is_wrapped(band: _Band, widths: Sequence[float]) -> bool:
    return len(band) < 3 or not any(_starts_row(band[:index], band[index], widths) for index in range(1, len(band)))


def _unruled_rows(band: _Band, widths: Sequence[float]) -> Iterator[_Band]:
    for group in _spaced_groups(band):
        if len(group) < len(band) and not _has_records(group) and _is_one_cell_deep(group, widths):
            yield group
            continue
        row = [group[0]]
        for line in group[1:]:
            if _starts_row(row, line, widths):
                yield row
                row = []
            row.append(line)
        yield row


def _spaced_groups(band: _Band) -> list[_Band]:
    """The band, split wherever its lines are further apart than those within a cell."""
    drops = [
        line.baseline - above.baseline
        for column in zip(*band, strict=True)
        for above, line in pairwise([cell for cell in column if cell])
    ]
    size = _filled(band[0])[0].size
    leading = min([drop for drop in drops if drop > size * 0.8], default=0)
    groups = [[band[0]]]
    for above, line in pairwise(band):
        if _baseline(line) - _baseline(above) > leading + max(size * 0.1, 0.9):
            groups.append([])
        groups[-1].append(line)
    return groups


def _is_one_cell_deep(group: _Band, widths: Sequence[float]) -> bool:
    """Whether each column's lines could be one cell that wraps."""
    pairs = [
        _has_no_room(above, line, width)
        for column, width in zip(zip(*group, strict=True), widths, strict=True)
        for above, line in pairwise([cell for cell in column if cell])
    ]
    return sum(pairs) >= len(pairs) * 0.75


def _starts_row(row: _Band, line: Slots, widths: Sequence[float]) -> bool:
    size = _filled(line)[0].size
    if _baseline(line) - _baseline(row[-1]) < size * 0.8:  # One of the two is centred beside a taller cell.
        return False
    lasts = [next((cell for cell in reversed(column) if cell), None) for column in zip(*row, strict=True)]
    pairs = [(above, cell, width) for above, cell, width in zip(lasts, line, widths, strict=True) if above and cell]
    if any(_is_number(above) and _is_number(cell) for above, cell, _ in pairs):
        return True
    if not all(_has_no_room(*pair) for pair in pairs):
        return bool(line[0]) or len(pairs) > 1
    runs_on = [cell.text[0].islower() or cell.text[0] == "(" or above.text[-1] in ",-/&" for above, cell, _ in pairs]
    if not pairs:  # It fills only columns that the row has left empty.
        return bool(line[0]) and _baseline(line) - _baseline(row[-1]) > size * 1.5
    if not line[0]:
        return len(pairs) < len(_filled(line)) and not any(runs_on) and all(lasts[:1])
    if not lasts[0]:
        return not any(runs_on) and len(row) == 1 and len(pairs) > 1
    if len(_filled(line)) == sum(map(bool, lasts)) > 1:  # As full as the row itself.
        return not (all(runs_on) and not lasts[0].text[0].islower() and len(lasts[0].words) > 1)
    if len(_filled(line)) > len(pairs):  # Its values stand by the last line of a label, or it follows a subheading.
        return not runs_on[0] or lasts[0].text[0].islower()
    return not any(runs_on) and not is_wide(line[0].text[0]) and len(pairs) == 1 and line[0].is_bold != lasts[0].is_bold


def _has_no_room(above: Line, line: Line, width: float) -> bool:
    """Whether the first word of `line` would not have fitted after `above`."""
    first = line.words[0]
    needed = line.size if is_wide(first.text[0]) else first.right - first.left
    return above.right - above.left + needed + line.size > width


def _lift_spanning_cells(rows: list[list[list[Line]]], rules: Sequence[Box]) -> None:
    """A cell that spans rows has no rule across it. Its text goes to the first of them."""
    boxes = [around([line for cell in row for line in cell]) for row in rows]
    for index in range(len(rows) - 1, 0, -1):
        between = [rule for rule in rules if boxes[index - 1].bottom - 6 < rule.top < boxes[index].top + 6]
        for column, cell in enumerate(rows[index]):
            x = (cell[0].left + cell[0].right) / 2 if cell else 0
            if not cell or not between or any(rule.left < x < rule.right for rule in between):
                continue
            above = rows[index - 1][column]
            # Rules under a few cells only, as over a total, leave the others as they are.
            if not above or (not _is_number(cell[0]) and cell[0].top - above[-1].bottom < cell[0].size * 0.4):
                above += cell
                rows[index][column] = []
