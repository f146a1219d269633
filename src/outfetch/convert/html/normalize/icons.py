"""Gives an icon in a table's cell its accessible name, since a tick or a cross is often the whole answer."""

import re

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import HIDDEN, class_of, reveal, short_text
from outfetch.convert.html.normalize.icon_shapes import shape_of

TICK, CROSS = "✓", "✗"

# Text for screen readers is unseen text, so only a name's worth of it is let through.
_MAX_NAME_CHARS = 60
_MAX_CELL_CHARS = 200
_MAX_FILE_NAME_CHARS = 20
FOR_SCREEN_READERS = ",".join(
    [
        ".sr-only,.visually-hidden,.visuallyhidden",
        *(f".{name}" for name in site_markup.SCREEN_READER_CLASSES),
        *site_markup.ICON_NAMES,
    ]
)
_ICONS = (
    f"svg,i,img,[aria-label],[title],span:is({FOR_SCREEN_READERS},[class*=icon]),"
    ":is(span,div,td):empty:is([class*=check],[class*=tick],[class*=cross],.yes,.no)"
)
_ICON = re.compile(rf"icon|^(?:check|checkmark|tick|yes|cross|no)\b|{site_markup.ICON_SETS.pattern}")
_YES = re.compile(r"(?<![a-z])(?:check|checkmark|tick|yes|done)(?![a-z])")
_NO = re.compile(
    r"(?<![a-z])(?:times|xmark|cross|close|cancel)(?![a-z])"
    # These are too short to tell from a part of a size such as "fa-2x", or of a generated name.
    r"|(?:^|[\s#]|[a-z]{2}[-_]{1,2})(?:x|no)(?:[-_](?:circle|mark|lg|square|icon)\b|\s|$)"
)
_YES_OR_NO = re.compile(
    r"(?P<yes>yes|included|available|supported|check(?: ?mark)?|tick)|no|not (?:included|available|supported)"
    r"|excluded|unavailable|unsupported|cross"
)
_MARK_CLASSES = {"yes": TICK, "check": TICK, "checkmark": TICK, "tick": TICK, "no": CROSS, "cross": CROSS}
_UPLOAD_ID = re.compile(r"^[0-9a-f]{16,40}[_-]")


def name_icons(tables: list[Element]) -> None:
    outermost = (table for table in tables if not (table.parent and table.parent.closest("table")))
    for cell in {icon.closest("td,th") for table in outermost for icon in table.select(_ICONS)}:
        if cell is not None and not cell.select_one("table") and short_text(cell, _MAX_CELL_CHARS) is not None:
            _name_icons_in(cell)


def mark_of(icon: Element) -> str:
    """`TICK` or `CROSS` if the icon's name or look says so, and otherwise ""."""
    name = (icon.attr("alt") or _accessible_name(icon))[:_MAX_NAME_CHARS].lower().strip().removesuffix(" icon")
    if said := _YES_OR_NO.fullmatch(name):
        return TICK if said["yes"] else CROSS
    return _symbol_of_file(icon) if icon.tag == "img" else _symbol(icon)


def _name_icons_in(cell: Element) -> None:
    if not len(cell) and (mark := not cell.attr("aria-label") and _MARK_CLASSES.get(class_of(cell))):
        cell.text = mark  # A style sheet draws it.
        return
    spoken = cell.select(FOR_SCREEN_READERS) or cell.select("[aria-labelledby] + [id][hidden]")
    unseen = sum([len("".join(each.stripped_strings)) for each in (*spoken, *cell.select("svg"))])
    is_wordless = len("".join(cell.stripped_strings)) <= unseen
    if spoken:
        if is_wordless and short_text(spoken[0], _MAX_NAME_CHARS):
            reveal(spoken[0])
        return
    if is_wordless and not cell.select_one("img[alt]") and (name := cell.attr("aria-label")):
        cell.text = name[:_MAX_NAME_CHARS]
    for icon in cell.select("svg,i,span,div:empty,img,[aria-label]:not(a,input,select),abbr[title]"):
        if (
            icon.closest("td,th") != cell
            or (icon.tag != "svg" and icon.text.strip())
            or (icon.tag != "img" and icon.select_one("img[alt],a"))
            or (icon.tag == "div" and not icon.attr("aria-label") and icon.closest("a"))
            or icon.closest(f"button,{HIDDEN}")
        ):
            continue
        name = _accessible_name(icon) or (_symbol(icon) if is_wordless else "")
        is_informative = is_wordless or (icon.matches("svg,[role=img]") and not icon.closest("a,[aria-hidden=true]"))
        if name and is_informative and (is_wordless or name not in cell.text.replace(icon.text, "", 1)):
            icon.replace_with(Text(f" {name} "))


def _accessible_name(icon: Element) -> str:
    if icon.tag == "img":
        return "" if icon.attr("alt") else (icon.attr("aria-label") or icon.attr("title") or "")[:_MAX_NAME_CHARS]
    title = icon.select_one("title,desc") if icon.tag == "svg" else None
    return (icon.attr("aria-label") or (title.text if title else icon.attr("title")) or "").strip()[:_MAX_NAME_CHARS]


def _symbol(icon: Element) -> str:
    """An icon with no name is known by its class in the icon set, by its file's name or by its shape."""
    if icon.tag == "img":
        return "" if icon.attr("alt") else _symbol_of_file(icon)
    use = icon.select_one("use")
    names = f"{class_of(icon)} {icon.attr('data-icon') or ''} {use and (use.attr('href') or use.attr('xlink:href'))}"
    if icon.tag != "svg" and not _ICON.search(names):
        return ""
    # A utility class such as "translate-x-2" or "no-wrap" names no icon.
    names = " ".join([name for name in names.split() if not re.search(r"-x-(?!circle|mark|lg)|^no-", name)])
    return _symbol_named(names) or (shape_of(icon) if icon.tag == "svg" and not icon.closest("a") else "")


def _symbol_of_file(image: Element) -> str:
    name = (image.attr("src") or "").partition("?")[0].rpartition("/")[2].partition(".")[0].lower()
    name = _UPLOAD_ID.sub("", name)
    return _symbol_named(name) if len(name) < _MAX_FILE_NAME_CHARS and not re.search(r"\dx", name) else ""


def _symbol_named(names: str) -> str:
    return TICK if _YES.search(names) else CROSS if _NO.search(names) else ""
