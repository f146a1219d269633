"""Recognise a thread (a forum topic, an issue, a question and its answers) and keep every post under its byline."""

import re
from collections.abc import Iterator
from itertools import accumulate, compress, islice
from operator import mul
from typing import NamedTuple

from outfetch.convert.html.blocks import Box, Byline, Layout
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.page_type import PageType
from outfetch.convert.html.extract.posts.bodies import find_posts
from outfetch.convert.html.extract.posts.bylines import add_authors, add_dates
from outfetch.convert.html.extract.posts.dates import MAX_LINE_CHARS, Dates
from outfetch.convert.html.extract.posts.keep import drop_repeats, keep_bodies, kept_blocks
from outfetch.convert.html.extract.posts.names import MARKED, MAX_NAME_CHARS, as_name, has_marked_name
from outfetch.convert.html.extract.posts.page import ThreadPage, kind
from outfetch.convert.html.extract.posts.parents import add_parents, add_stated_parents
from outfetch.convert.html.extract.posts.post import Post
from outfetch.convert.html.extract.posts.singles import (
    lone_posts,
    opening_post,
    unanswered_post,
    unsigned_post,
    with_enclosing_posts,
    with_odd_posts,
)
from outfetch.convert.html.extract.posts.states import state_blocks
from outfetch.convert.html.extract.posts.votes import add_votes, mark_accepted

_COMMENTS = re.compile(r"comment|review", re.IGNORECASE)
# Forums count replies or answers, where blogs count comments.
_REPLY_COUNT = re.compile(
    r"\d+ (?:replies|answers|antworten|réponses|respuestas|respostas|risposte|ответ(?:а|ов))"
    r"|(?:共有? ?)?\d+ ?[条條个個则則件]?の?(?:回[复覆答帖]|返信)(?:\W.{0,40})?|(?:全部)?回[复覆答帖] ?[(（]\d+[)）]",
    re.IGNORECASE,
)
# Any two boxes beside a date and a link would pass for posts, so those must be a good part of the page.
_MIN_SHARE_IF_UNMARKED = 0.2
_BLOCKS_BY_DATE = 16
_MIN_TITLE_SIZE = 25
# A count of replies may follow the link.
_MIN_TITLE_LINK_SHARE = 0.75
_BLOCKS_FOR_TITLE = 12
# Replies repeat the thread's title after "Re:", in any language.
_REPLY_PREFIX = re.compile(r"^.*[:：]\s*")
# Without a hint that the page is a thread, more text than this beside its comments is an article...
_MAX_SIZE_BESIDE_COMMENTS = 300
# ...unless what precedes them is as short as a question, and this small beside them.
_MAX_QUESTION_SIZE = 1000
_MAX_QUESTION_SHARE = 0.25


class Thread(NamedTuple):
    """The blocks to keep of a thread, and each post's byline by the index of its first block."""

    keep: list[bool]
    bylines: dict[int, Byline]
    trimmings: set[int]
    """The blocks of profiles, buttons and signatures."""


def find_thread(
    layout: Layout, measures: Measures, probabilities: list[float], keep: list[bool], page_type: PageType
) -> Thread | None:
    """`keep` is the page's content if it is no thread."""
    dates = Dates(layout.blocks, layout.boxes[-1])
    if not page_type.is_thread and not _has_bylines(dates, layout, measures, keep):
        return None
    page = ThreadPage(layout, measures, probabilities, dates.among(dates.candidates), page_type)
    for posts in _readings(page, keep, probabilities):
        if kept := kept_blocks(posts, keep, probabilities, page):
            return _thread(posts, kept, page, page_type.accepted_answer)
    return None


