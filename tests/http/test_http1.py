"""HTTP/1.1 heads that browsers forgive, and the connections that they spoil."""

import asyncio
import gzip
import itertools
import random

import h11
import pytest

from outfetch.excerpts.excerpt import Query
from outfetch.http.chunked import Chunks
from outfetch.http.http1 import repair_head
from outfetch.http.stream import Stream
from testnet.http import Raw


def chunked(*pieces):
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b""))


OK = b"HTTP/1.1 200 OK\r\n"
SIZED = b"Content-Length: 4\r\n\r\nlock"
CHUNKED = b"Transfer-Encoding: chunked\r\n"
CHUNKS = b"\r\n4\r\nlock\r\n0\r\n\r\n"
MALFORMED = {
    "a slash in a name": OK + b"cache-result/index.php: skipped\r\n" + SIZED,
    "a name that is not ASCII": OK + "Strict–Transport–Security: max-age=1\r\n".encode() + SIZED,
    "no colon": OK + b"no colon here\r\n" + SIZED,
    "no name": OK + b": value\r\n" + SIZED,
    "a NUL in a value": OK + b"X-Id: a\0b\r\n" + SIZED,
    "a space before the colon": OK + b"Content-Length : 4\r\n\r\nlock",
    "a folded line": OK + b"X-Policy: a;\r\n\tb\r\n" + SIZED,
    "an indented first line": OK + b" X-Id: 1\r\n" + SIZED,
    "chunked twice": OK + CHUNKED * 2 + CHUNKS,
    "chunked twice in one line": OK + b"Transfer-Encoding: chunked, Chunked\r\n" + CHUNKS,
    "chunked beside a length": OK + b"Content-Length: 2\r\n" + CHUNKED + CHUNKS,
    "the coding identity": OK + b"Transfer-Encoding: identity\r\n" + SIZED,
    "the same length twice": OK + b"Content-Length: 4\r\n" + SIZED,
    "a length that is no number": OK + b"Content-Length: four\r\n" + SIZED,
    "chunks with bare line feeds": OK + CHUNKED + b"\r\n2\nlo\n2\r\nck\n0\n\n",
    "a flood of trailers": OK + CHUNKED + CHUNKS.removesuffix(b"\r\n") + b"a: b\r\n" * 200,
    "gzip as a transfer coding": OK + b"Transfer-Encoding: gzip, chunked\r\n\r\n" + chunked(gzip.compress(b"lock")),
    "a malformed interim response": b"HTTP/1.1 103 Early\r\nno colon\r\n\r\n" + OK + SIZED,
}
HARMLESS = {
    "bare line feeds": (OK + SIZED).replace(b"\r", b""),
    "no reason": b"HTTP/1.1 200\r\n" + SIZED,
    "a loose status line": b"http/2  200 OK \r\n" + SIZED,
    "a status with a fraction": b"HTTP/1.1 200.1 OK\r\n" + SIZED,
    "a reason that touches the status": b"HTTP/1.1 200OK\r\n" + SIZED,
    "an empty location": b"HTTP/1.1 302 Found\r\nLocation:\r\n" + SIZED,
    "a padded chunk size": OK + CHUNKED + b"\r\n00000000000000000004 ;a=b\r\nlock\r\n0 \r\n\r\n",
    "a malformed trailer": OK + CHUNKED + b"\r\n4\r\nlock\r\n0\r\nno colon\r\n\r\n",
    "no line after the last chunk": OK + CHUNKED + CHUNKS.removesuffix(b"\r\n"),
    **{
        f"the encoding {name}": OK + b"Content-Encoding: %s\r\n" % name.encode() + SIZED
        for name in ("aws-chunked", "ISO-8859-1", "gb2312", "8bit", "text/html")
    },
    "a blank line first": b"\r\n" + OK + SIZED,
    "no headers": b"HTTP/1.0 200 OK\r\n\r\nlock",
}


