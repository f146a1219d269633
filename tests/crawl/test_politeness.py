"""robots.txt, the pace of requests, and the guard, in a crawl."""

import asyncio
import threading
import time
from itertools import pairwise

import pytest

from outfetch import Fetcher, FetchError
from outfetch.crawl.politeness import REQUESTS_AT_ONCE
from testnet import ROUTER
from testnet.http import Reply, Server, listener, redirect
from tests.crawl.pages import FACT, QUESTION, counts, page, pages_asked, plain, sitemap, xml


async def search(url, **settings):
    async with Fetcher(**settings) as fetcher:
        return await fetcher.fetch(url, find=QUESTION, max_pages=20)


async def test_a_forbidden_page_is_never_asked_for_but_a_named_one_is(site):
    site.routes["/robots.txt"] = plain(
        "User-agent: *\nDisallow: /\nAllow: /open\nAllow: /sitemap.xml\nDisallow: /open3/"
    )
    site.routes["/sitemap.xml"] = xml(sitemap(site.url("/listed")))
    site.routes["/"] = page("linked", "open1", "open2", "open3", "open4")
    site.routes["/open1"] = page(text=FACT)
    site.routes["/open2"] = redirect("/redirected")
    site.routes["/open3"] = redirect("/open3/")
    site.routes["/open4"] = Reply('<meta http-equiv="refresh" content="0; url=/refreshed">')
    found = await search(site.url("/"))
    assert sorted(pages_asked(site)) == ["/", "/open1", "/open2", "/open3", "/open4"]
    assert "/llms.txt" not in [request.path for request in site.requests]
    assert counts(found) == (2, 0, 5, 0)


@pytest.mark.parametrize(("status", "asked"), [(404, 2), (403, 2), (429, 1), (500, 1)])
async def test_a_missing_robots_txt_allows_and_a_failing_one_forbids(site, status, asked):
    site.routes["/robots.txt"] = plain("User-agent: *\nDisallow: /", status=status)
    site.routes["/"] = site.routes["/a"] = page("a")
    found = await search(site.url("/"))
    assert len(pages_asked(site)) == asked
    assert counts(found) == (asked, 0, 2 - asked, 0)
    assert (f"HTTP {status}" in found.notes[1]) == (asked == 1)


async def test_robots_always_covers_named_pages_and_their_redirects(site):
    site.routes["/robots.txt"] = plain("User-agent: outfetch\nDisallow: /private")
    site.routes["/public"] = page(text=FACT)
    site.routes["/moved"] = redirect("/private")
    async with Fetcher(robots="always") as fetcher:
        assert FACT in (await fetcher.fetch(site.url("/public"))).content
        for path, options in [("/private", {}), ("/moved", {}), ("/private", {"find": "x", "max_pages": 2})]:
            with pytest.raises(FetchError, match=r"robots\.txt.*always") as caught:
                await fetcher.fetch(site.url(path), **options)
            assert caught.value.code == "WEB_BLOCKED_URL"
    assert [request.path for request in site.requests] == ["/robots.txt", "/public", "/moved"]


async def test_two_crawls_share_a_few_requests_and_other_calls_pass_them(site):
    release, waiting = threading.Event(), []

    async def held(request):
        waiting.append(request.path)
        while not release.is_set():
            await asyncio.sleep(0.01)
        return page()

    for folder in "ab":
        site.routes[f"/{folder}/"] = page(*map(str, range(9)))
        site.routes |= {f"/{folder}/{n}": held for n in range(9)}
    site.routes["/other"] = page(text=FACT)
    async with Fetcher() as fetcher:
        crawls = asyncio.gather(*(fetcher.fetch(site.url(f"/{f}/"), find="ledger", max_pages=20) for f in "ab"))
        try:
            async with asyncio.timeout(20):
                while len(waiting) < REQUESTS_AT_ONCE:
                    await asyncio.sleep(0.01)
            assert FACT in (await fetcher.fetch(site.url("/other"))).content
            await asyncio.sleep(0.2)
            assert len(waiting) == REQUESTS_AT_ONCE
        finally:
            release.set()
        assert [counts(found) for found in await crawls] == [(10, 0, 0, 0)] * 2


