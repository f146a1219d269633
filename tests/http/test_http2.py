"""HTTP/2 against real nginx, and against a server that sends whichever frames a test chooses."""

import asyncio
import contextlib

import h2.config
import h2.connection
import h2.events
import pytest
from h2.errors import ErrorCodes

from outfetch.excerpts.excerpt import Query
from outfetch.http.decompress import read_small
from outfetch.http.dial import Destination, Dialler
from outfetch.http.pool import Pool, Request
from outfetch.urls.url import parse_url
from testnet.http import Reply
from testnet.nginx import nginx
from testnet.scripted import LOOPBACK

TEXT = "north south " * 30_000
HEAD = [(":status", "200"), ("content-type", "text/plain")]


def goaway(last_stream_id, error_code=0):
    return b"\0\0\x08\x07\0\0\0\0\0" + last_stream_id.to_bytes(4) + error_code.to_bytes(4)


def whole(http, stream):
    http.send_headers(stream, HEAD)
    http.send_data(stream, b"whole", end_stream=True)
    return http.data_to_send()


@contextlib.asynccontextmanager
async def scripted(lab, authority, *scripts):
    """The n-th request is answered with the bytes of `scripts[n](h2 connection, stream id)`."""
    remaining = list(scripts)

    async def serve(reader, writer):
        http = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        http.initiate_connection()
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if writer.get_extra_info("ssl_object").selected_alpn_protocol() != "h2":
                await reader.readuntil(b"\r\n\r\n")
                writer.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nthe old way")
                return
            while data := await reader.read(65536):
                events = http.receive_data(data)
                writer.write(http.data_to_send())
                for event in events:
                    if isinstance(event, h2.events.RequestReceived):
                        writer.write(remaining.pop(0)(http, event.stream_id) or http.data_to_send())

    server = await asyncio.start_server(serve, "127.0.0.1", ssl=authority.context("example.com", http2=True))
    lab.ports[443] = server.sockets[0].getsockname()[1]
    with contextlib.closing(server):
        yield
    assert not remaining


@contextlib.asynccontextmanager
async def sender(lab, authority):
    pool = Pool(Dialler(lab, str(authority.file)))
    async with contextlib.aclosing(pool):
        yield lambda path, request: pool.send(Destination(parse_url(f"example.com{path}"), None, (LOOPBACK,)), request)


class TestNginx:
    @pytest.mark.parametrize(
        "limit", ["keepalive_timeout 0;", "keepalive_requests 7;", "http2_max_concurrent_streams 2;"]
    )
    async def test_a_burst_is_served_whole_whatever_the_limit(self, lab, authority, tmp_path, limit):
        (tmp_path / "page").write_text(TEXT)
        with nginx(tmp_path, authority, limit) as (_, lab.ports[443]):
            async with lab.session() as session:
                pages = await asyncio.gather(*(session.page(f"example.com/page?{n}", Query()) for n in range(12)))
                pages.append(await session.page("example.com/page", Query()))
        assert {(page.content, page.truncated) for page in pages} == {(TEXT, False)}

    async def test_a_post_is_answered_after_goaway_as_doh_needs(self, lab, authority, tmp_path):
        with nginx(tmp_path, authority, "keepalive_timeout 0; return 200 answer;") as (_, lab.ports[443]):
            async with sender(lab, authority) as send:
                request = Request([(b"Content-Length", b"5")], b"POST", b"query", repeatable=False)
                for response in await asyncio.gather(send("/", request), send("/", request)):
                    assert (response.version, await read_small(response, 99)) == (b"HTTP/2", b"answer")


async def test_a_body_goes_on_after_goaway(lab, authority):
    def reloaded(http, stream):
        http.send_headers(stream, HEAD)
        http.send_data(stream, b"before ")
        start = http.data_to_send()
        http.send_data(stream, b"after", end_stream=True)
        return start + goaway(2**31 - 1) + goaway(stream) + http.data_to_send()

    async with scripted(lab, authority, reloaded, whole), lab.session() as session:
        page = await session.page("example.com", Query())
        assert (page.content, page.truncated) == ("before after", False)
        await session.page("example.com", Query())
    assert len(lab.dialled) == 2


