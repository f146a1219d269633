"""What the readers of office files give, and how it becomes Markdown and notes.

Marks, links and escapes are the work of the inline writer that web pages use. Blocks are put together here, one at a
time, since a file may be far larger than any page's tree.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.document import Format
from outfetch.convert.formats.common import fenced
from outfetch.convert.formats.office.numerals import numeral
from outfetch.convert.formats.office.symbols import UNKNOWN
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import verbatim
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.inline import BREAK, InlineWriter, escape

Marks = frozenset[str]
"""HTML's names: "s", "b", "i", "sup", "sub" and "code". "markdown" marks text that is written as it is."""
PLAIN: Marks = frozenset()
STRUCK: Marks = frozenset(("s",))
MARKDOWN: Marks = frozenset(("markdown",))

HOW_TO_SEE = "save the file with `outfetch URL -o FILE` and open it"
MARGINS_LEFT_OUT = 'Headers and footers are left out. format="full" has them.'
DELETIONS_LEFT_OUT = (
    'The document has tracked changes, and is given with them accepted. format="full" has the deleted text.'
)
UNKNOWN_SYMBOLS = f"{UNKNOWN} stands for a sign from a font of pictures. To see it, {HOW_TO_SEE}."

# From the outermost.
_NESTING = ("s", "b", "i", "sup", "sub", "code")
_SCRIPTS = frozenset(("sup", "sub"))
_CONTROLS = dict.fromkeys((*range(0x20), *range(0x7F, 0xA0), *range(0xD800, 0xE000))) | {
    **dict.fromkeys(b"\t\x0c", " "),
    **dict.fromkeys((0x0A, 0x0B, 0x0D, 0x85, 0x2028, 0x2029), "\n"),
    # No font is known for these.
    **dict.fromkeys(range(0xF021, 0xF100), UNKNOWN),
    0xF020: " ",
    # The hyphen that does not break, so that a search for the ordinary one finds it.
    0x2011: "-",
}
_MARKUP = frozenset("\\`*_<|]\u2011")
_BREAKS = re.compile(f"{BREAK}+")
_BLOCK_MARKUP = re.compile(r"^(?=#{1,6}(?: |$)|>|~~~|[-=]+$)", re.MULTILINE)
_MARKDOWN_LABEL = re.compile(r"-(?: .)?|[0-9]{1,9}[.)]")
_MAX_QUOTED_CHARS = 80


class Span(NamedTuple):
    text: str
    marks: Marks = PLAIN
    href: str = ""


class Block(NamedTuple):
    text: str
    """Markdown, with "\\n" where a line breaks."""
    kind: str = ""
    """"" for a paragraph, or "heading", "quote", "code", "table", or "markdown" for any other blocks."""
    level: int = 0
    """Of a heading from 1, and of a list item from 0."""
    label: str = ""
    """The number that stands before it, or "-" for a bullet."""


