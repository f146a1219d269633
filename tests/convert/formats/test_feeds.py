import pytest

import outfetch
from outfetch.convert.formats import feeds

RSS = """<?xml version="1.0" encoding="UTF-8"?><rss><channel><title>Port&nbsp;news</title>
<item><title><![CDATA[Fees & dues]]></title><link>/fees?a=1&b=2</link><pubDate>1 May 2031</pubDate>
<description>&lt;p&gt;Up by &lt;b&gt;two&lt;/b&gt;.&lt;/p&gt;</description></item>
<item><title>Wall</title></item></channel></rss>"""
FIRST_ENTRY = "# Port news\n\n## [Fees & dues](https://example.com/fees?a=1&b=2)\n\n1 May 2031\n\nUp by **two**."


def test_rss():
    document = outfetch.read(RSS.encode(), "text/xml", "https://example.com/feed")
    assert (document.content, document.notes) == (f"{FIRST_ENTRY}\n\n## Wall", ())
    assert document.content[document.headings[2].start :] == "## Wall"


def test_a_cut_feed_keeps_its_whole_entries():
    document = outfetch.read(RSS.encode()[:-30], "application/rss+xml", "https://example.com/feed")
    assert document.content == FIRST_ENTRY
    assert document.notes == (feeds.BROKEN,)


def test_atom():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>One</title>
    <link rel="self" href="/self"/><link href="https://example.com/1"/><author><name>Port</name></author>
    <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>a</p><p>b</p></div></content></entry></feed>"""
    content = outfetch.read(atom.encode(), "application/atom+xml").content
    assert content == "# Log\n\n## [One](https://example.com/1)\n\nPort\n\na\n\nb"


def test_a_feed_cannot_expand_entities():
    feed = b'<!DOCTYPE rss [<!ENTITY a "grown">]><rss><channel><title>&a;</title></channel></rss>'
    assert outfetch.read(feed, "application/rss+xml").content == "# &a;"


def feed(inside):
    return outfetch.read(f"<rss><channel>{inside}</channel></rss>".encode(), "text/xml", "https://example.com/")


def test_a_feed_states_its_metadata_under_prefixes_that_it_never_declared():
    document = feed(
        "<media:title>No</media:title><title>Port news</title><language>en-gb</language>"
        "<dc:creator>Port Office</dc:creator><pubDate>Thu, 01 May 2031 09:00:00 GMT</pubDate>"
    )
    assert (document.site, document.author, document.notes) == ("Port news", "Port Office", ())
    assert (document.published, document.language) == ("2031-05-01", "en-GB")


def test_an_entry_inside_another_is_read_once():
    assert feed("<item><title>" * 50 + "tide" + "</title></item>" * 50).content == "## tide"


@pytest.mark.parametrize("length", [1900, 50_000])
def test_a_long_link_is_not_multiplied(length):
    entry = f"<item><link>https://example.com/{'a' * length}/</link><description>{'&lt;a href=b&gt;c ' * 99}"
    source = f"{entry}</description></item>" * 20
    assert len(feed(source).content) < 2 * feeds.MAX_GROWTH * len(source)


def test_too_many_entries_are_cut_with_a_note(monkeypatch):
    monkeypatch.setattr(feeds, "MAX_ENTRIES", 2)
    document = feed("<item><title>a</title></item>" * 3)
    assert (document.content, document.notes) == ("## a\n\n## a", ("The feed was cut after 2 of its 3 entries.",))


def entry(fields, format="markdown"):
    namespaces = 'xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://search.yahoo.com/mrss/"'
    return outfetch.read(f"<feed {namespaces}><entry>{fields}</entry></feed>".encode(), format=format).content


@pytest.mark.parametrize("field", ["summary", "content", 'content type="text/plain"', "m:description"])
def test_atoms_text_is_plain_unless_it_says_otherwise(field):
    text = "Wrap &lt;gate&gt; in &lt;b&gt;&lt;/b&gt;.\n\n0:00 Start\n1:30 End"
    fields = f"<title>Close &lt;/p&gt;</title><{field}>{text}</{field.split()[0]}>"
    assert entry(fields, "text") == "Close </p>\n\nWrap <gate> in <b></b>.\n\n0:00 Start\n1:30 End"


def test_plain_text_in_rss():
    feed = (
        b"<rss><channel><item><title>A</title><description>Use Vec&lt;Gate&gt; now</description></item></channel></rss>"
    )
    assert outfetch.read(feed, format="text").content == "A\n\nUse Vec<Gate> now"


def test_a_films_description_and_file():
    media = "<m:group><m:title>Film</m:title><m:description>How paddles work.</m:description></m:group>"
    fields = f'{media}<link rel="enclosure" href="https://example.com/a.mp4"/>'
    assert entry(fields) == "## Film\n\nhttps://example.com/a.mp4\n\nHow paddles work."
    assert entry(f"{media}<content>New.</content>", "full") == "## Film\n\nNew.\n\nHow paddles work."
