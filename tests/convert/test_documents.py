"""Which reader takes a body, its limit, and where it runs."""

import asyncio
import random
from types import SimpleNamespace

import pytest

import outfetch
from outfetch.convert import registry
from outfetch.convert.detect_type import check_type, reader_for
from outfetch.convert.html import parsing as webpage
from outfetch.convert.limits import cut_note, limit_for, readable
from outfetch.convert.run import read_async
from outfetch.errors import FetchError, UsageError

NOISE = random.Random(0).randbytes(2000)


@pytest.mark.parametrize(
    ("content_type", "head", "reader"),
    [
        (None, b"words", registry.TEXT),
        ("TEXT/HTML; charset=utf-8", b"<p>%PDF-1.4 is a signature", registry.HTML),
        ("text/html", b"%PDF-1.7", registry.PDF),
        ("application/octet-stream", b"junk\n%PDF-1.7\n", registry.PDF),
        ("application/pdf", b"<!DOCTYPE html><p>Log in", registry.HTML),
        ("application/octet-stream", b"a,b\n", registry.TEXT),
        ("image/svg+xml", b"<svg/>", registry.TEXT),
        ("text/xml", b"<?xml version='1.0'?>\n<rss>", registry.FEED),
        (None, "<p>a".encode("utf-16"), registry.HTML),
        ("application/zip", b"PK\3\4" + bytes(26) + b"[Content_Types].xml", registry.OFFICE),
        ("text/html", b"PK\3\4" + bytes(26) + b"mimetypeapplication/epub+zip", registry.OFFICE),
        ("application/epub+zip", b"PK\3\4" + bytes(26) + b"cover.jpg", registry.OFFICE),
        ("application/vnd.ms-excel", b"a,b\n", registry.TEXT),
        ("text/plain", b'{\n "cells": [\n  {\n   "cell_type": "code"', registry.NOTEBOOK),
        ("application/json", b'{"cells": [1, 2]}', registry.TEXT),
        ("text/plain", b"\x89PNG\r\n\x1a\n", registry.IMAGE),
        ("text/plain", b"GIF89a is a signature", registry.TEXT),
        ("image/png", b"<html><p>Not found", registry.HTML),
        ("text/plain", b"\x1b[1mlog\x1b[0m\0\n" * 2, registry.TEXT),
    ],
)
def test_the_reader_for_a_body(content_type, head, reader):
    assert reader_for(content_type, head) is reader


@pytest.mark.parametrize("content_type", ["font/woff2", "Video/MP4; a=b", "application/x-xz"])
def test_binary_types_are_refused_before_the_body(content_type):
    with pytest.raises(FetchError, match="not text") as caught:
        check_type(content_type)
    assert caught.value.code == "WEB_UNSUPPORTED_CONTENT_TYPE"


@pytest.mark.parametrize(
    ("content_type", "body"),
    [(None, b"a" * 5000 + b"\0"), ("application/octet-stream", b"a\0"), ("text/html", NOISE), ("text/plain", NOISE)],
    ids=["late NUL", "vague type", "called HTML", "called text"],
)
def test_binary_bodies_are_refused(content_type, body):
    with pytest.raises(FetchError, match="binary data"):
        outfetch.read(body, content_type)


def test_a_plain_archive_is_refused_by_its_first_bytes():
    with pytest.raises(FetchError, match="not text"):
        reader_for("application/zip", b"PK\3\4" + bytes(26) + b"setup.exe")


@pytest.mark.parametrize(
    ("head", "media"),
    [
        (b"\x89PNG\r\n\x1a\n", "image/png"),
        (b"\xff\xd8\xff\xe0", "image/jpeg"),
        (b"GIF89a\1\0\1\0", "image/gif"),
        (b"RIFF\0\0\0\0WEBP", "image/webp"),
    ],
)
async def test_an_image_is_known_by_its_bytes_and_is_no_text(head, media):
    document = await read_async(head + NOISE, "image/bmp", None, format="links")
    assert (document.content_type, document.image, document.content) == (media, head + NOISE, "")
    with pytest.raises(FetchError, match=f"{media}, which is not text"):
        outfetch.read(head + NOISE)


