"""Kept connections that carry nothing any more, as after a sleep or a change of network."""

import asyncio
import contextlib
import time

import httpx2
import pytest

import outfetch
from outfetch.http import pool
from outfetch.http.dial import Checks, Destination, Dialler
from outfetch.urls.url import parse_url
from testnet.http import Reply, Server, listener
from testnet.scripted import LOOPBACK

KINDS = ("http", "https", "h2")


class Path:
    """Relays to a server, also as a CONNECT proxy. `forget` makes the open connections carry nothing, and no error."""

    def __init__(self, origin, port):
        self.origin, self._port = origin, port
        self.opened = self._forgotten = self.swallowed = 0

    def forget(self):
        self._forgotten = self.opened

    async def serve(self, reader, writer):
        self.opened = number = self.opened + 1

        async def pipe(source, sink):
            with contextlib.closing(sink), contextlib.suppress(OSError, asyncio.CancelledError):
                while data := await source.read(65536):
                    if number <= self._forgotten:
                        self.swallowed += data.count(b" HTTP/1.1\r\n")
                    elif data.startswith(b"CONNECT "):
                        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    else:
                        sink.write(data)

        from_origin, to_origin = await asyncio.open_connection("127.0.0.1", self._port)
        await asyncio.gather(pipe(reader, to_origin), pipe(from_origin, writer), return_exceptions=True)


@contextlib.asynccontextmanager
async def path_to(kind, authority):
    with contextlib.closing(Server()) as origin:
        tls = None if kind == "http" else authority.context("example.com", "127.0.0.1", http2=kind == "h2")
        path = Path(origin, origin.listen(listener("127.0.0.1"), tls))
        with contextlib.closing(await asyncio.start_server(path.serve, "127.0.0.1")) as path.relay:
            path.port = path.relay.sockets[0].getsockname()[1]
            path.url = f"{'http' if kind == 'http' else 'https'}://127.0.0.1:{path.port}/"
            yield path


@pytest.fixture
def settings(authority):
    return {"allow_hosts": ["127.0.0.1"], "ca_file": str(authority.file), "timeout": 10}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(pool, "_QUIET_SECONDS", 0.4)


def after(seconds):
    async def reply(_):
        await asyncio.sleep(seconds)
        return Reply("Here at last.", content_type="text/plain")

    return reply


@pytest.mark.parametrize("kind", KINDS)
async def test_one_wait_uncovers_every_silent_connection(kind, authority, settings):
    async with (
        path_to(kind, authority) as path,
        path_to("http", authority) as other,
        outfetch.Fetcher(**settings) as fetcher,
    ):
        await asyncio.gather(*(fetcher.fetch(f"{each.url}{n}") for each in (path, other) for n in range(4)))
        path.forget()
        other.forget()
        for number in range(4):
            for each in (path, other):
                assert (await fetcher.fetch(f"{each.url}again/{number}")).status == 200
        assert (path.swallowed, other.swallowed) == (kind == "http", 0)


@pytest.mark.parametrize("kind", KINDS)
async def test_a_silent_tunnel_is_replaced(kind, authority, settings, impatient):
    async with path_to(kind, authority) as proxy:
        settings |= {"proxy": f"http://127.0.0.1:{proxy.port}", "verify": "off"}
        url = f"{'http' if kind == 'http' else 'https'}://example.com/"
        async with outfetch.Fetcher(**settings) as fetcher:
            await fetcher.fetch(url)
            proxy.forget()
            page = await fetcher.fetch(url + "again")
        assert (page.status, page.route, proxy.opened) == (200, "proxy", 2)


@pytest.mark.parametrize(("kind", "requests"), [("http", 4), ("h2", 3)])
async def test_a_slow_server_is_read_and_is_asked_twice_at_most_once(kind, requests, authority, settings, impatient):
    async with path_to(kind, authority) as path, outfetch.Fetcher(**settings) as fetcher:
        path.origin.routes["/slow"] = after(1.3)
        await fetcher.fetch(path.url)
        for _ in range(2):
            assert (await fetcher.fetch(path.url + "slow")).content == "Here at last."
        assert len(path.origin.requests) == requests


async def test_a_slow_server_that_takes_no_new_connection_is_read(authority, settings, impatient):
    async with path_to("http", authority) as path, outfetch.Fetcher(**settings) as fetcher:
        path.origin.routes["/slow"] = after(1.3)
        await fetcher.fetch(path.url)
        path.relay.close()
        assert (await fetcher.fetch(path.url + "slow")).content == "Here at last."


@pytest.mark.parametrize("kind", KINDS)
async def test_a_post_avoids_a_quiet_connection_and_is_never_repeated(kind, authority, settings, impatient):
    transport = outfetch.GuardedTransport(**settings)
    async with path_to(kind, authority) as path, httpx2.AsyncClient(transport=transport) as client:
        path.origin.routes["/slow"] = after(1.3)
        await client.get(path.url)
        path.forget()
        await asyncio.sleep(0.5)
        await client.post(path.url + "quick", content=b"once")
        await client.post(path.url + "slow", content=b"once")
        assert [(each.method, each.path) for each in path.origin.requests[1:]] == [
            ("POST", "/quick"),
            ("POST", "/slow"),
        ]
        assert not path.swallowed


async def test_the_transports_get_leaves_a_silent_connection(authority, settings, impatient):
    transport = outfetch.GuardedTransport(**settings)
    async with path_to("http", authority) as path, httpx2.AsyncClient(transport=transport) as client:
        await client.get(path.url)
        path.forget()
        assert (await client.get(path.url)).status_code == 200


async def test_no_connection_outlasts_a_sleep(authority, settings, monkeypatch):
    async with path_to("http", authority) as path, outfetch.Fetcher(**settings) as fetcher:
        await fetcher.fetch(path.url)
        path.forget()
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
        await fetcher.fetch(path.url + "again")
        assert not path.swallowed


async def test_the_new_connection_passes_the_checks(lab, authority, impatient):
    class Forbidding(Checks):
        async def connected(self, stream, peer):
            raise outfetch.FetchError(outfetch.Code.BLOCKED_URL, "No.")

    async with path_to("http", authority) as path, contextlib.aclosing(pool.Pool(Dialler(lab, None))) as connections:
        lab.ports[80] = path.port
        destination = Destination(parse_url("http://example.com/"), None, (LOOPBACK,))
        async with contextlib.aclosing(await connections.send(destination, pool.Request([]))) as response:
            while await response.read():
                pass
        path.forget()
        with pytest.raises(outfetch.FetchError, match="No"):
            await connections.send(destination._replace(checks=Forbidding()), pool.Request([]))
        assert (path.swallowed, len(path.origin.requests)) == (1, 1)
