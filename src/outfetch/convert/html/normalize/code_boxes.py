"""Finds the listings that a page sets without a `<pre>`, and makes each of them one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from outfetch.convert.html import site_markup
from outfetch.convert.html.blocks import BLOCK_TAGS
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import class_of, elements, is_same_kind, short_text
from outfetch.convert.html.markdown.code_blocks import GUTTER_CLASS, LAID_OUT, LANGUAGES, language

_LINE_HOLDERS = site_markup.LINE_HOLDERS.selector
_LINE_CLASS = re.compile(rf"code[-_]*line(?![a-z-])|{site_markup.CODE_LINES.pattern}")
_CODE_CLASS = re.compile(
    r"(?<![a-z])(?:(?:source|php|block)?code(?:block|box|body|main|content|sample|snippet)?|highlight(?:er)?"
    rf"|syntax|terminal|verbatim|{site_markup.CODE_BOXES.pattern})(?![a-z])|language-"
)
_MONOSPACED = re.compile(r"monospace|courier|consolas|monaco|menlo", re.IGNORECASE)
_KEEPS_SPACE = re.compile(r"white-space: ?(?:pre|break-spaces)|whitespace-pre")
_BOX_TAGS = ("div", "p", "section", "blockquote", "td", "table", "ol", "textarea")
_NOT_IN_CODE = "pre,h1,h2,h3,h4,h5,h6,ul,dl,table,img,svg,script,style,iframe,ins,input,form,blockquote,[hidden]"
_ENDS_A_LINE = "br,div + div,p + p,li + li,tr + tr"
_CODE_PUNCTUATION = re.compile(
    r"[={}]|[A-Za-z][(\[]|;$|^[ \xa0]{0,40}[$#>] | --?[a-z]|</\w|^\xa0[ \xa0]\S", re.MULTILINE
)
_CHARS_PER_SIGN = 80
_SAMPLE_PIECES = 400
_TOP = re.compile(r"(?<![\w-])top: ?(\d{1,9})px")
_SOURCE_BREAK = re.compile(r"\n[ \t\n]*")


def make_listings(candidates: list[Element], tables: list[Element]) -> None:
    """`candidates` are elements whose tag, class or font may mean code."""
    for table in tables:
        if table.tag == "table" and not table.closest("pre"):
            _unfold_numbered_lines(table)
    candidates = [each for each in dict.fromkeys(candidates) if not _is_in_sentence(each)]
    for element in _outside_listings(candidates):
        if holder := _known_holder(element):
            _make_pre(holder)
    lines: list[Element] = []
    spans: list[Element] = []
    judged: set[Element] = set()
    for element in _outside_listings(candidates):
        if element.tag == "code" and _is_block_of_code(element):
            _make_pre(element)
        elif element.tag in _BOX_TAGS and _is_styled_as_code(element):
            if _has_lines(element):
                _make_pre_if_code(element)
            else:
                lines.append(element)
        elif element.tag in ("code", "tt") or (element.tag in ("span", "font") and _is_monospaced(element)):
            if element.select_one("br") and not element.closest("th,dt,h1,h2,h3,h4,h5,h6,a"):
                # An unclosed `<font>` nests each line in the last, so only the outermost is judged.
                if element.parent not in judged:
                    _make_pre_if_code(element)
                judged.add(element)
            else:
                spans.append(element)
    _join_lines(lines, _filled_by(spans))


def _unfold_numbered_lines(table: Element) -> None:
    """Make a listing of a table in which each row is a line's number and the line."""
    first = table.select_one("td")
    is_code = _CODE_CLASS.search(class_of(table)) is not None
    if first is None or not (_is_named_gutter(first) or (is_code and short_text(first, 1) == "1")):
        return
    if table.select_one("table,thead,p,img,ul"):
        return
    rows = [list(elements(row)) for row in table.iter_elements("tr")]
    if len(rows) == 1 and len(rows[0]) == 2:
        # All the numbers are in one cell, and all the lines in the other.
        numbers = list(first.stripped_strings)
        if numbers and "".join("".join(numbers).split()).isdecimal() and not rows[0][1].select_one("pre"):
            _make_pre(rows[0][1])
        return
    if not rows or not all(len(cells) == 2 and _is_line_number(cells[0], at) for at, cells in enumerate(rows, 1)):
        return
    lines = [line for _, line in rows]
    if any(line.select_one("div + div,br + *") for line in lines):
        return
    looks = " ".join([f"{class_of(each)} {each.attr('style')}" for each in (table, *table.select("tr")[:1], lines[0])])
    is_set_as_code = _CODE_CLASS.search(looks) or _MONOSPACED.search(looks) or lines[0].select_one("pre,code")
    if is_set_as_code or (not first.text.strip() and first.attr("data-line-number")) or _reads_as_code(*lines):
        for number, line in rows:
            if identifier := number.attr("id"):
                line.attrs.setdefault("id", identifier)
            number.extract()
            for text in [node for node in line.descendants if type(node) is Text and "\n" in node.data]:
                text.data = _SOURCE_BREAK.sub("", text.data) if text.data.strip(" \t\n") else ""
            line.append(Text("\n"))
        for part in (table, *elements(table), *table.iter_elements("tr")):
            for space in [node for node in part if type(node) is Text]:
                space.extract()
        table.remove("button")
        table.tag = "pre"
        table.attrs[LAID_OUT] = ""


