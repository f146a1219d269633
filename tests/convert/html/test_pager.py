"""Where a thread or a list goes on, and what is only another article or chapter."""

import random
from urllib.parse import urljoin

import pytest

import outfetch

SITE = "https://example.com"
MANUAL = "<meta name=generator content=Sphinx>"


def next_page(path, html):
    page = f"{html}<h1>Tides</h1><p>The keeper posts the water level each morning.</p>"
    return outfetch.read(page.encode(), "text/html; charset=utf-8", path and SITE + path).next_page


CONTINUED = [
    ("/t/tides/18136", "?page=2"),
    ("/t/tides/18136?page=2", "?page=3"),
    ("/threads/tides.416785/", "page-2"),
    ("/threads/tides.416785/page-9", "page-10"),
    ("/blog/", "/blog/page/2/"),
    ("/", "/page/2/"),
    ("/news", "?page=1"),
    ("/viewtopic.php?t=112320", "viewtopic.php?t=112320&sid=a09a41&start=15"),
    ("/jobs", "jobs?next=47049744&n=31"),
    ("/r/tides/?count=25&after=t3_a", "?count=50&after=t3_b"),
    ("/search?q=tide&p=2", "?q=tide&p=3"),
    ("/news/367061", "/news/367061/2"),
    ("/news/367061_2.html", "367061_3.html"),
]


@pytest.mark.parametrize(("path", "href"), CONTINUED)
@pytest.mark.parametrize(
    "link", ["<link rel=next href='{}'>", "<a rel='Next nofollow' href='{}'></a>", "<a href='{}'>下一页</a>"]
)
def test_an_address_that_continues_the_page(path, href, link):
    assert next_page(path, link.format(href)) == urljoin(SITE + path, href)


@pytest.mark.parametrize(
    "label", ["Next »", "[next]", "Weiter", "Suivant", "Далее", "次へ", "다음", "التالي", "›", "next 50"]
)
def test_a_label(label):
    assert next_page("/log?before=90", f"<nav><a href='?before=40'>{label}</a></nav>") == f"{SITE}/log?before=40"


@pytest.mark.parametrize(
    "pager",
    [
        "<a href=list-1.html>1</a> <b>2</b> <a href=list-3.html>3</a> <a href=list-9.html>»</a>",
        "<a href=list-1.html>1</a> 2 <a href=list-3.html>3</a>",
        "<ul><li><a href=list-1.html>1</a><li class=active><a href=list-2.html>2</a><li><a href=list-3.html>3</a></ul>",
        "<a href=list-2.html aria-current=page>۲</a><a href=list-3.html><span>۳</span></a>",
    ],
)
def test_the_number_after_the_current_one(pager):
    assert next_page("/news/list-2.html", f"<div class=pagination>{pager}</div>") == f"{SITE}/news/list-3.html"


@pytest.mark.parametrize(
    ("path", "href"),
    [("/list", "?page=2"), ("/list?page=4", "?page=5")],
)
def test_an_unknown_language_is_read_by_the_address(path, href):
    others = "<a href='?page=1'>Tuatahi</a><a href='?page=20'>Whakamutunga</a>"
    assert next_page(path, f"{others}<a href='{href}'>Panuku</a>") == urljoin(SITE + path, href)


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("/guide/install.html", f"{MANUAL}<link rel=next href=usage.html>"),
        ("/guide/ch01.html", f"{MANUAL}<link rel=next href=ch02.html><a href=ch02.html>下一页</a>"),
        ("/guide/intro.html", f"{MANUAL}<link rel=next href=intro-2.html>"),
        ("/book/12345/chapter-1", "<a rel=next href=chapter-2>Next</a>"),
        ("/book/12345/1.html", "<a rel=next href=2.html>下一章</a>"),
        ("/2025/12/13/tides/", "<a rel=next href=/2025/12/14/locks/>Next</a>"),
        ("/tides/", "<a rel=next href=/tides-2/>More about tides</a>"),
        ("/?p=123", "<link rel=next href='?p=124'>"),
        ("/?p=4123", "<a rel=next href='?p=4124'>Next</a>"),
        ("/t/12", "<a href='/t/34?page=2'>Next</a>"),
        ("/post/4123", "<link rel=next href=/post/4124>"),
        ("/list?page=3", "<div class=pager><a href='?page=2'>2</a><b>3</b><a href='?page=3'>Next</a></div>"),
        ("/list?page=3", "<link rel=canonical href=/list><a href='?page=2'>Older</a>"),
        ("/list", "<a class=disabled href='?page=2'>Next</a>"),
        ("/list", "<link rel=next href='https://other.example/list?page=2'>"),
        ("/list", "<a rel=next href='javascript:go(2)'>Next</a><a href=#>Next</a><a href='http://[?page=2'>Next</a>"),
        ("/forum/7", "<span class=pages><a href='/t/98765'>1</a><a href='/t/98765?page=2'>2</a></span>"),
        ("/t/12345", "<a href='/login?next=/t/12345'>More</a>"),
        ("/2024/05/", "<table class=calendar><tr><td>1<td><a href=/2024/05/02/>2</a></table>"),
        (None, "<link rel=next href='?page=2'>"),
    ],
)
def test_what_is_no_next_page(path, html):
    assert next_page(path, html) is None


@pytest.mark.parametrize(("path", "href"), [("/", "/index_2.html"), ("/news/index_1.html", "/news/index_2.html")])
def test_a_raised_number_needs_a_label_that_names_a_page(path, href):
    assert next_page(path, f"<a href={href}>下一页</a>") == SITE + href
    assert next_page(path, f"<a rel=next href={href}>Next</a>") is None


def test_a_saved_page_is_placed_by_its_canonical_address():
    html = f"<link rel=canonical href={SITE}/list><link rel=next href='?page=2'>"
    assert next_page(None, html) == f"{SITE}/list?page=2"


def test_any_result_is_one_absolute_url_of_the_same_site():
    chance = random.Random(5)
    pieces = ["?page=2", "&x=", "\n", " ", "<", ">", "`", "/", "//", "@", "\\", "#", "\x1b", "é", "%", "a.example", "["]
    found = [next_page("/list", f'<link rel=next href="{"".join(chance.choices(pieces, k=4))}">') for _ in range(300)]
    assert any(found)
    for url in filter(None, found):
        assert url.startswith(f"{SITE}/")
        assert url.isascii()
        assert url.isprintable()
        assert not set(url) & set(" <>#")
