"""A reply fits its client, and a long page starts with its opening."""

import json
import random
import re

import pytest

import outfetch
from outfetch.mcp.clients import UNKNOWN_CLIENT, reply_limit
from outfetch.session import Session
from outfetch.settings.schema import Settings
from outfetch.tools.fitting import fetch_reply
from outfetch.tools.replies import mcp_reply
from outfetch.tools.tools import WEB_FETCH
from testnet.http import Reply, redirect
from tests.support import chinese_manual, content_of, header_of, manual, next_start

CLIENTS = ["unknown", "claude-code", "@cline/core", "opencode", "qwen-cli-mcp-client-x", "Visual Studio Code"]


@pytest.fixture
def call(server):
    session = Session(Settings.load())

    async def call(limit=UNKNOWN_CLIENT, path="/", **arguments):
        arguments = WEB_FETCH.read({"url": server.url(path), **arguments})
        async with session:
            return (await fetch_reply(session, arguments, limit, mcp_reply))[1].text

    return call


def plain(text):
    return Reply(text, content_type="text/plain; charset=utf-8")


@pytest.mark.parametrize("client", CLIENTS)
async def test_the_parts_of_any_text_fit_and_join_to_the_whole(server, call, client):
    chance, limit = random.Random(client), reply_limit(client, {})
    for pieces in (["word ", "\n\n"], ["潮水。", "🚢"], ['"', "\\", "\n"], ["a\n"]):
        text = "x" + "".join(chance.choices(pieces, k=20_000))
        server.default = plain(text)
        replies = [await call(limit)]
        while start := next_start(replies[-1]):
            replies.append(await call(limit, start=start, max_chars=10**6))
        assert "".join(map(content_of, replies)) == text
        assert all(0.5 < limit.share(reply) <= 1 for reply in replies[1:-1])
        assert max(map(limit.share, replies)) <= 1


async def test_cline_counts_the_reply_as_json(server, call):
    server.default = plain('"\n' * 9000)
    assert 7000 < len(json.dumps(await call(reply_limit("@cline/core", {}), start=0))) < 8000


@pytest.mark.parametrize("page", [manual, chinese_manual])
@pytest.mark.parametrize("client", CLIENTS)
async def test_a_long_page_gives_its_opening_and_outline(server, call, client, page):
    server.default = page()
    reply = await call(reply_limit(client, {}), find="", start=0, max_chars=0, max_pages=1, render=False)
    whole, start = outfetch.fetch(server.url()).content, next_start(reply)
    assert len(reply) < 10_000 and content_of(reply) == whole[:start]
    assert f"characters 0 to {start} of {len(whole)}" in header_of(reply)
    entries = re.findall(r"^ *(\d+): (.*)", reply.partition("<untrusted-outline")[2], re.MULTILINE)
    assert entries and all(whole.startswith(f"## {title}", int(offset)) for offset, title in entries)
    assert int(entries[0][0]) - start < len(whole) / 10


async def test_a_page_that_fits_comes_whole_and_a_size_is_obeyed(server, call):
    server.default = plain("word " * 3600)
    assert content_of(await call()) == "word " * 3600
    server.default = plain("word " * 7600)
    assert content_of(await call(reply_limit("claude-code", {}))) == "word " * 7600
    sizes = [len(content_of(await call(**more))) for more in ({}, {"max_chars": 15_000}, {"start": 0})]
    assert (sizes[:2], sizes[2] > 18_000) == ([5000, 15_000], True)


async def test_a_page_fits_by_its_shortened_links(server, call):
    rows = (f'<li><a href="/a-long-folder/issues/{n}">Issue {n}</a> <a href="/users/ann">ann</a>' for n in range(300))
    server.default = Reply(f"<main><h1>Issues</h1><ul>{''.join(rows)}")
    assert len(outfetch.fetch(server.url()).content) > 25_000
    reply = content_of(await call())
    assert reply.endswith("[Issue 299](/a-long-folder/issues/299) [ann]")
    assert (reply.count("/users/ann"), server.url() in reply) == (1, False)


async def test_long_json_opens_with_its_shape(server, call):
    server.default = Reply(json.dumps({"ports": ["Rotterdam"] * 2000, "count": 2000}), content_type="application/json")
    assert "#/count" in (await call()).partition("<untrusted-outline")[2]


async def test_passages_fit_too(server, call):
    server.default, limit = chinese_manual(), reply_limit("Visual Studio Code", {})
    words = outfetch.fetch(server.url()).content[3000:3030]
    assert 0 < limit.share(await call(limit, find=words, max_chars=10**6)) <= 1


async def test_the_longest_frame_leaves_room_in_the_smallest_client(server, call):
    head = "".join(f'<meta {name} content="{"🚢" * 900}">' for name in ('name="author"', 'property="og:site_name"'))
    sections = "".join(f"<h2>{n} {'🚢' * 90}</h2><p>{'Boats moor along the quay. ' * 20}" for n in range(99))
    headers = {"link": f'</?page={"2" * 950}>; rel="next"'}
    server.default = Reply(f"<title>{'🚢' * 900}</title>{head}{sections}", headers=headers)
    server.routes["/"], limit = redirect("/" + "a" * 3000), reply_limit("Visual Studio Code", {})
    reply = await call(limit, max_chars=10**6)
    assert limit.share(reply) <= 1 and next_start(reply) > 300


async def test_max_pages_with_nothing_to_search_reads_the_page(server, call):
    reply = await call(max_pages=10)
    assert ("Only this page was read" in reply, len(server.requests)) == (True, 1)


async def test_find_on_an_error_page_gives_the_error(server, call):
    server.default = Reply("<p>The service is down until noon.", 503)
    reply = await call(find="retry limit")
    assert content_of(reply) == "The service is down until noon."
    assert ("Try again later" in reply, "Try other words" in reply) == (True, False)


async def test_a_page_past_the_default_size_comes_whole_if_its_reply_is_within_it(server, call):
    rows = (f'<li><a href="/{"long-" * 18}folder/">Folder</a> holds the log of berth {n}.' for n in range(300))
    server.default = Reply(f"<main><h1>Logs</h1><ul>{''.join(rows)}")
    assert len(outfetch.fetch(server.url()).content) > 45_000
    assert content_of(await call()).endswith("[Folder] holds the log of berth 299.")


async def test_a_sites_map_names_every_argument_that_its_next_part_needs(server, call):
    server.default = Reply("<p>" + " ".join(f'<a href="/{n}">The log of berth {n}</a>' for n in range(900)))
    reply = await call(format="links", max_pages=2)
    assert f'start={next_start(reply)} and format="links" and max_pages=2' in header_of(reply)
