"""What the model knows of each block. Every step is linear in the page, and written for speed.

A lexicon gives each block a first chance of being content. Most features then say how that chance lies around
the block: in its group, in its section of the page, and in the blocks that are marked up like it.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, compress, repeat
from math import exp, sqrt, tanh
from operator import add, mul
from typing import NamedTuple

from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.extract.block_stats import NO_HEADING, Measures
from outfetch.convert.html.extract.model import UNIT, Features, Lexicon, Scope
from outfetch.convert.html.extract.tokens import COMMENT_NAMES, name_words, text_words

_LANDMARKS = {"main": 1, "article": 2, "aside": 4, "footer": 4, "form": 8}
_IN_COMMENTS = 16
_ENDINGS = dict.fromkeys(".!。！", 2) | dict.fromkeys("?:？：", 1)
_SECTION_SHARE = 0.4
_CORE_SHARE = 0.55


def box_words(tag: str, names: str) -> set[str]:
    return {f"<{tag}>", *name_words(names)}


def describe(layout: Layout, measures: Measures, hints: set[str], lexicon: Lexicon) -> list[Scope]:
    places = _Places(layout, measures, lexicon)
    paths, lowest, landmarks, styles, groups, sections = zip(*places.of_blocks, strict=True)
    sizes, offsets = measures.sizes, measures.offsets
    title_at = measures.title_at or 0

    wording, first_seen = _wording(measures.texts, lexicon)
    shape_weights = lexicon.shapes
    probabilities = [
        0.5 + 0.5 * tanh((path + words + shape_weights[shape]) / (2 * UNIT))
        for path, words, shape in zip(paths, wording, measures.shapes(), strict=True)
    ]
    masses = list(map(mul, probabilities, sizes))
    repeats = [index - first for index, first in enumerate(first_seen)]
    sums = _Sums(
        offsets,
        [0, *accumulate(masses)],
        measures.linked,
        [0, *accumulate(map(mul, map(bool, repeats), sizes))],
        [0, *accumulate(measures.prose)],
    )
    whole = sums.mass[-1] + 1
    core = _core(places.groups, sums)
    start, end, title_offset = core.start, core.end, offsets[title_at]

    text_box = _densest(groups, measures.prose)
    all_prose = sums.prose[-1] + 1
    text_start, text_end = offsets[text_box.start], offsets[text_box.end]

    own: Features = {
        "size": sizes,
        "link_share": measures.link_shares,
        "level": measures.levels,
        "ending": [_ENDINGS.get(text[-1], 0) for text in measures.texts],
        "repeats_from": repeats,
        "wording": wording,
        "names": paths,
        "worst_name": lowest,
        "chance": probabilities,
        "chance_after": [*probabilities[1:], 0],
        "after_title": [offset - title_offset for offset in offsets[:-1]],
        "mass_before": [mass / whole for mass in sums.mass[:-1]],
        "outside_core": [*range(start, 0, -1), *repeat(0, end - start), *range(1, len(sizes) - end + 1)],
        "prose_before": [prose / all_prose for prose in sums.prose[:-1]],
        "from_text": [
            *[offset - text_start for offset in offsets[: text_box.start]],
            *repeat(0, text_box.end - text_box.start),
            *[offset + 1 - text_end for offset in offsets[text_box.end : -1]],
        ],
        "links_around": _around(measures.link_shares),
        "past_core": [*repeat(-1, start), *repeat(0, end - start), *repeat(1, len(sizes) - end)],
    }
    marks = range(32)
    inside: Features = {
        name: [mark & bit for mark in marks]
        for name, bit in (("main", 1), ("article", 2), ("aside", 4), ("form", 8), ("comments", _IN_COMMENTS))
    }
    page = _kinds(hints | places.words, lexicon)
    page["unknown_wording"] = [wording.count(0) / len(wording)]
    text_prose = sums.prose[text_box.end] - sums.prose[text_box.start]
    page["text_size"] = [text_prose]
    page["text_share"] = [text_prose / all_prose]
    page["text_after_title"] = [text_start - title_offset]
    page["link_mass"] = [sum(map(mul, masses, measures.link_shares)) / whole]
    page["core_purity"] = [(sums.mass[end] - sums.mass[start]) / (offsets[end] - offsets[start])]
    return [
        (own, None),
        (inside, list(landmarks)),
        (page, [0] * len(sizes)),
        _by_heading(measures.levels, title_at, wording, probabilities),
        _by_style(styles, sizes, masses),
        _by_box("group", groups, places, sums, wording, title_at),
        _by_box("section", sections, places, sums, wording, title_at),
    ]


def page_kinds(scopes: list[Scope]) -> dict[str, float]:
    """The probability of each kind of page, from what `describe` returned."""
    return {name[3:]: values[0] for features, _ in scopes for name, values in features.items() if name[:3] == "is_"}


def _around(values: Sequence[float]) -> list[float]:
    """For each block, the sum of its two neighbours' values."""
    return list(map(add, [0, *values[:-1]], [*values[1:], 0]))


