"""Writes a formula of Office's equation editor as TeX, by way of MathML."""

from xml.etree.ElementTree import Element as XmlElement

from outfetch.convert.formats.office.xmltree import child, is_true, value
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.normalize.mathml import rebuild_tex

# The MathML element, and the parts that become its children.
_LAYOUTS = {
    "f": ("mfrac", "num", "den"),
    "sSup": ("msup", "e", "sup"),
    "sSub": ("msub", "e", "sub"),
    "sSubSup": ("msubsup", "e", "sub", "sup"),
    "limLow": ("munder", "e", "lim"),
    "limUpp": ("mover", "e", "lim"),
}
_ACCENTS = {"\u0302": "^", "\u0303": "~", "\u0304": "¯", "\u0305": "¯", "\u0307": "˙"}


def tex(formula: XmlElement) -> str:
    """An `oMath` or an `oMathPara`, between dollar signs."""
    if formula.tag == "oMathPara":
        return " ".join(f"${line}$" for line in map(tex, formula.iter("oMath")) if line)
    written = " ".join(rebuild_tex(Element("math", None, [_row(formula)])).split())
    return f"${written}$" if written else ""


def _row(parent: XmlElement) -> Element:
    return _node("mrow", *[_mathml(each) for each in parent if not each.tag.endswith("Pr") and each.tag != "del"])


def _node(tag: str, *children: Element) -> Element:
    return Element(tag, None, list(children))


def _token(text: str, tag: str = "mi") -> Element:
    return Element(tag, None, [Text(text)])


def _mathml(element: XmlElement) -> Element:
    tag = element.tag

    def part(name: str) -> Element:
        return _row(child(element, name))

    def setting(name: str, default: str) -> str:
        return child(element, f"{tag}Pr/{name}").get("val", default)

    def scripts(base: Element) -> Element:
        names = [name for name in ("sub", "sup") if "".join(child(element, name).itertext()).strip()]
        return _node(f"m{''.join(names)}", base, *map(part, names)) if names else base

    match tag:
        case "r":
            text = "".join(each.text or "" for each in element.iter("t"))
            return _token(text, "mi" if element.find("rPr/nor") is None else "mtext")
        case "f" if value(element, "fPr/type") == "noBar":
            return _node("mtable", _node("mtr", part("num")), _node("mtr", part("den")))
        case "rad":
            has_degree = "".join(child(element, "deg").itertext()).strip() and not is_true(setting("degHide", ""))
            return _node("mroot", part("e"), part("deg")) if has_degree else _node("msqrt", part("e"))
        case "nary":
            return _node("mrow", scripts(_token(setting("chr", "∫"))), part("e"))
        case "sPre":
            return _node("mrow", scripts(_token("")), part("e"))
        case "d":
            items = [each for item in element.findall("e") for each in (_token(setting("sepChr", "|")), _row(item))]
            return _node("mrow", _token(setting("begChr", "(")), *items[1:], _token(setting("endChr", ")")))
        case "acc" | "bar":
            accent = setting("chr", "^" if tag == "acc" else "¯")
            return _node("mover", part("e"), _token(_ACCENTS.get(accent, accent)))
        case "m":
            return _node("mtable", *[_node("mtr", *map(_row, row.findall("e"))) for row in element.findall("mr")])
        case "eqArr":
            return _node("mtable", *[_node("mtr", _row(row)) for row in element.findall("e")])
    if tag in _LAYOUTS:
        name, *parts = _LAYOUTS[tag]
        return _node(name, *map(part, parts))
    return _row(element)
