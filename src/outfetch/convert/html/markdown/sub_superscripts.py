"""Writes superscripts and subscripts on the line: 10^4, x_(i+1)."""

from outfetch.convert.html.dom import Element, Text

_SIGNS = {"sup": "^", "sub": "_"}
_MAX_CHARS = 40
# These read the same on the line.
_UNMARKED = frozenset(("st", "nd", "rd", "th", "TM", "SM", "er", "ère", "ème"))


def script(element: Element, text: str) -> str:
    """`text` as the content of a `<sup>` or `<sub>`. A symbol, a bracketed reference and small print need no sign."""
    if text[0] == text[-1] == "*" and text.strip("*").isalnum():
        text = text.strip("*")  # A variable, in italics.
    is_sign = text in ("+", "-", "−")
    if text in _UNMARKED or text[0] == "[" or len(text) > _MAX_CHARS:
        return text
    if not is_sign and not any(map(str.isalnum, text)):
        return text
    is_token = (is_sign or text.lstrip("-−").isalnum()) and not _runs_on(element, text)
    is_bracketed = text[0] == "(" and text[-1] == ")"
    return _SIGNS[element.tag] + (text if is_token or is_bracketed else f"({text})")


def text_with_scripts(code: Element) -> str:
    """The text of some code, in which 2<sup>32</sup> must not become 232."""
    if len(code) == 1 and type(code[0]) is Text:
        return code.text
    for element in reversed(code.select("sup,sub")):
        if text := element.text.strip():
            element.replace_with(Text(script(element, text)))
    return code.text


def _runs_on(element: Element, text: str) -> bool:
    """Whether what follows would be read as more of the script. The O of H_2O would not."""
    after = element.next_sibling
    following = after.data[:1] if type(after) is Text else ""
    return following.isascii() and (following.isdigit() or (following.isalpha() and text[-1].isalpha()))
