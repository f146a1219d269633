"""Find the post that each reply answers: by what it says, by how it is nested, or by how far it is indented."""

import re
from collections.abc import Iterator

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Box
from outfetch.convert.html.extract.posts.page import ThreadPage, kind
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.posts.post import Post

_REPLY_TO = re.compile(
    r"(?:\b(?:reply|replying|replied|response) to|antwort (?:an|auf)|en réponse à|en respuesta a"
    r"|в ответ|回[复覆]|返信先)[ :：]*@?",
    re.IGNORECASE,
)
_may_say_reply_to = name_test(" to|antwort|réponse|respuesta|ответ|回|返信先")
_is_reply_to = name_test(r"reply-?_?to")
_REPLIES = re.compile(r"repl|child|indent|nest|sub", re.IGNORECASE)
_DEPTH_ATTRIBUTES = ("aria-level", "data-depth", "data-level", "data-indent", "depth", "indent")
_DEPTH_CLASS = re.compile(r"(?:depth|indent|comment[-_]level|reply[-_]level|thread[-_]level)[-_]?(\d{1,3})\b")
_INDENT = re.compile(r"(?:margin|padding)-(?:left|inline-start): ?(\d{1,4})")
_SPACERS = f"[indent],{site_markup.REPLY_INDENTS.selector}"
_MAX_NAME_CHARS = 40


def add_parents(posts: list[Post], page: ThreadPage) -> None:
    """A post that answers the thread as a whole has no parent."""
    _add_by_nesting(posts)
    if not any(post.parent for post in posts):
        _add_by_depth(posts, page)
    add_stated_parents(posts, page, {post.author for post in posts if post.author})


def add_stated_parents(posts: list[Post], page: ThreadPage, authors: set[str]) -> None:
    for post in posts:
        for index in post.around:
            text = page.blocks[index].text
            found = _REPLY_TO.search(text[:200]) if _may_say_reply_to(text[:200]) else None
            if found or (_is_reply_to(page.blocks[index].box.names) and text != post.author):
                rest = text[found.end() if found else 0 :]
                ends = range(min(len(rest), _MAX_NAME_CHARS), 0, -1)
                names = (rest[:end] for end in ends if not rest[end : end + 1].isalnum())
                name = next((name for name in names if name in authors), None)
                # "Reply to ana" is also the button under ana's own post.
                if name and name != post.author:
                    post.replies_to = name
                    post.signed_at.add(index)


def _add_by_nesting(posts: list[Post]) -> None:
    paths = {post: [*post.boxes_around()][::-1] for post in posts}
    # A list of replies that follows the first post and holds all the others is the thread itself.
    opening = posts[0] if len(paths[posts[0]]) < min([len(paths[post]) for post in posts[1:]], default=0) else None
    open_posts: list[Post] = []
    for post in posts:
        while open_posts and not _is_nested(paths[post], paths[open_posts[-1]], open_posts[-1] is opening):
            open_posts.pop()
        post.parent = open_posts[-1] if open_posts else None
        open_posts.append(post)


def _is_nested(reply: list[Box], post: list[Box], is_opening: bool) -> bool:
    """Whether the reply repeats the post's markup further in: inside the post's box, or in a list after it."""
    shared = next((at for at, (one, other) in enumerate(zip(reply, post, strict=False)) if one is not other), 0)
    own, inner = post[shared:], reply[shared:]
    if len(reply) < len(post) or not own or not (common := own[0].parent):
        return False
    # Posts differ a little in depth, so the box that repeats is looked for around where it should be.
    expected = len(inner) - len(own) - 1
    for at in range(max(expected - 1, 0), min(expected + 2, len(inner) - 1)):
        # A bare box is like any other, so more must agree.
        signs = (at == expected) + bool(common.names or common.tag != "div") + (kind(inner[at + 1]) == kind(own[0]))
        if signs > 1 and kind(inner[at]) == kind(common):
            return True
    wrappers = inner[: expected + 1]
    is_alike = expected >= 0 and kind(inner[expected + 1]) == kind(own[0])
    return (
        is_alike and not is_opening and any(box.tag in ("ul", "ol") or _REPLIES.search(box.names) for box in wrappers)
    )


def _add_by_depth(posts: list[Post], page: ThreadPage) -> None:
    """Some pages list the replies side by side, and say how deep each one is."""
    has_spacers = page.layout.boxes[-1].element.select_one(_SPACERS) is not None
    found = [dict(_depths(post, has_spacers)) for post in posts]
    for source in dict.fromkeys([source for depths in found for source in depths]):
        known = [(post, depths[source]) for post, depths in zip(posts, found, strict=True) if source in depths]
        if source == "style":  # The outermost have no indent to declare.
            known = [(post, depths.get(source, 0)) for post, depths in zip(posts, found, strict=True)]
            known = known[1:] if len(known) > 2 and all(depth for _, depth in known[1:]) else known
        levels = [depth for _, depth in known]
        if len(known) + 1 < len(posts) or len(set(levels)) < 2 or levels[0] != min(levels):
            continue
        above: list[tuple[Post, int]] = []
        for post, depth in known:
            while above and above[-1][1] >= depth:
                above.pop()
            post.parent = above[-1][0] if above else None
            above.append((post, depth))
        return


def _depths(post: Post, has_spacers: bool) -> Iterator[tuple[str, int]]:
    """Each measure of depth that a post's boxes give, by where it comes from."""
    boxes = list(post.own_boxes())
    indent = 0
    for box in boxes:
        for name in _DEPTH_ATTRIBUTES:
            if (value := box.element.attr(name)) and len(value) < 4 and value.isdecimal():
                yield name, int(value)
        if found := _DEPTH_CLASS.search(box.names.lower()):
            yield "class", int(found[1])
        if found := _INDENT.search(box.element.attr("style") or ""):
            indent += int(found[1])
    spacer = boxes[-1].element.select_one(_SPACERS) if boxes and has_spacers else None
    width = "" if spacer is None else spacer.attr("indent") or spacer.attr("width") or ""
    if len(width) < 5 and width.isdecimal():
        yield "spacer", int(width)
    if indent:
        yield "style", indent
