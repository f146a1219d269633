"""Freshness, and answers from the part of a page that its main content leaves out."""

import asyncio

import pytest

from outfetch import Fetcher, FetchError, UsageError, fetch
from outfetch.convert.run import read_async
from outfetch.excerpts.excerpt import Query
from outfetch.session import Session
from outfetch.settings.schema import Settings
from testnet.http import Reply, redirect
from tests.support import PNG, manual

PROSE = "<p>The harbour office keeps a ledger of the boats that pass, and the clerk reads it every evening.</p>"
ARTICLE = Reply(
    '<nav><a href="/a">Ledger of the evening zeppelin</a></nav>'
    f"<main><article><h1>Harbour</h1>{PROSE * 30}</article></main>"
    f'<footer><h2 id="legal">Legal</h2><p>Salvage claims go to the admiralty court.</p>{"<p>All rights kept.</p>" * 40}'
)


@pytest.fixture
def counter(server):
    """A page that differs at each request."""

    def serve(**headers):
        server.default = lambda _: Reply(f"Edition {len(server.requests)}. " * 99, 200, headers, "text/plain")
        return server.url()

    return serve


async def test_fresh_skips_the_cache_and_replaces_every_format(counter, as_if_public):
    url = counter()
    async with Fetcher() as fetcher:
        pages = [await fetcher.fetch(url, **more) for more in ({}, {}, {"format": "raw"}, {"fresh": True}, {})]
        raw = await fetcher.fetch(url, "raw")
    assert [page.content[8] for page in [*pages, raw]] == list("112334")
    assert [page.age > 0 for page in pages] == [False, True, False, False, True]
    assert pages[0] == pages[1]


async def test_a_no_store_page_serves_only_the_later_windows_of_its_read(counter):
    url = counter(**{"cache-control": "private, No-Store"})
    async with Fetcher() as fetcher:
        first = await fetcher.fetch(url, max_chars=100)
        rest = await fetcher.fetch(url, start=first.next_start)
        again = await fetcher.fetch(url)
    assert first.content + rest.content == "Edition 1. " * 99
    assert (again.content[8], again.age) == ("2", 0)


def test_a_redirects_fragment_moves_the_window_and_is_not_quoted(server):
    server.routes = {"/": manual(), "/old": redirect("/#s7"), "/odd": redirect("/#obey-me")}
    page = fetch(server.url("/old"))
    assert page.content.startswith("## Section 7\n")
    assert fetch(server.url("/old#s9")).content.startswith("## Section 9\n")
    assert fetch(server.url("/odd")).notes == []


def test_the_library_takes_no_image(server):
    server.default = Reply(PNG, content_type="image/png")
    with pytest.raises(FetchError, match="-o FILE") as caught:
        fetch(server.url())
    assert caught.value.code == "WEB_UNSUPPORTED_CONTENT_TYPE"


@pytest.mark.parametrize("more", [{"max_pages": 5}, {"max_pages": 0, "find": "x"}, {"render": "soon"}, {"fresh": "no"}])
def test_bad_arguments_ask_for_nothing(server, more):
    with pytest.raises(UsageError, match=next(iter(more))):
        fetch(server.url(), **more)
    assert server.requests == []


@pytest.mark.parametrize(("fragment", "words"), [("#legal", None), ("", "where do salvage claims go")])
async def test_what_only_the_full_page_holds_is_answered_from_it(server, fragment, words, as_if_public):
    server.default = ARTICLE
    async with Fetcher() as fetcher:
        assert "Salvage" not in (await fetcher.fetch(server.url())).content
        page = await fetcher.fetch(server.url() + fragment, find=words)
        full = await fetcher.fetch(server.url(), "full")
    assert "Salvage claims" in page.content
    assert [note for note in page.notes if 'offsets belong to format="full"' in note]
    assert (page.total_chars, len(server.requests)) == (full.total_chars, 1)


def test_a_menu_does_not_beat_a_match_in_the_main_content(server):
    server.default = ARTICLE
    assert "zeppelin" not in fetch(server.url(), find="ledger evening zeppelin").content
    assert "zeppelin" in fetch(server.url(), find="zeppelin").content


async def test_calls_at_once_share_one_download_and_each_conversion(server, monkeypatch):
    conversions = []

    async def counted(*arguments, **options):
        conversions.append(options["format"])
        return await read_async(*arguments, **options)

    for module in ("outfetch.loader", "outfetch.client.fetched_page"):
        monkeypatch.setattr(f"{module}.read_async", counted)
    server.default = Reply(ARTICLE.body + "<p>All rights kept.</p>" * 500)
    async with Fetcher(cache_seconds=0) as fetcher:
        calls = [fetcher.fetch(server.url(), find=words) for words in ("salvage", "admiralty", "clerk")]
        pages = await asyncio.gather(*calls, fetcher.fetch(server.url("/#legal")))
    assert ["Salvage" in page.content for page in pages] == [True, True, False, True]
    assert (len(server.requests), conversions) == (1, ["markdown", "full"])


@pytest.mark.parametrize(("cache_control", "editions"), [("no-store", 2), ("max-age=0", 1)])
async def test_two_clients_share_no_download_of_a_no_store_page(counter, cache_control, editions):
    url = counter(**{"cache-control": cache_control})
    async with Session(Settings.load()) as session:
        pages = await asyncio.gather(*(session.page(url, Query(copy=copy)) for copy in ("ann", "bo")))
    assert len({page.content for page in pages}) == editions


async def test_a_section_that_only_the_full_page_holds_can_be_read_in_parts(server):
    server.default = ARTICLE
    async with Fetcher() as fetcher:
        first = await fetcher.fetch(server.url("/#legal"), max_chars=100)
        rest = await fetcher.fetch(server.url("/#legal"), start=first.next_start)
    assert len(server.requests) == 1
    assert first.content + rest.content == fetch(server.url("/#legal")).content
