"""Marks references to footnotes, and keeps a note whenever its mark is kept, wherever the page has put it."""

import re
from collections import Counter
from itertools import islice
from urllib.parse import unquote

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import BLOCK_TAGS, Box, Layout
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import HIDDEN, class_of, elements, first_texts, reveal, short_text, verbatim

_NUMBER = r"(?:note |[注註※*] ?)?(?:\d{1,4}|[a-z]{1,2}|[ivx]{3,4}|[*†‡§①-⑳]{1,3})"
LABEL = re.compile(rf"[\[(（［〔【]?\s?({_NUMBER})(?::\d\d?)?\s?[\])）］〕】]?[.:]?")
"""What a mark says: 1, [2], a, †, 注3."""
MAX_LABEL_CHARS = 12
MAX_NOTE_CHARS = 10_000

_NOTE_WORDS = re.compile(f"note|(?<![a-z])(?:fn|{site_markup.NOTE_MARKS.pattern})|foot")
_NOTE_LIST = re.compile(r"(?<![a-z])(?<!has.)(?<!with.)(?:foot|side|end|margin)-?notes?(?![a-z])")
_REFERENCES = ("aria-describedby", "aria-controls", "popovertarget")
_BACKLINKS = (
    "[class*=backlink],[class*=backref],[class*=footnote-back],[class*=footnote-return],"
    + site_markup.NOTE_BACKLINKS.selector
)
_OUT_OF_CONTENT = f"footer,nav,template,dialog,[role=contentinfo],{HIDDEN}"
_MAX_NAME_CHARS = 30


class Footnotes:
    """The footnotes of a page, each with the marks that refer to it. Making it rewrites `body`.

    `links` are the links that may be marks, and `named` the elements with "note" in their class.
    """

    def __init__(self, body: Element, links: list[Element], named: list[Element]) -> None:
        self._body = body
        self._marks: list[tuple[Element, Element]] = []
        self._notes: dict[Element, list[Element]] = {}
        self._numbers: dict[Node, str] = {}
        if marks := [(link, label) for link in links if (label := _mark_label(link))]:
            self._pair(marks)
        self._unlinked = self._find_unlinked(named) if named else []

    def __contains__(self, element: Element) -> bool:
        return element in self._notes

    def keep(self, layout: Layout, keep: list[bool]) -> None:
        """Add to `keep` each note that a kept block refers to, and those that no link leads to."""
        if not self._marks and not self._unlinked:
            return
        boxes: dict[Node, Box] = {box.element: box for box in layout.boxes}
        waiting, wanted = dict(self._notes), list(self._unlinked)
        for mark, target in self._marks:
            if target not in waiting:
                continue
            citing = next((boxes[each] for each in mark.ancestors if each in boxes), None)
            if citing and keep[citing.start]:
                wanted += waiting.pop(target, ())
        for box in filter(None, map(boxes.get, wanted)):
            keep[box.start : box.end] = [True] * (box.end - box.start)

    def _pair(self, marks: list[tuple[Element, str]]) -> None:
        targets = {each.attr("id") or each.attr("name"): each for each in self._body.select("[id],a[name]")}
        cited_from: set[Node] = set()
        # Marks with different numbers and one target point to the whole list of sources.
        uses = Counter(name for name, _ in {(_target_name(link), label) for link, label in marks})
        for link, label in marks:
            name = _target_name(link)
            spellings = (name, unquote(name), *[prefix + name for prefix in site_markup.NOTE_ID_PREFIXES])
            target = next(filter(None, map(targets.get, spellings)), None)
            if target is None or target in cited_from or not link.closest("body") or link.closest(HIDDEN):
                continue
            if target not in self._notes:
                parts = _note_at(target) if uses[name] == 1 else []
                if not parts or parts[0] in link.ancestors:
                    continue
                self._notes[target] = parts
                self._bring_in(parts, link, label)
            raised = link.parent if isinstance(link.parent, Element) and link.parent.tag == "sup" else link
            cited_from.update((link, raised, *elements(islice(link.previous_siblings, 1))))
            mark = verbatim(f"[^{label}]", link.attr("id"))
            link.replace_with(mark)
            if raised != link:
                raised.tag = "span"
                for node in (mark.previous_sibling, mark.next_sibling):
                    if type(node) is Text and node.data in ("[", "]"):
                        node.data = ""
                reveal(raised)
            self._marks.append((mark, target))

    def _bring_in(self, parts: list[Element], mark: Element, label: str) -> None:
        """Put the note under its label, and move it into the content if it stands outside or is hidden."""
        note = parts[0]
        home = mark.closest("main,[role=main]") or self._body
        is_outside = note.closest(_OUT_OF_CONTENT) is not None or home not in note.ancestors
        for part in parts:
            part.remove(_BACKLINKS)
            for link in part.select('a[href*="#"]'):
                if not any(map(str.isalnum, link.text)) or link.matches(site_markup.NOTE_NUMBERS.selector):
                    link.clear()
        if note.tag == "table":
            note.attrs["role"] = "presentation"
        if is_outside or self._number_of(note) != label:
            _relabel(parts, label)
        if is_outside:
            for part in parts:
                reveal(part)
                part.tag = "div"
                (mark.closest("article") or home).append(part)

    def _number_of(self, note: Element) -> str:
        """The number that a plain ordered list puts before a note."""
        item = note if note.tag == "li" else note.parent
        if item is None or item.parent is None or not item.matches("ol:not([start]) > li"):
            return ""
        if item not in self._numbers:
            self._numbers |= {each: str(number) for number, each in enumerate(elements(item.parent), 1)}
        return self._numbers[item]

    def _find_unlinked(self, named: list[Element]) -> list[Element]:
        """The boxes that are called notes, on a page whose marks are no links. Small print has the same name."""
        boxes = {each: None for each in named if each.tag in BLOCK_TAGS and _NOTE_LIST.search(class_of(each))}
        if not boxes or self._marks:
            # A list with a linked note in it is kept whole.
            return [box for box in boxes if box.select_one("[id]") in self._notes and not box.closest("footer")]
        mark = next((each for each in self._body.select("sup") if _label(each)), None)
        notes = []
        for box in boxes:
            if box.parent in boxes or box.closest(f"nav,dialog,{HIDDEN}") or box.select_one("h1,main,article,form"):
                continue
            if mark is None or box in mark.ancestors:
                is_wanted = box.closest("article") is not None and not box.closest("footer")
            else:
                is_wanted = box.closest("article,main") is not None or _starts_with_label(box)
            if is_wanted:
                notes.append(box)
        home = mark and (mark.closest("article,main,[role=main]") or self._body)
        for box in notes:
            if home and (box.closest("footer") or home not in box.ancestors) and box not in home.ancestors:
                home.append(box)
            box.tag = "div" if box.tag in ("footer", "aside") else box.tag
        return notes


