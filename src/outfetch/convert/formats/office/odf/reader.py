"""Reads an OpenDocument text, spreadsheet or presentation."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.errors import broken, encrypted
from outfetch.convert.formats.office.odf.sheets import read_sheets
from outfetch.convert.formats.office.odf.styles import Styles
from outfetch.convert.formats.office.odf.text import LARGE, SHAPES, Text
from outfetch.convert.formats.office.output import Block, Output, Span
from outfetch.convert.formats.office.package import Package
from outfetch.convert.formats.office.reading_order import Box, Shape, in_reading_order, slide, title
from outfetch.convert.formats.office.xmltree import child, is_true

_KINDS = {"text": "odt", "spreadsheet": "ods", "presentation": "odp", "drawing": "odp"}
_LENGTH = re.compile(r"(-?\d+\.?\d*|-?\.\d+)(cm|mm|in|pt|pc|px)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}


class OpenDocument:
    def __init__(self, package: Package, output: Output) -> None:
        if package.xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
            raise encrypted()
        shared, tree = package.xml("styles.xml"), package.tree("content.xml", LARGE)
        self._masters = {each.get("name", ""): each for each in shared.iter("master-page")}
        # Each of the two parts has automatic styles of its own, under the same names.
        styles, margin_styles = Styles(), Styles()
        for element in shared:
            margin_styles.add(element)
            if element.tag != "automatic-styles":
                styles.add(element)
        margins = Text(package, tree, margin_styles, output)
        self._text = Text(package, tree, styles, output, margins)
        for element in tree.children(tree.root):
            if element.tag == "body":
                self._body = next(tree.children(element), element)
                break
            styles.add(element)
        else:
            raise broken()
        self.kind = _KINDS[self._body.tag]

    def blocks(self) -> Iterator[Block]:
        text = self._text
        if self.kind == "ods":
            yield from read_sheets(text, self._body, self._masters)
            return
        yield from text.blocks(self._body)
        for master in self._masters.values():
            text.add_margins(master)

    def slides(self) -> Iterator[list[Block]]:
        text, output = self._text, self._text.output
        declared: dict[str | None, str] = {}
        for page in text.tree.children(self._body):
            if page.tag != "page":
                declared[page.get("name")] = page.text or ""
                continue
            style = text.styles.properties("drawing-page", page.get("style-name"))
            shapes = list(self._shapes(page))
            for name, setting in (("Header", "header"), ("Footer", "footer"), ("Footer", "date-time")):
                if is_true(style.get(f"display-{setting}", "true")):
                    output.margin(name, output.paragraph([Span(declared.get(page.get(f"use-{setting}-name", ""), ""))]))
            text.add_margins(self._masters.get(page.get("master-page-name", ""), Element("")))
            frames = (each for each in child(page, "notes") if each.get("class", "notes") == "notes")
            notes = [block for frame in frames for block in text.block(frame)]
            yield slide(output, shapes, notes, is_hidden=style.get("visibility") == "hidden")

    def _shapes(self, parent: Element) -> Iterator[Shape]:
        for element in parent:
            role = element.get("class")
            if element.tag in ("g", "a"):
                shapes = list(self._shapes(element))
                yield Shape(in_reading_order(shapes), _around([shape.box for shape in shapes if shape.box]))
            elif element.tag in (*SHAPES, "annotation", "forms") and role != "page-number":
                blocks = list(self._text.block(element))
                if role in ("header", "footer", "date-time"):
                    self._text.output.margin("Header" if role == "header" else "Footer", blocks)
                else:
                    yield Shape(title(blocks) if role == "title" else blocks, _box(element))


def _box(shape: Element) -> Box | None:
    place = shape.get("transform", "").partition("translate")[2] or f"{shape.get('x')} {shape.get('y')}"
    found = _LENGTH.findall(f"{place} {shape.get('width')} {shape.get('height')}")
    return Box(*(float(number) * _POINTS[unit] for number, unit in found)) if len(found) == 4 else None


def _around(boxes: list[Box]) -> Box | None:
    if not boxes:
        return None
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    right, bottom = max(box.left + box.width for box in boxes), max(box.top + box.height for box in boxes)
    return Box(left, top, right - left, bottom - top)
