"""Lists the links of a page, with their text: from the anchors of HTML, and from the Markdown of any other document."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from outfetch.convert.characters import one_line
from outfetch.convert.decode import decode
from outfetch.convert.detect_type import reader_for
from outfetch.convert.document import Document
from outfetch.convert.heading_ids import plain_title
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.link_targets import is_same_page, markdown_target
from outfetch.convert.html.parsing import parse_page, within_limit
from outfetch.convert.html.visibility import place_templates, remove_unseen
from outfetch.convert.registry import HTML, MARKDOWN, Reader
from outfetch.urls.url import join_url

# A long base URL is repeated in every link, so the list can be far larger than its page.
MAX_CHARS = 5_000_000
TOO_MANY = f"The list of links was cut at {MAX_CHARS:,} characters."
NONE = "The page has no links."
_TEXT_CHARS = 200
_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://")

_MARKDOWN_LINK = re.compile(
    r"""
    (?P<image>!)? \[ (?P<text> (?: [^\[\]\n\\] | \\. | \[[^\[\]\n]{0,200}+\] ){0,500}+ ) \]
        \( <? (?P<target> (?: [^\s()<>] | \([^\s()]{0,200}+\) ){1,4000}+ ) >? (?:\ "[^"\n]{0,200}+")? \)
    | ^\ {0,3} \[ (?P<label> [^\^\]\n][^\]\n]{0,200}+ ) \]:\ <? (?P<defined> [^\s<>]++ )
    | (?P<bare> https?:// (?: [!#-'*-;=?-Z^_a-z~] | \([^\s()]{0,200}+\) )++ )
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPED_IN_TEXT = str.maketrans({"[": r"\[", "]": r"\]", "\\": r"\\"})


class Link(NamedTuple):
    url: str
    text: str
    context: str = ""
    """The words beside it, such as the term of an index entry or the description in llms.txt."""


def page_links(
    body: bytes, content_type: str | None, url: str | None, content: str, reader: Reader | None = None
) -> Iterator[Link]:
    """Each link that a reader can see, menus included, in page order. `content` is what `body` was read as."""
    reader = reader or reader_for(content_type, body, url)
    if reader is HTML:
        return html_links(decode(body, content_type, url, is_html=True), url)
    if reader is MARKDOWN and body:
        content = decode(body, content_type, url, is_html=False)
    return markdown_links(content, url)


def as_links(document: Document, body: bytes, content_type: str | None, url: str | None, reader: Reader) -> Document:
    """`document`, which was read from `body`, with the list of its links for content."""
    texts: dict[str, str] = {}
    chars = 0
    for link in page_links(body, content_type, url, document.content, reader):
        chars += len(link.url) + len(link.text)
        if chars > MAX_CHARS:
            break
        texts[link.url] = texts.get(link.url) or link.text
    notes = (TOO_MANY,) if chars > MAX_CHARS else () if texts else (NONE,)
    return replace(
        document,
        content=link_list(Link(*item) for item in texts.items()),
        notes=document.notes + notes,
        headings=(),
        anchors={},
        anchor_ends={},
        partial=False,
    )


def link_list(links: Iterable[Link]) -> str:
    """A Markdown list, with one link on each line."""
    return "\n".join(f"- [{link.text.translate(_ESCAPED_IN_TEXT)}]({markdown_target(link.url)})" for link in links)


def html_links(source: str, url: str | None) -> Iterator[Link]:
    _, body, head = parse_page(within_limit(source)[0])
    base = (head.base and absolute(head.base, url)) or url
    place_templates(body)
    # Whoever asks for links wants a frame's too, though it shows no text.
    frames = body.select("iframe[src]:not([hidden], [style*=none], [width='0'], [height='0'])")
    remove_unseen(body, head.styles, has_script=head.has_script)
    for element in [*body.iter_elements(("a", "area")), *frames]:
        href = element.attr("src" if element.tag == "iframe" else "href")
        if href is not None and (target := absolute(href, base)) and not _same_page(target, url):
            yield Link(target, _short(_text(element)), _short(_beside(element)))


def markdown_links(source: str, url: str | None) -> Iterator[Link]:
    for match in _MARKDOWN_LINK.finditer(source):
        target = absolute(match["target"] or match["defined"] or match["bare"].rstrip(".,;:!?*'"), url)
        if target and not match["image"] and not _same_page(target, url):
            after = source[match.end() : match.end() + _TEXT_CHARS].partition("\n")[0].partition("[")[0]
            yield Link(target, _short(plain_title(match["text"] or match["label"] or "")), _short(after))


def absolute(href: str, base: str | None) -> str:
    """The URL in normal form, or "" if there is nothing to visit. With no base, a relative one stays relative."""
    try:
        target = join_url(base or href, href)
    except ValueError:
        return "" if base or href.startswith("#") else one_line(href)
    return target if target.startswith(_SCHEMES) else ""


def _same_page(target: str, url: str | None) -> bool:
    """A link to a place in the page. One to the page itself is listed, since it has the page's name in a menu."""
    return "#" in target and is_same_page(target, (url or "").partition("#")[0])


def _text(element: Element) -> str:
    if element.tag == "a" and (text := element.text.strip()):
        return text
    image = element.select_one("img[alt]")
    named = element.attr("aria-label") or element.attr("title") or element.attr("alt")
    return named or (image is not None and image.attr("alt")) or ""


def _beside(element: Element) -> str:
    before, after = element.previous_sibling, element.next_sibling
    half = _TEXT_CHARS // 2
    return " ".join(
        (before.data[-half:] if isinstance(before, Text) else "", after.data[:half] if isinstance(after, Text) else "")
    )


def _short(text: str) -> str:
    return one_line(text[: _TEXT_CHARS * 4])[:_TEXT_CHARS]