@pytest.mark.parametrize(
    "refuse", [lambda *_: goaway(0), lambda http, stream: http.reset_stream(stream, ErrorCodes.REFUSED_STREAM)]
)
async def test_a_request_that_was_not_processed_goes_to_a_new_connection(lab, authority, refuse):
    async with scripted(lab, authority, refuse, whole), sender(lab, authority) as send:
        assert await read_small(await send("/", Request([], repeatable=False)), 99) == b"whole"
    assert len(lab.dialled) == 2


@pytest.mark.parametrize(
    "refuse",
    [
        lambda _, stream: goaway(stream, ErrorCodes.HTTP_1_1_REQUIRED),
        lambda http, stream: http.reset_stream(stream, ErrorCodes.HTTP_1_1_REQUIRED),
    ],
)
async def test_a_server_that_requires_http1_gets_it_from_then_on(lab, authority, refuse):
    async with scripted(lab, authority, refuse), lab.session() as session:
        assert [(await session.page("example.com", Query())).content for _ in range(2)] == ["the old way"] * 2
    assert len(lab.dialled) == 3


async def test_a_reset_before_the_response_is_retried_and_one_in_the_body_is_noted(lab, authority):
    def reset(http, stream):
        http.reset_stream(stream, ErrorCodes.INTERNAL_ERROR)

    def half(http, stream):
        http.send_headers(stream, HEAD)
        http.send_data(stream, b"half")
        reset(http, stream)

    async with scripted(lab, authority, reset, half):
        page = await lab.fetch("example.com")
    assert (page.content, page.truncated) == ("half", True)


@pytest.mark.parametrize(
    "script",
    [
        lambda http, stream: http.send_headers(stream, [(":status", "obey me")], end_stream=True),
        lambda *_: b"\0\0\x01\0\0\0\0\0\0x",  # DATA on stream 0.
    ],
)
async def test_a_broken_server_fails_clearly(lab, authority, script):
    async with scripted(lab, authority, script):
        message = await lab.failure("example.com", "WEB_PROVIDER_ERROR")
    assert "rules of HTTP/2" in message
    assert "obey" not in message


async def test_a_flood_of_frames_leaves_the_event_loop_its_turns(lab, authority):
    unknown_frame, turns = b"\0\0\0\xee\0\0\0\0\0", 0
    async with scripted(lab, authority, lambda http, stream: unknown_frame * 20_000 + whole(http, stream)):
        fetch = asyncio.create_task(lab.fetch("example.com"))
        while not lab.dialled:
            await asyncio.sleep(0.001)
        while not fetch.done():
            turns += 1
            await asyncio.sleep(0)
    assert (fetch.result().content, turns >= 100) == ("whole", True)


async def test_bodies_larger_than_the_windows_pass_both_ways(lab, authority):
    lab.origin.default = lambda request: Reply(request.body * 70)
    body = bytes(range(256)) * 1000
    async with sender(lab, authority) as send:
        response = await send("/", Request([(b"Content-Length", b"%d" % len(body))], b"PUT", body))
        assert await read_small(response, 20_000_000) == body * 70


async def test_a_silent_response_holds_up_none_beside_it(lab):
    lab.origin.routes["/silent"] = lambda _: asyncio.sleep(60)
    async with lab.session(timeout=20) as session:
        await session.page("example.com", Query())
        silent = [asyncio.create_task(session.page(f"example.com/silent?{n}", Query())) for n in range(3)]
        for number in range(3):
            assert (await session.page(f"example.com/{number}", Query())).status == 200
        assert (lab.origin.connections, any(task.done() for task in silent)) == (1, False)
        for task in silent:
            task.cancel()
