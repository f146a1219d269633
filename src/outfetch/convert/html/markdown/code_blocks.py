"""Writes code: the lines of a `<pre>`, its language, and fences that its text cannot close."""

import re
from itertools import islice

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Element, Text
from outfetch.convert.html.dom_helpers import class_of, elements, is_same_kind
from outfetch.convert.html.markdown.sub_superscripts import text_with_scripts

SIGN = "data-outfetch-sign"
"""An attribute of a part of a diff: "+" if it was added, "-" if it was removed, or `HEADER`."""
HEADER = "@"
LAID_OUT = "data-outfetch-laid-out"
"""An attribute of a `<pre>` whose newlines are all in its text, whatever elements that stands in."""
GUTTER_CLASS = re.compile(
    rf"lines?[-_]*(?:n(?:um|o|r)|index)|gutter|numbering|\bln(?:um)?\b|{site_markup.LINE_NUMBERS.pattern}"
)
LANGUAGES = frozenset(
    "bash c c# c++ clojure cmake cmd console cpp csharp css dart diff docker dockerfile elixir erlang go golang "  # noqa: SIM905
    "graphql groovy haskell hcl html http ini java javascript js json jsonc jsx julia kotlin latex less lua makefile "
    "markdown matlab md nginx objective-c perl php powershell properties py python r rb ruby rust sass scala scss sh "
    "shell sql swift toml ts tsx typescript vue xml yaml yml zsh".split()
)

_SET_APART = (
    "[style*=user-select],[class*=select-none],[unselectable],[data-nosnippet],[aria-hidden=true],"
    "[style*=padding],[style*=margin-right]"
)
_LINE_TAGS = frozenset(("div", "p", "li", "tr", "pre"))
_LINE_CLASS = re.compile(r"(?:^|[\s_-]|code)line(?:$|[\s_])")
_DISPLAYED_AS_LINE = re.compile(r"display: ?(?:block|flex|table-row)")
# A listing with none of these needs no layout: its text is the code.
_STRUCTURE = (
    "br,button,code + code,span[id] + span[id],[class*=popup],[class*=line i],[class*=gutter],[class*=num],"
    f"[class^=ln],[style*=display],[data-line],[{SIGN}],{_SET_APART},{','.join(_LINE_TAGS)}"
)
# Side by side, these are lines or paragraphs of a listing.
_TWIN_LINES = "pre > code,pre > span[id][class]:not(:empty)"
_NUMBERING = str.maketrans("", "", "0123456789.:|│")
_LANGUAGE_CLASS = re.compile(
    rf"(?:{site_markup.LANGUAGE_PREFIXES.pattern}|\blang(?:uage)?-|\bhighlight-|^highlight (?=\w+$))([\w+#-]+)"
)
_LANGUAGE = re.compile(r"[\w+#.-]{1,30}")
_NO_LANGUAGE = frozenset(("default", "none", "nohighlight", "plain", "plaintext", "auto", "undefined", "notranslate"))
_DIFF_START = re.compile(r"diff --git |@@ -\d|--- .*\n\+\+\+ ")
_BACKTICKS = re.compile("`+")


def code_text(pre: Element) -> str:
    """The code as a browser lays it out, without line numbers and buttons."""
    text = text_with_scripts(pre)
    if pre.select_one(_STRUCTURE):
        lines = _Lines(pre)
        text = _signed(lines.parts, lines.signs) if any(lines.signs) else "".join(lines.parts)
    # Highlighters that set lines in elements fill a blank one with a no-break space.
    text = text.replace("\n\xa0\n", "\n\n").replace("\xa0", " ").rstrip()
    return text[text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1 :]


