"""Mends prices that are drawn in pieces, and finds the former prices that a shop strikes through."""

import re
from itertools import islice

from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import Classes, class_of, elements, short_text

_CURRENCY = re.compile(r"[$€£¥￥₹₩₽₺元円]|zł|\b(?:kr|Kč|lei|CHF|EUR|USD|GBP)(?![a-z])", re.IGNORECASE)
_NUMBER = re.compile(r"\d(?:[\d.,'\xa0\u202f ]*\d)?")
_WHOLE_PART = re.compile(r"\d[\d.,]*$")
_FORMER_CLASS = re.compile(
    r"(?<![a-z])(?:old|was|previous|strike|crossed|compare-?(?:at)?)[_-]*price"
    r"|price(?:[\w-]{0,12}[_-])?(?:old|was|strike|crossed|compare[_-]?at)(?![a-z])"
)
_MAX_PRICE_CHARS = 40
_MAX_PIECES = 8


def former_prices(classes: Classes) -> list[Element]:
    """Single prices whose class says that they no longer hold. The line through them is in a sheet not fetched."""
    named = classes.containing("price", where=lambda names: _FORMER_CLASS.search(names[:500].lower()))
    return [each for each in named if len(_NUMBER.findall(short_text(each, _MAX_PRICE_CHARS) or "")) == 1]


def mend_prices(drawn: list[Element], fractions: list[Element]) -> None:
    """`drawn` are hidden from screen readers, and `fractions` are small or raised, so that 19 and 99 need no point."""
    for element in drawn:
        _take_spoken_number(element)
    for element in fractions:
        if element.parent is not None and len(element) == 1 and re.fullmatch(r"[0-9]{2}", element.text.strip()):
            _join_fraction(element)


def _take_spoken_number(drawn: Element) -> None:
    """Where a screen reader is given the same digits, its number has the point. Nothing else of it is taken."""
    text = short_text(drawn, _MAX_PRICE_CHARS) or ""
    number = _NUMBER.search(text)
    if number is None or not _CURRENCY.search(text):
        return
    for twin in (*elements(islice(drawn.previous_siblings, 2)), *elements(islice(drawn.next_siblings, 2))):
        spoken = _NUMBER.search(short_text(twin, _MAX_PRICE_CHARS) or "")
        if spoken and _digits(spoken[0]) == _digits(number[0]) and twin.attr("aria-hidden") is None:
            if drawn.select_one("[hidden],[style],[class*=hidden],[class*=sr-],s,del") is None:
                drawn.text = text.replace(number[0], spoken[0], 1)
                twin.extract()
            return


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _join_fraction(fraction: Element) -> None:
    pieces = []
    holder = fraction.parent
    for node in islice(fraction.previous_siblings, _MAX_PIECES):
        text = node.data if type(node) is Text else short_text(node, _MAX_PRICE_CHARS) if type(node) is Element else ""
        if text is None:
            break
        pieces.append(text[-_MAX_PRICE_CHARS:])
    before = "".join(reversed(pieces)).rstrip()
    whole = _WHOLE_PART.search(before)
    if whole is None or type(holder) is not Element or fraction.select_one("a") or re.search(r"[.,]\d\d?$", before):
        return
    after = fraction.next_sibling
    following = after.data if type(after) is Text else short_text(after, 4) if type(after) is Element else ""
    beside = f"{before[: whole.start()].rstrip()[-3:]} {(following or '').lstrip()[:3]}"
    if not _CURRENCY.search(beside) and "price" not in class_of(holder) + class_of(fraction):
        return
    point = "" if before[-1] in ".," else "," if "." in whole[0] else "."
    fraction.text = point + fraction.text.strip()
    for node in list(islice(fraction.previous_siblings, 1)):
        if type(node) is Text:
            node.data = node.data.rstrip()
    fraction.tag = "span"
    for part in elements(holder) if short_text(holder, _MAX_PRICE_CHARS) else ():
        if part.tag == "div":
            part.tag = "span"
