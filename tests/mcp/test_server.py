"""The MCP server, as a process, with the official client."""

import asyncio
import base64
import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

import outfetch
from testnet.http import Reply
from tests.support import OUTFETCH, PNG, STALLED, TIDE, chinese_manual, content_of, header_of, manual, next_start, until

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
HEADERS = {"accept": "application/json, text/event-stream", "authorization": "Bearer s3cret"}
both_transports = pytest.mark.parametrize("transport", ["stdio", "http"])


@contextlib.contextmanager
def http_server(address="0"):
    command, env = [*OUTFETCH, "mcp", "--http", address], {**os.environ, "OUTFETCH_MCP_TOKEN": "s3cret"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield process.stderr.readline().split()[-1]
        finally:
            process.terminate()


@contextlib.asynccontextmanager
async def http_client(url, **options):
    async with (
        httpx2.AsyncClient(headers=HEADERS, timeout=60) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


@contextlib.asynccontextmanager
async def connected(transport="stdio", *flags, **options):
    with contextlib.ExitStack() as stack:
        if transport == "http":
            connection = http_client(stack.enter_context(http_server()), **options)
        else:
            arguments = [*OUTFETCH[1:], "mcp", *flags]
            server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
            connection = Client(server, **options)
        async with connection as client:
            yield client


async def call(client, tool, *, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    [content] = result.content
    assert result.is_error == fails, content.text
    return content.text


async def fetch(client, url, **arguments):
    return await call(client, "web_fetch", url=url, **arguments)


def long_pdf(pages):
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for number in range(1, pages + 1):
        text = f"BT /F 12 Tf 72 700 Td (Berth {number} takes boats of up to twelve metres.) Tj ET"
        objects.append(f"<</Length {len(text)}>>\nstream\n{text}\nendstream")
        layout = "/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{layout}/Contents {len(objects)} 0 R>>")
    objects[1] = f"<</Type/Pages/Count {pages}/Kids[{' '.join(f'{5 + 2 * n} 0 R' for n in range(pages))}]>>"
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return Reply(f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n", content_type="application/pdf")


@both_transports
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_behind_mihomo_the_public_page_arrives_and_the_private_one_does_not(net, transport, mode):
    with net.mihomo():
        async with connected(transport, mode=mode) as client:
            page = await fetch(client, "https://example.com")
            refusal = await fetch(client, "http://loopback.example.com", fails=True)
    assert page.startswith('HTTP 200 "Example" https://example.com/\n')
    assert content_of(page) == "# Public page\n\nHello from the origin."
    assert refusal.startswith("WEB_BLOCKED_URL: ")
    assert net.canary.requests == []


@both_transports
async def test_the_tools_on_offer(transport):
    async with connected(transport) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        await call(client, "proxy_export", fails=transport == "http")
        assert "no tool 'nothing'" in await call(client, "nothing", fails=True)
    assert list(tools) == ["web_fetch", "system_proxy_status", "proxy_export"][: 1 if transport == "http" else 3]
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert tools["web_fetch"].annotations.open_world_hint
    assert tools["web_fetch"].input_schema["required"] == ["url"]


async def test_the_proxy_tools_keep_the_password_from_the_model(monkeypatch):
    monkeypatch.delenv("OUTFETCH_PROXY")
    monkeypatch.setenv("https_proxy", "http://ann:pa55@127.0.0.1:9")
    async with connected() as client:
        status = await client.call_tool("system_proxy_status")
        export = await call(client, "proxy_export", shell="fish")
        assert "Unknown shell" in await call(client, "proxy_export", shell="csh", fails=True)
    assert status.structured_content == json.loads(status.content[0].text)
    assert (status.structured_content["source"], json.loads(export)["shell"]) == ("env", "fish")
    assert "pa55" not in status.content[0].text + export


@both_transports
async def test_paging_find_and_prompt(server, monkeypatch, transport):
    answer = Reply('{"choices": [{"message": {"content": "7.4 metres."}}]}', content_type="application/json")
    server.routes = {"/": manual(), "/v1/chat/completions": answer}
    monkeypatch.setenv("OUTFETCH_MODEL_URL", server.url("/v1"))
    monkeypatch.setenv("OUTFETCH_MODEL", "cheap")
    async with connected(transport) as client:
        replies = [await fetch(client, server.url(), start=0)]
        while start := next_start(replies[-1]):
            replies.append(await fetch(client, server.url(), start=start))
        found = await fetch(client, server.url(), find="spring tide", max_chars=1000)
        missed = await fetch(client, server.url(), find="zeppelin")
        section = await fetch(client, server.url("/#s58"), max_chars=200)
        answered = await fetch(client, server.url(), prompt="How high is the spring tide?")
    assert len(replies) == 6
    whole = "".join(map(content_of, replies))
    assert whole == outfetch.read(manual().body.encode(), "text/html").content
    offset = whole.index("## Section 58")
    assert f"\n{offset}: Section 58\n" in replies[0]
    assert f"\n {offset}: Section 58\n" in missed
    assert "No passage matches" in missed
    assert TIDE in content_of(found)
    assert content_of(section).startswith("## Section 58")
    assert content_of(answered) == "7.4 metres."
    *pages, asked = server.requests
    assert len(pages) == 5  # The later parts of a read need no request.
    sent = json.loads(asked.body)
    assert (sent["model"], "tools" in sent) == ("cheap", False)
    assert TIDE in sent["messages"][1]["content"]


async def test_the_field_cases(server):
    text = "0123456789" * 250
    server.routes = {"/": Reply(text, content_type="text/plain"), "/403": Reply("Slow down", 403)}
    server.routes |= {"/pdf": long_pdf(900), "/zh": chinese_manual(), "/204": Reply(status=204, content_type=None)}
    async with connected() as client:
        parts = [await fetch(client, server.url(), start=start, max_chars=1000) for start in (0, 1000, 2000, 9000)]
        refused, empty = await fetch(client, server.url("/403")), await fetch(client, server.url("/204"))
        pdf = await fetch(client, server.url("/pdf"), max_chars=500)
        chinese = await fetch(client, server.url("/zh"))
    assert "".join(map(content_of, parts[:3])) == text
    assert [next_start(part) for part in parts] == [1000, 2000, None, None]
    assert all("2500" in header_of(part) for part in parts)
    assert ["Nothing remains" in part for part in parts] == [False, False, True, True]
    assert (refused.split()[:2], content_of(refused)) == (["HTTP", "403"], "Slow down")
    assert empty.startswith(f"HTTP 204 {server.url('/204')}\n\nNote: ")
    assert "Berth 1 " in content_of(pdf)
    assert len(pdf) < 2200
    assert next_start(chinese)
    assert len(chinese) < 10_000


async def test_bad_arguments_are_tool_errors_and_fetch_nothing(server):
    cases = {
        "INVALID_ARGS: start must be": {"start": -1},
        "INVALID_ARGS: max_chars must be": {"max_chars": -1},
        "INVALID_ARGS: format must be": {"format": "pdf"},
        "INVALID_ARGS: web_fetch has no argument 'allow_hosts'": {"allow_hosts": "*"},
        "WEB_PROVIDER_ERROR: prompt needs a model": {"prompt": "What is it?"},
    }
    async with connected() as client:
        for message, arguments in cases.items():
            assert (await fetch(client, server.url(), fails=True, **arguments)).startswith(message)
        assert (await fetch(client, "", fails=True)).startswith("WEB_INVALID_URL")
    assert server.requests == []


async def test_flags_are_settings_and_bound_the_model(server):
    server.default = manual()
    async with connected("stdio", "--max-chars", "500") as client:
        assert 0 < len(content_of(await fetch(client, server.url(), max_chars=9000))) <= 500


@both_transports
async def test_calls_run_together_and_can_be_cancelled(server, transport):
    async def when_all_have_come(request):
        while len(server.requests) < 51:
            await asyncio.sleep(0.02)
        return Reply(f"<p>Berth {request.path[1:]} is free.")

    server.default, server.routes["/slow"] = when_all_have_come, STALLED
    async with connected(transport) as client:
        stalled = asyncio.create_task(fetch(client, server.url("/slow")))
        await asyncio.to_thread(until, lambda: server.requests)
        stalled.cancel()
        await asyncio.to_thread(until, lambda: server.open_connections == 0, 5)
        pages = await asyncio.gather(*(fetch(client, server.url(f"/{n}")) for n in range(50)))
    assert [content_of(page) for page in pages] == [f"Berth {n} is free." for n in range(50)]


@contextlib.contextmanager
def wire(*flags):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*OUTFETCH, "mcp", *flags], **pipes) as process:

        def exchange(line):
            process.stdin.write((line if isinstance(line, bytes) else json.dumps(line).encode()) + b"\r\n")
            process.stdin.flush()
            return json.loads(process.stdout.readline())

        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        try:
            assert "result" in exchange({**LIST_TOOLS, "method": "initialize", "params": hello})
            process.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n\n')
            yield process, exchange
        finally:
            process.kill()


def test_a_malformed_message_gets_an_error_and_the_server_lives_on():
    unparsable = [b"hello", b'{"jsonrpc":', b"\xff\xfe\0", b"[" * 100_000, b'"' + b"x" * 9_000_000 + b'"']
    invalid = [[], 7, {}, {"id": 1}, {"method": 7}, {"id": 1, "method": "ping"}, {**LIST_TOOLS, "params": 7}]
    bad_calls = [{}, {"name": 7}, {"name": "web_fetch", "arguments": 7}, {"name": "web_fetch\ud800"}]
    with wire() as (_, exchange):
        assert [exchange(line)["error"]["code"] for line in unparsable] == [-32700] * len(unparsable)
        assert [exchange(line)["error"]["code"] for line in invalid] == [-32600] * len(invalid)
        for params in bad_calls:
            assert "error" in exchange({**LIST_TOOLS, "method": "tools/call", "params": params})
        assert len(exchange(LIST_TOOLS)["result"]["tools"]) == 3


@pytest.mark.parametrize("interrupted", [False, True][: 1 if sys.platform == "win32" else 2])
def test_the_server_ends_with_its_input_or_on_ctrl_c_even_mid_call(server, interrupted):
    server.default = STALLED
    params = {"name": "web_fetch", "arguments": {"url": server.url()}}
    with wire() as (process, _):
        process.stdin.write(json.dumps({**LIST_TOOLS, "method": "tools/call", "params": params}).encode() + b"\n")
        process.stdin.flush()
        until(lambda: server.requests)
        process.send_signal(signal.SIGINT) if interrupted else process.stdin.close()
        assert process.wait(10) == (130 if interrupted else 0)
        assert b"Traceback" not in process.stderr.read()


def test_http_keeps_no_session_and_checks_host_and_origin():
    with http_server() as url:
        assert url.startswith("http://127.0.0.1:")

        def post(**headers):
            return httpx2.post(url, json=LIST_TOOLS, headers={**HEADERS, **headers})

        assert post(host="rebound.example.com").status_code == 421
        assert [post(origin=origin).status_code for origin in ("https://example.com", "null")] == [403, 403]
        assert httpx2.post(url, content="{", headers={**HEADERS, "content-type": "application/json"}).status_code == 400
        listed = post(origin="http://localhost:3000")
    assert listed.json()["result"]["tools"][0]["name"] == "web_fetch"
    assert "mcp-session-id" not in listed.headers


@pytest.mark.sealed
async def test_beyond_loopback_the_token_is_the_guard():
    with http_server("0.0.0.0:0") as url:
        url = url.replace("0.0.0.0", "127.0.0.1")
        for given in (b"", b"Bearer", b"Bearer s3cre", b"Basic s3cret", b"Bearer \xff"):
            assert httpx2.post(url, json=LIST_TOOLS, headers={"authorization": given}).status_code == 401
        headers = {"authorization": "bearer s3cret", "host": "balancer.example.com"}
        from_a_page = {**headers, **HEADERS, "origin": "https://example.com"}
        assert httpx2.post(url, json=LIST_TOOLS, headers=from_a_page).status_code == 403
        async with (
            httpx2.AsyncClient(headers=headers) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            assert len((await client.list_tools()).tools) == 1


def editions(server, cache_control="no-store"):
    """Serves a page that differs at each request."""
    headers = {"cache-control": cache_control}
    server.default = lambda _: Reply(f"Edition {len(server.requests)}. " * 99, 200, headers, "text/plain")
    return server.url()


def copy_of(reply):
    return re.search(r'copy="(\w+)"', header_of(reply))[1]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_each_client_pages_through_its_own_copy_of_a_no_store_page(server, mode):
    page = editions(server)
    with http_server() as url:
        async with http_client(url, mode=mode) as ann, http_client(url, mode=mode) as bo:
            firsts = [await fetch(client, page, max_chars=120) for client in (ann, bo)]
            uninvited = await fetch(bo, page, start=1)
            rests = [
                await fetch(client, page, start=next_start(first), copy=copy_of(first))
                for client, first in zip((ann, bo), firsts, strict=True)
            ]
            made_up = [await fetch(client, page, start=1, copy="mine") for client in (ann, bo)]
    assert [content_of(first) + content_of(rest) for first, rest in zip(firsts, rests, strict=True)] == [
        "Edition 1. " * 99,
        "Edition 2. " * 99,
    ]
    assert [content_of(reply)[:9] for reply in (uninvited, *made_up)] == ["dition 3.", "dition 4.", "dition 5."]
    assert ["fetched again" in reply for reply in (*firsts, *rests, uninvited)] == [False] * 4 + [True]


async def test_the_offsets_of_a_search_lead_into_the_same_copy(server):
    server.default = Reply(manual().body, headers={"cache-control": "no-store"})
    async with connected("http") as client:
        found = await fetch(client, server.url(), find="spring tide", max_chars=1000)
        await fetch(client, server.url(), start=5000, copy=copy_of(found))
    assert len(server.requests) == 1


async def test_a_list_of_no_store_pages_is_not_shared_either(server):
    def page(_):
        links = "".join(f'<a href="/{n}">Berth {n}</a> ' for n in range(30))
        return Reply(f"<title>Edition {edition}</title><p>{links}", headers={"cache-control": "no-store"})

    server.default, server.routes["/robots.txt"], edition = page, Reply("", 404), "one"
    listing = {"format": "links", "max_pages": 2}
    async with connected("http") as client:
        first = await fetch(client, server.url(), max_chars=100, **listing)
        edition = "two"
        other = await fetch(client, server.url(), start=1, **listing)
        own = await fetch(client, server.url(), start=1, copy=copy_of(first), **listing)
    assert ("Edition two" in content_of(other), "Edition one" in content_of(own)) == (True, True)


@pytest.mark.parametrize(("transport", "cache_control"), [("stdio", "no-store"), ("http", "max-age=60")])
async def test_no_copy_is_needed_by_a_lone_client_or_for_other_pages(server, transport, cache_control):
    async with connected(transport) as client:
        first = await fetch(client, editions(server, cache_control), max_chars=120)
        rest = await fetch(client, server.url(), start=next_start(first))
    assert (content_of(first) + content_of(rest), "copy=" in first + rest) == ("Edition 1. " * 99, False)


@pytest.mark.parametrize("address", ["", "eighty", "65536", "::1:80", "http://localhost:80", "in use"])
def test_a_bad_address_is_a_usage_error(cli, server, address):
    done = cli("mcp", "--http", server.port if address == "in use" else address)
    assert (done.returncode, "--http" in done.stderr, "Traceback" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("has_model", [False, True])
async def test_the_definition_is_short_and_lists_prompt_only_with_a_model(has_model):
    flags = ["--model-url", "http://127.0.0.1:9/v1", "--model", "cheap"] if has_model else []
    async with connected("stdio", *flags) as client:
        tool, *others = (await client.list_tools()).tools
        assert "find" in client.instructions
    assert ("prompt" in tool.input_schema["properties"]) == has_model
    assert tool.input_schema["properties"].keys() >= {"render", "fresh", "max_pages"}
    assert all(argument["description"] for argument in tool.input_schema["properties"].values())
    # What the three tools of version 0.2 took. JSON of this kind has a token for about four characters.
    assert (
        sum(len(each.model_dump_json(exclude_none=True, by_alias=True)) for each in (tool, *others))
        <= 2192 + 147 * has_model
    )


@pytest.mark.parametrize(
    ("name", "limit"),
    [("other", 20_000), ("Visual Studio Code", 8192), ("claude-code", 50_000), ("codex-mcp-client", 11_900)],
)
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_no_reply_passes_the_clients_limit_whatever_max_chars_says(server, name, limit, mode):
    server.default = chinese_manual()
    async with connected(mode=mode, client_info=Implementation(name=name, version="1")) as client:
        first = await fetch(client, server.url(), max_chars=1_000_000)
        second = await fetch(client, server.url(), max_chars=1_000_000, start=next_start(first))
    assert [limit * 0.6 < len(reply.encode()) <= limit for reply in (first, second)] == [True, True]


async def test_a_fragment_gives_its_section_alone(server):
    server.default = manual()
    async with connected() as client:
        section = await fetch(client, server.url("/#s3"))
        following = await fetch(client, server.url("/#s3"), start=int(section.split("start=")[1].split(".")[0]))
    assert content_of(section).startswith("## Section 3\n")
    assert "Section 4" not in section and "Cut:" not in section
    assert content_of(following).lstrip().startswith("## Section 4\n")


async def test_a_reply_says_when_it_is_from_the_cache_or_was_not_rendered(net):
    async with connected("stdio", "--render", "off") as client:
        replies = [await fetch(client, "example.com", **more) for more in ({}, {}, {"fresh": True}, {"render": True})]
    assert ["From the cache" in reply for reply in replies] == [False, True, False, True]
    assert ["render is off" in reply for reply in replies] == [False, False, False, True]
    assert len(net.origin.requests) == 2


@both_transports
async def test_an_image_comes_back_as_an_image(server, transport):
    server.default = Reply(PNG, content_type="application/octet-stream")
    async with connected(transport) as client:
        words, image = (await client.call_tool("web_fetch", {"url": server.url()})).content
    assert (image.mime_type, base64.b64decode(image.data)) == ("image/png", PNG)
    assert words.text.startswith("HTTP 200 ")


@pytest.mark.parametrize("revision", ["2025-03-26", "2025-06-18", "2025-11-25"])
def test_closing_the_request_cancels_the_call_in_older_revisions_too(server, revision):
    server.default = STALLED
    params = {"name": "web_fetch", "arguments": {"url": server.url()}}
    body = json.dumps({**LIST_TOOLS, "method": "tools/call", "params": params})
    headers = {**HEADERS, "content-type": "application/json", "mcp-protocol-version": revision, "host": "localhost"}
    head = "".join(f"{name}: {value}\r\n" for name, value in {**headers, "content-length": len(body)}.items())
    with http_server() as url:
        with socket.create_connection(("127.0.0.1", httpx2.URL(url).port)) as connection:
            connection.sendall(f"POST /mcp HTTP/1.1\r\n{head}\r\n{body}".encode())
            until(lambda: server.requests)
        until(lambda: server.open_connections == 0, 10)


def test_the_log_goes_to_standard_error_alone(server):
    params = {"name": "web_fetch", "arguments": {"url": server.url("/?token=hunter2")}}
    with wire("-v") as (process, exchange):
        assert not exchange({**LIST_TOOLS, "method": "tools/call", "params": params})["result"]["isError"]
        output, log = process.communicate()
    assert (output, b"loaded in" in log, b"hunter2" in log) == (b"", True, False)
