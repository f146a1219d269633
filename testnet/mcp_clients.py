"""Real MCP clients, each driven by a scripted model on loopback. `python -m testnet.mcp_clients` downloads them."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass, field

from testnet import CACHE, downloads, is_sealed, model_streams
from testnet.http import Reply, Server, listener

# Some clients need a later Node than Debian has.
NODE = CACHE / "node-24"


@dataclass(frozen=True)
class Client:
    """In `command`, `env` and `files`, $MODEL stands for the model's URL and $SERVER for the MCP server's program."""

    package: str
    command: str
    env: dict = field(default_factory=dict)
    files: dict = field(default_factory=dict)
    """Text or JSON, by its path in the home folder."""
    search_tool: str | None = None
    """The client shows only the name of an MCP tool, until the model selects it with this one."""
    call_tool: str | None = None
    """The model then calls it through this one."""
    shows_instructions: bool = True
    passes_json: bool = False
    """The model gets the MCP result's JSON, not its text."""

    @property
    def folder(self):
        return CACHE / "mcp-clients" / self.package.replace("/", "-")


@dataclass(frozen=True)
class Turn:
    client_name: str
    """As it gave it to the server."""
    prompt: str
    """All the text of the model's first request."""
    sent: list[str]
    """The text of each result, as the server sent it."""