class _Lines:
    """Collects a listing's text with one newline a line, whether an element ends it, a newline, or both."""

    def __init__(self, pre: Element) -> None:
        self.parts: list[str] = []
        self.signs: list[str] = []
        """In a diff, the sign of each part."""
        self._is_laid_out = pre.attr(LAID_OUT) is not None
        self._ended_by_element = False
        self._gather(pre, "")

    def _gather(self, parent: Element, sign: str) -> None:
        parts = self.parts
        for child in parent:
            if type(child) is Text:
                self._add(child.data, sign)
                continue
            if type(child) is not Element:
                continue
            inner = sign or child.attr(SIGN) or ""
            if self._is_laid_out:
                self._gather(child, inner)
            elif child.tag == "br":
                self._add("\n", sign)
            elif _is_decoration(child):
                continue
            elif _is_line(child):
                if child.tag in _LINE_TAGS and parts and not parts[-1].endswith("\n"):
                    self._add("\n", sign)
                self._ended_by_element = False
                before = len(parts)
                self._gather(child, inner)
                if not parts[-1].endswith("\n") if len(parts) > before else _has_twin(child):
                    self._ended_by_element = False
                    self._add("\n", inner)
                    self._ended_by_element = True
            else:
                self._gather(child, inner)

    def _add(self, text: str, sign: str) -> None:
        if self._ended_by_element:
            text = text.removeprefix("\n")
        self._ended_by_element = False
        if text:
            self.parts.append(text)
            self.signs.append(sign)


def _signed(parts: list[str], signs: list[str]) -> str:
    """The lines of a diff, each after its sign. A line with a change inside it is given as it was and as it is."""
    lines: list[list[tuple[str, str]]] = [[]]
    for part, sign in zip(parts, signs, strict=True):
        first, *rest = part.split("\n")
        lines[-1].append((first, sign))
        lines += [[(text, sign)] for text in rest]
    written = []
    for line in lines if any(text for text, _ in lines[-1]) else lines[:-1]:
        found = {sign for text, sign in line if text.strip()} or {line[-1][1]}
        if len(found) == 1:
            sign, text = found.pop(), "".join([text for text, _ in line])
            written.append((text if sign == HEADER else (sign or " ") + text) if text.strip() else sign.strip(HEADER))
        else:
            written += [own + "".join([text for text, sign in line if sign in ("", own)]) for own in "-+"]
    return "\n".join(written)


def _is_decoration(element: Element) -> bool:
    """A button, a tooltip or a line's number. A number that is part of the code is not set apart from it."""
    if element.tag == "button" or element.matches(site_markup.PRE_TOOLTIPS.selector):
        return True
    is_gutter = GUTTER_CLASS.search(class_of(element))
    if not (is_gutter or element.matches(_SET_APART)) or element.tag == "code":
        return False
    # Indentation may be set apart too.
    text = element.text
    return text.translate(_NUMBERING).strip() == "" and bool(is_gutter or any(map(str.isdigit, text)))


def _is_line(element: Element) -> bool:
    if element.tag in _LINE_TAGS or element.attr("data-line") is not None:
        return True
    if element.matches(_TWIN_LINES) and _has_twin(element, touching=True):
        return True
    return bool(_LINE_CLASS.search(class_of(element)) or _DISPLAYED_AS_LINE.search(element.attr("style") or ""))


def _has_twin(element: Element, *, touching: bool = False) -> bool:
    """Whether a neighbour is of the same kind. An empty element among its like is a blank line."""
    reach = 1 if touching else 2
    neighbours = (*islice(element.previous_siblings, reach), *islice(element.next_siblings, reach))
    return any(is_same_kind(each, element) for each in elements(neighbours))


def language(pre: Element) -> str:
    """The language that a listing or its wrapper declares, or ""."""
    for element in (pre.select_one("code"), pre, *islice(pre.ancestors, 2)):
        if isinstance(element, Element) and element.tag not in ("body", "html"):
            named = _LANGUAGE_CLASS.search(class_of(element))
            name = element.attr("data-language") or element.attr("data-lang") or (named[1] if named else "")
            if _LANGUAGE.fullmatch(name) and name not in _NO_LANGUAGE:
                return name.lower()
    return ""


def fenced(code: str, language: str) -> str:
    language = language or ("diff" if _DIFF_START.match(code) else "")
    fence = "`" * max(3, _longest_backticks(code) + 1)
    return f"{fence}{language}\n{code}\n{fence}"


def code_span(code: str) -> str:
    if "`" not in code:
        return f"`{code}`"
    fence = "`" * (_longest_backticks(code) + 1)
    return f"{fence} {code} {fence}"


def _longest_backticks(code: str) -> int:
    return max(map(len, _BACKTICKS.findall(code)), default=0) if "`" in code else 0
