import random
from decimal import Decimal

import pytest
from xlfmt import format_value

from outfetch.convert.formats.office.number_formats import BUILT_IN, number_format
from outfetch.convert.formats.office.numerals import numeral

DAY = 47911  # Tuesday, 4 March 2031
SHOWN = [
    ("General", 0.1 + 0.2, "0.3"),
    ("General", 13812345678901, "13812345678901"),
    ("General", 0.00001, "0.00001"),
    ('General" m²"', -5, "-5 m²"),
    ("0.00", 2.675, "2.68"),
    ("0.00", -0.001, "0.00"),
    ("0.0%", 0.075, "7.5%"),
    ("00000", 501, "00501"),
    ("000-0000-0000", 13812345678, "138-1234-5678"),
    ('0.## "kg"', 5, "5 kg"),
    ("0.0 m", 5, "5.0 m"),
    ("#,##0.00\\ [$€-407]", -1234.5, "-1,234.50 €"),
    ("[$-804]0.0", 5, "5.0"),
    ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', -1234.5, "$(1,234.50)"),
    ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', 0, "$-"),
    ("0;[Red]0", -5, "-5"),
    ("$0;[Red]$0", -5, "-$5"),
    ('0;"▲"0', -5, "▲5"),
    ("+0;-0;0", -5, "-5"),
    ('[>=1000]0.0,"k";0', 1500, "1.5k"),
    ('[>=1000]0.0,"k";0', -5, "-5"),
    ('[<10]0" few"', 11, "11"),
    ('[=1]"yes";[=0]"no";General', 0, "no"),
    (";;;", 5, ""),
    ('0\\.0,"万"', 1234567, "123.5万"),
    ('0!.0,"万"', 1234567, "123.5万"),
    ("[DBNum2][$-804]General", 10045.6, "壹万零肆拾伍.陆"),
    ("0.00E+00", 12345.678, "1.23E+04"),
    ("#\\ ?/?", 1.25, "1 1/4"),
    ("# ?/8", 0.5, "4/8"),
    ("#\\:#=/=#", 3.75, "3.75"),
    ("dd.mm.yyyy", DAY, "04.03.2031"),
    ("d-mmm-yy", DAY, "4-Mar-31"),
    ("yyyy年m月d日 aaaa", DAY, "2031年3月4日 星期二"),
    ('[DBNum1][$-804]yyyy"年"m"月"d"日"', DAY + 20, "二〇三一年三月二十四日"),
    ('[$-411]ggge"年"m"月"d"日"(aaa)', DAY, "令和13年3月4日(火)"),
    ("[$-ja-JP]ge.m.d", 43585, "H31.4.30"),
    ("[$-404]e/m/d", DAY, "120/3/4"),
    ("[$-407]dddd, d. mmmm yyyy", DAY, "Dienstag, 4. März 2031"),
    ("[$-419]d mmmm", DAY, "4 марта"),
    ("[$-419]mmmm", DAY, "март"),
    ("[$-107041E]d/m/yyyy", DAY, "4/3/2574"),
    ("B2dd/mm/yyyy", DAY, "2031-03-04"),
    ("[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", DAY, "Tuesday, March 04, 2031"),
    ("yyyy-mm-dd", 59, "1900-02-28"),
    ("yyyy-mm-dd", 1e9, "1000000000"),
    ("[h]:mm:ss", 1.5625, "37:30:00"),
    ("h:mm", (14 * 3600 + 59 * 60 + 45) / 86400, "14:59"),
    ("mm:ss.00", 61.257 / 86400, "01:01.26"),
    ("h:mm AM/PM", 0.5, "12:00 PM"),
    (BUILT_IN[31], DAY, "2031年3月4日"),
    (BUILT_IN[55], 0.6, "下午2时24分"),
]


@pytest.mark.parametrize(("code", "number", "shown"), SHOWN)
def test_a_number_shows_as_in_excel(code, number, shown):
    assert number_format(code).number(number) == shown


def test_days_may_count_from_1904():
    assert number_format("yyyy-mm-dd", True).number(DAY - 1462) == "2031-03-04"


@pytest.mark.parametrize("code", ["0", "0.00", "#,##0", "#,##0.000", "0000.0", "0.0%"])
def test_the_quick_layout_is_the_librarys(code):
    chance = random.Random(0)
    for _ in range(2000):
        # Many of these end in a 5, which is where the two could differ.
        number = Decimal(5 * chance.randrange(10 ** chance.randint(1, 13))).scaleb(-chance.randint(0, 4))
        assert number_format(code).number(float(number)) == format_value(number, code)


def test_any_code_shows_any_number():
    chance = random.Random(0)
    pieces = [
        *'0#?.,%;/ @"\\_*[]ymdhsegb',
        "E+",
        "General",
        "[>1]",
        "[h]",
        "[$-411]",
        "[$-FFFFFFFF]",
        "[DBNum1]",
        "AM/PM",
    ]
    for _ in range(3000):
        format = number_format("".join(chance.choices(pieces, k=chance.randint(1, 8))))
        for number in (0, -1.5, DAY, 1e300, float("nan"), float("-inf")):
            assert isinstance(format.number(number) + format.text("a"), str)


@pytest.mark.parametrize(
    ("style", "labels"),
    [
        (
            "chineseCounting",
            {1: "一", 10: "十", 12: "十二", 20: "二十", 101: "一百零一", 110: "一百一十", 1005: "一千零五"},
        ),
        ("chineseLegalSimplified", {2: "贰", 11: "壹拾壹"}),
        ("japaneseCounting", {10: "十", 101: "百一", 230: "二百三十"}),
        ("decimalEnclosedCircle", {1: "①", 21: "㉑", 51: "51"}),
        ("upperRoman", {4: "IV", 1999: "MCMXCIX", 0: "0"}),
        ("lowerLetter", {26: "z", 28: "bb"}),
        ("ordinal", {1: "1st", 12: "12th", 23: "23rd"}),
        ("ordinalText", {2: "Second", 20: "Twentieth", 34: "Thirty-fourth"}),
        ("decimalZero", {7: "07"}),
        ("unheard of", {7: "7"}),
    ],
)
def test_numerals(style, labels):
    assert {number: numeral(number, style) for number in labels} == labels
