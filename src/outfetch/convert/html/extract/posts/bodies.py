"""Divide a page into posts.

A thread is known by its structure: boxes of text that are marked up alike, at any depth, each beside a date or a name
of its own. So a post with more or fewer buttons than the others is still a post, and a line such as "ana added a label"
is none.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from outfetch.convert.html.blocks import Box
from outfetch.convert.html.extract.posts.comments import comments_on
from outfetch.convert.html.extract.posts.page import ThreadPage, kind
from outfetch.convert.html.extract.posts.post import Post

_KINDS_TRIED = 30
_READINGS = 2
# The tightest boxes that hold this share of the text are the bodies. Wider ones add signatures and buttons.
_BODY_SHARE = 0.85
_MIN_BODY_SHARE_OF_POSTS = 0.3
_MIN_SHARE_OF_RIVAL = 0.1
_LOOSE_WEIGHT = 0.7
_WRAPPER_WEIGHT = 0.3
_MAX_HEADER_BLOCKS = 30


class _Division(NamedTuple):
    """One way to divide the page into posts."""

    posts: list[Post]
    signed: int
    """How many have a mark of their own."""
    mass: float
    boxes: int


def find_posts(page: ThreadPage) -> Iterator[list[Post]]:
    """Each set of two or more posts that the page may have, the likeliest first. No field is filled in."""
    divisions: list[_Division] = []
    for boxes, mass in _like_boxes(page):
        if mass < max([each.mass for each in divisions], default=0) * _MIN_SHARE_OF_RIVAL:
            break
        if found := _divide(boxes, page):
            divisions.append(found)
        elif page.is_hinted and (texts := _without_bylines(boxes, page)) and (found := _divide(texts, page)):
            divisions.append(found._replace(mass=found.mass * _LOOSE_WEIGHT))
    for _ in range(_READINGS):
        if not divisions:
            return
        best = _tightest(divisions)
        # The comments on a few answers may outweigh them.
        if outer := [each for each in divisions if each.signed < best.signed and _has_as_comments(each, best, page)]:
            best = _tightest(outer)
        for post in best.posts:
            set_apart_comments(post, page)
        yield best.posts
        # Those were teasers, perhaps, and the posts stand elsewhere.
        taken = {index for post in best.posts for index in post.body}
        divisions = [
            each
            for each in divisions
            if each.mass > best.mass * _MIN_SHARE_OF_RIVAL and all(taken.isdisjoint(post.body) for post in each.posts)
        ]


def set_apart_comments(post: Post, page: ThreadPage) -> None:
    post.comments = comments_on(post, page)
    taken = {index for comment in post.comments for index in comment.blocks}
    post.around = [index for index in post.blocks if index not in post.body and index not in taken]


def _like_boxes(page: ThreadPage) -> list[tuple[list[Box], float]]:
    """Groups of boxes that may be the bodies, with their mass, the heaviest first."""
    groups: defaultdict[object, list[Box]] = defaultdict(list)
    kinds = {box: kind(box) for box in page.layout.boxes}
    for box in page.layout.boxes[:-1]:
        own = kinds[box]
        groups[own, kinds[box.parent or box]].append(box)
        # A question and its answers have bodies of one class, in boxes of different classes.
        if names := box.names:
            groups[own].append(box)
            if " " in names:
                groups[names.partition("#")[0]].append(box)
    # Wrappers of one extent divide the page alike. The innermost come first.
    by_extent: dict[tuple[tuple[int, int], ...], list[Box]] = {}
    for boxes in groups.values():
        if len(boxes) > 1 and page.mass(boxes[0].start, boxes[-1].end):
            by_extent.setdefault(tuple([(box.start, box.end) for box in boxes]), boxes)
    apart = [_outermost(boxes, page) for boxes in by_extent.values()]
    weighed = [(boxes, sum([page.mass(box.start, box.end) for box in boxes])) for boxes in apart if len(boxes) > 1]
    return sorted(weighed, key=lambda pair: pair[1], reverse=True)[:_KINDS_TRIED]


def _without_bylines(boxes: list[Box], page: ThreadPage) -> list[Box]:
    """Some forums give a body no box: it stands in the post's own, beside the byline. This makes boxes for it."""
    if sum([bool(page.marks_in(box.start, box.end)) for box in boxes]) * 2 <= len(boxes):
        return []
    texts = [text for box in boxes if (text := _unmarked_part(box, page.children.get(box, []), page))]
    return texts if len(texts) > 2 else []