def _is_named_gutter(cell: Element) -> bool:
    return bool(GUTTER_CLASS.search(class_of(cell)) or cell.attr("data-line-number") or cell.attr("data-line"))


def _is_line_number(cell: Element, position: int) -> bool:
    text = short_text(cell, 8)
    return text == str(position) or (text is not None and (not text or text.isdecimal()) and _is_named_gutter(cell))


def _is_in_sentence(element: Element) -> bool:
    """Most candidates are a word of code after some prose, so this is asked first."""
    before = element.previous_sibling
    if type(before) is not Text or before.data.isspace() or element.tag not in ("code", "tt", "span", "font"):
        return False
    return "\n" not in element.text and element.select_one("br,div,.line") is None


def _outside_listings(candidates: list[Element]) -> Iterator[Element]:
    """Those that are in no `<pre>` by the time that they are reached."""
    return (each for each in candidates if not each.closest("pre") and each.closest("body"))


def _known_holder(element: Element) -> Element | None:
    """The element that holds a whole listing, if `element` is its wrapper, itself or one of its lines."""
    if element.tag in ("xmp", "listing") or element.matches(_LINE_HOLDERS):
        return element
    if element.matches(site_markup.LINE_HOLDER_WRAPPERS.selector):
        return element.select_one(_LINE_HOLDERS)
    if element.tag not in ("div", "td") or not _LINE_CLASS.search(class_of(element)) or element.select_one("pre,p"):
        return None
    if element.tag == "td":
        return element.closest("table")
    holder = element.parent
    if not isinstance(holder, Element) or holder.tag == "body" or next(elements(element.previous_siblings), None):
        return None
    return holder if all(is_same_kind(each, element) for each in elements(holder)) else None


def _is_block_of_code(code: Element) -> bool:
    """A `<code>` with lines of its own. In a sentence, a newline is only where the page's source was wrapped."""
    text = code.text.strip()
    if not text or code.closest("th,dt,h1,h2,h3,h4,h5,h6,a") or code.select_one("pre,p,h1,h2,h3"):
        return False
    if code.select_one("br,div,span.line"):
        return not code.closest("td") or _is_layout_cell(code)
    if code.matches(site_markup.BLOCK_CODE.selector):
        return True
    around = (code.previous_sibling, code.next_sibling)
    is_alone = not any(type(node) is Text and node.data.strip() for node in around)
    if "\n" not in text:
        return is_alone and code.matches("p + code:has(+ p),p + code:last-child") and _reads_as_code(code)
    if _keeps_space(code) or _CODE_CLASS.search(class_of(code)):
        return True
    return is_alone and not code.matches(f"span > *,td > *,{site_markup.INLINE_CODE.selector}")


def _is_layout_cell(code: Element) -> bool:
    table = code.closest("table")
    return table is not None and table.select_one("th") is None


def _is_styled_as_code(box: Element) -> bool:
    """A box that is named or set as code, and holds no other such box."""
    is_named = _CODE_CLASS.search(class_of(box)) or box.matches(site_markup.CODE_TEXTAREAS.selector)
    if not (is_named or _is_monospaced(box)):
        return False
    return box.select_one(f"{_NOT_IN_CODE},div[class*=code i],td[class*=code i],code") is None


def _is_monospaced(element: Element) -> bool:
    return _MONOSPACED.search(element.attr("face") or element.attr("style") or "") is not None


