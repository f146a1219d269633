"""Give each post its votes, and mark the accepted answer. Where the page leaves doubt, a post gets neither."""

import re
from collections.abc import Iterator

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Box
from outfetch.convert.html.dom import Element
from outfetch.convert.html.extract.posts.names import elements_in
from outfetch.convert.html.extract.posts.page import ThreadPage
from outfetch.convert.html.extract.posts.patterns import name_test
from outfetch.convert.html.extract.posts.post import Post

_NUMBER = r"[-−+]?\d(?:[\d,.]{0,8}\d)?[kK万]?"
_COUNT = re.compile(rf"(?:score:? ?|votes?:? ?|赞同 ?)?({_NUMBER})(?: ?(?:points?|(?:up)?votes?|人?赞同|票))?", re.I)
_WITH_UNIT = re.compile(rf"(?<![\w.])({_NUMBER}) ?(?:(points?)\b|(?:up)?votes?\b|人赞同)|\bscore: ?({_NUMBER})", re.I)
_has_unit = name_test("point|vote|赞同|score")
_is_votes = name_test(r"vot(?<!devot)(?:e|ing)(?!d)|score(?<!underscore)")
_is_other_count = name_test(r"reputation|karma|user|author|member|reaction|down|poll|trophy")
_SCORE_ATTRIBUTES = ("data-score", "score")
_MAX_COUNT_CHARS = 30
_BOXES_ABOVE_COUNT = 3

_ACCEPTED_NAME = re.compile(
    r"(?<![\w-])(?!not?-|un|has|can|with)(?:[a-z]+[-_]+){0,2}?"
    r"(?:accepted(?:[-_]?(?:answer|solution))?|best[-_]?answer|(?<=--)solution|is[-_]?solution)(?![\w-])",
    re.IGNORECASE,
)
_may_be_accepted = name_test("accepted|best|solution")
_NOT_ACCEPTED = re.compile(r"(?:not?|un|has|can)[-_]+(?:accepted|best|solution)", re.IGNORECASE)
_ACCEPTED_LABEL = re.compile(
    r"\W*(?:accepted(?: answer| solution)?|best answer|solution"
    r"|(?:marked|selected) as (?:the )?(?:best )?(?:answer|solution)"
    r"|(?:akzeptierte|beste|hilfreichste) (?:antwort|lösung)|lösung|meilleure réponse|mejor respuesta|solución"
    r"|лучший ответ|решение|最佳(?:答案|回答|解答)|已[采採][纳納]|本回答被\w+采纳"
    r"|解决方案|ベストアンサー|채택된? ?답변)\W*",
    re.IGNORECASE,
)
_UNSEEN = "button,[hidden],.hidden,[style*=none]," + ",".join(f".{name}" for name in site_markup.HIDING_CLASSES)
_LETTERS = re.compile(r"<[^<>]*>|[\W_]+")
_COMPARED_LETTERS = 40


def add_votes(posts: list[Post], page: ThreadPage) -> None:
    for post in posts:
        shown = list(_shown_votes(post, page))
        post.signed_at.update([index for _, index in shown])
        # A count after the body may be that of a comment.
        counts = list(dict([each for each in shown if each[1] < post.body.start] or shown))
        # Some pages hold the count three times, as it would be after a vote down, no vote, and a vote up.
        if len(counts) == 3 and all(each.lstrip("-").isdecimal() for each in counts):
            low, middle, high = sorted(map(int, counts))
            counts = [str(middle)] if high - low == 2 else []
        post.votes = _declared_votes(post) or (counts[0] if len(counts) == 1 else None)


def _declared_votes(post: Post) -> str | None:
    boxes = list(post.own_boxes())
    item = next((box.element for box in boxes if box.element.attr("itemscope") is not None), None)
    values = [box.element.attr(name) for box in boxes for name in _SCORE_ATTRIBUTES]
    for each in item.select("[itemprop=upvoteCount]")[:3] if item else ():
        if each.parent is not None and each.closest("[itemscope]") == item:
            values.insert(0, each.attr("content") or each.text)
    return next((_tidy(found[1]) for value in values if value and (found := _COUNT.fullmatch(value.strip()))), None)


