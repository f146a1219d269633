"""Gives their own tags to what a page only styles as a script, struck text, broken lines or a table."""

import re
from collections.abc import Iterator

from outfetch.convert.html.blocks import BLOCK_TAGS
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import class_of, elements, short_text
from outfetch.convert.html.style_sheets import StyleSheets

_SCRIPT = re.compile(r"vertical-align: ?(?:super|sub)|\b(?:super|sub)script\b")
_TABLE_ROLES = ("table", "grid", "treegrid")
_CELLS = {"columnheader": "th", "rowheader": "th"}
_CELL_ROLES = "[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]"
_BLOCKS = ",".join(sorted(BLOCK_TAGS))
_STRUCK_STYLE = re.compile("line-through")
_STRUCK_CLASS = re.compile(
    r"(?:^|\s)(?!no|un)[\w-]{0,60}(?:line-?through|strike-?(?:thr|out|d)|crossed-?out)[\w-]*(?:\s|$)"
    r"|(?:^|\s)(?:text-|is-)?strike(?:\s|$)"
)
_KEEPS_BREAKS = re.compile(r"white-space(?:-collapse)?:\s*(?:pre|break-spaces)")
_KEEPS_BREAKS_CLASS = re.compile(r"(?:^|\s)(?:[\w-]{0,20}pre(?:-?wrap|-line)|whitespace-(?:pre|break-spaces))(?:\s|$)")
_NOT_BROKEN = ("pre", "code", "script", "style", "textarea", "table", "svg", "outfetch-")
_MAX_STRUCK_CHARS = 300
_MAX_WRAPPERS = 8


def restore_scripts(candidates: list[Element]) -> None:
    for element in candidates:
        if element.tag == "span" and (style := _SCRIPT.search(f"{element.attr('style')} {class_of(element)}")):
            element.tag = "sub" if "sub" in style[0] else "sup"


def struck_elements(styled: list[tuple[Element, str]], styles: StyleSheets) -> list[Element]:
    """The elements that a style or a class strikes through. `styled` has each element with a `style`, and that."""
    found = [element for element, style in styled if "line-through" in style]
    found += styles.classes.containing("through", "strike", "crossed", where=_is_struck_class)
    return found + [element for element, _, _ in styles.matching(_STRUCK_STYLE, _STRUCK_STYLE.search)]


def _is_struck_class(classes: str) -> bool:
    return _STRUCK_CLASS.search(classes[:500].lower()) is not None


def strike(struck: list[Element]) -> None:
    """Put an `<s>` around the text of each element. A mark cannot span blocks, so each block gets its own."""
    for element in dict.fromkeys(struck):
        if element.closest("pre") or not len(element):
            continue
        if element.select_one(_BLOCKS) is None:
            if not element.closest("s,del,strike"):
                element.wrap_children(Element("s"))
        elif short_text(element, _MAX_STRUCK_CHARS):
            for block in element.select(_BLOCKS):
                if block.select_one(f"{_BLOCKS},s") is None and len(block):
                    block.wrap_children(Element("s"))


def elements_keeping_breaks(styled: list[tuple[Element, str]], styles: StyleSheets) -> list[Element]:
    """The elements in whose text a newline ends the line."""
    found = [element for element, style in styled if "white-space" in style and _KEEPS_BREAKS.search(style)]
    found += styles.classes.containing(
        "pre-wrap", "pre-line", "prewrap", "whitespace-", where=_KEEPS_BREAKS_CLASS.search
    )
    return found + [element for element, _, _ in styles.matching(_KEEPS_BREAKS, _KEEPS_BREAKS.search)]


def break_lines(keeping_breaks: list[Element]) -> None:
    """Put a `<br>` for each newline in the text of these elements."""
    done: set[Node] = set()
    for element in keeping_breaks:
        if element not in done and "\n" in element.text.strip() and not element.closest("pre,code,textarea"):
            for text in list(_texts_outside_code(element, done)):
                if "\n" in text.data:
                    first, *lines = text.data.split("\n")
                    text.replace_with(Text(first), *(node for line in lines for node in (Element("br"), Text(line))))


def _texts_outside_code(element: Element, done: set[Node]) -> Iterator[Text]:
    boxes = [element]
    while boxes:
        box = boxes.pop()
        done.add(box)
        holds_blocks = any(child.tag in BLOCK_TAGS for child in elements(box))
        for node in box:
            if type(node) is Text and (node.data.strip() or not holds_blocks):
                yield node
            elif type(node) is Element and node not in done and not node.tag.startswith(_NOT_BROKEN):
                boxes.append(node)


def restore_tables(with_roles: list[Element]) -> None:
    for element in with_roles:
        if element.attr("role") in _TABLE_ROLES and element.tag != "table" and not element.select_one("table"):
            tags: dict[Element, str] = {}
            if _find_rows(element, tags, 0) and sum(tag == "tr" for tag in tags.values()) > 1:
                for part, tag in tags.items():
                    part.tag = tag
                    for span in ("colspan", "rowspan"):
                        if value := part.attr(f"aria-{span}"):
                            part.attrs[span] = value
                element.tag = "table"


def _find_rows(holder: Element, tags: dict[Element, str], depth: int) -> bool:
    """Note each part's tag in `tags`. Return whether all the text has a place, since the writer would skip the rest."""
    for part in elements(holder):
        if part.attr("role") == "row":
            cells = list(elements(part))
            if _has_own_text(part) or any(not cell.attr("role") and cell.select_one(_CELL_ROLES) for cell in cells):
                return False
            tags[part] = "tr"
            for cell in cells:
                if cell.matches(_CELL_ROLES) or (cell.tag not in ("script", "style", "svg") and cell.text.strip()):
                    if cell.tag in ("a", "script", "style", "svg", "template"):
                        return False
                    tags[cell] = _CELLS.get(cell.attr("role") or "", "td")
        elif part.select_one("[role=row]"):
            tags[part] = "tbody"
            if depth > _MAX_WRAPPERS or not _find_rows(part, tags, depth + 1):
                return False
        elif part.tag in BLOCK_TAGS or part.tag == "span":
            tags[part] = "caption"
        elif part.tag == "a":
            return False
    return not _has_own_text(holder)


def _has_own_text(element: Element) -> bool:
    return any(type(node) is Text and node.data.strip() for node in element)
