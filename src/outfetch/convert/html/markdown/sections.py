"""Works out where the section of each element with an id ends in the content."""

from bisect import bisect_left
from collections.abc import Sequence

from outfetch.convert.document import Heading
from outfetch.convert.html.blocks import Box, Layout

# These are a section even if they hold one block. Any other such box is likely the title of what follows it.
_SELF_CONTAINED = frozenset(("li", "dl", "details", "article", "aside", "table", "pre", "figure"))
_TITLES = ("header", "hgroup", "h1", "h2", "h3", "h4", "h5", "h6")


def section_ends(
    named: dict[str, Box], layout: Layout, offsets: Sequence[int], headings: Sequence[Heading]
) -> dict[str, int]:
    """The end for each id in `named` whose markup tells it. The next heading ends any other.

    `offsets` has the length of the content before each block of `layout`, and then after the last.
    """
    ends = {}
    definitions = _definition_ends(layout) if any(box.tag == "dt" for box in named.values()) else {}
    starts = [heading.start for heading in headings]
    heading_ends = _heading_ends(headings, offsets[-1])
    for name, box in named.items():
        box = _disclosure(box) or box
        first, last = bisect_left(starts, offsets[box.start]), bisect_left(starts, offsets[box.end]) - 1
        if box in definitions:
            ends[name] = offsets[definitions[box]]
        elif first <= last and starts[last] >= offsets[box.end - 1]:
            # The box is only the title of what follows it.
            if heading_ends[first] > offsets[box.end] + len("\n\n"):
                ends[name] = heading_ends[first]
        elif box.tag in _SELF_CONTAINED or (box.end - box.start > 1 and box.tag not in _TITLES):
            is_titled = box.tag == "div" and first <= last and starts[first] < offsets[box.start + 1]
            ends[name] = max(offsets[box.end], heading_ends[first] if is_titled else 0)
    return ends


def entry_titled_by(box: Box) -> Box | None:
    """The box whose section an id in the text of `box` stands for, if `box` is a term or a signature."""
    if box.tag in ("dt", "summary"):
        return box
    entry = box.parent
    if entry is None or (entry.tag, box.tag) != ("div", "p") or not box.element.attr("class"):
        return None
    return entry if entry.start == box.start and entry.end > box.end else None


def _heading_ends(headings: Sequence[Heading], length: int) -> list[int]:
    """For each heading, the start of the next of its rank."""
    ends = [length] * len(headings)
    unended: list[int] = []
    for index, heading in enumerate(headings):
        while unended and headings[unended[-1]].level >= heading.level:
            ends[unended.pop()] = heading.start
        unended.append(index)
    return ends


def _disclosure(box: Box) -> Box | None:
    """The `<details>` that `box` is the summary of. Rustdoc puts a method's signature there."""
    summary = box if box.tag == "summary" else box.parent
    return summary.parent if summary and summary.tag == "summary" else None


def _definition_ends(layout: Layout) -> dict[Box, int]:
    """For each `<dt>`, the index of the block after its last `<dd>`. Several terms may share a definition."""
    ends = {}
    following: dict[Box | None, tuple[str, int]] = {}
    for box in reversed(layout.boxes):
        if box.tag in ("dt", "dd"):
            tag, end = following.get(box.parent, ("", box.end))
            if box.tag == "dt":
                ends[box] = end
            following[box.parent] = box.tag, box.end if (box.tag, tag) == ("dd", "dt") else end
    return ends