def _keeps_space(element: Element) -> bool:
    return _KEEPS_SPACE.search(f"{element.attr('style')} {class_of(element)}") is not None


def _has_lines(box: Element) -> bool:
    """Whether the box ends lines itself. A paragraph's newlines only wrap the page's source."""
    if box.select_one(_ENDS_A_LINE):
        return True
    return "\n" in box.text.strip() and (box.tag != "p" or _keeps_space(box))


def _reads_as_code(*parts: Element) -> bool:
    """Coupons, postcodes and typewritten prose have the same classes and fonts as code, but not its punctuation."""
    pieces = [piece for part in parts[:_SAMPLE_PIECES] for piece in islice(part.strings, _SAMPLE_PIECES)]
    signs = max(len(_CODE_PUNCTUATION.findall(gap.join(pieces))) for gap in ("", "\n"))
    return signs * _CHARS_PER_SIGN > sum([len(piece.strip().encode()) for piece in pieces])


def _is_declared(box: Element) -> bool:
    """Whether the box names its language, or is set as a `<pre>` is."""
    is_preformatted = _is_monospaced(box) and _keeps_space(box) and "wrap" not in (box.attr("style") or "")
    return is_preformatted or language(box) in LANGUAGES


def _make_pre_if_code(box: Element) -> None:
    if _is_declared(box) or _reads_as_code(box):
        _make_pre(box)


def _filled_by(spans: list[Element]) -> list[Element]:
    """The paragraphs that hold nothing but these spans of code."""
    sizes: Counter[Element] = Counter()
    inner = set(spans)
    for span in spans:
        paragraph = span.closest("p,div,blockquote,li,td,th,dt,dd")
        if paragraph is not None and paragraph.tag in ("p", "div", "blockquote") and span.parent not in inner:
            sizes[paragraph] += len("".join(span.text.split()))
    plain = (each for each in sizes if not each.select_one(f"a,[id],{','.join(BLOCK_TAGS)}"))
    return [each for each in plain if sizes[each] >= len("".join(each.text.split())) and not each.closest("td,pre")]


def _join_lines(boxes: list[Element], paragraphs: list[Element]) -> None:
    """Make a listing of each run of neighbours. One alone must be a box of code, or have breaks of its own."""
    lines, named = {*boxes, *paragraphs}, set(boxes)
    for first in dict.fromkeys((*boxes, *paragraphs)):
        if first.closest("pre") or _neighbour(first, forward=False) in lines:
            continue
        run = [first]
        while first.tag in ("p", "div") and (following := _neighbour(run[-1], forward=True)) and following in lines:
            run.append(following)
        if len(run) > 1:
            if _reads_as_code(*run):
                listing = Element("div")
                first.insert_before(listing)
                listing.extend(run)
                _make_pre(listing)
        elif first.select_one("br") or (first in named and first.tag != "td" and not first.select_one("a")):
            _make_pre_if_code(first)


def _neighbour(line: Element, *, forward: bool) -> Element | None:
    """The next or previous sibling of the same tag, if only white space lies between."""
    for node in islice(line.next_siblings if forward else line.previous_siblings, 2):
        if type(node) is not Text or not node.data.isspace():
            return node if type(node) is Element and node.tag == line.tag else None
    return None


def _sort_placed_lines(listing: Element) -> None:
    """An editor that draws only the lines in view adds them in any order, and places each by its `top`."""
    if listing.select_one("div[style*=top] + div[style*=top]"):
        tops = {line: _TOP.search(line.attr("style") or "") for line in elements(listing)}
        placed = {line: int(top[1]) for line, top in tops.items() if top}
        if len(placed) == len(tops):
            listing.extend([line.extract() for line in sorted(placed, key=placed.__getitem__)])


def _make_pre(listing: Element) -> None:
    listing.remove(f"thead,{site_markup.LISTING_TOOLTIPS.selector}")
    _sort_placed_lines(listing)
    if listing.select_one("br,div + div,p,tr,li") and not (_keeps_space(listing) and listing.select_one("br")):
        # Elements end the lines, so the newlines only lay out the page's source.
        for node in list(listing.descendants):
            if type(node) is Text and "\n" in node.data:
                node.data = "" if node.data.isspace() and "\xa0" not in node.data else _SOURCE_BREAK.sub("", node.data)
    if listing.tag == "td":
        listing.wrap_children(Element("pre"))
    else:
        listing.tag = "pre"
