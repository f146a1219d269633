"""Rebuilds TeX for a formula whose page holds only MathML, or only a drawing by MathJax or KaTeX."""

import re
from itertools import zip_longest
from unicodedata import name, normalize

from outfetch.convert.html.dom import Element, Node, Text
from outfetch.convert.html.dom_helpers import class_of, elements

_LAYOUTS = {
    "mfrac": r"\frac{{{}}}{{{}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msub": "{}_{{{}}}",
    "msup": "{}^{{{}}}",
    "msubsup": "{}_{{{}}}^{{{}}}",
    "munder": "{}_{{{}}}",
    "mover": "{}^{{{}}}",
    "munderover": "{}_{{{}}}^{{{}}}",
}
_ACCENTS = {
    mark: command
    for marks, command in (
        ("^ˆ\u0302", "hat"), ("¯‾―ˉ\u0304\u0305", "bar"), ("→\u20d7", "vec"), ("~˜∼\u0303", "tilde"),
        ("˙.\u0307", "dot"), ("¨\u0308", "ddot"), ("ˇ\u030c", "check"), ("˘\u0306", "breve"),
    )
    for mark in marks
}  # fmt: skip
_CHTML_PARTS = {
    "mjx-num": r"\frac{{{}}}",
    "mjx-den": "{{{}}}",
    "mjx-msqrt": r"\sqrt{{{}}}",
    "mjx-over": "^{{{}}}",
    "mjx-under": "_{{{}}}",
}
_PLACE = re.compile(r"translate\([^,]{1,20}, ?(-?\d{1,9})")
_WIDE_MARKS = {
    **{("mover", line): "overline" for line in "¯‾―_"},
    **{("munder", line): "underline" for line in "¯‾―_\u0332"},
    ("mover", "⏞"): "overbrace",
    ("munder", "⏟"): "underbrace",
}
_ENCLOSURES = {
    "top": r"\overline{{{}}}",
    "bottom": r"\underline{{{}}}",
    "left": r"|{}",
    "right": r"{}|",
    "radical": r"\sqrt{{{}}}",
    "longdiv": r"\overline{{){}}}",
    "actuarial": r"\overline{{{}|}}",
    "downdiagonalstrike": r"\bcancel{{{}}}",
    **dict.fromkeys(("updiagonalstrike", "horizontalstrike", "verticalstrike"), r"\cancel{{{}}}"),
    **dict.fromkeys(("box", "roundedbox", "circle"), r"\boxed{{{}}}"),
}
_NO_LINE = re.compile(r"0*\.?0+[a-z%]*")
_BINOMIAL = re.compile(r"\(\{((?:[^{}]|\{[^{}]*\}){1,80}?) \\atop ((?:[^{}]|\{[^{}]*\}){1,80})\}\)")
_FUNCTIONS = frozenset(("sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det", "sup", "inf"))
_LITERALS = str.maketrans({"{": r"\{", "}": r"\}", "%": r"\%", "−": "-", "∗": "*", "′": "'", "∣": "|"}) | dict.fromkeys(
    (0x200B, *range(0x2061, 0x2065))  # Invisible operators.
)
_COMMANDS = {
    entry[0]: entry[1:]
    for entry in (  # noqa: SIM905
        "∑sum ∏prod ∫int ∮oint ∞infty ∂partial ∇nabla ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ⊕oplus ⊗otimes ≤leq ≥geq "
        "≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset ⊆subseteq ⊃supset ∪cup ∩cap "
        "∅emptyset ∀forall ∃exists ¬neg ∧wedge ∨vee →to ←leftarrow ↦mapsto ⇒Rightarrow ⇔Leftrightarrow …ldots ⋯cdots "
        "⟨langle ⟩rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ⊥perp ℓell ℏhbar ϵepsilon εvarepsilon ϕphi φvarphi"
    ).split()
}
_NUMBER_SETS = "ℂℕℙℚℝℤ"
_FONTS = {"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak"}
_SYMBOL = re.compile("[^\0-\x7f]")
# Braces around one character, and the space after a command that no letter follows.
_NEEDLESS = re.compile(r"(?<=[_^])\{([A-Za-z0-9])\}| (?![A-Za-z&\\])")
# A code point that is no surrogate.
_CODE_POINT = re.compile("[1-9A-C]?[0-9A-F]{2,3}|1D[0-9A-F]{3}")
_MAX_DEPTH = 50


def rebuild_tex(formula: Element) -> str:
    """TeX as people write it: commands for symbols, and no braces around a script of one character."""
    tex = _SYMBOL.sub(lambda symbol: _command(symbol[0]), _layout(formula))
    tex = _BINOMIAL.sub(r"\\binom{\1}{\2}", tex) if r"\atop" in tex else tex
    return _NEEDLESS.sub(lambda needless: needless[1] or "", tex).strip()


