"""What the main content leaves out is named in a note, and `find` and fragments reach it."""

import re

import pytest

import outfetch
from testnet.http import Reply

PARAGRAPHS = "".join(
    f"<p>In week {week} the masons lifted the old stones, numbered each one, and set them back on a new footing. "
    "The work was slow because the tide allowed only four hours a day.</p>"
    for week in range(30)
)
REMARKS = [f"Reader {n} says that the zeppelin over the harbour was a finer sight than the wall." for n in range(12)]
COMMENTS = "<div id=comments class=comments><h3>Comments</h3>{}</div>".format(
    "".join(f"<div class=comment id=c{n}><p>{remark}</p></div>" for n, remark in enumerate(REMARKS))
)
MENU = "<nav><ul>" + "".join(f"<li><a href=/{n}>Section {n}</a>" for n in range(60)) + "</ul></nav>"


def page(beside=""):
    article = f"<article><h1>Rebuilding the wall</h1>{PARAGRAPHS}</article>"
    return (
        f"<title>Rebuilding the wall</title><script src=/a.js></script>{MENU}{article}{beside}<footer>© Port</footer>"
    )


def read(html, format="markdown"):
    return outfetch.read(html.encode(), "text/html; charset=utf-8", "https://example.com/wall", format=format)


def test_comments_get_a_note_with_their_size():
    document = read(page(COMMENTS))
    (note,) = document.notes
    stated = int(re.search(r"About ([\d,]+) characters", note)[1].replace(",", ""))
    assert "zeppelin" not in document.content and 'format="full"' in note
    assert stated == pytest.approx(len("".join(REMARKS)), rel=0.1)
    full = read(page(COMMENTS), "full")
    assert (full.content.count("zeppelin"), full.notes) == (len(REMARKS), ())


def test_navigation_gets_no_note():
    document = read(page())
    assert ("Section" in document.content, document.notes) == (False, ())


def test_a_consent_panel_goes_however_long_it_is():
    panel = PARAGRAPHS.replace("masons", "partners")[:1500].rpartition("<p>")[0]
    assert "partners" not in read(page(f"<div id=onetrust-consent-sdk>{panel}</div>")).content


@pytest.mark.parametrize(("fragment", "find", "wanted"), [("", "zeppelin", "zeppelin"), ("#c7", None, "Reader 7")])
async def test_what_only_the_full_page_holds_comes_from_it(server, fragment, find, wanted):
    server.routes["/"] = Reply(page(COMMENTS))
    async with outfetch.Fetcher() as fetcher:
        found = await fetcher.fetch(server.url("/") + fragment, find=find)
        assert wanted in found.content
        assert any('offsets belong to format="full"' in note for note in found.notes)
        in_article = await fetcher.fetch(server.url("/"), find="masons footing")
        assert not any("offsets belong" in note for note in in_article.notes)
