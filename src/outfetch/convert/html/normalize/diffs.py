"""Finds diffs, whose pages say in a class or an attribute which lines were added and removed.

Each becomes a `<pre>` whose changed parts have a `SIGN` attribute, which the writer of listings puts before their
lines. Elements are moved and never copied as text, so what the page hides in a diff is still removed afterwards.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby, islice
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import class_of, elements
from outfetch.convert.html.markdown.code_blocks import GUTTER_CLASS, HEADER, LAID_OUT, SIGN, code_text, language
from outfetch.convert.html.style_sheets import StyleSheets

ADDED, REMOVED, SAME = "+", "-", " "

_SIGN_WORDS = {
    **dict.fromkeys(("add", "added", "addedline", "addition", "ins", "insert", "inserted", "insertion"), ADDED),
    **dict.fromkeys(("del", "delete", "deleted", "deletedline", "deletion"), REMOVED),
    **dict.fromkeys(("rem", "remove", "removed"), REMOVED),
    **dict.fromkeys(("context", "cntx", "ctx", "same", "unchanged"), SAME),
}
# As a part of a name, these tell the side of a split view and not a change.
_SIGN_CLASSES = {"new": ADDED, "plus": ADDED, "old": REMOVED, "minus": REMOVED}
_MARKERS = {"+": ADDED, "-": REMOVED, "−": REMOVED}
_TAGS = {"ins": ADDED, "del": REMOVED}
_MARKER_ATTRIBUTES = ("data-marker", "data-sign", "data-diff", "data-change", *site_markup.DIFF_MARKERS)
_MARKED = ",".join(f"[{name}]" for name in _MARKER_ATTRIBUTES)
_WORD = re.compile(r"[A-Z]?[a-z]+")
_DIFF_NAME = re.compile(r"diff(?!er|ic|us)|(?<![a-z])(?:patch|hunk)")
_CODE_NAME = re.compile(r"(?<![a-z])(?:code|line|highlight)(?![a-z])")
_SUMMARY_NAME = re.compile(r"stats?\b|count|summary|legend")
_HEADER_TEXT = re.compile(r"@@|diff -|index \w+\.\.|--- |\+\+\+ |\\ No newline")
_SOURCE_BREAK = re.compile(r"\n[ \t\n]*")
_PROSE = "p,h1,h2,h3,h4,h5,h6,ul,ol,table,img,form,blockquote"
_PATH = re.compile(r"[\w./@+-]{1,200}")
_DIFF_CLASS = "outfetch-diff"
_HIDING = ("class", "style", "hidden", "id")
_MAX_COPIED_CHARS = 1000
_MAX_SPAN = 20
_MAX_WRAPPERS = 4


class _Line(NamedTuple):
    sign: str
    element: Element
    row: Element | None = None
    """The row that held it, which may be hidden."""


class _Cell(NamedTuple):
    element: Element
    column: int
    span: int
    text: str


def sign_diffs(body: Element, styles: StyleSheets, holders: list[Element]) -> None:
    """`holders` are the page's listings and tables."""
    classes = styles.classes
    if not holders and not classes.has("diff"):
        return
    marks = classes.containing("add", "ins", "del", "rem", "new", "old", "plus", "minus", where=_is_change)
    for each in holders:
        if not (each.parent and each.parent.closest("pre,table")):
            marks += [*each.iter_elements(("ins", "del")), *each.select(_MARKED)]
    # A table may show its changes by its columns alone.
    tables = [each for each in holders if each.tag == "table" and _DIFF_NAME.search(class_of(each))]
    listings: dict[Element, list[Element]] = {}
    boxes = []
    for mark in dict.fromkeys(marks):
        holder = mark.closest("pre,table")
        if holder is not None and holder.tag == "table":
            tables.append(holder)
        elif holder is not None and holder != mark:
            listings.setdefault(holder, []).append(mark)
            tables += filter(None, [holder.closest("table")])
        if mark.tag in ("div", "li", "p", "span") and not (holder and holder.tag == "pre" and holder != mark):
            boxes.append(_box_of(mark))
    for table in dict.fromkeys(tables):
        _rewrite_table(table)
    for box in dict.fromkeys(boxes):
        if box is not None and box.closest("body,pre") == body:
            _rewrite_box(box)
    if (tables or boxes) and body.select_one(f".{_DIFF_CLASS}"):
        styles.index_again()  # Rules may hide the copies of rows.
    for pre, inside in listings.items():
        if not pre.closest(f"[{LAID_OUT}]"):
            _sign_listing(pre, inside)


