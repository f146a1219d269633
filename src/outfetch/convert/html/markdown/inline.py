"""Writes a run of inline nodes as Markdown, or as plain text."""

import re
from collections.abc import Iterable

from outfetch.convert.characters import one_line, without_invisible
from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import BLOCK_TAGS
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import NOTE_TAG, VERBATIM_TAG
from outfetch.convert.html.link_targets import Links
from outfetch.convert.html.markdown.code_blocks import code_span, code_text
from outfetch.convert.html.markdown.gaps import have_gap
from outfetch.convert.html.markdown.sub_superscripts import script, text_with_scripts
from outfetch.convert.html.markdown.tex import contains_tex, ends_in_formula, without_shortcodes
from outfetch.convert.html.style_sheets import StyleSheets

# The parser lets no NUL through, so it can stand for a line break while white space is collapsed.
BREAK = "\0"

# Stands for the indentation of code in a cell, which must not be collapsed.
_KEPT_SPACE = "\1"
_BLANKS = f" \t\r\n\xa0\u3000\u200b{BREAK}"
_MARKS = {"a": "a", "b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~", "strike": "~~"}
_CODE_TAGS = frozenset(("code", "kbd", "samp", "tt"))
# Side by side with no space between, these are apart on the screen: a style sheet separates them.
_ITEM_TAGS = frozenset(("a", "button", "label", "time", "small"))
_TOUCHING_TAGS = frozenset(("sup", "sub", NOTE_TAG, VERBATIM_TAG))
_UNSPACED_TAGS = _TOUCHING_TAGS | _CODE_TAGS | {"rt", "ruby"}
_PERMALINKS = frozenset(("", "#", "¶", "§", "🔗", "link", "permalink", "anchor", "edit"))
# Only what a Markdown parser would act on: snake_case, 2 * 3 and [1] stay as they are.
_MARKUP = re.compile(
    r"(?=[\\`*_\]<])(?:\\(?=[!-/:-@\[-`{-~])|`|\*(?! )|(?<! )\*|(?<!\w)_+(?=\w)|\](?=\()|<(?=[A-Za-z/!?]))"
)
_LAZY_SOURCES = ("data-src", "data-original", "data-lazy-src", *site_markup.LAZY_IMAGES, "src")
_ICON_PIXELS = 32


def escape(text: str) -> str:
    """`text` with a backslash before each character that Markdown would take for markup."""
    if "_" in text or "*" in text or "\\" in text or "<" in text or "`" in text or "](" in text:
        if ("\\" in text or "$" in text or "{" in text) and contains_tex(text):
            return text  # An escape would change the formula.
        return _MARKUP.sub(_escape_match, text)
    return text


def _escape_match(match: re.Match[str]) -> str:
    return "".join(f"\\{char}" for char in match[0])


def link(label: str, target: str) -> str:
    if ("[" in label or "]" in label) and label.count("[") != label.count("]"):
        label = re.sub(r"(?<!\\)([\[\]])", r"\\\1", label)
    return f"<{target}>" if label == target and "://" in target else f"[{label}]({target})"


