"""Many calls at once under macOS's default limit on open files, and calls with no file left."""

import asyncio
import json
import subprocess
import sys

import pytest

from testnet.http import Reply
from tests.support import OUTFETCH

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="has no such limit")

CALLS = 300
LIMITED = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]

ONE_FETCHER = """
async def main():
    async with outfetch.Fetcher() as fetcher:
        return await asyncio.gather(*map(fetcher.fetch, urls))
pages = asyncio.run(main())
"""
A_FETCHER_EACH = """
async def one(url):
    async with outfetch.Fetcher() as fetcher:
        return await fetcher.fetch(url)
async def main():
    return await asyncio.gather(*map(one, urls))
pages = asyncio.run(main())
"""
A_THREAD_EACH = """
from concurrent.futures import ThreadPoolExecutor
pages = list(ThreadPoolExecutor(len(urls)).map(outfetch.fetch, urls))
"""
NO_FILE_LEFT = """
import asyncio, contextlib, os, sys, outfetch
async def main(url):
    async with outfetch.Fetcher(cache_seconds=0) as fetcher:
        for _ in range(2):  # The first has its imports still to do.
            for spare in range(4):
                held = []
                with contextlib.suppress(OSError):
                    while len(held) < 256:
                        held.append(os.open(os.devnull, os.O_RDONLY))
                for _ in range(spare):
                    os.close(held.pop())
                try:
                    await fetcher.fetch(url)
                except outfetch.FetchError as error:
                    print(error.message)
                for file in held:
                    os.close(file)
            await fetcher.fetch(url)
outfetch.Fetcher
asyncio.run(main(sys.argv[1]))
"""


@pytest.fixture
def urls(server, monkeypatch):
    async def reply(request):
        await asyncio.sleep(1)
        return Reply(f"Page {request.path}", content_type="text/plain")

    server.default = reply
    monkeypatch.setenv("OUTFETCH_TIMEOUT", "90")
    return [server.url(f"/{number}") for number in range(CALLS)]


def limited(*command):
    done = subprocess.run([*LIMITED, *command], capture_output=True, text=True, timeout=110)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.splitlines()


@pytest.mark.parametrize("calls", [ONE_FETCHER, A_FETCHER_EACH, A_THREAD_EACH], ids=["one", "each", "threads"])
def test_the_library_serves_them_all(calls, urls):
    program = f"import asyncio, sys, outfetch; urls = sys.argv[1:]{calls}for page in pages: print(page.content)"
    assert limited(sys.executable, "-c", program, *urls) == [f"Page /{number}" for number in range(CALLS)]


def test_the_command_serves_them_all(urls, server):
    server.default = Reply("Here", content_type="text/plain")
    assert [json.loads(line)["content"] for line in limited(*OUTFETCH, "--json", *urls)] == ["Here"] * CALLS


def test_the_mcp_server_serves_them_all(urls):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen([*LIMITED, *OUTFETCH, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send(**message):
            process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            process.stdin.flush()

        send(id="hello", method="initialize", params=hello)
        process.stdout.readline()
        send(method="notifications/initialized")
        for number, url in enumerate(urls):
            send(id=number, method="tools/call", params={"name": "web_fetch", "arguments": {"url": url}})
        replies = [json.loads(process.stdout.readline()) for _ in urls]
    assert [each for each in replies if f"Page /{each['id']}\n" not in each["result"]["content"][0]["text"]] == []


def test_the_command_raises_its_own_limit():
    program = "from outfetch.cli.main import main, open_files; main(['dsh', 'path']); print(open_files.limit())"
    assert int(limited("sh", "-c", 'ulimit -Sn 64 && exec "$@"', "sh", sys.executable, "-c", program)[-1]) == 256


@pytest.mark.parametrize("through", ["address", "name", "proxy"])
def test_the_error_names_the_lack_of_files_and_the_next_call_works(through, server, monkeypatch):
    server.default = Reply("<p>Enough to need a worker.</p>" * 1000, headers={"connection": "close"})
    url = server.url("/")
    if through == "name":
        url = url.replace("127.0.0.1", "localhost")
        monkeypatch.setenv("OUTFETCH_ALLOW_HOSTS", "localhost")
    elif through == "proxy":
        monkeypatch.setenv("OUTFETCH_PROXY", url)
        monkeypatch.setenv("OUTFETCH_VERIFY", "off")
        url = "http://example.com/"
    errors = limited(sys.executable, "-c", NO_FILE_LEFT, url)
    assert {error.partition(":")[0] for error in errors} == {"Too many open files"}
