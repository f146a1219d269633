"""Recognises TeX in a page's text."""

import re

DELIMITED = re.compile(r"\$\$(.+)\$\$|\\\[(.+)\\\]|\\\((.+)\\\)|\$([^$]+)\$", re.DOTALL)
"""A whole formula. The first two groups are displayed ones."""

_COMMAND = re.compile(r"(?<![:\w\\])\\[A-Za-z]{2,20}(?![\w.])|\\[A-Za-z]{2,20}[{_^]|[\^_\\]\{")
_OPERATOR = re.compile(r"[=+*^_<>|(\[]|(?<![a-z]{2})[-/,]")
_WORDS = re.compile(r"[^\W\d_]{2,20} [^\W\d_]{3}|[^\W\d_]{3} [^\W\d_]{2}|[\u2e80-\ud7ff]|\.(?:png|gif|jpe?g|svg)\b")
_INLINE = re.compile(r"\\[(\[]|\$\$|\$[^\s$\d][^$\n]{0,200}(?<! )\$|\$[^$\n\\^_]{0,200}[\\^_][^$\n]{0,200}\$")
_DELIMITER = re.compile(r"(?P<opens>\\[(\[]|\\begin\{)|(?P<closes>\\[)\]]|\\end\{)|\$\$|(?<!\\)\$(?!\d)")
_SHORTCODE = re.compile(r"\[((?:la|i|ka)?tex|i?math)\]([^\[]*+(?:\[(?!/?\1\])[^\[]*+){0,50}+)\[/\1\]", re.IGNORECASE)
_MAX_BARE_CHARS = 3


def has_commands(text: str) -> bool:
    """Whether `text` has what only TeX has. A Windows path does not."""
    return _COMMAND.search(text) is not None


def may_be_tex(text: str) -> bool:
    """Whether the text of something that is marked as a formula is its source, and not a caption or a reading."""
    if has_commands(text) or DELIMITED.fullmatch(text):
        return True
    is_short = 0 < len(text) <= _MAX_BARE_CHARS and not (len(text) == _MAX_BARE_CHARS and text.isalpha())
    return not _WORDS.search(text) and (is_short or _OPERATOR.search(text) is not None)


def contains_tex(text: str) -> bool:
    """Whether a piece of running text has a formula that waits for a script to draw it."""
    return _INLINE.search(text) is not None or has_commands(text)


def ends_in_formula(text: str, starts_in_formula: bool) -> bool:
    """Whether a formula is open at the end of `text`. A line break or stray emphasis may cut one in pieces."""
    is_open = starts_in_formula
    for delimiter in _DELIMITER.finditer(text):
        is_open = delimiter.lastgroup == "opens" if delimiter.lastgroup else not is_open
    return is_open


def without_shortcodes(text: str) -> str:
    """`text` with a forum's `[tex]x[/tex]` as `$x$`."""
    return _SHORTCODE.sub(lambda match: f"${match[2].strip()}$", text)
