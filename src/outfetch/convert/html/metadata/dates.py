"""Reads a calendar date as people and machines write it, in the web's common languages."""

import datetime
import re
from collections.abc import Iterator
from functools import cache

# Each month's names and abbreviations: English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic
# languages, Polish, Czech, Turkish, Indonesian, Russian, Ukrainian, Arabic and Hindi.
_MONTH_NAMES = """\
january jan januar jänner janvier janv enero ene janeiro gennaio januari stycznia ledna ocak января січня يناير जनवरी
february feb februar février févr febrero fevereiro fev febbraio februari lutego února şubat февраля лютого فبراير फरवरी
march mar märz mär mars marzo março maart marts marca března mart maret марта березня مارس मार्च
april apr avril avr abril abr aprile kwietnia dubna nisan апреля квітня أبريل अप्रैल
may mai mayo maio maggio mei maj maja května mayıs мая травня مايو मई
june jun juni juin junio junho giugno czerwca června haziran июня червня يونيو जून
july jul juli juillet juil julio julho luglio lipca července temmuz июля липня يوليو जुलाई
august aug août agosto augustus augusti sierpnia srpna ağustos agustus августа серпня أغسطس अगस्त
september sep sept septembre septiembre setembro settembre września září eylül сентября вересня سبتمبر सितंबर
october oct oktober okt octobre octubre outubro ottobre października října ekim октября жовтня أكتوبر अक्टूबर
november nov novembre noviembre novembro listopada listopadu kasım ноября листопада نوفمبر नवंबर
december dec dezember dez décembre déc diciembre dic dezembro dicembre desember grudnia prosince aralık декабря \
грудня ديسمبر दिसंबर"""
_MONTHS = {name: number for number, line in enumerate(_MONTH_NAMES.splitlines(), 1) for name in line.split()}
_WEEKDAYS = ("mon", "tue", "tues", "wed", "wednes", "thu", "thurs", "fri", "sat", "satur", "sun")
_YEAR = r"(?:19|20)\d\d"
_ISO = re.compile(rf"({_YEAR})-?(\d\d)-?(\d\d)(?!\d)")
# The year before the first of each era of Japan and Taiwan.
_ERAS = {"令和": 2018, "平成": 1988, "民國": 1911}
# Templates say "en" or "en-US" wherever their site is, so neither tells whether the day or the month comes first.
_EITHER_ORDER = ("en", "en-US", "en-CA", "en-PH", "es-US")
# Where the year comes first, another order is a foreign program's.
_YEAR_FIRST = ("zh", "ja", "ko")
_WIDE_DIGITS = str.maketrans("０１２３４５６７８９／", "0123456789/")
_HAN_DIGITS = str.maketrans("〇○零一二三四五六七八九", "000123456789")


def parse_date(text: str, language: str | None = None) -> str | None:
    """The first date in `text` as YYYY-MM-DD. `language` settles whether 03/04/2020 is in March or April."""
    if iso := _ISO.match(text):
        return _checked(*map(int, iso.groups()))
    return next((date for date, _ in find_dates(text, language)), None)


def find_dates(text: str, language: str | None = None) -> Iterator[tuple[str, int]]:
    """Each complete and unambiguous date in `text`, with its offset."""
    for match in _written_date().finditer(text if text.isascii() else text.translate(_WIDE_DIGITS)):
        if date := _from_match(match, language):
            yield date, match.start()


def is_calendar_word(word: str) -> bool:
    """Whether `word` is a month or a day of the week."""
    word = word.lower().rstrip(".,")
    return word in _MONTHS or word.removesuffix("day") in _WEEKDAYS


@cache
def _written_date() -> re.Pattern[str]:
    # Compiled on first use, since most pages declare their date in ISO form.
    name = r"[^\s\d,./:|·()-]{2,12}"
    han = "[〇○零一二三四五六七八九十]"
    return re.compile(
        rf"(?<!\d)(?:(?P<y1>{_YEAR}) ?[-/.年년] ?(?P<m1>\d\d?) ?[-/.月월] ?(?P<d1>\d\d?)(?=\D|$|\d\d:)"
        rf"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(?P<y2>{_YEAR})(?!\d)"
        rf"|(?P<d3>\d\d?)(?:st|nd|rd|th|er|\.)?[\s.-](?:de |of )?(?P<m3>{name})\.?,?[\s.-](?:del? )?"
        rf"(?P<y3>{_YEAR}|(?<=-)\d\d(?= \d\d?:))(?!\d))"
        rf"|\b(?P<m4>[A-Za-z]{{3,9}})\.?\s(?P<d4>\d\d?)(?:st|nd|rd|th)?[,.]?\s(?P<y4>{_YEAR}|'[0-3]\d)(?!\d)"
        rf"|(?<!\d)(?P<d7>\d\d?) tháng (?P<m7>\d\d?)(?:,| năm) (?P<y7>{_YEAR})"
        rf"|(?P<era>{'|'.join(_ERAS)}) ?(?P<y6>\d{{1,3}}|元) ?年 ?(?P<m6>\d\d?) ?月 ?(?P<d6>\d\d?)"
        rf"|(?P<y5>二{han}{{3}}|一九{han}{{2}})年(?P<m5>{han}{{1,2}})月(?P<d5>{han}{{1,3}})日"
    )


def _from_match(match: re.Match[str], language: str | None) -> str | None:
    if match["y1"]:
        return _checked(*map(int, match.group("y1", "m1", "d1")))
    if match["y7"]:
        return _checked(*map(int, match.group("y7", "m7", "d7")))
    if match["era"]:
        return _checked(_ERAS[match["era"]] + int(match["y6"].replace("元", "1")), int(match["m6"]), int(match["d6"]))
    if match["y5"]:
        return _checked(*map(_han_number, match.group("y5", "m5", "d5")))
    if not match["y2"]:
        year, name, day = match.group("y3", "m3", "d3") if match["y3"] else match.group("y4", "m4", "d4")
        return _checked(int(year if len(year) == 4 else f"20{year[-2:]}"), _MONTHS.get(name.lower(), 0), int(day))
    day_first, month_first = (
        _checked(*map(int, match.group("y2", *order))) for order in (("second", "first"), ("first", "second"))
    )
    if not day_first or not month_first or day_first == month_first:
        return day_first or month_first
    if match["mark"] == "." and language not in _EITHER_ORDER:
        return day_first
    return None if not language or language in _EITHER_ORDER or language.startswith(_YEAR_FIRST) else day_first


def _han_number(numeral: str) -> int:
    tens, ten, units = numeral.translate(_HAN_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(units.replace("十", "") or 0) if ten else int(tens)


def _checked(year: int, month: int, day: int) -> str | None:
    # The epoch is what an unset timestamp prints as.
    if (year, month, day) in ((1970, 1, 1), (1969, 12, 31), (1900, 1, 1)):
        return None
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return None
