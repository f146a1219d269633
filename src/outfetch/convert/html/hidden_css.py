"""Read CSS far enough to tell whether it hides text."""

import re
from enum import Enum, auto

MAY_HIDE = re.compile(
    r":(?:none(?<=display:none)|hidden|collapse|transparent(?<![\w-]color:transparent)(?<=color:transparent)"
    r"|0(?<=opacity:0)|\.(?<=opacity:.)|-\d{3}"
    r"|rect\(|inset\(|scale\(0|white|black|#(?<!-color:#)(?<=color:#)|r(?<!-color:r)(?<=color:r)|\s)"
)
"""Finds a value that may hide text, in lower-case CSS. It starts at a colon, which makes it quick on a large sheet."""
_HIDING_VALUE = re.compile(
    r":(?:none(?<=display:none)|hidden|collapse|transparent|-\d{3}|rect\(|inset\(|scale\(0"
    r"|[01.](?:(?<=opacity:[0.])|(?<=font-size:[0.])|p(?<=font-size:1p)))"
)
_INK = re.compile(r"color:(?<!-color:)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_ZERO = r"(?:0*\.)?0+(?:[a-z]+|%)?"
_FAINT = re.compile(rf"{_ZERO}|0?\.0[0-4]\d*")
_ANIMATED = re.compile(r"transform|transition|animation")
_TINY_FONT = re.compile(rf"{_ZERO}|(?:1|0?\.\d+)p[xt]")
_NO_EXTENT = re.compile(rf"{_ZERO}|1px")
_FAR_OFF = re.compile(r"-(?:\d{4}|999|\d{3}r?em)")
_EXTENTS = ("height", "width", "max-height", "max-width")
_OFFSETS = frozenset(("left", "top", "right", "text-indent", "margin-left", "margin-top"))
_MAX_VALUE_CHARS = 100
_COLOUR_NAMES = {"white": "#fff", "rgb(255,255,255)": "#fff", "black": "#000", "rgb(0,0,0)": "#000"}


class Hiding(Enum):
    """How an element is hidden, which decides whether it may be content after all."""

    SWITCHED_OFF = auto()
    """Not displayed, as tabs, collapsed sections and content that waits for a script are."""
    DISGUISED = auto()
    """Displayed where or how nobody can read it. No click or script is meant to undo that."""


def hiding_of(
    style: str, is_image: bool = False, fades_in: bool = False, sizes_children: bool = False
) -> Hiding | None:
    """How these declarations hide the element that has them, if they do.

    `fades_in` says that a script animates the element, and `sizes_children` that what it holds sets its own font size.
    """
    style = "".join(style.lower().split())
    if "/*" in style:
        style = _CSS_COMMENT.sub("", style)
    if not (_HIDING_VALUE.search(style) or ("background" in style and _INK.search(style))):
        return None
    rules = _declarations(style)
    if _disguises(rules, style, is_image, sizes_children):
        return Hiding.DISGUISED
    return Hiding.SWITCHED_OFF if _switches_off(rules, style, fades_in) else None


def _declarations(style: str) -> dict[str, str]:
    rules: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in style.split(";"):
        name, _, value = declaration.partition(":")
        value, mark, _ = value.partition("!")
        # A browser skips a value that it does not know, so a later `display` may not undo `none`.
        if name != "display" or rules.get(name) != "none":
            (important if mark else rules)[name] = value[:_MAX_VALUE_CHARS]
    return rules | important


def _switches_off(rules: dict[str, str], style: str, fades_in: bool) -> bool:
    if rules.get("display") == "none" or rules.get("visibility") in ("hidden", "collapse"):
        return True
    # Sections that fade in as the reader scrolls start out transparent.
    if _FAINT.fullmatch(rules.get("opacity", "")) and not (fades_in or _ANIMATED.search(style)):
        return True
    if rules.get("overflow") == "hidden" and "padding" not in style:
        return any(_NO_EXTENT.fullmatch(rules.get(name, "")) for name in _EXTENTS)
    return rules.get("transform") == "scale(0)"


def _disguises(rules: dict[str, str], style: str, is_image: bool, sizes_children: bool) -> bool:
    if ink := rules.get("color"):
        if ink == "transparent" and "background-clip" not in style and not is_image:
            return True
        paper = rules.get("background-color") or rules.get("background")
        if paper and ink not in ("inherit", "transparent") and _colour(ink) == _colour(paper):
            return True
    if any(_FAR_OFF.match(rules[name]) for name in _OFFSETS.intersection(rules)):
        return True
    if rules.get("clip", "").startswith(("rect(0", "rect(1")):
        return True
    if rules.get("clip-path", "").startswith(("inset(50%", "inset(100%")):
        return True
    # On a wrapper, a font of no size only closes the gaps between children, which set their own.
    return not sizes_children and _TINY_FONT.fullmatch(rules.get("font-size", "")) is not None


def _colour(value: str) -> str:
    value = _COLOUR_NAMES.get(value, value)
    return f"#{value[1::2]}" if len(value) == 7 and value[0] == "#" and value[1::2] == value[2::2] else value