def keep_diffs(layout: Layout, keep: list[bool]) -> None:
    """Keep each diff whole, with the comments between its lines. A part of one would pass for all of it."""
    for box in {block.box.parent for block in layout.blocks if not block.nodes}:
        if box and box.names.startswith(_DIFF_CLASS):
            keep[box.start : box.end] = [True] * (box.end - box.start)


# What an element says of itself


@lru_cache(maxsize=256)
def _sign_of_classes(classes: str) -> str:
    names = [name for name in classes.split() if "side" not in name and "comment" not in name]
    signs = {_SIGN_WORDS.get(word.lower()) for name in names for word in _WORD.findall(name)}
    found = {sign for sign in (*signs, *map(_SIGN_CLASSES.get, names)) if sign}
    return SAME if SAME in found else found.pop() if len(found) == 1 else ""


def _is_change(classes: str) -> bool:
    return _sign_of_classes(classes[:200]) in (ADDED, REMOVED)


def _sign_of(element: Element) -> str:
    """`ADDED`, `REMOVED` or `SAME`, or "" if the element does not say."""
    for name in _MARKER_ATTRIBUTES:
        if (value := element.attr(name)) and (sign := _MARKERS.get(value) or _SIGN_WORDS.get(value)):
            return sign
    return _TAGS.get(element.tag) or _sign_of_classes((element.attr("class") or "")[:200])


def _sign_within(element: Element) -> str:
    """The sign of an element, of a marker in it, or of a wrapper around all its text."""
    if (marked := element.select_one(_MARKED)) and not marked.matches("button") and (sign := _sign_of(marked)):
        return sign
    text = element.text.strip()
    for _ in range(_MAX_WRAPPERS):
        if sign := _sign_of(element):
            return sign
        inner = next((each for each in elements(element) if each.text.strip() == text), None)
        if inner is None or inner.tag in ("a", "button") or not text:
            break
        element = inner
    return ""


def _is_named(element: Element, name: re.Pattern[str]) -> bool:
    around = (element, *elements(islice(element.ancestors, _MAX_WRAPPERS)))
    return any(name.search(class_of(each)) for each in around if each.tag not in ("body", "html"))


# Lines in a <pre>


def _sign_listing(pre: Element, marks: list[Element]) -> None:
    signed = {}
    for mark in marks:
        names = class_of(mark)
        is_line = _CODE_NAME.search(names) or _DIFF_NAME.search(names) or mark.matches(_MARKED)
        is_plain = mark.tag in _TAGS or not _SIGN_WORDS.keys().isdisjoint(names.split())
        if (is_line or (is_plain and mark.text.strip())) and (sign := _sign_of(mark)) in (ADDED, REMOVED):
            signed[mark] = sign
    if not signed or (all(mark.tag == "ins" for mark in signed) and not _is_named(pre, _DIFF_NAME)):
        return  # Tutorials point out new code so, in a listing that is right as it stands.
    shows_signs = all(_MARKERS.get(mark.text[:1]) == sign for mark, sign in signed.items())
    if shows_signs and len(set(signed.values())) == 1:  # The one sign may be the code's own, as in a YAML list.
        shows_signs = all(line[:1] in " +-" or _HEADER_TEXT.match(line) for line in code_text(pre).splitlines())
    if not shows_signs and not language(pre).startswith("diff"):
        for mark, sign in signed.items():
            mark.attrs[SIGN] = sign
    (pre.select_one("code") or pre).attrs["data-language"] = "diff"


# A box with an element for each line


def _box_of(mark: Element) -> Element | None:
    if (known := mark.closest(site_markup.DIFF_BOXES.selector)) and known.select_one(site_markup.DIFF_LINES.selector):
        return known
    box = mark.parent
    if type(box) is not Element or box.tag in ("body", "main", "article") or not _is_named(mark, _DIFF_NAME):
        return None
    return box if mark.tag != "span" or "line" in class_of(mark) else None