def _shown_votes(post: Post, page: ThreadPage) -> Iterator[tuple[str, int]]:
    """Each number that the post shows as its votes, with its block."""
    for index in post.around:
        block = page.blocks[index]
        if not any(map(str.isdigit, block.text[:200])) or index in page.signatures:
            continue
        if (
            len(block.text) < _MAX_COUNT_CHARS
            and _is_vote_box(block.box, post)
            and (found := _COUNT.fullmatch(block.text))
        ):
            yield _tidy(found[1]), index
            continue
        for found in _WITH_UNIT.finditer(block.text[:200]) if _has_unit(block.text[:200]) else ():
            # Points in a profile are the author's.
            if index in page.dates or (
                not found[2] and len(block.text) - len(found[0]) < 60 and not _is_in_profile(block.box, post)
            ):
                yield _tidy(found[1] or found[3]), index
        for element in elements_in(block) if len(block.text) < 200 else ():
            if _is_vote_element(element) and (found := _COUNT.fullmatch(element.text.strip())):
                yield _tidy(found[1]), index


def _is_vote_box(innermost: Box, post: Post) -> bool:
    names = [f"{box.names} {box.element.attr('itemprop')}" for box in _boxes_beside(innermost, post)]
    return any(map(_is_votes, names[:_BOXES_ABOVE_COUNT])) and not _is_in_profile(innermost, post)


def _is_in_profile(innermost: Box, post: Post) -> bool:
    return any(_is_other_count(box.names) for box in _boxes_beside(innermost, post))


def _boxes_beside(innermost: Box, post: Post) -> Iterator[Box]:
    """The boxes around a block that do not hold the post's body."""
    box: Box | None = innermost
    while box and not box.start <= post.body.start < box.end:
        yield box
        box = box.parent


def _is_vote_element(element: Element) -> bool:
    names = f"{element.attr('class')} {element.attr('itemprop')} {element.attr('aria-label')}"[:300]
    return bool(_is_votes(names)) and not _is_other_count(f"{names} {element.attr('title')}")


def _tidy(count: str) -> str:
    return count.replace("−", "-").removeprefix("+")


def mark_accepted(answers: list[Post], page: ThreadPage, declared_text: str) -> None:
    """`declared_text` is that of the answer which the page's JSON-LD calls accepted, if that can be believed."""
    found = [post for post in answers if _is_declared(post)] or [post for post in answers if _is_marked(post, page)]
    if not found and len(wanted := _letters(declared_text)[:_COMPARED_LETTERS]) > 1:
        texts = page.measures.texts
        found = [
            post for post in answers if _letters("".join(texts[post.body.start : post.body.stop])).startswith(wanted)
        ]
        found = found if len(found) == 1 else []
    # A mark on most answers is a button, or waits for a script to show it.
    if len(found) == 1 or len(found) * 2 <= len(answers):
        for post in found:
            post.is_accepted = True


def _is_declared(post: Post) -> bool:
    return any(
        "acceptedAnswer" in (box.element.attr("itemprop") or "")
        and not box.element.matches(site_markup.MERELY_TOP_ANSWERS.selector)
        for box in post.own_boxes()
    )


def _is_marked(post: Post, page: ThreadPage) -> bool:
    named = filter(_may_be_accepted, [box.names for box in post.own_boxes()])
    if any(_ACCEPTED_NAME.search(names) and not _NOT_ACCEPTED.search(names) for names in named):
        return True
    for index in post.around:
        block = page.blocks[index]
        if block.link_chars or not _ACCEPTED_LABEL.fullmatch(block.text) or _is_in_profile(block.box, post):
            continue
        if not any(each.closest(_UNSEEN) for each in (block.box.element, *elements_in(block))):
            post.signed_at.add(index)
            return True
    return False


def _letters(text: str) -> str:
    return _LETTERS.sub("", text[:2000])
