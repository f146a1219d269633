import pytest

import outfetch
from outfetch.convert.html import link_list

URL = "https://example.com/docs/gate"


def read(text, format, content_type="text/html"):
    return outfetch.read(text.encode(), f"{content_type}; charset=utf-8", URL, format=format)


@pytest.mark.parametrize("href", ["#fees", "gate#fees", "/docs/gate#fees", f"{URL}#fees", URL, "", "#"])
def test_a_link_to_the_same_page_is_its_text(href):
    assert read(f"<p>See <a href='{href}'>the fees</a>.", "markdown").content == "See the fees."


@pytest.mark.parametrize("href", ["#/fees", "#!fees", "?page=2#fees"])
def test_a_route_or_a_query_is_another_page(href):
    assert read(f"<p><a href='{href}'>Fees</a>", "markdown").content == f"[Fees]({URL}{href})"


def test_links_are_absolute_and_each_is_listed_once():
    page = """<base href=/v2/><nav><a href=a><img alt=Home></a><a href=b></a></nav>
        <p><a href=/v2/a>again</a> <a href='b'>[Fees]</a> <a href='c d(e'>Odd</a> <a href='/docs/gate#x'>here</a>
        <a href=javascript:go()>go</a> <a hidden href=/secret>hidden</a> <iframe src=/map title=Map></iframe>"""
    assert read(page, "links").content.splitlines() == [
        "- [Home](https://example.com/v2/a)",
        r"- [\[Fees\]](https://example.com/v2/b)",
        "- [Odd](https://example.com/v2/c%20d%28e)",
        "- [Map](https://example.com/map)",
    ]


def test_links_of_markdown():
    text = "[**Fees**](fees) ![A map](map.png) see https://example.org/a.\n\n[tides]: /tides"
    assert read(text, "links", "text/markdown").content.splitlines() == [
        "- [Fees](https://example.com/docs/fees)",
        "- [](https://example.org/a)",
        "- [tides](https://example.com/tides)",
    ]


def test_a_page_without_links_says_so():
    document = read("<p>Closed.", "links")
    assert (document.content, document.notes) == ("", (link_list.NONE,))


def test_a_long_list_is_cut_with_a_note(monkeypatch):
    monkeypatch.setattr(link_list, "MAX_CHARS", 1000)
    document = read("".join(f"<a href={number}>a</a>" for number in range(100)), "links")
    assert 0 < len(document.content) < 1500
    assert document.notes == (link_list.TOO_MANY,)
