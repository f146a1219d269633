"""The format `image`, where it needs no browser."""

import base64
import json

import pytest

import outfetch
from testnet.http import Reply, redirect
from tests.convert.formats.pdfs import make_pdf
from tests.convert.pngs import commonest_colour
from tests.mcp.test_server import connected

RED, BLUE = "ff0000", "0000ff"
PDF = make_pdf([b"1 0 0 rg 0 0 999 999 re f", b"0 0 1 rg 0 0 999 999 re f"])


@pytest.fixture(autouse=True)
def site(server):
    server.routes |= {
        "/a.pdf": Reply(PDF, content_type="application/pdf"),
        "/moved": redirect("/a.pdf#page=2"),
        "/page": Reply("<h1>Gates</h1>"),
        "/text": Reply("Gates", content_type="text/plain"),
        "/gone.pdf": Reply("No such file", 404, content_type="text/plain"),
    }


async def test_the_pages_of_a_pdf_come_from_one_download(server, as_if_public):
    async with outfetch.Fetcher(allow_hosts="127.0.0.1") as fetcher:
        first, second = [await fetcher.fetch(server.url(f"/a.pdf{end}"), "image") for end in ("", "#zoom=5&page=2")]
        assert len(server.requests) == 1
        moved = await fetcher.fetch(server.url("/moved"), "image")
    assert [commonest_colour(page.image) for page in (first, second, moved)] == [RED, BLUE, BLUE]
    assert (first.content_type, first.content) == ("image/png", "")
    assert (first.notes, second.notes) == (
        ["This is page 1 of 2. For the next, end the URL with #page=2."],
        ["This is page 2 of 2."],
    )


@pytest.mark.parametrize(
    ("path", "arguments", "words"),
    [
        ("/a.pdf#page=3", {}, "from #page=1 to #page=2"),
        ("/a.pdf#page=0", {}, "from #page=1 to #page=2"),
        ("/a.pdf#fees", {}, "by its number"),
        ("/a.pdf", {"start": 5}, "Leave out start"),
        ("/a.pdf", {"find": "fees"}, "takes no find"),
        ("/text", {}, "Leave format out"),
        ("/page", {}, "render=True"),
    ],
)
def test_each_refusal_leads_somewhere(server, path, arguments, words):
    with pytest.raises((outfetch.FetchError, outfetch.UsageError), match=words):
        outfetch.fetch(server.url(path), "image", allow_hosts="127.0.0.1", **arguments)


def test_an_error_that_is_no_page_stays_text(server):
    page = outfetch.fetch(server.url("/gone.pdf"), "image", allow_hosts="127.0.0.1")
    assert (page.status, page.content, page.image) == (404, "No such file", None)


async def test_mcp(server):
    async with connected("stdio") as client:
        reply = await client.call_tool("web_fetch", {"url": server.url("/a.pdf#page=2"), "format": "image"})
    words, image = reply.content
    assert (image.mime_type, commonest_colour(base64.b64decode(image.data))) == ("image/png", BLUE)
    assert "page 2 of 2" in words.text


def test_the_command_saves_it_and_prints_none(cli, server, tmp_path):
    file = tmp_path / "a.png"
    printed = cli(server.url("/a.pdf"), "--format", "image")
    assert (printed.returncode, "-o page.png" in printed.stderr, server.requests) == (2, True, [])
    record = json.loads(cli(server.url("/a.pdf#page=2"), "--format", "image", "-o", file, "--json").stdout)
    assert (record["content_type"], record["size"]) == ("image/png", file.stat().st_size)
    assert cli(server.url("/gone.pdf"), "--format", "image", "-o", file).returncode == 1
    assert commonest_colour(file.read_bytes()) == BLUE


def test_a_pdf_on_disk(cli, tmp_path):
    (tmp_path / "a#1.pdf").write_bytes(PDF)
    cli("read", tmp_path / "a#1.pdf#page=2", "--format", "image", "-o", tmp_path / "a.png")
    assert commonest_colour((tmp_path / "a.png").read_bytes()) == BLUE
    assert commonest_colour(outfetch.read(PDF, format="image").image) == RED
