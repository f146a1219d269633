"""The parts of a read come from one version of the page, or say that they do not."""

import asyncio

import pytest

from outfetch import Fetcher
from outfetch.bookmarks import CHANGED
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
