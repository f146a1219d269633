"""The short lines that rules keep or drop whatever the model makes of them."""

import pytest

from outfetch.convert.html.blocks import Layout
from outfetch.convert.html.extract.always_keep import keep_essentials
from outfetch.convert.html.extract.block_stats import Measures
from outfetch.convert.html.extract.cleanup import drop_closing_lines
from outfetch.convert.html.reader import visible_page
from tests.thresholds import URL, edge, read, text

TITLE = "The harbour wall"
TEXT = f"<p>{text('Kept', 300)}</p>"
CHINESE = "<p>渡轮公司今天表示，由于海浪过高，全天航班取消，已购票的旅客可以在码头办理退票。</p>"


def essentials(html):
    """The texts that are kept when the model votes only for those that open with "Kept"."""
    layout = Layout(visible_page(html, URL).body)
    measures = Measures(layout, TITLE)
    keep = [each.startswith("Kept") for each in measures.texts]
    keep_essentials(keep, list(map(float, keep)), layout, measures)
    return [each for each, is_kept in zip(measures.texts, keep, strict=True) if is_kept]


@pytest.mark.parametrize("number", ["文号：示水〔2025〕7号", "示政办发[2024]第113号", "示府【2023】 12 號"])
def test_an_official_document_keeps_its_number(number):
    assert essentials(f"<h1>{TITLE}</h1><div>{number}</div><div>浏览 12 次</div>{TEXT}")[1:-1] == [number]


@edge(holds=11, fails=12)
def test_the_number_may_stand_in_a_form_over_the_title(n, expected):
    html = f"<div>示水〔2025〕7号</div>{'<div>Field</div>' * n}<h1>{TITLE}</h1>{TEXT}"
    assert ("示水〔2025〕7号" in essentials(html)) is expected


@edge(holds=2, fails=3)
def test_a_listing_keeps_the_file_name_a_few_buttons_over_it(n, expected):
    html = f"{TEXT}<div>3 src/tide.py</div>{'<div>Owner</div>' * n}<pre>Kept = 1</pre>"
    assert essentials(html)[1:-1] == ["3 src/tide.py"] * expected


@pytest.mark.parametrize(("name", "expected"), [("branches", True), ("banner", False)])
def test_a_table_of_one_row_is_kept_with_a_table_of_data_of_its_class(name, expected):
    first = f"<table class={name}><tr><td><div>main</div><p>Start</p><td>ZIP</table>"
    rest = "<table class=branches><tr><td>Kept<td>ZIP<tr><td>next<td>ZIP</table>"
    assert ("main" in essentials(first + rest)) is expected


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("（责任编辑：王海）", False),
        ("責編：林一", False),
        ("免责声明：本文仅代表作者观点，与本站无关。", False),
        ("扫描二维码在手机上阅读", False),
        ("下一篇：码头重新开放", False),
        ("声明：渡轮公司将全额退还票款。", True),
        ("编辑部将继续关注此事。", True),
    ],
)
def test_a_chinese_article_loses_its_closing_lines(line, is_kept):
    title = "渡轮因风暴停航一天旅客可退票"
    body = "".join(CHINESE.replace("今天", f"{day}日") for day in range(1, 5))
    html = f"<title>{title}</title><article><h1>{title}</h1>{body}<p>{line}</p></article>"
    assert (line in read(html, "https://example.com/news/1234567").content) is is_kept


@edge(holds=7, fails=8)
def test_a_closing_line_is_among_the_last_few(n, expected):
    layout = Layout(visible_page(f"{CHINESE}<p>编辑：王海</p>{CHINESE * n}", URL).body)
    keep = [True] * len(layout.blocks)
    drop_closing_lines(keep, layout)
    assert keep[1] is not expected
