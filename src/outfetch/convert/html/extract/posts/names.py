"""Find the texts in a block that may be a poster's name, and how plainly the markup says so."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import Block, Box
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.extract.posts.dates import DATE

MARKED = 2
"""The signs of a link to a profile, or of an element that is named for an author."""

_PROFILE_URL = re.compile(
    r"(?:^|/)(?:users?|u|members?|membres?|profiles?|profil|people|usercard)[/.?-]|[?&;]u(?:id)?=\d|/[@~]"
    f"|{site_markup.PROFILE_URLS.pattern}",
    re.IGNORECASE,
)
_LOGIN_URL = re.compile(r"(?<![a-z])(?:log[-_]?in|sign[-_]?(?:in|up)|register)(?![a-z])", re.IGNORECASE)
_AUTHOR = re.compile(
    r"author|byline|user[-_]?name|nick|creator|poster|(?<![a-z])(?:name|user|fn)(?![\w-])|[-_]name\b", re.IGNORECASE
)
# What stands beside a name, and is often named after it: "author-rank".
_BESIDE_AUTHOR = re.compile(
    r"(?:rank|group|role|badge|flair|title|avatar|photo|stats?|count|reputation|date|time|bio|label|location)s?(?![a-z])",
    re.IGNORECASE,
)
_OF_A_THING = re.compile(
    r"(?:category|company|tag|forum|board|node|file|group|site|product|repo|rank)[-_]+name", re.IGNORECASE
)
_NO_NAME = re.compile(
    r"(?:posted|share|re:|reply|quote|report|permalink|original poster|topic (?:author|starter))(?!\w)"
    r"|(?:by|says|said|wrote|op|ts|von|author|asked|answered|commented|submitted|follow|o(?:n|ff)line)$"
    r"|发[表布]|發表|投稿|回[复覆]|只看|[楼樓]主$|\d+ ?[楼樓]|[\d.,]+k? \w+$",
    re.IGNORECASE,
)
_WORDS_AROUND_NAME = re.compile(r"^(?:posted )?by:? |^u/|^@| (?:says|said|wrote|on)$", re.IGNORECASE)
MAX_NAME_CHARS = 40
_MAX_ELEMENTS = 40
_MAX_ATTRIBUTE_CHARS = 200


class Name(NamedTuple):
    text: str
    signs: int
    """0 if it only stands out, as a link or in bold, and -1 for plain words. See also `MARKED`."""


def best_name(block: Block) -> Name | None:
    """The likeliest name in a block, or the first of several."""
    box = block.box
    is_inner = box.parent is not None and _is_author_box(box.parent) and not _BESIDE_AUTHOR.search(box.names)
    in_named_box = is_inner or _is_author_box(box)
    best = None
    for text, signs in _candidates(block):
        if in_named_box:
            signs = max(signs, 0) + 1
        if (best is None or signs > best.signs) and (name := as_name(text)):
            best = Name(name, signs)
    return best


def _candidates(block: Block) -> Iterator[tuple[str, int]]:
    for element in elements_in(block):
        signs = _signs(element)
        if signs or element.tag in ("a", "b", "strong", "cite") or "bold" in (element.attr("class") or ""):
            # A link to a profile may also hold a rank, or a second name.
            yield next(filter(as_name, element.stripped_strings), "") if len(element) > 1 else element.text, signs
    link = block.box.link
    # A rank or a badge may follow the name, in an element of its own.
    first = block.nodes[0].text if block.nodes and type(block.nodes[0]) is Text else ""
    yield DATE.split(first if as_name(first) else block.text, 1)[0], _signs(link) if link else -1


def as_name(text: str) -> str | None:
    """The text without the words around a name, if it can be one."""
    return _as_name(" ".join(text.split())) if len(text) < 400 else None


@lru_cache(maxsize=512)  # Every post has the same labels and buttons.
def _as_name(text: str) -> str | None:
    name = _WORDS_AROUND_NAME.sub("", text.strip(" ·•|,–—»:：").removeprefix("- ")).strip()
    if not name or len(name) > MAX_NAME_CHARS or name.count(" ") > 4 or name[0] == "#" or " · " in name:
        return None
    is_word = any(map(str.isalpha, name)) and (len(name) > 1 or not name.isascii())
    return name if is_word and not _NO_NAME.match(name) and not DATE.search(name) else None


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
    outer = [node for node in block.nodes[-_MAX_ELEMENTS:] if type(node) is Element]
    return [each for node in outer for each in (*node.select("*")[:_MAX_ELEMENTS], node)]


def _signs(element: Element) -> int:
    names = f"{element.attr('class')} {element.attr('itemprop')} {element.attr('rel')} {element.attr('data-testid')}"
    if element.attr("itemprop") == "name" and not element.closest("[itemprop~=author]"):
        return 0
    return MARKED * (_is_profile_link(element) + _names_author(names[:_MAX_ATTRIBUTE_CHARS]))


@lru_cache(maxsize=512)
def _names_author(names: str) -> bool:
    return any(
        (found := _AUTHOR.search(name))
        and not _BESIDE_AUTHOR.search(name, found.end())
        and not _OF_A_THING.search(name)
        for name in names.replace("#", " ").split()
    )


def _is_profile_link(element: Element) -> bool:
    address = element.attr("href")
    return bool(
        address and _PROFILE_URL.search(address := address[:_MAX_ATTRIBUTE_CHARS]) and not _LOGIN_URL.search(address)
    )