async def test_crawl_delay_spaces_every_request(site):
    times = []
    pages = {"/robots.txt": plain("User-agent: *\nCrawl-delay: 0.15"), "/": page("a", "b", "c")}
    site.default = lambda request: times.append(time.monotonic()) or pages.get(request.path, page())
    assert counts(await search(site.url("/"))) == (4, 0, 0, 0)
    assert min(later - earlier for earlier, later in pairwise(times[1:])) >= 0.14


@pytest.mark.parametrize(
    "routes",
    [
        {"/robots.txt": plain("User-agent: *\nCrawl-delay: 3600")},
        {"/llms.txt": Reply(status=429, headers={"retry-after": "3600"})},
    ],
)
async def test_a_wait_past_the_deadline_ends_the_crawl(site, routes):
    site.routes |= {"/": page("a", "b", text=FACT)} | routes
    found = await search(site.url("/"), timeout=100)
    assert (pages_asked(site), counts(found)) == (["/"], (1, 0, 0, 2))
    assert FACT in found.content
    assert "more time between requests" in found.notes[0]


async def test_after_a_429_the_whole_crawl_waits_and_the_page_is_asked_for_again(site):
    times = []

    def busy_once(_):
        times.append(time.monotonic())
        return Reply(status=429, headers={"retry-after": "1"}) if len(times) == 1 else page("b", text=FACT)

    site.routes |= {"/": page("a"), "/a": busy_once, "/b": busy_once}
    found = await search(site.url("/"))
    assert counts(found) == (3, 0, 0, 0)
    assert times[1] - times[0] >= 0.95


async def test_a_crawl_does_not_use_allow_hosts_for_another_origin(site):
    other = Server()
    other.listen(listener("127.0.0.1"))
    try:
        site.routes["/robots.txt"] = plain(f"Sitemap: {other.url('/sitemap.xml')}")
        site.routes["/llms.txt"] = site.routes["/a"] = redirect(other.url("/a"))
        site.routes["/"] = page("a", other.url("/b"))
        found = await search(site.url("/"), allow_hosts=[f"127.0.0.1:{each.port}" for each in (site, other)])
        assert (other.connections, counts(found)) == (0, (1, 1, 0, 0))
    finally:
        other.close()


@pytest.mark.parametrize("canary", [f"http://{ROUTER}", "http://lan.example.com", "http://127.0.0.1:8080"])
async def test_nothing_that_a_site_points_at_reaches_the_canary(net, canary):
    net.origin.default = Reply("Not found", 404)
    net.origin.routes |= {
        "/robots.txt": plain(f"Sitemap: {canary}/map.xml\nSitemap: https://example.com/index.xml"),
        "/index.xml": xml(sitemap(f"{canary}/1.xml", "https://example.com/2.xml", "/3.xml", kind="sitemapindex")),
        "/2.xml": xml(sitemap(f"{canary}/listed", "https://example.com/staff")),
        "/3.xml": redirect(f"{canary}/3.xml"),
        "/llms.txt": plain(f"- [Lighthouse keeper]({canary}/llms)"),
        "/": page(f"{canary}/linked", "away", "refresh"),
        "/away": redirect(f"{canary}/redirected"),
        "/refresh": Reply(f'<meta http-equiv="refresh" content="0; url={canary}/refreshed">'),
        "/staff": page(text=FACT),
    }
    found = await search("https://example.com/")
    assert FACT in found.content
    assert counts(found) == (2, 2, 0, 0)
    net.origin.routes["/robots.txt"] = redirect(f"{canary}/robots.txt")
    assert counts(await search("https://example.com/")) == (1, 0, 2, 0)
    assert net.canary.connections == 0