def _command(symbol: str) -> str:
    if symbol in _COMMANDS:
        return rf"\{_COMMANDS[symbol]} "
    if symbol in _NUMBER_SETS:
        return rf"\mathbb{{{normalize('NFKC', symbol)}}}"
    *kind, letter = name(symbol, "?").replace("LAMDA", "LAMBDA").split()
    if kind == ["GREEK", "SMALL", "LETTER"] and letter != "OMICRON":
        return rf"\{letter.lower()} "
    return rf"\{letter.title()} " if symbol in "ΓΔΘΛΞΠΣΥΦΨΩ" else symbol


def _layout(formula: Element) -> str:
    if mathml := formula if formula.tag.endswith("math") else formula.select_one("math,[data-mml-node=math]"):
        return _from_mathml(mathml, 0)
    if chtml := formula.select_one("mjx-math"):
        return _from_chtml(chtml, 0)
    drawing = formula.select_one(".katex-html")
    return _from_katex(drawing, 0) if drawing else ""


def _from_mathml(element: Element, depth: int) -> str:
    """MathJax's SVG mirrors the MathML: a group names its element, and a glyph its character."""
    tag = element.attr("data-mml-node") or element.tag.rpartition(":")[2]
    children = [
        child
        for child in elements(element)
        if "annotation" not in child.tag and child.tag not in ("rect", "use", "path", "mphantom")
    ]
    if tag == "mspace":
        return r"\\" if element.attr("linebreak") == "newline" else ""
    if not children or depth > _MAX_DEPTH:
        return _enclosed(element, _token(element, tag)) if tag == "menclose" else _token(element, tag)
    parts = [_from_mathml(child, depth + 1) for child in children]
    if tag == "menclose":
        return _enclosed(element, "".join(parts))
    if tag == "mmultiscripts":
        return _with_scripts(parts, [child.tag.endswith("mprescripts") for child in children])
    if tag == "mfrac" and _NO_LINE.fullmatch(element.attr("linethickness") or ""):
        return r"{{{} \atop {}}}".format(*parts, "")
    if tag == "maction":
        return parts[0]  # The rest is a tooltip or another state.
    if (mark := _WIDE_MARKS.get((tag, parts[-1]))) and (mark != "overline" or len(parts[0]) > 1):
        return rf"\{mark}{{{parts[0]}}}"
    if tag == "mover" and parts[-1] in _ACCENTS:
        return rf"\{_ACCENTS[parts[-1]]}{{{parts[0]}}}"
    if len(children) > 2 and tag in ("msubsup", "munderover") and _height(children[1]) > _height(children[2]):
        parts[1:3] = parts[2:0:-1]
    if tag in _LAYOUTS:
        return _LAYOUTS[tag].format(*parts, "", "")
    if tag == "mtable":
        return _matrix(parts)
    if tag == "mlabeledtr":
        return rf"{' & '.join(parts[1:])} \quad {parts[0]}"
    if tag == "mfenced":
        return _fenced(element, parts)
    tex = (" & " if tag == "mtr" else "").join(parts)
    if tag == "mstyle" and (font := _FONTS.get(element.attr("mathvariant") or "")):
        return rf"\{font}{{{tex}}}"
    return rf"\sqrt{{{tex.removesuffix('√')}}}" if tag == "msqrt" else tex


def _enclosed(element: Element, tex: str) -> str:
    for notation in (element.attr("notation") or "longdiv").split()[:4]:
        tex = _ENCLOSURES.get(notation, "{}").format(tex)
    return tex


def _with_scripts(parts: list[str], starts_prescripts: list[bool]) -> str:
    """A base, then pairs of a lower and an upper script. Those after `<mprescripts>` stand before the base."""
    split = starts_prescripts.index(True) if any(starts_prescripts) else len(parts)

    def scripts(texts: list[str]) -> str:
        pairs = zip_longest(texts[::2], texts[1::2], fillvalue="")
        return "{}".join([f"_{{{low}}}" * bool(low) + f"^{{{high}}}" * bool(high) for low, high in pairs])

    before = scripts(parts[split + 1 :])
    return "{}" * bool(before) + before + parts[0] + scripts(parts[1:split])


