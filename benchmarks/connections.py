"""outfetch's connections beside the libraries' own, on loopback: python -m benchmarks.connections

The servers run in another thread, and the figures are this thread's CPU time. The two sides take turns.
"""

import asyncio
import contextlib
import ssl
import statistics
import time
from functools import partial
from ipaddress import ip_address

import anyio
import httpx2

from outfetch.http.backend import Backend
from outfetch.http.decompress import read_small
from outfetch.http.dial import Destination, Dialler
from outfetch.http.pool import Pool, Request
from outfetch.urls.url import parse_url
from testnet.http import Authority, Reply, Server, listener

BODY = bytes(100_000)
LOOPBACK = ip_address("127.0.0.1")
ROUNDS, REQUESTS = 15, 40


async def compare(label, ours, theirs):
    rounds = []
    for _ in range(ROUNDS):
        times = []
        for get in (ours, theirs):
            start = time.thread_time()
            for _ in range(REQUESTS):
                assert len(await get()) >= len(BODY)
            times.append((time.thread_time() - start) / REQUESTS * 1000)
        rounds.append(times)
    mine, other = map(statistics.median, zip(*rounds, strict=True))
    print(f"{label}: {mine:.2f} ms / {other:.2f} ms = {mine / other:.2f}x")


async def streams(port, context):
    async def get(send, receive):
        await send(b"GET / HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
        data = bytearray()
        while not data.endswith(BODY):
            data += await receive()
        return data

    with contextlib.closing(await Backend().connect(LOOPBACK, port)) as ours:
        await ours.start_tls(context, "127.0.0.1")
        async with await anyio.connect_tcp(LOOPBACK, port, ssl_context=context, tls_standard_compatible=False) as peer:
            await compare(
                "Stream / anyio's", partial(get, ours.write, ours.read), partial(get, peer.send, peer.receive)
            )


async def requests(label, port, authority):
    url = f"https://127.0.0.1:{port}/"
    destination = Destination(parse_url(url), None, (LOOPBACK,))
    transport = httpx2.AsyncHTTPTransport(ssl.create_default_context(cafile=authority.file), http2=True)
    request = httpx2.Request("GET", url)

    async def ours():
        return await read_small(await pool.send(destination, Request([])), len(BODY))

    async def theirs():
        return await (await transport.handle_async_request(request)).aread()

    async with contextlib.aclosing(Pool(Dialler(Backend(), str(authority.file)))) as pool, transport:
        await compare(f"{label}, the pool / httpx2's transport", ours, theirs)


async def main():
    authority, server = Authority(), Server(Reply(BODY))
    http1, http2 = (server.listen(listener("127.0.0.1"), authority.context(http2=each)) for each in (False, True))
    await streams(http1, ssl.create_default_context(cafile=authority.file))
    await requests("HTTP/1.1", http1, authority)
    await requests("HTTP/2", http2, authority)


if __name__ == "__main__":
    asyncio.run(main())
