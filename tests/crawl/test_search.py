"""find and links with max_pages, through the library, against loopback servers."""

import gzip
import re

import pytest

from outfetch import Fetcher, UsageError, fetch
from outfetch.crawl import crawler, page_lists
from outfetch.excerpts.find.best_passages import MAX_VARIANTS
from testnet.http import Reply, redirect
from tests.crawl.pages import FACT, FILLER, QUESTION, counts, page, pages_asked, plain, sitemap, xml
from tests.support import STALLED


async def search(site, path="/docs/", **options):
    async with Fetcher(**options.pop("settings", {})) as fetcher:
        return await fetcher.fetch(site.url(path), **{"find": QUESTION, "max_pages": 20} | options)


async def test_a_passage_has_its_url_headings_and_offset_and_reads_on_from_the_cache(site):
    site.routes["/docs/"] = page("a.html", "b.html")
    site.routes["/docs/a.html"] = page()
    site.routes["/docs/b.html"] = page(text=f"{FILLER}</p><h2>Wages</h2><p>{FACT}", title="Staff")
    async with Fetcher() as fetcher:
        found = await fetcher.fetch(site.url("/docs/"), find=QUESTION, max_pages=9)
        url, offset = re.match(r"(\S+)\n\[offset (\d+)\] Staff > Wages\n", found.content).groups()
        assert (await fetcher.fetch(url, start=int(offset))).content.startswith(f"## Wages\n\n{FACT}")
    assert counts(found) == (3, 0, 0, 0)
    assert sorted(pages_asked(site)) == ["/docs/", "/docs/a.html", "/docs/b.html"]


async def test_each_page_is_asked_for_once_whatever_its_spelling_and_not_for_the_next_question(site):
    spellings = ["a/", "a", "a/index.html", "%61/", "./x/../a/#top", "a/?utm_source=x", "/docs/index.html"]
    site.routes["/docs/"] = page(*spellings, "old", "gone", "logo.png", "data", "b?x=1&y=2", "b?y=2&x=1")
    site.routes["/docs/a/"] = site.routes["/docs/b"] = page(text=FACT)
    site.routes["/docs/old"] = redirect("/docs/a/")
    site.routes["/docs/data"] = Reply(b"\0" * 99, content_type="application/x-tar")
    async with Fetcher() as fetcher:
        first = await fetcher.fetch(site.url("/docs/"), find=QUESTION, max_pages=20)
        asked = len(site.requests)
        second = await fetcher.fetch(site.url("/docs/"), find="ledger", max_pages=20)
        assert len(site.requests) == asked
        assert sorted(pages_asked(site)) == [f"/docs/{each}" for each in ("", "a/", "b?x=1&y=2", "data", "gone", "old")]
        await fetcher.fetch(site.url("/docs/"), find="ledger", max_pages=20, fresh=True)
    assert first.content.count(FACT) == 1
    assert counts(first) == counts(second) == (3, 2, 0, 0)
    assert pages_asked(site).count("/docs/a/") == 2


async def test_a_private_site_is_read_as_it_is_now(server):
    server.default = Reply("Not found", 404)
    server.routes |= {"/docs/": page("edited", "written"), "/docs/edited": page()}
    async with Fetcher() as fetcher:
        await fetcher.fetch(server.url("/docs/"), find=QUESTION, max_pages=9)
        server.routes["/docs/sitemap.xml"] = xml(sitemap(server.url("/docs/listed")))
        server.routes |= {f"/docs/{name}": page(text=f"{name}: {FACT}") for name in ("edited", "written", "listed")}
        found = await fetcher.fetch(server.url("/docs/"), find=QUESTION, max_pages=9)
    assert counts(found) == (4, 0, 0, 0)
    assert f"edited: {FACT}" in found.content


async def test_a_no_store_page_is_asked_for_again(site):
    site.routes["/docs/"] = page("a")
    site.routes["/docs/a"] = page(headers={"cache-control": "no-store"})
    async with Fetcher() as fetcher:
        for _ in range(2):
            await fetcher.fetch(site.url("/docs/"), find=QUESTION, max_pages=5)
    assert pages_asked(site) == ["/docs/", "/docs/a", "/docs/a"]


