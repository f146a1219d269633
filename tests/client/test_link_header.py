"""An API's next page, from its Link header."""

import pytest

from testnet.http import Reply

NEXT = "https://example.com/items?page=2"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (f'<{NEXT}>; rel="next", <https://example.com/items?page=9>; rel="last"', NEXT),
        ('</items?page=1>; rel="prev first",<?page=2#top> ; title="a, <b>; rel=prev"; REL = Next', NEXT),
        ('</items?ids=1,2;3&page=2>; rel="prefetch next"', "https://example.com/items?ids=1,2;3&page=2"),
        ('</a.css>; rel=preload; title="rel=next"', None),
        ("<?page=2>; rel=prev; rel=next", None),
        ('<?page=2>; rel=next; anchor="/other"', None),
        ("<javascript:go()>; rel=next, <file:///etc/passwd>; rel=next, <>; rel=next", None),
        ("<https://ana:pa55@example.com/items?page=2>; rel=next", NEXT),
        ("rel=next <", None),
    ],
)
async def test_the_header(lab, header, expected):
    lab.origin.default = Reply("[1, 2]", content_type="application/json", headers={"Link": header})
    assert (await lab.fetch("example.com/items")).next_page == expected


async def test_a_page_gives_its_own(lab):
    lab.origin.default = Reply("<p>One.</p><a href='?page=2'>Next</a>")
    assert (await lab.fetch("example.com/items")).next_page == NEXT
