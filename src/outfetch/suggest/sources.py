"""Chooses which of a site's lists and pages to read next, so that few requests find the most."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from outfetch.crawl.frontier import is_contents_page
from outfetch.crawl.link_scores import ListKind, PageList, unpack
from outfetch.crawl.robots import allows
from outfetch.crawl.scope import page_key
from outfetch.suggest.paths import is_edition, is_language, is_version, likeness, recency, split_path, words
from outfetch.suggest.ranking import Listed, Match, merge, rank
from outfetch.urls.url import Url

_MAX_HUBS = 4
# A table of contents is more use opened than suggested, unless it has the very name.
_SAME_NAME = 0.9
# These list every page. The other kinds of contents list some, or only further indexes.
_FULL_CONTENTS = re.compile(r"/(?:contents|toc|sitemap|doclist|bookindex)\b")
# What a project's front page links to, where it lists few pages itself.
_MANUAL = re.compile(
    r"/(?:docs?|documentation|manual|reference|guides?|handbook|api|learn)(?:/|/index\.html|\.html?)?$"
)
_NO_CONTENTS = re.compile(r"(?:faq|/all)(?:\.html?)?$")


class Source(NamedTuple):
    kind: ListKind
    location: str
    """A path on the site, or a sitemap's URL."""


class Survey(NamedTuple):
    """What the lists that were read come to."""

    matches: list[Match]
    hubs: list[str]
    """Listed pages that may list the right one, the likeliest first."""


def survey(missing: Url, lists: list[str], rules: str) -> Survey:
    """`lists` are packed links, and `rules` those of robots.txt. A site sets the cost, so it runs in a worker."""
    pages = merge((link for links in lists for link in unpack(links)), missing.target)
    matches = [
        match
        for match in rank(missing.target, pages)
        if allows(rules, missing.origin + match.target)
        and (match.score >= _SAME_NAME or not _is_contents(match.target))
    ]
    suggested = {match.target for match in matches}
    return Survey(matches, _hubs(missing.target, [page for page in pages if page.target not in suggested]))


def parents(target: str) -> list[str]:
    """The folders above a page, nearest first."""
    parts = target.partition("?")[0].rstrip("/").split("/")[:-1]
    return ["/".join(parts[:count]) + "/" for count in range(len(parts), 0, -1)]


def next_sources(
    missing: Url, declared: Sequence[str], read: Mapping[Source, PageList | None], hubs: list[str]
) -> list[Source]:
    """Those not yet in `read`, the most useful first. There, None is a list that has not arrived."""
    return [source for source in dict.fromkeys(_sources(missing, declared, read, hubs)) if source not in read]


def _sources(
    missing: Url, declared: Sequence[str], read: Mapping[Source, PageList | None], hubs: list[str]
) -> Iterator[Source]:
    def absent(folder: str) -> bool:
        page_list = read.get(Source("page", folder))
        return page_list is not None and not page_list.links

    folders = parents(missing.target)
    manual = _manual(folders)
    indexed = [location for page_list in read.values() if page_list for location in page_list.sitemaps]
    mapped = any(page_list and page_list.links for source, page_list in read.items() if source.kind == "sitemap")
    named = set(words(missing.target))
    sitemaps = sorted(indexed or declared or ["/sitemap.xml"], key=lambda each: -len(named.intersection(words(each))))
    yield Source("sitemap", sitemaps[0])
    yield Source("page", folders[0])
    yield Source("llms.txt", "/llms.txt")
    yield from (Source("sitemap", location) for location in sitemaps[1:2])
    yield Source("page", manual)
    # With no front page, the version is probably wrong, and all that is under it.
    if absent(manual) and absent(folders[0]) and is_edition(manual.split("/")[-2]):
        folders = parents(manual)
        yield from (Source("page", page) for page in [*folders[:1], *hubs[:2]])
    elif not (mapped or absent(manual)):
        yield Source("sitemap", manual + "sitemap.xml")
    yield from (Source("page", page) for page in hubs[:1])
    yield from (Source("sitemap", location) for location in sitemaps[2:4])
    if absent(folders[0]):
        yield from (Source("page", folder) for folder in folders[1:2])
    yield from (Source("page", page) for page in [*hubs[1:2], *folders[1:2]])
    yield Source("llms.txt", manual + "llms.txt")
    if not mapped:
        yield Source("sitemap", manual + "sitemap.xml")
    yield from (Source("page", page) for page in [*hubs, *folders])


def _manual(folders: list[str]) -> str:
    """The folder in which the manual probably starts: that of its version or language, or else the topmost."""
    editions = [folder for folder in folders[:-1] if is_edition(folder.split("/")[-2])]
    return editions[0] if editions else folders[-2:][0]


def _is_contents(target: str) -> bool:
    return is_contents_page(page := target.rstrip("/")) and not _NO_CONTENTS.search(page)


def _hubs(missing: str, pages: list[Listed]) -> list[str]:
    """Tables of contents, and the front pages of manuals and of folders that are named like the missing page's.

    No other link is opened, since one such as /logout/ may do something.
    """
    wanted = split_path(missing)
    above = set(map(page_key, parents(missing)))
    folder_words = words(" ".join(folder for folder in wanted.folders if not is_edition(folder)))
    versioned = any(map(is_version, wanted.folders))
    hubs = []
    for page in pages:
        target = page.target
        is_front = target.endswith(("/", "/index.html"))
        is_contents, is_manual = _is_contents(target), _MANUAL.search(target)
        if "?" in target or not (is_front or is_contents or is_manual) or page_key(target) in above:
            continue
        path = split_path(target)
        strangers = set(path.folders) - set(wanted.folders)
        if any(is_language(folder) and folder != "en" for folder in strangers):
            continue
        if is_contents:
            # A large Sphinx manual's genindex only links to its letters.
            promise = 0.7 if _FULL_CONTENTS.search(target) else 0.45 if path.name == "genindex" else 0.5
        elif is_version(path.name) or path.name == "en":
            promise = 0.4 if versioned else 0.3
        else:
            alike = max((likeness(ours, theirs) for ours in folder_words for theirs in words(path.name)), default=0)
            promise = alike if alike > 0.6 else 0.35 if is_manual else 0.2 * target.endswith(".html")
        if promise:
            hubs.append((promise - 0.1 * len(strangers), [*map(recency, (*path.folders, path.name))], target))
    hubs.sort(key=lambda hub: hub[:2], reverse=True)
    return [target for *_, target in hubs[:_MAX_HUBS]]
