"""Rewrites the markup of highlighters, maths renderers and widgets as plain HTML, before anything is removed."""

from collections.abc import Callable
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import select_tagged
from outfetch.convert.html.normalize.checklists import mark_checklists
from outfetch.convert.html.normalize.code_boxes import make_listings
from outfetch.convert.html.normalize.comparisons import mark_comparisons
from outfetch.convert.html.normalize.diffs import sign_diffs
from outfetch.convert.html.normalize.embeds import link_embeds
from outfetch.convert.html.normalize.fields import show_fields
from outfetch.convert.html.normalize.footnotes import Footnotes
from outfetch.convert.html.normalize.highlighters import tidy_listings
from outfetch.convert.html.normalize.icons import name_icons
from outfetch.convert.html.normalize.inline_notes import show_inline_notes
from outfetch.convert.html.normalize.maths import replace_formulas
from outfetch.convert.html.normalize.prices import former_prices, mend_prices
from outfetch.convert.html.normalize.styled_tags import (
    break_lines,
    elements_keeping_breaks,
    restore_scripts,
    restore_tables,
    strike,
    struck_elements,
)
from outfetch.convert.html.normalize.tabs import label_panels
from outfetch.convert.html.style_sheets import StyleSheets

_FORMATTING_TAGS = ("a", "b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u")
# Formatting elements times the page's length bounds what the parser can have copied. Below this, skip the check.
_MAX_COPIED_CHARS = 200_000_000

_FORMULA_TAGS = ("math", "mml:math", "m:math", "mjx-container", "latex", *site_markup.TEX_TAGS)
_FORMULA_ATTRIBUTES = "[data-formula],[data-tex],[data-latex],[data-math],[data-mathml]"
_FORMULA_PICTURES = (
    r'img:is([src*=tex],[src*=math],[src*=equation],[alt^="$"],[alt*="\\"],[alt*="{"],[title*="\\"],'
    + ",".join(f'[src*="{service}"]' for service in site_markup.FORMULA_SERVICES)
    + ")",
    "svg[aria-labelledby^=MathJax]",
)
_FORMULA_CLASSES = ("math", "atex", "formula", "equation", *site_markup.FORMULA_CANDIDATES)
_CODE_TAGS = ("code", "tt", "xmp", "listing")
_CODE_FIELDS_AND_FONTS = f"{site_markup.CODE_TEXTAREAS.selector},[face*=ouri],[face*=onsolas]"
_FRAME_TAGS = ("iframe", "embed", "object", "video", "audio")
_OTHER_TAGS = ("pre", "table", "textarea", "input", "del", "s", "sup", "font")
_GROUPS = {
    **{tag: tag for tag in _OTHER_TAGS},
    **dict.fromkeys(_FORMULA_TAGS, "formula"),
    **dict.fromkeys(_CODE_TAGS, "code"),
    **dict.fromkeys(_FRAME_TAGS, "frame"),
}
"""The list that each tag's elements are gathered in, all in one walk of the page."""
_CODE_CLASSES = ("code", "highlight", "syntax", "language-", "listing", "terminal", "verbatim")
_MARK_BUTTONS = "[aria-describedby],[aria-controls]"


class _Candidates:
    """The elements that each pass should look at, found cheaply and before any pass has changed the page."""

    def __init__(self, body: Element, styles: StyleSheets) -> None:
        classes = styles.classes
        self.styles = styles
        self.body = body
        self.roles = body.select("[role]")
        roles = [each for each in self.roles if (each.attr("role") or "").startswith("tab")]
        styled = [(each, (each.attr("style") or "").lower()) for each in body.select("[style]")]
        by_tag: dict[str, list[Element]] = {group: [] for group in _GROUPS.values()}
        for each in body.iter_elements(_GROUPS):
            by_tag[_GROUPS[each.tag]].append(each)
        self.diff_holders = by_tag["pre"] + by_tag["table"]
        self.tables = by_tag["table"]
        self.fields = by_tag["textarea"] + by_tag["input"]
        self.struck = struck_elements(styled, styles) + former_prices(classes) + by_tag["del"] + by_tag["s"]
        self.keeping_breaks = elements_keeping_breaks(styled, styles)
        self.fractions = by_tag["sup"] + classes.containing("fraction", "cents", "decimal")
        self.drawn_prices = select_tagged(body, "span[aria-hidden=true]:has(> span + span)")
        self.addresses = classes.containing(*site_markup.ENCODED_ADDRESSES)
        self.controls = classes.containing(*site_markup.HEADING_CONTROLS, *site_markup.EDITOR_PARTS)
        self.scripts = [each for each, style in styled if "vertical-align" in style]
        self.scripts += classes.containing("superscript", "subscript")
        # MathJax's scripts come first, because replacing one also removes the drawings beside it.
        self.formulas = select_tagged(body, 'script[type^="math/"]') + by_tag["formula"]
        self.formulas += classes.containing(*_FORMULA_CLASSES) + body.select(_FORMULA_ATTRIBUTES)
        self.formulas += select_tagged(body, *_FORMULA_PICTURES)
        self.formulas += [each for each in by_tag["frame"] if each.matches("object[data*=math]")]
        self.tabs = roles + classes.containing("tab", "code-group", *site_markup.TAB_ROWS, unless="table")
        self.code = classes.containing(*_CODE_CLASSES, *site_markup.CODE_CANDIDATES)
        self.code += by_tag["code"]
        self.code += [each for each in by_tag["textarea"] + by_tag["font"] if each.matches(_CODE_FIELDS_AND_FONTS)]
        self.code += [each for each, style in styled if "monos" in style or "ouri" in style or "onsolas" in style]
        self.frames = by_tag["frame"] + select_tagged(body, *site_markup.EMBEDS)
        self.marks = select_tagged(body, 'a[href*="#"]:not([href="#"])', "button[popovertarget]")
        self.marks += select_tagged(body, f"sup > button:is({_MARK_BUTTONS})")
        self.notes = classes.containing("note")
        self.popups = self.notes + classes.containing("tooltip", *site_markup.POPUP_NOTES)
        self.popups += select_tagged(body, *site_markup.INLINE_NOTES)


