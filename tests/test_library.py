"""The public names."""

import asyncio
import pickle
import re

import httpx2
import pytest

import outfetch
from testnet import ROOT
from testnet.http import Raw, Reply, redirect


def test_the_exported_names_are_the_documented_ones():
    opening = (ROOT / "docs/library.md").read_text(encoding="utf-8").partition("in `outfetch`")[0]
    assert [getattr(outfetch, name).__name__ for name in outfetch.__all__] == sorted(re.findall(r"`(\w+)`", opening))


def test_read_gives_a_document_with_headings():
    document = outfetch.read(b"<p>Harbour<h2>Tides</h2><p>Noon", "text/html", format="full")
    assert isinstance(document, outfetch.Document)
    assert document.headings == (outfetch.Heading(2, "Tides", document.content.index("## Tides")),)


def test_fetch_blocks(server):
    page = outfetch.fetch(server.url(), user_agent="tester/1")
    assert (page.status, page.title, page.route, page.assurance) == (200, "Example", "direct", "allowed")
    assert server.requests[0].headers["user-agent"] == "tester/1"


async def test_fetch_works_inside_a_running_loop(server):
    assert outfetch.fetch(server.url()).status == 200


def test_a_fetcher_outlives_its_event_loop(server):
    fetcher = outfetch.Fetcher(timeout=5)
    assert [asyncio.run(fetcher.fetch(server.url(f"/{number}"))).status for number in range(2)] == [200, 200]


def test_errors_survive_pickling():
    with pytest.raises(outfetch.FetchError) as caught:
        outfetch.fetch("http://127.0.0.1:9/")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, copy.message) == ("WEB_BLOCKED_URL", str(caught.value))
    assert copy.code == outfetch.Code.BLOCKED_URL


async def test_an_error_page_is_asked_for_again(server, as_if_public):
    server.default = Reply("busy " * 10, 500)
    async with outfetch.Fetcher() as fetcher:
        first = await fetcher.fetch(server.url(), max_chars=20)
        server.default = Reply("ready")
        assert "busy" in (await fetcher.fetch(server.url(), start=first.next_start)).content
        assert [(await fetcher.fetch(server.url())).status for _ in range(2)] == [200, 200]
    assert len(server.requests) == 2


class TestGuardedTransport:
    async def test_carries_any_request_to_the_judged_host(self, server):
        server.default = lambda request: Reply(request.body[::-1], 201)
        async with httpx2.AsyncClient(transport=outfetch.GuardedTransport()) as client:
            response = await client.post(server.url(), content=b"abc", headers={"Host": "router.lan"})
        assert (response.status_code, response.content, response.http_version) == (201, b"cba", "HTTP/1.1")
        assert server.requests[0].host == f"127.0.0.1:{server.port}"

    async def test_judges_the_clients_redirects(self, server):
        server.default = redirect("http://127.0.0.1:9/")
        async with httpx2.AsyncClient(transport=outfetch.GuardedTransport(), follow_redirects=True) as client:
            with pytest.raises(outfetch.FetchError) as caught:
                await client.get(server.url())
        assert caught.value.code == "WEB_BLOCKED_URL"
        assert isinstance(caught.value, httpx2.TransportError)

    async def test_keeps_the_clients_timeout(self, server):
        server.default = lambda _: asyncio.sleep(30)
        async with httpx2.AsyncClient(transport=outfetch.GuardedTransport(), timeout=0.2) as client:
            with pytest.raises(httpx2.TimeoutException):
                await client.get(server.url())

    @pytest.mark.parametrize("method", ["GET", "POST"])
    async def test_never_sends_a_request_twice(self, server, method):
        server.routes |= {"/busy": Reply(status=503), "/drop": Raw(b"")}
        async with httpx2.AsyncClient(transport=outfetch.GuardedTransport()) as client:
            assert (await client.request(method, server.url("/busy"))).status_code == 503
            with pytest.raises(httpx2.TransportError):
                await client.request(method, server.url("/drop"))
        assert [(request.path, request.connection) for request in server.requests] == [("/busy", 1), ("/drop", 1)]

    def test_follows_a_redirect_to_a_long_signed_url(self, server):
        server.routes["/"] = redirect("/file?signature=" + "a" * 2500)
        with httpx2.Client(transport=outfetch.GuardedTransport(), follow_redirects=True) as client:
            assert (client.get(server.url()).status_code, len(server.requests)) == (200, 2)

    def test_judges_a_url_before_its_upgrade_as_fetch_does(self):
        settings = {"upgrade_https": True, "allow_hosts": "127.0.0.1", "block_hosts": "127.0.0.1:80"}
        with httpx2.Client(transport=outfetch.GuardedTransport(**settings)) as client:
            for get in (client.get, lambda url: outfetch.fetch(url, **settings)):
                with pytest.raises(outfetch.FetchError, match="block_hosts"):
                    get("http://127.0.0.1/")

    def test_a_body_that_ends_early_is_an_error_and_a_bad_header_is_not_quoted(self, server):
        server.default = Raw(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort")
        with httpx2.Client(transport=outfetch.GuardedTransport()) as client:
            with pytest.raises(httpx2.TransportError, match="incomplete"):
                client.get(server.url())
            with pytest.raises(httpx2.TransportError, match="not valid HTTP") as caught:
                client.get(server.url(), headers={"Authorization": "hunter2\n"})
        assert "hunter2" not in str(caught.value)

    def test_guards_a_blocking_client(self, server):
        with httpx2.Client(transport=outfetch.GuardedTransport()) as client:
            assert "Public page" in client.put(server.url(), content=iter([b"a", b"b"])).text
            with pytest.raises(outfetch.FetchError, match="loopback"):
                client.get("http://127.0.0.1:9/")
        assert server.requests[0].body == b"ab"

    def test_behind_a_forwarder(self, net):
        with net.mihomo(), httpx2.Client(transport=outfetch.GuardedTransport()) as client:
            assert client.get("https://example.com/").http_version == "HTTP/2"
            with pytest.raises(outfetch.FetchError, match="real DNS record"):
                client.get("http://lan.example.com/")
        assert net.canary.connections == 0
