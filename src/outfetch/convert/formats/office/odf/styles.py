"""The styles of an OpenDocument file: how text looks, what is hidden, and how lists are numbered."""

from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.lists import Level
from outfetch.convert.formats.office.output import Marks, marks_of
from outfetch.convert.formats.office.symbols import in_font
from outfetch.convert.formats.office.word_styles import named
from outfetch.convert.formats.office.xmltree import child, integer, is_true

Properties = dict[str, str]

# A format is named by its first numbers.
_NUMERALS = {
    "": "none",
    "a": "lowerLetter",
    "A": "upperLetter",
    "i": "lowerRoman",
    "I": "upperRoman",
    "01": "decimalZero",
    "001": "decimalZero3",
    "0001": "decimalZero4",
    "1st": "ordinal",
    "One": "cardinalText",
    "First": "ordinalText",
    "１": "decimalFullWidth",
    "①": "decimalEnclosedCircle",
    "一": "chineseCounting",
    "壹": "chineseLegalSimplified",
    "壱": "japaneseLegal",
    "甲": "ideographTraditional",
    "子": "ideographZodiac",
    "ア": "aiueoFullWidth",
    "ｱ": "aiueo",
    "イ": "irohaFullWidth",
    "ｲ": "iroha",
    "일": "koreanCounting",
    "가": "ganada",
    "ㄱ": "chosung",
    "а": "russianLower",
    "А": "russianUpper",
    "α": "lowerGreek",
    "א": "hebrew2",
    "أ": "arabicAlpha",
    "ก": "thaiLetters",
}


class Styles:
    def __init__(self) -> None:
        self.lists: dict[str, dict[int, Level]] = {}
        self.outline: dict[int, Level] = {}
        self.outline_name = ""
        self._styles: dict[tuple[str, str], Element] = {}
        self._fonts: dict[str, str] = {}
        self._properties: dict[tuple[str, str], Properties] = {}

    def add(self, parent: Element) -> None:
        """Take in the styles under `parent`, in place of any of the same names."""
        self._properties.clear()
        for element in parent:
            name = element.get("name", "")
            if element.tag == "style":
                self._styles[element.get("family", ""), name] = element
            elif element.tag == "font-face":
                self._fonts[name] = element.get("font-family", name)
            elif element.tag == "list-style":
                self.lists[name] = self._levels(element)
            elif element.tag == "outline-style":
                self.outline, self.outline_name = self._levels(element), name

    def properties(self, family: str, name: str | None) -> Properties:
        key = family, name or ""
        if key not in self._properties:
            self._properties[key] = {}  # A style may be its own parent.
            style = self._styles.get(key, Element(""))
            found = self.properties(family, style.get("parent-style-name")) | named(key[1].replace("_20_", " "))
            for each in (style, *style):
                found |= each.attrib
            text = child(style, "text-properties")
            if font := text.get("font-family") or self._fonts.get(text.get("font-name", ""), text.get("font-name")):
                found["font"] = font
            self._properties[key] = found
        return self._properties[key]

    def _levels(self, style: Element) -> dict[int, Level]:
        return {integer(each.get("level"), 1) - 1: self._level(each) for each in style}

    def _level(self, element: Element) -> Level:
        if "num-format" not in element.attrib:
            text = child(element, "text-properties")
            font = text.get("font-family") or self._fonts.get(text.get("font-name", ""), "")
            return Level("bullet", in_font(element.get("bullet-char", ""), font))
        last = integer(element.get("level"), 1)
        first = max(last - integer(element.get("display-levels"), 1), 0) + 1
        numbers = ".".join(f"%{level}" for level in range(first, min(last, 10) + 1))
        pattern = f"{element.get('num-prefix', '')}{numbers}{element.get('num-suffix', '')}"
        if stated := element.get("num-list-format"):  # LibreOffice's own, which can say more: "%1%-%2%".
            for level in range(10, 0, -1):
                stated = stated.replace(f"%{level}%", f"%{level}")
        style = _NUMERALS.get(element.get("num-format", "").partition(",")[0], "decimal")
        return Level(style, stated or pattern, integer(element.get("start-value"), 1), is_true(element.get("is-legal")))


def marks(properties: Properties) -> Marks:
    place = properties.get("text-position", "").partition(" ")[0]
    is_moved = bool(place.strip("-+0.%"))
    is_low = place.startswith(("sub", "-"))
    return marks_of(
        b=properties.get("font-weight") in ("bold", "600", "700", "800", "900"),
        i=properties.get("font-style") in ("italic", "oblique"),
        s=properties.get("text-line-through-style", "none") != "none",
        sup=is_moved and not is_low,
        sub=is_moved and is_low,
        code=properties.get("kind") == "code",
    )
