"""Parse HTML within the limit on elements, and gather what the page holds out of sight."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from outfetch.convert.html.dom import Element, Tree, parse
from outfetch.convert.html.style_sheets import StyleSheets

MAX_TAGS = 320_000
TOO_MANY_TAGS = f"The page was cut: it has more than {MAX_TAGS:,} elements."

_OUT_OF_SIGHT = ("title", "base", "meta", "script", "style", "input")
_DATA_SCRIPT_TYPE = re.compile(r"json|math/|template|html")
_VOID_TAGS = "area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr"
_FRAME_TAG = re.compile(r"<(?P<end>/)?iframe(?![\w-])[^<>]*+>", re.IGNORECASE)
_MIN_SWALLOWED_ELEMENTS = 10
_EMPTY_XML_TAG = rf"<(?!(?:{_VOID_TAGS})\b)([a-z][\w:-]*+)((?:\s[^<>]*+)?)(?:(?<=/)|/)>"


@dataclass
class Head:
    """What a page says about itself, gathered before its unseen elements are removed."""

    styles: StyleSheets
    title: str = ""
    social_type: str = ""
    generator: str = ""
    rendered: str = ""
    """Set on what a browser showed: "app" if the page as served was an empty shell, and otherwise "page"."""
    base: str | None = None
    canonical: str = ""
    next_links: list[Element] = field(default_factory=list)
    """The `<link rel=next>` elements."""
    refreshes: bool = False
    asks_password: bool = False
    has_script: bool = False
    json_ld: list[str] = field(default_factory=list)


def parse_page(source: str) -> tuple[Tree, Element, Head]:
    """The tree, its body and its head."""
    tree = _parse(source)
    if any("<" in frame.text for frame in tree.iter_elements("iframe")) and (closed := _close_frames(source)) != source:
        tree = _parse(closed)
    body = tree.select_one("body") or _frames_as_links(tree)
    return tree, body, _survey(tree, body)


def _close_frames(source: str) -> str:
    """Close each frame that has no end tag, and so swallows the rest of the page as its unseen text.

    That is an `<iframe/>`, one in `<noscript>`, which a browser that runs scripts never sees, or one that takes most of
    the page with it. Any other may be there to hide what follows.
    """
    cuts = [0]
    for tag, following in pairwise([*_FRAME_TAG.finditer(source), None]):
        if tag is None or tag["end"]:
            continue
        inside = source[tag.end() : following.start() if following else None]
        if "</noscript>" in inside and "<noscript" not in inside.partition("</noscript>")[0]:
            cuts.append(tag.end())
        elif not (following and following["end"]):
            is_most = tag.end() * 2 < len(source) and inside.count("</") >= _MIN_SWALLOWED_ELEMENTS
            if is_most or (tag[0].endswith("/>") and "</" in inside):
                cuts.append(tag.end())
    return "</iframe>".join([source[start:end] for start, end in pairwise([*cuts, len(source)])])


def _parse(source: str) -> Tree:
    return parse(source, positions=False, allow_declarative_shadow_roots=False)


def xhtml_as_html(source: str) -> str:
    """Close each `<tag/>`. HTML ignores the slash, so an empty `<script/>` would swallow the rest of the page."""
    return re.sub(_EMPTY_XML_TAG, lambda tag: f"<{tag[1]}{tag[2].removesuffix('/')}></{tag[1]}>", source)


def within_limit(source: str) -> tuple[str, list[str]]:
    """Memory goes by elements, not by bytes. A table's cell takes half as much as the others."""
    if len(source) <= MAX_TAGS * 3 or source.count("<") <= MAX_TAGS:
        return source, []
    step = MAX_TAGS // 10
    tags = 0
    for start in range(0, len(source), step):
        part = source[start : start + step]
        tags += part.count("<") - part.count("</") - part.count("<td") // 2
        if tags > MAX_TAGS:
            return source[:start], [TOO_MANY_TAGS]
    return source, []


def _survey(tree: Tree, body: Element) -> Head:
    root = tree.select_one("html")
    elements = list(tree.iter_elements(_OUT_OF_SIGHT))
    styles = StyleSheets([element for element in elements if element.tag == "style"], body)
    head = Head(styles, rendered=(root.attr("data-rendered") if root is not None else "") or "")
    social_title = ""
    for element in elements:
        tag = element.tag
        if tag == "meta":
            name = (element.attr("property") or element.attr("name") or element.attr("http-equiv") or "").lower()
            if name == "og:title":
                social_title = element.attr("content") or ""
            elif name == "og:type":
                head.social_type = element.attr("content") or ""
            elif name == "generator":
                head.generator = f"{head.generator[:200]} {element.attr('content')}"
            elif name == "refresh":
                head.refreshes = True
        elif tag == "script":
            kind = element.attr("type")
            if kind and "ld+json" in kind:
                head.json_ld.append(element.text)
            elif not head.has_script:
                head.has_script = not kind or not _DATA_SCRIPT_TYPE.search(kind)
        elif tag == "input":
            if not head.asks_password and element.attr("type") == "password":
                head.asks_password = not element.closest("[hidden],[style*=none]")
        elif tag == "base":
            head.base = head.base or element.attr("href")
        elif tag == "title" and not head.title and not element.closest("svg"):
            head.title = element.text.strip()
    for link in tree.select("link:is([rel=canonical i],[rel~=next i])"):
        if "next" in (link.attr("rel") or "").lower():
            head.next_links.append(link)
        else:
            head.canonical = head.canonical or link.attr("href") or ""
    head.title = head.title or social_title
    return head


def _frames_as_links(tree: Tree) -> Element:
    """A frameset has no body: its content is the pages that it frames."""
    body = Element("body")
    for frame in tree.iter_elements("frame"):
        if source := frame.attr("src"):
            anchor = Element("a", {"href": source})
            anchor.text = frame.attr("title") or frame.attr("name") or source
            body.append(Element("p", None, [anchor]))
    return body