_SERVER = {"command": "$SERVER", "args": []}
_SERVERS = {"mcpServers": {"outfetch": _SERVER}}
_CODEX_CONFIG = """
model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "$MODEL/v1" }
mcp_servers.outfetch = { command = "$SERVER", required = true, startup_timeout_sec = 60 }
features.plugins = false
analytics.enabled = false
"""
CLIENTS = {
    "claude-code": Client(
        "@anthropic-ai/claude-code@2.1.358",
        "claude --print Go. --mcp-config mcp.json --allowedTools mcp__outfetch --permission-mode default",
        {"ANTHROPIC_BASE_URL": "$MODEL", "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
        {"mcp.json": _SERVERS},
        search_tool="ToolSearch",
    ),
    "cline": Client(
        "cline@3.0.76",
        "cline auth openai-compatible --apikey none --modelid local --baseurl $MODEL/v1 && cline --act 'Go on.'",
        files={
            ".cline/data/settings/cline_mcp_settings.json": {"mcpServers": {"outfetch": {**_SERVER, "timeout": 60}}}
        },
        shows_instructions=False,
        passes_json=True,
    ),
    "codex": Client(
        "@openai/codex@0.177.3",
        "codex exec --skip-git-repo-check --ephemeral --model local Go.",
        files={".codex/config.toml": _CODEX_CONFIG},
    ),
    "copilot-cli": Client(
        "@github/copilot@1.0.102",
        "copilot --prompt Go. --allow-tool outfetch",
        {
            "COPILOT_PROVIDER_BASE_URL": "$MODEL/v1",
            "COPILOT_MODEL": "local",
            "COPILOT_OFFLINE": "true",
            # Or it would stop to ask the model for a summary.
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "1000000",
        },
        {".copilot/mcp-config.json": _SERVERS},
        # Unless it is started with --allow-all-mcp-server-instructions.
        shows_instructions=False,
    ),
    "gemini-cli": Client(
        "@google/gemini-cli@0.72.0",
        "gemini --prompt Go. --model gemini-2.5-pro --yolo",
        {"GOOGLE_GEMINI_BASE_URL": "$MODEL", "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {
            ".gemini/settings.json": {
                **_SERVERS,
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": False},
            }
        },
    ),
    "opencode": Client(
        "opencode-ai@1.19.5",
        "opencode run --model scripted/local Go.",
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1", "npm_config_offline": "true"},
        {
            "opencode.json": {
                "mcp": {"outfetch": {"type": "local", "command": ["$SERVER"], "timeout": 60_000}},
                "provider": {"scripted": {"options": {"baseURL": "$MODEL/v1"}, "models": {"local": {}}}},
            }
        },
    ),
    "qwen-code": Client(
        "@qwen-code/qwen-code@0.24.4",
        "qwen --auth-type openai --yolo Go.",
        {"OPENAI_BASE_URL": "$MODEL/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "local"},
        {".qwen/settings.json": {**_SERVERS, "privacy": {"usageStatisticsEnabled": False}}},
        search_tool="tool_search",
        call_tool="tool_call",
    ),
}


def prepare():
    """Downloads what the cache lacks. It needs micromamba."""
    if not (NODE / "bin/npm").exists():
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", NODE, "--channel", "conda-forge"]
        subprocess.run([*create, "nodejs=24"], check=True)
    options = ["--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
    env = {**os.environ, "PATH": f"{NODE}/bin:{os.environ['PATH']}"}
    for client in CLIENTS.values():
        install = ["npm", "install", *options, client.package, "--prefix"]
        downloads.once(client.folder, lambda draft, run=install: subprocess.run([*run, draft], env=env, check=True))


_DEFERRED_NAME = "mcp__outfetch__web_fetch"
_STREAMS = {
    "/messages": model_streams.anthropic,
    "/chat/completions": model_streams.openai,
    "/responses": model_streams.responses,
    ":streamGenerateContent": model_streams.gemini,
}


class Model(Server):
    """Calls web_fetch with each set of arguments that the generator `script` yields, and sends it the result."""

    def __init__(self, client, script):
        super().__init__(self._reply)
        self.listen(listener("127.0.0.1"))
        self.prompt = ""
        self._client = client
        self._script = script
        self._calls = 0

    def _reply(self, request):
        stream = next((stream for end, stream in _STREAMS.items() if request.path.endswith(end)), None)
        if not stream:
            return Reply(status=404)
        body = json.loads(request.body)
        names = set(_tool_names(body))
        tool = next((name for name in names if "outfetch" in name and name.endswith("web_fetch")), None)
        if not tool and self._client.search_tool not in names:
            # A request on the side, as for the session's title.
            return stream("Done.")
        if not self.prompt:
            self.prompt = "\n".join(_strings(body))
            if not tool:
                return stream([("search", self._client.search_tool, {"query": f"select:{_DEFERRED_NAME}"})])
        try:
            arguments = self._script.send(self._result(body) if self._calls else None)
        except StopIteration:
            return stream("Done.")
        self._calls += 1
        if not tool:
            tool, arguments = self._client.call_tool, {"name": _DEFERRED_NAME, "arguments": arguments}
        return stream([(f"call_{self._calls}", tool, arguments)])

    def _result(self, body):
        text = _last_result(body)
        # What such a client has cut is no longer an object.
        return json.loads(text)["content"][0]["text"] if self._client.passes_json and text.startswith("{") else text


def run(client, home, server_command, script):
    """One turn. `script` is as for Model."""
    assert is_sealed(), "a client runs only in the sealed network"
    assert client.folder.exists(), "run `python -m testnet.mcp_clients` first"
    server, heard, said = home / "server", home / "heard.jsonl", home / "said.jsonl"
    # Most clients withhold their environment from the server.
    settings = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("OUTFETCH_")]
    pipeline = [["tee", "-a", str(heard)], ["env", *settings, *server_command], ["tee", "-a", str(said)]]
    server.write_text("#!/bin/sh\n" + " | ".join(map(shlex.join, pipeline)))
    server.chmod(0o755)
    model = Model(client, script)

    def filled(value):
        text = value if isinstance(value, str) else json.dumps(value)
        return text.replace("$MODEL", model.url("")).replace("$SERVER", str(server))

    for name, content in client.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(filled(content))
    env = {"HOME": str(home), "PATH": f"{client.folder}/node_modules/.bin:{NODE}/bin:{os.defpath}", "TMPDIR": str(home)}
    env |= {name: filled(value) for name, value in client.env.items()}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 280}
    try:
        done = subprocess.run(filled(client.command), shell=True, cwd=home, env=env, **options)
    finally:
        model.close()
    assert done.returncode == 0 and model.prompt, done.stdout[-2000:] + done.stderr[-2000:]
    requests, replies = ([json.loads(line) for line in log.read_bytes().splitlines()] for log in (heard, said))
    info = next(part[key] for part in _objects(requests) for key in part if key.endswith("clientInfo"))
    return Turn(info["name"], model.prompt, [part["text"] for part in _objects(replies) if part.get("type") == "text"])


def _tool_names(body):
    for tool in _objects(body.get("tools")):
        match tool:
            case {"type": "namespace", "name": namespace, "tools": tools}:
                yield from (f"{namespace}.{inner['name']}" for inner in tools)
            case {"name": str(name)}:
                yield name


def _last_result(body):
    results = []
    for part in _objects(body.get("messages") or body.get("input") or body["contents"]):
        match part:
            case (
                {"role": "tool", "content": result}
                | {"type": "tool_result", "content": result}
                | {"type": "function_call_output", "output": result}
                | {"functionResponse": {"response": {"output": result} | {"error": result}}}
            ):
                results.append(result)
    return results[-1] if isinstance(results[-1], str) else "".join(block["text"] for block in results[-1])


def _values(value):
    yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _values(inner)


def _objects(value):
    return (each for each in _values(value) if isinstance(each, dict))


def _strings(value):
    return (each for each in _values(value) if isinstance(each, str))


if __name__ == "__main__":
    prepare()
