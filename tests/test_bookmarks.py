"""The parts of a read come from one version of the page, or say that they do not."""

import asyncio

import pytest

from outfetch import Fetcher
from outfetch.bookmarks import CHANGED, MAY_HAVE_CHANGED
from testnet.http import Reply

SECONDS = 0.05


@pytest.fixture
def feed(server, as_if_public):
    """A list that gains an entry at its top with each request."""

    def entries(_):
        count = 200 + len(server.requests)
        return Reply(
            "".join(f"Entry {n} of the {'log ' * (n % 5)}\n" for n in range(count, 0, -1)), content_type="text/plain"
        )

    server.default = entries
    return server.url()


async def test_a_slow_read_keeps_its_version_while_others_see_the_new_one(feed):
    async with Fetcher(cache_seconds=SECONDS) as fetcher:
        pages = [await fetcher.fetch(feed, max_chars=1000)]
        while start := pages[-1].next_start:
            await asyncio.sleep(SECONDS * 2)
            assert not (await fetcher.fetch(feed, max_chars=50)).content.startswith("Entry 201")
            await fetcher.fetch(feed, find="Entry 200", max_chars=100, fresh=True)
            pages.append(await fetcher.fetch(feed, start=start, max_chars=1000))
    numbers = [int(line.split()[1]) for page in pages for line in page.content.splitlines()]
    assert (numbers, [page.notes for page in pages[1:] if page.notes]) == (list(range(201, 0, -1)), [])


async def test_a_passages_offset_leads_into_the_version_that_was_searched(feed):
    async with Fetcher() as fetcher:
        found = await fetcher.fetch(feed, find="Entry 77", max_chars=200)
        label, _, passage = found.content.partition("\n")
        await fetcher.fetch(feed, max_chars=50, fresh=True)
        page = await fetcher.fetch(feed, start=int(label.split()[1].strip("]")))
    assert page.content.startswith(passage[:20])


@pytest.mark.parametrize(("cache_seconds", "fresh"), [(0, False), (300, True)])
async def test_a_part_of_another_version_says_so_once(server, feed, cache_seconds, fresh):
    async with Fetcher(cache_seconds=cache_seconds) as fetcher:
        first = await fetcher.fetch(feed, max_chars=1000)
        second = await fetcher.fetch(feed, start=first.next_start, max_chars=1000, fresh=fresh)
        server.default = server.default(None)
        third = await fetcher.fetch(feed, start=second.next_start, max_chars=1000)
    assert [page.notes for page in (first, second, third)] == [[], [CHANGED], []]


async def test_a_part_that_failed_does_not_end_the_read(server, feed):
    async with Fetcher(cache_seconds=0) as fetcher:
        first = await fetcher.fetch(feed, max_chars=1000)
        entries, server.default = server.default, Reply("Busy", 503)
        assert (await fetcher.fetch(feed, start=first.next_start)).status == 503
        server.default = entries
        assert (await fetcher.fetch(feed, start=first.next_start)).notes == [CHANGED]


async def test_whoever_watches_the_end_of_a_page_sees_it_grow(feed):
    async with Fetcher(cache_seconds=SECONDS) as fetcher:
        start = (await fetcher.fetch(feed, max_chars=1000)).next_start
        sizes = [(await fetcher.fetch(feed, start=start)).total_chars]
        for past_the_end in (False, True):
            await asyncio.sleep(SECONDS * 2)
            sizes.append((await fetcher.fetch(feed, start=sizes[-1] if past_the_end else start)).total_chars)
    assert sizes[0] < sizes[1] < sizes[2]


def even_entries(server, top):
    """Versions whose parts end at the same offsets."""
    server.default = Reply("".join(f"## Entry {n}\n\n" for n in range(top, top - 20, -1)), content_type="text/markdown")


async def test_an_offset_that_reads_of_two_versions_await_is_said_to_be_in_doubt(server):
    async with Fetcher() as fetcher:
        for top in (500, 502):
            even_entries(server, top)
            start = (await fetcher.fetch(server.url(), max_chars=50)).next_start
        second = await fetcher.fetch(server.url(), start=start, max_chars=50)
        third = await fetcher.fetch(server.url(), start=second.next_start, max_chars=50)
    assert (second.notes, third.notes) == ([MAY_HAVE_CHANGED], [])


async def test_an_outline_or_a_finished_read_of_another_version_casts_no_doubt(server):
    async with Fetcher() as fetcher:
        for top in (500, 600):
            even_entries(server, top)
            pages = [await fetcher.fetch(server.url(), max_chars=50)]
            even_entries(server, top + 2)
            assert (await fetcher.fetch(server.url(), find="zeppelin")).outline
            while start := pages[-1].next_start:
                pages.append(await fetcher.fetch(server.url(), start=start, max_chars=50))
            assert "".join(page.content for page in pages).split()[2::3] == list(map(str, range(top, top - 20, -1)))
            assert not any(page.notes for page in pages[1:])


async def test_one_readers_finishing_does_not_cost_another_its_version(server, as_if_public):
    even_entries(server, 500)
    async with Fetcher(cache_seconds=SECONDS) as fetcher:
        [start] = {(await fetcher.fetch(server.url(), max_chars=50)).next_start for _ in range(2)}
        quick = await fetcher.fetch(server.url(), start=start)
        even_entries(server, 502)
        await asyncio.sleep(SECONDS * 2)
        assert await fetcher.fetch(server.url(), start=start) == quick
