"""Reading a rendered page in parts, and in several calls at once."""

import asyncio

import pytest

import outfetch
from testnet.http import Reply

URL = "https://example.com/"
PAGE = Reply(
    f"<main><p>{'The static text of the log. ' * 40}</p></main><script>"
    "document.querySelector('main').innerHTML = "
    "Array.from({length: 200}, (_, n) => `<p>Entry ${n} of the log.`).join('')</script>"
)


@pytest.mark.parametrize(("cache_seconds", "requests"), [(0.01, 1), (0, 2)])
async def test_a_later_part_is_rendered_as_the_first_was(net, browser, cache_seconds, requests):
    net.origin.routes["/"] = PAGE
    async with outfetch.Fetcher(cache_seconds=cache_seconds) as fetcher:
        first = await fetcher.fetch(URL, max_chars=500, render=True)
        await asyncio.sleep(0.05)
        rest = await fetcher.fetch(URL, start=first.next_start)
    assert (first.content + rest.content).split("\n\n") == [f"Entry {n} of the log." for n in range(200)]
    assert (rest.rendered, rest.notes) == (True, [])
    assert sum(request.target == "/" for request in net.origin.requests) == requests


async def test_calls_at_once_share_one_rendering(net, browser):
    net.origin.routes["/"] = Reply("<p id=a></p><script>a.textContent = `Lot ${Math.random()}`</script>")
    async with outfetch.Fetcher(render="always") as fetcher:
        pages = await asyncio.gather(*(fetcher.fetch(URL) for _ in range(3)))
    assert [page.content for page in pages] == [pages[0].content] * 3 and pages[0].rendered
