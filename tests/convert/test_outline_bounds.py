"""What a worker hands to the event loop is bounded in objects, as well as in characters."""

import pytest

import outfetch
from outfetch.convert.document import MAX_ANCHORS, MAX_HEADINGS


@pytest.mark.parametrize(("line", "media"), [("# Part {}\n", "text/markdown"), ("<h2>Part {}</h2>", "text/html")])
def test_headings_past_the_bound_keep_their_text_and_end_the_last_section(line, media):
    body = "".join(line.format(number) for number in range(MAX_HEADINGS + 50))
    document = outfetch.read(body.encode(), media, format="full")
    *listed, rest = document.headings
    assert (len(listed), listed[-1].title) == (MAX_HEADINGS, f"Part {MAX_HEADINGS - 1}")
    assert (rest.level, document.content[rest.start :].count("Part")) == (1, 50)
    assert document.notes == ("Only the first 10,000 headings are listed. find still searches all the text.",)


def test_anchors_past_the_bound_are_dropped_with_a_note():
    body = "".join(f"<p id=p{number}>Stone {number}" for number in range(MAX_ANCHORS + 1))
    document = outfetch.read(body.encode(), "text/html", format="full")
    assert (len(document.anchors), f"p{MAX_ANCHORS - 1}" in document.anchors) == (MAX_ANCHORS, True)
    assert document.content.endswith(f"Stone {MAX_ANCHORS}")
    assert document.notes == ("Only the first 30,000 anchors can be named by a #fragment.",)
