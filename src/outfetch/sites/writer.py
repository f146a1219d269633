"""Writes what an endpoint gave as the page's Markdown: its title, facts, listings and posts."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from outfetch.convert.byline import byline
from outfetch.convert.characters import one_line, without_invisible
from outfetch.convert.document import Document, Format, Heading, with_bounded_outline
from outfetch.convert.formats.common import MAX_CHARS, described, fenced
from outfetch.convert.formats.markdown import read_markdown
from outfetch.convert.heading_ids import plain_title, slugs
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.inline import escape, link

_CUT = f"The text was cut after {MAX_CHARS:,} characters."
_UNSIGNED = "(unsigned)"
_DOTS = "·•∙⋅・‧･⸱ꞏ\u0387"
_DOT = re.compile(f"[{_DOTS}]")
_DOT_AND_DATE = re.compile(rf"[{_DOTS}]\s*+\d{{4}}\W\d\d\W\d")
_FENCE = re.compile("`{3,}(?=[^`]*$)")


class Post(NamedTuple):
    author: str
    date: str
    body: str
    """Clean Markdown."""
    anchor: str = ""
    votes: int | None = None
    is_accepted: bool = False
    parent: str | None = None
    """The author of the post that this replies to."""

    def byline(self) -> str:
        votes = None if self.votes is None else str(self.votes)
        parent = None if self.parent is None else _name(self.parent)
        return byline(_name(self.author), self.date, votes, self.is_accepted, parent)


class PageWriter:
    """Collects a page's blocks, with the offsets of its headings and anchors."""

    def __init__(self, url: str, format: Format, title: str) -> None:
        self.url = url
        self.notes: list[str] = []
        self._plain = format == "text"
        self._title = title
        self._blocks: list[str] = []
        self._length = 0
        self._headings: list[Heading] = []
        self._starts: dict[str, int] = {}
        self._ends: dict[str, int] = {}
        self.add(heading(1, title))

    def add(self, *markdown: str, anchor: str = "") -> None:
        """Add paragraphs of clean Markdown. `anchor` is the fragment that names them."""
        if not any(markdown) or _CUT in self.notes:
            return
        if self._length > MAX_CHARS:
            self.notes.append(_CUT)
            return
        read = read_markdown("\n\n".join(filter(None, markdown)), "", plain=self._plain)
        self._headings += [Heading(each.level, each.title, self._length + each.start) for each in read.headings]
        if anchor:
            self._starts[anchor], self._ends[anchor] = self._length, self._length + len(read.content)
        self._blocks.append(read.content)
        self._length += len(read.content) + 2

    def add_post(self, post: Post) -> None:
        self.add(f"**{escape(post.byline())}**", _without_post_lines(post.body), anchor=post.anchor)

    def document(self, site: str, author: str = "", date: str = "") -> Document:
        document = Document(
            "\n\n".join(self._blocks),
            content_type="text/markdown",
            notes=tuple(self.notes),
            headings=tuple(self._headings),
            anchors=slugs(self._headings) | self._starts,
            anchor_ends=self._ends,
        )
        return with_bounded_outline(described(document, title=self._title, author=author, date=date, site=site))


def inline(text: str) -> str:
    """Plain text as one line of Markdown."""
    return escape(one_line(text))


def heading(level: int, title: str) -> str:
    return f"{'#' * level} {inline(title)}"


def linked(label: str, url: str) -> str:
    target = Links(None).target(one_line(url))
    return link(inline(label), target) if target else inline(label)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def facts(values: Mapping[str, str]) -> str:
    """A list of those plain texts that are not empty, each after its name."""
    return bullets(inline(f"{name}: {value}") for name, value in values.items() if value.strip())


def listing(code: str, language: str = "") -> str:
    return fenced(without_invisible(code).replace("\r\n", "\n").strip("\n"), language) if code.strip() else ""


def _name(author: str) -> str:
    """A name that cannot add a part to its post's line."""
    return re.sub(f" [{_DOTS}]|[{_DOTS}] ", " ", one_line(author))[:100] or _UNSIGNED


def _without_post_lines(body: str) -> str:
    """`body` with quotation marks around each line that would pass for a post's own. In a listing it is indented."""
    lines, fence = [], ""
    for line in body.splitlines():
        if marker := _FENCE.match(line):
            fence = marker[0] if not fence else "" if line == fence else fence
        elif _looks_like_post_line(line):
            line = f"    {line}" if fence else f"“{line.replace('**', '').strip()}”"
        lines.append(line)
    return "\n".join([*lines, fence] if fence else lines)


def _looks_like_post_line(line: str) -> bool:
    if line.startswith("    ") or not _DOT.search(line):
        return False
    is_bold = line.lstrip().startswith("**") and line.rstrip().endswith("**")
    return is_bold or bool(_DOT_AND_DATE.search(plain_title(line)))
