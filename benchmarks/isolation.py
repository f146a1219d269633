"""How far one page harms other calls: python -m benchmarks.isolation PATH/wcxb-dev.jsonl.xz

First each of the costliest bodies is fetched alone, at the largest size that is read, by a Fetcher in this process:
its time, the event loop's longest stall, and the peak memory of the largest worker. Then an MCP server fetches a small
real page again and again, alone and beside callers that fetch heavy pages, hostile ones, and ones that they cancel.
"""

import asyncio
import contextlib
import itertools
import multiprocessing
import os
import re
import socket
import statistics
import time
from pathlib import Path

from mcp import Client

import outfetch
from benchmarks import corpus
from benchmarks.hostile_shapes import HTML, MARKDOWN, RSS, Shape
from benchmarks.mcp_calls import outfetch_server, timed
from testnet import seal
from testnet.http import Reply, Server
from tests.convert.formats.pdfs import make_pdf
from tests.workers.processes import workers_of

MB = 1_000_000
TIMEOUT = 10
ARTICLE = Shape(
    HTML,
    "<main><h1>The wall</h1>«<section class=k§ id=s§><h2>Section §</h2><p>In week § the masons lifted the <b>old stones"
    "</b>, numbered each one, and set them <a href=/plans/§>back</a> on a new footing.</p><ul><li>Granite<li>Lime</ul>"
    "<pre>lift(§)</pre><table><tr><th>kg<th>N<tr><td>§<td>17</table></section>»",
)
SHAPES = {
    "article": ARTICLE,
    "one-letter paragraphs": Shape(HTML, "«<p>a»"),
    "headings": Shape(HTML, "«<h2 id=§>a §</h2>»"),
    "table": Shape(HTML, "<table><tr><th>a<th>b«<tr><td>1234<td>5678»"),
    "nested lists": Shape(HTML, "«<ul><li>item »"),
    "one long style": Shape(HTML, "<p style='«color:red;»'>a"),
    "unclosed long link": Shape(HTML, "<p><a href='/«a»'>«<p>a»"),
    "long base": Shape(HTML, "<base href='https://example.com/«a»/'>«<p><a href=§>a</a>»"),
    "asterisks and brackets": Shape(HTML, "<p>«*_[`\\($»"),
    "Markdown backticks": Shape(MARKDOWN, "«`»a`"),
    "Markdown headings": Shape(MARKDOWN, "«# §\n»"),
    "feed": Shape(RSS, "<rss><channel>«<item><title>a</title><description>a</description></item>»"),
    "JSON": Shape("application/json", "[«[§],»1]"),
}


def replies(pages):
    routes = {
        name: Reply(shape.body(5 * MB - 100_000), content_type=shape.content_type) for name, shape in SHAPES.items()
    }
    slow_pdf = make_pdf(["The tide allowed only four hours of work a day, so it was slow.\n" * 45] * 2000)
    return routes | {
        "PDF of 2,000 pages": Reply(slow_pdf, content_type="application/pdf"),
        "heavy": Reply(ARTICLE.body(1_200_000)),
        "hostile": Reply(SHAPES["nested lists"].body(250_000)),
        **{f"small {size}": Reply(corpus.near(pages, size)[0]) for size in (10_000, 60_000)},
    }


def path_of(name):
    return "/" + re.sub(r"\W", "", name)


def serve(path, port):
    """In a process of its own, so that its work is no stall of ours."""
    server = Server()
    server.listen(socket.create_server(("127.0.0.1", 0)))
    server.routes = {path_of(name): reply for name, reply in replies(corpus.load(path)).items()}
    port.send(server.url(""))
    port.recv()


def worker_megabytes():
    peaks = [0]
    for pid in workers_of(os.getpid()):
        with contextlib.suppress(OSError, TypeError):  # It has just ended.
            peaks.append(int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]))
    return max(peaks) * 1024 / MB


async def one_at_a_time(base):
    async with outfetch.Fetcher(timeout=TIMEOUT, max_chars=40_000) as fetcher:
        await fetcher.fetch(base + path_of("small 10000"), find="imports")
        for name in (*SHAPES, "PDF of 2,000 pages"):
            call = asyncio.ensure_future(fetcher.fetch(base + path_of(name)))
            started = last = time.perf_counter()
            stall = peak = 0
            while not call.done():
                await asyncio.sleep(0.01)
                stall, peak = max(stall, time.perf_counter() - last - 0.01), max(peak, worker_megabytes())
                last = time.perf_counter()
            outcome = call.exception() or f"{call.result().total_chars:,} characters"
            print(f"{name:24}{last - started:5.1f} s{stall * 1000:5.0f} ms stall{peak:5.0f} MB  {outcome}"[:120])


async def beside_others(base, calls):
    numbers = itertools.count()

    def url(name):
        return f"{base}{path_of(name)}?{next(numbers)}"

    async def disturb(names, patience):
        for name in itertools.islice(itertools.cycle(names), 2000):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(client.call_tool("web_fetch", {"url": url(name)}), patience)

    async def sample(name):
        times = []
        for _ in range(calls):
            times.append(await timed(client, "web_fetch", url=url(name)) * 1000)
            await asyncio.sleep(0.01)
        return statistics.median(times), statistics.quantiles(times, n=100)[-1]

    async with Client(outfetch_server()) as client:
        for name in ("small 10000", "small 60000"):
            await timed(client, "web_fetch", url=url(name))
            alone = await sample(name)
            loads = [
                (["heavy"], 60),
                (["hostile", "one-letter paragraphs", "PDF of 2,000 pages"], 60),
                (["heavy"], 0.3),
            ]
            others = [asyncio.ensure_future(disturb(*load)) for load in loads]
            beside = await sample(name)
            for other in others:
                other.cancel()
            await asyncio.wait(others)
            await asyncio.sleep(1)
            print(
                f"{name} bytes: median {alone[0]:.1f} ms and p99 {alone[1]:.1f} ms alone; {beside[0]:.1f} and "
                f"{beside[1]:.1f} beside others: p99 {beside[1] / alone[1]:.1f}×"
            )


if __name__ == "__main__":
    parser = corpus.arguments(__doc__)
    parser.add_argument("--calls", type=int, default=300, help="how often the small page is fetched, each way")
    options = parser.parse_args()
    seal.enter()
    os.environ.update(OUTFETCH_ALLOW_HOSTS="127.0.0.1", OUTFETCH_PROXY="none", OUTFETCH_RENDER="off")
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(options.pages, theirs), daemon=True).start()
    origin = ours.recv()
    asyncio.run(one_at_a_time(origin))
    asyncio.run(beside_others(origin, options.calls))
