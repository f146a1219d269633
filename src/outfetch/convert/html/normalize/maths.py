"""Replaces each rendered formula with its TeX, from wherever the page holds it."""

import json
import re
from collections import Counter
from itertools import islice
from urllib.parse import unquote, unquote_plus

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text, parse
from outfetch.convert.html.dom_helpers import VERBATIM_TAG, class_of, elements, short_text, verbatim
from outfetch.convert.html.markdown.tex import DELIMITED, has_commands, may_be_tex, without_shortcodes
from outfetch.convert.html.normalize.mathml import rebuild_tex

_TEX_ATTRIBUTES = ("data-tex", "data-latex", "data-formula", "data-math")
_NAMED_TEX_ATTRIBUTES = ("data-value", "data-expr", "data-expression", "data-equation", "aria-label")
_SWITCHES = ("true", "false", "inline", "display", "block")
_SOURCE_TAGS = ("latex", *site_markup.TEX_TAGS)
_SOURCE_CLASSES = f".math-inline,.math-display,.language-math,{site_markup.TEX_ELEMENTS.selector}"
_ANNOTATION = "annotation[encoding*=tex i],annotation:not([encoding])"
_RENDERINGS = f".inline-formula,a:has(> img:only-child),{site_markup.FORMULA_DRAWINGS.selector}"
_DISPLAYED = (
    "[display=block],[display=true],[display-mode],[type*=display],[class*=display i],[class*=block],"
    f"[data-tex=display],[data-display=true],[block],div,section,pre,{site_markup.DISPLAYED_FORMULAS.selector}"
)
_NOT_IN_A_FORMULA = "p,h1,h2,h3,h4,li,pre,input,a[href]:not([href^='#'])"
_FORMULA_CLASS = re.compile(
    r"(?<![a-z])(?:math(?:code)?|(?:la)?tex(?:render|center)?|(?:inline|display|numbered)?(?:formula|equation)"
    rf"|{site_markup.FORMULA_CLASSES.pattern})(?![a-z])"
)
_SERVICE = re.compile(
    rf"(?:(?:latex|equation|math)(?:\.php)?|{site_markup.FORMULA_SERVICES.pattern})"
    r"[?&](?:[^?]{0,200}&)?(?:latex|tex|formula|math|chl|code)=([^&]+)"
    rf"|(?:latex|{site_markup.FORMULA_QUERIES.pattern})\?([^#]+)"
)
_SERVICE_OPTIONS = re.compile(r"^(?:\\(?:inline|dpi\{\d+\}|bg[_{]\w+\}?|fn_\w+) ?)+")
_DOCUMENT = re.compile(r"\\documentclass.{0,2000}?\\begin\{document\}(.*)\\end\{document\}", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%[^\n]*\n")
_STYLE_WRAPPERS = (r"{\displaystyle ", r"{\textstyle ")
_EQUATION_NUMBER = re.compile(r"(?:\([\w.-]{1,8}\))?")
# MathType writes MathML into an attribute with other signs for < > and ".
_SAFE_XML = str.maketrans("«»¨§", '<>"&')
_MAX_MATHML_CHARS = 20_000


def replace_formulas(candidates: list[Element]) -> None:
    """`candidates` are elements that may be a formula, or a part of one."""
    tables = set()
    # A source written by the author comes before any that is rebuilt from a drawing.
    for find in (_stated_source, _rebuilt_source):
        for element in dict.fromkeys(candidates):
            if element.closest("body") and (source := find(element)):
                tables.add(element.closest("table"))
                _replace(element, source)
    for table in filter(None, tables):
        _unfold_equations(table)


def _replace(formula: Element, source: str) -> None:
    outermost = formula
    for box in elements(islice(formula.ancestors, 4)):
        if box.matches(_RENDERINGS) and (box.tag != "a" or not box.text.strip()):
            outermost = box
    if formula.tag == "script":
        for drawn in list(islice(elements(formula.previous_siblings), 2)):
            if "MathJax" in (drawn.attr("class") or "") or drawn.has_class("mjx-chtml"):
                drawn.extract()
    tex, is_displayed = _bare(source, formula.matches(_DISPLAYED) or outermost.matches(_DISPLAYED))
    fence = "$$" if is_displayed else "$"
    written = verbatim(f"{fence}{tex}{fence}" if tex else "", outermost.attr("id"))
    if outermost.tag in ("div", "p", "section", "td", "th", "li", "dd", "figure"):
        outermost.clear()
        outermost.append(written)
    else:
        outermost.replace_with(Element("p", None, [written]) if outermost.tag == "pre" else written)


def _bare(source: str, is_displayed: bool) -> tuple[str, bool]:
    """The TeX on one line and without its wrappers, and whether it is displayed."""
    tex = source.strip()
    if document := _DOCUMENT.match(tex):
        tex = document[1].strip().removeprefix("$$").removesuffix("$$")
    if delimited := DELIMITED.fullmatch(tex):
        tex, is_displayed = delimited[delimited.lastindex or 0], bool(delimited[1] or delimited[2])
    # On one line, a comment would swallow the rest of the formula.
    tex = " ".join((_COMMENT.sub("", tex) if "\n" in tex[tex.rfind("%") :] else tex).split())
    if tex.startswith(_STYLE_WRAPPERS) and tex.endswith("}"):
        tex = tex[:-1].partition(" ")[2].strip()
    return tex, is_displayed or tex.startswith((r"\begin{align", r"\begin{eq", r"\begin{displaymath"))


def _unfold_equations(table: Element) -> None:
    """A table that only lines up equations and their numbers becomes a paragraph for each row."""
    cells = table.select("td")
    if table.select_one("th,table"):
        return
    for cell in cells:
        own = [node.data for node in cell.descendants if type(node) is Text and not node.closest(VERBATIM_TAG)]
        if not _EQUATION_NUMBER.fullmatch("".join(own).strip()):
            return
    is_numbered = any(_EQUATION_NUMBER.fullmatch(cell.text.strip() or "-") for cell in cells)
    if is_numbered or "eq" in class_of(table) or len(table.select("tr")) == 1:
        for cell in cells:
            cell.tag = "span"
            cell.append(Text(" "))
        for part in (table, *table.select("tbody,tr")):
            part.tag = "div"


def _stated_source(element: Element) -> str:
    tag = element.tag
    if tag == "script":
        is_source = (element.attr("type") or "").startswith(("math/tex", "math/asciimath"))
        return element.text.replace("% <![CDATA[", "").replace("%]]>", "") if is_source else ""
    if tag == "math" and (annotation := element.select_one(_ANNOTATION)):
        return annotation.text
    for name in _TEX_ATTRIBUTES:
        value = element.attr(name)
        if value and value not in _SWITCHES and _stands_for_formula(element, value):
            return value
    if tag in ("math", "svg", "object"):
        text = (element.attr("alttext") or "" if tag == "math" else element.text).strip()
        return text if may_be_tex(text) or (text.isalnum() and tag == "math") else ""
    if tag == "img":
        return _from_image(element)
    if element.has_class("katex-mathml") and not element.select_one("math"):
        return _from_stripped_katex(element)
    if tag in _SOURCE_TAGS or (_is_named_formula(element) and not element.matches(".MathJax *,.mjx-chtml *")):
        return _from_attribute(element) or _from_text(element)
    return ""


def _stands_for_formula(element: Element, value: str) -> bool:
    """A calculator or a spreadsheet has a `data-formula` too, and shows its result."""
    if element.tag in ("input", "body") or element.select_one(_NOT_IN_A_FORMULA):
        return False
    is_drawn = element.tag in ("img", "math") or element.select_one("svg,img,math,.katex,mjx-container") is not None
    return is_drawn or "\\" in value or _is_named_formula(element) or element.text.strip() in ("", value.strip())


def _is_named_formula(element: Element) -> bool:
    return _FORMULA_CLASS.search(class_of(element)) is not None


def _from_image(image: Element) -> str:
    alt = (image.attr("alt") or image.attr("title") or "").strip()
    address = (image.attr("data-src") or image.attr("src") or "")[:5000]
    if service := _SERVICE.search(address):
        if service[2]:
            return _SERVICE_OPTIONS.sub("", unquote(service[2]).replace("&space;", " ").replace("&plus;", "+"))
        return unquote_plus(service[1]) if "%2B" in service[1].upper() or "+" not in alt else alt
    if DELIMITED.fullmatch(alt) or has_commands(alt):
        return _from_comment(image) or alt
    if image.matches(f".math,.latex,.tex,{site_markup.FORMULA_IMAGES.selector}"):
        return alt
    # A class such as "formula-1" is no proof, so the alt text must also look like TeX.
    is_formula = _is_named_formula(image) or unquote(address).endswith(f"/{alt}")
    return alt if is_formula and may_be_tex(alt) else ""


def _from_comment(image: Element) -> str:
    """LaTeX2HTML shortens a long `alt`, and has the whole formula in a comment before the picture."""
    for node in islice(image.preceding, 3):
        data = getattr(node, "data", "").strip()
        if type(node) is not Text and data.startswith("MATH"):
            return data.removeprefix("MATH")
    return ""


def _from_stripped_katex(mathml: Element) -> str:
    """A sanitiser has stripped the MathML's tags, which leaves the formula's characters and then its TeX."""
    text = mathml.text.strip()
    if "\n" in text:
        return re.split(r"\n\s*\n", text)[-1]
    drawn = Counter(mathml.next_sibling.text if mathml.next_sibling else "")
    for at, char in enumerate(text):
        if char != " " and char.isascii() and not drawn[char]:
            return text[at:]
        drawn[char] -= 1
    return ""


def _from_attribute(element: Element) -> str:
    if element.select_one(_NOT_IN_A_FORMULA):
        return ""
    if element.matches(site_markup.FORMULAS_IN_JSON.selector):
        try:
            return str(json.loads(element.attr("data-attrs") or "")["persistentExpression"])
        except (ValueError, TypeError, KeyError, RecursionError):
            return ""
    holders = (element, *element.select(".mjx-math")[:1])
    values = (holder.attr(name) or "" for holder in holders for name in _NAMED_TEX_ATTRIBUTES)
    return next(filter(may_be_tex, values), "")


def _from_text(element: Element) -> str:
    """TeX that waits for a script to draw it."""
    if element.tag in ("pre", "code") and not element.matches(".math,.language-math"):
        return ""
    parts = list(islice(elements(element), 50))
    if element.has_class("math"):
        # Sphinx sets a displayed formula's number beside it, and its picture in a paragraph.
        if parts and parts[0].matches(site_markup.EQUATION_NUMBERS.selector):
            element.insert_after(parts.pop(0))
        image = parts[0].select_one("img") or parts[0] if len(parts) == 1 else None
        if image is not None and image.tag == "img" and short_text(element, 0) is not None:
            return image.attr("alt") or ""
    if any(
        part.tag not in ("br", "code", "eq") and not part.matches(site_markup.TEX_WRAPPERS.selector) for part in parts
    ):
        return ""
    text = without_shortcodes("\n".join(element.strings).strip())
    if element.tag in _SOURCE_TAGS or element.matches(_SOURCE_CLASSES):
        return text.strip("#") if element.tag == "mathjax" else text
    # A sentence may carry the class that asks MathJax to look into it.
    is_sentence = any(sign in text[1:-2] for sign in ("$", r"\(", r"\[")) and not DELIMITED.fullmatch(text)
    is_other = is_sentence or _EQUATION_NUMBER.fullmatch(text) or element.tag in ("a", "li", "button")
    return text if may_be_tex(text) and not is_other else ""


def _rebuilt_source(element: Element) -> str:
    is_drawn = element.tag in ("math", "mml:math", "m:math", "mjx-container") or element.matches(".katex,.MathJax_SVG")
    stated = element.attr("data-mathml")
    if not is_drawn and not stated:
        return ""
    if stated and len(stated) < _MAX_MATHML_CHARS:
        mathml = parse(stated.translate(_SAFE_XML) if stated[0] == "«" else stated).select_one("math")
        return rebuild_tex(mathml) if mathml else ""
    return rebuild_tex(element)