def _has_bylines(dates: Dates, layout: Layout, measures: Measures, keep: list[bool]) -> bool:
    """Whether dates that are marked up alike span much of the page's text, and have names by them. This is quick."""
    if len(dates.candidates) < 2:
        return False
    blocks = layout.blocks
    kept = [0, *accumulate(map(mul, keep, measures.sizes))]

    def spans_the_text(group: list[int]) -> bool:
        if len(group) < 2:
            return False
        start, end = max(group[0] - _BLOCKS_BY_DATE, 0), min(group[-1] + _BLOCKS_BY_DATE, len(blocks))
        return kept[-1] - kept[end] + kept[start] < measures.size(start, end)

    by_kind: dict[str, list[int]] = {}
    for index in dates.candidates:
        by_kind.setdefault(kind(blocks[index].box), []).append(index)
    for candidates in filter(spans_the_text, by_kind.values()):
        group = list(islice(filter(dates.at, candidates), 2))
        if len(group) == 2 and spans_the_text([*group, next(filter(dates.at, reversed(candidates)))]):
            near = blocks[max(group[1] - _BLOCKS_BY_DATE, 0) : group[1] + _BLOCKS_BY_DATE]
            if any(len(each.text) <= MAX_LINE_CHARS * 2 and has_marked_name(each) for each in near):
                return True
    return False


def _readings(page: ThreadPage, keep: list[bool], probabilities: list[float]) -> Iterator[list[Post]]:
    """The posts that the page may have, with their authors, the likeliest first."""
    for posts in find_posts(page):
        if _is_listing(posts, page) or not (page.is_hinted or _is_the_content(posts, keep, page)):
            continue
        add_authors(posts, page, must_be_marked=not page.is_hinted)
        if not _are_marked(posts, page) and (_may_be_swapped(posts, page) or not _fill_the_page(posts, page)):
            continue
        named = [post.author for post in posts if post.author]
        dated = sum([not page.dates.keys().isdisjoint(post.around) for post in posts])
        if min(dated, len(named)) * 2 > len(posts) or (page.is_hinted and (dated > 1 or _need_no_dates(posts, page))):
            yield with_odd_posts(with_enclosing_posts(posts, page), page)
    if page.is_hinted:
        posts = lone_posts(page) or unanswered_post(keep, page) or unsigned_post(probabilities, page)
        if posts and not _is_listing(posts, page):
            yield posts


def _need_no_dates(posts: list[Post], page: ThreadPage) -> bool:
    """Some forums leave the dates to a script. But a box called "name" over a few words may be any list's item."""
    authors = {post.author for post in posts if post.author}
    return len(authors) > 1 and (_are_marked(posts, page, MARKED) or _have_sentences(posts, page))


def _have_sentences(posts: list[Post], page: ThreadPage) -> bool:
    return any(page.said[index] > MAX_NAME_CHARS for post in posts for index in post.body)


def _may_be_swapped(posts: list[Post], page: ThreadPage) -> bool:
    """Whether the names follow texts that could be names themselves. With no markup, nothing tells which is which."""
    follow = [index for post in posts for index in post.signed_at if index >= post.body.stop]
    return len(follow) * 2 > len(posts) and all(
        len(post.body) == 1 and as_name(page.blocks[post.body.start].text) for post in posts
    )


def _are_marked(posts: list[Post], page: ThreadPage, least_signs: int = 1) -> bool:
    """Whether the markup says of most authors' names that they are names."""
    names = [page.name(index) for post in posts for index in post.signed_at]
    return sum([name is not None and name.signs >= least_signs for name in names]) * 2 > len(posts)


def _fill_the_page(posts: list[Post], page: ThreadPage) -> bool:
    """Whether the posts are a good part of the page. A long opening post does not count against its replies."""
    whole, first = page.mass(0, len(page.blocks)), posts[0].blocks.start
    title_at = first if page.title_at is None else min(page.title_at, first)
    are_replies = page.is_hinted and all(post.author for post in posts) and _have_sentences(posts, page)
    if are_replies and page.dates_in(title_at, first):
        whole -= page.mass(title_at, first)
    return sum([page.mass(post.body.start, post.body.stop) for post in posts]) >= whole * _MIN_SHARE_IF_UNMARKED


def _is_listing(posts: list[Post], page: ThreadPage) -> bool:
    """Teasers have a date and a text too, but each is a link, or has a title of its own: a link or a heading."""
    measures = page.measures
    titles = set()
    for post in posts:
        titled = (
            _REPLY_PREFIX.sub("", measures.texts[index])
            for index in range(post.blocks.start, post.body.start + 1)[:_BLOCKS_FOR_TITLE]
            if measures.sizes[index] >= _MIN_TITLE_SIZE
            and (measures.link_shares[index] > _MIN_TITLE_LINK_SHARE or measures.levels[index] < 5)
            and index not in page.marks
        )
        titles.add(next(titled, None))
    linked = sum([post.box.link is not None for post in posts])
    return len(titles - {None}) * 3 > max(len(posts) * 2, 3) or linked * 2 > len(posts)


