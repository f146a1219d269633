"""Finds the place and the section that a URL's #fragment names in a document."""

import re
from bisect import bisect_left
from urllib.parse import unquote

from outfetch.convert.document import Document

_DIRECTIVES = ":~:"
_PAGE = re.compile(r"page=\d+")


def locate(document: Document, fragment: str) -> int | None:
    """The offset for a percent-encoded `fragment`, or None if the document has no such place."""
    name, _, directives = fragment.partition(_DIRECTIVES)
    quoted = _quoted_text(document.content, directives)
    if quoted is not None or (directives and not name):
        return quoted
    place = _find(document, name)
    if place is None:
        return 0 if _names_whole_page(name) else None
    return place[0]


def section(document: Document, fragment: str) -> tuple[int, int] | None:
    """The start and end of the section that a percent-encoded `fragment` names.

    A heading's section runs to the next heading of its rank, a definition to its own end, `page=N` to the next
    page, and any other place to the next heading. None if the document has no such place, or if the fragment
    stands for the whole page, as `#top` does; `locate` tells those two apart.
    """
    name, _, directives = fragment.partition(_DIRECTIVES)
    quoted = _quoted_text(document.content, directives)
    place = (quoted, None) if quoted is not None else None if _names_whole_page(name) else _find(document, name)
    if place is None:
        return None
    start, anchor = place
    if anchor is not None and _PAGE.fullmatch(anchor):
        later = (offset for each, offset in document.anchors.items() if offset > start and _PAGE.fullmatch(each))
        end = min(later, default=len(document.content))
    elif anchor is not None and document.anchor_ends.get(anchor, 0) > start:
        end = document.anchor_ends[anchor]
    else:
        end = _next_section(document, start)
    return start, start + len(document.content[start:end].rstrip())


def _next_section(document: Document, start: int) -> int:
    headings = document.headings
    at = bisect_left(headings, start, key=lambda heading: heading.start)
    if at < len(headings) and headings[at].start == start:
        rank, later = headings[at].level, [heading for heading in headings[at:] if heading.start > start]
        is_bare = bool(later) and "\n" not in document.content[start : later[0].start].strip()
        # Some manuals set the parts of an entry, such as "Types", under headings that outrank the entry's own.
        part = later[0].level if is_bare and later[0].level < rank else None
        ends = (heading.start for heading in later if heading.level <= rank and heading.level != part)
    else:
        ends = (heading.start for heading in headings[at:])
    return next(ends, len(document.content))


def _names_whole_page(name: str) -> bool:
    """The HTML Standard's top of the document, or a route of a single-page application."""
    decoded = unquote(name)
    return decoded.lower() in ("", "top") or decoded.startswith(("/", "!"))


def _find(document: Document, name: str) -> tuple[int, str | None] | None:
    """The offset that `name` stands for, and the anchor there unless only a heading's words matched."""
    decoded = unquote(name)
    # GitHub prefixes the ids in a README, and a script of its own does the jump. A PDF's page may come with
    # a viewer's other parameters.
    for anchor in (decoded, name, f"user-content-{decoded}", *filter(_PAGE.fullmatch, name.split("&"))):
        if anchor in document.anchors:
            return document.anchors[anchor], anchor
    letters = _letters(decoded)
    if not letters or _names_whole_page(name):
        return None
    # A Markdown file has no ids, sites add theirs by script, and a model guesses them from the headings.
    for heading in document.headings:
        if _letters(heading.title) == letters:
            return heading.start, None
    return next(((start, anchor) for anchor, start in document.anchors.items() if _letters(anchor) == letters), None)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())


def _quoted_text(content: str, directives: str) -> int | None:
    """The line that a browser's link to a highlight names: `text=[prefix-,]start[,end][,-suffix]`."""
    match = re.search(r"(?:^|&)text=(?:[^,&]*-,)?([^,&]+)", directives)
    words = re.findall(r"[^\W_]+", unquote(match[1]))[:12] if match else []
    # Markup, a link's target included, may stand between the words.
    found = words and re.search(r"(?:\]\([^)\s]{0,300}\)|[\W_]){1,12}".join(words), content, re.IGNORECASE)
    if not found:
        return None
    line = content.rfind("\n", 0, found.start()) + 1
    return line if found.start() - line < 500 else found.start()
