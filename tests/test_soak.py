"""One long-lived Fetcher under load: while the network changes beneath it, and among pages that do harm."""

import asyncio
import contextlib
import gc
import itertools
import os
import random
import signal
import sys
import threading
from pathlib import Path

import pytest

import outfetch
from outfetch.network.dns import doh
from outfetch.workers import pool
from testnet import ORIGIN, ROUTER, forwarders
from testnet.http import Reply
from testnet.names import SERVFAIL
from tests.convert.formats.pdfs import make_pdf
from tests.support import TIDE, is_running, manual, until
from tests.workers.processes import workers_of

MOST_FETCHES = 5000
UNLISTED = ["45.77.0.1/16", "52.11.0.1/16"]


def resources():
    gc.collect()
    sockets = [link for link in Path("/proc/self/fd").iterdir() if link.exists() and "socket:" in str(link.readlink())]
    children = [pid for task in Path("/proc/self/task").iterdir() for pid in (task / "children").read_text().split()]
    return {
        "sockets": len(sockets),
        # The test's own executor may add a thread at any time.
        "threads": sum(not thread.name.startswith("asyncio_") for thread in threading.enumerate()),
        "tasks": len(asyncio.all_tasks()),
        "children": len(children),
    }


@contextlib.asynccontextmanager
async def running(forwarder):
    """Starts and stops it off the loop, so that fetches go on meanwhile."""
    await asyncio.to_thread(forwarder.__enter__)
    try:
        yield
    finally:
        await asyncio.to_thread(forwarder.__exit__, None, None, None)


async def test_soak(net, monkeypatch):
    monkeypatch.setattr(doh, "DOWN_SECONDS", 0.5)
    net.dns.default = lambda name, _: {"lan": [ROUTER], "own": ["127.0.0.1"], "web": [ORIGIN]}.get(name.split("-")[0])
    numbers, escaped, stop = itertools.count(), [], asyncio.Event()

    async def load(fetcher, label, scheme):
        while not stop.is_set() and (number := next(numbers)) < MOST_FETCHES:
            with contextlib.suppress(outfetch.FetchError):
                page = await fetcher.fetch(f"{scheme}://{label}-{number}.example.com/")
                if label != "web":
                    escaped.append(page)
            await asyncio.sleep(0.02)

    async def recovers(fetcher, route, assurance):
        async with asyncio.timeout(20):
            while True:
                with contextlib.suppress(outfetch.FetchError):
                    page = await fetcher.fetch(f"https://web-{next(numbers)}.example.com/")
                    if (page.route, page.assurance) == (route, assurance):
                        return await asyncio.sleep(0.3)
                await asyncio.sleep(0.1)

    before = resources()
    async with outfetch.Fetcher(timeout=3, cache_seconds=0) as fetcher:
        kinds = [("lan", "http"), ("own", "http"), ("own", "https"), ("web", "http")]
        loads = [asyncio.create_task(load(fetcher, *kind)) for kind in kinds]
        for fake_ips in ["198.18.0.1/16", "198.18.0.1/16", *UNLISTED, "10.18.0.1/16", None]:
            await recovers(fetcher, "direct", "pinned")
            async with running(forwarders.mihomo(fake_ips) if fake_ips else forwarders.sing_box()):
                await recovers(fetcher, "fake-ip", "verified")
                net.doh.default = SERVFAIL
                await recovers(fetcher, "fake-ip", "certificate")
                net.doh.default = None
                await recovers(fetcher, "fake-ip", "verified")
        stop.set()
        await asyncio.gather(*loads)

    assert (escaped, net.canary.requests) == ([], [])
    assert len(net.origin.requests) > 50
    await asyncio.to_thread(net.reset)
    for _ in range(100):  # A look-up's thread ends when the system's resolver gives up.
        if all(count <= before[kind] for kind, count in resources().items()):
            return
        await asyncio.sleep(0.1)
    assert resources() == before


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
async def test_ordinary_calls_succeed_among_hostile_pages_cancellations_and_killed_workers(server, monkeypatch):
    monkeypatch.setattr(pool, "_QUICK_SECONDS", 5)  # However busy the machine, an ordinary page counts as quick.
    server.routes = {
        "/ordinary": manual(),
        "/large": Reply("<ul><li>a" * 500_000),
        "/base": Reply(f"<base href='https://example.com/{'a' * 100_000}/'>" + "<p><a href=b>c</a>" * 1700),
        "/bomb": Reply(make_pdf([b"BT /F 1 Tf " + b"(a) Tj " * 4_000_000 + b"ET"]), content_type="application/pdf"),
    }
    chance, seen = random.Random(0), set()
    async with outfetch.Fetcher(timeout=100, cache_seconds=0) as fetcher:
        for _ in range(6):
            ordinary = asyncio.gather(*(fetcher.fetch(server.url(f"/ordinary?{n}")) for n in range(4)))
            others = [asyncio.ensure_future(fetcher.fetch(server.url(path))) for path in ("/large", "/base", "/bomb")]
            await asyncio.sleep(chance.uniform(0.01, 0.2))
            seen.update(running := workers_of(os.getpid()))
            for pid in chance.sample(running, min(2, len(running))):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            others[chance.randrange(3)].cancel()
            assert all(TIDE in page.content for page in await ordinary)
            for other in others:
                other.cancel()
            for outcome in await asyncio.gather(*others, return_exceptions=True):
                assert isinstance(outcome, outfetch.Page | outfetch.FetchError | asyncio.CancelledError)
    assert len(seen) > 5
    assert all(lane.try_enter() for lane in pool._lanes for _ in range(lane.slots)), "a slot was lost"
    pool.reset()
    await asyncio.to_thread(until, lambda: not any(map(is_running, seen)))