def _unmarked_part(parent: Box, inside: list[Box], page: ThreadPage) -> Box | None:
    """The heaviest stretch of a box in which no child has a mark."""
    marked = [(box.start, box.end) for box in inside if page.marks_in(box.start, box.end)]
    marked += [
        (at, at + 1) for at in range(parent.start, parent.end) if at in page.marks and page.blocks[at].box is parent
    ]
    edges = [(0, parent.start), *sorted(marked), (parent.end, 0)]
    start, end = max([(one[1], other[0]) for one, other in pairwise(edges)], key=lambda span: page.mass(*span))
    # Buttons stand at its end.
    while end > start and not page.said[end - 1] and page.blocks[end - 1].box.tag == "div":
        end -= 1
    if end == start:
        return None
    box = Box()
    box.element, box.link, box.parent, box.tag, box.names = parent.element, parent.link, parent, "div", ""
    box.start, box.end = start, end
    return box


def _outermost(boxes: list[Box], page: ThreadPage) -> list[Box]:
    """Without those that stand inside another, unless that one wraps whole posts."""
    found: list[Box] = []
    for box in boxes:
        if found and found[-1].start >= box.start:
            if page.marks_in(box.start, box.end) > 1:
                continue
            while found and found[-1].start >= box.start:
                found.pop()
        found.append(box)
    return found


def _divide(boxes: list[Box], page: ThreadPage) -> _Division | None:
    # A title may be marked up as a post's text is.
    posts = _as_posts([box for box in boxes if box.start != page.title_at or box.end - box.start > 1], page)
    if len(posts) < 2:
        return None
    _set_extents(posts, page)
    if len(members := _without_strays(posts, page)) < len(posts):
        _set_extents(posts := members, page)
    signed = [post for post in posts if _marks(post, page.marks_in)]
    if len(signed) < 2 or len(signed) * 2 <= len(posts):
        return None
    # A box of the same class in a side bar is no post, but one that stands as the others do has only lost its byline.
    paths = {_path(post.box) for post in signed}
    posts = [post for post in posts if _marks(post, page.marks_in) or _path(post.box) in paths]
    said = sum([page.mass(post.body.start, post.body.stop) for post in signed])
    # The first and the last may reach into the rest of the page.
    if not said or not _are_mostly_bodies(signed[1:-1], page):
        return None
    wrappers = sum([bool(page.marks_in(post.body.start, post.body.stop)) for post in signed])
    weight = len(signed) / len(posts) * (_WRAPPER_WEIGHT if wrappers * 3 > len(signed) * 2 else 1)
    # Paragraphs would leave out the lists and listings between them.
    weight *= _LOOSE_WEIGHT if posts[-1].box.tag == "p" and len(boxes) > len(posts) else 1
    return _Division(posts, len(signed), said * weight, len(boxes))


def _are_mostly_bodies(posts: list[Post], page: ThreadPage) -> bool:
    """Whether the bodies hold enough of the posts' text, the comments on them aside."""
    bodies = sum([page.mass(post.body.start, post.body.stop) for post in posts])
    excess = sum([page.mass(post.blocks.start, post.blocks.stop) for post in posts]) - bodies / _MIN_BODY_SHARE_OF_POSTS
    if excess <= 0:
        return True
    followed = [post for post in posts if page.dates_in(post.body.stop, post.blocks.stop)]
    if sum([page.mass(post.body.stop, post.blocks.stop) for post in followed]) < excess:
        return False
    comments = [comment for post in followed for comment in comments_on(post, page)]
    return sum([page.mass(comment.blocks.start, comment.blocks.stop) for comment in comments]) >= excess


def _without_strays(posts: list[Post], page: ThreadPage) -> list[Post]:
    """A side bar's text may have the class of a body, and a date beside it. It stands before the title or after all."""
    if len(posts) > 2 and page.title_is_sure and posts[0].body.stop <= (page.title_at or 0) < posts[1].body.start:
        posts = posts[1:]
    if len(posts) > 2 and _path(posts[-1].box) != _path(posts[-2].box) and not _share_a_mark(posts[-2:], page):
        posts = posts[:-1]
    return posts


def _as_posts(boxes: list[Box], page: ThreadPage) -> list[Post]:
    """Siblings with no mark between them are parts of one body."""
    posts: list[Post] = []
    for box in boxes:
        last = posts[-1] if posts else None
        if last and last.box.parent is box.parent and not page.marks_in(last.body.stop, box.start):
            last.body = range(last.body.start, box.end)
        else:
            posts.append(Post(box, range(box.start, box.end), range(0)))
    return posts


def _set_extents(posts: list[Post], page: ThreadPage) -> None:
    """A post is the largest box that it opens, up to the post after it, which may be a reply inside that box."""
    boxes = [_opened_box(posts[0], posts[1], page)]
    for before, post in pairwise(posts):
        box = post.box
        while box.parent and box.parent.start >= before.body.stop:
            box = box.parent
        boxes.append(box)
    starts = [*(box.start for box in boxes[1:]), len(page.blocks)]
    for post, box, following in zip(posts, boxes, starts, strict=True):
        post.blocks = range(box.start, max(min(box.end, following), post.body.stop))
    _add_loose_headers(posts, page)


