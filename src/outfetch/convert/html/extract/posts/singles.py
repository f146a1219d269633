"""Find the posts that have no like: an opening post or a reply that is marked up differently, or the only one."""

import re

from outfetch.convert.html.blocks import Box
from outfetch.convert.html.extract.posts.bodies import set_apart_comments
from outfetch.convert.html.extract.posts.bylines import add_authors, add_dates
from outfetch.convert.html.extract.posts.names import MARKED, MAX_NAME_CHARS, has_marked_name
from outfetch.convert.html.extract.posts.page import ThreadPage, is_body, kind
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.posts.post import Post
from outfetch.convert.html.extract.posts.votes import add_votes

_is_user_name = name_test("(?:user|author|nick)[-_]?name")
_VOTES_OR_COMMENTS = re.compile(r"vote|comments", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"# ?1(?!\d)|^1 ?[#楼樓]|^[楼樓]主$")
_BLOCKS_BEFORE_TITLE = 6
_MAX_BLOCKS_AROUND = 60
_MAX_BOXES_BESIDE = 4
_MAX_HEADER_BLOCKS = 5
_MAX_BLOCKS_IN_GAP = 1
_LIKELY = 0.5


def opening_post(replies: list[Post], kept: list[bool], page: ThreadPage) -> Post | None:
    """The post between the title and the first of `replies`, if a name there is plainly its author's."""
    title_at, end = page.title_at, replies[0].blocks.start if replies else len(kept) - kept[::-1].index(True)
    if title_at is None or title_at >= end:
        return None
    named = _named_bodies(title_at + 1, end, page)
    text = [
        index for index in range(title_at + 1, end) if kept[index] and page.said[index] and page.measures.prose[index]
    ]
    if named:
        box = max(named, key=lambda each: page.mass(each.start, each.end))
        body = range(box.start, box.end)
    elif text:
        box = _box_around(text[0], text[-1], page)
        is_apart = box.start > title_at and box.end <= end and not page.marks_in(box.start, box.end)
        body = range(box.start, box.end) if is_apart else range(text[0], text[-1] + 1)
    else:  # It is a link, a picture or a line.
        box, body = page.blocks[title_at].box, range(title_at + 1, title_at + 1)
    post = Post(box, body, range(_start_of_header(title_at, page), end))
    set_apart_comments(post, page)
    add_authors([post], page, must_be_marked=True)
    if not (post.author and _is_only_name(post, page)) and not _sign_like(replies, post, page):
        return None
    if _holds_other_posts(post, kept, page):
        return None
    add_dates([post], page)
    add_votes([post], page)
    # "Started by ana" over ana's post is no post of its own.
    is_summary = bool(replies) and post.author == replies[0].author and post.date in (None, replies[0].date)
    if not named and not post.votes and (is_summary or not post.date):
        return None
    return post


def _sign_like(replies: list[Post], post: Post, page: ThreadPage) -> bool:
    """Give the post the one name that stands by its date as the replies' do: in their place, or in the date's line."""
    places = {page.place(at) for each in replies for at in each.signed_at if page.blocks[at].text == each.author}
    header = [at for at in post.around if at < post.body.start]
    if not post.author:
        found = [at for at in header if at + 1 in page.dates and page.place(at) in places]
    elif replies and all(len(each.signed_at) == 1 and each.author and each.date for each in replies):
        found = [at for at in header if at in page.dates and has_marked_name(page.blocks[at])]
    else:
        return False
    if len(found) != 1 or not (name := page.name(found[0])):
        return False
    post.author, post.signed_at = name.text, set(found)
    return True


def _holds_other_posts(post: Post, kept: list[bool], page: ThreadPage) -> bool:
    """Whether text that would stand under the post's name follows a line with another name and a date."""
    others = set(post.body).union(post.around).intersection(page.marks, page.dates)
    return any(
        post.body.start < at < post.blocks.stop - 1
        and kept[at + 1]
        and page.said[at + 1]
        and (name := page.name(at))
        and name.signs >= MARKED
        and name.text != post.author
        for at in others
    )


