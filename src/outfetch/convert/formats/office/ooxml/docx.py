"""Reads a Word document."""

from collections.abc import Iterator
from itertools import accumulate
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office import word_styles
from outfetch.convert.formats.office.fields import Line
from outfetch.convert.formats.office.ooxml.docx_styles import Numbering, Styles, stated
from outfetch.convert.formats.office.ooxml.drawings import Drawings, alternative, description
from outfetch.convert.formats.office.ooxml.formulas import tex
from outfetch.convert.formats.office.output import MARKDOWN, PLAIN, STRUCK, Block, Marks, Output, Span, flattened
from outfetch.convert.formats.office.package import Package
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED, symbol
from outfetch.convert.formats.office.tables import Place, Table
from outfetch.convert.formats.office.word_styles import Look, Settings
from outfetch.convert.formats.office.xmltree import Tree, child, integer, is_true, value

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
_LARGE = frozenset(("body", "tbl", "sdtContent", "sdt"))
_CHARACTERS = {"tab": "\t", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_USUAL_WIDTH = 1000
_MAX_QUOTED_PIECES = 50


def read_docx(package: Package, part: str, output: Output) -> Iterator[Block]:
    document = _Document(package, part, output)
    tree = package.tree(part, _LARGE)
    story = _Story(document, part, tree)
    for body in tree.children(tree.root):
        if body.tag == "body":
            yield from story.blocks(body)
    comments = document.part("comments")
    story = _Story(document, comments, tree)
    for comment in package.xml(comments):
        about = output.inline(document.commented.get(comment.get("id", ""), ())).replace("\n", " ")
        output.comment(comment.get("author", ""), flattened(story.blocks(comment), " "), about)
    for margin, name in document.margins.items():
        output.margin(name, _Story(document, margin, tree, in_margin=True).blocks(package.xml(margin)))


class _Document:
    """What the parts of a document share."""

    def __init__(self, package: Package, part: str, output: Output) -> None:
        self.package, self.output = package, output
        self.relationships = package.relationships(part)
        self.styles = Styles(package.xml(self.part("styles")))
        self.numbering = Numbering(package.xml(self.part("numbering")), self.styles)
        self.notes = {
            (note.tag, note.get("id")): note
            for kind in ("footnotes", "endnotes")
            for note in package.xml(self.part(kind))
        }
        self.has_even_pages = package.xml(self.part("settings")).find("evenAndOddHeaders") is not None
        self.commented: dict[str, list[Span]] = {}
        self.margins: dict[str, str] = {}
        self.drawings: dict[str, Drawings] = {}

    def part(self, kind: str) -> str:
        return self.relationships.first(kind) or f"word/{kind}.xml"

    def add_section(self, section: Element) -> None:
        """Keep the headers and footers that it shows."""
        has_first_page = any(is_true(each.get("val", "1")) for each in section.findall("titlePg"))
        is_shown = {"first": has_first_page, "even": self.has_even_pages}
        for each in section:
            if each.tag in ("headerReference", "footerReference") and is_shown.get(each.get("type", ""), True):
                self.margins[self.relationships.target(each.get("r:id"))] = each.tag.removesuffix("Reference").title()


class _Story:
    """A flow of text: the body, a footnote, a header or a text box."""

    def __init__(self, document: _Document, part: str, tree: Tree, *, in_margin: bool = False) -> None:
        self._document, self._output, self._part, self._tree = document, document.output, part, tree
        if part not in document.drawings:
            document.drawings[part] = Drawings(document.package, part, document.output)
        self._drawings = document.drawings[part]
        self._in_margin = in_margin
        self._line = Line(in_margin=in_margin)
        self._style: Settings = {}
        self._floating: list[Block] = []
        self._open_comments: dict[str, list[Span]] = {}

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in self._unwrapped(parent):
            if element.tag == "p":
                yield from self._paragraph(element)
            elif element.tag == "tbl":
                yield from self._table(element)
            elif element.tag == "sectPr":
                self._document.add_section(element)
            elif element.tag == "altChunk":
                yield from self._imported(element.get("r:id"))
            elif element.tag in ("oMath", "oMathPara"):
                yield from self._output.paragraph([Span(tex(element), MARKDOWN)])

    def _unwrapped(self, parent: Element) -> Iterator[Element]:
        for element in self._tree.children(parent):
            if element.tag == "AlternateContent":
                yield from self._unwrapped(alternative(element))
            elif element.tag in _WRAPPERS:
                yield from self._unwrapped(element)
            else:
                yield element

    def _table(self, element: Element) -> list[Block]:
        table, edges = Table(self._output), [0]

        def edge(column: int) -> int:
            return edges[column] if 0 <= column < len(edges) else edges[-1] + (column - len(edges) + 1) * _USUAL_WIDTH

        for row in self._unwrapped(element):
            if row.tag == "tblGrid":
                widths = (integer(each.get("w")) or _USUAL_WIDTH for each in row.findall("gridCol"))
                edges = list(accumulate(widths, initial=0))
            if row.tag != "tr" or (row.find("trPr/del") is not None and not self._output.deleted()):
                continue
            end = integer(value(row, "trPr/gridBefore"))
            for cell in self._unwrapped(row):
                if cell.tag == "tc":
                    look = {each.tag: each.get("val", "continue") for each in child(cell, "tcPr")}
                    start, end = end, end + max(integer(look.get("gridSpan")), 1)
                    joins = (look.get(name) == "continue" for name in ("vMerge", "hMerge"))
                    table.add(list(self.blocks(cell)), Place(edge(start), edge(end), 1, *joins))
            if not table.end_row():
                break
        return table.blocks()

    def _paragraph(self, element: Element) -> list[Block]:
        document, properties = self._document, child(element, "pPr")
        style = value(properties, "pStyle")
        self._style = document.styles.settings(style)
        settings = self._style | stated(properties)
        self._inline(element, PLAIN, "")
        spans, floating, self._floating = self._line.take(), self._floating, []
        if (section := properties.find("sectPr")) is not None:
            document.add_section(section)
        label, depth = "", 0
        end = {each.tag for each in child(properties, "rPr")}
        if "numId" in settings and "del" not in end and (spans or not end & {"vanish", "moveFrom"}):
            label, depth = document.numbering.label(settings, style)
        return self._output.paragraph(spans, *word_styles.kind_and_level(settings, depth), label) + floating

    def _inline(self, parent: Element, marks: Marks, href: str) -> None:
        for element in parent:
            match element.tag:
                case "r":
                    self._run(element, marks, href)
                case "pPr" | "sdtPr" | "moveFrom":
                    pass
                case "hyperlink":
                    target, place = self._drawings.relationships.target(element.get("r:id")), element.get("anchor")
                    self._inline(element, marks, f"{target}#{place}" if target and place else target)
                case "del":
                    if self._output.deleted():
                        self._inline(element, marks | STRUCK, href)
                case "fldSimple":
                    self._line.begin_field()
                    self._line.instruct(element.get("instr", ""))
                    self._line.begin_result()
                    self._inline(element, marks, href)
                    self._line.end_field()
                case "sdt" if (box := element.find("sdtPr/checkbox")) is not None and not _has_text(element):
                    self._line.add(TICKED if is_true(value(box, "checked")) else UNTICKED)
                case "oMath" | "oMathPara":
                    self._line.add(tex(element), marks | MARKDOWN)
                case "commentRangeStart":
                    name = element.get("id", "")
                    self._open_comments[name] = self._document.commented.setdefault(name, [])
                case "commentRangeEnd":
                    self._open_comments.pop(element.get("id", ""), None)
                case "AlternateContent":
                    self._inline(alternative(element), marks, href)
                case _:
                    self._inline(element, marks, href)

    def _look(self, run: Element) -> Look:
        settings = self._style
        if (properties := run.find("rPr")) is not None:
            settings = settings | self._document.styles.settings(value(properties, "rStyle")) | stated(properties)
        return word_styles.look(settings)

    def _run(self, run: Element, marks: Marks, href: str, look: Look | None = None) -> None:
        line, look = self._line, look or self._look(run)
        all_marks = marks | look.marks
        for element in run:
            match element.tag:
                case "instrText" | "delInstrText":
                    line.instruct(element.text or "")
                case "fldChar":
                    self._field(element, all_marks)
                case _ if look.is_hidden:
                    pass
                case "t" | "delText":
                    span = look.span(element.text or "", marks)
                    line.add(span.text, span.marks, href)
                    self._quote(span)
                case "sym":
                    line.add(symbol(int(element.get("char") or "0", 16), element.get("font", "")), all_marks, href)
                case "footnoteReference" | "endnoteReference":
                    line.add(self._note(element), MARKDOWN)
                case "drawing" | "pict" | "object":
                    self._drawing(element, href)
                case "ruby":
                    self._inline(child(element, "rubyBase"), marks, href)
                case "AlternateContent":
                    self._run(alternative(element), marks, href, look)
                case tag if tag in _CHARACTERS:
                    line.add(_CHARACTERS[tag], all_marks, href)

    def _quote(self, span: Span) -> None:
        for name, spans in list(self._open_comments.items()):
            spans.append(span)
            if len(spans) >= _MAX_QUOTED_PIECES:
                del self._open_comments[name]

    def _field(self, mark: Element, marks: Marks) -> None:
        match mark.get("fldCharType"):
            case "begin":
                self._line.begin_field(_form_value(child(mark, "ffData")))
            case "separate":
                self._line.begin_result()
            case "end":
                self._line.end_field(marks)

    def _note(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        note = self._document.notes.pop((kind, reference.get("id")), None)
        if note is None:
            return ""
        story = _Story(self._document, self._document.part(f"{kind}s"), self._tree)
        return self._output.footnote(story.blocks(note), is_endnote=kind == "endnote")

    def _drawing(self, drawing: Element, href: str) -> None:
        if (embedded := child(drawing, ".//OLEObject")).tag or drawing.tag == "object":
            self._floating += (blocks := self._drawings.embedded(embedded))
            self._line.add("" if blocks else self._output.embedded(embedded.get("ProgID", "")), PLAIN, href)
            return
        for element in _drawn(drawing):
            if element.tag == "txbxContent":
                self._floating += _Story(self._document, self._part, self._tree, in_margin=self._in_margin).blocks(
                    element
                )
            elif element.tag == "textpath":
                self._floating += self._output.paragraph([Span(element.get("string", ""))])
            elif element.tag == "graphic":
                self._floating += self._drawings.graphic(element)
            else:
                self._line.add(self._output.picture(description(drawing)), PLAIN, href)

    def _imported(self, identifier: str | None) -> list[Block]:
        """A file that Word reads in as it opens the document. Web applications export HTML so."""
        ending = self._drawings.relationships.target(identifier).rpartition(".")[2]
        media = {"txt": "text/plain", "mht": "multipart/related"}.get(ending, "text/html")
        text = self._drawings.imported(identifier, media, "full")
        return [Block(text, "markdown")] if text else self._output.paragraph([Span(self._output.embedded())])


def _drawn(parent: Element) -> Iterator[Element]:
    """The text boxes, word art, charts, diagrams and pictures in a drawing."""
    for element in parent:
        is_frame = element.tag == "graphic" and any(each.tag in ("chart", "relIds") for each in element.findall("*/*"))
        is_picture = element.tag == "blip" or (element.tag == "imagedata" and "r:id" in element.attrib)
        if is_frame or is_picture or element.tag in ("txbxContent", "textpath"):
            yield element
        else:
            yield from _drawn(alternative(element) if element.tag == "AlternateContent" else element)


def _has_text(element: Element) -> bool:
    return any(each.text or each.tag == "sym" for each in element.iter() if each.tag in ("t", "sym"))


def _form_value(form: Element) -> str:
    """What a box or a list of choices shows. The document stores no text for these."""
    if (box := form.find("checkBox")) is not None:
        state = [*box.findall("checked"), *box.findall("default")]
        return TICKED if state and is_true(state[0].get("val", "1")) else UNTICKED
    choices = [entry.get("val", "") for entry in form.findall("ddList/listEntry")]
    chosen = integer(value(form, "ddList/result") or value(form, "ddList/default"))
    return "".join(choices[chosen : chosen + 1])
