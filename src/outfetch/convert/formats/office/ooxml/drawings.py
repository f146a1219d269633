"""DrawingML, which the three programs share: a shape's text, tables, charts, diagrams and pictures."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from outfetch.convert.document import Format
from outfetch.convert.formats.office.lists import AutoNumbers
from outfetch.convert.formats.office.ooxml.charts import chart
from outfetch.convert.formats.office.ooxml.formulas import tex
from outfetch.convert.formats.office.output import MARKDOWN, Block, Output, Span, marks_of
from outfetch.convert.formats.office.package import Package
from outfetch.convert.formats.office.symbols import bullet, in_font, in_private_font
from outfetch.convert.formats.office.tables import Place, Table
from outfetch.convert.formats.office.xmltree import child, integer, is_true, value
from outfetch.convert.run import read_here
from outfetch.errors import FetchError

EMBEDDED = "An embedded file, of which the page may show only a part:"

_HEADING = re.compile("^#{1,6} ", re.MULTILINE)


class Drawings:
    """Reads the drawings of one part."""

    def __init__(self, package: Package, part: str, output: Output, *, is_stale: bool = False) -> None:
        self.relationships = package.relationships(part)
        self._package, self._output = package, output
        self._in_workbook, self._is_stale = part.startswith("xl/"), is_stale

    def text(self, body: Element, styles: Sequence[Element] = ()) -> list[Block]:
        """The paragraphs of a `txBody`. `styles` are the lists of styles that it inherits, from the nearest."""
        blocks = []
        numbers = AutoNumbers()
        for paragraph in body.findall("p"):
            own = child(paragraph, "pPr")
            level = integer(own.get("lvl"))
            inherited = [own, *(child(each, f"lvl{level + 1}pPr") for each in (child(body, "lstStyle"), *styles))]
            spans = list(self._spans(paragraph))
            if any(span.text.strip() for span in spans):
                blocks += self._output.paragraph(spans, "", level, _label(inherited, level, numbers))
        return blocks

    def graphic(self, frame: Element) -> list[Block]:
        """What a frame or a picture holds."""
        output, data = self._output, child(frame, ".//graphicData")
        if (table := data.find("tbl")) is not None:
            return self._table(table)
        if part := self.relationships.target(value(data, "chart", "r:id")):
            return chart(output, self._package.xml(part), in_workbook=self._in_workbook, is_stale=self._is_stale)
        if part := self.relationships.target(value(data, "relIds", "r:dm")):
            return Drawings(self._package, part, output).diagram(self._package.xml(part))
        if (embedded := frame.find(".//oleObj")) is not None:
            return self.embedded(embedded) or output.paragraph([Span(output.embedded(embedded.get("progId", "")))])
        return output.paragraph([Span(output.picture(description(frame)))]) if frame.find(".//blip") is not None else []

    def embedded(self, link: Element) -> list[Block]:
        """A workbook or a document that is pasted in and shows its content. Empty for any other object."""
        program = link.get("progId") or link.get("ProgID", "")
        is_icon = is_true(link.get("showAsIcon")) or link.get("DrawAspect") == "Icon"
        if is_icon or not program.startswith(("Excel.Sheet", "Word.Document")):
            return []
        # Its headings are not those of the file around it.
        format: Format = "full" if self._output.is_full else "markdown"
        text = _HEADING.sub("", self.imported(link.get("r:id"), "application/octet-stream", format))
        return [Block(EMBEDDED), Block(text, "markdown")] if text else []

    def imported(self, identifier: str | None, media: str, format: Format) -> str:
        """The Markdown of a file inside this one, or "" if it cannot be read."""
        try:
            body = self._package.read(self.relationships.target(identifier))
            document = read_here(body, media, None, format)
        except (FetchError, KeyError):
            return ""
        for note in document.notes if document.content else ():
            self._output.note(note)
        return document.content

    def diagram(self, model: Element) -> list[Block]:
        """SmartArt, as the outline that it was typed as."""
        points = {point.get("modelId"): point for point in model.iterfind("ptLst/pt")}
        under: dict[str | None, list[str | None]] = {}
        for link in sorted(model.iterfind("cxnLst/cxn"), key=lambda link: integer(link.get("srcOrd"))):
            if link.get("type", "parOf") == "parOf":
                under.setdefault(link.get("srcId"), []).append(link.get("destId"))

        def outline(name: str | None, level: int) -> Iterator[Block]:
            if (point := points.pop(name, None)) is not None:
                yield from (block._replace(level=level, label="-") for block in self.text(child(point, "t")))
                for each in under.get(name, ()):
                    yield from outline(each, level + 1)

        roots = sorted(points, key=lambda name: points[name].get("type") != "doc")
        return [block for name in roots for block in outline(name, 0)]

    def _table(self, element: Element) -> list[Block]:
        table = Table(self._output)
        for row in element.findall("tr"):
            for column, cell in enumerate(row.findall("tc")):
                if not is_true(cell.get("hMerge")) and not is_true(cell.get("vMerge")):
                    across, down = integer(cell.get("gridSpan"), 1), integer(cell.get("rowSpan"), 1)
                    table.add(self.text(child(cell, "txBody")), Place(column, column + across, down))
            table.end_row()
        return table.blocks()

    def _spans(self, parent: Element) -> Iterator[Span]:
        for element in parent:
            if element.tag == "br":
                yield Span("\n")
            elif element.tag in ("oMath", "oMathPara"):
                yield Span(tex(element), MARKDOWN)
            elif element.tag == "m":
                yield from self._spans(element)
            elif element.tag == "AlternateContent":
                yield from self._spans(alternative(element))
            elif element.tag in ("r", "fld") and element.get("type") != "slidenum":
                yield self._span(element.findtext("t", ""), child(element, "rPr"))

    def _span(self, text: str, look: Element) -> Span:
        text = in_font(in_private_font(text, value(look, "sym", "typeface")), value(look, "latin", "typeface"))
        baseline = look.get("baseline", "").rstrip("%")
        is_moved = bool(baseline.strip("-0."))
        marks = marks_of(
            b=is_true(look.get("b")),
            i=is_true(look.get("i")),
            s=look.get("strike", "noStrike") != "noStrike",
            sup=is_moved and baseline[0] != "-",
            sub=is_moved and baseline[0] == "-",
        )
        return Span(text, marks, self.link(child(look, "hlinkClick")))

    def link(self, click: Element) -> str:
        found = self.relationships.get(click.get("r:id", ""))
        return found.target if found and found.kind == "hyperlink" else ""


def _label(inherited: list[Element], level: int, numbers: AutoNumbers) -> str:
    kinds = ("buNone", "buChar", "buAutoNum", "buBlip")
    kind = next((each for style in inherited for each in style if each.tag in kinds), Element("buNone"))
    label = numbers.label(level, kind.get("type", ""), integer(kind.get("startAt"), 1))
    font = next(filter(None, (value(style, "buFont", "typeface") for style in inherited)), "")
    return label or ("" if kind.tag == "buNone" else bullet(in_font(kind.get("char", ""), font)))


def description(drawing: Element) -> str:
    """A picture's alternative text. Programs put the name of its file there too, which describes nothing."""
    text = value(drawing, ".//docPr", "descr") or value(drawing, ".//cNvPr", "descr")
    return "" if re.search(r"(?i)\.(?:png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)$", text) else text


def alternative(choices: Element) -> Element:
    """Of an `AlternateContent`, the form for new programs if it has anything that is read here."""
    choice, fallback = child(choices, "Choice"), choices.find("Fallback")
    has_content = any(each.tag in ("t", "chart", "relIds", "blip") for each in choice.iter())
    return choice if has_content or fallback is None else fallback