def _label(element: Element) -> re.Match[str] | None:
    return LABEL.fullmatch(short_text(element, MAX_LABEL_CHARS) or "")


def _starts_with_label(box: Element) -> bool:
    texts = [text.data.strip() for text in first_texts(box)[:2]]
    return (
        box.tag == "ol"
        or box.select_one("ol,sup") is not None
        or any(re.match(r"[\[(]?1\b|[*†※注]", each) for each in texts)
    )


def _target_name(link: Element) -> str:
    return (link.attr("href") or "").partition("#")[2] or next(filter(None, map(link.attr, _REFERENCES)), "")


def _mark_label(link: Element) -> str:
    """The number or sign of a link that looks like a footnote's mark, or ""."""
    label = _label(link)
    if label is None:
        return (short_text(link, _MAX_NAME_CHARS) or "") if link.matches("sup[class*=footnote] > a") else ""
    roles = " ".join([link.attr(name) or "" for name in ("role", "rel", "epub:type", "name")])
    names = f"{class_of(link)} {roles[:200]} {_target_name(link)[:100]}".lower()
    is_mark = link.closest("sup") or link.select_one("sup") or _NOTE_WORDS.search(names) or label[0][0] in "[［〔（※"
    return label[1] if is_mark and "back" not in names else ""


def _note_at(target: Element) -> list[Element]:
    """The block that holds a note, and the next if the first has only the label. Nothing if it is a section."""
    if target.tag == "template" and len(target):
        target.insert_before(target := Element("div", None, list(target[0].children)))
    is_popup = target.matches(f"{HIDDEN},[popover]") and bool(target.text.strip())
    blocks = (each for each in elements((target, *target.ancestors)) if each.tag in BLOCK_TAGS)
    block = target if is_popup else next(blocks, None)
    if block is None or block.tag in ("main", "article", "pre") or block.select_one("h1,h2,h3"):
        return []
    text = block.text.strip()
    if len(text) > MAX_NOTE_CHARS:
        return []
    if text and not LABEL.fullmatch(text):
        return [] if block.matches("h1,h2,h3,h4,h5,h6") else [block]
    following = next(elements(islice(block.next_siblings, 3)), None)
    return [block, following] if following is not None and following.tag in BLOCK_TAGS else []


def _relabel(parts: list[Element], label: str) -> None:
    """Start the note's first line with `[^label]:`, in place of the label that the page gave it."""
    texts = [text for part in parts for text in first_texts(part)]
    while len(texts) > 1 and texts[0].data.strip(" \n\t\xa0[]()（）［］〔〕.:") in ("", label):
        texts.pop(0).data = ""
    if texts:
        first = texts[0]
        first.data = first.data.lstrip()
        for given in (f"[{label}]", f"（{label}）", f"{label}. ", f"{label} " * (not label.isalnum()), ". "):
            first.data = first.data.removeprefix(given)
        start: Node = first
        while start.parent not in parts and isinstance(start.parent, Element) and start.parent.tag not in BLOCK_TAGS:
            start = start.parent
        start.insert_before(verbatim(f"[^{label}]: "))
