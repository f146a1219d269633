"""What the main content leaves out is named in a note, and `find` and fragments reach it."""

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


DATED = "".join(f"<div><b>Reader {n}</b><div>May {n + 1}, 2031</div><p>{REMARKS[n]}</div>" for n in range(4))
WORDPRESS = f"""<ol class=comment-list><li class=comment><div class=comment-meta>ana, May 1, 2031</div>
    <div class=comment-content><p>{REMARKS[0]}</div></ol>"""


@pytest.mark.parametrize(
    ("beside", "note"),
    [
        (COMMENTS, '12 comments were left out; format="full" has them.'),
        (f"<div id=comments>{DATED}</div>", '4 comments were left out; format="full" has them.'),
        (WORDPRESS, '1 comment was left out; format="full" has it.'),
    ],
)
def test_comments_get_a_note_that_counts_them(beside, note):
    document = read(page(beside))
    assert ("zeppelin" in document.content, document.notes) == (False, (note,))
    full = read(page(beside), "full")
    assert (full.content.count("zeppelin"), full.notes) == (int(note.split()[0]), ())


def test_comments_outside_the_main_element_are_counted():
    html = page(COMMENTS).replace("<article>", "<main><article>").replace("</article>", "</article></main>")
    assert read(html).notes == ('12 comments were left out; format="full" has them.',)


@pytest.mark.parametrize(
    "beside",
    [
        "<div class=sidebar>" + "".join(f"<p>{remark} {remark}" for remark in REMARKS) + "</div>",
        f"<div id=comments><h3>Reply</h3><form class=comment-form><p>{REMARKS[0]}<p>{REMARKS[1]}</form></div>",
    ],
    ids=["a side bar", "a form for comments"],
)
def test_what_is_not_content_gets_no_note(beside):
    document = read(page(beside))
    assert ("zeppelin" in document.content, document.notes) == (False, ())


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
