"""Remove what a reader cannot see, since injected instructions hide there. Keep what a click or a script shows."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import Classes, class_of, elements, select_tagged, short_text
from outfetch.convert.html.hidden_css import MAY_HIDE, Hiding, hiding_of
from outfetch.convert.html.style_sheets import StyleSheets

_NEVER_TEXT = frozenset(
    "script style svg iframe object canvas video audio select datalist textarea rp noembed noframes title "  # noqa: SIM905
    "template".split()
)
_SELDOM_SHOWN = {"dialog": "[open]", "input": "[type=checkbox]"}
_SCREEN_READER_CLASSES = frozenset(("sr-only", "visually-hidden", "visuallyhidden", *site_markup.SCREEN_READER_CLASSES))
_HIDING_CLASSES = frozenset(("hidden", "invisible", *site_markup.HIDING_CLASSES))
_SUSPECT_CLASSES = {"hidden": "[class*=hidden]"} | {
    name: f".{name}" for name in sorted(_SCREEN_READER_CLASSES | _HIDING_CLASSES) if "hidden" not in name
}
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[:-]!?(?:block|flex|grid|inline|table|contents|visible|not-sr)")
_SHOWN_BY_STYLE = re.compile(r"display: ?(?:block|flex|grid|inline|table)|visibility: ?visible|opacity: ?1")
_PANEL_GROUP_NAME = re.compile(r"(?<![a-z])tab(?!le)|accordion|collaps|faq")
_PANEL_NAME = re.compile(rf"{_PANEL_GROUP_NAME.pattern}|panel|answer|spoiler|toggle|expand|more")
# A selector of what stands inside a set of panels or slides.
_OPENED_BY_CLICK = re.compile(rf"(?:{_PANEL_NAME.pattern}|slide|carousel|closed)[\w.-]{{0,60}}[\s>]", re.IGNORECASE)
_STREAMED_ID = re.compile(site_markup.STREAMED_IDS.pattern)
_CONTROL_ATTRIBUTES = ("aria-controls", "data-target", *site_markup.PANEL_TARGETS, "data-tab")
_OVERLAY_NAME = re.compile(r"modal|dialog|popup|cookie|consent|menu")
_MESSAGE_NAME = re.compile(r"error|alert|warn|success|fallback|support|offline|loading|toast|tip")
_BODY_NAME = re.compile(r"content|article|body|post|entry|story|text|main")
_ANIMATED_NAME = re.compile(r"animat|fade|reveal|lazy")
_SHOWN_WHEN_EMPTY = frozenset(("img", "input", "br", "hr", "td", "th", "area"))
_ARTICLE_TAGS = frozenset(("div", "section", "article", "main"))
_NOT_PROSE_TAGS = frozenset(("a", "button", "h1", "h2", "nav", "header", "footer", "aside"))
_MAX_NAME_CHARS = 300
_MIN_BODY_SIZE = 500
_MIN_SHORT_SIZE = 60
_MIN_BODY_PARAGRAPHS = 3
_MIN_BODY_LINKS = 20
_MAX_HIDDEN_WRAPPERS = 3
_MIN_ANSWERS = 3
_MAX_QUESTION_CHARS = 200


def remove_unseen(body: Element, styles: StyleSheets, *, has_script: bool = False, is_rendered: bool = False) -> None:
    # A walk by tag takes a third of the time of a list of selectors.
    for element in list(body.iter_elements((*_NEVER_TEXT, *_SELDOM_SHOWN))):
        if element.tag in _NEVER_TEXT or not element.matches(_SELDOM_SHOWN[element.tag]):
            element.extract()
    _show_empty_dates(body, styles.classes)
    hidden = dict(_hidden_by_rules(styles)) | _hidden_by_attributes(body, styles.classes)
    if not hidden:
        return
    panels = _Panels(body)
    unseen = {each: hiding for each, hiding in hidden.items() if hiding is Hiding.DISGUISED or each not in panels}
    for answer in _answers([each for each, hiding in unseen.items() if hiding is Hiding.SWITCHED_OFF]):
        del unseen[answer]

    # Take them all out before measuring them, so that text in nested hidden elements is counted once.
    placeholders = {element: Text("") for element in unseen}
    for element, placeholder in placeholders.items():
        element.replace_with(placeholder)
    if is_rendered and body.text.strip():
        return  # Its scripts have run, so no hidden content is waiting for one.
    sizes = {each: size for each, hiding in unseen.items() if hiding is Hiding.SWITCHED_OFF and (size := _size(each))}
    shown = _Shown(body)
    for element in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_MAX_HIDDEN_WRAPPERS]:
        if _is_hidden_body(element, sizes[element], shown, has_script):
            for each in _with_wrappers(element, placeholders):
                placeholders[each].replace_with(each)
            return
    if has_script and (article := _short_article(unseen, body)):
        for each in _with_wrappers(article, placeholders):
            placeholders[each].replace_with(each)


def _short_article(unseen: dict[Element, Hiding], body: Element) -> Element | None:
    """The hidden text of a page that shows a headline and next to nothing under it."""
    if _shows_prose(body):
        return None
    sizes = {
        each: _prose_size(each)
        for each, hiding in unseen.items()
        if hiding is Hiding.SWITCHED_OFF and each.tag in _ARTICLE_TAGS and not each.select_one("form,button")
        if not _OVERLAY_NAME.search(_names(each)) and not _MESSAGE_NAME.search(_names(each))
    }
    article = max(sizes, key=sizes.__getitem__, default=None)
    if article is None or not _has_headline(body, article):
        return None
    is_named = article.tag in ("article", "main") or _BODY_NAME.search(_names(article))
    return article if sizes[article] >= max(_prose_size(body) * (1 if is_named else 3), _MIN_SHORT_SIZE) else None


def _has_headline(body: Element, article: Element) -> bool:
    """Whether the page's title stands as a heading. A hidden "Access denied" has a heading of its own."""
    element = body.parent and body.parent.select_one("title")
    title = "".join(element.text.split()) if element else ""
    headings = ["".join(each.text.split()) for each in (*body.select("h1,h2")[:5], *article.select("h1")[:1])]
    return any(heading and (heading in title or title in heading) for heading in headings)


