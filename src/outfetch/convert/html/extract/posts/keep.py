"""Choose which blocks of a thread to keep: its title, and all that each poster wrote."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import compress

from outfetch.convert.html import site_markup
from outfetch.convert.html.extract.block_stats import NO_HEADING
from outfetch.convert.html.extract.posts.page import ThreadPage, blocks_of
from outfetch.convert.html.extract.posts.patterns import name_test, word_starts
from outfetch.convert.html.extract.posts.post import Post

_is_attachment = name_test(f"attachment|{site_markup.POST_ATTACHMENTS.pattern}")
_is_surrounding = name_test(word_starts("modal|dialog|popup|sidebar|complementary|cookie", not_after="(?:has-|ith-)"))
_FILE_NAME = re.compile(r"[\w./-]+\.[a-z]\w{0,7}")
_NUMBER = re.compile(r"\d+")
# A line with a number in every so many bytes is a member's statistics.
_MIN_SIZE_PER_NUMBER = 15
_MIN_REMARK_SIZE = 60
_MAX_QUOTE_SIZE = 200
_MIN_TITLE_CHARS = 16
# The page is not a thread if its posts hold less than this share of the text that the model scores above `_SURE`.
_SURE = 0.7
_MIN_SHARE_OF_SURE_TEXT = 0.8


def kept_blocks(
    posts: list[Post], voted: list[bool], probabilities: list[float], page: ThreadPage
) -> list[bool] | None:
    """None if that would lose much of the page's text, so that these are not its posts."""
    first, end = posts[0].blocks.start, posts[-1].blocks.stop
    prose = page.measures.prose
    keep = voted[:first] + [is_kept and size > 0 for is_kept, size in zip(voted[first:], prose[first:], strict=True)]
    attachments = blocks_of(page.named(_is_attachment))
    for post in posts:
        _keep_post(post, keep, attachments, page)
    for index in page.written.intersection(range(page.title_at or first, end)):
        keep[index] = True
    if page.title_at is not None and page.title_at < end:
        _keep_opening(page.title_at, first, keep, page)
    surroundings = _surroundings(posts, page)
    for index in surroundings:
        keep[index] = False

    # Named authors on a page that suggests a thread are not outweighed by short lines, as a shop's reviews are.
    sizes = map(min, page.said, prose) if page.is_hinted and all(post.author for post in posts) else page.said
    sure = [size * (probabilities[index] > _SURE and index not in surroundings) for index, size in enumerate(sizes)]
    # Text after the last post would read as a part of it, so it stays only if the page would lose much without it.
    choices = (keep[:end] + [False] * (len(keep) - end), keep)
    return next((each for each in choices if sum(compress(sure, each)) >= sum(sure) * _MIN_SHARE_OF_SURE_TEXT), None)


def keep_bodies(post: Post, keep: list[bool]) -> None:
    """Keep the text of a post and of its comments."""
    for each in (post, *post.comments):
        keep[each.body.start : each.body.stop] = [True] * len(each.body)
    for comment in post.comments:
        for index in comment.blocks:
            keep[index] = index in comment.body


def _keep_post(post: Post, keep: list[bool], attachments: set[int], page: ThreadPage) -> None:
    measures = page.measures
    for index in post.around:
        size, follows = measures.sizes[index], index > post.body.start
        is_text = keep[index] or (follows and size >= _MIN_REMARK_SIZE and measures.link_shares[index] < 0.5)
        is_own = is_text and page.said[index] > 0
        is_own = is_own and len(_NUMBER.findall(measures.texts[index])) * _MIN_SIZE_PER_NUMBER < size
        keep[index] = is_own or (index in attachments if follows else _is_other_question(index, page))
        # A comment in a code review stands under the lines that it is about, and their file's name.
        if not follows and page.blocks[index].box.tag == "pre":
            keep[index] = True
            for before in range(max(index - 3, post.blocks.start), index):
                keep[before] |= bool(_FILE_NAME.fullmatch(measures.texts[before]))
    keep_bodies(post, keep)


def _is_other_question(index: int, page: ThreadPage) -> bool:
    """Some sites mix in answers to related questions. Without its own question, one would answer the page's."""
    block = page.blocks[index]
    if block.text[-1] not in "?？" or page.title_at is None:
        return False
    return "question" in block.box.names.lower() and page.blocks[page.title_at].text not in block.text


def _keep_opening(title_at: int, first: int, keep: list[bool], page: ThreadPage) -> None:
    """The opening post may be marked up unlike the replies. Linked headings after its text are other threads."""
    measures = page.measures
    keep[title_at] = True
    text = [index for index in range(title_at, first) if measures.prose[index]]
    for index in text:
        keep[index] = True
    for index in range(text[-1] + 1, first) if text else ():
        keep[index] &= measures.link_shares[index] < 0.8 or measures.levels[index] == NO_HEADING


def _surroundings(posts: list[Post], page: ThreadPage) -> set[int]:
    """What stands before the title, or in a side bar or a dialog. It outweighs a short thread, and is no part of it."""
    title_at = page.title_at or 0
    starts = sorted([title_at, *(post.body.start for post in posts)])
    found = blocks_of(
        box for box in page.named(_is_surrounding) if bisect_left(starts, box.start) == bisect_left(starts, box.end)
    )
    if page.title_is_sure and title_at < posts[0].body.start:
        found.update(range(title_at))
        found.update(_menus_under_title(title_at, posts[0].blocks.start, page))
    # The form for a reply has its rules in full sentences.
    found |= blocks_of(box for box in page.layout.boxes if box.tag == "form" and box.start >= posts[-1].blocks.stop)
    return found.difference(*(post.body for post in posts))


def _menus_under_title(title_at: int, first: int, page: ThreadPage) -> range:
    """A forum that is set in a page of some site has its menus under that page's title, and then the title again."""
    title, last = page.measures.texts[title_at], page.measures.texts[first - 1]
    between = range(title_at + 1, first)
    is_again = len(last) >= _MIN_TITLE_CHARS and title.startswith(last)
    return between if is_again and not page.dates_in(title_at, first) and page.written.isdisjoint(between) else range(0)


def drop_repeats(keep: list[bool], page: ThreadPage) -> None:
    """Drop the buttons in quotations, and the most of a long one that only repeats an earlier post."""
    controls = [index for index, text in enumerate(page.measures.texts) if text in site_markup.QUOTE_CONTROLS.rows]
    for index in (*controls, *_requoted(keep, page)):
        keep[index] = False


def _requoted(keep: list[bool], page: ThreadPage) -> Iterator[int]:
    """The blocks of long quotations that only repeat an earlier post. The first stays, to show what is answered."""
    measures = page.measures
    first_at: dict[str, int] = {}
    for index in compress(range(len(keep)), keep):
        first_at.setdefault(measures.texts[index], index)
    covered = len(keep)
    for box in reversed(page.layout.boxes):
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
