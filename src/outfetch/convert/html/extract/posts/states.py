"""Find what a page says about the state of its thread: that it is closed, merged or solved, or goes on out of sight."""

import re
from collections.abc import Iterator

from outfetch.convert.html.blocks import Block
from outfetch.convert.html.dom import Text
from outfetch.convert.html.extract.posts.names import elements_in
from outfetch.convert.html.extract.posts.page import ThreadPage
from outfetch.convert.html.extract.posts.post import Post

_STATE = re.compile(
    r"\W*(?:status:? )?(?:closed|merged|draft|locked|archived|(?:un|re)?solved|answered|duplicate|wontfix"
    r"|geschlossen|gelöst|fermé|résolu|cerrado|resuelto|закрыта?"
    r"|已(?:关闭|關閉|合并|合併|解决|解決|锁定|结帖)|クローズ|解決済み?)"
    r"(?: as \w+(?: \w+)?)?\W*",
    re.IGNORECASE,
)
_OPEN = re.compile(r"open|offen|开启中?|打开|オープン", re.IGNORECASE)
_STATE_BOX = re.compile(r"stat(?:e|us)", re.IGNORECASE)
_NOTICE = re.compile(
    r"\b(?:topic|thread|discussion|question|issue|conversation|post) (?:is|was|has been) (?:now |automatically )?"
    r"(?:closed|locked|archived)|not open for further replies|(?:主题|帖子|话题|问题)已[被经]?(?:关闭|锁定)",
    re.IGNORECASE,
)
_EVENT = re.compile(
    r"\b(?:(?:closed|reopened) (?:this|via|in|as)|merged (?:commit|\d+ commits?|this|into))\b"
    r"|\w (?:closed|reopened|merged) (?:· )?\d+ \w+ ago"
    r"|\b(?:approved these|requested) changes\b|(?:关闭|重新开启|合并|批准)了?(?:此|提交)",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\b\d+ (?:more|hidden|remaining) (?:comments?|repl(?:y|ies)|answers?|items?)\b|more comments \(\d+[^()]*\)",
    re.IGNORECASE,
)
# Every notice, event and count has one of these. They are quick to look for.
_KEY_WORDS = re.compile("closed|locked|archived|open|merged|changes|more|hidden|remaining|关闭|锁定|开启|合并|批准")
_ADDRESS = re.compile(r"(?!#|javascript:).")
_BLOCKS_AROUND_TITLE = 8
_MIN_LINE_CHARS = 8
_MAX_LINE_CHARS = 200


def state_blocks(posts: list[Post], page: ThreadPage) -> Iterator[int]:
    texts, title_at = page.measures.texts, page.title_at
    bodies = {index for post in posts for each in (post, *post.comments) for index in each.body}
    if title_at is not None:
        near = range(max(title_at - 2, 0), min(title_at + _BLOCKS_AROUND_TITLE, posts[0].body.start))
        for index in near:
            if _is_state(index, page):
                yield index
                break
    said = set()
    for index in range(title_at or 0, len(texts)):
        text = texts[index]
        if not _MIN_LINE_CHARS < len(text) < _MAX_LINE_CHARS or index in bodies or text in said:
            continue
        if not _KEY_WORDS.search(text.lower()):
            continue
        if _NOTICE.search(text):
            said.add(text)
            yield index
        elif _EVENT.search(text):
            yield index
        elif more := _MORE.search(text):
            _replace_button(page.blocks[index], more[0])
            yield index


def _replace_button(block: Block, count: str) -> None:
    """A reader can follow a link to the rest, but cannot press "Show 5 more comments". That becomes a statement."""
    links = [block.box.link, *elements_in(block)]
    is_button = block.link_chars * 2 > len(block.text)
    if is_button and not any(link is not None and _ADDRESS.match(link.attr("href") or "") for link in links):
        block.text = f"({count.replace('hidden', 'more')} not shown)"
        block.nodes, block.link_chars = [Text(block.text)], 0


def _is_state(index: int, page: ThreadPage) -> bool:
    block = page.blocks[index]
    if _STATE.fullmatch(block.text):
        return not block.link_chars
    return bool(_OPEN.fullmatch(block.text) and _STATE_BOX.search(block.box.element.html[:500]))