def _rewrite_box(box: Element) -> None:
    if any(type(node) is Text and node.data.strip() for node in box):
        return
    is_known = box.matches(site_markup.DIFF_BOXES.selector)
    has_two_sides = is_known and box.select_one(site_markup.DIFF_COPIES.selector) is not None
    if has_two_sides:
        box.remove(site_markup.DIFF_COPIES.selector)
    parts: list[_Line | Element] = []
    for child in elements(box):
        if is_known:
            selector = site_markup.DIFF_LINES.selector
            lines = [child] if child.matches(selector) else child.select(selector)
            parts += [_Line(_sign_of(line) or SAME, line, None if line == child else child) for line in lines]
            parts += [child] if not lines and child.text.strip() else []
        elif child.tag != "br":
            is_line = child.tag in ("div", "li", "p", "span") and not child.select_one(f"{_PROSE},pre")
            parts.append(_Line(_sign_within(child) or SAME, child) if is_line else child)
    changed = [part.element for part in parts if type(part) is _Line and part.sign != SAME]
    # "3 additions" and "1 deletion" stand side by side in a diff's summary.
    if changed and not _SUMMARY_NAME.search(f"{class_of(box)} {class_of(changed[0])}"):
        for part in parts:
            if type(part) is _Line:
                for number in [each for each in elements(part.element) if _is_gutter(each)]:
                    number.extract()
        _replace_content(box, _removed_first(parts) if has_two_sides else parts, may_show_signs=True)


def _is_gutter(element: Element) -> bool:
    is_named = GUTTER_CLASS.search(class_of(element)) or "num" in class_of(element).split()
    return bool(is_named) and all(map(str.isdecimal, element.text.split()))


# A table, with one column of code or two


def _rewrite_table(table: Element) -> None:
    rows = [row for part in elements(table) for row in elements(part) if row.tag == "tr"]
    if table.closest("pre") or not rows or not _is_of_code(table, rows):
        return
    grid = [list(_cells(row)) for row in rows]
    if any("\n" in pre.text.strip() for pre in table.select("td > pre")):
        # Each cell is a whole column. Those with code are signed as listings, which makes the other signs needless.
        if table.select_one("pre ins,pre del"):
            for cell in [cell for cells in grid for cell in cells if not cell.text.strip("0123456789+-|<> \n")]:
                cell.element.extract()
        return
    columns = _code_columns(rows, grid)
    if len(columns) not in (1, 2):
        return
    parts: list[_Line | Element] = []
    numbered = {cell.column for cells in grid for cell in cells[: columns[0]] if _is_numbered(cell)}
    last_number = 0
    for row, cells in zip(rows, grid, strict=True):
        found = _parts_of_row(row, cells, columns, has_both_numbers=numbered == {0, 1})
        numbers = [int(cell.text[:9]) for cell in cells if cell.column < columns[0] and cell.text.isdecimal()]
        is_unchanged = len(found) == 1 and type(found[0]) is _Line and found[0].sign == SAME
        if is_unchanged and numbers and 0 < last_number < numbers[0] - 1:
            parts.append(_Line(HEADER, Element("span", None, [Text(f"@@ Line {numbers[0]} @@")]), row))
        last_number = numbers[0] if is_unchanged and numbers else 0
        parts += found
    lines = [part for part in parts if type(part) is _Line]
    # Two columns that differ, with no gutter and no mark, only compare two things.
    is_marked = columns[0] > 0 or any(map(_sign_of, rows)) or any(_sign_within(line.element) for line in lines)
    is_legend = len(columns) == 1 and columns[0] == 0 and table.select_one("th") is not None
    if is_marked and not is_legend and any(line.sign in (ADDED, REMOVED) for line in lines):
        has_markers = table.select_one(f"td:is({_MARKED}),td :is({_MARKED})") or any(
            cell.text in _MARKERS for cells in grid for cell in cells if cell.column < columns[0]
        )
        table.tag = "div"
        _replace_content(table, _removed_first(parts) if len(columns) == 2 else parts, may_show_signs=not has_markers)


def _is_of_code(table: Element, rows: list[Element]) -> bool:
    if _is_named(table, _DIFF_NAME):
        return True
    if table.select_one("thead th,tr > th + th"):
        return table.select_one("[class*=diff]") is not None
    parts = (table, *(part for row in rows[:_MAX_SPAN] for part in (row, *elements(row))))
    return any(_CODE_NAME.search(class_of(part)) or _DIFF_NAME.search(class_of(part)) for part in parts)


def _cells(row: Element) -> Iterator[_Cell]:
    column = 0
    cells = list(elements(row))
    for cell in cells:
        # The last cell of a whole split row may stretch over a spare column, and is code all the same.
        digits = "" if len(cells) > 3 and cell == cells[-1] else (cell.attr("colspan") or "")[:2]
        span = max(int(digits), 1) if digits.isdecimal() else 1
        yield _Cell(cell, column, span, cell.text.strip())
        column += span


