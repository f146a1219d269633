"""Reads an e-book's chapters in order, each as the web page that it is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from w3lib.encoding import html_to_unicode

from outfetch.convert.formats.common import unreadable
from outfetch.convert.formats.office.output import Block, Output
from outfetch.convert.formats.office.package import Package, beside
from outfetch.convert.html.dom import Element, Text, parse
from outfetch.convert.html.parsing import within_limit, xhtml_as_html
from outfetch.convert.html.reader import fragment_text

MISSING_CHAPTER = "A chapter that the book lists is missing from its file, or is not text."

# Addresses under this one are files of the book, which no one can fetch.
_INSIDE = "https://book.invalid/"
_INNER_LINK = re.compile(
    rf"(!?)\[((?:[^\[\]\\]|\\.|\[[^\[\]]*\]){{0,2000}}+)\]\({re.escape(_INSIDE)}[^\s()]*(?:\([^\s()]*\)[^\s()]*)*\)"
)
_RULE = re.compile(r"([^{}]*+)\{([^{}]*+)\}")
_CLASS = re.compile(r"(?:^|,)\s*(?:span)?\.([\w-]+)\s*(?=,|$)")
_LOOKS = {
    "sup": re.compile(r"vertical-align\s*:\s*super|(?<![\w-])top\s*:\s*-0?\.[2-9]\d*em"),
    "sub": re.compile(r"vertical-align\s*:\s*sub|(?<![\w-])top\s*:\s*0?\.[2-9]\d*em"),
    "s": re.compile("line-through"),
}
_HIDES = re.compile(r"display\s*:\s*none")


def read_epub(package: Package, output: Output) -> Iterator[Block]:
    book = package.tree(package.book_part).whole()
    parts = {item.get("id"): beside(package.book_part, item.get("href", "")) for item in book.iter("item")}
    locked = {
        beside("", each.get("URI", "")) for each in package.xml("META-INF/encryption.xml").iter("CipherReference")
    }
    style_sheet = cache(lambda part: _decoded(package.read(part)) if part in package else "")
    title = next((each.text for each in book.iter("title") if each.text), "")
    for part in dict.fromkeys(parts.get(each.get("idref"), "") for each in book.iter("itemref")):
        if part in locked:
            raise unreadable("The book is encrypted by its seller (DRM). Look for a copy without that.")
        if (
            part not in package
            or b"<" not in (body := package.read(part))[:1024]
            or body.startswith((b"\xff\xd8", b"\x89"))
        ):
            output.note(MISSING_CHAPTER)
            continue
        source, notes = within_limit(xhtml_as_html(_decoded(body)))
        for note in notes:
            output.note(note)
        page = parse(source, positions=False)
        linked = (beside(part, link.attr("href") or "") for link in page.select("link[rel~=stylesheet]"))
        styles = "".join([*map(style_sheet, linked), *(style.text for style in page.select("style"))])
        output.pictures += len(page.select("img,image"))
        markdown = fragment_text(_with_marks(page.select_one("body"), styles), _INSIDE + part, plain=False)
        if markdown := _without_inner_links(markdown).strip():
            if title and not markdown.startswith(f"# {title}\n"):
                yield Block(output.cell(title), "heading", 1)
            title = ""
            yield Block(markdown, "markdown")


def _decoded(body: bytes) -> str:
    return html_to_unicode(None, body)[1]


def _with_marks(body: Element | None, styles: str) -> str:
    """The chapter's HTML, with tags in place of the spans that typesetting programs put around every piece of text."""
    if body is None:
        return ""
    by_class: defaultdict[str, str] = defaultdict(str)
    for selectors, declarations in _RULE.findall(re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", styles)):
        for name in _CLASS.findall(selectors):
            by_class[name] += f"{declarations};"
    for span in body.select("span"):
        declared = "".join([*(by_class[name] for name in (span.attr("class") or "").split()), span.attr("style") or ""])
        if _HIDES.search(declared):
            span.replace_with(Text(""))
        elif tag := next((tag for tag, look in _LOOKS.items() if look.search(declared)), None):
            span.replace_with(Element(tag, None, list(span.children)))
        elif (
            declared and set(span.attrs) <= {"class", "style"} and "display" not in declared and not span.closest("pre")
        ):
            span.unwrap()
    return body.html


def _without_inner_links(markdown: str) -> str:
    def shown(link: re.Match[str]) -> str:
        label = _without_inner_links(link[2])
        return f"[Picture: {label}]" if link[1] and label else label

    return _INNER_LINK.sub(shown, markdown)