@pytest.mark.parametrize("start", ["/docs/", "/docs/intro.html", "/docs", "/moved"])
async def test_the_crawl_stays_in_the_folder(site, start):
    outside = ["/blog/", "/docs-old/a", "/docs/%2e%2e%2fblog", "/docs/away"]
    site.routes["/docs"] = site.routes["/docs/"] = site.routes["/docs/intro.html"] = page("/docs/deep/a", *outside)
    site.routes["/moved"] = redirect("/docs/intro.html")
    site.routes["/docs/away"] = redirect("/blog/")
    site.routes["/docs/deep/a"] = page(text=FACT)
    assert FACT in (await search(site, start)).content
    assert set(pages_asked(site)) <= {start, "/docs/intro.html", "/docs/deep/a", "/docs/away"}


@pytest.mark.parametrize("way", ["llms.txt", "sitemap", "text sitemap", "index in robots.txt"])
async def test_a_page_that_nothing_links_to_is_found_in_a_list(site, way):
    hidden = site.url("/docs/staff")
    site.routes["/docs/"] = page()
    site.routes["/docs/staff"] = page(text=FACT)
    site.routes |= {
        "llms.txt": {"/llms.txt": plain("# Harbour\n\n- [Staff](docs/staff): who works here")},
        "sitemap": {"/docs/sitemap.xml": xml(sitemap(hidden, site.url("/blog/")))},
        "text sitemap": {"/sitemap.xml": plain(f"\ufeff{hidden}\r\n")},
        "index in robots.txt": {
            "/robots.txt": plain(f"Sitemap: {site.url('/maps')}"),
            "/maps": xml(sitemap(site.url("/maps"), site.url("/1.xml.gz"), kind="sitemapindex")),
            "/1.xml.gz": Reply(gzip.compress(sitemap(hidden)), content_type="application/gzip"),
        },
    }[way]
    found = await search(site)
    assert FACT in found.content
    assert counts(found) == (2, 0, 0, 0)


@pytest.mark.parametrize(
    ("link", "question"),
    [
        (("p.html", "Lighthouse staff"), QUESTION),
        (("lighthouse-keepers.html", "More"), QUESTION),
        (("p.html", "灯塔看守人"), "灯塔看守人的工资是多少？"),
    ],
)
async def test_the_most_promising_page_is_read_first(site, link, question):
    site.routes["/docs/"] = page(*[(f"{n}.html", f"Chapter {n}") for n in range(400)], link)
    site.routes[f"/docs/{link[0]}"] = page(text=FACT + "灯塔看守人的工资是九十克朗。")
    found = await search(site, find=question, max_pages=2)
    assert "九十克朗" in found.content
    assert counts(found) == (2, 0, 0, 400)
    assert "max_pages" in found.notes[0]


async def test_text_that_every_page_repeats_does_not_fill_the_answer(site):
    banner = "What is the lighthouse keeper paid? Ask the lighthouse keeper what he is paid, on page {}."
    site.routes["/docs/"] = page(*map(str, range(60)))
    for n in range(60):
        text = "</p><p>".join([banner.format("one"), f"{FILLER} {n}", banner.format(n), FACT * (n == 41)])
        site.routes[f"/docs/{n}"] = page(text=text, title=f"Pier {n}")
    content = (await search(site, max_pages=80, max_chars=1500)).content
    assert FACT in content
    assert content.count("Ask the lighthouse keeper") <= 1 + MAX_VARIANTS


async def test_at_the_deadline_the_best_so_far_is_returned(site):
    site.routes["/docs/"] = page("a", *[f"slow{n}" for n in range(9)])
    site.routes |= {"/docs/a": page(text=FACT)} | {f"/docs/slow{n}": STALLED for n in range(9)}
    found = await search(site, settings={"timeout": 3})
    read, failed, _, left = counts(found)
    assert FACT in found.content
    assert (read, failed + left) == (2, 9)
    assert "deadline" in found.notes[0]