def test_text_is_cut_at_its_limit_and_a_file_is_refused():
    sizes = SimpleNamespace(max_bytes=10, max_pdf_bytes=20)
    assert readable("text/plain", b"a" * 11, sizes) == (b"a" * 10, "text/plain", registry.TEXT, cut_note(10))
    limit = limit_for("text/plain", b"{", sizes, "https://example.com/a.ipynb")
    assert readable("text/plain", b"a" * 20, sizes, "a.ipynb") == (b"a" * 20, "text/plain", registry.NOTEBOOK, "")
    with pytest.raises(FetchError, match=r"notebook is larger than 20 bytes.*max_pdf_bytes"):
        limit.check(21)
    with pytest.raises(FetchError, match="image is larger than 3,750,000 bytes"):
        limit_for(None, b"\xff\xd8\xff", sizes).check(3_750_001)


def test_bad_arguments():
    with pytest.raises(UsageError, match="format"):
        outfetch.read(b"", format="pdf")
    with pytest.raises(UsageError, match="bytes"):
        outfetch.read("<p>a")


@pytest.mark.parametrize("content_type", ["text/plain", "application/json", "application/xml", "text/markdown"])
def test_text_passes_through(content_type):
    text = '<a  b="*">\n\n  {"镕": 1}\n'
    assert outfetch.read(text.encode(), content_type).content == text
    assert outfetch.read(f"\ufeff{text}\U000e0041".encode(), content_type).content == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown_headings(newline):
    lines = [
        "---",
        "title: Guide",
        "---",
        "# The *wall* #",
        "```",
        "# comment",
        "```",
        "",
        "Fees",
        "----",
        "## C# {#c}",
    ]
    text = "\n".join(lines)
    document = outfetch.read(newline.join(lines).encode(), "text/plain", "https://example.com/README.md")
    assert (document.title, document.content) == ("Guide", text)
    assert [(each.level, each.title, each.start) for each in document.headings] == [
        (1, "The wall", text.index("# The")),
        (2, "Fees", text.index("Fees")),
        (2, "C#", text.index("## C#")),
    ]
    assert document.anchors["the-wall"] == text.index("# The")


def test_markdown_as_text():
    source = b"# A\n\n**b** [c](https://example.com)\n```py\n*d*\n```"
    assert outfetch.read(source, "text/markdown", format="text").content == "A\n\nb c\n*d*"


@pytest.mark.parametrize("media", ["application/json", "application/ld+json", "text/markdown"])
@pytest.mark.parametrize(("parameter", "codec"), [("", "utf-8"), ("; charset=big5", "big5")])
def test_a_quoted_meta_charset_changes_nothing(media, parameter, codec):
    text = '["<meta charset=gbk>", "潮汐"]'
    assert outfetch.read(text.encode(codec), media + parameter).content == text


@pytest.mark.parametrize(
    ("content_type", "paragraphs", "yields"),
    [("text/html", 10, False), ("text/html", 2000, True), ("text/plain", 2000, False), ("text/plain", 60_000, True)],
)
async def test_only_what_is_cheap_by_its_size_stays_on_the_event_loop(content_type, paragraphs, yields):
    body = "".join(f"<h2 id=p{number}>字{number}</h2>" for number in range(paragraphs)).encode()
    ran = []
    asyncio.get_running_loop().call_soon(ran.append, True)
    document = await read_async(body, f"{content_type}; charset=utf-8", None)
    assert bool(ran) is yields
    assert document == outfetch.read(body, f"{content_type}; charset=utf-8")


def test_too_many_elements_are_cut_with_a_note(monkeypatch):
    monkeypatch.setattr(webpage, "MAX_TAGS", 100)
    document = outfetch.read(b"<p>a" * 1000)
    assert 90 <= document.content.count("a") <= 100
    assert document.notes == (webpage.TOO_MANY_TAGS,)


@pytest.mark.parametrize(("charset", "garbled"), [("utf-8", True), ("gbk", False)])
@pytest.mark.parametrize("media", ["text/html", "text/plain"])
def test_a_wrong_charset_gets_a_note(media, charset, garbled):
    document = outfetch.read("船闸管理员每天早晨记录水位。".encode("gbk"), f"{media}; charset={charset}")
    assert any("could not be decoded" in note for note in document.notes) == garbled
