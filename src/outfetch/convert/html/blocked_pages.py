"""Recognise a page that is not the content: a login wall, an application's empty shell or a redirect."""

import re
from typing import TYPE_CHECKING

from outfetch.convert.html import site_markup

if TYPE_CHECKING:  # Plain text is read without the HTML parser.
    from outfetch.convert.html.parsing import Head

EMPTY_BODY = "The body is empty."
NO_TEXT = 'The page has no readable text. format="raw" gives its source.'
CHALLENGE = (
    "This is a bot challenge page, not the content: the site wants proof that the visitor is human. "
    "Use another source, or ask the user to open it in a browser."
)
LOGIN_WALL = (
    "The page asks the visitor to log in or subscribe, so its content may be missing. "
    "If it is, use another source, or ask the user for the text."
)
NEEDS_JAVASCRIPT = "The page needs JavaScript, which was not run, so its content may be missing. Try it with render."

MAX_CHARS = 1200
"""A page that says more than this is content, whatever it mentions."""
MAX_SHELL_CHARS = 200

# Kept as text: most pages are too long to be searched, and should not pay for compiling these.
_LOGIN_WORDS = (
    r"(?:log ?in|sign ?in|sign up|subscribe|register)(?: or \w+(?: \w+){0,2})?"
    r" to (?:continue|view|read|see|access|keep)"
    r"|(?:must|need to) (?:be (?:logged|signed) in|log ?in|sign ?in)|(?:login|sign-in|authentication) (?:is )?required"
    r"|(?:subscribers|members) only"
    r"|请先?登[录陆]|請先?登入|登[录陆入][后後].{0,4}(?:查看|继续|阅读|可见|访问)|ログインしてください"
)
_JAVASCRIPT_WORDS = (
    r"(?:enable|turn on|requires?|needs?|without|activate) javascript"
    r"|javascript (?:is |must be |to be )?(?:required|disabled|enabled|not (?:enabled|available))"
    r"|(?:启用|开启|啟用) ?javascript|javascript ?を有効"
)
_APP_ROOT = (
    rf"""id=["']?(?:app|root|main|mount|{site_markup.APP_ROOT_IDS.pattern})["']?[^<>]{{0,200}}>\s*(?:</|loading|加载)"""
    f"|{site_markup.APP_ROOT_TAGS.pattern}"
)
# A script, unless it only holds data or counts visitors, or a frame, unless it shows a file or a film.
_PROGRAM = (
    rf"<script(?![^<>]{{0,500}}(?:json|math/|analytics|stats|beacon|{site_markup.PASSIVE_SCRIPTS.pattern}))"
    rf"|<i?frame\b(?![^<>]{{0,500}}(?:\.pdf|{site_markup.PASSIVE_FRAMES.pattern}))"
)
_MOVED_WORDS = r"redirect|moved|forward|click here|跳转|跳轉|重定向|移動"


def find(text: str, around: int, head: "Head", source: str, *, is_complete: bool) -> str | None:
    """The note for a page whose short `text` is not its content. `around` counts the characters of its menus.

    `is_complete` says that the page is known to be static, so being short does not mean that it needs JavaScript.
    """
    if _needs_javascript(text, source, is_complete):
        return NEEDS_JAVASCRIPT
    if _is_login_wall(text, head.asks_password):
        return LOGIN_WALL
    is_nearly_empty = not is_complete and len(text) + around < MAX_SHELL_CHARS
    return NEEDS_JAVASCRIPT if is_nearly_empty and re.search(_PROGRAM, source, re.IGNORECASE) else None


def has_empty_root(source: str) -> bool:
    """Whether the page, in lower case, has an element that a script is to fill with an application."""
    return re.search(_APP_ROOT, source) is not None


def _is_login_wall(text: str, asks_password: bool) -> bool:
    return (asks_password and len(text) < MAX_SHELL_CHARS * 2) or bool(re.search(_LOGIN_WORDS, text.lower()))


def _needs_javascript(text: str, source: str, is_complete: bool) -> bool:
    if len(text) > MAX_SHELL_CHARS * 2:
        return False
    if re.search(_JAVASCRIPT_WORDS, text.lower()):
        return True
    if len(text) > MAX_SHELL_CHARS:
        return False
    source = source.lower()
    if "<script" not in source:
        return False
    waiting = not text or re.match(r"loading|please wait|(?:正在)?加载", text.lower())
    return bool(waiting or has_empty_root(source) or (not is_complete and re.search(_JAVASCRIPT_WORDS, source)))


def only_redirects(text: str, delay: float) -> bool:
    """Whether a page with a `<meta>` refresh has nothing else to say."""
    if not text or (len(text) < MAX_SHELL_CHARS * 2 and re.search(_MOVED_WORDS, text.lower())):
        return True
    return len(text) < MAX_SHELL_CHARS // 2 and delay <= 1


def says_nothing_else(text: str) -> bool:
    """Whether a challenge's words are all there is, so that nothing is lost by withholding them."""
    return len(text.encode()) < MAX_SHELL_CHARS * 2
