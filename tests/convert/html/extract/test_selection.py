import json
import random
from math import exp

import pytest

import outfetch
from outfetch.convert.html import blocked_pages
from outfetch.convert.html.extract.model import SHIPPED, UNIT, shipped

ENGLISH = {
    "title": "Rebuilding the harbour wall",
    "prose": "In week {} the masons lifted the old stones, numbered each one, and set them back on a new footing. "
    "The work was slow because the tide allowed only four hours a day.",
    "menu": ["Home", "Pricing", "Careers", "Sign in"],
    "cookies": "We use cookies to improve your experience.",
    "related": ["Related posts", "Ten lighthouses to visit", "Our favourite ferries", "Knots for beginners"],
    "footer": "© 2031 Example Ltd. All rights reserved.",
}
CHINESE = {
    "title": "重建港口的防波堤",
    "prose": "第{}周，石匠把旧石块逐一吊起并编号，再放回新的基础上。由于潮水的缘故，每天只能施工四个小时，进度很慢。",
    "menu": ["首页", "价格", "招聘", "登录"],
    "cookies": "本网站使用 Cookie 以改善体验。",
    "related": ["相关文章", "十座灯塔", "最好的渡轮", "绳结入门"],
    "footer": "版权所有 示例公司 京ICP备00000000号",
}


def read(html, format="markdown"):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", "https://example.com/news/wall", format=format)


def links(labels):
    return "".join(f'<li><a href="/{number}">{label}</a></li>' for number, label in enumerate(labels))


def site(text, paragraphs, *, semantic, wrappers):
    """Each wrapper adds a class, and enough of them hand the page from the rules to the model."""
    nav, main, aside, footer = ("nav", "main", "aside", "footer") if semantic else ["div"] * 4
    prose = [f"<p>{text['prose'].format(number)}</p>" for number in range(paragraphs)]
    details = "<h2>Q7</h2><ul><li>3 m</li><li><a href=/plan>B-12</a></li></ul><pre>lift(4)</pre>"
    details += "<table><tr><th>kg<th>N<tr><td>905<td>17</table>"
    return f"""<title>{text["title"]}</title>{"".join(f'<div class="grid{number}">' for number in range(wrappers))}
        <div class="cookie-banner"><p>{text["cookies"]}</p><button>OK</button></div>
        <{nav} class="menu"><ul>{links(text["menu"])}</ul></{nav}>
        <{main} class="content"><h1>{text["title"]}</h1>{prose[0]}{details}{"".join(prose[1:])}</{main}>
        <{aside} class="sidebar"><h3>{text["related"][0]}</h3><ul>{links(text["related"][1:])}</ul></{aside}>
        <{footer} class="footer"><p>{text["footer"]}</p></{footer}>"""


@pytest.mark.parametrize("wrappers", [0, 15, 40])
@pytest.mark.parametrize("semantic", [True, False])
@pytest.mark.parametrize("paragraphs", [2, 30])
@pytest.mark.parametrize("text", [ENGLISH, CHINESE], ids=["english", "chinese"])
def test_content_stays_and_chrome_goes(text, paragraphs, semantic, wrappers):
    page = site(text, paragraphs, semantic=semantic, wrappers=wrappers)
    content, full = read(page).content, read(page, "full").content
    wanted = [text["title"], *map(text["prose"].format, range(paragraphs)), "## Q7", "3 m", "B-12", "lift(4)", "905"]
    chrome = [*text["menu"], text["cookies"], *text["related"], text["footer"]]
    assert [each for each in wanted if each not in content] == []
    assert [each for each in chrome if each in content] == []
    assert [each for each in wanted + chrome if each not in full] == []


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Cafe</h1><div class=menu><p>kept soup, 4 pounds</p></div>",
        "<h1>API</h1><section id=cookies><h2>Cookies</h2><p>kept in a jar</p></section>",
        "<div class='page has-sidebar'><p>kept</p></div><p>Other",
        "<article><h1>A</h1><aside>kept note</aside></article>",
        "<article><p>Text</p><footer>kept byline</footer></article>",
        "<h1>Index</h1><ul><li><a href=a>kept</a><li><a href=b>b</a></ul>",
        "<nav><a href=a>kept</a></nav>",
        "<nav><a href=/>Home</a><main><p>kept</main>",
    ],
)
def test_content_that_looks_like_chrome(html):
    assert "kept" in read(html).content


def test_a_small_sidebar_goes_from_a_page_with_no_landmarks():
    prose = CHINESE["prose"].format(1)
    assert read(f"<div><p>{prose}</div><div class=sidebar>本站动态</div>").content == prose


