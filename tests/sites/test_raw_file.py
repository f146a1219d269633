import pytest

from outfetch import Fetcher, FetchError
from outfetch.excerpts.excerpt import Query
from testnet.http import Reply

SOURCE = "".join(f"line_{n} = {n}\n" for n in range(1, 31))
FILE = Reply(SOURCE, content_type="text/plain")
PAGE, RAW = "https://github.com/ann/tides/blob/main/tide.py", "https://raw.githubusercontent.com/ann/tides/main/tide.py"


@pytest.mark.parametrize(
    ("fragment", "content"),
    [("", SOURCE), ("#L2-L3", "line_2 = 2\nline_3 = 3\n"), ("#L30-L99", "line_30 = 30\n"), ("#L31", SOURCE)],
    ids=["whole", "range", "end", "past"],
)
async def test_a_files_page_is_read_from_its_raw_form(sites, fragment, content):
    sites.serve(RAW, FILE)
    page = await sites.fetch(PAGE + fragment)
    assert (page.content, "raw form" in page.notes[0]) == (content, True)
    assert sites.asked == [RAW.removeprefix("https://")]


@pytest.mark.parametrize(
    ("raw", "more"),
    [
        (Reply("Not found", 404), {}),
        (Reply("<p>Sign in</p>"), {}),
        (FILE, {"block_hosts": "raw.githubusercontent.com"}),
        (FILE, {"format": "full"}),
    ],
)
async def test_otherwise_the_page_itself_is_read(sites, raw, more):
    sites.serve(RAW, raw)
    assert await sites.reads_the_page_itself(PAGE, **more)


async def test_a_blocked_page_is_not_read_by_its_raw_form(sites):
    sites.serve(RAW, FILE)
    with pytest.raises(FetchError, match="block_hosts"):
        await sites.fetch(PAGE, block_hosts="github.com")
    assert sites.asked == []


async def test_lines_of_a_file_on_the_users_own_gitea(server):
    server.routes["/ann/tides/raw/branch/main/tide.py"] = FILE
    async with Fetcher() as fetcher:
        page = await fetcher.fetch(server.url("/ann/tides/src/branch/main/tide.py#L13-L14"))
    assert page.content == "line_13 = 13\nline_14 = 14\n"


async def test_a_gists_fragment_chooses_the_file(sites):
    sites.serve("https://gist.github.com/", Reply())
    sites.serve("https://gist.githubusercontent.com/ann/1f/raw", Reply("first\nfile\n", content_type="text/plain"))
    sites.serve("https://gist.githubusercontent.com/ann/1f/raw/tide.py", FILE)
    async with sites.lab.session(cache_seconds=60) as session:
        pages = [await session.page(f"gist.github.com/ann/1f{end}", Query()) for end in ("", "#file-tide-py-L2")]
    assert [page.content for page in pages] == ["first\nfile\n", "line_2 = 2\n"]
