"""Shows a count of days as Excel does under a format such as `[$-804]yyyy"年"m"月"d"日" aaaa`."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from functools import lru_cache
from locale import windows_locale
from typing import NamedTuple

from outfetch.convert.formats.office import numerals

_FIELD = re.compile(r"([ymdhsegb])\1*|aaa+|\[([hms])\2*\]|am/pm|a/p|上午/下午")
_LOCALE = re.compile(r"\[\$[^-\]]*-(?:([0-9a-f]{1,8})|([a-z]{2,3})(?:-([a-z]{2})\b)?[^\],]*(?:,([0-9a-f]+))?)\]")
_JAPANESE_ERAS = (
    (date(2019, 5, 1), "R", "令和"),
    (date(1989, 1, 8), "H", "平成"),
    (date(1926, 12, 25), "S", "昭和"),
    (date(1912, 7, 30), "T", "大正"),
    (date(1868, 1, 1), "M", "明治"),
)
# By Windows' number for the calendar: Taiwan's, Korea's and Thailand's.
_YEAR_OFFSETS = {4: -1911, 5: 2333, 7: 543}
_GREGORIAN_MONTHS = (0, 1, 2, 3, 4, 5, 7, 9, 10, 11, 12)
_CHINESE_SIGNS = {"[dbnum1]": "〇" + numerals.SIMPLE[1:], "[dbnum2]": numerals.SIMPLIFIED_LEGAL}


class _Moment(NamedTuple):
    time: datetime
    seconds: int
    """Since day 0."""


_Writer = Callable[[_Moment], str]


def is_date(tokens: list[str]) -> bool:
    """A letter beside a digit's place is a unit that someone did not quote, as in `0.0 m`."""
    shape = "".join("f" if _FIELD.fullmatch(token.lower()) else token if token in "0#?." else "x" for token in tokens)
    has_general = any(token.lower().startswith(("general", "g/")) for token in tokens)
    return "f" in shape and not has_general and not re.search("[0#?]", re.sub(r"(?<=f)\.0+", "", shape))


