"""Collects a Word paragraph's text through its fields, which docx, doc and RTF have alike.

A field is an instruction, then perhaps a stored result. Only the result shows, and a few fields show without one.
"""

import re
from dataclasses import dataclass

from outfetch.convert.formats.office.output import PLAIN, Marks, Span
from outfetch.convert.formats.office.symbols import symbol

_WORDS = re.compile(r'"([^"]*)"|(\S+)')
_FRACTION = re.compile(r"\\f\s*\(([^(),;]*)[,;]([^(),;]*)\)", re.IGNORECASE)
_PHONETIC_GUIDE = re.compile(r"\\o\s*(?:\\a[a-z])?\s*\(\\s\s*\\up ?\d+\([^()]*\)[,;]([^()]*)\)", re.IGNORECASE)
_SCRIPT = re.compile(r"\\s\s*\\(up|do) ?\d*\(([^()]*)\)", re.IGNORECASE)
# A header stores these for one page only.
_PAGE_NUMBERS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_MAX_INSTRUCTION_CHARS = 4096


@dataclass(slots=True)
class _Field:
    shown: str
    """What it shows if it has no result."""
    href: str
    is_hidden: bool
    instruction: str = ""
    in_result: bool = False
    has_result: bool = False


class Line:
    """The spans of the paragraph at hand. A field may run on into the next."""

    def __init__(self, *, in_margin: bool = False) -> None:
        self._spans: list[Span] = []
        self._fields: list[_Field] = []
        self._in_margin = in_margin

    def add(self, text: str, marks: Marks = PLAIN, href: str = "") -> None:
        if self._fields:
            field = self._fields[-1]
            if not field.in_result:
                field.instruction = (field.instruction + text)[:_MAX_INSTRUCTION_CHARS]
                return
            field.has_result = field.has_result or bool(text)
            if field.is_hidden:
                return
            href = href or field.href
        self._spans.append(Span(text, marks, href))

    def instruct(self, text: str) -> None:
        """Add text that only an instruction has."""
        if self._fields and not self._fields[-1].in_result:
            self.add(text)

    def take(self) -> list[Span]:
        spans, self._spans = self._spans, []
        return spans

    def begin_field(self, shown: str = "") -> None:
        outer = self._fields[-1] if self._fields else _Field("", "", False, in_result=True)
        self._fields.append(_Field(shown, outer.href, outer.is_hidden or not outer.in_result))

    def show_in_field(self, shown: str) -> None:
        """Say what a form's field shows, such as a tick."""
        if self._fields:
            self._fields[-1].shown = shown

    def begin_result(self) -> None:
        if self._fields:
            field = self._fields[-1]
            name, *arguments = _words(field.instruction)
            field.in_result = True
            field.is_hidden = field.is_hidden or (self._in_margin and name in _PAGE_NUMBERS)
            if name == "HYPERLINK":
                field.href = _target(arguments)

    def end_field(self, marks: Marks = PLAIN) -> None:
        if self._fields:
            field = self._fields.pop()
            if not field.has_result and not field.is_hidden:
                self.add(field.shown or _computed(field.instruction), marks)


def _words(instruction: str) -> list[str]:
    name, *arguments = [quoted or bare for quoted, bare in _WORDS.findall(instruction)] or [""]
    return [name.upper(), *arguments]


def _switch(arguments: list[str], name: str) -> str:
    return arguments[arguments.index(name) + 1] if name in arguments[:-1] else ""


def _target(arguments: list[str]) -> str:
    before = ["", *arguments]
    addresses = (
        word
        for word, last in zip(arguments, before, strict=False)
        if word[:1] != "\\" and last not in (r"\l", r"\o", r"\t")
    )
    address, place = next(addresses, ""), _switch(arguments, r"\l")
    return f"{address}#{place}" if address and place else address


def _computed(instruction: str) -> str:
    name, *arguments = _words(instruction)
    if name == "SYMBOL" and arguments and re.fullmatch(r"\d{1,5}|0x[\dA-Fa-f]{1,4}", code := arguments[0]):
        return symbol(int(code, 16 if "x" in code else 10), _switch(arguments, r"\f"))
    if name == "MACROBUTTON":
        return " ".join(arguments[1:])
    if name == "EQ":
        if guided := _PHONETIC_GUIDE.search(instruction):
            return guided[1]
        equation = _FRACTION.sub(r"(\1)/(\2)", instruction.strip()[2:].strip())
        return _SCRIPT.sub(lambda script: f"{'^' if script[1].lower() == 'up' else '_'}({script[2]})", equation)
    return ""
