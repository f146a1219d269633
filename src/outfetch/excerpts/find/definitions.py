"""Treats the term of a definition, such as a function's signature or an option's name, as a heading of its text.

A reference page has few headings and many definitions, whose text seldom repeats the name that it is about.
"""

import re

from outfetch.convert.document import Document, Heading
from outfetch.convert.heading_ids import plain_title

_FIRST_LEVEL = 7
_MAX_DEPTH = 4
# A paragraph of one line, with another after it. A heading, a list, a table or a listing is no term.
_TERM = re.compile(r"(?![#|>!]|- |```|\d+\. )[^\n]{1,1000}+\n\n")
# DocBook gives its boxes a heading, which would seem to stand over the text after the box too.
_ASIDES = frozenset(("Note", "Tip", "Important", "Caution", "Warning", "注意", "提示", "重要", "小心", "警告"))
_ARGUMENTS = re.compile(r"(?<=\w)\(.*")


def with_definitions(document: Document) -> tuple[Heading, ...]:
    """The document's headings, and one for each definition. One with no title marks where a definition ends."""
    spans = {document.anchors[name]: end for name, end in document.anchor_ends.items() if name in document.anchors}
    marks: list[Heading] = []
    ends: list[int] = []
    for start, end in [*sorted(spans.items()), (len(document.content), 0)]:
        while ends and ends[-1] <= start:
            marks.append(Heading(_FIRST_LEVEL + len(ends) - 1, "", ends.pop()))
        term = _TERM.match(document.content, start, end)
        if not term or term.end() == end or len(ends) == _MAX_DEPTH or term[0].rstrip().endswith((".", "。")):
            continue
        # Terms that share a definition stay with it, under the first.
        if not (ends and end == ends[-1] and _TERM.fullmatch(document.content, marks[-1].start, start)):
            title = _ARGUMENTS.sub("", plain_title(term[0].rstrip()))
            marks.append(Heading(_FIRST_LEVEL + len(ends), title, start))
            ends.append(min([end, *ends[-1:]]))
    headings = (heading for heading in document.headings if heading.level < 3 or heading.title not in _ASIDES)
    # Sorting is stable, so a heading comes after the end of the definition before it.
    return tuple(sorted([*marks, *headings], key=lambda heading: heading.start))
