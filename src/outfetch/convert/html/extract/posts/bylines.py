"""Give each post its author and date.

A field has one place in the markup, which all posts share. The place is chosen once for the thread, so a name that
stands elsewhere in one post, such as an editor's or an admirer's, is not taken for its author's.
"""

import re
from collections import Counter
from collections.abc import Iterator

from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.posts.dates import (
    MAX_LINE_CHARS,
    calendar_dates,
    find_date,
    has_edit_label,
    tells_time,
)
from outfetch.convert.html.extract.posts.names import MARKED, MAX_NAME_CHARS, Name, as_name, elements_in, profile_links
from outfetch.convert.html.extract.posts.page import ThreadPage
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.posts.post import Post

# A line that names someone else: the one who is answered, or those who liked the post.
_OF_OTHERS = re.compile(r"^\W*(?:in )?(?:reply|replying|response) to|\b(?:likes?|liked) this|^thanked by|gefällt", re.I)
_is_box_of_others = name_test(r"reply-?_?to|reaction|like|thank|voter|vote-info|lastedit|edited|editor")
_AUTHOR_ATTRIBUTES = ("data-author", "author", "data-author-username", "data-username")
_MAX_BLOCKS = 40
_LABEL_CHARS = 10
_MAX_CARD_BLOCKS = 8
# In a post with no more around its body than this, plain words may be the name.
_FEW_BLOCKS = 4


def add_authors(posts: list[Post], page: ThreadPage, *, must_be_marked: bool = False) -> None:
    """With `must_be_marked`, only a link to a profile or an element that is named for an author counts."""
    found = [dict(_names(post, page)) for post in posts]
    place = _author_place(posts, found, page, must_be_marked)
    position = _position(place, found, page)
    for post, names in zip(posts, found, strict=True):
        marked = {name.text: index for index, name in reversed(names.items()) if name.signs >= MARKED}
        in_place = next((index for index in post.around if page.place(index) == place and index in names), None)
        if (declared := _declared(post)) and declared in marked:
            index, author = marked[declared], declared
        elif in_place is not None and (position is None or names[in_place].signs >= MARKED):
            index, author = in_place, names[in_place].text
        elif position is not None and (unlinked := _unlinked(post, place, position, page)):
            index, author = unlinked
        elif len(marked) == 1:  # A post that is marked up unlike the others.
            ((author, index),) = marked.items()
        else:
            continue
        post.author = author
        post.signed_at.add(index)


def _names(post: Post, page: ThreadPage) -> Iterator[tuple[int, Name]]:
    for index in _near_body(post):
        block = page.blocks[index]
        if len(block.text) > MAX_LINE_CHARS * (2 if block.link_chars else 1) or index in page.signatures:
            continue
        may_be_plain = len(post.around) <= _FEW_BLOCKS or index in page.dates or index + 1 in page.dates
        name = page.name(index)
        if name and (may_be_plain or name.signs >= 0) and not _is_of_others(index, post, page):
            yield index, name


def _near_body(post: Post) -> list[int]:
    before = sum([index < post.body.start for index in post.around])
    return post.around[max(before - _MAX_BLOCKS, 0) : before + _MAX_BLOCKS]


def _is_of_others(index: int, post: Post, page: ThreadPage) -> bool:
    """Whether the block names an editor, an admirer or the one who is answered."""
    block = page.blocks[index]
    if _OF_OTHERS.search(block.text):
        return True
    box, name = block.box, page.name(index)
    while box.parent and box.end - box.start <= _MAX_CARD_BLOCKS and not box.start <= post.body.start < box.end:
        if page.dates_in(box.start, box.end):
            return False
        # "ana edited an hour ago" is her post's byline, unless the post has another card like it.
        end = index if name and block.text.startswith(name.text) else index + 1
        if _is_box_of_others(box.names) or _tells_of_edit(box.start, end, page):
            return True
        if _tells_of_edit(end, box.end, page) and any(
            page.place(other) == page.place(index) and other in page.marks and not box.start <= other < box.end
            for other in _near_body(post)
        ):
            return True
        box = box.parent
    return False


def _tells_of_edit(start: int, end: int, page: ThreadPage) -> bool:
    return any(
        len(block.text) <= MAX_LINE_CHARS * 2
        and has_edit_label(block.text)
        and (find_date(block.text) or any(element.tag == "time" for element in elements_in(block)))
        for block in page.blocks[start:end]
    )


