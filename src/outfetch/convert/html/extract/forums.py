"""Recognise a thread (a forum topic, an issue, a question and its answers) and keep every post under its byline.

A thread is known by its structure: dates that are marked up alike, each in a box of its own, and in each of those
boxes a body that is marked up like the other bodies. The rest of a post is its author's profile and its buttons.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from itertools import accumulate, compress
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Box, Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.post_headers import (
    MAX_LINE_CHARS,
    authors,
    date_in,
    links_to_profile,
    tells_time,
    with_year,
)

_DIGITS = re.compile(r"[\d#].*")
_NUMBERS = re.compile(r"\d+")
_SIGNATURE = re.compile(r"signat|\bsig(?:n|line)?\b", re.IGNORECASE)
_ATTACHMENT = re.compile(f"attachment|{site_markup.POST_ATTACHMENTS.pattern}", re.IGNORECASE)
_COMMENTS = re.compile(r"comment|review", re.IGNORECASE)
# Replies repeat the thread's title after "Re:", in any language.
_REPLY_PREFIX = re.compile(r"^.*[:：]\s*")
_STYLES_TRIED = 4
_BODY_SHARE = 0.85
_MIN_BODY_SHARE_OF_POSTS = 0.4
_MIN_TITLE_SIZE = 25
_MIN_REMARK_SIZE = 60
_MAX_QUOTE_SIZE = 200
# The page is not a thread if its posts hold less than this share of the text that the model scores above `_SURE`.
_SURE = 0.7
_MIN_SHARE_OF_SURE_TEXT = 0.8
# Without a hint that the page is a thread, more text than this before the posts is an article, and they its comments.
_MAX_OPENING_SIZE = 1500
_MAX_OPENING_SIZE_BEFORE_COMMENTS = 300


class Thread(NamedTuple):
    """The blocks to keep of a thread, and each post's header by the index of its first block."""

    keep: list[bool]
    bylines: dict[int, str]
    trimmings: set[int]
    """The blocks of profiles, buttons and signatures."""


class _Post(NamedTuple):
    blocks: range
    mark: int
    """The block by which it was found: its date, or a link to its author."""
    body: list[int]


class _Candidate(NamedTuple):
    """One way to divide the page into posts."""

    mass: float
    """The size of the posts' bodies, weighted by the model's scores."""
    posts: list[_Post]
    bodies: list[Box]
    """All boxes marked up as a body, also those of posts whose date was not recognised."""


def find_thread(
    layout: Layout, measures: Measures, probabilities: list[float], keep: list[bool], *, is_hinted: bool
) -> Thread | None:
    """`keep` is the page's content if it is no thread. `is_hinted` says that its address or markup suggests one."""
    blocks = layout.blocks
    dates = {index: date for index in range(len(blocks)) if (date := date_in(blocks, index))}
    if len(dates) < 2 and not is_hinted:
        return None
    signatures = _blocks_named(_SIGNATURE, layout)
    said = _own_sizes(measures, signatures, dates)
    # The model scores all comments low, so every block gets a little weight whatever its score.
    mass = [0, *accumulate([(probability + 0.1) * size for probability, size in zip(probabilities, said, strict=True)])]
    found = _best_candidate(dates, layout, mass)
    if is_hinted:
        # Some forums leave the dates to a script, or give one only for some posts.
        signed = [index for index, block in enumerate(blocks) if links_to_profile(block)]
        by_authors = _best_candidate(signed, layout, mass)
        if by_authors and len(by_authors.posts) > 2 and by_authors.mass * _BODY_SHARE > (found.mass if found else 0):
            found = by_authors
    if found is None or _is_listing(found.posts, measures):
        return None
    posts = [post for post in found.posts if post.body]
    names = authors([[blocks[index] for index in _around_body(post)] for post in posts], must_be_marked=not is_hinted)
    if len(set(names)) == 1 and posts[0].mark not in dates:
        return None
    if not is_hinted and (names.count(None) * 2 >= len(names) or not _is_the_content(posts, keep, layout, measures)):
        return None
    kept = _kept(posts, found.bodies, signatures, keep, layout, measures)
    sure = [size * (probability > _SURE) for size, probability in zip(said, probabilities, strict=True)]
    if sum(compress(sure, kept)) < sum(sure) * _MIN_SHARE_OF_SURE_TEXT:
        return None
    bylines = {}
    for post, name in zip(posts, names, strict=True):
        dated = next((index for index in (post.mark, *_around_body(post)) if index in dates), None)
        date = None if dated is None else with_year(dates[dated], blocks[dated])
        if name or date:
            bylines[post.body[0]] = " · ".join(filter(None, (name, date)))
    trimmings = {index for post in posts for index in _around_body(post)}
    controls = [index for index, text in enumerate(measures.texts) if text in site_markup.QUOTE_CONTROLS.rows]
    for index in (*controls, *_requoted(kept, layout, measures)):
        kept[index] = False
    return Thread(kept, bylines, trimmings)