class Output:
    """Writes the text of one file, and keeps what stands apart from it or is left out."""

    def __init__(self, format: Format) -> None:
        self.format = format
        self.is_full = format == "full"
        self.is_cut = False
        self.is_partial = False
        self.pictures = 0
        self.objects = 0
        # Plain text is made from the Markdown, once the headings have been found in it.
        self._writer = InlineWriter(Links(None), False, 2**62)
        self._notes: dict[str, None] = {}
        self._margins: set[str] = set()
        self._counts = {"decimal": 0, "lowerRoman": 0}
        self._footnotes: list[Block] = []
        self._asides: list[Block] = []

    def inline(self, spans: Iterable[Span], within: str = "") -> str:
        kept = [span for span in spans if span.text]
        if not any(span.marks or span.href for span in kept) and _is_simple(text := "".join([s.text for s in kept])):
            return self._checked(text)
        if all(span.marks & _SCRIPTS or span.text.isspace() for span in kept):
            kept = [span._replace(marks=span.marks - _SCRIPTS) for span in kept]  # It is raised above nothing.
        nodes: list[Node] = []
        for href, linked in groupby(kept, lambda span: span.href):
            inner = self._nodes(list(linked), _NESTING)
            _extend(nodes, [Element("a", {"href": href}, inner)] if href else inner)
        text = self._writer.write(Element("p", None, nodes).children, within)
        return self._checked(_BREAKS.sub("\n", text))

    def cell(self, text: str) -> str:
        """Text with no marks, for a table."""
        return text if _is_simple(text) else in_cell(self.inline([Span(text)]))

    def paragraph(self, spans: Sequence[Span], kind: str = "", level: int = 0, label: str = "") -> list[Block]:
        """One block, or none if nothing shows."""
        if kind == "code" and not label:
            return [
                Block("\t".join(part.translate(_CONTROLS) for part in "".join(s.text for s in spans).split("\t")), kind)
            ]
        text = self.inline(spans, kind)
        label = escape(one_line(label.translate(_CONTROLS)))
        # The first column of a table is often a list of empty items.
        return [Block(text, "" if kind == "code" else kind, level, label)] if text or label not in ("", "-") else []

    def picture(self, description: str = "") -> str:
        """What stands for a picture in the text."""
        self.pictures += 1
        return f" [Picture: {one_line(description)}] " if description.strip() else ""

    def embedded(self, program: str = "") -> str:
        """What stands for an object that another program draws."""
        self.objects += 1
        return " [Equation] " if "equation" in program.lower() else " [Embedded object] "

    def deleted(self) -> bool:
        """Whether to write, as struck, text that a tracked change deletes."""
        return self.only_in_full(DELETIONS_LEFT_OUT)

    def only_in_full(self, note: str) -> bool:
        """Whether to write something that only `full` has. If not, the note says so."""
        if not self.is_full:
            self.is_partial = True
            self.note(note)
        return self.is_full

    def note(self, note: str) -> None:
        self._notes[note] = None

    def footnote(self, blocks: Iterable[Block], *, is_endnote: bool = False, label: str = "") -> str:
        """Keep a footnote for later, and return its mark."""
        style = "lowerRoman" if is_endnote else "decimal"
        self._counts[style] += 1
        mark = f"[^{label if label.isalnum() else numeral(self._counts[style], style)}]"
        self._footnotes.append(Block(f"{mark}: {flattened(blocks, ' ')}"))
        return mark

    def comment(self, author: str, text: str, about: str = "") -> None:
        """`text` and `about` are Markdown."""
        if text:
            about = (
                f"{about[:_MAX_QUOTED_CHARS].rpartition(' ')[0] or about[:_MAX_QUOTED_CHARS]}…"
                if about[_MAX_QUOTED_CHARS:]
                else about
            )
            words = ("Comment by", escape(one_line(author)) or "a reader", about and f"on “{about}”")
            self._asides.append(Block(f"{' '.join(filter(None, words))}: {text}", "quote"))

    def margin(self, name: str, blocks: Iterable[Block]) -> None:
        """Keep a header or a footer, once. `blocks` is read here, so that a logo in it does not count as a picture."""
        counts = self.pictures, self.objects
        text = flattened(blocks, " ")
        self.pictures, self.objects = counts
        if _says_something(text) and text not in self._margins and self.only_in_full(MARGINS_LEFT_OUT):
            self._margins.add(text)
            self._asides.append(Block(f"{name}: {text}", "quote"))

    def afterword(self) -> list[Block]:
        """The footnotes, comments, headers and footers that were met since the last call."""
        blocks = self._footnotes + self._asides
        self._footnotes, self._asides = [], []
        return blocks

    @property
    def notes(self) -> list[str]:
        counts = ((self.pictures, "picture"), (self.objects, "embedded object"))
        unread = " and ".join(f"{count:,} {name}{'s' * (count > 1)}" for count, name in counts if count)
        return [*self._notes, *([f"Not in the text: {unread}. To see that, {HOW_TO_SEE}."] if unread else [])]

    def _checked(self, text: str) -> str:
        if UNKNOWN in text:
            self.note(UNKNOWN_SYMBOLS)
        return text

    def _nodes(self, spans: list[Span], nesting: tuple[str, ...]) -> list[Node]:
        nodes: list[Node] = []
        tags = [tag for tag in nesting if any(tag in span.marks for span in spans)]
        for is_marked, group in groupby(spans, lambda span: (tags[0] if tags else "markdown") in span.marks):
            if not tags:
                text = "".join([span.text for span in group])
                _extend(nodes, [verbatim(text)] if is_marked else _lines(text))
                continue
            inner = self._nodes(list(group), tuple(tags[1:]))
            if is_marked and tags[0] == "s" and self.format == "text":
                inner = [Text("[struck out: "), *inner, Text("]")]
            _extend(nodes, [Element(tags[0], None, inner)] if is_marked else inner)
        return nodes


