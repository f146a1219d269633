"""The real DeepSeek Harness, driven by a scripted model on loopback."""

import functools
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from testnet import CACHE, is_sealed, model_streams
from testnet.http import Reply, Server, listener

NEWEST, OLDEST = VERSIONS = ("0.2.1rc2", "0.1.5rc1")
PNPM = CACHE / "pnpm/node_modules/.bin/pnpm"
API_KEY = "sk-the-hosts-secret"


def prepare() -> None:
    for version in VERSIONS:
        folder, draft = CACHE / f"harness-{version}", CACHE / f"harness-{version}.part"
        if not folder.exists():
            shutil.rmtree(draft, ignore_errors=True)
            # The SDK's only other need is pydantic, which comes with mcp.
            packages = [f"deepseek-harness-{name}=={version}" for name in ("sdk", "runtime-bin")]
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", draft, *packages]
            subprocess.run(install, check=True)
            draft.rename(folder)
    if shutil.which("npm") and not PNPM.exists():
        options = ["--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", "--prefix", CACHE / "pnpm", *options, "pnpm@10"], check=True)


def executable(version):
    runtime = CACHE / f"harness-{version}" / "deepseek_harness_runtime" / "runtime"
    return min(runtime.glob("deepseek-harness-sdk-runtime-*"))


def dsh(version, home, *arguments, env=None):
    """Runs the `dsh` command to its end."""
    assert is_sealed(), "Harness runs only in the sealed network"
    env = {**os.environ, "DSH_HOME": str(home), "DSH_TELEMETRY_DISABLED": "1", **(env or {})}
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 100}
    return subprocess.run([executable(version), *arguments], cwd=Path(home).parent, env=env, **options)


@functools.cache
def _sdk(version):
    """Under a name of its own, so that both versions load in one process."""
    name = "deepseek_harness_" + version.replace(".", "_")
    spec = importlib.util.spec_from_file_location(name, CACHE / f"harness-{version}/deepseek_harness/__init__.py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def add_bundle(home, name, source="", patch=None, profile="sdk"):
    """Adds a third party's plugin to a profile that exists. `source` is its module."""
    folder = Path(home, "profiles", profile, "node_modules", name)
    folder.mkdir(parents=True)
    package = {"name": name, "version": "1.0.0", "type": "module", "main": "index.js"}
    (folder / "package.json").write_text(json.dumps({**package, "dsh": {"bundle": {"patch": "./patch.yml"}}}))
    (folder / "patch.yml").write_text(json.dumps([*(patch or []), {"insert": [{"id": name, "name": name}]}]))
    (folder / "index.js").write_text(source)
    path = Path(home, "profiles", profile, "package.json")
    manifest = json.loads(path.read_text())
    manifest["dsh"]["profile"]["bundles"].append(name)
    path.write_text(json.dumps(manifest))


@dataclass
class Result:
    text: str
    """As the model received it."""
    code: str | None
    meta: dict | None


@dataclass
class Question:
    """A request with no tools, which is how a plugin asks a model."""

    system: str
    user: str
    body: dict


class Model(Server):
    """Speaks both versions' wire formats. It makes the calls in `script`, a list for each step, and then says done."""

    def __init__(self):
        super().__init__(self._reply)
        self.listen(listener("127.0.0.1"))
        self.forget()

    def forget(self):
        """Becomes as new, for the next test that shares its Harness."""
        self.script = []
        self.results = {}
        self.turn = None
        """The body of the last request that offered tools."""
        self.step_seconds = []
        """From asking for each step's calls until their results came."""
        self.questions = []
        self.answer = "The scripted answer."
        """For a question: text, a list of (tool, arguments), or a Reply."""
        self._calls = 0
        self._asked_at = None

    @property
    def tools(self):
        tools = [tool.get("function", tool) for tool in self.turn["tools"]]
        return {tool["name"]: tool.get("parameters") or tool["input_schema"] for tool in tools}

    @property
    def system(self):
        return _said_by("system", self.turn)

    def _reply(self, request):
        arrived = time.perf_counter()
        body = json.loads(request.body)
        stream = model_streams.anthropic if request.path.endswith("/messages") else model_streams.openai
        if not body.get("tools"):
            self.questions.append(Question(_said_by("system", body), _said_by("user", body), body))
            return self.answer if isinstance(self.answer, Reply) else stream(self._numbered(self.answer))
        if self._asked_at:
            self.step_seconds.append(arrived - self._asked_at)
        self.turn = body
        for message in body["messages"]:
            if message["role"] == "tool":
                self.results[message["tool_call_id"]] = _text(message["content"])
            for block in message["content"] if isinstance(message["content"], list) else ():
                if block["type"] == "tool_result":
                    self.results[block["tool_use_id"]] = _text(block["content"])
        step = self.script.pop(0) if self.script else "Done."
        self._asked_at = None if isinstance(step, str) else time.perf_counter()
        return stream(self._numbered(step))

    def _numbered(self, step):
        if isinstance(step, str):
            return step
        self._calls += len(step)
        return [(f"call_{number}", *call) for number, call in enumerate(step, self._calls - len(step))]


class Harness:
    """Boots the `sdk` profile of `home`, which is created if need be."""

    def __init__(self, version, home, *, cwd=None, env=None):
        assert is_sealed(), "Harness runs only in the sealed network"
        self.home = Path(home)
        self.model = Model()
        self.sdk = _sdk(version).DeepSeekHarness(
            dsh_bin=str(executable(version)),
            dsh_home=str(home),
            cwd=str(cwd or Path(home).parent),
            base_url=self.model.url(""),
            api_key=API_KEY,
            env={"DSH_TELEMETRY_DISABLED": "1", **(env or {})},
            initialize_timeout_seconds=90,
        )

    def __enter__(self):
        try:
            self.sdk.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.sdk.close()
        self.model.close()

    @property
    def pid(self):
        return self.sdk.client._proc.pid

    @property
    def stderr(self):
        return "\n".join(self.sdk.client._stderr_lines)

    def children(self):
        """The ids of the plugin's Python processes."""
        tasks = Path(f"/proc/{self.pid}/task").glob("*/children")
        ids = [int(pid) for task in tasks for pid in task.read_text().split()]
        return [pid for pid in ids if b"bridge" in Path(f"/proc/{pid}/cmdline").read_bytes()]

    def run(self, *steps, session=None):
        """One turn, in which the model makes each step's calls together. Returns the results in order."""
        self.model.script = [list(step) for step in steps]
        # The SDK would wait for ever on a call that hangs.
        watchdog = threading.Timer(100, self.sdk.client._proc.kill)
        watchdog.start()
        try:
            events = self.sdk.run("Go.", session_id=session).events
        finally:
            watchdog.cancel()
        calls = [event["data"]["callId"] for event in events if event["type"] == "tool/call"]
        ended = {e["data"]["message"]["source"]["callId"]: e["data"] for e in events if e["type"] == "tool/result"}
        return [
            Result(self.model.results.get(call), ended[call].get("error", {}).get("code"), ended[call].get("meta"))
            for call in calls
        ]

    def call(self, tool, **arguments):
        [result] = self.run([(tool, arguments)])
        return result

    def fetch(self, url, **arguments):
        return self.call("web_fetch", url=url, **arguments)


def _text(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content or ())


def _said_by(role, body):
    return _text(body.get(role)) + "".join(_text(m["content"]) for m in body["messages"] if m["role"] == role)
