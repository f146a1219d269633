"""Reads OpenDocument's paragraphs, lists, tables and drawings, which all three kinds of file have."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.lists import Counter, Level
from outfetch.convert.formats.office.odf.charts import chart
from outfetch.convert.formats.office.odf.styles import Properties, Styles, marks
from outfetch.convert.formats.office.output import MARKDOWN, STRUCK, Block, Output, Span, flattened
from outfetch.convert.formats.office.package import Package, beside
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED, in_font
from outfetch.convert.formats.office.tables import Place, Table
from outfetch.convert.formats.office.xmltree import Tree, child, integer, is_true, value
from outfetch.convert.html.dom import Element as HtmlElement
from outfetch.convert.html.dom import Text as HtmlText
from outfetch.convert.html.normalize.mathml import rebuild_tex

ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
LARGE = frozenset(("body", "text", "spreadsheet", "presentation", "drawing", "section", "table", *ROW_GROUPS))
SHAPES = frozenset(
    ("frame", "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "polygon", "polyline", "path",
     "caption", "measure", "regular-polygon", "control")
)  # fmt: skip
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_UNSEEN = frozenset(("ruby-text", "number", "script", "hidden-paragraph", "event-listeners"))
_MAX_SPACES = 200


class _Item(NamedTuple):
    """Where in a list some paragraphs stand."""

    levels: dict[int, Level] | None
    counter: Counter
    depth: int


class Text:
    def __init__(
        self, package: Package, tree: Tree, styles: Styles, output: Output, margins: "Text | None" = None
    ) -> None:
        """`margins` reads the headers and footers. Without it, this one does."""
        self.output, self.styles, self.tree = output, styles, tree
        self._margins = margins
        self.keeps_emphasis = True
        self._package = package
        self._headings = Counter()
        self._counters: dict[str, Counter] = {}
        self._deletions: dict[str, Element] = {}
        self._controls: dict[str, Element] = {}
        self._floating: list[Block] = []

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in self.tree.children(parent):
            yield from self.block(element)

    def add_margins(self, master: Element) -> None:
        """Keep what a master page puts on each page: headers and footers, or a slide's background."""
        reader = self._margins or self
        for element in master:
            if element.tag.startswith(("header", "footer")) and element.get("display") != "false":
                self.output.margin(element.tag[:6].title(), reader.blocks(element))
        shapes = (each for each in master if each.tag in SHAPES and "class" not in each.attrib)
        self.output.margin("On the background", (block for each in shapes for block in reader.shape(each)))

    def block(self, element: Element) -> Iterator[Block]:
        match element.tag:
            case "p" | "h":
                yield from self.paragraph(element)
            case "list":
                yield from self._list(element, None)
            case "numbered-paragraph":
                counter = self._counters.setdefault(element.get("list-id", ""), Counter())
                levels = self.styles.lists.get(element.get("style-name", ""))
                yield from self._item(element, _Item(levels, counter, integer(element.get("level"), 1) - 1))
            case "table":
                yield from self._table(element)
            case "tracked-changes":
                self._deletions |= {region.get("id", ""): child(region, "deletion") for region in element}
            case "forms":
                self._controls |= {each.get("id", ""): each for each in element.iter()}
            case "annotation":
                self._comment(element)
            case "section" if element.get("display") == "none":
                pass
            case tag if tag in SHAPES:
                yield from self.shape(element)
            case tag if not tag.endswith(("-source", "-decls")):
                yield from self.blocks(element)

    def paragraph(
        self, element: Element, item: _Item | None = None, label: str = "", cell: str | None = None
    ) -> list[Block]:
        """`cell` names the style of the sheet's cell that it stands in."""
        properties = self.styles.properties("paragraph", element.get("style-name"))
        kind, level = properties.get("kind", ""), item.depth if item else 0
        if element.tag == "h" or "outlineLvl" in properties:
            kind = "heading"
            level = max(integer(element.get("outline-level"), integer(properties.get("outlineLvl")) + 1), 1)
            if element.tag == "h" and not item:
                label = self._heading_label(element, properties, level - 1)
        if cell:
            properties = self.styles.properties("table-cell", cell) | properties
        outer, self._floating = self._floating, []
        spans = list(self._spans(element, properties, ""))
        floating, self._floating = self._floating, outer
        return self.output.paragraph(spans, kind, level, label) + floating

    def shape(self, element: Element) -> list[Block]:
        output = self.output
        if element.tag == "control":
            return output.paragraph([Span(_shown_by(self._controls.get(element.get("control", ""), Element(""))))])
        tags = {each.tag for each in element}
        if element.tag != "frame" or tags & {"text-box", "table"}:
            return [block for each in list(element) if each.tag != "image" for block in self.block(each)]
        if tags & {"object", "object-ole"}:
            return self._object(child(element, "object"))
        described = element.findtext("desc") or element.findtext("title") or ""
        return [*output.paragraph([Span(output.picture(described))]), *self.blocks(child(element, "image"))]

    def _heading_label(self, heading: Element, properties: Properties, depth: int) -> str:
        styles = self.styles
        if is_true(heading.get("is-list-header")) or properties.get("list-style-name") not in (
            None,
            styles.outline_name,
        ):
            return ""
        if is_true(heading.get("restart-numbering")):
            self._headings.restart(depth, integer(heading.get("start-value"), 1))
        return self._headings.label(styles.outline, depth) if depth in styles.outline else ""

    def _list(self, element: Element, outer: _Item | None) -> Iterator[Block]:
        name = element.get("style-name", "")
        levels = self.styles.lists.get(name)
        if outer:
            item = _Item(levels or outer.levels, outer.counter, outer.depth + 1)
        else:
            before = element.get("continue-list") or (
                f"style {name}" if is_true(element.get("continue-numbering")) else ""
            )
            item = _Item(levels, self._counters.get(before) or Counter(), 0)
            if name and name == self.styles.outline_name:
                item = _Item(self.styles.outline, self._headings, 0)
            self._counters[f"style {name}"] = self._counters[element.get("id", "no id")] = item.counter
        for each in element:
            yield from self._item(each, item)

    def _item(self, element: Element, item: _Item) -> Iterator[Block]:
        if start := element.get("start-value"):
            item.counter.restart(item.depth, integer(start, 1))
        own = self.styles.lists.get(element.get("style-override", ""))
        is_counted = element.tag != "list-header"
        for each in element:
            if each.tag == "list":
                yield from self._list(each, item)
            elif each.tag in ("p", "h"):
                named = self.styles.properties("paragraph", each.get("style-name")).get("list-style-name", "")
                levels = own or item.levels or self.styles.lists.get(named, {})
                yield from self.paragraph(each, item, item.counter.label(levels, item.depth) if is_counted else "")
            else:
                continue
            is_counted = False

    def _table(self, element: Element) -> list[Block]:
        table = Table(self.output)
        for row in self.rows(element):
            column = 0
            for cell in row:
                repeats = min(integer(cell.get("number-columns-repeated"), 1), _MAX_SPACES)
                blocks = list(self.blocks(cell)) if cell.tag == "table-cell" else None
                for _ in range(repeats):
                    if blocks is not None:
                        across, down = (integer(cell.get(f"number-{name}-spanned"), 1) for name in ("columns", "rows"))
                        table.add(blocks, Place(column, column + across, down))
                    column += cell.tag.endswith("table-cell")
            if not table.end_row():
                break
        return table.blocks()

    def rows(self, table: Element) -> Iterator[Element]:
        for element in self.tree.children(table):
            if element.tag in ROW_GROUPS:
                yield from self.rows(element)
            elif element.tag == "table-row":
                yield element

    def _spans(self, parent: Element, properties: Properties, href: str) -> Iterator[Span]:
        if properties.get("display") == "none":
            return
        own = marks(properties) if self.keeps_emphasis else marks(properties) - {"b", "i"}
        font = properties.get("font", "")
        yield Span(in_font(parent.text or "", font).replace("\n", " "), own, href)
        for element in parent:
            match tag := element.tag:
                case "s":
                    yield Span(" " * min(integer(element.get("c"), 1), _MAX_SPACES), own, href)
                case "tab" | "line-break":
                    yield Span(_CHARACTERS[tag], own, href)
                case "note":
                    is_endnote, body = element.get("note-class") == "endnote", self.blocks(child(element, "note-body"))
                    label = element.findtext("note-citation", "")
                    yield Span(self.output.footnote(body, is_endnote=is_endnote, label=label), MARKDOWN)
                case "annotation":
                    self._comment(element)
                case "change":
                    yield from self._deleted(self._deletions.pop(element.get("change-id", ""), Element("")))
                case "fieldmark":
                    yield Span(_shown_by_field(element))
                case "page-number" | "page-count" | "sheet-name" | "file-name" if not self._margins:
                    pass
                case "hidden-text" if is_true(element.get("is-hidden")):
                    pass
                case _ if tag in SHAPES:
                    blocks = self.shape(element)
                    if element.get("anchor-type") == "as-char" and len(blocks) == 1 and not blocks[0].kind:
                        yield Span(f" {blocks[0].text} " if tag != "control" else blocks[0].text, MARKDOWN, href)
                    else:
                        self._floating += blocks
                case _ if tag not in _UNSEEN:
                    inner = self.styles.properties("text", element.get("style-name")) if tag == "span" else {}
                    yield from self._spans(
                        element, properties | inner, element.get("href", href) if tag == "a" else href
                    )
            if element.tail:
                yield Span(in_font(element.tail, font).replace("\n", " "), own, href)

    def _deleted(self, deletion: Element) -> Iterator[Span]:
        paragraphs = [each for each in deletion if each.tag != "change-info"]
        if any(text.strip() for each in paragraphs for text in each.itertext()) and self.output.deleted():
            text = flattened((block for each in paragraphs for block in self.block(each)), " ")
            yield Span(text, MARKDOWN | STRUCK)

    def _comment(self, element: Element) -> None:
        author = element.findtext("creator", "")
        self.output.comment(author, flattened(self.blocks(element), " "))

    def _object(self, element: Element) -> list[Block]:
        """A formula, a chart, or another program's document."""
        part = beside("", f"{element.get('href', 'none')}/content.xml")
        root = child(element, "math") if len(element) and "href" not in element.attrib else self._package.xml(part)
        if root.tag == "math":
            tex = " ".join(rebuild_tex(_as_html(root)).split())
            return [Block(f"${tex}$")] if tex else []
        if root.find("body/chart") is not None:
            return chart(self.output, root)
        return self.output.paragraph([Span(self.output.embedded())])


def _as_html(element: Element) -> HtmlElement:
    return HtmlElement(element.tag, element.attrib, [*map(_as_html, element)] or [HtmlText(element.text or "")])


def _shown_by(control: Element) -> str:
    if control.tag in ("checkbox", "radio"):
        is_ticked = control.get("current-state") == "checked" or is_true(control.get("current-selected"))
        return f"{TICKED if is_ticked else UNTICKED} {control.get('label', '')}"
    chosen = [each.get("label", "") for each in control.iter("option") if is_true(each.get("current-selected"))]
    return ", ".join(chosen) or control.get("current-value") or control.get("label", "")


def _shown_by_field(field: Element) -> str:
    """A form's field that came from Word."""
    settings = [(each.get("name"), each.get("value", "")) for each in field]
    if field.get("type", "").endswith("CHECKBOX"):
        return TICKED if ("Checkbox_Checked", "true") in settings else UNTICKED
    choices = [text for name, text in settings if name == "Dropdown_ListEntry"]
    chosen = integer(value(field, "*[@name='Dropdown_Selected']", "value"))
    return "".join(choices[chosen : chosen + 1])