def marks_of(**flags: object) -> Marks:
    return frozenset(name for name, is_set in flags.items() if is_set)


def pieces(blocks: Iterable[Block]) -> Iterator[str]:
    """The Markdown of each block, with the gap that follows the one before."""
    items: list[tuple[int, int]] = []  # The level of each list item that is open, and how far it indents its text.
    for is_code, group in groupby(blocks, lambda block: block.kind == "code"):
        if is_code:
            if code := "\n".join([block.text for block in group]).strip("\n").rstrip():
                items.clear()
                yield f"\n\n{fenced(code)}"
            continue
        for text, kind, level, label in group:
            gap = "\n" if items else "\n\n"
            while items and (items[-1][0] >= level or not label or kind):
                items.pop()
            if kind == "heading":
                yield f"\n\n{'#' * min(level, 6)} {' '.join(filter(None, (label.strip('- '), *text.splitlines())))}"
            elif kind in ("table", "markdown"):
                yield f"\n\n{text}"
            elif not kind and label and (items or _MARKDOWN_LABEL.fullmatch(label)):
                marker = label if _MARKDOWN_LABEL.fullmatch(label) else f"- {label}"
                indent = items[-1][1] if items else 0
                items.append((level, indent + len(marker.partition(" ")[0]) + 1))
                lines = _BLOCK_MARKUP.sub(r"\\", text).replace("\n", "\n" + " " * items[-1][1])
                yield f"{gap}{' ' * indent}{marker} {lines}".rstrip()
            else:
                text = _BLOCK_MARKUP.sub(r"\\", f"{label} {text}".strip())
                yield "\n\n" + ("> " + text.replace("\n", "\n> ") if kind == "quote" else text)


def flattened(blocks: Iterable[Block], separator: str = "\n") -> str:
    """Blocks as the lines of one, for a cell, a footnote or a comment."""
    lines = []
    for block in blocks:
        if block.kind == "table":
            rows = (row for row in block.text.split("\n") if row and not row.startswith("| --- |"))
            lines += [
                row.removeprefix("| ").removesuffix(" |").replace(" | ", "; ").replace("\\|", "|") for row in rows
            ]
        else:
            lines += f"{block.label} {escape(block.text) if block.kind == 'code' else block.text}".strip().split("\n")
    return separator.join(filter(None, lines))


def in_cell(markdown: str) -> str:
    return markdown.replace("|", "\\|").replace("\n", "<br>")


def _is_simple(text: str) -> bool:
    """Whether the writer would leave it as it is."""
    return text.isprintable() and _MARKUP.isdisjoint(text) and "  " not in text and text.strip() == text


def _lines(text: str) -> list[Node]:
    first, *rest = text.translate(_CONTROLS).split("\n")
    return [Text(first), *(node for line in rest for node in (Element("br"), Text(line)))]


def _extend(nodes: list[Node], more: list[Node]) -> None:
    # The writer takes two elements that touch for boxes which a style sheet sets apart.
    if nodes and type(nodes[-1]) is type(more[0]) is Element:
        nodes.append(Text(""))
    nodes += more


def _says_something(margin: str) -> bool:
    """Whether there is more in it than what stands around a page's number."""
    return bool(re.sub(r"(?i)\b(?:page|of|seite|von)\b|[第页頁共\W_]", "", margin))
