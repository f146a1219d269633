"""The examples in docs/agents.md."""

import json
import os
import re

from mcp import Client, StdioServerParameters

from outfetch.dsh.proxy_file import ProxyFile
from outfetch.tools.tools import TOOLS
from testnet import ROOT
from testnet.http import Reply
from tests.support import OUTFETCH

TEXT = (ROOT / "docs/agents.md").read_text("utf-8")


def examples(language):
    return re.findall(rf"```{language}\n(.*?)\n```", TEXT, re.DOTALL)


def test_every_tool_and_argument_is_documented():
    assert [name for tool in TOOLS for name in (tool.name, *tool.parameters) if f"`{name}`" not in TEXT] == []


async def test_the_client_configuration_gives_the_reply_that_is_shown(server):
    page = "<h1>Harbour manual</h1><p>Boats moor along the quay.<h2>Dues</h2><p>Pay at the office."
    server.default = Reply(f"<title>Harbour manual</title>{page}")
    arguments = OUTFETCH[1:] + json.loads(re.search(r'`({"mcpServers".*)`', TEXT)[1])["mcpServers"]["outfetch"]["args"]
    async with Client(StdioServerParameters(command=OUTFETCH[0], args=arguments, env=dict(os.environ))) as client:
        reply = (await client.call_tool("web_fetch", {"url": server.url("/manual"), "max_chars": 50})).content[0].text
    reply = re.sub(r'id="\w+"', 'id="5b2f3603d4d4efd3"', reply.replace(server.url(), "https://example.com/"))
    assert [reply] == examples("text")


def test_the_row_and_the_proxy_file_load(home, cli):
    (home / "profiles/web").mkdir(parents=True)
    (home / "profiles/web/cordis.patch.yml").write_text(*examples("yaml"))
    (home / "dsh-system-proxy.json").write_text(*examples("json"))
    assert [cli("dsh", action, "--profile", "web").returncode for action in ("install", "status")] == [0, 0]
    assert ProxyFile.read(home / "dsh-system-proxy.json").settings.keys() == {"proxy_https", "no_proxy", "allow_export"}
