"""Gather what a page's address and head say about its kind: a manual, a thread or neither."""

import re
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Tree
from outfetch.convert.html.extract.manuals import is_manual, is_standalone
from outfetch.convert.html.extract.posts.declared import declared_accepted_answer
from outfetch.convert.html.extract.tokens import page_words
from outfetch.convert.html.metadata.describe import Metadata
from outfetch.convert.html.parsing import Head

_THREAD_URL = re.compile(
    r"[/.](?:foros?|club|community|discuss(?:ions?)?|threads?|topics?|questions?|answers|issues|boards?|talk"
    r"|sujet|thema|konu|ask|qa|wenda)(?:[/.?]|-?\d)|forum|foren[/.]|[/.]bbs"
    rf"|[?&;]topic=|{site_markup.THREAD_URLS.pattern}"
)
_DOCUMENTATION_URL = re.compile(
    r"[/.-](?:(?:api|dev)?docs?|documentation|manuals?|man\d?|manpages|references?|api|handbook|wiki|pkg|spec)[/.]"
    rf"|//(?:developers?|learn)\.|{site_markup.DOCUMENTATION_URLS.pattern}"
)
_FORUM_TITLES = ("论坛", "論壇", "討論區", "掲示板", "게시판", "форум", "forum", *site_markup.FORUM_TITLES)
_THREAD_TYPES = frozenset(("schema:DiscussionForumPosting", "schema:QAPage"))
_THREAD_MARKUP = (
    f"[itemtype]:is([itemtype$=DiscussionForumPosting],[itemtype$=QAPage]),{site_markup.THREAD_MARKUP.selector}"
)
_OTHER_TYPES = frozenset(("schema:NewsArticle", "schema:BlogPosting", "schema:Product", "schema:Recipe", "og:product"))
_MAX_CHARS = 500


class PageType(NamedTuple):
    """What is known of a page's type before its blocks are looked at."""

    url: str
    about: Metadata
    is_directory: bool
    """Whether it is a web server's index of a folder."""
    title: str
    words: set[str]
    """See `page_words`."""
    is_manual: bool
    is_documentation: bool
    """Whether its address or files suggest so. A page may be this and no manual, if no known generator made it."""
    is_thread: bool | None
    """Whether its address or head suggest a thread; None if they do not say. Posts must still be found in it."""
    is_app: bool
    """Whether a script built it from an empty shell. Such a page also counts as a manual."""
    accepted_answer: str = ""
    """See `declared_accepted_answer`."""


def detect_page_type(tree: Tree, head: Head, url: str, about: Metadata, *, is_directory: bool) -> PageType:
    title = one_line(head.title)[:_MAX_CHARS]
    words = page_words(url, head.social_type, head.json_ld)
    address = url[:_MAX_CHARS].lower()
    is_thread = _suggests_thread(address, title.lower(), head.generator.lower(), words)
    if is_thread is None and tree.select_one(_THREAD_MARKUP):
        is_thread = True
    # Like a manual, an application is short lines and labels, all of them content.
    is_app = head.rendered == "app" and is_thread is None
    is_whole = is_app or is_manual(tree, head.generator, may_be_thread=bool(is_thread))
    is_documentation = is_thread is not False and (bool(_DOCUMENTATION_URL.search(address)) or is_standalone(tree))
    accepted = declared_accepted_answer(head)
    return PageType(
        url[:_MAX_CHARS], about, is_directory, title, words, is_whole, is_documentation, is_thread, is_app, accepted
    )


def _suggests_thread(url: str, title: str, generator: str, words: set[str]) -> bool | None:
    if not _THREAD_TYPES.isdisjoint(words):
        return True
    if not _OTHER_TYPES.isdisjoint(words):
        return False
    is_named = any(name in generator for name in site_markup.FORUM_GENERATORS)
    is_named = is_named or any(word in title for word in _FORUM_TITLES)
    return is_named or bool(_THREAD_URL.search(url)) or None
