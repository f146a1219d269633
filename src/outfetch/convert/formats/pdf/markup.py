"""Writes links, struck text, superscripts and subscripts as the reader of web pages does."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from outfetch.convert.formats.pdf.hyphens import BREAK
from outfetch.convert.html.link_targets import markdown_target

# These read the same on the line.
_UNMARKED = frozenset(("st", "nd", "rd", "th", "TM", "SM", "er", "ère", "ème"))


class Marks(NamedTuple):
    """What is drawn over a word, or laid on it."""

    link: str = ""
    is_struck: bool = False


PLAIN = Marks()


class Run(NamedTuple):
    """Text with the same marks."""

    text: str
    marks: Marks = PLAIN


def markdown(runs: Iterable[Run]) -> str:
    parts = []
    for marks, group in groupby(runs, lambda run: run.marks):
        whole = "".join([run.text for run in group])
        text = marked = whole.strip()
        if marks.link and text:
            marked = link(text, marks.link)
        if marks.is_struck and text:
            marked = f"~~{marked}~~"
        parts.append(whole if marked == text else whole.replace(text, marked.replace("\n", " "), 1))
    return "".join(parts)


def with_strikes_in_words(text: str) -> str:
    """For plain text, which has no marks: ~~40~~60 must not become 4060."""
    return re.sub(r"(?<!~)~~([^~\s][^~\n]*)~~(?!~)", r"(struck out: \1)", text)


def link(text: str, target: str) -> str:
    """An address that is its own label stands alone, whole even if it was broken over two lines."""
    before, address, after = "".join(text.replace(BREAK, "-").split()).partition(target.rstrip("/") or "/")
    if address and not before.strip("(<[") and not after.strip("/.,;:)>]"):
        return before + target + after.removeprefix("/")
    label = re.sub(r"[\[\]\\]", r"\\\g<0>", text)
    return f"[{label}]({markdown_target(target)})"


def script(sign: str, text: str, following: str) -> str:
    """10^4, x_(i+1). `following` is the text that touches it. A symbol and a bracketed reference need no sign."""
    is_sign = text in ("+", "-", "−", "–", "∞")
    if text in _UNMARKED or text[0] == "[" or not (is_sign or any(map(str.isalnum, text))):
        return text
    after = following[:1]
    if text + after == "AT":  # LaTeX's logo.
        return text
    runs_on = after.isascii() and (after.isdigit() or (after.isalpha() and text[-1].isalpha()))
    is_token = (is_sign or text.lstrip("-−–").isalnum()) and not runs_on
    return sign + (text if is_token or (text[0] == "(" and text[-1] == ")") else f"({text})")
