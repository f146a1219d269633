"""A table of any size, written with one line a row."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping

from outfetch.convert.formats.common import MAX_CHARS
from outfetch.convert.formats.office.output import Block, Output

HIDDEN_ROW, HIDDEN_COLUMN, AS_ABOVE = "(hidden row)", "(hidden column)", "(as above)"
MAX_COLUMNS = 16_384

# A merged cell is repeated so that each row and column reads alone, but a long one would multiply the text.
_MAX_CHARS_DOWN, _MAX_CHARS_ACROSS = 80, 40
_MAX_TITLE_ROWS = 5
# The writer leaves no control character in a cell.
_APART = "\x1f"


class Grid:
    """Rows and columns count from 0. Those that hold nothing are left out. A cell's text is ready for its table."""

    def __init__(self, output: Output) -> None:
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self._output = output
        # A row is one string, in which each column has the slot that it got when it was first used. A string for each
        # cell would take ten times the memory.
        self._rows: dict[int, str] = {}
        self._slots: dict[int, int] = {}
        self._merges: dict[tuple[int, int], tuple[int, int]] = {}
        self._chars = 0

    def put(self, row: int, cells: Mapping[int, str]) -> bool:
        """Set cells that are not empty, by column. Returns False, and takes none, if the table is full."""
        if cells and self._chars > MAX_CHARS:
            self._output.is_cut = True
            return False
        self.change(row, cells)
        return True

    def change(self, row: int, cells: Mapping[int, str]) -> None:
        """As `put`, for what a sheet says of its cells after the last row."""
        if not cells:
            return
        slots = self._slots
        if not cells.keys() <= slots.keys():
            for column in cells:
                slots.setdefault(column, len(slots))
        before = self._rows.get(row, "")
        texts = self._split(before)
        for column, text in cells.items():
            texts[slots[column]] = text
        self._rows[row] = after = _APART.join(texts)
        self._chars += len(after) - len(before) + (0 if before else 2 * len(texts))

    def row(self, row: int) -> dict[int, str]:
        texts = self._split(self._rows.get(row, ""))
        return {column: texts[slot] for column, slot in self._slots.items() if texts[slot]}

    def merge(self, top: int, left: int, bottom: int, right: int) -> None:
        if bottom > top or right > left:
            self._merges[top, left] = bottom, right

    def blocks(self, *, find_titles: bool = True) -> list[Block]:
        """The table, after any titles that stand in rows of their own above its header."""
        numbers, columns = sorted(self._rows), sorted(self._slots)
        head = [self.row(number) for number in numbers[: _MAX_TITLE_ROWS + 1]]
        wide = next((index for index, cells in enumerate(head) if len(cells) > 1), 0)
        titles = 0
        while (
            find_titles
            and titles < wide < len(numbers) - 1
            and self._is_title(numbers[titles], min(head[titles]), columns)
        ):
            titles += 1
        blocks = [
            Block(text.replace("<br>", "\n").replace("\\|", "|")) for each in head[:titles] for text in each.values()
        ]
        lines, room = [], MAX_CHARS
        for cells in self._cells(numbers[titles:], columns):
            lines.append(f"| {' | '.join(cells)} |")
            if len(lines) == 1:
                lines.append("|" + " --- |" * len(cells))
            if (room := room - len(lines[-1])) < 0:
                self._output.is_cut = True
                break
        return [*blocks, Block("\n".join(lines), "table")] if lines else []

    def _is_title(self, row: int, column: int, columns: list[int]) -> bool:
        bottom, right = self._merges.get((row, column), (row, column))
        is_hidden = row in self.hidden_rows or column in self.hidden_columns
        # One that spans only some columns is their heading.
        return column == columns[0] and bottom == row and not column < right < columns[-1] and not is_hidden

    def _split(self, row: str) -> list[str]:
        texts = row.split(_APART)
        return texts + [""] * (len(self._slots) - len(texts))

    def _cells(self, numbers: list[int], columns: list[int]) -> Iterator[list[str]]:
        order = [self._slots[column] for column in columns]
        is_in_order = order == sorted(order)
        has_hidden_rows = not self.hidden_rows.isdisjoint(numbers)
        waiting = sorted(self._merges.items(), reverse=True)
        hanging: dict[int, tuple[int, str]] = {}  # By position: the last row that a merge covers, and its text.
        for index, number in enumerate(numbers):
            cells = self._split(self._rows.pop(number))
            if not is_in_order:
                cells = [cells[slot] for slot in order]
            if hanging:
                hanging = {position: above for position, above in hanging.items() if above[0] >= number}
                for position, (_, text) in hanging.items():
                    cells[position] = text
            is_alone = bool(waiting) and cells.count("") == len(cells) - 1
            while waiting and waiting[-1][0][0] <= number:
                (top, left), (bottom, right) = waiting.pop()
                first, end = bisect_left(columns, left), bisect_right(columns, right)
                if top == number and first < end and columns[first] == left and (text := cells[first]):
                    is_banner = is_alone and end - first == len(cells)
                    beside = "" if is_banner or len(text) > _MAX_CHARS_ACROSS else text
                    cells[first + 1 : end] = [beside] * (end - first - 1)
                    hanging |= dict.fromkeys(range(first, end), (bottom, beside))
                    hanging[first] = bottom, text if len(text) <= _MAX_CHARS_DOWN else AS_ABOVE
            if not index:
                for position, column in enumerate(columns):
                    if column in self.hidden_columns:
                        cells[position] = f"{cells[position]} {HIDDEN_COLUMN}".lstrip()
            yield [*cells, HIDDEN_ROW if number in self.hidden_rows else ""] if has_hidden_rows else cells
