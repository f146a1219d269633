"""Find the texts in a block that may be a poster's name, and how plainly the markup says so."""

import re
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Block, Box
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.extract.posts.dates import find_date

MARKED = 2
"""The signs of a link to a profile, or of an element that is named for an author."""

# An address gets a slash before it, so that its first part is like the others.
_PROFILE_URL = re.compile(
    r"/(?:users?|u|members?|membres?|profiles?|profil|people|usercard)[/.?-]|\?u(?:id)?=\d|&u(?:id)?=\d|;u(?:id)?=\d"
    f"|/(?<!^.)[@~]|{site_markup.PROFILE_URLS.pattern}"
)
_LOGIN_URL = re.compile(r"(?<![a-z])(?:log[-_]?in|sign[-_]?(?:in|up)|register)(?![a-z])")
_MAY_NAME_AUTHOR = re.compile("author|byline|user|name|nick|creator|poster|fn")
_AUTHOR = re.compile(
    r"author|byline|user[-_]?name|nick|creator|poster|(?<![a-z])(?:name|user|fn)(?![\w-])|[-_]name\b", re.IGNORECASE
)
# What stands beside a name, and is often named after it: "author-rank".
_BESIDE_AUTHOR = re.compile(
    r"(?:rank|group|role|badge|flair|title|avatar|photo|stats?|count|reputation|date|time|bio|label|location)s?(?![a-z])",
    re.IGNORECASE,
)
_OF_A_THING = re.compile(
    r"(?:category|company|tag|forum|board|node|file|group|site|product|repo|rank)[-_]+name|richtext", re.IGNORECASE
)
_NO_NAME = re.compile(
    r"(?:posted|share|re:|reply|quote|report|permalink|original poster|topic (?:author|starter))(?!\w)"
    r"|(?:by|says|said|wrote|op|ts|von|author|asked|answered|commented|submitted|follow|o(?:n|ff)line)$"
    r"|发[表布]|發表|投稿|回[复覆]|只看|[楼樓]主$|\d+ ?[楼樓]|\d\d?:\d\d|[\d.,]+k? \w+$",
    re.IGNORECASE,
)
_WORDS_AROUND_NAME = re.compile(r"^(?:posted )?by:? |^u/|^@| (?:says|said|wrote|on)$", re.IGNORECASE)
_STANDING_OUT = ("a", "b", "strong", "cite")
MAX_NAME_CHARS = 40
_MAX_ELEMENTS = 40
_MAX_ATTRIBUTE_CHARS = 200


class Name(NamedTuple):
    text: str
    signs: int
    """0 if it only stands out, as a link or in bold, and -1 for plain words. See also `MARKED`."""


def best_name(block: Block, least_signs: int = -1) -> Name | None:
    """The likeliest name in a block, or the first of several."""
    box = block.box
    candidates: list[tuple[Element | None, int]] = [
        (element, signs)
        for element in elements_in(block)
        if (signs := _signs(element)) or element.tag in _STANDING_OUT or "bold" in (element.attr("class") or "")
    ]
    candidates.append((None, _signs(box.link) if box.link else -1))
    if _is_author_box(box) or (box.parent and _is_author_box(box.parent) and not _BESIDE_AUTHOR.search(box.names)):
        candidates = [(element, max(signs, 0) + 1) for element, signs in candidates]
    for element, signs in sorted(candidates, key=itemgetter(1), reverse=True):
        if signs >= least_signs and (name := as_name(_opening(block) if element is None else _text_of(element))):
            return Name(name, signs)
    return None


def has_marked_name(block: Block) -> bool:
    return best_name(block, least_signs=1) is not None


def _text_of(element: Element) -> str:
    """A link to a profile may also hold a rank, or a second name."""
    return next(filter(as_name, element.stripped_strings), "") if len(element) > 1 else element.text


def _opening(block: Block) -> str:
    """What stands before a date. A rank or a badge may follow the name, in an element of its own."""
    first = block.nodes[0].text if block.nodes and type(block.nodes[0]) is Text else ""
    text = first if as_name(first) else block.text
    return text[: date.start()] if (date := find_date(text)) else text


def as_name(text: str) -> str | None:
    """The text without the words around a name, if it can be one."""
    return _as_name(" ".join(text.split())) if len(text) < 400 else None


@lru_cache(maxsize=512)  # Every post has the same labels and buttons.
def _as_name(text: str) -> str | None:
    name = _WORDS_AROUND_NAME.sub("", text.strip(" ·•|,–—»:：").removeprefix("- ")).strip()
    if not name or len(name) > MAX_NAME_CHARS or name.count(" ") > 4 or name[0] == "#" or " · " in name:
        return None
    is_word = any(map(str.isalpha, name)) and (len(name) > 1 or not name.isascii())
    return name if is_word and not _NO_NAME.match(name) and not find_date(name) else None


def profile_links(block: Block) -> list[Element]:
    if not block.link_chars:
        return []
    links = [block.box.link] if block.box.link else []
    for node in block.nodes[:_MAX_ELEMENTS]:
        if type(node) is Element:
            links += [node] if node.tag == "a" else node.iter_elements("a")
    return [link for link in links if _is_profile_link(link)]


def is_in_author_box(block: Block) -> bool:
    return _names_author(block.box.names)


def _is_author_box(box: Box) -> bool:
    return _names_author(box.names) or box.element.attr("itemprop") == "author"


def elements_in(block: Block) -> list[Element]:
    """A block's inline elements in reading order, each after those inside it."""
    found = []
    for node in block.nodes[-_MAX_ELEMENTS:]:
        if type(node) is Element:
            found += node.select("*")[:_MAX_ELEMENTS]
            found.append(node)
    return found


def _signs(element: Element) -> int:
    attr = element.attr
    item = attr("itemprop")
    if item == "name" and not element.closest("[itemprop~=author]"):
        return 0
    names = f"{attr('class')} {item} {attr('rel')} {attr('data-testid')}"
    return MARKED * (_is_profile_link(element) + _names_author(names[:_MAX_ATTRIBUTE_CHARS]))


@lru_cache(maxsize=512)
def _names_author(names: str) -> bool:
    return _MAY_NAME_AUTHOR.search(names.lower()) is not None and any(
        (found := _AUTHOR.search(name))
        and not _BESIDE_AUTHOR.search(name, found.end())
        and not _OF_A_THING.search(name)
        for name in names.replace("#", " ").split()
    )


def _is_profile_link(element: Element) -> bool:
    if not (address := element.attr("href")):
        return False
    address = f"/{address[:_MAX_ATTRIBUTE_CHARS].lower()}"
    return _PROFILE_URL.search(address) is not None and not _LOGIN_URL.search(address)