@pytest.mark.parametrize(("mark", "kept"), [("\u200d", False), ("→", False), ("✓", True), ("A → B", True)])
def test_a_lone_ornament_goes(mark, kept):
    page = site(ENGLISH, 30, semantic=True, wrappers=40).replace("<p>In week 9 ", f"<p>{mark}</p><p>In week 9 ")
    assert (mark in read(page).content) == kept


def test_repeated_paragraphs_are_all_kept():
    assert read(f"<article>{'<p>The same line again.</p>' * 500}</article>").content.count("again") == 500


@pytest.mark.parametrize("count", [1, 2, 7, 300])
def test_trees_run_together_agree_with_trees_run_one_by_one(count):
    rng = random.Random(count)
    trees = json.loads(SHIPPED.read_bytes())["trees"]
    thresholds = {}
    for questions, _ in trees:
        for name, threshold in questions.items():
            thresholds.setdefault(name.rstrip("'"), []).append(threshold)
    features = {
        name: [rng.choice(values) + rng.choice([-0.001, 0, 0.001]) for _ in range(count)]
        for name, values in thresholds.items()
    }
    expected = []
    for block in range(count):
        total = 0
        for questions, leaves in trees:
            answers = [features[name.rstrip("'")][block] > threshold for name, threshold in questions.items()]
            total += leaves[sum(answer << bit for bit, answer in enumerate(answers))]
        expected.append(1 / (1 + exp(-total / UNIT)))
    assert shipped().probabilities([(features, None)], count) == expected
    assert shipped().probabilities([(features, list(range(count))[::-1])], count) == expected[::-1]


def json_ld(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def test_json_ld_supplies_a_missing_article():
    data = {"@graph": [{"@type": "NewsArticle", "headline": "Wall", "articleBody": "First part.\nSecond part."}]}
    assert read(f"{json_ld(data)}<h1>Wall</h1>").content == "# Wall\n\nFirst part.\n\nSecond part."


def test_json_ld_supplies_a_product():
    data = {"@type": "Product", "name": "Rope", "description": "Hemp", "offers": {"price": 12, "priceCurrency": "EUR"}}
    assert (
        read(f"{json_ld(data)}<div id=app></div>").content == "## Rope\n\nHemp\n\nThe page's product data says: 12 EUR."
    )


@pytest.mark.parametrize("data", [{"articleBody": "All of it."}, [[None, 3]], {"@type": {}, "text": ["a"]}, "\ud800"])
def test_json_ld_with_nothing_new_adds_nothing(data):
    assert read(f"{json_ld(data)}<p>All of it.").content == "All of it."


@pytest.mark.parametrize(
    ("html", "note"),
    [
        ("<title>Just a moment...</title><script></script>", blocked_pages.CHALLENGE),
        ("<p>请完成安全验证后继续访问", blocked_pages.CHALLENGE),
        ("<h1>Welcome</h1><form><input name=user><input type=password></form>", blocked_pages.LOGIN_WALL),
        ("<p>The wall fell in May.<p>Subscribe to continue reading.", blocked_pages.LOGIN_WALL),
        ("<p>登录后查看全文", blocked_pages.LOGIN_WALL),
        (
            "<noscript>You need to enable JavaScript.</noscript><p>Shop</p><script></script>",
            blocked_pages.NEEDS_JAVASCRIPT,
        ),
        ("<div id=root>Loading…</div><script></script>", blocked_pages.NEEDS_JAVASCRIPT),
        ("<html><body></body></html>", blocked_pages.NO_TEXT),
        (" \r\n", blocked_pages.EMPTY_BODY),
        ("<p>Slow down", None),
        ("<p>Open at nine.</p><script src=stats.js></script>", None),
        ("<nav><a href=/in>Sign in to see your orders</a></nav><p>Open at nine.", None),
    ],
)
def test_notes(html, note):
    assert read(html).notes == ((note,) if note else ())


def test_full_shows_a_challenge():
    assert read("<p>Are you a robot?", "full").content == "Are you a robot?"


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<meta http-equiv=Refresh content=\"0; URL='/next'\">", "https://example.com/next"),
        ("<p>Redirecting…<meta http-equiv=refresh content='5;url=next'>", "https://example.com/news/next"),
        ("<meta http-equiv=refresh content=30>", None),
        ("<meta http-equiv=refresh content='0;url=javascript:go()'>", None),
        ("<meta http-equiv=refresh content='300;url=/next'><p>High tide is at nine.", None),
        (f"<meta http-equiv=refresh content='0;url=/next'><p>{'A real page. ' * 50}", None),
    ],
)
def test_meta_refresh(html, target):
    assert read(html).refresh_url == target
