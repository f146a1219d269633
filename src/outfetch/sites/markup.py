"""Turns a stranger's HTML or Markdown into clean Markdown, by the steps that clean a page."""

import re
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from outfetch.convert.html.reader import fragment_text

# A writer who names one of these tags and never closes it does not mean to hide all that follows.
_HIDING_TAG = re.compile(
    r"<(script|style|title|textarea|xmp|iframe|noembed|noframes|noscript|plaintext|template|select|svg|object|dialog"
    r"|canvas|audio|video|button|math)(?![\w-])",
    re.IGNORECASE,
)
_HEADING_TAG = re.compile(r"(?<=[</]h)[1-6](?=>)")
# What follows the scheme of a URL that stands in the text, without the punctuation after it.
_BARE_URL = re.compile(r"""://[^\s<>`\[\]()\\，。；：、（）]{0,2000}[^\s<>`\[\]()\\，。；：、（）*_~.,:;!?'"]""")


def from_html(html: str, base: str | None) -> str:
    return fragment_text(html, base, plain=False)


def from_markdown(source: str, base: str | None, *, breaks: bool = False, demote: int = 0) -> str:
    """What a site shows of Markdown. It is rendered first, since it too can hide text, or leave a fence open.

    `breaks` keeps single line breaks, as a comment does. `demote` lowers the headings by that many levels.
    """
    html = (_COMMENT if breaks else _FILE).render(source)
    if opened := {name.lower() for name in _HIDING_TAG.findall(html)}:
        unclosed = opened - set(re.findall(r"</([a-z]+)", html.lower()))
        html = _HIDING_TAG.sub(lambda tag: f"&lt;{tag[1]}" if tag[1].lower() in unclosed else tag[0], html)
    if demote:
        html = _HEADING_TAG.sub(lambda level: str(min(6, int(level[0]) + demote)), html)
    return from_html(html, base)


def _bare_url(state: StateInline, silent: bool) -> bool:
    """Make a link of a URL whose marks would be taken for emphasis, as in `/__init__.py`."""
    if silent or state.linkLevel or not state.pending.endswith(("http", "https")):
        return False
    rest = _BARE_URL.match(state.src, state.pos, state.posMax)
    if not rest or not re.search("[_*]", rest[0]):
        return False
    start = state.pending.rindex("http")
    url, state.pending = escape(state.pending[start:] + rest[0].replace("&amp;", "&")), state.pending[:start]
    state.push("html_inline", "", 0).content = f'<a href="{url}">{url}</a>'
    state.pos = rest.end()
    return True


def _renderer(*, breaks: bool) -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"breaks": breaks}).enable(["table", "strikethrough"])
    renderer.inline.ruler.before("emphasis", "bare_url", _bare_url)
    return renderer


_FILE, _COMMENT = _renderer(breaks=False), _renderer(breaks=True)
