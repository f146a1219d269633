"""Tells whether two pieces of text that touch in the page's source stand apart on the screen."""

import re

from outfetch.convert.html.dom import Element, Node
from outfetch.convert.html.dom_helpers import class_of
from outfetch.convert.html.style_sheets import StyleSheets

_LENGTH = r"(?:[1-9]|0?\.[1-9])"
_CONTAINER_STYLE = re.compile(r"display:(?:inline-|-webkit-)?(?:flex|grid)")
_CONTAINER_CLASS = re.compile(r"(?:^|[\s:])(?:d-|is-|inline-|d-inline-)?(?:flex|grid)(?:\s|$)")
_BOX_STYLE = r"display:(?:block|flex|grid|table-cell)|float:(?:left|right)|(?:margin|padding)(?:-inline)?:[^;]*[1-9]"
_BOX_CLASS = r"(?:d-)?block|(?:float|pull)-(?:left|right|start|end)|[mp]x?-[1-9][\d.]*|badge|chip|pill|tag|label"


def _spaced(side: str, logical: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for the declarations and the classes that leave room on one side of an element."""
    style = rf"{_BOX_STYLE}|(?:margin|padding)-(?:{side}|inline-{logical}):(?:{_LENGTH}|auto)"
    names = rf"(?:^|\s)(?:{_BOX_CLASS}|[mp][{side[0]}{logical[0]}]-(?:[1-9][\d.]*|auto))(?:\s|$)"
    return re.compile(style), re.compile(names)


_CONTAINER = _CONTAINER_STYLE, _CONTAINER_CLASS
_ROOM_BEFORE, _ROOM_AFTER = _spaced("left", "start"), _spaced("right", "end")


def have_gap(left: Node, right: Node, styles: StyleSheets) -> bool:
    """Whether these siblings are the items of a flex or grid box, or one of them is a box or has a margin."""
    return _is(right.parent, _CONTAINER, styles) or _is(left, _ROOM_AFTER, styles) or _is(right, _ROOM_BEFORE, styles)


def _is(node: object, kind: tuple[re.Pattern[str], re.Pattern[str]], styles: StyleSheets) -> bool:
    if type(node) is not Element or not node.attrs:
        return False
    style, names = kind
    return bool(names.search(class_of(node)) or style.search(styles.declared(node)))
