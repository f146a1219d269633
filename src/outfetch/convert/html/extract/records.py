"""Find runs of like siblings: the results of a search, the posts of a thread, the teasers beside an article.

Two siblings are alike if they have the same tag, and share half of their markup: their own classes, and the tags and
classes around their first blocks. Numbers and ids do not count, since they tell one record from the next. Each box is
looked at once, and compared with a bounded number of others, so the time is linear in the page.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from outfetch.convert.html.blocks import HEADING_LEVELS, Box, Layout

_BLOCKS_COMPARED = 8
_GROUPS_COMPARED = 8
_MAX_SIBLINGS_IN_RECORD = 40
_OPENING_TAGS = frozenset((*HEADING_LEVELS, "dt"))
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


class Record(NamedTuple):
    """One entry of a run: the blocks from `start` up to `end`."""

    start: int
    end: int
    boxes: list[Box]
    """The siblings that make it up. There are several for a term and its definition, or a title's row and the next."""


class Run(NamedTuple):
    """Like records among the children of `parent`, in reading order. Other children may stand between them."""

    parent: Box
    records: list[Record]

    @property
    def start(self) -> int:
        return self.records[0].start

    @property
    def end(self) -> int:
        return self.records[-1].end


def find_runs(layout: Layout, *, min_records: int = 2) -> list[Run]:
    """All of a page's runs, each before those inside its records. An article's paragraphs are a run too."""
    return [run for siblings in children(layout).values() for run in runs_among(siblings, layout, min_records)]


def children(layout: Layout) -> dict[Box | None, list[Box]]:
    """The boxes directly in each box, in reading order. A box stands before those inside it."""
    found: dict[Box | None, list[Box]] = {}
    for box in reversed(layout.boxes):
        if (parent := box.parent) in found:
            found[parent].append(box)
        else:
            found[parent] = [box]
    for siblings in found.values():
        siblings.reverse()
    return found


def runs_among(siblings: list[Box], layout: Layout, min_records: int = 2) -> Iterator[Run]:
    """The runs among the children of one box."""
    if len(siblings) < min_records or (parent := siblings[0].parent) is None:
        return
    groups = [group for group in _like_groups(siblings, layout) if len(group) >= min_records]
    # A heading or a term opens its record, even where some other text comes first.
    groups.sort(key=lambda group: siblings[group[0]].tag not in _OPENING_TAGS)
    owners: dict[int, int] = {}
    for group in groups:
        # The definitions of a list's terms are no run of their own. Many cards under each heading are one.
        if len({owners[index] for index in group if index in owners}) * 2 > len(group):
            continue
        if stops := _stops(group, siblings):
            spans = list(zip(group, stops, strict=True))
            owners.update({index: first for first, stop in spans for index in range(first, stop)})
            # Text that stands loose in the parent belongs to the record before it.
            ends = [siblings[stop].start if stop < len(siblings) else parent.end for stop in stops]
            records = [
                Record(siblings[first].start, end, siblings[first:stop])
                for (first, stop), end in zip(spans, ends, strict=True)
            ]
        else:
            records = [Record(box.start, box.end, [box]) for box in map(siblings.__getitem__, group)]
        yield Run(parent, records)


def _like_groups(siblings: list[Box], layout: Layout) -> list[list[int]]:
    """The siblings' indexes, grouped by likeness. Each is compared with the first member of the latest groups."""
    blocks = layout.blocks
    groups: list[tuple[str, frozenset[str], list[int]]] = []
    for index, box in enumerate(siblings):
        tag = box.tag
        markup = _markup(tag, box.names)
        if blocks[box.start].box is not box or box.end - box.start > 1:
            inner = [block.box for block in blocks[box.start : min(box.end, box.start + _BLOCKS_COMPARED)]]
            markup = markup.union([box_kind(each.tag, each.names) for each in inner])
        for other_tag, other, members in groups[: -_GROUPS_COMPARED - 1 : -1]:
            if tag == other_tag and (markup is other or len(markup & other) * 4 >= len(markup) + len(other)):
                members.append(index)
                break
        else:
            groups.append((tag, markup, [index]))
    return [members for _, _, members in groups]


def _stops(group: list[int], siblings: list[Box]) -> list[int] | None:
    """Where each record ends, if the group's members only open theirs: most have other siblings or text after them."""
    followed = [siblings[one].end < siblings[other].start for one, other in pairwise(group)]
    if sum(followed) * 4 < len(followed) * 3 or not followed:
        return None
    stops = [min(other, one + _MAX_SIBLINGS_IN_RECORD) for one, other in pairwise(group)]
    # Nothing marks the end of the last record, so it takes what the others have, and no more of it.
    spans = list(zip(group, stops, strict=False))
    kinds = {box_kind(box.tag, box.names) for first, stop in spans for box in siblings[first + 1 : stop]}
    limit = min(len(siblings), group[-1] + max(stop - first for first, stop in spans))
    stop = group[-1] + 1
    while stop < limit and box_kind(siblings[stop].tag, siblings[stop].names) in kinds:
        stop += 1
    # Two like boxes with something between them are a pattern only if the second is followed in the same way.
    if len(group) == 2 and stop == group[-1] + 1 and siblings[group[0]].tag not in _OPENING_TAGS:
        return None
    return [*stops, stop]


@lru_cache(maxsize=1024)
def _markup(tag: str, names: str) -> frozenset[str]:
    """A box's classes, or its tag if it has none."""
    return frozenset(names.partition("#")[0].translate(_WITHOUT_DIGITS).split() or (f"<{tag}>",))


@lru_cache(maxsize=1024)
def box_kind(tag: str, names: str) -> str:
    """A box's tag and first class."""
    return f"{tag}.{''.join(names.partition('#')[0].split()[:1]).translate(_WITHOUT_DIGITS)}"
