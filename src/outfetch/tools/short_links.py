"""Gives each link's target once in a reply, and without the origin where it is the page's own."""

import re
from collections.abc import Container

from outfetch.convert.document import Format
from outfetch.convert.registry import FEED, HTML, MARKDOWN, OFFICE, PDF
from outfetch.excerpts.paging import fences
from outfetch.results import Page

_TARGET = re.compile(r"\](?<!\\\])\((https?://(?:[^\s()]++|\([^\s()]*+\))++)\)")
# A code span is matched so that it is passed over. Each branch starts with a character, which lets the search skip.
_CODE_OR_TARGET = re.compile(rf"`(?<!\\`)(`*+)(?:[^\n]{{1,500}}?(?<!`)`\1(?!`))?|{_TARGET.pattern}")
_ORIGIN = re.compile(r"[a-z]+://[^/?#]*")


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
    """A repeated link keeps its brackets, or a footnote's mark would join the number before it."""
    page, origin = page_url.partition("#")[0], _ORIGIN.match(page_url)
    own = f"{origin[0]}/" if origin else None
    given: set[str] = set()

    def shorten(match: re.Match[str]) -> str:
        target = match[2]
        if not target or target in spared:
            return match[0]
        if target in given and not markdown.startswith("(", match.end()):
            return "]"
        given.add(target)
        if target.startswith(f"{page}#"):
            target = target.removeprefix(page)
        elif own and target.startswith(own) and not target.startswith(("/", "\\"), len(own)):  # //x names a host.
            target = target[len(own) - 1 :]
        return f"]({target})"

    return _CODE_OR_TARGET.sub(shorten, markdown) if "](" in markdown else markdown