def left_open(data, step=4096):
    async def body():
        for start in range(0, len(data), step):
            yield data[start : start + step]
        await asyncio.sleep(60)

    return Raw(body)


@pytest.mark.parametrize("name", MALFORMED)
async def test_a_malformed_head_is_read_and_its_connection_is_not_used_again(lab, name):
    lab.origin.routes["/odd"] = left_open(MALFORMED[name])
    async with lab.session(timeout=10) as session:
        page = await session.page("http://example.com/odd", Query())
        assert (page.content, page.truncated, page.notes) == ("lock", False, [])
        await session.page("http://example.com/", Query())
    assert [request.connection for request in lab.origin.requests] == [1, 2]


@pytest.mark.parametrize("name", HARMLESS)
async def test_loose_syntax_is_read(lab, name):
    lab.origin.default = Raw(HARMLESS[name])
    page = await lab.fetch("http://example.com/")
    assert (page.content, page.truncated) == ("lock", False)


@pytest.mark.parametrize("rest", [b"", b"\r\n", b"ed\r\n0\r\n\r\n", b"\r\n-2\r\ned", b"\r\n" + b"0" * 40_000])
async def test_chunks_that_break_off_are_a_page_that_says_so(lab, rest):
    lab.origin.default = Raw(OK + CHUNKED + b"\r\n4\r\nlock" + rest)
    page = await lab.fetch("http://example.com/")
    assert (page.content, page.truncated) == ("lock", True)


async def test_chunks_join_however_they_arrive_and_keep_their_connection():
    chance = random.Random(2)
    for _ in range(300):
        pieces = [bytes(chance.choices(b"0a\r\n", k=chance.randint(1, 40))) for _ in range(chance.randrange(6))]
        wire, stream, read = chunked(*pieces) + b"HTTP", Stream(), b""
        cuts = sorted({0, len(wire), *chance.choices(range(len(wire)), k=8)})

        async def arrive(wire=wire, stream=stream, cuts=cuts):
            for start, end in itertools.pairwise(cuts):
                stream.data_received(wire[start:end])
                await asyncio.sleep(0)

        arriving, chunks = asyncio.create_task(arrive()), Chunks(stream)
        while piece := await chunks.read():
            read += piece
        await arriving
        assert (read, chunks.sound, stream.take()) == (b"".join(pieces), True, b"HTTP")


async def test_a_head_may_come_a_byte_at_a_time(lab):
    lab.origin.default = left_open(b"\r\n" + MALFORMED["no colon"], step=1)
    assert (await lab.fetch("http://example.com/")).content == "lock"


def test_a_sound_head_is_unchanged():
    head = OK + b"Content-Type: text/html\r\nX-Empty:\r\nSet-Cookie: \xe8\x88\xb9=1\r\nContent-Length: 4\r\n\r\n"
    assert repair_head(head) == (head, True)


def test_h11_accepts_every_repaired_head_and_finds_at_most_one_framing():
    pieces = [b"Content-Length", b"Transfer-Encoding", b"chunked", b"X", b":", b": ", b"4", b"-1", b",", b" ", b"\t"]
    pieces += [b"\r\nX", b"\nContent-Length:", b"\r\nTransfer-Encoding:", b"\r\n X", b"\rX", b"\0", b"\x0b", b"\xff"]
    chance, accepted = random.Random(1), 0
    for _ in range(3000):
        try:
            head, _ = repair_head(OK + b"X" + b"".join(chance.choices(pieces, k=chance.randrange(14))) + b"\r\n\r\n")
        except ValueError:
            continue
        http = h11.Connection(h11.CLIENT)
        http.send(h11.Request(method="GET", target="/", headers=[("Host", "example.com")]))
        http.receive_data(head)
        names = [name for name, _ in http.next_event().headers]
        assert names.count(b"content-length") + names.count(b"transfer-encoding") <= 1
        assert http.trailing_data[0] == b""
        accepted += 1
    assert accepted > 2500
