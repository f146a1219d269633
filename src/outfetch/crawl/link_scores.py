"""Scores the links of a page, llms.txt or a sitemap for the frontier. A page sets the cost, so it runs in a worker."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple
from urllib.parse import unquote

from outfetch.convert.html.link_list import MAX_CHARS, Link, absolute, link_list, markdown_links, page_links
from outfetch.crawl.frontier import MAX_CANDIDATES, Hits, ScoredLink
from outfetch.crawl.robots import allows
from outfetch.crawl.scope import Scope, page_key, page_target
from outfetch.crawl.sitemaps import parse_sitemap
from outfetch.excerpts.find.link_text import label_hits, page_hits
from outfetch.urls.url import Url

ListKind = Literal["sitemap", "llms.txt", "page"]

_MAX_SITEMAPS = 100
_HTML = re.compile(rb"\W{0,100}(?:doctype html|html|head|title)\b[^\n]{0,200}>", re.IGNORECASE)
_WORD = re.compile(r"[a-z0-9]+")
_EXTENSION = re.compile(r"(?:/index)?\.\w{2,5}$")


class PageScores(NamedTuple):
    scored_links: list[ScoredLink]
    hits: Hits
    """Of the page's own content."""


class PageList(NamedTuple):
    """What llms.txt, a sitemap or a page of contents holds."""

    links: str
    """To the pages in scope, packed."""
    sitemaps: tuple[str, ...]
    size: int


def read_page_list(body: bytes, content_type: str | None, url: str, scope: Scope, kind: ListKind) -> PageList:
    if kind == "page" and body:
        found = page_links(body, content_type, url, body.decode(errors="replace"))
        return PageList(pack_titled([*found, Link(url, "")], scope.origin), (), len(body))
    if _HTML.match(body):
        return PageList("", (), len(body))  # Many sites answer every path with their front page.
    if kind == "sitemap":
        urls, is_index, size = parse_sitemap(body)
        if is_index:
            # Only a few are read, and those of a large site are often named after its folders.
            folders = set(_WORD.findall(scope.folder.lower()))
            urls.sort(key=lambda each: -len(folders.intersection(_WORD.findall(each.lower()))))
            return PageList("", tuple(urls[:_MAX_SITEMAPS]), size)
        links: Iterable[Link] = (Link(absolute(each, url), "") for each in urls)
    else:
        links, size = markdown_links(body.decode("utf-8-sig", "replace"), url), len(body)
    in_scope = (link for link in links if scope.holds(page_target(link.url, scope.origin) or "?"))
    return PageList(pack(in_scope, scope.origin), (), size)


def site_map(read: list[tuple[str, str]], unread: list[tuple[str, str]], origin: str, rules: str) -> tuple[str, int]:
    """Lists pages, each a target and its text, in the order of their paths, and counts those that `rules` forbid."""
    allowed = [page for page in unread if allows(rules, origin + page[0])]
    pages = sorted(read + allowed, key=lambda page: page_key(page[0]))
    return link_list(Link(origin + target, text) for target, text in pages), len(unread) - len(allowed)


def site_links(body: bytes, content_type: str | None, url: Url, content: str) -> str:
    """A page's links to its own site, packed."""
    return pack(page_links(body, content_type, url.resource, content), url.origin)


def pack(links: Iterable[Link], origin: str) -> str:
    """A line of target, text and context for each link to `origin`. One string takes a tenth of the memory of many."""
    lines: dict[str, None] = {}
    chars = 0
    for url, text, context in links:
        if target := page_target(url, origin):
            line = f"{target}\t{text}\t{context}"
            chars += len(line)
            if chars > MAX_CHARS:
                break
            lines[line] = None
    return "\n".join(lines)


def pack_titled(links: Iterable[Link], origin: str) -> str:
    """As `pack`, but the text is only ever a page's title. That of a link to a section becomes the context."""
    return pack((Link(url, "", text) if "#" in url else Link(url, text) for url, text, _ in links), origin)


def unpack(links: str) -> list[list[str]]:
    return [line.split("\t") for line in links.split("\n") if line]


def score_page(links: str, content: str, scope: Scope, query: str | None) -> PageScores:
    """Scores a page's content and its packed links against `query`."""
    labels: dict[str, list[str]] = defaultdict(list)
    texts: dict[str, str] = {}
    for target, text, context in unpack(links):
        labels[target].append(f"{text} {context}")
        texts[target] = texts.get(target) or text
    targets = [target for target in labels if scope.holds(target)][:MAX_CANDIDATES]
    hits: dict[str, set[Hits]] = defaultdict(set)
    if query:
        owners = [target for target in targets for _ in labels[target]]
        named = [
            f"{label} {path}" for target in targets for path in [_words(target, scope)] for label in labels[target]
        ]
        for target, found in zip(owners, label_hits(query, named), strict=True):
            if found:
                hits[target].add(found)
    scored_links = [
        ScoredLink(page_key(target), target, texts[target], frozenset(hits.get(target, ()))) for target in targets
    ]
    return PageScores(scored_links, page_hits(query, content) if query else ())


def _words(target: str, scope: Scope) -> str:
    return _EXTENSION.sub("", unquote(target.removeprefix(scope.folder)))
