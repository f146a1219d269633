import random
from datetime import date, timedelta

import pytest

from outfetch.convert.html.metadata.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "20240305",
        "2024/3/5 10:00",
        "2024-03-0510:00",
        "Tue, 05 Mar 2024 10:00:00 GMT",
        "March 5th, 2024",
        "5. März 2024",
        "5 de marzo de 2024",
        "5 марта 2024",
        "05.03.2024",
        "2024年3月5日",
        "２０２４年３月５日",
        "二〇二四年三月五日",
        "令和6年3月5日",
        "民國113年3月5日",
        "2024. 3. 5.",
        "2024년 3월 5일",
        "ngày 5 tháng 3 năm 2024",
    ],
)
def test_spellings(text):
    assert parse_date(text) == "2024-03-05"


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("05/03/2024", "fr", "2024-03-05"),
        ("05/03/2024", "en", None),
        ("03/25/2024", None, "2024-03-25"),
        ("25/03/2024", None, "2024-03-25"),
        ("2023-02-29", None, None),
        ("March 2024", None, None),
        ("5 boats 2024", None, None),
    ],
)
def test_only_a_certain_date_is_given(text, language, day):
    assert parse_date(text, language) == day


def test_any_day_is_read_back():
    rng = random.Random(0)
    for _ in range(500):
        day = date(1990, 1, 1) + timedelta(rng.randrange(20_000))
        spelling = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "on %d %B %Y at 9", "%b %d, %Y", "%Y/%m/%d %H:%M"])
        assert parse_date(day.strftime(spelling)) == day.isoformat()


def test_whatever_is_given_is_a_real_day():
    rng = random.Random(0)
    pieces = [*"-/. 年月日十二〇²٣", "2024", "1900", "02", "31", "29", "May", "令和", "元"]
    found = [parse_date("".join(rng.choices(pieces, k=12)), "de") for _ in range(20_000)]
    days = list(filter(None, found))
    assert days
    assert all(date.fromisoformat(day).isoformat() == day for day in days)
