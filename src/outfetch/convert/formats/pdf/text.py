"""Turns the characters that PDFs draw with into those that people type."""

import re
import unicodedata

from outfetch.convert.characters import without_invisible

WIDE = "\u3001-\u30ff\u3400-\u9fff\uff01-\uff5e"
"""Chinese and Japanese, which put no spaces between words."""
CAPTION = re.compile(
    r"(?i:table|tab\.|figure|fig\.|exhibit|chart|listing) ?(?:[A-Z][.-]?)?(?:\d|[IVX]+\b)|续?[表图圖] ?[A-Z\d]"
)

SENTENCE_END = re.compile(r"[.!?:;。！？：；][\"')”）]?$")
ACCENTS = {accent: unicodedata.normalize("NFKD", accent)[-1] for accent in "´˜¯˘˙¨˚˝¸˛\u0338"} | {
    "`": "\u0300",
    "ˆ": "\u0302",
    "ˇ": "\u030c",
}
"""Those that stand alone, and their combining forms."""
UNKNOWN = "\ufffd"
"""Stands for a character that its font does not name."""

# PDFium gives a hyphen at the end of a line as U+0002 or U+FFFE. A soft hyphen in a PDF is one that was drawn.
_HYPHENS = str.maketrans("\x02\ufffe\xad\t\0", f"--- {UNKNOWN}")
_NOISE = "\x01-\x08\x0b-\x1f\x7f-\x9f\uffff"
# Radicals, compatibility ideographs, ligatures, Arabic forms and the letters of formulas. Not all of NFKC, which would
# also turn x² into x2.
_LOOKALIKES = "\u2e80-\u2fd5\uf900-\ufaff\ufb00-\ufb06\ufb50-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff"
_ODD = re.compile(f"([{_NOISE}])|[{_LOOKALIKES}]")
# Fonts also use the CJK Radicals Supplement for whole characters, and Unicode gives those no decomposition.
_RADICALS = dict(
    zip(
        "⺠⻁⻄⻅⻆⻉⻋⻑⻒⻓⻔⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻫⻬⻭⻮⻯⻰⻱⻲⻳",
        "民虎西见角贝车長镸长门青韦页风飞食马骨鬼鱼鸟卤麦黄斉齐歯齿竜龙龜亀龟",
        strict=True,
    )
)
_NUMBERING = re.compile(r"(?:chapter|appendix|section|part)?(?:[a-z]?\d+|[ivx]+|[a-z])?|第.{1,4}[章节節]")
_NOT_A_LETTER = re.compile(r"\]\([^()\s]*\)|[\W_]+")


def ordinary(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # PDFium gives a character beyond U+FFFF as two.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return without_invisible(_ODD.sub(_ordinary_character, text.translate(_HYPHENS)))


def _ordinary_character(match: re.Match[str]) -> str:
    return "" if match[1] else _RADICALS.get(match[0]) or unicodedata.normalize("NFKC", match[0])


def is_wide(character: str) -> bool:
    return "\u3001" <= character <= "\u9fff" or "\uff01" <= character <= "\uff5e"


def letters(text: str) -> str:
    """The letters and digits alone, by which plain text is found again in Markdown. Links' targets are left out."""
    return _NOT_A_LETTER.sub("", text).lower()


def is_title(line: str, title: str) -> bool:
    """Whether a line's letters are a bookmark's, perhaps after a number that the bookmark leaves out."""
    return bool(title) and line.endswith(title) and bool(_NUMBERING.fullmatch(line[: -len(title)]))
