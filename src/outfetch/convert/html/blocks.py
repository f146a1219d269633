"""Cut a page into blocks: the paragraphs, headings, list items, tables and listings that are kept or dropped whole."""

from typing import NamedTuple

from outfetch.convert.html.dom import Element, Node, Text

HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
BLOCK_TAGS = frozenset(
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset figcaption figure "  # noqa: SIM905
    "footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav noscript ol p pre section summary "
    "table tbody td tfoot th thead tr ul".split()
)
_WHOLE_TAGS = frozenset(("pre", "hr", "table"))
_MAX_CELL_CHARS = 600
_MAX_NAME_CHARS = 200


# Box and Block have no `__init__`, since a page makes hundreds of them and the calls would be a fifth of the cost.
class Box:
    """An element that holds the blocks from `start` up to `end`."""

    __slots__ = ("element", "end", "link", "names", "parent", "start", "tag")
    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int
    link: Element | None
    """The `<a>` that this box is, or is inside."""
    names: str
    """Its classes, then its #id and role. Set only on a box that holds text."""


class Block:
    """A run of inline nodes, or a whole `<pre>` or data table, for which `nodes` is empty."""

    __slots__ = ("box", "link_chars", "nodes", "text")
    box: Box
    nodes: list[Node]
    text: str
    link_chars: int


class Byline(NamedTuple):
    """The line over a post of a thread, or over a comment on a post."""

    text: str
    is_comment: bool


class Layout:
    """The blocks of a page in reading order, and the boxes around them."""

    def __init__(self, body: Element) -> None:
        self.blocks: list[Block] = []
        self.boxes: list[Box] = []
        """Those that hold text, each after all that it contains."""
        self.textless: dict[int, list[Block]] = {}
        """Images, rules and link targets, by the index of the block that follows them."""
        self._wrappers = _inline_wrappers(body)
        self._visit(body, "body", None, None)

    def _visit(self, element: Element, tag: str, parent: Box | None, link: Element | None) -> None:
        # This sees every node of the page, so it is written for speed. The parser caps nesting at 512.
        blocks = self.blocks
        box = Box()
        box.element = element
        box.tag = tag
        box.parent = parent
        box.start = start = len(blocks)
        box.link = link = element if tag == "a" and element.attr("href") else link
        if tag in _WHOLE_TAGS and (tag != "table" or _is_data_table(element)):
            if tag == "table":
                self._add(box, [], " ".join(element.strings), _link_chars(element))
            else:
                self._add(box, [], element.text, 0)
        else:
            nodes: list[Node] = []
            text = ""
            link_chars = 0
            for child in element:
                if type(child) is Element:
                    tag = child.tag
                    if tag in BLOCK_TAGS or child in self._wrappers:
                        if nodes:
                            self._add(box, nodes, text, link_chars)
                            nodes, text, link_chars = [], "", 0
                        if len(child) or tag == "hr":
                            self._visit(child, tag, box, link)
                        continue
                    nodes.append(child)
                    data = child.text
                    text += f" {data}"
                    if (tag == "a" and child.attr("href") is not None) or tag == "button":
                        link_chars += len(data.strip())
                    elif data and (len(child) > 1 or type(child[0]) is not Text):
                        link_chars += _link_chars(child)
                elif type(child) is Text:
                    data = child.data
                    if nodes or not data.isspace():
                        nodes.append(child)
                        text += data
            if nodes:
                self._add(box, nodes, text, link_chars)
        box.end = end = len(blocks)
        if end > start:
            names = (element.attr("class") or "")[:_MAX_NAME_CHARS]
            if identifier := element.attr("id"):
                names += f"#{identifier[:_MAX_NAME_CHARS]}"
            if role := element.attr("role"):
                names += f" {role[:_MAX_NAME_CHARS]}"
            box.names = names
            self.boxes.append(box)

    def _add(self, box: Box, nodes: list[Node], text: str, link_chars: int) -> None:
        text = text.strip()
        if "\n" in text or "  " in text:
            text = " ".join(text.split())
        block = Block()
        block.box = box
        block.nodes = nodes
        block.text = text
        block.link_chars = len(text) if box.link or link_chars > len(text) else link_chars
        if text:
            self.blocks.append(block)
        else:
            self.textless.setdefault(len(self.blocks), []).append(block)


def _link_chars(element: Element) -> int:
    return sum([len(each.text.strip()) for each in element.iter_elements("a") if each.attr("href") is not None])


def _inline_wrappers(body: Element) -> set[Node]:
    """Inline and custom elements that hold blocks, and so act as blocks themselves."""
    wrappers: set[Node] = set()
    for parent in {block.parent for block in body.iter_elements(BLOCK_TAGS)}:
        while isinstance(parent, Element) and parent.tag not in BLOCK_TAGS and parent not in wrappers:
            wrappers.add(parent)
            parent = parent.parent
    return wrappers


def _is_data_table(table: Element) -> bool:
    """Tell a table of data from one that only lays the page out."""
    if table.attr("role") in ("presentation", "none") or table.select_one("h1,article,main"):
        return False
    if table.select_one("table,h2,form"):
        first_row = table.select_one("tr")
        headings = sum(type(cell) is Element and cell.tag == "th" for cell in first_row or ())
        # Older forums head their layout with "Author" and "Message".
        return headings > 2 or (headings == 2 and not table.select_one("td table img"))
    if table.select_one("th"):
        return True
    if (
        not table.select_one("td + td")
        or (not table.select_one("tr + tr") and table.select_one("p,div,ul,br"))
        or table.select_one("pre,hr")
        or (table.select_one("td > div + div + div") and not table.select_one("tr + tr + tr + tr + tr"))
    ):
        return False
    cells = table.select("td")
    return all(len(cell.text) < _MAX_CELL_CHARS or len(" ".join(cell.text.split())) < _MAX_CELL_CHARS for cell in cells)
