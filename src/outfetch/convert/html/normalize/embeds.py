"""Replaces a frame or an embedded document with a link to it."""

import re

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import class_of

EMBED_CLASS = "outfetch-embed"

_SOURCES = ("data-src", "data-lazy-src", "src", "data", "pdfsrc")
_NO_DOCUMENT = re.compile(r"about:|javascript:|data:|blob:|[^?#]*\.(?:swf|svg|gif|png|jpe?g)(?:$|[?#])")
# Advertisements, trackers and widgets, by the words in their address, class or id.
_NOT_CONTENT = re.compile(
    r"(?<![a-z])(?:ads?|adv|pixel|sync|login|chat|comments?|banner|sandbox)(?![a-z])|advert|adse[nr]|"
    r"adclient|analytics|track(?:er|ing)|captcha|consent|privacy|"
    r"newsletter|subscri|widgets?/(?:like|share|follow)|(?:like|share|follow|tweet)[-_]?b(?:utto|t)n"
    f"|{site_markup.AD_FRAMES.pattern}"
)
_MIN_PIXELS = {"width": 150, "height": 100}
_MAX_TITLE_CHARS = 100


def link_embeds(frames: list[Element]) -> None:
    for frame in frames:
        source = _source(frame)
        if not source or frame.closest("noscript,object:has(> embed) > embed") or _is_small(frame):
            continue
        title = (frame.attr("title") or frame.attr("aria-label") or "").strip()[:_MAX_TITLE_CHARS]
        address = source[:500].lower().partition("?")[0]
        is_file = address.endswith((".pdf", ".doc", ".docx", ".xlsx", ".pptx"))
        names = f"{address} {class_of(frame)} {frame.attr('id') or ''}".lower()
        if _NO_DOCUMENT.match(address) or (not is_file and _NOT_CONTENT.search(names)) or frame.parent is None:
            continue
        kind = frame.tag if frame.tag in ("video", "audio") else "document" if is_file else "page"
        link = Element("a", {"href": source}, [Text(f"Embedded {kind}: {title}" if title else f"Embedded {kind}")])
        # The wrapper is hidden if the frame was.
        looks = {name: value for name in ("id", "class", "style", "hidden") if (value := frame.attr(name)) is not None}
        frame.insert_before(Element("div", looks, [Element("p", {"class": EMBED_CLASS}, [link])]))
        frame.attrs.pop("id", None)


def _source(frame: Element) -> str:
    if frame.tag in ("video", "audio") and frame.attr("controls") is None:
        return ""  # A moving background.
    if frame.tag == "script":
        return (frame.attr("src") or "").replace(".js", "", 1)  # A gist's script writes the page of the same name.
    holders = (frame, *frame.select("source,embed")[:1])
    return next((value.strip() for holder in holders for name in _SOURCES if (value := holder.attr(name))), "")


def _is_small(frame: Element) -> bool:
    style = frame.attr("style") or ""
    for side, least in _MIN_PIXELS.items():
        styled = re.search(rf"(?<![\w-]){side}: ?(\d{{1,3}})(?:px|;|$)", style)
        size = styled[1] if styled else (frame.attr(side) or "").removesuffix("px")
        if len(size) < 4 and size.isdecimal() and int(size) < least and frame.tag != "audio":
            return True
    return False
