"""What a font's name and widths say about it, and what its characters mean where the file does not say."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pypdfium2 import raw

from outfetch.convert.formats.office.symbols import in_font, in_private_font
from outfetch.convert.formats.pdf.text import UNKNOWN, ordinary

if TYPE_CHECKING:
    from outfetch.convert.formats.pdf.lines import Word

# A font's stated weight is often wrong, so its name decides.
_BOLD = re.compile(r"(?i:bold|black|heavy|demi|medi|hei(?:ti)?\b|-bd)|黑体|BX|CMB\d|T[BZ]I?$")
_MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|monl|typewriter|(?<!uni)code|txtt)|TT\d+$")
_MATH = re.compile(r"(?i:math|cmmi|cmb?sy|cmex|[tp]x(?:mi|sy|ex)|mt(?:mi|sy|ex))")
_PRIVATE = re.compile("[\ue000-\uf8ff]{3,}")
_UNPRINTABLE = re.compile("[^ -~]")


def _codes(*runs: tuple[int, str]) -> dict[int, str]:
    """Each run is a code, and the characters from it on."""
    return {first + index: character for first, characters in runs for index, character in enumerate(characters)}


_SYMBOL = {code: in_font(chr(code), "Symbol") for code in range(0x20, 0x100)}
# TeX's bitmap fonts name no characters, so their quotes, dashes and ligatures come out as the codes of its encodings.
_TEX_TEXT = _codes((0x10, "“”"), (0x15, "–—"), (0x88, "•")) | dict(
    zip((*range(0x0B, 0x10), *range(0x1B, 0x20)), ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True)
)
_TEX_MATH = _codes((0x0B, "αβγδϵζηθικλμνξπρστυϕχψωεϑϖϱςφ↼↽⇀⇁↪↩"), (0x40, "∂"), (0x5B, "♭♮♯⌣⌢ℓ"), (0x7B, "ıȷ℘⃗"))
_TEX_SIGNS = _codes(
    (0, "−·×∗÷⋄±∓⊕⊖⊗⊘⊙○∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338|∀∃¬∅ℜℑ⊤⊥ℵ"),
    (0x5B, "∪∩⊎∧∨⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠"),
)
_TEX_LARGE_SIGNS = _codes(
    (0, "()[]⌊⌋⌈⌉{}⟨⟩|‖/\\()()[]⌊⌋⌈⌉{}⟨⟩/\\()[]⌊⌋⌈⌉{}⟨⟩/\\/\\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|⎝⎠⎜⎟⟨⟩⊔⊔∮∮⊙⊙⊕⊕⊗⊗∑∏∫∪∩⊎∧∨∑∏∫∪∩⊎∧∨∐∐^^^~~~"),
    (0x68, "[]⌊⌋⌈⌉{}√√√√√"),
)
LARGE_SIGNS = re.compile(r"(?i)cmex|extension|[tp]xex|mtex")
_ENCODINGS = (
    (re.compile("^symbol"), _SYMBOL),
    (LARGE_SIGNS, _TEX_LARGE_SIGNS),
    (re.compile(r"(?i)cmmi|lmmathitalic|[tp]xmi$"), _TEX_MATH),
    (re.compile(r"(?i)cmb?sy|lmmathsymbols|[tp]xsy$"), _TEX_SIGNS),
)


@dataclass(slots=True, eq=False)
class Font:
    """A typeface, as it is used on one page."""

    name: str = ""
    is_bold: bool = False
    is_monospaced: bool = False
    is_math: bool = False
    is_invisible: bool = False
    """As is the text that another program's OCR has laid over a scan."""

    @classmethod
    def named(cls, stated: bytes, *, render_mode: int) -> "Font":
        name = stated.decode("gbk", "replace").rpartition("+")[2]
        # A font with no bold of its own is made bold by drawing its outline too.
        is_bold = bool(_BOLD.search(name)) or render_mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE
        return cls(
            name,
            is_bold,
            is_math=bool(_MATH.search(name)),
            is_invisible=render_mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE,
        )


def is_monospaced(name: str, words: Sequence["Word"]) -> bool:
    """By its name, or else by its widths. The Latin letters of Chinese fonts, at half an em, do not count."""
    if _MONOSPACED.search(name):
        return True
    widths = {
        word.text: (word.right - word.left) / word.size / len(word.text)
        for word in words[:40]
        if len(word.text) > 2 and word.text.isascii() and word.text.islower()
    }.values()
    return len(widths) > 5 and min(widths) > 0.51 and max(widths) < min(widths) * 1.03 < 0.7


def decode(font: Font, words: Sequence["Word"], unmapped: Mapping["Word", Collection[int]]) -> None:
    """Put the text of a font's `words` in ordinary characters. The `unmapped` indexes hold the font's own codes."""
    name = font.name.lower().replace(" ", "")
    if pictures := re.match(r"wingdings[23]?|webdings", name):
        for word in words:
            word.text = in_font(word.text, pictures[0])
    elif unmapped:
        known = next((table for fonts, table in _ENCODINGS if fonts.search(name)), None)
        table = known or ({} if name else _TEX_TEXT)
        codes = "".join([word.text[index] for word, indexes in unmapped.items() for index in indexes])
        is_legible = bool(known) or _is_legible(codes.translate(table), has_name=bool(name))
        # Where most of a font is illegible, PDFium's guesses at the rest are wrong too.
        is_lost = not is_legible and len(codes) * 2 > sum(len(word.text) for word in words)
        for word in words if is_lost else unmapped:
            characters = list(word.text)
            for index in range(len(characters)) if is_lost else unmapped[word]:
                code = characters[index]
                characters[index] = (table.get(ord(code)) or _UNPRINTABLE.sub(UNKNOWN, code)) if is_legible else UNKNOWN
            word.text = "".join(characters)
    for word in words:
        if not (word.text.isascii() and word.text.isprintable()):
            text = in_private_font(word.text, "Symbol") if "symbol" in name else word.text
            text = _PRIVATE.sub(lambda run: UNKNOWN * len(run[0]), text)
            word.text = ordinary(text if word.right - word.left > 0.1 else text.replace("\xad", "")).strip()


def _is_legible(text: str, *, has_name: bool) -> bool:
    """Whether a font's own codes are ASCII, as they often are. Others make no words, or are not printable."""
    if len(re.findall("[^ -~“”–—•]", text)) > len(text) * 0.1:
        return False
    letters = re.sub("[^a-z]", "", text.lower())
    if len(text) < 20:  # Too little to judge. TeX's fonts have no names, and keep to ASCII.
        return not has_name or bool(re.fullmatch(r"(?:[A-Z]?[a-z]{2,}[.,:]?)+", text))
    signs = len(re.findall(r"[!#$%&*+<=>?@\\^`|~]", text))
    if len(letters) * 2 < len(text):
        return signs * (2 if not has_name else 10) < len(text)
    vowels = sum(map(letters.count, "aeiouy"))
    return 0.25 < vowels / len(letters) < 0.6 and (not has_name or sum(map(str.islower, text)) * 3 > len(letters))
