"""Which connection a request gets, and what may come before its TLS handshake."""

import asyncio
import contextlib
import sys

import pytest

from outfetch.excerpts.excerpt import Query
from outfetch.http.backend import Backend
from outfetch.http.decompress import read_small
from outfetch.http.dial import Checks, Destination, Dialler
from outfetch.http.errors import BadResponse, ConnectError
from outfetch.http.pool import Pool, Request
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import parse_url
from testnet.http import PAGE, Raw, listener
from testnet.scripted import LOOPBACK

URL = parse_url("https://example.com/")


@contextlib.asynccontextmanager
async def connect_proxy(lab, *, tls=None, early=b""):
    """Tunnels every CONNECT to the lab's origin, and says `early` as if the origin had. Yields it and its requests."""
    requests = []

    async def pipe(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def serve(reader, writer):
        requests.append(await reader.readuntil(b"\r\n\r\n"))
        origin_reader, origin_writer = await asyncio.open_connection("127.0.0.1", lab.ports[443])
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n" + early)
        await asyncio.gather(pipe(reader, origin_writer), pipe(origin_reader, writer))

    with contextlib.closing(await asyncio.start_server(serve, "127.0.0.1", ssl=tls)) as server:
        yield Proxy("https" if tls else "http", "127.0.0.1", server.sockets[0].getsockname()[1]), requests


async def pages_through(authority, *proxies):
    async with contextlib.aclosing(Pool(Dialler(Backend(), str(authority.file)))) as pool:
        return [await read_small(await pool.send(Destination(URL, each, ()), Request([])), 999) for each in proxies]


async def test_a_connection_is_kept_for_its_own_proxy_alone(lab, authority):
    async with connect_proxy(lab) as (one, first), connect_proxy(lab) as (other, second):
        await pages_through(authority, one, other, one, other)
    assert (len(first), len(second), [request.connection for request in lab.origin.requests]) == (1, 1, [1, 2, 1, 2])


async def test_bytes_before_the_handshake_are_never_taken_for_the_servers(lab, authority):
    lab.ports[443] = lab.ports[8443]
    async with connect_proxy(lab, early=b"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nforged") as (proxy, _):
        with pytest.raises(ConnectError, match="does not speak TLS"):
            await pages_through(authority, proxy)
    assert not lab.origin.requests


@pytest.mark.parametrize("loop", ["asyncio"] if sys.platform == "win32" else ["asyncio", "uvloop"])
def test_tls_inside_tls_succeeds_and_fails_cleanly(lab, authority, loop, caplog):
    async def run():
        async with connect_proxy(lab, tls=authority.context()) as (proxy, _):
            assert await pages_through(authority, proxy) == [PAGE.encode()]
            lab.ports[443] = lab.origin.listen(listener("127.0.0.1"), authority.context("example.org"))
            with pytest.raises(ConnectError, match="not trusted: Hostname mismatch"):
                await pages_through(authority, proxy)

    with asyncio.Runner(loop_factory=pytest.importorskip(loop).new_event_loop) as runner:
        runner.run(run())
    assert "TypeError" not in caplog.text


async def test_a_kept_connection_is_not_shared_while_it_is_being_checked(lab):
    class Slow(Checks):
        async def reused(self, stream):
            await asyncio.sleep(0.01)

    destination = Destination(parse_url("http://example.com/"), None, (LOOPBACK,), checks=Slow())

    async def get():
        return await read_small(await pool.send(destination, Request([])), 999)

    async with contextlib.aclosing(Pool(Dialler(lab, None))) as pool:
        assert [await get(), *await asyncio.gather(get(), get())] == [PAGE.encode()] * 3
    assert lab.origin.connections == 2


async def test_a_hung_handshake_holds_up_no_other_call(lab):
    with listener("127.0.0.1") as mute:
        working, lab.ports[443] = lab.ports[443], mute.getsockname()[1]
        async with lab.session() as session:
            hung = asyncio.create_task(session.page("example.com/first", Query()))
            while not lab.dialled:
                await asyncio.sleep(0.01)
            lab.ports[443] = working
            for path in ("second", "third"):
                assert (await session.page(f"example.com/{path}", Query())).status == 200
            assert (hung.done(), len(lab.dialled)) == (False, 2)
            hung.cancel()


async def test_a_request_is_sent_twice_at_most_when_a_kept_connection_is_dropped(lab):
    lab.origin.routes["/drop"] = Raw(b"")
    async with lab.session() as session:
        await session.page("http://example.com/", Query())
        with pytest.raises(BadResponse, match="no valid HTTP response"):
            await session.page("http://example.com/drop", Query())
    assert [(request.path, request.connection) for request in lab.origin.requests[1:]] == [("/drop", 1), ("/drop", 2)]