def _own_sizes(measures: Measures, signatures: set[int], dates: Container[int]) -> list[float]:
    """The size of the text that a poster wrote in each block, so that a profile does not outweigh a short reply.

    Links, signatures, date lines and whatever stands several times, its numbers aside, count for nothing.
    """
    forms = [_NUMBERS.sub("", text) if len(text) <= MAX_LINE_CHARS else text for text in measures.texts]
    counts = Counter(forms)
    return [
        0 if counts[form] > 1 or index in signatures or index in dates else size * (1 - share)
        for index, (form, size, share) in enumerate(zip(forms, measures.sizes, measures.link_shares, strict=True))
    ]


def _best_candidate(marks: Iterable[int], layout: Layout, mass: list[float]) -> _Candidate | None:
    """`marks` are the indexes of blocks that each post may have one of. `mass` is a running total of likely text."""
    blocks = layout.blocks
    by_style: dict[str, list[int]] = {}
    for index in marks:
        by_style.setdefault(_style(blocks[index].box), []).append(index)
    groups = sorted((group for group in by_style.values() if len(group) > 1), key=len, reverse=True)[:_STYLES_TRIED]
    candidates = [found for group in groups if (found := _candidate(group, layout, mass))]
    most = max((each.mass for each in candidates), default=0)
    close = [each for each in candidates if each.mass >= most * _BODY_SHARE]
    # The day on which the author joined stands in every post too, but has no time of day.
    return max(close, key=lambda each: tells_time(blocks[each.posts[0].mark]), default=None)


def _style(box: Box) -> str:
    """The tags and first classes of a box and its parent, without the numbers that tell one post from another."""
    return " ".join([each.tag + _DIGITS.sub("", "".join(each.names.split()[:1])) for each in (box, box.parent or box)])


def _body_style(box: Box) -> str:
    """A question and its answers have bodies of one class, in boxes of different classes."""
    own, _, parent = _style(box).partition(" ")
    return f"{own} {parent}" if own == box.tag else own


def _candidate(marks: list[int], layout: Layout, mass: list[float]) -> _Candidate | None:
    ranges = _post_ranges(marks, layout)
    starts = [each.start for each in ranges]
    by_style: dict[str, list[tuple[int | None, Box]]] = {}
    for box in layout.boxes:
        number = bisect_right(starts, box.start) - 1
        is_in_post = number >= 0 and box.end <= ranges[number].stop
        if not is_in_post or not box.start <= marks[number] < box.end:
            boxes = by_style.setdefault(_body_style(box), [])
            while boxes and boxes[-1][1].start >= box.start:
                boxes.pop()
            boxes.append((number if is_in_post else None, box))

    totals = {}
    for style, boxes in by_style.items():
        inside = [(number, box) for number, box in boxes if number is not None]
        if (covered := len({number for number, _ in inside})) * 2 > len(ranges):
            size = sum(box.end - box.start for _, box in inside)
            totals[style] = sum(mass[box.end] - mass[box.start] for _, box in inside), covered, size, len(inside)
    most, covered, *_ = max(totals.values(), default=(0, 0))
    if most <= _MIN_BODY_SHARE_OF_POSTS * sum(mass[each.stop] - mass[each.start] for each in ranges):
        return None
    # The tightest box around each body leaves out signatures and buttons. Its paragraphs would leave out its lists.
    close = [style for style, total in totals.items() if total[0] >= most * _BODY_SHARE and total[1] >= covered]
    style = min(close, key=lambda each: (totals[each][3] > totals[each][1], each[:2] == "p ", totals[each][2]))

    posts = [_Post(blocks, mark, []) for blocks, mark in zip(ranges, marks, strict=True)]
    for owner, box in by_style[style]:
        if owner is not None:
            posts[owner].body.extend(range(box.start, box.end))
    return _Candidate(totals[style][0], posts, [box for _, box in by_style[style] if box.names])


