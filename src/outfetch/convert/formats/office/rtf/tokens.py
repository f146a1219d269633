"""Splits RTF into groups, control words and the bytes of text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|([{}])|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.?)", re.DOTALL
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)|[\r\n]+")


class Token(NamedTuple):
    word: str
    """A control word or symbol, a brace, or "" for text."""
    number: int | None = None
    text: bytes = b""


def tokens(body: bytes) -> Iterator[Token]:
    offset = 0
    while found := _TOKEN.match(body, offset):
        offset = found.end()
        word, number, brace, text, sign = found.groups()
        if word == b"bin":
            offset += max(int(number or 0), 0)
        elif text:
            yield Token("", None, text)
        elif word or brace or sign:
            yield Token((word or brace or sign).decode("latin-1"), int(number) if number else None)


def unescaped(text: bytes) -> bytes:
    return _ESCAPE.sub(lambda found: bytes.fromhex(found[1].decode()) if found[1] else found[2] or b"", text)


def skip_group(source: Iterator[Token]) -> None:
    """Pass the brace that ends the group at hand."""
    depth = 1
    for token in source:
        if not (depth := depth + (token.word == "{") - (token.word == "}")):
            return