class _Pass(NamedTuple):
    purpose: str
    run: Callable[[_Candidates], None]


# In order. Listings and tables are selected late, because earlier passes make new ones.
_PASSES = (
    _Pass("Decode hidden email addresses", lambda found: _decode_addresses(found.addresses)),
    _Pass("Remove controls from headings, signatures and editors", lambda found: _remove(found.controls)),
    _Pass("Give styled superscripts their tags", lambda found: restore_scripts(found.scripts)),
    _Pass("Give ARIA tables and grids their tags", lambda found: restore_tables(found.roles)),
    _Pass("Join the pieces of prices", lambda found: mend_prices(found.drawn_prices, found.fractions + found.scripts)),
    _Pass("Replace formulas with TeX", lambda found: replace_formulas(found.formulas)),
    _Pass("Put each tab's label over its panel", lambda found: label_panels(found.tabs, found.body)),
    _Pass("Mark files side by side as diffs", lambda found: mark_comparisons(found.tables, found.styles.classes)),
    _Pass("Give diffs their signs", lambda found: sign_diffs(found.body, found.styles, found.diff_holders)),
    _Pass("Make a <pre> of each listing", lambda found: make_listings(found.code, found.tables)),
    _Pass("Show read-only fields", lambda found: show_fields(found.fields)),
    _Pass("Remove line numbers and toolbars", lambda found: tidy_listings(select_tagged(found.body, "pre"))),
    _Pass("Mark struck text", lambda found: strike(found.struck)),
    _Pass("Keep the line breaks that a style keeps", lambda found: break_lines(found.keeping_breaks)),
    _Pass("Name the icons in tables", lambda found: name_icons(select_tagged(found.body, "table"))),
    _Pass("Mark the ticked and crossed items", lambda found: mark_checklists(found.body, found.styles.classes)),
    _Pass("Replace frames with links", lambda found: link_embeds(found.frames)),
)


def prepare(body: Element, source_chars: int, styles: StyleSheets) -> Footnotes:
    """Rewrite `body` in place, and return its footnotes. `source_chars` is the length of the page's HTML."""
    _strip_copied_attributes(body, source_chars)
    found = _Candidates(body, styles)
    for each in _PASSES:
        each.run(found)
    footnotes = Footnotes(body, found.marks, found.notes)
    show_inline_notes([each for each in found.popups if each not in footnotes])
    return footnotes


def _remove(elements: list[Element]) -> None:
    for element in elements:
        element.extract()


def _strip_copied_attributes(body: Element, source_chars: int) -> None:
    """The parser reopens an unclosed `<a>` or `<b>` in each later paragraph, with all its attributes.

    Once the attributes add up to several times the page, they can only be such copies, and the rest lose theirs.
    """
    formatting = list(body.iter_elements(_FORMATTING_TAGS))
    if len(formatting) * source_chars <= _MAX_COPIED_CHARS:
        return
    room = source_chars * 8
    for element in formatting:
        for name in list(element.attrs):
            if room > 0:
                room -= len(name) + len(element.attr(name) or "")
            elif name != "hidden":
                del element.attrs[name]


def _decode_addresses(elements: list[Element]) -> None:
    for element in elements:
        _decode_address(element, element.attr("data-cfemail") or "")


def _decode_address(element: Element, encoded: str) -> None:
    """Cloudflare hides whatever looks like an email address, even `package@1.0`, by XOR with its first byte."""
    try:
        key, *data = bytes.fromhex(encoded)
    except ValueError:
        return
    text = bytes([byte ^ key for byte in data]).decode(errors="replace")
    link = element.closest('a[href*="/email-protection"]') or element
    if text.isprintable() and link.parent is not None:
        link.replace_with(Text(text))