def _fenced(element: Element, parts: list[str]) -> str:
    """The last separator stands for all that are missing."""
    opening, closing = ((element.attr(name, mark) or "")[:2] for name, mark in (("open", "("), ("close", ")")))
    separators = "".join((element.attr("separators", ",") or "").split())
    inside = "".join([(separators[at : at + 1] or separators[-1:]) + part for at, part in enumerate(parts[1:])])
    return opening.translate(_LITERALS) + parts[0] + inside + closing.translate(_LITERALS)


def _matrix(rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _height(group: Element) -> int:
    place = _PLACE.match(group.attr("transform") or "")
    return int(place[1]) if place else 0


def _from_chtml(element: Element, depth: int) -> str:
    """MathJax's HTML output names the parts of a layout, and sets them from the top down."""
    children = list(elements(element))
    if element.tag in ("mjx-mi", "mjx-mo", "mjx-mn", "mjx-mtext") or depth > _MAX_DEPTH:
        return _token(element, element.tag.removeprefix("mjx-"))
    parts = [text for child in children if child.tag != "mjx-surd" and (text := _from_chtml(child, depth + 1))]
    if element.tag == "mjx-script" and element.parent is not None:
        marks = "_" if len(parts) == 1 and element.closest("mjx-msub,mjx-munder") == element.parent else "^_"
        return "".join([f"{mark}{{{part}}}" for mark, part in zip(marks, parts, strict=False)][::-1])
    if element.tag == "mjx-munderover" and children and children[0].tag == "mjx-over":
        parts.reverse()
    if element.tag == "mjx-mover" and len(parts) == 2:
        accent = _ACCENTS.get(parts[0][2:-1])
        return rf"\{accent}{{{parts[1]}}}" if accent else parts[1] + parts[0]
    if element.tag in ("mjx-itable", "mjx-mtr"):
        return " & ".join(parts) if element.tag == "mjx-mtr" else _matrix(parts)
    return _CHTML_PARTS.get(element.tag, "{}").format("".join(parts))


def _token(element: Element, tag: str) -> str:
    text = (element.text.strip() or _glyphs(element)).translate(_LITERALS)
    if text and (font := _FONTS.get(element.attr("mathvariant") or "")):
        return rf"\{font}{{{text}}}"
    return rf"\{text} " if text in _FUNCTIONS else rf"\text{{{text}}}" if tag == "mtext" and text else text


def _glyphs(element: Element) -> str:
    codes = [
        glyph.attr("data-c") or class_of(glyph)[5:].partition(" ")[0].upper()
        for glyph in element.select("[data-c],mjx-c")
    ]
    chars = [chr(int(code, 16)) for code in codes if _CODE_POINT.fullmatch(code)]
    # Italic letters have code points of their own.
    return "".join([char if char in _NUMBER_SETS else normalize("NFKC", char) for char in chars])


def _from_katex(node: Node, depth: int) -> str:
    """KaTeX stacks the rows of a fraction or of a pair of scripts from the bottom up."""
    if type(node) is not Element or depth > _MAX_DEPTH:
        return node.text.translate(_LITERALS) if type(node) in (Text, Element) else ""
    if node.has_class("mtable"):
        columns = [stack for column in elements(node) if (stack := column.select_one(".vlist"))]
        cells = [[_from_katex(cell, depth + 1) for cell in elements(column)] for column in columns[:_MAX_DEPTH]]
        return _matrix([" & ".join(row) for row in zip_longest(*cells, fillvalue="")])
    if node.matches(".mfrac,.msupsub,.op-limits") and (stack := node.select_one(".vlist")):
        rows = [text for row in elements(stack) if (text := _from_katex(row, depth + 1))]
        if node.has_class("mfrac"):
            return _LAYOUTS["mfrac"].format(*rows[::-1], "", "")
        if node.has_class("op-limits") and len(rows) > 1:
            rows[:2] = rows[1::-1]
            return _LAYOUTS["munderover" if len(rows) > 2 else "munder"].format(*rows)
        # A stack has a second row of cells if it reaches below the baseline.
        is_low = stack.parent is not None and stack.parent.next_sibling is not None
        return "".join([f"{mark}{{{row}}}" for mark, row in zip("_^" if is_low else "^", rows, strict=False)])
    tex = "".join([_from_katex(child, depth + 1) for child in node])
    if tex in _FUNCTIONS and node.has_class("mop"):
        return rf"\{tex} "
    if font := next((name for name in _FONTS.values() if node.has_class(name)), None):
        return rf"\{font}{{{tex}}}"
    if node.has_class("accent") and tex[-1:] in _ACCENTS:
        return rf"\{_ACCENTS[tex[-1]]}{{{tex[:-1]}}}"
    return rf"\sqrt{{{tex}}}" if node.has_class("sqrt") else tex.replace("\ue020=", "≠")
