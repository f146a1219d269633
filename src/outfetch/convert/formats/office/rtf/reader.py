"""Reads RTF. A group inherits its state, and a word at its start may send its text somewhere else: its destination."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from xml.etree.ElementTree import Element, SubElement

from outfetch.convert.formats.office import word_styles
from outfetch.convert.formats.office.binary.container import code_page
from outfetch.convert.formats.office.fields import Line
from outfetch.convert.formats.office.flow import Flow
from outfetch.convert.formats.office.ooxml.formulas import tex
from outfetch.convert.formats.office.output import MARKDOWN, PLAIN, STRUCK, Block, Output, flattened
from outfetch.convert.formats.office.rtf.tokens import Token, skip_group, tokens, unescaped
from outfetch.convert.formats.office.symbols import TICKED, UNTICKED, bullet, is_symbol_font
from outfetch.convert.formats.office.tables import Place
from outfetch.convert.formats.office.word_styles import Settings

INCOMPLETE = "The file ends before its document does, so its end may be missing."

_CHARACTERS = {"tab": "\t", "line": "\n", "~": " ", "_": "-", "emdash": "—", "endash": "–", "bullet": "•",
               "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "emspace": " ", "enspace": " ",
               "qmspace": " ", "zwj": "\u200d", "zwnj": "\u200c", "page": "\n", "column": "\n"}  # fmt: skip
_SWITCHES = {"b": "b", "i": "i", "strike": "strike", "striked": "dstrike", "v": "vanish", "deleted": "deleted"}
_SCRIPTS = {"super": "superscript", "sub": "subscript", "nosupersub": ""}
_PARAGRAPH_NUMBERS = frozenset(("s", "outlinelevel", "ilvl", "ls", "intbl", "itap"))
_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
# By a font's character set.
_CHARACTER_SETS = {77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
                   177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}  # fmt: skip
_SKIPPED = frozenset(
    ("colortbl", "listtable", "listoverridetable", "revtbl", "filetbl", "nonshppict", "nonesttables", "shprslt", "sp",
     "pn", "xe", "tc", "tcn", "txe", "rxe", "objdata", "ftnsep", "ftnsepc", "aftnsep", "aftnsepc", "mmathPict")
)  # fmt: skip
# An asterisk lets a reader skip a destination. These have text that shows.
_WANTED = frozenset(("fldinst", "shpinst", "shppict", "nesttableprops", "ud", "do", "moMath", "moMathPara"))
_MARGIN = re.compile("(header|footer)([lrf]?)")
_UNSET = 25


@dataclass(slots=True)
class _Story:
    """A flow of text: the body, a footnote, a header or a text box."""

    line: Line
    flow: Flow
    label: str = ""
    floating: list[Block] = field(default_factory=list)
    # Of the row at hand. That of a table in a cell stands apart.
    places: dict[bool, list[Place]] = field(default_factory=lambda: {False: [], True: []})
    edge: int = 0
    joins: set[str] = field(default_factory=set)
    is_endnote: bool = False


@dataclass(slots=True)
class _State:
    story: _Story
    look: Settings = field(default_factory=dict)
    paragraph: dict[str, int] = field(default_factory=dict)
    font: int | None = None
    fallback_bytes: int = 1
    in_inner_row: bool = False
    sink: "Callable[[_State, str], None] | None" = None
    """What takes the text, if the story does not."""


class Rtf:
    def __init__(self, body: bytes, output: Output) -> None:
        self.metadata: dict[str, str] = {}
        self._tokens, self._output = tokens(body[body.index(b"{") + 1 :]), output
        self._numbers: dict[str, int] = {}  # The last value of each word that has no other use.
        self._fonts: dict[int | None, str] = {}
        self._font_pages: dict[int | None, int] = {}
        self._styles: dict[int | None, str] = {}
        self._choices: list[str] = []
        self._author = self._surrogate = ""
        self._skip_bytes = 0
        self._destinations: dict[str, Callable[[_State], None]] = {
            "fonttbl": lambda state: self._read(replace(state, sink=self._name_font)),
            "stylesheet": lambda state: self._read(replace(state, sink=self._name_style)),
            "info": lambda state: self._read(replace(state, sink=lambda state, text: None)),
            "title": lambda state: self.metadata.update(title=self._text(state)),
            "author": lambda state: self.metadata.update(author=self._text(state)),
            "creatim": self._created,
            "listtext": self._label,
            "pntext": self._label,
            "field": self._field,
            "fldrslt": self._result,
            "formfield": self._form_field,
            "ffl": lambda state: self._choices.append(self._text(state)),
            "footnote": self._footnote,
            "atnauthor": lambda state: setattr(self, "_author", self._text(state)),
            "annotation": lambda state: output.comment(self._author, flattened(self._story(state), " ")),
            "shptxt": lambda state: state.story.floating.extend(self._story(state)),
            "dptxbxtext": lambda state: state.story.floating.extend(self._story(state)),
            "pict": lambda state: self._unread(state, output.picture()),
            "object": lambda state: self._unread(state, output.embedded()),
            "mmath": self._formula,
            "upr": self._unicode_form,
        }

    def blocks(self) -> list[Block]:
        return self._story(_State(_Story(Line(), Flow(self._output))))

    def _story(self, outer: _State, *, in_margin: bool = False) -> list[Block]:
        """Read the rest of the group as a story of its own."""
        story = _Story(Line(in_margin=in_margin), Flow(self._output))
        state = replace(outer, story=story, look={}, paragraph={}, sink=None)
        self._read(state)
        self._end_paragraph(state, 0)
        outer.story.is_endnote = story.is_endnote
        return story.flow.finish()

    def _text(self, state: _State) -> str:
        """Read the rest of the group as plain text."""
        texts: list[str] = []
        self._read(replace(state, sink=lambda inner, text: texts.append(self._look(inner).span(text).text)))
        return "".join(texts)

    def _read(self, state: _State) -> None:
        """Read the rest of the group."""
        is_optional = False
        for token in self._tokens:
            word = token.word
            if not word:
                self._add_bytes(state, token.text)
            elif word == "{":
                self._read(replace(state))
            elif word == "}":
                self._skip_bytes = 0
                return
            elif word in self._destinations:
                self._destinations[word](state)
                return
            elif word[0] in "hf" and (margin := _MARGIN.fullmatch(word)):
                self._margin(state, *margin.groups())
                return
            elif word in _SKIPPED or (is_optional and word not in _WANTED):
                skip_group(self._tokens)
                return
            else:
                self._obey(state, token)
            is_optional = word == "*"
        self._output.note(INCOMPLETE)

    def _obey(self, state: _State, token: Token) -> None:
        word, number, story = token.word, token.number, state.story
        self._skip_bytes = 0
        if word in _CHARACTERS:
            self._add(state, _CHARACTERS[word])
        elif word == "u":
            self._add_unit(state, chr((number or 0) % 0x10000))
        elif word in _SWITCHES:
            state.look = state.look | {_SWITCHES[word]: "0" if number == 0 else "1"}
        elif word in _SCRIPTS:
            state.look = state.look | {"vertAlign": "" if number == 0 else _SCRIPTS[word]}
        elif word in ("up", "dn"):
            state.look = state.look | {"position": str((6 if number is None else number) * (1 if word == "up" else -1))}
        elif word in _PARAGRAPH_NUMBERS:
            state.paragraph = state.paragraph | {word: 1 if number is None else number}
        elif word == "f":
            state.font = number
        elif word == "af" and self._numbers.get("dbch"):
            self._numbers["wide font"] = number or 0
        elif word in ("dbch", "loch", "hich", "rtlch", "ltrch"):
            self._numbers["dbch"] = word == "dbch"
        elif word == "plain":
            state.look, state.font = {}, None
        elif word == "pard":
            state.paragraph = {}
        elif word == "uc":
            state.fallback_bytes = number or 0
        elif word in ("fcharset", "cpg"):
            self._font_pages[state.font] = _CHARACTER_SETS.get(number or 0, 0) if word == "fcharset" else number or 0
        elif word in _CODE_PAGES:
            self._numbers["ansicpg"] = _CODE_PAGES[word]
        elif word == "ftnalt":
            story.is_endnote = True
        elif state.sink or not self._lay_out(state, word, number or 0):
            self._numbers[word] = 1 if number is None else number

    def _lay_out(self, state: _State, word: str, number: int) -> bool:
        """Obey a word about paragraphs and tables. Returns False if it is no such word."""
        story, depth = state.story, state.paragraph.get("itap", state.paragraph.get("intbl", 0))
        places = story.places[state.in_inner_row]
        match word:
            case "par" | "\r" | "\n" | "sect":
                self._end_paragraph(state, depth)
            case "cell" | "nestcell":
                depth = 1 if word == "cell" else max(depth, 2)
                self._end_paragraph(state, depth)
                story.flow.end_cell(depth)
            case "row" | "nestrow":
                story.flow.end_row(places, 1 if word == "row" else max(depth, 2))
            case "nesttableprops":
                state.in_inner_row = True
            case "trowd":
                places.clear()
                story.edge = 0
            case "trleft":
                story.edge = number
            case "clvmrg" | "clmrg":
                story.joins.add(word)
            case "cellx":
                places.append(Place(story.edge, number, 1, "clvmrg" in story.joins, "clmrg" in story.joins))
                story.edge, story.joins = number, set()
            case _:
                return False
        return True

    def _end_paragraph(self, state: _State, depth: int) -> None:
        story, stated = state.story, state.paragraph
        settings = word_styles.named(self._styles.get(stated.get("s"), "").partition(";")[0].strip())
        if "outlinelevel" in stated:
            settings |= {"outlineLvl": str(stated["outlinelevel"])}
        label, spans = story.label or "-" * bool(stated.get("ls") and "outlineLvl" not in settings), story.line.take()
        blocks = self._output.paragraph(spans, *word_styles.kind_and_level(settings, stated.get("ilvl", 0)), label)
        story.flow.add(blocks + story.floating, depth)
        story.label, story.floating = "", []

    def _look(self, state: _State) -> word_styles.Look:
        return word_styles.look(state.look | {"font": self._font_name(state)})

    def _font_name(self, state: _State) -> str:
        return self._fonts.get(self._numbers.get("deff") if state.font is None else state.font, "").partition(";")[0]

    def _add_bytes(self, state: _State, escaped: bytes) -> None:
        data = unescaped(escaped)
        data, self._skip_bytes = data[self._skip_bytes :], max(self._skip_bytes - len(data), 0)
        if data.isascii() or is_symbol_font(self._font_name(state)):
            self._add(state, data.decode("latin-1"))
        else:
            font = self._numbers.get("deff") if state.font is None else state.font
            # Word names the font for wide characters apart, and may leave the Latin one in force.
            wide = self._font_pages.get(self._numbers.get("wide font")) if self._numbers.get("dbch") else 0
            page = self._font_pages.get(font) or wide or self._numbers.get("ansicpg", 0)
            self._add(state, data.decode(code_page(page), "replace"))

    def _add_unit(self, state: _State, unit: str) -> None:
        """One of UTF-16, which is followed by a stand-in for old readers."""
        units, self._surrogate = self._surrogate + unit, ""
        if "\ud800" <= unit < "\udc00":
            self._surrogate = unit
        else:
            self._add(state, units.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        self._skip_bytes = state.fallback_bytes

    def _add(self, state: _State, text: str) -> None:
        if state.sink:
            state.sink(state, text)
        elif text and not (look := self._look(state)).is_hidden:
            if state.look.get("deleted") != "1":
                state.story.line.add(*look.span(text, PLAIN))
            elif self._output.deleted():
                state.story.line.add(*look.span(text, STRUCK))

    def _name_font(self, state: _State, text: str) -> None:
        self._fonts[state.font] = (self._fonts.get(state.font, "") + text).lstrip()[:100]

    def _name_style(self, state: _State, text: str) -> None:
        if (style := state.paragraph.get("s")) is not None:
            self._styles[style] = (self._styles.get(style, "") + text)[:100]

    def _created(self, state: _State) -> None:
        self._text(state)
        with suppress(KeyError):
            self.metadata["date"] = "{yr:04}-{mo:02}-{dy:02}".format_map(self._numbers)

    def _label(self, state: _State) -> None:
        """The number of a list's item, as its program last drew it."""
        text = self._text(state).strip()
        is_number = any(map(str.isalnum, text)) and text not in ("o", "[symbol]")
        state.story.label = text if is_number or not text else bullet(text)

    def _field(self, state: _State) -> None:
        state.story.line.begin_field()
        self._read(state)
        state.story.line.end_field(self._look(state).marks)

    def _result(self, state: _State) -> None:
        state.story.line.begin_result()
        self._read(state)

    def _form_field(self, state: _State) -> None:
        numbers, self._choices = self._numbers, []
        numbers |= {"fftype": 0, "ffres": _UNSET, "ffdefres": 0}
        self._text(state)
        chosen = numbers["ffdefres" if numbers["ffres"] == _UNSET else "ffres"]
        tick = TICKED if chosen else UNTICKED
        state.story.line.show_in_field(tick if numbers["fftype"] == 1 else "".join(self._choices[chosen : chosen + 1]))

    def _footnote(self, state: _State) -> None:
        blocks = self._story(state)
        state.story.line.add(self._output.footnote(blocks, is_endnote=state.story.is_endnote), MARKDOWN)

    def _margin(self, state: _State, name: str, pages: str) -> None:
        def blocks() -> Iterator[Block]:
            yield from self._story(state, in_margin=True)

        if {"f": "titlepg", "l": "facingp"}.get(pages, "rtf") in self._numbers:
            self._output.margin(name.title(), blocks())
        else:
            skip_group(self._tokens)

    def _unread(self, state: _State, stand_in: str) -> None:
        self._add(replace(state, font=-1), stand_in)
        skip_group(self._tokens)

    def _unicode_form(self, state: _State) -> None:
        """The same text twice, first for old readers."""
        if next(self._tokens, Token("")).word == "{":
            skip_group(self._tokens)
        self._read(state)

    def _formula(self, state: _State) -> None:
        formula = Element("oMath")
        self._read_formula(state, formula)
        state.story.line.add(tex(formula), MARKDOWN)

    def _read_formula(self, outer: _State, parent: Element) -> None:
        """A formula's groups are docx's elements, with an m before each name."""
        element, texts = parent, []
        state = replace(outer, sink=lambda state, text: texts.append(text))
        for token in self._tokens:
            if token.word == "}":
                break
            if token.word == "{":
                self._read_formula(state, element)
            elif token.word in ("mmathPict", "mctrlPr"):
                skip_group(self._tokens)
                return
            elif token.word.startswith("m") and element is parent and token.number is None:
                element = SubElement(parent, token.word[1:])
            elif token.word:
                self._obey(state, token)
            else:
                self._add_bytes(state, token.text)
        if parent.tag.endswith("Pr"):
            element.set("val", "".join(texts).strip())
        elif texts:
            SubElement(element if element.tag == "r" else SubElement(element, "r"), "t").text = "".join(texts)
