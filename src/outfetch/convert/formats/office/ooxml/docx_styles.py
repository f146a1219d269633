"""The styles and the lists of a Word document."""

import re
from xml.etree.ElementTree import Element

from outfetch.convert.formats.office.lists import Counter, Level
from outfetch.convert.formats.office.symbols import in_font
from outfetch.convert.formats.office.word_styles import Settings, named
from outfetch.convert.formats.office.xmltree import child, integer, is_true, value

_TAGS = frozenset(("b", "i", "strike", "dstrike", "vanish", "vertAlign", "position", "outlineLvl", "numId", "ilvl"))


def stated(properties: Element) -> Settings:
    """What a `pPr` or an `rPr` sets itself."""
    settings = {}
    for each in properties:
        if each.tag in _TAGS:
            settings[each.tag] = each.get("val", "1")
        elif each.tag == "numPr":
            settings |= stated(each)
        elif each.tag == "rFonts" and (font := each.get("ascii") or each.get("hAnsi") or each.get("asciiTheme")):
            settings["font"] = font
    return settings


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get("styleId", ""): style for style in root.iter("style")}
        self._settings: dict[str, Settings] = {"": {}}

    def settings(self, name: str) -> Settings:
        if name not in self._settings:
            self._settings[name] = {}  # A style may be based on itself.
            style = self._styles.get(name, Element(""))
            inherited = self.settings(value(style, "basedOn")) | named(value(style, "name") or name)
            self._settings[name] = inherited | stated(child(style, "pPr")) | stated(child(style, "rPr"))
        return self._settings[name]


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._instances = {each.get("numId"): each for each in root.findall("num")}
        self._definitions = {each.get("abstractNumId"): each for each in root.findall("abstractNum")}
        self._counters: dict[Element, Counter] = {}
        self._lists: dict[str, tuple[Counter, dict[int, Level], dict[int, int], dict[str, int]]] = {}

    def label(self, settings: Settings, style: str) -> tuple[str, int]:
        """Count a paragraph, and return its label and its level."""
        if (name := settings.get("numId", "0")) not in self._instances:
            return "", 0
        if name not in self._lists:
            self._lists[name] = self._list(self._instances[name])
        counter, levels, restarts, by_style = self._lists[name]
        depth = integer(settings.get("ilvl"), by_style.get(style, 0))
        if depth in restarts:
            counter.restart(depth, restarts.pop(depth))
        return counter.label(levels, depth), depth

    def _list(self, instance: Element) -> tuple[Counter, dict[int, Level], dict[int, int], dict[str, int]]:
        """Instances of one definition count on from each other, unless they say where to start."""
        definition = self._definition(instance)
        if linked := self._styles.settings(value(definition, "numStyleLink")).get("numId"):
            definition = self._definition(self._instances.get(linked, instance))
        elements = {integer(each.get("ilvl")): each for each in (*definition.iter("lvl"), *instance.iter("lvl"))}
        levels = {depth: _level(each) for depth, each in elements.items()}
        restarts = {
            integer(each.get("ilvl")): integer(value(each, "startOverride"))
            for each in instance.findall("lvlOverride[startOverride]")
        }
        levels |= {depth: levels[depth]._replace(start=start) for depth, start in restarts.items() if depth in levels}
        by_style = {style: depth for depth, each in elements.items() if (style := value(each, "pStyle"))}
        return self._counters.setdefault(definition, Counter()), levels, restarts, by_style

    def _definition(self, instance: Element) -> Element:
        return self._definitions.get(value(instance, "abstractNumId"), instance)


def _level(element: Element) -> Level:
    format = child(element, ".//numFmt")
    style, pattern = format.get("val", "decimal"), value(element, "lvlText")
    if style == "custom":
        example = format.get("format", "").partition(",")[0]
        style = f"decimalZero{len(example)}" if re.fullmatch("0{1,8}1", example) else "lowerGreek" * (example == "α")
    return Level(
        style,
        in_font(pattern, value(element, "rPr/rFonts", "ascii")) if style == "bullet" else pattern,
        integer(value(element, "start"), 0 if style == "decimal" else 1),
        any(is_true(each.get("val", "1")) for each in element.findall("isLgl")),
        integer(value(element, "lvlRestart"), Level().restarts_after),
    )
