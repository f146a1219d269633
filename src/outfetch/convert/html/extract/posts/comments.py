"""Find the comments on a post, which stand inside it, after its body, and are marked up unlike the posts."""

import re
from itertools import pairwise

from outfetch.convert.html.blocks import Box
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.posts.names import MARKED, MAX_NAME_CHARS
from outfetch.convert.html.extract.posts.page import ThreadPage
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.posts.post import Post

_is_comments = name_test(r"comment|repl(?:y|ies)|respons|remark|follow-?up|cmt|lzl")
_OPENS_WITH_NAME = re.compile(r"[^:：]{0,80}[^:：\d][:：] ?\S")
_TEXT = re.compile(r"[-_](?:copy|content|text)\b|^content ", re.IGNORECASE)


def comments_on(post: Post, page: ThreadPage) -> list[Post]:
    """Each is the largest box around one commenter's name that holds no other, and has some text of its own."""
    after = range(post.body.stop, post.blocks.stop)
    lines = {index for index in after if _is_signed_line(index, post, page)}
    names = [index for index in after if index in lines or _names_commenter(index, post, page)]
    # A comment may give its name twice, or that of the one whom it answers.
    firsts = names[:1] + [
        index
        for before, index in pairwise(names)
        if before in lines or index in lines or any(page.said[before:index]) or page.place(before) == page.place(index)
    ]
    comments = []
    limits = [after.start - 1, *firsts, after.stop]
    for before, index, following in zip(limits, limits[1:], limits[2:], strict=False):
        own = _extent(index, before, following, page)
        if index in lines:
            comments.append(Post(page.blocks[index].box, range(index, index + 1), range(own.start, index + 1)))
            continue
        if len(own) == 1:  # Its text is in the box after its name.
            own = range(index, following)
        text = [each for each in own if each != index and _is_text(each, page)]
        # Its text may share a line with its date.
        if text := text or [each for each in own[-1:] if each != index and _words_before_date(each, page)]:
            body = range(text[0], text[-1] + 1)
            comments.append(Post(page.blocks[text[0]].box, body, own, [each for each in own if each not in body]))
    return comments


def _extent(index: int, before: int, following: int, page: ThreadPage) -> range:
    """The blocks of the largest box around the name at `index` that lies between the names before and after it."""
    own, box = range(index, index + 1), page.blocks[index].box
    while box.parent and box.start > before and box.end <= following:
        # Once it has its date and its text, more text belongs to something else, such as the form for a new one.
        # A date before it is the post's.
        has_more = 0 < page.mass(own.start, own.stop) < page.mass(box.start, box.end)
        if page.dates_in(own.start, own.stop) and (has_more or page.dates_in(box.start, own.start)):
            break
        own, box = range(box.start, box.end), box.parent
    return own


def _is_text(index: int, page: ThreadPage) -> bool:
    """A comment may be only a link, or the same few words as another."""
    if page.said[index] or index in page.marks:
        return bool(page.said[index])
    block = page.blocks[index]
    first = block.nodes[0] if block.nodes else None
    names = f"{block.box.names} {first.attr('class') if type(first) is Element else ''}"
    return block.box.tag == "p" or "://" in block.text or bool(_TEXT.search(names) and not block.text.isdecimal())


def _words_before_date(index: int, page: ThreadPage) -> bool:
    """Whether the block has text of its own, and then an element with a date."""
    nodes = page.blocks[index].nodes
    return index in page.dates and len(nodes) > 1 and page.dates[index].start > len(nodes[0].text.strip()) > 0


def _is_signed_line(index: int, post: Post, page: ThreadPage) -> bool:
    """Whether the block is a whole comment, which ends with its author's name or opens with it and a colon."""
    if index in page.signed_lines:
        return True
    block = page.blocks[index]
    if not block.link_chars or not _OPENS_WITH_NAME.match(block.text) or not _is_among_comments(block.box, post):
        return False
    name = page.name(index)
    return name is not None and name.signs >= MARKED and block.text.startswith(name.text)


def _names_commenter(index: int, post: Post, page: ThreadPage) -> bool:
    block = page.blocks[index]
    signs_off = block.text[0] in "–—" and len(block.text) <= MAX_NAME_CHARS
    if not (signs_off or index in page.marks) or not _is_among_comments(block.box, post):
        return False
    name = page.name(index)
    return signs_off or (name is not None and name.signs > 0)


def _is_among_comments(innermost: Box, post: Post) -> bool:
    box: Box | None = innermost
    while box and box.start >= post.body.stop:
        if _is_comments(box.names) or box.element.attr("itemprop") == "comment":
            return True
        box = box.parent
    return False
