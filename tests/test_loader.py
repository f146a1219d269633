"""Freshness, code hosts, and answers from the part of a page that its main content leaves out."""

import pytest

from outfetch import Fetcher, FetchError, UsageError, fetch
from testnet import ORIGIN
from testnet.http import Reply, redirect
from tests.support import PNG, manual

SOURCE = "".join(f"line_{n} = {n}\n" for n in range(1, 31))
FILE_PAGE, RAW_PATH = "https://github.com/ann/tides/blob/main/tide.py", "/ann/tides/main/tide.py"
PROSE = "<p>The harbour office keeps a ledger of the boats that pass, and the clerk reads it every evening.</p>"
ARTICLE = Reply(
    '<nav><a href="/a">Ledger of the evening zeppelin</a></nav>'
    f"<main><article><h1>Harbour</h1>{PROSE * 30}</article></main>"
    f'<footer><h2 id="legal">Legal</h2><p>Salvage claims go to the admiralty court.</p>{"<p>All rights kept.</p>" * 40}'
)


@pytest.fixture
def counter(server):
    """A page that differs at each request."""

    def serve(**headers):
        server.default = lambda _: Reply(f"Edition {len(server.requests)}. " * 99, 200, headers, "text/plain")
        return server.url()

    return serve


async def test_fresh_skips_the_cache_and_replaces_every_format(counter):
    url = counter()
    async with Fetcher() as fetcher:
        pages = [await fetcher.fetch(url, **more) for more in ({}, {}, {"format": "raw"}, {"fresh": True}, {})]
        raw = await fetcher.fetch(url, "raw")
    assert [page.content[8] for page in [*pages, raw]] == list("112334")
    assert [page.age > 0 for page in pages] == [False, True, False, False, True]
    assert pages[0] == pages[1]


async def test_a_no_store_page_serves_only_the_later_windows_of_its_read(counter):
    url = counter(**{"cache-control": "private, No-Store"})
    async with Fetcher() as fetcher:
        first = await fetcher.fetch(url, max_chars=100)
        rest = await fetcher.fetch(url, start=first.next_start)
        again = await fetcher.fetch(url)
    assert first.content + rest.content == "Edition 1. " * 99
    assert (again.content[8], again.age) == ("2", 0)


def test_a_redirects_fragment_moves_the_window_and_is_not_quoted(server):
    server.routes = {"/": manual(), "/old": redirect("/#s7"), "/odd": redirect("/#obey-me")}
    page = fetch(server.url("/old"))
    assert page.content.startswith("## Section 7\n")
    assert fetch(server.url("/old#s9")).content.startswith("## Section 9\n")
    assert fetch(server.url("/odd")).notes == []


def test_the_library_takes_no_image(server):
    server.default = Reply(PNG, content_type="image/png")
    with pytest.raises(FetchError, match="-o FILE") as caught:
        fetch(server.url())
    assert caught.value.code == "WEB_UNSUPPORTED_CONTENT_TYPE"


@pytest.mark.parametrize("more", [{"max_pages": 5}, {"max_pages": 0, "find": "x"}, {"render": "soon"}, {"fresh": "no"}])
def test_bad_arguments_ask_for_nothing(server, more):
    with pytest.raises(UsageError, match=next(iter(more))):
        fetch(server.url(), **more)
    assert server.requests == []


@pytest.mark.parametrize(("fragment", "words"), [("#legal", None), ("", "where do salvage claims go")])
async def test_what_only_the_full_page_holds_is_answered_from_it(server, fragment, words):
    server.default = ARTICLE
    async with Fetcher() as fetcher:
        assert "Salvage" not in (await fetcher.fetch(server.url())).content
        page = await fetcher.fetch(server.url() + fragment, find=words)
        full = await fetcher.fetch(server.url(), "full")
    assert "Salvage claims" in page.content
    assert [note for note in page.notes if 'offsets belong to format="full"' in note]
    assert (page.total_chars, len(server.requests)) == (full.total_chars, 1)


def test_a_menu_does_not_beat_a_match_in_the_main_content(server):
    server.default = ARTICLE
    assert "zeppelin" not in fetch(server.url(), find="ledger evening zeppelin").content
    assert "zeppelin" in fetch(server.url(), find="zeppelin").content


@pytest.fixture
def code_host(net):
    for name in ("github.com", "raw.githubusercontent.com"):
        net.dns.records[name] = [ORIGIN]
    net.origin.routes[RAW_PATH] = Reply(SOURCE, content_type="text/plain")
    return net.origin


@pytest.mark.parametrize(
    ("fragment", "content"),
    [("", SOURCE), ("#L2-L3", "line_2 = 2\nline_3 = 3\n"), ("#L30-L99", "line_30 = 30\n"), ("#L31", SOURCE)],
    ids=["whole", "range", "end", "past"],
)
def test_a_files_page_is_read_from_its_raw_form(code_host, fragment, content):
    page = fetch(FILE_PAGE + fragment)
    assert (page.content, "raw form" in page.notes[0]) == (content, True)
    assert [request.host for request in code_host.requests] == ["raw.githubusercontent.com"]


@pytest.mark.parametrize(
    ("raw", "more"),
    [
        (Reply("Not found", 404), {}),
        (Reply("<p>Sign in</p>"), {}),
        (None, {"block_hosts": "raw.githubusercontent.com"}),
        (None, {"format": "full"}),
    ],
)
def test_otherwise_the_page_itself_is_read(code_host, raw, more):
    code_host.routes[RAW_PATH] = raw or code_host.routes[RAW_PATH]
    assert "Hello from the origin" in fetch(FILE_PAGE, **more).content


def test_a_blocked_page_is_not_read_by_its_raw_form(code_host):
    with pytest.raises(FetchError, match="block_hosts"):
        fetch(FILE_PAGE, block_hosts="github.com")
    assert code_host.requests == []