class _Sums(NamedTuple):
    """Running totals over the blocks, so that any box's total is one subtraction. Mass is size times chance."""

    size: list[int]
    mass: list[float]
    linked: list[float]
    repeated: list[int]
    prose: list[int]


class _Places:
    """What each block inherits from the boxes around it.

    A block's group is the smallest box that it shares with another block. Its section is the largest such box
    that is still a minor part of the page. Its style is a hash of the chain of tags and classes that leads to it.
    """

    def __init__(self, layout: Layout, measures: Measures, lexicon: Lexicon) -> None:
        offsets, weigh, zeros = measures.offsets, lexicon.names.get, repeat(0)
        page_size, title_at = offsets[-1], measures.title_at or 0
        body = layout.boxes[-1]
        all_words: set[str] = set()
        self.words = all_words
        self.groups = [body]
        self.title_depths = {body: 0}
        """For each group, how many groups under the body hold both it and the title."""
        self.name_scores: dict[Box, float] = {}
        known: dict[str, tuple[float, int, int]] = {}
        places: dict[Box | None, tuple[float, float, int, int, Box, Box]] = {body: (0, 0, 0, 0, body, body)}
        last = body
        for box in layout.boxes[-2::-1]:
            tag, names, start, end = box.tag, box.names, box.start, box.end
            if end - start == 1 and not names:
                # Half of a page's boxes are bare wrappers, or one more paragraph or item like the last.
                if tag == "div":
                    places[box] = places[box.parent]
                    continue
                if box.parent is last.parent and tag == last.tag:
                    places[box] = places[last]
                    continue
                last = box
            path, lowest, landmarks, style, group, section = places[box.parent]
            key = tag + names
            if (named := known.get(key)) is None:
                words = box_words(tag, names)
                all_words |= words
                marks = _LANDMARKS.get(tag, 0) if COMMENT_NAMES.isdisjoint(words) else _IN_COMMENTS
                look = hash(key[:14] if names[:1] != "#" else tag)
                named = known[key] = sum(map(weigh, words, zeros)) / sqrt(len(words)), marks, look
            score, marks, look = named
            share = (offsets[end] - offsets[start]) / page_size
            # The name of a box that holds the whole page says nothing about any part of it.
            score *= 1 - share
            if end - start > 1:
                if end - start < group.end - group.start:
                    self.title_depths[box] = self.title_depths[group] + (start <= title_at < end)
                    self.groups.append(group := box)
                    self.name_scores[box] = score
                elif group is not body:
                    self.name_scores[group] += score
            places[box] = (
                path + score,
                score if score < lowest else lowest,
                landmarks | (marks if share < 0.9 else marks & 3),
                hash((style, look)),
                group,
                box if section is body and share < _SECTION_SHARE and end - start > 1 else section,
            )
        self.of_blocks = [places[block.box] for block in layout.blocks]


def _wording(texts: list[str], lexicon: Lexicon) -> tuple[list[float], list[int]]:
    """Each text's score, and the index at which it first stands."""
    weigh, zeros = lexicon.text.get, repeat(0)
    scores: list[float] = []
    seen: dict[str, int] = {}
    firsts = list(map(seen.setdefault, texts, range(len(texts))))
    for first in firsts:
        if first < len(scores):
            scores.append(scores[first])
        else:
            words = text_words(texts[first])
            scores.append(sum(map(weigh, words, zeros)) / sqrt(len(words) or 1))
    return scores, firsts