def _opened_box(first: Post, second: Post, page: ThreadPage) -> Box:
    """Every box around the first post opens with it, so this takes the largest that holds no other."""
    box = first.box
    while box.parent and box.parent.end <= second.body.start:
        box = box.parent
    if box.parent is None or page.marks_in(box.start, first.body.start) or page.marks_in(first.body.stop, box.end):
        return box
    # Its replies may stand beside its header and body, with no box around those two.
    parent = box.parent
    has_header = box.start - parent.start <= _MAX_HEADER_BLOCKS and page.marks_in(parent.start, box.start)
    around_second = takewhile(lambda each: each is not parent, second.boxes_around())
    return parent if has_header and kind(parent) in map(kind, around_second) else box


def _add_loose_headers(posts: list[Post], page: ThreadPage) -> None:
    """Older forums put a post's header in one row or term, and its body in the next, with no box around the two."""
    gaps = [range(one.blocks.stop, other.blocks.start) for one, other in pairwise(posts)]
    count = page.dates_in if any(page.dates_in(gap.start, gap.stop) for gap in gaps) else page.marks_in
    loose = [gap for gap in gaps if len(gap) <= _MAX_HEADER_BLOCKS and count(gap.start, gap.stop)]
    dated = [post for post in posts if _marks(post, count)]
    if len(loose) * 4 < len(gaps) * 3 or len(dated) * 2 > len(posts):
        return
    size = min(map(len, loose))
    first, last = posts[0].blocks, posts[-1].blocks
    before = range(max(first.start - size, 0), first.start)
    after = range(last.stop, min(last.stop + size, len(page.blocks)))
    places = {page.place(index) for gap in loose for index in gap if index in page.marks}
    opens, closes = (
        any(index in page.marks and page.place(index) in places for index in side) for side in (before, after)
    )
    if closes and not opens:
        for post, gap in zip(posts, (*gaps, after), strict=True):
            post.blocks = range(post.blocks.start, min(gap.stop, gap.start + _MAX_HEADER_BLOCKS))
    else:
        for post, gap in zip(posts, (before, *gaps), strict=True):
            post.blocks = range(max(gap.start, gap.stop - _header_size(gap, size, page)), post.blocks.stop)


def _header_size(gap: range, least: int, page: ThreadPage) -> int:
    """A post with no text, such as a picture, leaves its header in the gap before the next post's."""
    dates = [index for index in gap if index in page.dates]
    alike = [index for index in dates if page.place(index) == page.place(dates[-1])]
    period = alike[-1] - alike[-2] if len(alike) > 1 else 0
    return min(period, _MAX_HEADER_BLOCKS) if period >= max(least, 1) else _MAX_HEADER_BLOCKS


def _marks(post: Post, count: Callable[[int, int], int]) -> int:
    """How many marks of the kind that `count` counts stand around a post's body."""
    return count(post.blocks.start, post.body.start) + count(post.body.stop, post.blocks.stop)


def _path(box: Box) -> tuple[str, ...]:
    parent = box.parent or box
    return kind(box), kind(parent), kind(parent.parent or parent)


def _tightest(divisions: list[_Division]) -> _Division:
    most = max(divisions, key=lambda each: each.mass)
    close = [each for each in divisions if each.mass >= most.mass * _BODY_SHARE and each.signed >= most.signed]
    # A body's paragraphs would leave out its lists.
    return min(
        close,
        key=lambda each: (
            each.boxes > len(each.posts) + 1,
            each.posts[-1].box.tag == "p",
            -each.signed,
            sum([len(post.body) for post in each.posts]),
        ),
    )


def _share_a_mark(posts: list[Post], page: ThreadPage) -> bool:
    """Whether the first two posts have their nearest marks in one place, as those of one kind have."""
    places = []
    for post in posts[:2]:
        marks = [index for index in post.blocks if index in page.marks and index not in post.body]
        marks.sort(key=lambda index: min(abs(index - post.body.start), abs(index - post.body.stop)))
        places.append({page.place(index) for index in marks[:3]})
    return bool(places[0] & places[1])


def _has_as_comments(outer: _Division, inner: _Division, page: ThreadPage) -> bool:
    starts = {post.body.start for post in inner.posts}
    if outer.mass < inner.mass * _MIN_SHARE_OF_RIVAL or not _share_a_mark(outer.posts, page):
        return False
    if any(index in starts for post in outer.posts for index in post.body):
        return False
    comments = [comment for post in outer.posts for comment in comments_on(post, page)]
    return sum([comment.body.start in starts for comment in comments]) * 2 > len(starts)