def _code_columns(rows: list[Element], grid: list[list[_Cell]]) -> list[int]:
    """The columns that hold more than line numbers, markers and buttons."""
    columns = {
        cell.column
        for row, cells in zip(rows, grid, strict=True)
        for cell in cells
        if cell.span == 1 and len(cell.text) > 1 and cell.element.tag == "td" and not row.closest("thead")
        if not all(word.isdecimal() or word in ("...", "…") for word in cell.text.split())
        if not GUTTER_CLASS.search(class_of(cell.element)) and not cell.element.select_one(_PROSE)
    }
    widest = max(grid, key=len)
    if not columns and len(widest) > 1 and not any(cell.span > 1 for cell in widest):
        # The code may be numbers too. It ends the row, and in a split view the first half of the row.
        half = len(widest) // 2
        kinds = [class_of(cell.element).split()[:1] for cell in widest]
        columns = {half - 1, len(widest) - 1} if half > 1 and kinds[:half] == kinds[half:] else {len(widest) - 1}
    return sorted(columns)


def _parts_of_row(
    row: Element, cells: list[_Cell], columns: list[int], *, has_both_numbers: bool
) -> list[_Line | Element]:
    code = [cell for cell in cells if cell.column in columns and cell.span == 1 and cell.element.tag == "td"]
    if not code or any(cell.element.select_one(_PROSE) for cell in code) or row.closest("thead"):
        return _between_lines(row, [cell for cell in cells if cell.text])
    sides = []
    start = 0
    for column in columns:
        cell = next((each for each in code if each.column == column), None)
        sides.append((cell, [each for each in cells if start <= each.column < column and each.span == 1]))
        start = column + 1
    if len(columns) == 2:
        return [*_split_lines(row, *sides[0], *sides[1])]
    cell, gutters = code[0], sides[0][1]
    sign = _stated_sign(cell, gutters) or _sign_of(row) or (_sign_by_numbers(gutters) if has_both_numbers else "")
    is_filler = not sign and not cell.text and "empty" in class_of(cell.element)
    return [] if is_filler else [_Line(sign or SAME, cell.element, row)]


def _stated_sign(cell: _Cell, gutters: list[_Cell]) -> str:
    for gutter in gutters:
        marked = gutter.element if gutter.element.matches(_MARKED) else gutter.element.select_one(_MARKED)
        if sign := _MARKERS.get(gutter.text if not gutter.element.select_one("button,a") else "") or (
            marked and _sign_of(marked)
        ):
            return sign
    return _sign_within(cell.element)


def _is_numbered(gutter: _Cell) -> bool:
    attributes = gutter.element.attrs
    values = (attributes[name] for name in attributes if name.startswith("data-"))
    return gutter.text.isdecimal() or any(str(value).isdecimal() for value in values)


def _sign_by_numbers(gutters: list[_Cell]) -> str:
    """A line that has a number in the old file alone was removed, and in the new one alone, added."""
    if len(gutters) != 2 or class_of(gutters[0].element) != class_of(gutters[1].element):
        return ""
    old, new = map(_is_numbered, gutters)
    return "" if old == new else REMOVED if old else ADDED


def _split_lines(
    row: Element, old: _Cell | None, old_gutters: list[_Cell], new: _Cell | None, new_gutters: list[_Cell]
) -> Iterator[_Line]:
    """The left side is the old file and the right the new, so a row whose sides differ is a change."""
    lines = []
    is_stated = False
    for sign, cell, gutters in ((REMOVED, old, old_gutters), (ADDED, new, new_gutters)):
        if cell is not None:
            is_signed = _stated_sign(cell, gutters) == sign
            is_stated |= is_signed
            if cell.text or is_signed or any(map(_is_numbered, gutters)):
                lines.append(_Line(sign, cell.element, row))
    if old and new and old.text == new.text and not is_stated and len(lines) != 1:
        yield _Line(SAME, new.element, row)
    else:
        yield from lines


def _between_lines(row: Element, cells: list[_Cell]) -> list[_Line | Element]:
    """A row without code: a hunk's header, or prose such as a reviewer's comment."""
    if header := next((cell for cell in cells if _HEADER_TEXT.match(cell.text)), None):
        return [_Line(HEADER, header.element, row)]
    if cells and not any(cell.element.select_one(f"{_PROSE},a[href],div") or row.closest("thead") for cell in cells):
        return [_Line(HEADER, cells[-1].element, row)]  # Such as "Line 4:".
    return [row] if cells else []