def _author_place(
    posts: list[Post], found: list[dict[int, Name]], page: ThreadPage, must_be_marked: bool
) -> str | None:
    """The place that has the most signs of a name, in the most posts. The first of several."""
    by_place: dict[str, list[Name]] = {}
    for each in found:
        firsts: dict[str, Name] = {}
        for index, name in each.items():
            firsts.setdefault(page.place(index), name)
        for place, name in firsts.items():
            by_place.setdefault(place, []).append(name)
    scores: dict[str, float] = {}
    for place, names in by_place.items():
        is_marked = sum([name.signs > 0 for name in names]) * 2 > len(names)
        # "Show only this author" stands in every post.
        is_label = len(posts) > 1 and len({name.text[:_LABEL_CHARS] for name in names}) == 1
        if len(names) * 2 > len(posts) and (is_marked or not (must_be_marked or is_label)):
            scores[place] = sum([min(name.signs, MARKED + 1) + 2 - 1.5 * is_label for name in names])
    return max(scores, key=scores.__getitem__, default=None)


def _position(place: str | None, found: list[dict[int, Name]], page: ThreadPage) -> int | None:
    """Which of a line's pieces of text is the name, where the markup of most posts tells."""
    positions: Counter[int | None] = Counter()
    for names in found:
        for index, name in names.items():
            if name.signs >= MARKED and page.place(index) == place:
                pieces = _pieces(index, page)
                positions[next((at for at, piece in enumerate(pieces) if name.text in piece), None)] += 1
    return positions.most_common(1)[0][0] if positions and positions.total() * 2 >= len(found) else None


def _unlinked(post: Post, place: str | None, position: int, page: ThreadPage) -> tuple[int, str] | None:
    """A guest or a deleted account has no profile, but its name stands where the others' do."""
    for index in _near_body(post):
        if page.place(index) == place and not _is_of_others(index, post, page):
            links = [text for link in profile_links(page.blocks[index]) if (text := " ".join(link.text.split()))]
            # A name that is a number or a picture is known by its link.
            name = (
                links[0][:MAX_NAME_CHARS] if links else as_name("".join(_pieces(index, page)[position : position + 1]))
            )
            return (index, name) if name else None
    return None


def _pieces(index: int, page: ThreadPage) -> list[str]:
    nodes = page.blocks[index].nodes
    texts = [text for node in nodes for text in (node.stripped_strings if type(node) is Element else [node.text])]
    return [text for text in texts if any(map(str.isalpha, text))]


def _declared(post: Post) -> str | None:
    values = (box.element.attr(name) for box in post.own_boxes() for name in _AUTHOR_ATTRIBUTES)
    return next(filter(None, values), None)


def add_dates(posts: list[Post], page: ThreadPage) -> None:
    found = [[index for index in _near_body(post) if index in page.dates and index in page.marks] for post in posts]
    by_place: dict[str, list[int]] = {}
    for indexes in found:
        for place, index in {page.place(index): index for index in indexes}.items():
            by_place.setdefault(place, []).append(index)
    scores = {place: _date_score(indexes, page) for place, indexes in by_place.items()}
    best = max(scores, key=scores.__getitem__, default=None)
    dated = {}
    for post, indexes in zip(posts, found, strict=True):
        # A place that other posts have beside their date holds some other date.
        usable = [index for index in indexes if page.place(index) == best or len(by_place[page.place(index)]) == 1]
        usable = usable or [index for index in indexes if index in post.signed_at or tells_time(page.blocks[index])]
        if usable:
            dated[post] = max(usable, key=lambda index: scores[page.place(index)])
    dates = calendar_dates([(page.dates[index], page.blocks[index]) for index in dated.values()])
    for (post, index), date in zip(dated.items(), dates, strict=True):
        post.date = date
        post.signed_at.add(index)


def _date_score(indexes: list[int], page: ThreadPage) -> float:
    """The day on which an author joined has no time of day, stands in a list of facts, and is not a link."""
    block = page.blocks[indexes[0]]
    return len(indexes) * (1 + tells_time(block) - 0.5 * (block.box.tag == "dd") + 0.2 * bool(block.link_chars))