class InlineWriter:
    """Writes the text, emphasis, links, images and code inside one block, and collects the ids that it meets."""

    def __init__(self, links: Links, plain: bool, address_chars: int, styles: StyleSheets | None = None) -> None:
        self._styles = styles or StyleSheets([], Element("body"))
        self.links = links
        self.address_chars = address_chars
        """How many more characters the targets of links and images may take. Below zero, they are left out."""
        self.plain = plain
        self.ids: list[str] = []
        """The link targets met since the caller last cleared this."""
        self._open: set[str] = set()
        self._in_formula = False

    def write(self, nodes: Iterable[Node], within: str = "") -> str:
        """One line, with `BREAK` where the page breaks it. `within` is "heading", "cell", "a" or nothing."""
        self._open = {within, "**"} if within == "heading" else {within}
        self._in_formula = False
        text = without_invisible(self._write(nodes))
        if "\n" in text or "\xa0" in text or "\t" in text or "\r" in text or "  " in text:
            text = " ".join(text.split())
        if BREAK in text:
            text = text.replace(f" {BREAK}", BREAK).replace(f"{BREAK} ", BREAK)
        return text.strip(_BLANKS).replace(_KEPT_SPACE, " ")

    def target(self, href: str) -> str:
        """Where a link or an image leads, or "" if that is this page or there is no room to say."""
        if self.address_chars < 0:
            return ""
        target = self.links.other_page(href)
        self.address_chars -= len(target)
        return target

    def _write(self, nodes: Iterable[Node]) -> str:
        # This recurses with one call a level, since a page may nest 512 deep and Python allows 1,000.
        plain, opened = self.plain, self._open
        parts: list[str] = []
        previous_tag = previous_mark = ""
        previous: Node | None = None
        for node in nodes:
            if type(node) is Text:
                if not (text := node.data):
                    continue
                if previous_tag and text[0].isalnum() and self._have_gap(previous, parts[-1], node, text):
                    parts.append(" ")
                previous = node
                if self._in_formula or "$" in text or "\\" in text or "[/" in text:
                    parts.append(self._text_with_formulas(text))
                else:
                    parts.append(text if plain else escape(text))
                previous_tag = previous_mark = ""
                continue
            if type(node) is not Element:
                continue
            tag = node.tag
            if identifier := node.attr("id"):
                self.ids.append(identifier)
            mark = ""
            if tag in _LEAF_TAGS:
                text = self._leaf(node, tag)
            else:
                mark = _MARKS.get(tag, "")
                if mark == "*" and self._in_formula:
                    mark = "_"  # A Markdown converter took two of the formula's underscores for emphasis.
                if mark in opened:
                    mark = ""
                elif mark:
                    opened.add(mark)
                text = self._write(node)
                if mark:
                    opened.discard(mark)
                if tag != "span":
                    text = self._decorate(node, tag, mark, text)
            if not text:
                continue
            if previous_tag:
                last = parts[-1]
                if mark and mark == previous_mark != "a" and last.endswith(mark) and text.startswith(mark):
                    parts[-1], text = last.removesuffix(mark), text.removeprefix(mark)
                    if text and self._have_gap(previous, parts[-1], node, text):
                        parts.append(" ")
                elif _stand_apart(previous_tag, last[-1:], tag, text[0]) or self._have_gap(previous, last, node, text):
                    parts.append(" ")
            elif parts and parts[-1][-1:] != " " and self._have_gap(previous, parts[-1], node, text):
                parts.append(" ")
            parts.append(text)
            previous, previous_tag, previous_mark = node, tag, mark
        return "".join(parts)

    def _have_gap(self, left: Node | None, before: str, right: Node, after: str) -> bool:
        """Whether the style parts two words. A heading may be animated with a box for each letter."""
        end, start = before[-1:], after[0]
        if not (end.isalnum() or end in ")%*~€") or not (start.isalnum() or start in "$€£¥[*~"):
            return False
        if left is None or len(before) == len(after) == 1:
            return False
        if (
            type(left) is Element
            and type(right) is Element
            and (_are_two_numbers(left, end, right, start) or _are_two_labels(left, before, right, after))
        ):
            return True
        is_attached = any(type(node) is Element and node.tag in _UNSPACED_TAGS for node in (left, right))
        return not is_attached and have_gap(left, right, self._styles)

    def _text_with_formulas(self, text: str) -> str:
        written = without_shortcodes(text) if "[/" in text else text
        was_open, self._in_formula = self._in_formula, ends_in_formula(written, self._in_formula)
        return written if self.plain or was_open or written != text else escape(text)

    def _decorate(self, element: Element, tag: str, mark: str, text: str) -> str:
        if tag == "a" and (name := element.attr("name")):
            self.ids.append(name)
        core = text.strip(_BLANKS)
        if not core:
            return BREAK if tag in BLOCK_TAGS else text
        if tag in BLOCK_TAGS:
            # Only a table cell holds blocks.
            return f"{BREAK}{'- ' * (tag == 'li')}{core}{BREAK}" if tag not in ("td", "th") else f" {core} "
        if tag == "a":
            marked = self._link(element, core) if mark else core
        elif mark and (not self.plain or mark == "~~") and BREAK * 2 not in core:  # Struck text no longer holds.
            marked = f"{mark}{core}{mark}"
        elif tag in ("sup", "sub"):
            marked = script(element, core)
        elif tag == NOTE_TAG:
            return f"^[{core}]"
        elif tag == "button":
            return "" if "heading" in self._open and core.startswith("Copy") else f" {core} "
        elif tag == "q":
            marked = f"“{core}”"
        elif tag == "rt":
            marked = f"({core})"
        else:
            return text
        return marked if len(core) == len(text) else text.replace(core, marked, 1)

    def _link(self, anchor: Element, label: str) -> str:
        href = anchor.attr("href") or ""
        if "#" in href:
            bare = label.lower().strip("[]")
            if bare in _PERMALINKS and (len(bare) < 2 or "heading" in self._open):
                return ""
        target = "" if self.plain else self.target(href)
        return link(label.replace(BREAK, " "), target) if target else label

    def _leaf(self, element: Element, tag: str) -> str:
        if tag == "br":
            return BREAK
        if tag == "img":
            image = self._image(element)
            return f" {image} " if len(image) > 5 else image
        if tag == "input":
            return (
                "" if self.plain or not _starts_item(element) else "[ ] " if element.attr("checked") is None else "[x] "
            )
        if tag == "pre":
            lines = filter(str.strip, code_text(element).replace("  ", _KEPT_SPACE * 2).splitlines())
            return BREAK.join(("", *(lines if self.plain else map(code_span, lines)), ""))
        if len(element) > 1:
            for line_break in element.select("br"):
                line_break.replace_with(Text(" "))
        text = text_with_scripts(element)
        code = text.strip()
        if self.plain or tag == VERBATIM_TAG or not code:
            return text
        if "a" not in self._open and len(element) == 1 and type(only := element[0]) is Element and only.tag == "a":
            return text.replace(code, self._link(only, code_span(code)), 1)
        return text.replace(code, code_span(code), 1)

    def _image(self, image: Element) -> str:
        alt = image.attr("alt")
        label = one_line(alt) if alt else ""
        size = (image.attr("width") or image.attr("height") or "").removesuffix("px")
        if (len(size) < 3 and size.isdecimal() and int(size) <= _ICON_PIXELS) or image.has_class("emoji"):
            # An icon says something only as an emoji, or as the tick in a table.
            return escape(label) if "cell" in self._open or (len(label) < 5 and not label.isascii()) else ""
        if self.plain:
            return label
        if not label and (alt is not None or "a" in self._open):
            return ""
        for name in _LAZY_SOURCES:
            if (source := image.attr(name)) and (target := self.target(source)):
                return f"!{link(escape(label), target) if label != target else f'[]({target})'}"
        return f"!{link(escape(label), '')}" if label else ""