def _is_the_content(posts: list[Post], keep: list[bool], page: ThreadPage) -> bool:
    """Whether the posts are what the page is for, and not the comments on an article or a product."""
    sizes = page.measures.sizes
    in_posts = {index for post in posts for index in post.blocks}
    rest = sum(sizes[index] for index in compress(range(len(keep)), keep) if index not in in_posts)
    bodies = sum(sizes[index] for post in posts for index in post.body)
    first = posts[0].blocks.start
    opening = sum(compress(sizes[:first], keep))
    if opening < _MAX_QUESTION_SIZE and any(
        map(_REPLY_COUNT.fullmatch, page.measures.texts[:first][-_BLOCKS_BY_DATE:])
    ):
        return True
    if rest >= _MAX_SIZE_BESIDE_COMMENTS and any(_COMMENTS.search(box.names) for box in posts[-1].boxes_around()):
        return rest < bodies and opening < min(_MAX_QUESTION_SIZE, bodies * _MAX_QUESTION_SHARE)
    return rest < bodies


def _thread(posts: list[Post], keep: list[bool], page: ThreadPage, accepted_text: str) -> Thread:
    add_dates(posts, page)
    add_votes(posts, page)
    add_parents(posts, page)
    opening = opening_post(posts, keep, page)
    if opening and _is_header_of(opening, posts[0], page):
        posts[0].author, posts[0].date = opening.author, opening.date
        posts[0].signed_at |= opening.signed_at
        opening = None
    mark_accepted(posts if opening or _is_answer(posts[0]) else posts[1:], page, accepted_text)
    if opening:
        keep_bodies(opening, keep)
        posts = [opening, *posts]
    comments = _signed_comments(posts, page)
    for post in (*posts, *comments):
        for index in post.signed_at:
            keep[index] = index == page.title_at
        for box in post.boxes_around():
            _flatten(box)
    drop_repeats(keep, page)
    bylines = {_first_kept(post, keep, page): Byline(post.byline(), is_comment=False) for post in posts}
    bylines |= {comment.body.start: Byline(comment.byline(), is_comment=True) for comment in comments}
    for index in state_blocks(posts, page):
        keep[index] = True
    return Thread(keep, bylines, {index for post in (*posts, *comments) for index in post.around})


def _is_header_of(opening: Post, first: Post, page: ThreadPage) -> bool:
    """Whether a byline with no text stands right over a text with no byline."""
    is_bare = not (first.author or first.date or page.marks_in(first.blocks.start, first.body.start))
    return is_bare and not opening.body and max(opening.signed_at) + 1 == first.body.start


def _is_answer(post: Post) -> bool:
    return any("answer" in f"{box.names} {box.element.attr('itemprop')}".lower() for box in post.own_boxes())


def _signed_comments(posts: list[Post], page: ThreadPage) -> list[Post]:
    """The comments that need a byline, with their fields. One that ends with its author's name is left as it is."""
    comments = []
    for post in posts:
        for comment in post.comments:
            if comment.around:
                comment.parent = post if post.author else None
                comments.append(comment)
    add_authors(comments, page)
    add_dates(comments, page)
    add_votes(comments, page)
    add_stated_parents(comments, page, {post.author for post in (*posts, *comments) if post.author})
    return comments


def _first_kept(post: Post, keep: list[bool], page: ThreadPage) -> int:
    """Where the byline goes: over all that is kept of the post, but under the thread's title."""
    start = post.blocks.start
    if page.title_at is not None and start <= page.title_at < post.body.start:
        start = page.title_at + 1
    return next((index for index in range(start, post.body.start) if keep[index]), post.body.start)


def _flatten(box: Box) -> None:
    """A reply names its parent instead of being indented, so a list or a quotation around it becomes a plain box."""
    if box.tag in ("li", "ul", "ol", "blockquote"):
        box.tag = "div"
