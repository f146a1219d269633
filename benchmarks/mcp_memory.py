"""The MCP server's memory over 10,000 pages.

    python -m benchmarks.mcp_memory PATH/wcxb-dev.jsonl.xz

The server has its default settings. Every page of the set is fetched in turn, four at a time, each time under a new
URL, so that the cache fills and then turns over. Every tenth call is a `find`, and every twentieth is to a new host.
The browser, which a few of the pages start, is not counted here: see benchmarks.rendering.
"""

import asyncio
import contextlib
import re
import sys
from pathlib import Path

import psutil
from mcp import Client

from benchmarks import corpus
from benchmarks.mcp_calls import outfetch_server, timed
from benchmarks.served_pages import Site

STEP, AT_ONCE = 1000, 4


def megabytes():
    """The server and its workers: the sum of their RSS, and their PSS, which counts a shared page once."""
    rss = pss = 0
    for pid in (child.pid for child in psutil.Process().children(recursive=True)):
        with contextlib.suppress(OSError):  # It has just ended.
            if Path(f"/proc/{pid}/exe").samefile(sys.executable):
                sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text()))
                rss, pss = rss + int(sizes["Rss"]), pss + int(sizes["Pss"])
    return f"RSS {rss * 1024 / 1e6:.0f} MB, PSS {pss * 1024 / 1e6:.0f} MB"


async def measure(site, total):
    async def work(numbers):
        for number in numbers:
            url = site.url_of(site.pages[number % len(site.pages)]["html"], new_host=number % 20 == 0)
            await timed(client, "web_fetch", url=url, find="price and opening hours" if number % 10 == 0 else None)

    async with Client(outfetch_server()) as client:
        print(f"     0 pages: {megabytes()}")
        for done in range(STEP, total + 1, STEP):
            numbers = iter(range(done - STEP, done))
            await asyncio.gather(*(work(numbers) for _ in range(AT_ONCE)))
            print(f"{done:6} pages: {megabytes()}", flush=True)
    site.check_all_were_fetched()


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--total", type=int, default=10_000, help="how many pages to fetch")
    options = parser.parse_args()
    asyncio.run(measure(Site(options.pages), options.total))
