"""Removes what highlighters add to a listing: its header bar, its line numbers and its second copy."""

import re
from collections.abc import Iterator
from itertools import chain, islice, takewhile

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import LABEL_CLASS, class_of, elements, first_texts, label, short_text
from outfetch.convert.html.markdown.code_blocks import GUTTER_CLASS, LAID_OUT, LANGUAGES, code_text, language

_BAR_WORDS = re.compile(
    r"\b(?:copy|copied|code|to|clipboard|plain(?:text)?|te?xt|view|raw|source|print|wrap|edit|run|expand"
    r"|select|all|language|try)\b|[复複][制製]|已|一键|代[码碼]|如下|语言|运行|展开|收起|コピー|[:：!?\[\]]"
    f"|{site_markup.TOOLBAR_WORDS.pattern}"
)
_BAR_TAGS = ("div", "span", "button", "a", "figcaption", "header", "small", "label", "ul", "section", "em")
_CONTROLS = 'button,a[href="#"],a[href^=javascript]'
_NOT_IN_A_BAR = f"pre,h1,h2,h3,h4,h5,h6,[role=tab],.{LABEL_CLASS}"
_MAX_BAR_CHARS = 80
_MAX_NEIGHBOURS = 8
_TOOLBAR_CLASS = re.compile(r"toolbar|^bar$|copy-?(?:btn|but|code)")
_LANGUAGE_LABEL = re.compile(r"(?<![a-z])lang(?:uage)?(?:[-_]*(?:label|name|tag|badge))?(?:\s|$)")
_LABEL_NAME = re.compile(rf"^(?!.*(?:token|hljs|cm-|pl-)).*(?:{_LANGUAGE_LABEL.pattern}|label|header|toolbar)")
_FILE_NAME = re.compile(r"\w[./]\w")


def tidy_listings(listings: list[Element]) -> None:
    seen: set[Node] = set()
    tables = []
    for pre in listings:
        if pre.closest("body") and not _numbers(pre) and not (pre.parent and pre.parent.closest("pre")):
            if pre.attr(LAID_OUT) is None:
                _clear_inside(pre)
                _remove_opening_label(pre)
                _remove_line_numbers(pre)
            _clear_around(pre, seen)
            tables.append(pre.closest("table"))
    for table in filter(None, dict.fromkeys(tables)):
        _unfold(table)


def _remove_line_numbers(pre: Element) -> None:
    """Numbers that no class names: they count from 1, each in an element of its own, and there is one for each line."""
    if next(pre.stripped_strings, "") not in ("1", "01", "001"):
        return
    numbers: list[Element] = []
    for node in pre.descendants:
        if type(node) is Text and node.data.strip().lstrip("0") == str(len(numbers) + 1):
            holder = node.parent
            if not isinstance(holder, Element) or len(holder) > 1 or holder.matches(site_markup.NUMBER_TOKENS.selector):
                continue
            if not numbers or _looks(holder) == _looks(numbers[0]):
                numbers.append(holder)
    lines = [line for line in code_text(pre).splitlines() if line.strip() and not line.strip().isdecimal()]
    if not numbers or len(lines) > len(numbers) or (len(numbers) == 1 and not numbers[0].closest("pre td,pre th")):
        return
    gaps = [number.next_sibling for number in numbers]
    if all(type(gap) is Text and gap.data[:1] in " \n" for gap in gaps):
        for gap in gaps:
            if type(gap) is Text:
                gap.data = gap.data.removeprefix(" ")
    for number in numbers:
        number.extract()


def _looks(element: Element) -> tuple[str, str | None, str | None]:
    return element.tag, element.attr("class"), element.attr("style")


def _clear_inside(pre: Element) -> None:
    """Some sites put the header bar inside the `<pre>`, beside the `<code>`."""
    code = pre.select("code")
    if len(code) != 1 or pre.select_one("div,span[class*=lang],span[class*=copy]") is None:
        return
    for part in (code[0], *elements(islice(code[0].ancestors, 3))):
        if part == pre:
            return
        for neighbour in (*_nearest(part.previous_siblings), *_nearest(part.next_siblings)):
            if _is_bar(neighbour, pre, names_language=True):
                neighbour.extract()
            elif neighbour.tag == "div" and short_text(neighbour, _MAX_BAR_CHARS) and not _numbers(neighbour):
                pre.insert_before(neighbour)  # A file's name.


def _remove_opening_label(pre: Element) -> None:
    """The header bar may be the first thing in the listing, at any depth. A line of code may read `python` too."""
    first = next(iter(first_texts(pre)), None)
    bar = None
    for part in takewhile(pre.__ne__, elements(first.ancestors)) if first else ():
        if part.tag == "code" or short_text(part, _MAX_BAR_CHARS) is None or part.text.strip() == pre.text.strip():
            break
        if _LABEL_NAME.search(class_of(part)) or (part.tag == "div" and part.select_one(_CONTROLS)):
            bar = part
    if bar is not None and _is_bar(bar, pre, names_language=True):
        bar.extract()