def _shows_prose(body: Element) -> bool:
    """Most pages have a long paragraph, which is found sooner than their text is measured."""
    paragraphs = (each for each in body.iter_elements("p") if len(each.text.strip()) > _MIN_BODY_SIZE // 2)
    return any(not each.closest("footer") for each in paragraphs) or _prose_size(body) > _MIN_BODY_SIZE


def _prose_size(element: Element) -> int:
    """The bytes of text outside links, headings and menus, counted only as far as a body's least size."""
    size = 0
    boxes = [element]
    while boxes and size <= _MIN_BODY_SIZE:
        for node in boxes.pop():
            if type(node) is Text:
                size += len(node.data.strip().encode())
            elif type(node) is Element and node.tag not in _NOT_PROSE_TAGS:
                boxes.append(node)
    return size


def _names(element: Element) -> str:
    return f"{element.attr('class')} {element.attr('id')} {element.attr('role')}".lower()


def _answers(hidden: list[Element]) -> list[Element]:
    """The answers of a list of questions: several hidden boxes of one class, each right after a question."""
    by_class: dict[str, list[Element]] = {}
    for element in hidden if len(hidden) >= _MIN_ANSWERS else ():
        before = next(elements(islice(element.previous_siblings, 3)), None)
        if before is not None and (short_text(before, _MAX_QUESTION_CHARS) or "").rstrip(" +").endswith(("?", "？")):
            by_class.setdefault(class_of(element), []).append(element)
    return [each for group in by_class.values() if len(group) >= _MIN_ANSWERS for each in group]


def _size(element: Element) -> int:
    """The UTF-8 bytes of an element's text, or 0 if they are too few for an article."""
    text = element.text
    size = len(" ".join(text.split()).encode()) if len(text) * 3 >= _MIN_BODY_SIZE else 0
    return size if size >= _MIN_BODY_SIZE else 0


class _Shown:
    """The sizes of what a page shows, each measured once and only if it is needed."""

    def __init__(self, body: Element) -> None:
        self._body = body

    @cached_property
    def size(self) -> int:
        return _size(self._body)

    @cached_property
    def size_outside_links(self) -> int:
        return self.size - _link_size(self._body)


def _is_hidden_body(element: Element, size: int, shown: _Shown, has_script: bool) -> bool:
    """Whether this is the page's content, kept out of sight until a script has run."""
    if element.tag in ("noscript", "main") or element.select_one("main,article,h1"):
        return size >= shown.size
    if _OVERLAY_NAME.search(_names(element)):
        return False
    if len(element.select("a")) >= _MIN_BODY_LINKS and size >= shown.size:
        return True
    if not has_script and len(element.select("p,section,li,br")) < _MIN_BODY_PARAGRAPHS:
        return False
    # The menus around an article do not count against it.
    own = size - _link_size(element)
    return own >= _MIN_BODY_SIZE and own >= shown.size_outside_links


def _link_size(element: Element) -> int:
    return len(" ".join(" ".join([link.text for link in element.iter_elements("a")]).split()).encode())


def _with_wrappers(element: Element, placeholders: dict[Element, Text]) -> list[Element]:
    """A removed element, and the removed elements that it stood in."""
    chain = [element]
    while len(chain) < _MAX_HIDDEN_WRAPPERS:
        *_, root = placeholders[chain[-1]].ancestors
        if type(root) is not Element or root not in placeholders:
            break
        chain.append(root)
    return chain


def place_templates(body: Element) -> None:
    """Put streamed content and declarative shadow trees where a browser would show them."""
    # The parser leaves a template that opens the page in the head.
    head = body.parent and body.parent.select_one("head")
    for template in reversed(head.select("template[id]") if head else []):
        body.insert(0, template)
    slots = {}
    has_any = select_tagged(body, "template", "div[hidden][id]")
    for element in body.select("template,div[hidden][id]") if has_any else ():
        name = element.attr("id") or ""
        if element.tag == "template":
            slots[name] = element
            if element.attr("shadowrootmode") and len(element):
                element.insert_before(*element[0].children)
        elif _STREAMED_ID.fullmatch(name):
            del element.attrs["hidden"]
            slot = slots.pop(name.replace("S:", "B:"), None) or slots.pop(name.replace("S:", "P:"), None)
            if slot is not None and slot.parent is not None and element not in slot.ancestors:
                if "B:" in (slot.attr("id") or ""):
                    _remove_fallback(slot)
                slot.insert_before(element)


def _show_empty_dates(body: Element, classes: Classes) -> None:
    """Write out the dates that a script was meant to write."""
    for element in (*select_tagged(body, "time"), *classes.containing(*site_markup.EMPTY_DATES)):
        if len(element):
            continue
        if found := re.match(r"\d{4}-\d\d-\d\d", element.attr("datetime") or element.attr("title") or ""):
            element.text = found[0]


def _remove_fallback(slot: Element) -> None:
    """React puts its "Loading" between the slot and a `<!--/$-->` comment."""
    following = list(islice(slot.next_siblings, 20))
    ends = [index for index, node in enumerate(following) if getattr(node, "data", "") == "/$"]
    for node in following[: ends[0]] if ends else [node for node in following[:1] if type(node) is Text]:
        node.extract()


def _hidden_by_rules(styles: StyleSheets) -> Iterator[tuple[Element, Hiding]]:
    for element, selector, (hiding, takes_room) in styles.matching(MAY_HIDE, _hiding_of_rule):
        names = class_of(element)
        if _is_empty(element) or (hiding is Hiding.SWITCHED_OFF and _OPENED_BY_CLICK.search(selector)):
            continue
        if takes_room and (_ANIMATED_NAME.search(names) or element.matches(site_markup.FADING_IN.selector)):
            continue
        is_overruled = _SHOWN_WHEN_WIDE.search(names) or _SHOWN_BY_STYLE.search(element.attr("style") or "")
        if not is_overruled and element.closest("body") and not styles.shows(selector):
            yield element, hiding


def _is_empty(element: Element) -> bool:
    """Many hidden elements are icons and placeholders, which have nothing to hide."""
    return not len(element) and element.tag not in _SHOWN_WHEN_EMPTY


def _hiding_of_rule(declarations: str) -> tuple[Hiding, bool] | None:
    """How a rule hides, and whether the element keeps its place, as one does that is about to fade in."""
    hiding = hiding_of(declarations, sizes_children=True)
    return (hiding, hiding is Hiding.SWITCHED_OFF and "none" not in declarations) if hiding else None


def _hidden_by_attributes(body: Element, classes: Classes) -> dict[Element, Hiding]:
    # Pages repeat their attributes, and the parser copies those of an unclosed `<b>` into every later paragraph.
    by_style, by_classes = cache(hiding_of), cache(_hiding_of_classes)
    found: dict[Element, Hiding | None] = {}
    # Each selector costs a pass over the page, so only the classes that it has are asked for.
    if selectors := [selector for part, selector in _SUSPECT_CLASSES.items() if classes.has(part)]:
        found = {element: by_classes(element.attr("class") or "") for element in body.select(",".join(selectors))}
    for element in (*body.select("[hidden]:not([hidden=until-found])"), *select_tagged(body, "noscript")):
        found[element] = Hiding.SWITCHED_OFF
    for element in body.select("[style]"):
        # What is known of the element can only excuse a style, so most are settled without it.
        if len(element) or element.tag in _SHOWN_WHEN_EMPTY:
            style = element.attr("style") or ""
            if by_style(style):
                has_no_font = "font-size:0" in style or "font-size: 0" in style
                sizes_children = has_no_font and element.select_one("[class],[style*=font-size]") is not None
                fades_in = "opacity" in style and element.matches(site_markup.FADING_IN.selector)
                found[element] = by_style(style, element.tag == "img", fades_in, sizes_children) or found.get(element)
    return {element: hiding for element, hiding in found.items() if hiding and not _is_empty(element)}


def _hiding_of_classes(classes: str) -> Hiding | None:
    names = classes.split()
    if not _SCREEN_READER_CLASSES.isdisjoint(names):
        return None if _SHOWN_WHEN_WIDE.search(classes) else Hiding.DISGUISED
    return None if _HIDING_CLASSES.isdisjoint(names) or _SHOWN_WHEN_WIDE.search(classes) else Hiding.SWITCHED_OFF


class _Panels:
    """The hidden elements that are tabs or collapsed sections, which one click shows."""

    def __init__(self, body: Element) -> None:
        self._body = body
        self._groups: dict[Element, bool] = {}

    def __contains__(self, element: Element) -> bool:
        if element.tag == "noscript":
            return False
        identifier = element.attr("id") or ""
        if element.attr("role") == "tabpanel" or (identifier and identifier in self._controlled_ids):
            return True
        classes = element.attr("class") or ""
        if _PANEL_NAME.search(f"{classes[:_MAX_NAME_CHARS]} {identifier[:_MAX_NAME_CHARS]}".lower()):
            return True
        if element.tag not in ("div", "section", "dd"):
            return False
        if element.attr("data-state") in ("closed", "inactive") or element.attr("aria-labelledby"):
            return True
        return any(self._is_group(box) for box in islice(element.ancestors, 2) if type(box) is Element)

    def _is_group(self, box: Element) -> bool:
        if box not in self._groups:
            self._groups[box] = bool(_PANEL_GROUP_NAME.search((box.attr("class") or "").lower()))
        return self._groups[box]

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """The ids of what a tab or a button opens."""
        ids: set[str] = set()
        for control in self._body.select(",".join(f"[{name}]" for name in _CONTROL_ATTRIBUTES)):
            for name in _CONTROL_ATTRIBUTES:
                if target := control.attr(name):
                    ids.update(target.replace("#", "").split())
        return ids