_LEAF_TAGS = _CODE_TAGS | {"br", "img", "input", "pre", VERBATIM_TAG}


def _starts_item(checkbox: Element) -> bool:
    """A task list's box, which a form's filter is not."""
    return checkbox.attr("disabled") is not None or "task" in (checkbox.attr("class") or "")


def _are_two_numbers(left: Element, end: str, right: Element, start: str) -> bool:
    """A struck price beside the new one, or digits in boxes of two kinds. An editor splits a number by style alone."""
    if not (end.isdecimal() or end in "~€") or not (start.isdecimal() or start in "~$€£¥"):
        return False
    if not _UNSPACED_TAGS.isdisjoint((left.tag, right.tag)):
        return False
    kinds = left.attr("class"), right.attr("class")
    return "~" in (end, start) or (all(kinds) and kinds[0] != kinds[1])


def _are_two_labels(left: Element, before: str, right: Element, after: str) -> bool:
    """A brand beside a product's name, in boxes of two kinds. A word in two colours goes on with no space."""
    if not (left.tag == right.tag == "span" and after[0].isupper() and " " in after.strip()):
        return False
    kinds, end = (left.attr("class"), right.attr("class")), before[-2:]
    return all(kinds) and kinds[0] != kinds[1] and len(end) == 2 and end.isascii() and end.isalpha()


def _stand_apart(left_tag: str, left: str, right_tag: str, right: str) -> bool:
    if left in f" {BREAK}" or right in f" {BREAK},.;:)" or not _TOUCHING_TAGS.isdisjoint((left_tag, right_tag)):
        return False
    if left_tag in _ITEM_TAGS and right_tag in _ITEM_TAGS:
        return True
    # Editors split words across spans, but hardly ever before a capital or between letters and digits.
    if not left.isascii():
        return False
    return (right.isupper() or right in "$€£[") if left.islower() or left.isdigit() or left in ":)" else False