def unanswered_post(kept: list[bool], page: ThreadPage) -> list[Post]:
    """An opening post with votes and no reply. Any date after its text might be another post's, so there is none."""
    post = opening_post([], kept, page) if any(kept) else None
    return [post] if post and post.votes and not page.dates_in(post.body.stop, post.blocks.stop) and post.body else []


def unsigned_post(probabilities: list[float], page: ThreadPage) -> list[Post]:
    """The only post, where no name is marked: a title, a date, and a box that holds all the text that follows."""
    start, end = (page.title_at or 0) + 1, len(page.blocks)
    date = next((index for index in page.dates if start <= index < start + _MAX_HEADER_BLOCKS), None)
    if not page.title_is_sure or date is None or page.dates_in(start, end) != 1:
        return []
    text = [index for index in range(start, end) if probabilities[index] > _LIKELY and page.said[index]]
    # On a very small page the model takes the buttons for text too.
    text = [index for index in text if page.said[index] > MAX_NAME_CHARS] or text
    if not text:
        return []
    box = _box_around(text[0], text[-1], page)
    if not date < box.start <= date + _MAX_HEADER_BLOCKS or any(page.measures.prose[box.end :]):
        return []
    post = Post(box, range(box.start, box.end), range(start, box.end))
    set_apart_comments(post, page)
    return [post]


def _named_bodies(start: int, end: int, page: ThreadPage) -> list[Box]:
    """The innermost boxes in these blocks that say that they are a post's text."""
    bodies: list[Box] = []
    for box in [box for box in page.layout.boxes if box.end <= end and box.start >= start]:
        is_named = is_body(box.names) or box.element.attr("itemprop") in ("text", "articleBody")
        if is_named and not (bodies and bodies[-1].start >= box.start) and not page.dates_in(box.start, box.end):
            bodies.append(box)
    return bodies


def _start_of_header(title_at: int, page: ThreadPage) -> int:
    box = page.blocks[title_at].box
    while box.parent and title_at - box.parent.start <= _BLOCKS_BEFORE_TITLE and box.parent.parent:
        box = box.parent
    return min(box.start, title_at)


def _box_around(first: int, last: int, page: ThreadPage) -> Box:
    box = page.blocks[first].box
    while box.parent and (box.end <= last or box.tag in ("p", "li", "ul", "ol", "pre", "blockquote")):
        box = box.parent
    return box


def _is_only_name(post: Post, page: ThreadPage) -> bool:
    """With no other post to compare, a name is sure if it is the only one, or the first that stands by a date."""
    names = {index: name.text for index in post.around if (name := page.name(index)) and name.signs >= MARKED}
    # A name with no link may be all that a box holds, which is named for it.
    names = names or {
        index: page.blocks[index].text for index in post.around if _is_user_name(page.blocks[index].box.names)
    }
    by_date = [index for index in names if page.dates_in(max(index - 1, 0), min(index + 3, len(page.blocks)))]
    # The author of a linked article may stand just over "Posted by ana" and its date.
    nearest = [index for index in by_date if index in page.dates and index - by_date[0] <= 2] or by_date
    return set(names.values()) == {post.author} or (bool(nearest) and names[nearest[0]] == post.author)


def lone_posts(page: ThreadPage) -> list[Post]:
    """The posts of a thread that has one, or one of each design."""
    return _signed(_named_bodies(0, len(page.blocks), page), page) or _signed(_first_text(page), page)


