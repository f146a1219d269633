"""A GitHub repository's releases, or one of them."""

import re
from dataclasses import replace

from outfetch.client.fetched_page import Fetched
from outfetch.convert.document import Document, Format
from outfetch.sites import github
from outfetch.sites.api import Api
from outfetch.sites.markup import from_markdown
from outfetch.sites.values import Unavailable, at, day, items, number, required, text
from outfetch.sites.writer import PageWriter, Post, bullets, facts, heading, linked

# The site shows ten releases a page. A fetch that names no page gets the first three.
_PER_PAGE = 10
_FIRST_PAGES = 3
_MOST_LISTED_ASSETS = 10


async def read(api: Api, found: dict[str, str]) -> Fetched | None:
    path = f"{found['repository']}/releases"
    if found["latest"] or found["tag"]:
        release = await github.get(api, f"{path}/tags/{found['tag']}" if found["tag"] else f"{path}/latest")
        return await api.write(write_one, release)
    if re.search(r"[?&]q=[^&]", api.page.target):
        return None  # The API cannot search releases.
    named = re.search(r"[?&]page=([1-9][0-9]{0,5})", api.page.target)
    query = f"per_page={_PER_PAGE}&page={named[1]}" if named else f"per_page={_PER_PAGE * _FIRST_PAGES}"
    response = await api.whole(f"{github.API}/repos/{path}?{query}", github.ACCEPT, large=True)
    releases = await api.parsed(response)
    if not isinstance(releases, list) or not releases:
        raise Unavailable
    following = None
    if github.next_address(response):
        following = f"https://github.com/{path}?page={(int(named[1]) if named else len(releases) // _PER_PAGE) + 1}"
    return await api.write(write_list, found["repository"], releases, following)


def write_one(url: str, format: Format, release: object) -> Document:
    page = PageWriter(url, format, _name(release))
    post = _add(page, release, demote=0)
    if assets := items(release, "assets"):
        page.add(heading(2, "Assets"), bullets(map(_asset, assets)))
    return page.document(github.SITE, post.author, post.date)


def write_list(url: str, format: Format, repository: str, releases: list[object], next_page: str | None) -> Document:
    page = PageWriter(url, format, f"Releases of {repository}")
    for release in releases:
        page.add(heading(2, _name(release)))
        _add(page, release, demote=2)
        assets = items(release, "assets")
        # A release for many platforms would bury the next one.
        many = linked(f"{len(assets):,} assets", text(release, "html_url"))
        page.add(bullets(map(_asset, assets)) if len(assets) <= _MOST_LISTED_ASSETS else many)
    return replace(page.document(github.SITE), next_page=next_page)


def _name(release: object) -> str:
    tag = required(release, "tag_name")
    return text(release, "name").strip() or tag


def _add(page: PageWriter, release: object, demote: int) -> Post:
    kinds = [name for key, name in (("draft", "draft"), ("prerelease", "pre-release")) if at(release, key) is True]
    page.add(facts({"Tag": text(release, "tag_name"), "State": ", ".join(kinds)}))
    date = day(text(release, "published_at") or text(release, "created_at"))
    body = from_markdown(text(release, "body"), page.url, breaks=True, demote=demote)
    page.add_post(post := Post(text(release, "author", "login"), date, body))
    return post


def _asset(asset: object) -> str:
    size = number(asset, "size")
    return linked(text(asset, "name"), text(asset, "browser_download_url")) + (f" ({size:,} bytes)" if size else "")
