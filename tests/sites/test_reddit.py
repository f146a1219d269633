from html import escape

import pytest

from outfetch.sites.reddit import NOTE
from testnet.http import Reply

PAGE = "https://www.reddit.com/r/tides/comments/abc/late/"


def entry(name, author, html):
    return (
        f'<entry><author><name>/u/{author}</name></author><content type="html">{escape(html)}</content>'
        f"<id>{name}</id><updated>2026-03-04T10:00:00+00:00</updated><title>Late &amp; low</title></entry>"
    )


def feed(*entries, doctype=""):
    body = f'<?xml version="1.0"?>{doctype}<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'
    return Reply(body, content_type="application/atom+xml")


@pytest.mark.parametrize(
    ("link", "shown"), [(PAGE, ""), ("https://example.com/a", "- Link: https://example.com/a\n\n")]
)
async def test_a_thread_is_read_from_its_feed(sites, link, shown):
    opening = (
        '<!-- SC_OFF --><div class="md"><p>Why?</p></div><!-- SC_ON --> &#32; submitted by &#32; <a href="/user/ana"> '
        f'/u/ana </a> <br/> <span><a href="{link}">[link]</a></span> &#32; <span><a href="{PAGE}">[comments]</a></span>'
    )
    sites.serve(f"{PAGE}.rss", feed(entry("t3_abc", "ana", opening), entry("t1_d", "bo", "<p>The moon.</p>")))
    page = await sites.fetch(PAGE.replace("www", "old") + "?utm_source=share")
    assert page.content == f"# Late & low\n\n{shown}**ana · 2026-03-04**\n\nWhy?\n\n**bo · 2026-03-04**\n\nThe moon."
    assert (page.author, page.notes) == ("ana", [NOTE])


@pytest.mark.parametrize(
    "reply",
    [Reply("<p>Blocked", 403), Reply("<p>Log in"), feed(), feed(entry("t3_a", "a", "b"), doctype="<!DOCTYPE feed []>")],
)
async def test_otherwise_the_page_itself_is_read(sites, reply):
    sites.serve(f"{PAGE}.rss", reply)
    assert await sites.reads_the_page_itself(PAGE)