async def test_a_calendar_ends_at_max_pages_or_at_the_limit_of_bytes(site, monkeypatch):
    site.routes["/docs/"] = lambda _: page(*(f"?day={len(site.requests)}-{n}" for n in range(3)), text=FILLER * 10)
    assert counts(await search(site, max_pages=30))[0] == len(pages_asked(site)) == 30
    monkeypatch.setattr(crawler, "MAX_BYTES", 5000)
    found = await search(site, max_pages=1000)
    assert counts(found)[0] < 10
    assert "MB for one call" in found.notes[0]


async def test_endless_sitemaps_end_at_their_limit(site):
    site.routes["/docs/"] = page(text=FACT)
    site.default = lambda _: xml(sitemap(site.url(f"/map{len(site.requests)}"), kind="sitemapindex"))
    found = await search(site)
    assert len(site.requests) <= page_lists.MAX_FILES + 4
    assert "lists more pages" in found.notes[1]


async def test_a_missing_front_page_is_counted_and_the_sitemap_still_read(site):
    site.routes["/sitemap.xml"] = xml(sitemap(site.url("/docs/a")))
    site.routes["/docs/a"] = page(text=FACT)
    found = await search(site)
    assert FACT in found.content
    assert counts(found) == (1, 1, 0, 0)


@pytest.mark.parametrize(
    ("start", "words", "found"),
    [("release.html", "lighthouse", True), ("", "CVE-2023-5869", True), ("", "lighthouse", False)],
)
async def test_release_notes_come_last_unless_they_are_the_start_or_asked_for(site, start, words, found):
    chapters = [f"{n}.html" for n in range(30)]
    site.routes |= {f"/docs/{chapter}": page() for chapter in chapters}
    site.routes["/docs/"] = page(*chapters, "release.html")
    site.routes["/docs/release.html"] = page(*chapters, "release-15-5.html")
    site.routes["/docs/release-15-5.html"] = page(text=f"{FACT} (CVE-2023-5869)")
    assert (FACT in (await search(site, f"/docs/{start}", find=words)).content) == found


async def test_a_weak_match_says_so(site):
    site.routes["/docs/"] = page("a")
    site.routes["/docs/a"] = page(text=FACT)
    assert "weak match" in (await search(site, find="lighthouse warranty refund policy")).notes[-1]
    assert "weak match" not in (await search(site)).notes[-1]


async def test_no_match_says_so(site):
    site.routes["/docs/"] = page()
    found = await search(site, find="zeppelin")
    assert (found.content, counts(found)) == ("", (1, 0, 0, 0))
    assert found.notes[-1].startswith("No passage matches")


async def test_links_with_max_pages_maps_the_site_in_windows_that_join(site):
    site.routes["/robots.txt"] = plain("User-agent: *\nDisallow: /docs/z")
    site.routes["/docs/"] = page("a", "/blog/", "https://example.org/docs/", title="Home")
    site.routes["/docs/a"] = page(("b", "Berths"), "z", title="Anchors")
    async with Fetcher(cache_seconds=60) as fetcher:
        first = await fetcher.fetch(site.url("/docs/"), format="links", max_pages=2, max_chars=60)
        rest = await fetcher.fetch(site.url("/docs/"), format="links", max_pages=2, start=first.next_start)
    listed = [("Home", ""), ("Anchors", "a"), ("Berths", "b")]
    assert (first.content + rest.content).splitlines() == [f"- [{a}]({site.url('/docs/' + b)})" for a, b in listed]
    assert counts(first) == (2, 0, 1, 1)


@pytest.mark.parametrize(
    "options", [{"max_pages": 5}, {"max_pages": 1001, "find": "x"}, {"max_pages": 5, "find": "x", "start": 9}]
)
def test_bad_arguments_are_refused_before_any_request(site, options):
    with pytest.raises(UsageError, match="max_pages"):
        fetch(site.url("/docs/"), **options)
    assert not site.requests
