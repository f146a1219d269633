"""Writes a number as lists do: iv, C, 十二, ③. A style has its name in Word's `numFmt`."""

from collections.abc import Callable
from functools import partial
from string import ascii_lowercase

SIMPLE = "零一二三四五六七八九十百千万亿"
SIMPLIFIED_LEGAL = "零壹贰叁肆伍陆柒捌玖拾佰仟万亿"
TRADITIONAL_LEGAL = "零壹貳參肆伍陸柒捌玖拾佰仟萬億"
DIGITS, FULL_WIDTH = "〇一二三四五六七八九", "０１２３４５６７８９"
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10, "ix": 9, "v": 5,
          "iv": 4, "i": 1}  # fmt: skip
_UNITS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINAL_ENDS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth", "nine": "ninth",
                 "twelve": "twelfth", "y": "ieth"}  # fmt: skip
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_AIUEO = "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
_IROHA = "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
# Past this, a label in letters would be longer than its line.
_MAX_SPELLED = 9999


def numeral(number: int, style: str) -> str:
    """In digits if the style is unknown, or has no way to write the number."""
    if style == "none":
        return ""
    if style.startswith("decimalZero"):
        return str(number).zfill(int(style[11:] or 2))
    write = _STYLES.get(style)
    return (write(number) if write and 0 < number <= _MAX_SPELLED else "") or str(number)


def in_digits(text: str, digits: str) -> str:
    return text.translate(dict(enumerate(digits[:10], ord("0"))))


def counted(number: int, signs: str = SIMPLE) -> str:
    """In Chinese, as it is spoken. `signs` has the ten digits, then 10, 100, 1,000, 10,000 and 100,000,000."""
    if number < 10:
        return signs[number]
    text = _counted(number, signs)
    return text[1:] if text.startswith("一十") else text


def _counted(number: int, signs: str) -> str:
    for unit, sign in zip((10**8, 10**4, 1000, 100, 10), signs[:9:-1], strict=True):
        if number >= unit:
            count, rest = divmod(number, unit)
            gap = signs[0] if 0 < rest < unit // 10 else ""
            return f"{_counted(count, signs)}{sign}{gap}{_counted(rest, signs)}"
    return signs[number] if number else ""


def _counted_briefly(signs: str, number: int) -> str:
    """As Japanese and Korean do, with no zero, and no one before a unit. `signs` has 1 to 9, then the three units."""
    places = zip(map(int, f"{number:04}"), (*signs[:8:-1], ""), strict=True)
    return "".join(("" if digit == 1 and unit else signs[digit - 1]) + unit for digit, unit in places if digit)


def _roman(number: int) -> str:
    text = ""
    for letters, worth in _ROMAN.items():
        count, number = divmod(number, worth)
        text += letters * count
    return text


def _letters(alphabet: str, number: int) -> str:
    """After z come aa and bb."""
    rounds, index = divmod(number - 1, len(alphabet))
    return alphabet[index] * (rounds + 1)


def _one_of(signs: str, number: int) -> str:
    return signs[number - 1 : number]


def _range(first: str, count: int) -> str:
    return "".join(chr(ord(first) + offset) for offset in range(count))


def _ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _in_words(number: int) -> str:
    if number >= 100:
        return ""
    tens, units = divmod(number, 10)
    return _UNITS[number] if number < 20 else _TENS[tens - 2] + (f"-{_UNITS[units]}" if units else "")


def _ordinal_in_words(number: int) -> str:
    words = _in_words(number)
    end = next(filter(words.endswith, _ORDINAL_ENDS), "")
    return words and words.removesuffix(end) + _ORDINAL_ENDS.get(end, "th")


def _digit_by_digit(digits: str, number: int) -> str:
    return in_digits(str(number), digits)


