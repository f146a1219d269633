"""Reads an Excel workbook."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache, partial
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office import sheets
from outfetch.convert.formats.office.grid import MAX_COLUMNS, Grid
from outfetch.convert.formats.office.number_formats import BUILT_IN, number_format
from outfetch.convert.formats.office.ooxml.drawings import Drawings, alternative
from outfetch.convert.formats.office.output import Block, Output
from outfetch.convert.formats.office.package import Package, Relationships
from outfetch.convert.formats.office.sheets import Font, RichText, Sheet, Style
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED
from outfetch.convert.formats.office.xmltree import Tree, child, integer, is_true, renamed, value

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_LARGE = ("sheetData", "mergeCells", "hyperlinks")
_column_index = lru_cache(MAX_COLUMNS)(sheets.column_index)


def read_xlsx(package: Package, part: str, output: Output) -> Iterator[Block]:
    root, relationships = package.tree(part).whole(), package.relationships(part)
    book = _Workbook(package, relationships, output, root)
    listed = []
    for each in root.iterfind("sheets/sheet"):
        name, is_hidden = each.get("name", ""), each.get("state", "visible") != "visible"
        if (target := relationships.target(each.get("r:id"))) and not package.lacks(target):
            listed.append(Sheet(name, is_hidden, partial(book.sheet, target)))
    return sheets.workbook(output, listed)


class _Workbook:
    def __init__(self, package: Package, relationships: Relationships, output: Output, root: Element) -> None:
        from_1904 = is_true(value(root, "workbookPr", "date1904"))
        # A program that cannot calculate stores 0, and asks Excel to do so when the file is opened.
        self._is_stale = is_true(value(root, "calcPr", "fullCalcOnLoad"))
        self._no_result = (None, "", "0") if self._is_stale else (None, "")
        self._package, self._output = package, output
        self._day_0 = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        self._styles = _styles(package.xml(relationships.first("styles") or "xl/styles.xml"), from_1904)
        self._people = {
            each.get("id"): each.get("displayName", "") for each in package.xml(relationships.first("person"))
        }
        self._strings: list[str | RichText] = []
        if (part := relationships.first("sharedStrings") or "xl/sharedStrings.xml") in package:
            tree = package.tree(part)
            self._strings = [_string(each) for each in tree.children(tree.root, rename=False)]

    def sheet(self, part: str) -> Iterator[Block]:
        output, grid = self._output, Grid(self._output)
        tree, relationships = self._package.tree(part, _LARGE), self._package.relationships(part)
        for element in tree.children(tree.root):
            match element.tag:
                case "cols":
                    for each in element:
                        if is_true(each.get("hidden")):
                            last = min(integer(each.get("max")), MAX_COLUMNS)
                            grid.hidden_columns.update(range(max(integer(each.get("min")) - 1, 0), last))
                case "sheetData":
                    self._rows(tree, element, grid)
                case "mergeCells":
                    for each in tree.children(element):
                        grid.merge(*sheets.area(each.get("ref", "")))
                case "hyperlinks":
                    for each in tree.children(element):
                        if target := relationships.target(each.get("r:id")):
                            href = f"{target}#{each.get('location', '')}".removesuffix("#")
                            sheets.add_link(output, grid, sheets.area(each.get("ref", "")), href)
                case "headerFooter":
                    for each in element:
                        sheets.add_margin(output, each.tag[-6:], each.text or "")
                case "oleObjects":
                    output.objects += len(element)
        self._comments(relationships, grid)
        for name in relationships.all("vmlDrawing"):
            add_ticks(output, grid, self._package.xml(name))
        yield from grid.blocks()
        yield from drawn(self._package, relationships, output, is_stale=self._is_stale)

    def _rows(self, tree: Tree, data: Element, grid: Grid) -> None:
        """The names keep their namespace here, since to drop it from every cell would double the time."""
        output, styles, strings, plain = self._output, self._styles, self._strings, Style()
        number, has_room = -1, True
        for row in tree.children(data, rename=False):
            if not has_room:  # The merges and the links come after the last row.
                continue
            space = row.tag.removesuffix("row")
            value_tag, formula_tag = f"{space}v", f"{space}f"
            number = integer(row.get("r"), number + 2) - 1
            cells, column = {}, -1
            for cell in row:
                reference = cell.get("r")
                column = _column_index(reference.rstrip("0123456789")) if reference else column + 1
                if not len(cell):
                    continue
                kind, stored, style = (
                    cell.get("t", "n"),
                    cell.findtext(value_tag),
                    styles.get(cell.get("s", "0"), plain),
                )
                held: float | str | RichText
                try:
                    held = float(stored or "") if kind == "n" else strings[int(stored or "")] if kind == "s" else ""
                except (ValueError, IndexError):
                    held = ""
                if held == "" and kind != "s":
                    held = self._other(cell, space, kind, stored)
                text = sheets.shown(output, held, style)
                if (formula := cell.findtext(formula_tag)) is not None:
                    is_calculated = kind in ("str", "inlineStr") or stored not in self._no_result
                    text = sheets.with_formula(
                        output, text if is_calculated else "", formula, is_calculated=is_calculated
                    )
                if text:
                    cells[column] = text
            if cells and is_true(row.get("hidden")):
                grid.hidden_rows.add(number)
            has_room = grid.put(number, cells)

    def _other(self, cell: Element, space: str, kind: str, stored: str | None) -> float | str | RichText:
        if (inline := cell.find(f"{space}is")) is not None:
            return _string(inline)
        if kind == "b" and stored:
            return "TRUE" if is_true(stored.lower()) else "FALSE"
        if kind == "d" and stored and cell.get("s", "0") != "0":
            with suppress(ValueError):
                return (datetime.fromisoformat(stored).replace(tzinfo=None) - self._day_0) / timedelta(days=1)
        return _unescaped(stored or "")

    def _comments(self, relationships: Relationships, grid: Grid) -> None:
        threads = self._package.xml(relationships.first("threadedComment")).findall("threadedComment")
        found = [
            (each.get("ref", ""), self._people.get(each.get("personId"), ""), each.findtext("text", ""))
            for each in threads
        ]
        # Old programs get a thread as one note.
        threaded = {reference for reference, _, _ in found}
        notes = self._package.xml(relationships.first("comments"))
        authors = {str(index): each.text or "" for index, each in enumerate(notes.iter("author"))}
        for note in notes.iter("comment"):
            if note.get("ref") not in threaded:
                text = _unescaped("".join(each.text or "" for each in note.iter("t")))
                found.append((note.get("ref", ""), authors.get(note.get("authorId", ""), ""), text))
        for reference, author, text in found:
            sheets.add_comment(self._output, grid, *sheets.area(reference)[:2], author, text)


def drawn(package: Package, relationships: Relationships, output: Output, *, is_stale: bool = False) -> Iterator[Block]:
    """The text boxes, charts and pictures that float over a sheet."""

    def walk(parent: Element, drawings: Drawings) -> Iterator[Block]:
        for element in parent:
            if element.tag == "sp":
                if not is_true(value(element, "*/cNvPr", "hidden")):
                    yield from drawings.text(child(element, "txBody"))
            elif element.tag in ("pic", "graphicFrame"):
                yield from drawings.graphic(element)
            else:
                yield from walk(alternative(element) if element.tag == "AlternateContent" else element, drawings)

    for part in relationships.all("drawing"):
        yield from walk(package.xml(part), Drawings(package, part, output, is_stale=is_stale))


def add_ticks(output: Output, grid: Grid, drawing: Element) -> None:
    """Put each box and option button in the cell that its middle lies over."""
    for shape in drawing.iter("shape"):
        data = child(shape, "ClientData")
        anchor = [integer(each.strip()) for each in data.findtext("Anchor", "").split(",")]
        if data.get("ObjectType") in ("Checkbox", "Radio") and len(anchor) == 8:
            tick = TICKED if data.findtext("Checked", "").strip() == "1" else UNTICKED
            sheets.add_control(output, grid, anchor, f"{tick} {''.join(child(shape, 'textbox').itertext())}")


def _styles(root: Element, from_1904: bool) -> dict[str, Style]:
    codes = BUILT_IN | {
        integer(each.get("numFmtId")): each.get("formatCode", "") for each in root.iterfind("numFmts/*")
    }
    fonts = dict(enumerate(map(_font, root.iterfind("fonts/font"))))
    return {
        str(index): sheets.style(
            number_format(codes.get(integer(each.get("numFmtId")), ""), from_1904),
            fonts.get(integer(each.get("fontId"))),
        )
        for index, each in enumerate(root.iterfind("cellXfs/xf"))
    }


def _font(element: Element) -> Font:
    stated = {each.tag: each.get("val", "1") for each in element}
    script = {"superscript": 1, "subscript": 2}.get(stated.get("vertAlign", ""), 0)
    return sheets.font(
        stated.get("name") or stated.get("rFont", ""), is_struck=is_true(stated.get("strike")), script=script
    )


def _string(element: Element) -> str | RichText:
    """Without its phonetic guide."""
    if len(element) == 1 and element[0].tag.endswith("}t"):
        return _unescaped(element[0].text or "")
    runs = []
    for each in renamed(element):
        if each.tag in ("t", "r"):
            look = each.find("rPr")
            text = each.findtext("t") if each.tag == "r" else each.text
            runs.append((_unescaped(text or ""), None if look is None else _font(look)))
    return runs


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text
