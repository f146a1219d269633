"""Reads PowerPoint's slides."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.ooxml.drawings import Drawings, alternative
from outfetch.convert.formats.office.output import MARKDOWN, Block, Output, Span, flattened
from outfetch.convert.formats.office.package import Package
from outfetch.convert.formats.office.reading_order import Box, Shape, in_reading_order, slide, title
from outfetch.convert.formats.office.xmltree import child, integer, is_true, value

_TITLES = ("title", "ctrTitle")
_MARGINS = {"hdr": "Header", "ftr": "Footer", "dt": "Footer"}


class _Template(NamedTuple):
    """A layout or a master."""

    root: Element
    drawings: Drawings


def read_pptx(package: Package, part: str, output: Output) -> Iterator[list[Block]]:
    relationships = package.relationships(part)
    template = cache(lambda name: _Template(package.xml(name), Drawings(package, name, output)))
    lists = (package.xml(name) for kind in ("commentAuthors", "authors") for name in relationships.all(kind))
    authors = {author.get("id"): author.get("name", "") for each in lists for author in each}
    for listed in package.tree(part).whole().iterfind("sldIdLst/sldId"):
        name = relationships.target(listed.get("r:id"))
        yield [] if package.lacks(name) else _slide(package, name, output, template, authors)


def _slide(
    package: Package, part: str, output: Output, template: Callable[[str], _Template], authors: dict[str | None, str]
) -> list[Block]:
    root, drawings = package.xml(part), Drawings(package, part, output)
    layout = template(drawings.relationships.first("slideLayout"))
    master = template(layout.drawings.relationships.first("slideMaster"))
    shapes = list(_Shapes(output, drawings, (layout.root, master.root)).of(child(root, "cSld/spTree")))
    for shower, shown in ((root, layout), (layout.root, master)):
        if not is_true(shower.get("showMasterSp", "1")):
            break
        own = (each for each in child(shown.root, "cSld/spTree") if each.tag == "sp" and _role(each) is None)
        output.margin("On the background", (b for each in own for b in shown.drawings.text(child(each, "txBody"))))
    for name in drawings.relationships.all("comments"):
        for comment in (each for each in package.xml(name).iter() if each.tag in ("cm", "reply")):
            blocks = drawings.text(child(comment, "txBody")) or output.paragraph([Span(comment.findtext("text", ""))])
            output.comment(authors.get(comment.get("authorId"), ""), flattened(blocks))
    notes = _speaker_notes(package, drawings.relationships.first("notesSlide"), output)
    return slide(output, shapes, notes, is_hidden=not is_true(root.get("show", "1")))


def _speaker_notes(package: Package, part: str, output: Output) -> Iterator[Block]:
    drawings = Drawings(package, part, output)
    for shape in package.xml(part).iter("sp"):
        if _role(shape) not in ("sldNum", *_MARGINS):
            yield from drawings.text(child(shape, "txBody"))


class _Shapes:
    """Reads the shapes of a slide. A placeholder takes its place and its bullets from the layout and the master."""

    def __init__(self, output: Output, drawings: Drawings, templates: tuple[Element, Element]) -> None:
        self._output, self._drawings = output, drawings
        self._layout, self._master = templates

    def of(self, group: Element) -> Iterator[Shape]:
        for element in group:
            if is_true(value(element, "*/cNvPr", "hidden")):
                continue
            if element.tag == "AlternateContent":
                yield from self.of(alternative(element))
            elif element.tag == "grpSp":
                yield Shape(in_reading_order(self.of(element)), _box(element))
            elif element.tag in ("sp", "pic", "graphicFrame"):
                inherited = self._placeholders(element)
                box = next(filter(None, map(_box, (element, *inherited))), None)
                yield Shape(
                    self._text(element, inherited) if element.tag == "sp" else self._drawings.graphic(element), box
                )

    def _text(self, shape: Element, inherited: Sequence[Element]) -> list[Block]:
        role, body = _role(shape), child(shape, "txBody")
        styles = [child(each, "txBody/lstStyle") for each in inherited]
        if role in ("body", "obj"):
            styles.append(child(self._master, "txStyles/bodyStyle"))
        blocks = [] if role == "sldNum" else self._drawings.text(body, styles)
        if role in _MARGINS:
            self._output.margin(_MARGINS[role], blocks)
            return []
        if blocks and (href := self._drawings.link(child(shape, "*/cNvPr/hlinkClick"))) and "](" not in blocks[0].text:
            blocks[0] = blocks[0]._replace(text=self._output.inline([Span(blocks[0].text, MARKDOWN, href)]))
        return title(blocks) if role in _TITLES else blocks

    def _placeholders(self, shape: Element) -> list[Element]:
        if (role := _role(shape)) is None:
            return []
        index = value(shape, "*/nvPr/ph", "idx") or "0"
        in_layout = [each for each in self._layout.iter("sp") if _role(each)]
        found = [each for each in in_layout if (value(each, "*/nvPr/ph", "idx") or "0") == index][:1]
        found = found or [each for each in in_layout if _role(each) == role][:1]
        family = "title" if role in _TITLES else role if role in _MARGINS else "body"
        return found + [each for each in self._master.iter("sp") if _role(each) == family][:1]


def _role(shape: Element) -> str | None:
    placeholder = shape.find("*/nvPr/ph")
    return None if placeholder is None else placeholder.get("type", "obj")


def _box(shape: Element) -> Box | None:
    for place in (*shape.findall("xfrm"), *shape.findall("spPr/xfrm"), *shape.findall("grpSpPr/xfrm")):
        corner, size = child(place, "off"), child(place, "ext")
        return Box(*map(integer, (corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy"))))
    return None
