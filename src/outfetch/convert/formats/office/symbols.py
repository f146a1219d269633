"""What a character shows in a font of symbols, in which `m` may be μ and `ü` a tick."""

import re
from functools import lru_cache

TICKED, UNTICKED = "[x]", "[ ]"
UNKNOWN = "[symbol]"


def _from(start: int, shown: str) -> dict[int, str]:
    return {code: char for code, char in enumerate(shown, start) if char != "\0"}


_SYMBOL = _from(
    0x20, " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
) | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\0⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭")
# Of the picture fonts, the signs that say something in running text.
_WINGDINGS = (
    _from(0x21, "✏✂✁👓🔔📖🕯☎✆✉✉")
    | _from(0x3F, "✍✍✌👌👍👎☜☞☝☟✋☺😐☹💣☠⚐⚑✈☼💧❄")
    | _from(0x6C, "●❍■□☐❑❒⬧⧫◆❖⬥☒")
    | _from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
    | _from(0x9E, "·•▪○○○◉◎○▪☐✦✦★✶✴✹✵")
    | _from(0xD7, "◄➢▲▼")
    | _from(0xDF, "←→↑↓↖↗↙↘←→↑↓↖↗↙↘⇦⇨⇧⇩⬄⇳⬁⬀⬃⬂▭▫✗✓☒☑")
)
_WINGDINGS_2 = _from(0x4F, "✗✓☒☑☒☒⊗⊗⊘⊘") | _from(0x69, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿") | _from(0x95, "•●●●○○○○◉◉▪■■■☐☐☐☐")
_FONTS = {
    "symbol": _SYMBOL,
    "symbolmt": _SYMBOL,
    "wingdings": _WINGDINGS,
    "wingdings2": _WINGDINGS_2 | {0x2A: "☐", 0x30: "☐", 0x35: "☐"},
    "wingdings3": _from(0x21, "←→↑↓↖↗↙↘") | _from(0x66, "←→↑↓↖↗↙↘↔↕▲▼△▽◀▶◁▷") | _from(0x7C, "◀▶▲▼"),
    "webdings": _from(0x33, "◀▶▲▼") | {0x61: "✓", 0x63: "☐", 0x67: "■", 0x6E: "●", 0x72: "✗"},
    "marlett": {0x61: "✓", 0x62: "✓", 0x72: "✗"},
    "zapfdingbats": _from(0x33, "✓✔✕✖✗✘") | _from(0x6C, "●❍■❏❐❑❒▲▼◆"),
}
# Office keeps a symbol's byte in this page of the private use area.
_PRIVATE_PAGE = 0xF000
_PRIVATE = re.compile("[\uf020-\uf0ff]+")


def in_font(text: str, font: str) -> str:
    """`text` as it shows in `font`."""
    table = _table(font)
    return text.translate(table) if table else text


def in_private_font(text: str, font: str) -> str:
    """As `in_font`, for a font that a slide names only for its private characters."""
    return _PRIVATE.sub(lambda found: in_font(found[0], font), text)


def is_symbol_font(font: str) -> bool:
    return bool(_table(font))


def symbol(code: int, font: str) -> str:
    """One character, given by its code in `font`."""
    is_private = code >> 8 == _PRIVATE_PAGE >> 8
    if is_private and not is_symbol_font(font):
        return UNKNOWN
    return in_font(chr(code), font) if 0x20 <= code < 0xD800 or is_private else ""


def bullet(sign: str) -> str:
    """The label of a list item with this bullet. Only a box or a tick says more than that there is a list."""
    return f"- {sign}" if sign and sign in "☐☑☒✓✔✗✘" else "-"


@lru_cache(maxsize=256)
def _table(font: str) -> dict[int, str]:
    known = _FONTS.get(font.lower().replace(" ", "").strip("'\""))
    if not known:
        return {}
    shown = dict.fromkeys(range(0x21, 0x100), UNKNOWN) | {0x20: " "} | known
    private = {_PRIVATE_PAGE + code: char for code, char in shown.items()}
    return shown | private | {0xA0: " "}