def _clear_around(pre: Element, seen: set[Node]) -> None:
    """Work outward from a listing, as far as the wrappers that hold nothing else."""
    for part in chain([pre], elements(pre.ancestors)):
        if part in seen or part.tag in ("body", "main", "article", "li"):
            return
        seen.add(part)
        before = _clear_side(_nearest(part.previous_siblings), pre, is_before=True)
        if not (_clear_side(_nearest(part.next_siblings), pre, is_before=False) and before):
            return


def _clear_side(neighbours: list[Element], pre: Element, *, is_before: bool) -> bool:
    """Remove the decorations among `neighbours` up to the first content. Return whether there was none."""
    for element in neighbours:
        if _is_gutter(element):
            if element.tag == "td" and (table := element.closest("table")):
                table.attrs["role"] = "presentation"
            element.extract()
        elif _is_bar(element, pre, names_language=is_before) or _is_copy(element, pre):
            element.extract()
        elif element.matches("p,pre,h1,h2,h3,h4,h5,h6") or short_text(element, _MAX_BAR_CHARS) is None:
            return False
    return True


def _nearest(siblings: Iterator[Node]) -> list[Element]:
    return list(elements(islice(siblings, _MAX_NEIGHBOURS)))


def _numbers(element: Element) -> list[int]:
    """The numbers in an element that holds nothing else."""
    numbers: list[int] = []
    for piece in element.stripped_strings:
        words = piece.split() if piece[0].isdecimal() else [piece[0]]
        if not all(word.isdecimal() and len(word) < 8 for word in words):
            return []
        numbers += map(int, words)
    return numbers


def _is_gutter(element: Element) -> bool:
    """Whether it is a column of line numbers: named so, or a cell that counts up. A bare `<pre>` may be output."""
    numbers = _numbers(element)
    if numbers and (GUTTER_CLASS.search(class_of(element)) or element.matches(site_markup.LINE_NUMBER_CELLS.selector)):
        return True
    if element.tag != "td" or (len(numbers) < 2 and not (numbers and element.select_one("pre"))):
        return False
    return numbers == list(range(numbers[0], numbers[0] + len(numbers))) and (len(numbers) > 1 or numbers == [1])


def _is_bar(element: Element, pre: Element, *, names_language: bool) -> bool:
    """Whether `element` has only controls and the listing's language, which it gives `pre` if `names_language`."""
    is_named = _LANGUAGE_LABEL.search(class_of(element)) is not None
    if element.tag not in _BAR_TAGS and not (
        element.tag in ("p", "dt") and (is_named or element.select_one(_CONTROLS))
    ):
        return False
    text = short_text(element, _MAX_BAR_CHARS)
    if text is None or element.matches("[role=tablist]") or element.select_one(_NOT_IN_A_BAR):
        return False
    if _TOOLBAR_CLASS.search(class_of(element)) and not _FILE_NAME.search(text):
        return True
    if not text or element.select_one("img"):
        return False
    words = _BAR_WORDS.sub(" ", " ".join(element.stripped_strings).lower()).split()
    declared = language(pre)
    if not words or words == [declared]:
        return True
    if len(words) > 1 or not (words[0] in LANGUAGES or (is_named and words[0].isalnum())) or not names_language:
        return False
    pre.attrs["data-language"] = declared or words[0]
    return True


def _unfold(table: Element) -> None:
    """Turn a table of listings into blocks, each under its column's heading, since a pipe table's cell is one line."""
    if table.attr("role") == "presentation" or table.select_one("table") or table.closest("pre"):
        return
    rows = table.select("tr")
    headings = list(elements(rows[0])) if rows and not rows[0].select_one("td") else []
    with_code = [row for row in rows if any("\n" in code_text(pre) for pre in row.select("pre"))]
    if not with_code or len(with_code) * 3 < len(rows) - bool(headings):
        return
    names = [short_text(heading, _MAX_BAR_CHARS) for heading in headings]
    if all(names) and not table.select_one("[colspan],[rowspan]"):
        for row in rows[1:]:
            for name, cell in zip(names, elements(row), strict=False):
                cell.insert(0, label(name or ""))
        for heading in headings:
            heading.extract()
    table.attrs["role"] = "presentation"


def _is_copy(element: Element, pre: Element) -> bool:
    """Whether `element` repeats `pre`: as hidden plain source, or in the colours of a light or a dark theme."""
    if element.matches(site_markup.LISTING_COPIES.selector):
        return True
    names = class_of(element) + class_of(pre)
    return element.tag == "pre" and "dark" in names and "light" in names and element.text == pre.text
