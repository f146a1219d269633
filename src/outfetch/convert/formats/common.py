"""What the readers of PDFs, office files, notebooks and feeds share: numbered parts, and stated metadata."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.document import Document, Format, Heading
from outfetch.convert.formats.markdown import read_markdown
from outfetch.convert.heading_ids import slugs
from outfetch.convert.html.metadata.dates import parse_date
from outfetch.convert.html.metadata.language import language_tag
from outfetch.errors import Code, FetchError

# These files are compressed, so their size says little about their text's.
MAX_CHARS = 10_000_000
MAX_TITLE_CHARS = 300


class Part(NamedTuple):
    """A page, slide or cell."""

    name: str
    """Such as "Page 3"."""
    start: int
    text: str
    """Its marker, such as "[Page 3]", then its content."""
    headings: tuple[Heading, ...]
    """With offsets in the whole document."""


def numbered(word: str, markdowns: Iterable[str | None], format: Format) -> list[Part]:
    """Put a marker before each piece of Markdown, until MAX_CHARS is reached. None skips a number."""
    parts: list[Part] = []
    start = 0
    for number, markdown in enumerate(markdowns, 1):
        if markdown is None:
            continue
        name = f"{word} {number}"
        read = read_markdown(f"[{name}]\n\n{markdown[: MAX_CHARS - start]}".rstrip(), "", plain=format == "text")
        headings = tuple(Heading(each.level, each.title, start + each.start) for each in read.headings)
        parts.append(Part(name, start, read.content, headings))
        start += len(read.content) + 2
        if start >= MAX_CHARS:
            break
    return parts


def joined(parts: Sequence[Part], outline: Iterable[Heading], content_type: str, notes: Iterable[str] = ()) -> Document:
    """The parts as one document, in which a fragment such as `#page=3` names each."""
    content = "\n\n".join([part.text for part in parts])
    headings = tuple(outline)
    if cut := len(content) + 2 >= MAX_CHARS:
        notes = (*notes, f"The text was cut in {parts[-1].name.lower()}, after {MAX_CHARS:,} characters.")
    named = {part.name.lower().replace(" ", "="): part for part in parts}
    return Document(
        content,
        content_type=content_type,
        notes=tuple(notes),
        cut=cut,
        headings=headings,
        anchors=slugs(headings) | {name: part.start for name, part in named.items()},
        anchor_ends={name: part.start + len(part.text) for name, part in named.items()},
    )


def described(
    document: Document, *, title: str = "", author: str = "", date: str = "", site: str = "", language: str = ""
) -> Document:
    """`document` with what its file says about itself, tidied."""
    title, author, date, site = (one_line(text[: MAX_TITLE_CHARS * 2]) for text in (title, author, date, site))
    return replace(
        document,
        title=title[:MAX_TITLE_CHARS] or document.title,
        author=author[:MAX_TITLE_CHARS] or None,
        published=parse_date(date),
        site=site[:MAX_TITLE_CHARS] or None,
        language=language_tag(language),
    )


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", code)), default=0) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def unreadable(message: str) -> FetchError:
    return FetchError(Code.UNSUPPORTED_CONTENT_TYPE, message)
