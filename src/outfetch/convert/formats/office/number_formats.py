"""Shows a value as Excel does under a format such as `#,##0.00 "kg";(0.0%)` (ECMA-376, 18.8.31).

xlfmt lays out the digits. It knows no locale and drops the dots of `dd.mm.yyyy`, so the section is chosen here, and
dates go to `date_formats`. The file does not say which decimal mark its reader sees, so that is always the point.
"""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache, partial
from typing import NamedTuple

from xlfmt import format_value

from outfetch.convert.formats.office import numerals
from outfetch.convert.formats.office.date_formats import date_writer, is_date

_ACCOUNTING = "#,##0{0};(#,##0{0})"
_CHINESE_DATE, _CHINESE_TIME = 'yyyy"年"m"月"d"日"', 'h"时"mm"分"'
# Those that change with the reader's locale are given in a form that loses nothing in any.
BUILT_IN = {
    **dict(enumerate(("General", "0", "0.00", "#,##0", "#,##0.00"))),
    **dict.fromkeys((5, 6, 23, 24, 37, 38, 41, 42), _ACCOUNTING.format("")),
    **dict.fromkeys((7, 8, 25, 26, 39, 40, 43, 44), _ACCOUNTING.format(".00")),
    **dict(enumerate(("0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "yyyy-mm-dd", "d-mmm-yy", "d-mmm", "mmm-yy"), 9)),
    **dict(enumerate(("h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss", "yyyy-mm-dd h:mm"), 18)),
    **dict.fromkeys((27, 28, 29, 31, 36, 50, 51, 52, 53, 54, 57, 58), _CHINESE_DATE),
    **dict.fromkeys((30, 71, 72, 73, 74, 81), "yyyy-mm-dd"),
    32: _CHINESE_TIME,
    33: f'{_CHINESE_TIME}ss"秒"',
    # Times in China, and dates in Japan and Korea.
    **dict.fromkeys((34, 55), f"[<1]上午/下午{_CHINESE_TIME};{_CHINESE_DATE} h:mm"),
    **dict.fromkeys((35, 56), f'[<1]上午/下午{_CHINESE_TIME}ss"秒";{_CHINESE_DATE} h:mm:ss'),
    **dict(enumerate(("mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"), 45)),
    **dict(enumerate(("0", "0.00", "#,##0", "#,##0.00"), 59)),
    **dict(enumerate(("0%", "0.00%", "# ?/?", "# ??/??"), 67)),
    **dict(enumerate(("h:mm", "h:mm:ss", "yyyy-mm-dd h:mm", "mm:ss", "[h]:mm:ss", "mm:ss.0"), 75)),
}

_TOKEN = re.compile(
    r'"[^"]*"?|[\\!_*].|\[[^\]]*\]|general|G/通用格式|G/標準|G/표준|am/pm|a/p|上午/下午|e[+-](?=[0#?])|b[12]|([ymdhsegab])\1*|.',
    re.IGNORECASE | re.DOTALL,
)
_GENERAL = re.compile("general|G/.*", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *(-?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?)\]")
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
_DECIMAL = re.compile(r"(?:(#+,#*0)|#*(0+))(?:\.(0+))?")
# The layouts that xlfmt gets right: digits among text, an exponent, a fraction. Any other shows the number as it is.
_SOUND = re.compile(r"(?:[0x ]|(?<=0),(?=0))*(?:\.[0x ]*)?,*|0+(?:\.0+)?E[+-]0+|(?:0+ +)?0+/\d+")
_CHINESE_SIGNS = {"[dbnum1]": numerals.SIMPLE, "[dbnum2]": numerals.SIMPLIFIED_LEGAL}
# Excel rounds 2.675 up, though the nearest float lies just under it.
_HALF_UP = 1 + 2**-51
_MAX_CODE_CHARS = 255
_KEPT_DATES = 4096


class _Section(NamedTuple):
    write: Callable[[float], str]
    test: Callable[[float], bool] | None
    is_date: bool
    literals: str


class NumberFormat:
    def __init__(self, code: str, from_1904: bool) -> None:
        parts: list[list[str]] = [[]]
        for token in _TOKEN.finditer(code[:_MAX_CODE_CHARS] or "General"):
            parts.append([]) if token[0] == ";" else parts[-1].append(token[0])
        self._text = parts.pop() if len(parts) > 3 or "@" in parts[-1] else ["@"]
        self._sections = [_section(tokens, from_1904) for tokens in parts[:3] or [["General"]]]
        if len(self._sections) == 1 and self._sections[0].test:
            self._sections.append(_section(["General"], from_1904))
        self.changes_text = "".join(token if token == "@" else _literal(token) for token in self._text).strip() != "@"

    def text(self, text: str) -> str:
        return "".join([text if token == "@" or _GENERAL.fullmatch(token) else _literal(token) for token in self._text])

    def number(self, number: float) -> str:
        section = self._choose(number) if len(self._sections) > 1 else self._sections[0]
        try:
            if section.is_date:
                return section.write(number)
            text = section.write(abs(number)).strip()
            return f"-{text}" if number < 0 and text and self._needs_minus(section, number, text) else text
        except (ArithmeticError, ValueError, IndexError):  # Excel fills such a cell with #.
            return general(number)

    def _choose(self, number: float) -> _Section:
        """With no conditions, the sections are for positive numbers, negative ones and zero."""
        first, *others = self._sections
        if not others or (first.test(number) if first.test else number > 0):
            return first
        second, last = others[0], others[1] if others[1:] else first
        is_the_rest = first.test and not others[1:]
        return second if (second.test(number) if second.test else is_the_rest or number < 0) else last

    def _needs_minus(self, section: _Section, number: float, text: str) -> bool:
        """A section for negative numbers has its own words or signs. If only its colour marks them, the minus stays."""
        if text == section.write(0).strip():
            return False
        for_positive = self._choose(-number)
        return not section.literals or section.literals == for_positive.literals


@lru_cache(maxsize=64)
def number_format(code: str, from_1904: bool = False) -> NumberFormat:
    return NumberFormat(code, from_1904)


def general(number: float) -> str:
    """The 15 digits that Excel keeps. How many of them it shows depends on the column's width."""
    text = f"{number + 0.0:.15g}"
    return f"{Decimal(text):f}" if "e-0" in text else text.replace("e", "E")


def _section(tokens: list[str], from_1904: bool) -> _Section:
    condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    test = partial(_passes, _TESTS[condition[1]], float(condition[2])) if condition else None
    if is_date(tokens):
        # A sheet has the same dates many times.
        return _Section(lru_cache(_KEPT_DATES)(date_writer(tokens, _literal, from_1904)), test, True, "")
    places = [index for index, token in enumerate(tokens) if token in "0#?." or _GENERAL.fullmatch(token)]
    start, end = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    # Commas after the digits divide by 1,000, and a fraction may name its denominator.
    while end < len(tokens) and (tokens[end] in ",/" or tokens[end].isdecimal()):
        end += 1
    before, after = "".join(map(_literal, tokens[:start])), "".join(map(_literal, tokens[end:]))
    digits = _digits_writer([each for each in tokens[start:end] if each[0] != "["], 100 ** tokens.count("%"))
    if signs := next((_CHINESE_SIGNS[each] for each in map(str.lower, tokens) if each in _CHINESE_SIGNS), None):
        digits = partial(_in_chinese, digits, signs, any(map(_GENERAL.fullmatch, tokens)))
    write = (lambda number: f"{before}{digits(number)}{after}") if before or after else digits
    return _Section(write, test, False, "".join((before + after).split()))


def _passes(test: Callable[[float, float], bool], bound: float, number: float) -> bool:
    return test(number, bound)


def _digits_writer(tokens: list[str], scale: int) -> Callable[[float], str]:
    # Chinese Excel shows its backslash as an exclamation mark, and some programs store that.
    code = "".join(f"\\{token[1:]}" if token[0] == "!" else token for token in tokens)
    if not code:
        return lambda number: ""
    if any(map(_GENERAL.fullmatch, tokens)):
        return general if scale == 1 else lambda number: general(number * scale)
    if not _SOUND.fullmatch("".join(map(_shape, tokens))):
        return lambda number: general(number * scale)

    def laid_out(number: float) -> str:
        return str(format_value(Decimal(f"{number * scale:.15g}"), code))

    if not (plain := _DECIMAL.fullmatch(code)):
        return laid_out
    # Most cells are of this kind, and Python's own formatting takes a twentieth of xlfmt's time.
    zeros, decimals = len(plain[2] or ""), len(plain[3] or "")
    width = "," if plain[1] else f"0{zeros + decimals + bool(decimals)}"
    spec, factor, most = f"{width}.{decimals}f", scale * _HALF_UP, 10 ** (13 - decimals) / scale
    return lambda number: format(number * factor, spec) if number < most else laid_out(number)


def _shape(token: str) -> str:
    """A token as `_SOUND` sees it: a 0 for any digit's place, and an x for text."""
    if token in "0#?":
        return "0"
    if token.upper() in (",", ".", "/", "%", "E+", "E-") or token.isdecimal():
        return token.upper()
    return " " if _literal(token) == " " and token[0] != "_" else "x"


def _in_chinese(digits: Callable[[float], str], signs: str, is_counted: bool, number: float) -> str:
    whole, point, rest = digits(number).partition(".")
    if is_counted and whole.isdecimal():
        whole = numerals.counted(int(whole), signs)
    return numerals.in_digits(whole + point + rest, signs)


def _literal(token: str) -> str:
    """What a token shows, if it stands for no part of the value."""
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if len(token) > 1 and token[0] in '"\\!_*':
        return {'"': token[1:].removesuffix('"'), "_": " ", "*": ""}.get(token[0], token[1:])
    return token
