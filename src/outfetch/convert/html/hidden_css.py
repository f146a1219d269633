"""Read CSS far enough to tell whether it hides text."""

import re
from enum import Enum, auto

from outfetch.convert.html.dom import Element

_MAY_HIDE = re.compile(
    r"none|hidden|collapse|opacity|transparent|background|font-size|scale|clip|-\d{3}", re.IGNORECASE
)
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

_SIMPLE_SELECTOR = re.compile(r"[a-z0-9]*[.#][A-Za-z_][\w-]*", re.ASCII)
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SHOWING_RULE = re.compile(r"display:(?!none)|visibility:visible|opacity:1|animation")
# A sheet this large belongs to a framework, whose rules only a browser can weigh.
_MAX_CSS_CHARS = 20_000
_MAX_CSS_SELECTORS = 50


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
    if not _MAY_HIDE.search(style):
        return None
    style = "".join(style.lower().split())
    rules = _declarations(style)
    if _disguises(rules, style, is_image, sizes_children):
        return Hiding.DISGUISED
    return Hiding.SWITCHED_OFF if _switches_off(rules, style, fades_in) else None


def _declarations(style: str) -> dict[str, str]:
    rules: dict[str, str] = {}
    important: dict[str, str] = {}
    for declaration in _CSS_COMMENT.sub("", style).split(";"):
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


def hiding_selectors(style_sheets: list[Element]) -> dict[Hiding, list[str]]:
    """Plain `.class` and `#id` selectors that the page's own CSS hides and nowhere shows again."""
    if not 0 < sum([len(sheet.text) for sheet in style_sheets]) <= _MAX_CSS_CHARS:
        return {}
    sheets = [text for sheet in style_sheets if (text := sheet.text) and not sheet.closest("noscript,[media=print]")]
    hidden: dict[str, Hiding] = {}
    shown: list[str] = []
    depth = 0
    for rule in _CSS_COMMENT.sub("", "".join(sheets)).split("}"):
        *preludes, declarations = rule.split("{")
        depth = max(depth + len(preludes) - 1, 0)
        if not preludes:
            continue
        selectors = preludes[-1].rpartition(";")[2]
        if depth == 0 and (hiding := hiding_of(declarations, sizes_children=True)):
            hidden |= dict.fromkeys(filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(","))), hiding)
        elif _SHOWING_RULE.search(declarations.replace(" ", "")):
            shown.append(selectors)
    shown_names = set(re.findall(r"[.#][\w-]+", " ".join(shown)))
    still_hidden = [selector for selector in hidden if re.sub("^[a-z0-9]*", "", selector) not in shown_names]
    by_hiding: dict[Hiding, list[str]] = {}
    for selector in still_hidden[:_MAX_CSS_SELECTORS]:
        by_hiding.setdefault(hidden[selector], []).append(selector)
    return by_hiding
