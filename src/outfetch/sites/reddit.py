"""A Reddit thread, from its Atom feed."""

import html
import re
from xml.etree.ElementTree import Element, ParseError, fromstring

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.sites.api import Api
from outfetch.sites.markup import from_html
from outfetch.sites.values import Unavailable, day
from outfetch.sites.writer import PageWriter, Post, facts

NOTE = (
    "This is the thread's feed. It gives no votes, nor which comment answers which, and may omit some of a long thread."
)

_MOST_COMMENTS = 500
_OWN_WORDS = '<div class="md">'
_LINK = re.compile(r'<a href="([^"<>]*+)">\[link\]')


async def read(api: Api, found: dict[str, str]) -> Fetched:
    order = re.search(r"[?&](sort=[a-z]+)", api.page.target)
    address = f"https://www.reddit.com{found['path']}/.rss?limit={_MOST_COMMENTS}" + (f"&{order[1]}" if order else "")
    return await api.write(write, (await api.whole(address, "application/atom+xml, */*;q=0.8")).body)


def write(url: str, format: Format, feed: bytes) -> Document:
    entries = _entries(feed.decode("utf-8-sig", errors="replace"))
    # A post's id starts with t3, and a comment's with t1.
    if not entries or _field(entries[0], "id").startswith("t1_") or not _field(entries[0], "title"):
        raise Unavailable
    first, *comments = entries
    page = PageWriter(url, format, _field(first, "title"))
    words, target = _submission(_field(first, "content"))
    is_own_page = f"/comments/{_field(first, 'id').removeprefix('t3_')}/" in target
    page.add(facts({"Link": "" if is_own_page else target}))
    page.add_post(opening := _post(first, words, url))
    for comment in comments:
        page.add_post(_post(comment, _field(comment, "content"), url))
    page.notes.append(NOTE)
    return page.document("Reddit", opening.author, opening.date)


def _entries(feed: str) -> list[Element]:
    # Reddit declares no entities, and a feed that does could grow without bound.
    if "<!DOCTYPE" in feed:
        return []
    try:
        return fromstring(feed.lstrip()).findall("{*}entry")
    except ParseError:
        return []


def _submission(content: str) -> tuple[str, str]:
    """A post's own words and the link that it shares, without the thumbnail and the byline that the feed adds."""
    words, _, byline = content.rpartition("submitted by")
    if not (link := _LINK.search(byline)):
        return content, ""
    return words[max(words.find(_OWN_WORDS), 0) :], html.unescape(link[1])


def _post(entry: Element, content: str, url: str) -> Post:
    author = _field(entry, "author/{*}name").removeprefix("/u/")
    date = day(_field(entry, "published") or _field(entry, "updated"))
    return Post(author, date, from_html(content, url), _field(entry, "id"))


def _field(entry: Element, name: str) -> str:
    return (entry.findtext(f"{{*}}{name}") or "").strip()