def _post_ranges(marks: list[int], layout: Layout) -> list[range]:
    """The blocks of each post: the largest box around its mark that holds no other, and what follows a bare header."""
    limits = [-1, *marks, len(layout.blocks)]
    boxes = []
    for before, index, after in zip(limits, limits[1:], limits[2:], strict=False):
        own, around = range(index, index + 1), layout.blocks[index].box
        while around.start > before and around.end <= after and around.parent:
            own, around = range(around.start, around.end), around.parent
        boxes.append((own, around))
    ranges = []
    next_starts = [*(own.start for own, _ in boxes[1:]), len(layout.blocks)]
    has_gaps = [own.stop < min(start, around.end) for (own, around), start in zip(boxes, next_starts, strict=True)]
    is_flat = sum(has_gaps) * 4 >= len(boxes) * 3
    for (own, around), next_start in zip(boxes, next_starts, strict=True):
        ranges.append(range(own.start, min(next_start, around.end)) if is_flat else own)
    return ranges


def _is_listing(posts: list[_Post], measures: Measures) -> bool:
    """Teasers have a date and a text too, but each also has a title of its own, which is a link or a heading."""
    titles = set()
    for post in posts:
        titled = (
            _REPLY_PREFIX.sub("", measures.texts[index])
            for index in post.blocks[:12]
            if measures.sizes[index] >= _MIN_TITLE_SIZE
            and index != post.mark
            and (measures.link_shares[index] > 0.9 or measures.levels[index] < 5)
            and index <= (post.body or [index])[0]
        )
        titles.add(next(titled, None))
    return len(titles - {None}) * 3 > max(len(posts) * 2, 3)


def _is_the_content(posts: list[_Post], keep: list[bool], layout: Layout, measures: Measures) -> bool:
    in_posts = {index for post in posts for index in post.blocks}
    rest = sum(measures.sizes[index] for index in compress(range(len(keep)), keep) if index not in in_posts)
    bodies = sum(measures.sizes[index] for post in posts for index in post.body)
    box: Box | None = layout.blocks[posts[-1].mark].box
    while box and box.parent and not _COMMENTS.search(box.names):
        box = box.parent
    return rest < min(bodies, _MAX_OPENING_SIZE_BEFORE_COMMENTS if box and box.parent else _MAX_OPENING_SIZE)


def _around_body(post: _Post) -> list[int]:
    """A post's other blocks, in the order in which they are likely to name its author."""
    body = set(post.body)
    around = [index for index in post.blocks if index not in body]
    return around if post.mark < post.body[0] else sorted(around, key=lambda index: abs(index - post.mark - 0.1))


def _kept(
    posts: list[_Post], bodies: list[Box], signatures: set[int], voted: list[bool], layout: Layout, measures: Measures
) -> list[bool]:
    prose, title_at = measures.prose, measures.title_at
    first, end = posts[0].blocks.start, posts[-1].blocks.stop
    keep = voted[:first] + [is_kept and size > 0 for is_kept, size in zip(voted[first:], prose[first:], strict=True)]
    repeats = Counter(measures.texts)
    attachments = _blocks_named(_ATTACHMENT, layout)
    for post in posts:
        for index in _around_body(post):
            # Replies to a post may stand inside it, under its body.
            is_remark = index > post.body[0] and measures.sizes[index] >= _MIN_REMARK_SIZE
            is_text = keep[index] or (is_remark and measures.link_shares[index] < 0.5)
            is_own = index != post.mark and index not in signatures and repeats[measures.texts[index]] == 1
            keep[index] = (is_text and is_own) or (index > post.body[0] and index in attachments)
        for index in post.body:
            keep[index] = True
    for box in bodies:
        if box.start < end:
            keep[box.start : box.end] = [True] * (box.end - box.start)
    if title_at is not None and title_at < end:
        keep[title_at] = True
        if measures.title_is_sure and title_at < first:
            keep[:title_at] = [False] * title_at
        # The opening post may be marked up unlike the replies.
        for index in range(title_at, first):
            keep[index] |= prose[index] > 0
    return keep


def _requoted(keep: list[bool], layout: Layout, measures: Measures) -> Iterator[int]:
    """The blocks of long quotations that only repeat an earlier post. The first stays, to show what is answered."""
    first_at: dict[str, int] = {}
    for index in compress(range(len(keep)), keep):
        first_at.setdefault(measures.texts[index], index)
    covered = len(keep)
    for box in reversed(layout.boxes):
        if box.tag == "blockquote" and box.start < covered:
            inside = range(box.start, box.end)
            repeated = [
                index
                for index in inside
                if measures.prose[index] and first_at.get(measures.texts[index], index) < box.start
            ]
            if sum(measures.sizes[index] for index in repeated) > _MAX_QUOTE_SIZE:
                yield from repeated[1:]
            covered = box.start


def _blocks_named(name: re.Pattern[str], layout: Layout) -> set[int]:
    found: set[int] = set()
    for box in reversed(layout.boxes):
        if box.start not in found and name.search(box.names):
            found.update(range(box.start, box.end))
    return found
