"""What the settings of a paragraph and a run mean in Word's formats. They have the names that docx gives them."""

import re
from functools import lru_cache
from typing import NamedTuple

from outfetch.convert.formats.office.output import PLAIN, Marks, Span, marks_of
from outfetch.convert.formats.office.symbols import in_font
from outfetch.convert.formats.office.xmltree import integer, is_true

Settings = dict[str, str]

_HEADING = re.compile(r"heading ?([1-9])|title")
_QUOTE = re.compile(r"(?:intense |block ?)?quot(?:e|ations)|block text")
_CODE = re.compile(r"(?:source |html )?(?:code|preformatted(?: text)?)|verbatim(?: char)?|source text")
# Text that is moved by fewer half points than this, or is longer than that, is only being lined up.
_MIN_SHIFT, _MAX_SHIFTED_CHARS = 3, 6


class Look(NamedTuple):
    marks: Marks
    font: str
    is_hidden: bool
    shift: Marks
    """The mark of a run that is moved off the line, but keeps its size."""

    def span(self, text: str, marks: Marks = PLAIN) -> Span:
        is_script = self.shift and len(text) <= _MAX_SHIFTED_CHARS
        return Span(in_font(text, self.font), (self.marks | self.shift if is_script else self.marks) | marks)


def named(style_name: str) -> Settings:
    """What a style's name says. The built-in ones are stored in English in every language."""
    name = style_name.lower()
    if heading := _HEADING.fullmatch(name):
        return {"outlineLvl": str(int(heading[1] or 1) - 1)}
    return {"kind": "quote"} if _QUOTE.fullmatch(name) else {"kind": "code"} if _CODE.fullmatch(name) else {}


def kind_and_level(settings: Settings, depth: int) -> tuple[str, int]:
    """As a block has them. `depth` is the paragraph's in its list."""
    outline = integer(settings.get("outlineLvl"), 9)
    return ("heading", outline + 1) if 0 <= outline < 9 else (settings.get("kind", ""), depth)


def look(settings: Settings) -> Look:
    return _look(tuple(settings.items()))


@lru_cache(maxsize=1024)
def _look(items: tuple[tuple[str, str], ...]) -> Look:
    settings = dict(items)
    place, position = settings.get("vertAlign"), integer(settings.get("position"))
    marks = marks_of(
        b=is_true(settings.get("b")),
        i=is_true(settings.get("i")),
        s=is_true(settings.get("strike")) or is_true(settings.get("dstrike")),
        sup=place == "superscript",
        sub=place == "subscript",
        code=settings.get("kind") == "code",
    )
    shift = PLAIN if marks & {"sup", "sub"} else marks_of(sup=position >= _MIN_SHIFT, sub=position <= -_MIN_SHIFT)
    return Look(marks, settings.get("font", ""), is_true(settings.get("vanish")), shift)