def _core(groups: list[Box], sums: _Sums) -> Box:
    """The smallest box that holds most of the page's mass."""
    mass = sums.mass
    most = mass[-1] * _CORE_SHARE
    holders = [box for box in groups if mass[box.end] - mass[box.start] >= most]
    return min(holders, key=lambda box: box.end - box.start)


def _densest(groups: Sequence[Box], prose: list[int]) -> Box:
    """The group whose own blocks have the most prose, which in an article is its body."""
    totals = {groups[0]: 0}
    for group, size in compress(zip(groups, prose, strict=True), prose):
        totals[group] = totals.get(group, 0) + size
    return max(totals, key=totals.__getitem__)


def _kinds(hints: set[str], lexicon: Lexicon) -> Features:
    """The chance that the page is an article, a forum thread and so on."""
    rows = filter(None, map(lexicon.hints.get, (*hints, "")))
    scores = [sum(column) / UNIT for column in zip(*rows, strict=True)]
    best = max(scores)
    odds = [exp(score - best) for score in scores]
    return {f"is_{kind}": [each / sum(odds)] for kind, each in zip(lexicon.kinds, odds, strict=True)}


def _by_heading(levels: list[int], title_at: int, wording: list[float], probabilities: list[float]) -> Scope:
    """The heading that a block is under. A heading such as "Related posts" counts against all that follows it."""
    starts = [0, *[index for index, level in enumerate(levels) if level < NO_HEADING and index]]
    owners = list(accumulate([level < NO_HEADING for level in levels[1:]], initial=0))
    features: Features = {
        "heading_chance": [probabilities[start] for start in starts],
        "heading_span": [end - start for start, end in zip(starts, [*starts[1:], len(levels)], strict=True)],
        "worst_heading": list(accumulate([wording[start] if start > title_at else 0 for start in starts], min)),
    }
    return features, owners


def _by_style(styles: tuple[int, ...], sizes: list[int], masses: list[float]) -> Scope:
    counts = Counter(styles)
    numbers = dict(zip(counts, range(len(counts)), strict=True))
    owners = list(map(numbers.__getitem__, styles))
    style_sizes, style_masses = [0] * len(counts), [0.0] * len(counts)
    for owner, size, mass in zip(owners, sizes, masses, strict=True):
        style_sizes[owner] += size
        style_masses[owner] += mass
    page_size, page_mass = sum(style_sizes), sum(style_masses) + 1
    features: Features = {
        "style_count": list(counts.values()),
        "style_share": [size / page_size for size in style_sizes],
        "style_chance": [mass / size for mass, size in zip(style_masses, style_sizes, strict=True)],
        "style_mass": [mass / page_mass for mass in style_masses],
    }
    return features, owners


def _by_box(
    scope: str, of_blocks: tuple[Box, ...], places: _Places, sums: _Sums, wording: list[float], title_at: int
) -> Scope:
    boxes = list(dict.fromkeys(of_blocks))
    numbers = dict(zip(boxes, range(len(boxes)), strict=True))
    offsets, masses, linked, repeated, prose = sums
    page_mass = masses[-1] + 1
    rows = []
    for box in boxes:
        start, end = box.start, box.end
        size, mass = offsets[end] - offsets[start], masses[end] - masses[start]
        rows.append(
            (
                size,
                size / (end - start),
                (linked[end] - linked[start]) / size,
                (repeated[end] - repeated[start]) / size,
                (prose[end] - prose[start]) / size,
                mass / size,
                mass / page_mass,
                places.name_scores.get(box, 0),
                wording[start],
                (start > title_at) - (end <= title_at),
            )
        )
    names = (
        "size",
        "block_size",
        "link_share",
        "repeated",
        "prose",
        "chance",
        "mass",
        "names",
        "opening",
        "past_title",
    )
    features: Features = {f"{scope}_{name}": row for name, row in zip(names, zip(*rows, strict=True), strict=True)}
    if scope == "group":
        deepest = max(places.title_depths.values())
        features["steps_from_title"] = [deepest - places.title_depths[box] for box in boxes]
    return features, list(map(numbers.__getitem__, of_blocks))
