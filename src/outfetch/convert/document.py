"""What reading makes of a body."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, get_args

Format = Literal["markdown", "full", "text", "raw", "links", "image"]
FORMATS: tuple[Format, ...] = get_args(Format)
# The event loop receives, weighs and searches these, so more of them would stall other calls.
MAX_HEADINGS = 10_000
MAX_ANCHORS = 30_000


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    title: str
    start: int
    """Offset in the content, in characters."""

    def __reduce__(self) -> tuple[type["Heading"], tuple[int, str, int]]:
        # A dataclass's own pickling is several times slower, and a worker may return thousands.
        return Heading, (self.level, self.title, self.start)


@dataclass(frozen=True, slots=True)
class Document:
    content: str
    title: str = ""
    content_type: str = ""
    """The media type that the body was read as, without parameters."""
    notes: tuple[str, ...] = ()
    headings: tuple[Heading, ...] = ()
    """In content order. For a PDF: its bookmarks, or else its pages."""
    anchors: Mapping[str, int] = field(default_factory=dict)
    """Where each `#fragment` (decoded) starts in the content."""
    refresh_url: str | None = None
    """The absolute target of a `<meta>` refresh on an otherwise empty page."""
    author: str | None = None
    published: str | None = None
    """ISO 8601."""
    site: str | None = None
    language: str | None = None
    anchor_ends: Mapping[str, int] = field(default_factory=dict)
    """Where an anchor's section ends, for those that the headings do not tell, such as a method's definition."""
    partial: bool = False
    """Whether `full` has text that this content lacks."""
    cut: bool = False
    """Whether the text passed a limit or the deadline, so that some of it is missing."""
    needs_script: bool = False
    """Whether the page shows little until its JavaScript runs."""
    next_page: str | None = None
    """The absolute URL at which this thread, list or API result goes on."""
    image: bytes = b""
    """A picture's bytes, of `content_type`. Its content is empty."""


def with_bounded_outline(document: Document) -> Document:
    """`document` with its first headings and anchors only, and a note, if it has too many. The content stays whole."""
    if len(document.headings) > MAX_HEADINGS:
        # This ends the last listed section, so that later text does not stand under its name.
        rest = Heading(1, "(The rest)", document.headings[MAX_HEADINGS].start)
        note = f"Only the first {MAX_HEADINGS:,} headings are listed. find still searches all the text."
        document = replace(document, headings=(*document.headings[:MAX_HEADINGS], rest), notes=(*document.notes, note))
    if len(document.anchors) > MAX_ANCHORS:
        anchors = dict(islice(document.anchors.items(), MAX_ANCHORS))
        ends = {name: end for name, end in document.anchor_ends.items() if name in anchors}
        note = f"Only the first {MAX_ANCHORS:,} anchors can be named by a #fragment."
        document = replace(document, anchors=anchors, anchor_ends=ends, notes=(*document.notes, note))
    return document


def weight(document: Document) -> int:
    """The bytes that `document` keeps alive."""
    size = sys.getsizeof
    return (
        sum(map(size, (document, document.content, document.title, document.image, *document.notes)))
        + size(document.headings)
        + sum(size(heading) + size(heading.title) + size(heading.start) for heading in document.headings)
        + size(document.anchors)
        + sum(size(name) + size(start) for name, start in document.anchors.items())
    )
