"""The user's own dev server and logins, from the refusal to the page."""

import json
import os
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import outfetch
from outfetch.tools.advice import ASK_THE_USER, for_model
from testnet.http import Reply, redirect
from tests.support import manual

JSON = "application/json"


async def test_a_running_server_follows_the_settings_file(server, cli, monkeypatch):
    async def reply(url=f"localhost:{server.port}/home"):
        return (await client.call_tool("web_fetch", {"url": url})).content[0].text

    monkeypatch.delenv("OUTFETCH_ALLOW_HOSTS")
    command = StdioServerParameters(command=sys.executable, args=["-m", "outfetch", "mcp"], env=dict(os.environ))
    file, host = Path(os.environ["OUTFETCH_CONFIG"]), f"localhost:{server.port}"
    async with Client(command) as client:
        refusal = await reply()
        assert f"`outfetch allow {host}`" in refusal and ASK_THE_USER in refusal
        assert cli("allow", host).returncode == 0
        assert "Public page" in await reply() and "Public page" in await reply(server.url())
        good = file.read_text()
        file.write_text("allow_hosts = [")
        assert all("settings file is broken" in text for text in (await reply(), await reply("http://10.0.0.1/")))
        assert "Public page" in await reply()
        file.write_text(good)
        assert "broken" not in await reply()
        assert cli("allow", "--remove", host).returncode == 0
        assert (await reply()).startswith("WEB_BLOCKED_URL")


@pytest.mark.parametrize("entry", ["localhost:80", "127.0.0.1:80", "[::1]:80"])
async def test_a_loopback_port_is_allowed_or_blocked_in_every_spelling(lab, entry):
    lab.dns.records["localhost"] = ["127.0.0.1"]
    for host in ("localhost", "127.0.0.1", "[::1]", "127.1"):
        assert (await lab.fetch(f"{host}/home", allow_hosts=entry)).final_url.startswith("http://")
        assert "block_hosts" in await lab.refusal(host, allow_hosts=entry, block_hosts="localhost")
    for other in ("localhost:81", "127.0.0.2"):
        await lab.refusal(other, allow_hosts=entry)


async def test_a_public_name_that_points_at_loopback_is_no_spelling_of_localhost(lab):
    lab.dns.records["example.com"] = ["127.0.0.1"]
    await lab.refusal("http://example.com", allow_hosts="localhost:80")


async def test_a_private_page_is_fetched_anew_but_its_parts_belong_together(server):
    server.default = manual()
    async with outfetch.Fetcher() as fetcher:
        first = await fetcher.fetch(server.url(), max_chars=1000)
        server.default = Reply("<p>Edited.")
        assert "Boats moor" in (await fetcher.fetch(server.url(), start=first.next_start)).content
        assert (await fetcher.fetch(server.url())).content == "Edited."


async def test_headers_come_without_cookies_or_secrets(lab, monkeypatch):
    monkeypatch.setenv("KEY", "Bearer hunter2hunter2")
    secrets = [{"host": "example.com", "header": "Authorization", "env": "KEY"}]
    headers = {"X-Echo": "hunter2hunter2", "Set-Cookie": "a=b", "Vary": ["Accept", "Origin"], "X-Total-Count": "28"}
    lab.origin.routes = {"/": redirect("/api", set_cookie="c=d"), "/api": Reply("[]", 200, headers, JSON)}
    page = await lab.fetch("https://example.com", secret_headers=secrets)
    assert (page.headers["x-echo"], page.headers["vary"]) == ("x" * 14, "Accept, Origin")
    assert "set-cookie" not in page.headers and "28 items" in page.notes[0]


def test_a_401_says_what_the_server_asked_for(server, cli):
    asked = 'Bearer realm="api", scope="read:issues"'
    server.default = Reply(status=401, headers={"WWW-Authenticate": asked})
    page = json.loads(cli("--json", server.url()).stdout)
    assert page["headers"]["www-authenticate"] == asked and asked in cli(server.url()).stderr
    (note,) = page["notes"]
    assert "a login (Bearer)" in note and "secret_headers" in note


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("Try again, or raise the timeout setting.", True),
        ("the user_agent setting changes how outfetch names itself.", True),
        ('Start it, or set proxy = "none" to go direct.', True),
        ("Raise max_pdf_bytes to read it.", True),
        ("Ask for less, or raise max_chars.", False),
        ("No setting allows such an address; use a public URL.", False),
        ("Check its spelling.", False),
    ],
)
def test_a_model_is_told_to_ask_the_user_for_what_it_cannot_change(text, asks):
    assert (ASK_THE_USER in for_model([text])) is asks