def _first_text(page: ThreadPage) -> list[Box]:
    """The largest box with no mark around the page's heaviest text, if a post's number stands before it."""
    start = page.title_at or 0
    index = max(range(start, len(page.blocks)), key=lambda at: page.mass(at, at + 1))
    box = page.blocks[index].box
    while box.parent and not page.marks_in(box.parent.start, box.parent.end):
        box = box.parent
    before = page.measures.texts[max(box.start - _MAX_BLOCKS_AROUND // 2, start) : box.start]
    return [box] if any(map(_FIRST_NUMBER.search, before)) and not page.marks_in(box.start, box.end) else []


def _signed(bodies: list[Box], page: ThreadPage) -> list[Post]:
    """Each of the bodies that has a name and a date, as a post in the smallest box that holds those."""
    texts: list[tuple[Box, range]] = []
    for body in bodies:
        gap = range(texts[-1][1].stop if texts else 0, body.start)
        if texts and len(gap) <= _MAX_BLOCKS_IN_GAP and not any(has_marked_name(page.blocks[at]) for at in gap):
            texts[-1] = texts[-1][0], range(texts[-1][1].start, body.end)  # It is a postscript.
        else:
            texts.append((body, range(body.start, body.end)))
    posts: list[Post] = []
    for (body, text), following in zip(texts, [*(box.start for box, _ in texts[1:]), len(page.blocks)], strict=False):
        start = posts[-1].blocks.stop if posts else 0
        box = body
        while (
            box.parent and box.parent.start >= start and box.parent.end <= following and not _is_whole(box, body, page)
        ):
            box = box.parent
        post = Post(body, text, range(box.start, max(box.end, text.stop)))
        if body.start >= start and page.dates_in(box.start, box.end):
            set_apart_comments(post, page)
            add_authors([post], page, must_be_marked=True)
            if post.author and len(post.around) <= _MAX_BLOCKS_AROUND and _is_only_name(post, page):
                posts.append(post)
    return posts


def _is_whole(box: Box, body: Box, page: ThreadPage) -> bool:
    """Whether the box has a name and a date, and no votes or comments stand just outside it."""
    marks = [index for index in range(box.start, box.end) if index in page.marks and not body.start <= index < body.end]
    if not page.dates_in(box.start, box.end) or not any((name := page.name(at)) and name.signs > 0 for at in marks):
        return False
    beside = [each for each in page.children[box.parent] if each is not box][:_MAX_BOXES_BESIDE]
    return not any(_VOTES_OR_COMMENTS.search(each.names) for each in beside)


def with_enclosing_posts(posts: list[Post], page: ThreadPage) -> list[Post]:
    """Where replies were taken for the posts, the first under each post reaches back over it. This parts the two."""
    found = []
    for post in posts:
        signed_at = min([*post.signed_at, post.body.start])
        box = _box_around(signed_at, post.body.start, page)
        before = range(max(post.blocks.start, 0 if page.title_at is None else page.title_at + 1), box.start)
        text = [index for index in before if page.said[index] and page.measures.prose[index]]
        if text and page.dates_in(before.start, before.stop):
            outer = Post(page.blocks[text[0]].box, range(text[0], text[-1] + 1), before)
            set_apart_comments(outer, page)
            add_authors([outer], page, must_be_marked=True)
            if outer.author not in (None, post.author) and _is_only_name(outer, page):
                found.append(outer)
                post.blocks = range(box.start, post.blocks.stop)
                set_apart_comments(post, page)
        found.append(post)
    return found


def with_odd_posts(posts: list[Post], page: ThreadPage) -> list[Post]:
    """Add each sibling of the posts that has a name, a date and a text, though not in a body like theirs."""
    taken = {index for post in posts for index in post.blocks}
    outer = [boxes[-1] for post in posts if (boxes := list(post.own_boxes()))]
    kinds = {kind(box) for box in outer}
    found = list(posts)
    for box in (box for parent in dict.fromkeys([box.parent for box in outer]) for box in page.children[parent]):
        blocks = range(box.start, box.end)
        if box.start < posts[0].body.stop or not page.dates_in(box.start, box.end) or not taken.isdisjoint(blocks):
            continue
        text = [index for index in blocks if page.said[index]]
        is_between = box.end <= posts[-1].blocks.start
        if any(page.measures.prose[index] for index in text) and (is_between or kind(box) in kinds):
            post = Post(page.blocks[text[0]].box, range(text[0], text[-1] + 1), blocks)
            set_apart_comments(post, page)
            add_authors([post], page, must_be_marked=True)
            if post.author and _is_only_name(post, page):
                found.append(post)
                taken.update(blocks)
    return sorted(found, key=lambda post: post.body.start)