def date_writer(tokens: list[str], literal: Callable[[str], str], from_1904: bool) -> Callable[[float], str]:
    """`literal` gives the text of a token that is no field."""
    names = [token.lower() for token in tokens]
    locale, calendar = _locale(names)
    if calendar not in _GREGORIAN_MONTHS:
        # The same day in the calendar that the cell's value counts in, and in a form that says so.
        tokens = names = ["yyyy", "-", "mm", "-", "dd", *((" ", "h", ":", "mm") if {"h", "hh"} & set(names) else ())]
    fields = [name for name in names if _FIELD.fullmatch(name)]
    signs = next((_CHINESE_SIGNS[name] for name in names if name in _CHINESE_SIGNS), "")
    decimals = min(names.count("0"), 3)
    writers: list[_Writer] = []
    index = zeros = 0
    for token, name in zip(tokens, names, strict=True):
        if _FIELD.fullmatch(name):
            writer = _minutes(name) if _is_minutes(fields, index) else _field(name, fields, locale, calendar)
            writers.append(_in_chinese(writer, signs, name[0] in "yb") if signs else writer)
            index += 1
        elif name == "0":
            writers.append(_decimal_of_second(zeros := zeros + 1))
        elif name not in ("b1", "b2"):
            writers.append(_constant(literal(token)))
    is_elapsed, has_day = any(name[0] == "[" for name in fields), any(name[0] in "yde" for name in fields)

    def write(days: float) -> str:
        if days < 0 and (is_elapsed or (from_1904 and not has_day)):
            return f"-{write(-days)}"
        if days < 0 and not from_1904 and not has_day:
            raise ValueError("a negative time")
        ticks = int(days * 86400 * 10**decimals + 0.5)
        # Excel counts a 29 February 1900.
        epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 31 if 1 <= days < 60 else 30)
        moment = _Moment(epoch + timedelta(milliseconds=ticks * 10 ** (3 - decimals)), ticks // 10**decimals)
        return "".join([writer(moment) for writer in writers]).strip()

    return write


def _locale(names: list[str]) -> tuple[str, int]:
    """The locale that the format names, if any, and its calendar."""
    calendar = 6 if "b2" in names else 0
    if not (tag := next(filter(None, map(_LOCALE.fullmatch, names)), None)):
        return "", calendar
    if tag[1]:
        code = int(tag[1], 16)
        return windows_locale.get(code & 0xFFFF, ""), calendar or (code >> 16) & 0x7F
    return f"{tag[2]}_{tag[3].upper()}" if tag[3] else tag[2], calendar or int(tag[4] or "0", 16) & 0x7F


def _is_minutes(fields: list[str], index: int) -> bool:
    before, after = fields[index - 1] if index else "", "".join(fields[index + 1 : index + 2])
    return fields[index] in ("m", "mm") and (before.lstrip("[")[:1] in ("h", "s") or after.lstrip("[")[:1] == "s")


def _field(name: str, fields: list[str], locale: str, calendar: int) -> _Writer:
    letter, count = name[0], len(name)
    width = min(count, 2)
    if letter == "[":
        unit = {"h": 3600, "m": 60, "s": 1}[name[1]]
        return lambda moment: str(moment.seconds // unit).zfill(count - 2)
    if "/" in name:
        is_chinese = letter == "上" or (count > 3 and locale.startswith("zh"))
        halves = ("上午", "下午") if is_chinese else tuple(name.upper().split("/"))
        return lambda moment: halves[moment.time.hour >= 12]
    if letter == "h":
        is_twelve = any("/" in each for each in fields)
        return lambda moment: str((moment.time.hour % 12 or 12) if is_twelve else moment.time.hour).zfill(width)
    if letter == "s":
        return lambda moment: str(moment.time.second).zfill(width)
    if letter == "m" and count > 2:
        has_day = "d" in fields or "dd" in fields
        months = _names(locale, "months", {3: "abbreviated", 5: "narrow"}.get(count, "wide"), has_day)
        return lambda moment: months[moment.time.month]
    if letter in "da" and count > 2:
        short = "narrow" if letter == "a" else "abbreviated"
        days = _names(locale or ("zh" if letter == "a" else ""), "days", short if count == 3 else "wide", True)
        return lambda moment: days[moment.time.weekday()]
    if letter in "md":
        return lambda moment: str(moment.time.month if letter == "m" else moment.time.day).zfill(width)
    return _year(letter, count, locale, calendar, has_era=any(each[0] == "g" for each in fields))


def _year(letter: str, count: int, locale: str, calendar: int, *, has_era: bool) -> _Writer:
    is_japanese = locale.startswith("ja") or (not locale and has_era)
    if is_japanese and (letter in "ge" or (calendar == 3 and letter == "y")):
        return lambda moment: _japanese(moment.time.date(), letter, count)
    if letter == "g":
        return _constant(("中華民國" if count > 2 else "民國") if locale == "zh_TW" else "")
    offset = _YEAR_OFFSETS.get(7 if letter == "b" else 4 if letter == "e" and locale == "zh_TW" else calendar, 0)
    if count <= 2 and letter != "e" and offset >= 0:
        return lambda moment: f"{(moment.time.year + offset) % 100:02}"
    return lambda moment: str(moment.time.year + offset)


def _japanese(day: date, letter: str, count: int) -> str:
    start, initial, name = next((era for era in _JAPANESE_ERAS if day >= era[0]), _JAPANESE_ERAS[-1])
    if letter == "g":
        return (initial, name[0], name)[min(count, 3) - 1]
    return str(day.year - start.year + 1).zfill(2 if count == 2 else 1)


def _minutes(name: str) -> _Writer:
    return lambda moment: str(moment.time.minute).zfill(len(name))


def _decimal_of_second(place: int) -> _Writer:
    return lambda moment: f"{moment.time.microsecond:06}"[place - 1 : place]


def _constant(text: str) -> _Writer:
    return lambda moment: text


def _in_chinese(writer: _Writer, signs: str, is_year: bool) -> _Writer:
    def write(moment: _Moment) -> str:
        text = writer(moment)
        return (
            numerals.counted(int(text), signs) if text.isdecimal() and not is_year else numerals.in_digits(text, signs)
        )

    return write


@lru_cache(maxsize=256)
def _names(locale: str, kind: str, width: str, in_date: bool) -> Mapping[int, str]:
    """The names of the months or the days. Some languages inflect a month that follows its day."""
    from babel import Locale, UnknownLocaleError

    try:
        known = Locale.parse(locale or "en")
    except (UnknownLocaleError, ValueError):
        known = Locale("en")
    return dict(getattr(known, kind)["format" if in_date else "stand-alone"][width])