_CIRCLED = partial(_one_of, _range("①", 20) + _range("㉑", 15) + _range("㊱", 15))
_STYLES: dict[str, Callable[[int], str]] = {
    "lowerRoman": _roman,
    "upperRoman": lambda number: _roman(number).upper(),
    "lowerLetter": partial(_letters, ascii_lowercase),
    "upperLetter": partial(_letters, ascii_lowercase.upper()),
    "ordinal": _ordinal,
    "cardinalText": lambda number: _in_words(number).capitalize(),
    "ordinalText": lambda number: _ordinal_in_words(number).capitalize(),
    "hex": "{:X}".format,
    "chicago": partial(_letters, "*†‡§"),
    "numberInDash": "- {} -".format,
    "decimalFullWidth": partial(_digit_by_digit, FULL_WIDTH),
    "decimalFullWidth2": partial(_digit_by_digit, FULL_WIDTH),
    "decimalEnclosedCircle": _CIRCLED,
    "decimalEnclosedCircleChinese": _CIRCLED,
    "decimalEnclosedFullstop": partial(_one_of, _range("⒈", 20)),
    "decimalEnclosedParen": partial(_one_of, _range("⑴", 20)),
    "ideographEnclosedCircle": partial(_one_of, _range("㈠", 10)),
    "chineseCounting": counted,
    "chineseCountingThousand": counted,
    "taiwaneseCounting": counted,
    "taiwaneseCountingThousand": counted,
    "chineseLegalSimplified": partial(counted, signs=SIMPLIFIED_LEGAL),
    "ideographLegalTraditional": partial(counted, signs=TRADITIONAL_LEGAL),
    "ideographDigital": partial(_digit_by_digit, DIGITS),
    "taiwaneseDigital": partial(_digit_by_digit, DIGITS),
    "ideographTraditional": partial(_one_of, _STEMS),
    "ideographZodiac": partial(_one_of, _BRANCHES),
    "ideographZodiacTraditional": lambda number: _STEMS[(number - 1) % 10] + _BRANCHES[(number - 1) % 12],
    "japaneseCounting": partial(_counted_briefly, SIMPLE[1:13]),
    "japaneseLegal": partial(counted, signs="〇壱弐参四伍六七八九拾百阡萬億"),
    "japaneseDigitalTenThousand": partial(_digit_by_digit, DIGITS),
    "aiueo": partial(_one_of, _range("ｱ", 44) + "ｦﾝ"),
    "aiueoFullWidth": partial(_one_of, _AIUEO),
    "iroha": partial(_one_of, _IROHA),
    "irohaFullWidth": partial(_one_of, _IROHA),
    "ganada": partial(_one_of, "가나다라마바사아자차카타파하"),
    "chosung": partial(_one_of, "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
    "koreanCounting": partial(_counted_briefly, "일이삼사오육칠팔구십백천"),
    "koreanDigital": partial(_digit_by_digit, "영일이삼사오육칠팔구"),
    "koreanDigital2": partial(_digit_by_digit, SIMPLE),
    "russianLower": partial(_letters, _RUSSIAN),
    "russianUpper": partial(_letters, _RUSSIAN.upper()),
    "lowerGreek": partial(_letters, "αβγδεζηθικλμνξοπρστυφχψω"),
    "hebrew1": partial(_one_of, "אבגדהוזחטי"),
    "hebrew2": partial(_letters, "אבגדהוזחטיכלמנסעפצקרשת"),
    "arabicAlpha": partial(_letters, "أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
    "arabicAbjad": partial(_letters, "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
    "hindiNumbers": partial(_digit_by_digit, _range("०", 10)),
    "thaiNumbers": partial(_digit_by_digit, _range("๐", 10)),
    "thaiLetters": partial(_letters, "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
}
WORD_STYLES = {
    **dict(
        enumerate(
            (  # noqa: SIM905
                "decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago "
                "ideographDigital japaneseCounting aiueo iroha decimalFullWidth decimal japaneseLegal "
                "japaneseDigitalTenThousand decimalEnclosedCircle decimalFullWidth2 aiueoFullWidth irohaFullWidth "
                "decimalZero bullet ganada chosung decimalEnclosedFullstop decimalEnclosedParen "
                "decimalEnclosedCircleChinese ideographEnclosedCircle ideographTraditional ideographZodiac "
                "ideographZodiacTraditional taiwaneseCounting ideographLegalTraditional taiwaneseCountingThousand "
                "taiwaneseDigital chineseCounting chineseLegalSimplified chineseCountingThousand decimal koreanDigital "
                "koreanCounting koreanLegal koreanDigital2 hebrew1 arabicAlpha hebrew2 arabicAbjad hindiVowels "
                "hindiConsonants hindiNumbers hindiCounting thaiLetters thaiNumbers thaiCounting vietnameseCounting "
                "numberInDash russianLower russianUpper"
            ).split()
        )
    ),
    255: "none",
}
"""By their numbers in doc and RTF."""
