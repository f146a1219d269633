"""Gives each link's target once in a reply, and without the origin where it is the page's own."""

import re
from collections import defaultdict
from collections.abc import Container
from typing import NamedTuple

from outfetch.convert.document import Format
from outfetch.convert.registry import FEED, HTML, MARKDOWN, OFFICE, PDF
from outfetch.excerpts.paging import fences
from outfetch.results import Page
from outfetch.text import shorten

_TARGET = re.compile(r"\](?<!\\\])\((https?://(?:[^\s()]++|\([^\s()]*+\))++)\)")
# A code span is matched so that it is passed over. Each branch starts with a character, which lets the search skip.
_CODE_OR_TARGET = re.compile(rf"`(?<!\\`)(`*+)(?:[^\n]{{1,5000}}?(?<!`)`\1(?!`))?|{_TARGET.pattern}")
_LABEL_CHARS = 30
# Two links this close, with none between them, are one entry's, as a picture and its title are.
_ADJACENT_CHARS = 12


def is_converted(page: Page, format: Format) -> bool:
    """Whether the content is a page's Markdown, and not a file that the caller may want letter for letter."""
    if format not in ("markdown", "full"):
        return format == "links"
    if MARKDOWN.has_type(page.content_type):
        return not re.split("[?#]", page.final_url)[0].lower().endswith(MARKDOWN.extensions)
    return any(reader.has_type(page.content_type) for reader in (HTML, PDF, OFFICE, FEED))


def targets_in_code(markdown: str) -> set[str]:
    """What looks like a link's target inside a code block. A part or a passage may lack the block's fences."""
    if "```" not in markdown and "~~~" not in markdown:
        return set()
    return {
        target for start, end in fences(markdown, len(markdown)) for target in _TARGET.findall(markdown, start, end)
    }


def with_short_links(markdown: str, page_url: str, spared: Container[str]) -> str:
    """A repeat names the link that gave its target, as `[Download][Version 1]`, or as `[text]` if that is evident.

    It keeps its brackets, or a footnote's mark would join the number before it. If no link can be named without
    doubt, the target is given again.
    """
    links = [_link(markdown, each) for each in _CODE_OR_TARGET.finditer(markdown) if each[2] and each[2] not in spared]
    targets_of: dict[str, set[str]] = defaultdict(set)
    for link in links:
        targets_of[link.label].add(link.target)
    labels: dict[str, str] = {}
    parts, done, previous = [], 0, None
    for link in links:
        follows = previous == link.target and link.opens - done <= _ADJACENT_CHARS
        if not (follows or link.target in labels) or markdown.startswith("(", link.end):
            written = f"]({_relative(link.target, page_url)})"
        elif follows or labels[link.target] == link.label:
            written = "][]" if markdown.startswith("[", link.end) else "]"  # Or the next link would seem to be named.
        else:
            written = f"][{labels[link.target]}]"
        if link.label and len(targets_of[link.label]) == 1:
            labels.setdefault(link.target, link.label)
        parts += [markdown[done : link.closes], written]
        done, previous = link.end, link.target
    return "".join([*parts, markdown[done:]])


class _Link(NamedTuple):
    label: str
    """The start of its text. Empty if it has none, or holds a picture."""
    target: str
    opens: int
    closes: int
    end: int


def _link(markdown: str, target: re.Match[str]) -> _Link:
    closes = target.start()
    opens = max(markdown.rfind("[", max(closes - 1000, 0), closes), 0)
    text = markdown[opens + 1 : closes] if markdown[opens] == "[" else ""
    label = "" if "]" in text else shorten(text.replace("`", "").replace("*", "").replace("\\", ""), _LABEL_CHARS)
    return _Link(label, target[2], opens, closes, target.end())


def split_origin(url: str) -> tuple[str, str]:
    """The origin, and what follows the slash after it."""
    parts = url.split("/", 3)
    return "/".join(parts[:3]), "".join(parts[3:])


def _relative(target: str, page_url: str) -> str:
    page = page_url.partition("#")[0]
    if target.startswith(f"{page}#"):
        return target.removeprefix(page)
    path = target.removeprefix(split_origin(page_url)[0])
    return path if path.startswith("/") and not path.startswith(("//", "/\\")) else target  # //x names a host.