def _removed_first(parts: list[_Line | Element]) -> list[_Line | Element]:
    """Put each run of changes in the order of a unified diff."""
    ordered: list[_Line | Element] = []
    for _, run in groupby(parts, lambda part: type(part) is _Line and part.sign in (ADDED, REMOVED)):
        ordered += sorted(run, key=lambda part: type(part) is _Line and part.sign == ADDED)
    return ordered


# The listing that is made of the lines


def _replace_content(holder: Element, parts: list[_Line | Element], *, may_show_signs: bool) -> None:
    lines = [part for part in parts if type(part) is _Line]
    texts = [_tidied(line.element) for line in lines]
    is_header = [
        line.sign == HEADER or (line.sign == SAME and bool(each and _HEADER_TEXT.match(line.element.text)))
        for line, each in zip(lines, texts, strict=True)
    ]
    code = [(line, each) for line, each, header in zip(lines, texts, is_header, strict=True) if each and not header]
    if may_show_signs:
        _remove_shown_signs(code)
    headers = {line.element for line, header in zip(lines, is_header, strict=True) if header}
    content: list[Node] = []
    for is_line, run in groupby(parts, lambda part: type(part) is _Line):
        if is_line:
            listed = [_as_element(line, headers) for line in run if type(line) is _Line]
            content.append(Element("pre", {LAID_OUT: "", "data-language": "diff"}, listed))
        else:
            content += [_in_copies(part, _section_of(part)) for part in run if type(part) is Element]
    holder.clear()
    if path := _path_of(holder):
        first = next(each for each in content if type(each) is Element and each.tag == "pre")
        first.insert(0, Element("span", {SIGN: HEADER}, [Text(f"Index: {path}\n")]))
    holder.extend(content)
    holder.attrs["class"] = f"{_DIFF_CLASS} {holder.attr('class') or ''}"


def _path_of(holder: Element) -> str:
    """The changed file's name. Its heading is a line of links and buttons, which may not be kept."""
    for box in (holder, *elements(islice(holder.ancestors, 6))):
        for name in ("data-path", "data-file-path"):
            if (path := box.attr(name)) and _PATH.fullmatch(path):
                return path
    return ""


def _tidied(line: Element) -> list[Text]:
    """Take away the buttons and the newlines that only lay out the page's source. Return the text that is left."""
    line.remove("button")
    texts = [node for node in line.descendants if type(node) is Text]
    for text in texts:
        if "\n" in text.data:
            text.data = _SOURCE_BREAK.sub("", text.data) if text.data.strip(" \t\n") else ""
    return [text for text in texts if text.data]


def _remove_shown_signs(code: Iterable[tuple[_Line, list[Text]]]) -> None:
    """Where the text has the signs already, they would be doubled. A line of code may start with a minus too."""
    firsts = [(line.sign, texts[0]) for line, texts in code]
    changed = [first for sign, first in firsts if sign != SAME]
    same = [first for sign, first in firsts if sign == SAME]
    if not changed or any(_MARKERS.get(first.data[0]) != sign for sign, first in firsts if sign != SAME):
        return
    stand_alone = all(len(first.data) == 1 for first in changed)
    are_indented = all((first.data if stand_alone else first.data[0]) in (" ", "\xa0") for first in same)
    if stand_alone or are_indented or len({first.data[0] for first in changed}) > 1:
        for first in (*changed, *same) if are_indented else changed:
            first.data = first.data[1:]


def _as_element(line: _Line, headers: set[Element]) -> Element:
    element = line.element
    if element in headers:
        for line_break in element.select("br"):
            following = line_break.next_sibling
            line_break.replace_with(Text("\n" if following is not None and following.text else ""))
        if not _HEADER_TEXT.match(element.text):
            element.insert(0, Text("@@ "))
            element.append(Text(" @@"))
        element.attrs[SIGN] = HEADER
    elif line.sign != SAME:
        element.attrs[SIGN] = line.sign
    else:
        for change in element.iter_elements(("ins", "del")):
            change.attrs[SIGN] = _TAGS[change.tag]
    element.append(Text("\n"))
    return _in_copies(element, line.row, _section_of(line.row))


def _section_of(row: Element | None) -> Node | None:
    return row.parent if row and row.tag == "tr" else None


def _in_copies(element: Element, *holders: Node | None) -> Element:
    """`element` in empty copies of what held it, so that what hid them hides it."""
    element = element.extract()
    for holder in holders:
        if type(holder) is Element:
            kept = {name: value[:_MAX_COPIED_CHARS] for name in _HIDING if (value := holder.attr(name)) is not None}
            element = Element(holder.tag, kept, [element])
    return element
