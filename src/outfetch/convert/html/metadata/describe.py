"""Gathers a page's metadata, each field from the most reliable source that has it.

Nothing is inferred from weak signs: where the page does not say, a field is None.
"""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from outfetch.convert.html import site_markup
from outfetch.convert.html.dom import Tree
from outfetch.convert.html.dom_helpers import Classes
from outfetch.convert.html.metadata.author_names import clean_names, is_lead_in
from outfetch.convert.html.metadata.byline import Byline
from outfetch.convert.html.metadata.dates import parse_date
from outfetch.convert.html.metadata.language import find_language, is_cjk
from outfetch.convert.html.metadata.meta_tags import Declared
from outfetch.convert.html.metadata.offers import Product, find_product
from outfetch.convert.html.metadata.title import find_title, letters, logo_names

MAX_TITLE_CHARS = 300
MAX_AUTHOR_CHARS = 200
MAX_SITE_CHARS = 100

_SITE_META = ("og:site_name", "application-name", "sitename", "citation_journal_title")
_AUTHOR_META = ("author", "article:author", "og:article:author", *site_markup.AUTHOR_META, "dc.creator")
# The names of `<meta>` elements that hold the date, the more specific first.
_DATE_META = (
    re.compile(r"(?:og:)?article:published_time|citation_(?:publication_)?date"),
    re.compile(r"(?:[\w.:-]{0,20}[.:_-])?(?:pub(?:lish(?:ed)?|lication)?[_-]?(?:date|time|at)|(?:date)?published)"),
    re.compile(rf"(?:dc|dcterms)\.(?:date\.)?(?:issued|created)|og:release_date|{site_markup.PUBLISHED_META.pattern}"),
    re.compile(rf"(?:(?:dc|dcterms)\.)?date|{site_markup.DATE_META.pattern}"),
)
# Themes and publishing systems sign a page in `<meta name=author>`.
_MAKER = re.compile(
    r"CMS|[Tt]heme|[Dd]esign\b|网络|科技有限|——|\S,\S|Webmaster|^[a-z]+(?:\.[a-z]+)+\.(?:com|cn|net|author)$"
    f"|{site_markup.FALSE_AUTHORS.pattern}"
)
_HOST = re.compile(r"https?://(?:www\.)?([^/?#:]+)")
_THREAD_URL = re.compile(f"/(?:threads?|topics?|questions)[/-]|{site_markup.POSTER_URLS.pattern}")
_LATER_PAGE = re.compile(r"(?:page[-=/]?|start=)(?!1\b|0)\d")
_DATE_IN_URL = re.compile(r"/t?((?:19|20)\d\d)(?:[/-]?(\d\d)[/-]?(\d\d)(?:[/_]|-(?!\d))|/(\d\d?|[a-z]{3,9})/(\d\d?)/)")
# Time zones and a draft's date explain a smaller gap.
_REBUILT_AFTER = timedelta(days=7)


class Metadata(NamedTuple):
    """What a page says about itself."""

    title: str
    author: str | None
    published: str | None
    site: str | None
    language: str | None
    product: Product | None


def describe(tree: Tree, classes: Classes, url: str | None) -> Metadata:
    """Read the metadata of `tree`, from which nothing has been removed yet. `classes` are those of its body."""
    declared = Declared(tree)
    names = [*chain(*declared.meta(*_SITE_META)), *declared.site_names(), *chain(*declared.stated("publisher"))]
    names += logo_names(tree, url or "")
    host_names = _host_names(url or "")
    title = find_title(tree, declared, names, host_names)
    site = next((name for name in (*names, title.rest) if name and "://" not in name), "")
    language = find_language(tree, declared, title.text)
    byline = Byline(tree, classes, declared, title, language)
    sites = {letters(name) for name in (*names, *host_names, site)}
    return Metadata(
        title.text[:MAX_TITLE_CHARS],
        _author(_credits(declared, byline, language, url or ""), sites),
        _published(declared, byline, url or ""),
        site[:MAX_SITE_CHARS] or None,
        language,
        find_product(tree, declared),
    )


def _host_names(url: str) -> list[str]:
    host = _HOST.match(url)
    return [host[1], *host[1].split(".")[-3:-1]] if host else []


def _author(credits: Iterator[list[str]], sites: set[str]) -> str | None:
    """A person's name from any source comes before the site's own."""
    fallback: list[str] = []
    for names in credits:
        if people := [name for name in names if letters(name) not in sites]:
            return _joined(people)
        fallback = fallback or names
    return _joined(fallback) or None


def _joined(names: list[str]) -> str:
    text = ", ".join(names)
    return text if len(text) <= MAX_AUTHOR_CHARS else text[: MAX_AUTHOR_CHARS - 3].rsplit(", ", 1)[0] + ", …"


def _credits(declared: Declared, byline: Byline, language: str | None, url: str) -> Iterator[list[str]]:
    for values in declared.meta("citation_author"):
        yield clean_names([" ".join(value.split(", ", 1)[::-1]) for value in values])  # "Surname, Given name"
    yield from map(clean_names, declared.stated("author"))
    if is_cjk(language):
        # Their `<meta name=author>` often names the editor or the publishing system.
        yield byline.cjk_authors()
    for values in declared.meta(*_AUTHOR_META):
        names = clean_names([value for value in values if not _MAKER.search(value)])
        yield [name for name in names if not (is_cjk(language) and byline.is_cjk_editor(name))]
    if is_lead_in(declared.first("twitter:label1")):
        yield clean_names([declared.first("twitter:data1")])
    yield byline.marked_authors(anywhere=declared.is_article)
    yield byline.credited_authors()
    if _THREAD_URL.search(url) and not _LATER_PAGE.search(url):
        yield byline.first_poster()


def _published(declared: Declared, byline: Byline, url: str) -> str | None:
    sources = chain(declared.stated("datePublished"), declared.meta_like(*_DATE_META), declared.stated("dateCreated"))
    stated = next(filter(None, (parse_date(values[0]) for values in sources)), None)
    if stated is None:
        return next(filter(None, _dates(declared, byline, url)), None)
    # Site builders declare the day on which they last built the page, and show the article's own.
    shown = byline.dateline()
    return shown if shown and date.fromisoformat(stated) - date.fromisoformat(shown) > _REBUILT_AFTER else stated


def _dates(declared: Declared, byline: Byline, url: str) -> Iterator[str | None]:
    yield byline.shown_date()
    if in_url := _DATE_IN_URL.search(url):
        year, month, day = filter(None, in_url.groups())
        yield parse_date(f"{year}-{month}-{day}" if month.isdecimal() else f"{day} {month} {year}")
    yield byline.labelled_date()
    if declared.is_article:
        yield declared.date_in_scripts()
