"""Writes a pop-up or a margin note where it stands in its sentence, as `^[text]`."""

import re
from itertools import islice

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import BLOCK_TAGS
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import HIDDEN, NOTE_TAG, class_of, elements, first_texts, reveal, short_text
from outfetch.convert.html.normalize.footnotes import LABEL, MAX_LABEL_CHARS, MAX_NOTE_CHARS

_NOTE_CLASS = re.compile(r"(?:foot|side|end|margin)[-_]?note(?!-word)")
_NOTE_ATTRIBUTES = (
    *("data-footnote", "data-footnote-content", "data-note", "data-text", "data-content"),
    *site_markup.NOTE_ATTRIBUTES,
    "title",
)
_TAG = re.compile(r"</?[a-z][^<>]{0,500}>")


def show_inline_notes(candidates: list[Element]) -> None:
    """`candidates` are elements whose tag or class suggests a note or a tooltip."""
    for element in candidates:
        if element.tag in BLOCK_TAGS or element.tag in ("label", "input") or not element.closest("body"):
            continue
        is_named = element.matches(site_markup.INLINE_NOTES.selector) or _NOTE_CLASS.search(class_of(element))
        if (is_named or _pops_up_from_mark(element)) and not element.closest(NOTE_TAG):
            _show(element)


def _pops_up_from_mark(element: Element) -> bool:
    """Hidden text counts as a note only right after a raised or bracketed number that a reader can see."""
    mark = element.previous_sibling
    if mark is None or not element.matches(f"{HIDDEN},[style*=hidden]"):
        return False
    if type(mark) is Element:
        label = "" if mark.matches(HIDDEN) else short_text(mark, MAX_LABEL_CHARS) or ""
    else:
        label = mark.text.strip() if type(mark) is Text else ""
    return LABEL.fullmatch(label) is not None and (label[0] == "[" or mark.closest("sup") is not None)


def _show(element: Element) -> None:
    text = element.text.strip()
    if len(text) > MAX_NOTE_CHARS or text.startswith("[^") or element.select_one("h1,h2,h3") or _starts_block(element):
        return
    if len(text) <= MAX_LABEL_CHARS and (not text or LABEL.fullmatch(text)):
        stated = _stated_note(element)
        if not stated:
            return
        element.text = stated
    elif element.tag in ("a", "button") or sum(map(str.isalnum, text[:40].lower().removeprefix("footnote"))) < 3:
        return
    element.remove("label,input,button:not(:only-child)")
    for part in (element, *element.iter_elements()):
        if part == element or "note" in class_of(part) or part.matches("[role=tooltip],[class*=tooltip],[class*=pop]"):
            reveal(part)
        if part.tag in BLOCK_TAGS:
            part.tag = "span"
            part.append(Text(" "))
    for piece in first_texts(element)[:-1]:
        if not LABEL.fullmatch(piece.data.strip()) or piece.data.strip().isalpha():
            break
        piece.data = ""
    element.tag = NOTE_TAG


def _stated_note(mark: Element) -> str:
    """The note that a mark has in an attribute, unless its text follows it too."""
    holders = (mark, *mark.select("a,button")[:1])
    stated = next((value for each in holders for name in _NOTE_ATTRIBUTES if (value := each.attr(name))), "")
    following = next(elements(islice(mark.next_siblings, 1)), None)
    if len(stated) <= MAX_LABEL_CHARS or (following is not None and "note" in class_of(following)):
        return ""
    return f"{_TAG.sub('', stated[:MAX_NOTE_CHARS])} {mark.attr('data-url') or ''}"


def _starts_block(element: Element) -> bool:
    """A note in a sentence follows some of its words. One that does not is a list's entry, or small print."""
    for part in (element, *elements(islice(element.ancestors, 3))):
        if part.tag in BLOCK_TAGS:
            break
        before = "".join([node.text for node in islice(part.previous_siblings, 4)]).strip(" \n\t:")
        if before and not before.startswith("[^") and not (len(before) < 9 and before[-1].isdigit()):
            return False
    return not element.matches(HIDDEN)
