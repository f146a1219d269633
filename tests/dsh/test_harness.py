"""The plugin in the real Harness. Every assertion about a result is about what the model received."""

import contextlib
import functools
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import outfetch
from outfetch.cli.main import main
from outfetch.dsh.profile import Profile
from testnet import forwarders, harness
from testnet.harness import API_KEY, NEWEST, OLDEST, Harness, add_bundle
from testnet.http import Reply, redirect
from testnet.programs import need
from tests.convert.formats.pdfs import make_pdf
from tests.support import PNG, STALLED, TIDE, chinese_manual, content_of, is_running, manual, next_start, until

pytestmark = pytest.mark.sealed

WITHOUT_PROMPT = {"url", "find", "start", "format", "max_chars", "max_pages", "render", "fresh"}
URL = "https://example.com/"
HELLO = "Hello from the origin."
MODEL = "deepseek-v4-flash"
# .ci/full runs this file again on the oldest Harness.
VERSION = OLDEST if os.environ.get("TESTS_HARNESS") == "oldest" else NEWEST
on_every_version = pytest.mark.parametrize("version", harness.VERSIONS)
# Stands for another plugin: its tool runs the code that a test gives it.
PROBE = """
export const inject = ["tools", "web", "loader", "agents"];
export function apply(ctx) {
  ctx.tools.register({
    name: "probe",
    description: "probe",
    parameters: { type: "object", properties: { code: { type: "string" } } },
    output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
    execute: async ({ code }, { agent }) => JSON.stringify((await eval(`(async () => { ${code} })()`)) ?? null),
  });
}
"""


@pytest.fixture
def installed(home, net):
    assert main(["dsh", "install", "--profile", "sdk"]) == 0
    return home


def patch(home, *patches, **row):
    (home / "profiles/sdk/cordis.patch.yml").write_text(json.dumps([{"id": "outfetch", "config": row}, *patches]))


def probe(host, code, session=None):
    [result] = host.run([("probe", {"code": code})], session=session)
    assert not result.text.startswith("Error"), result.text
    return json.loads(result.text)


def environment_of(pid):
    return dict(entry.split("=", 1) for entry in Path(f"/proc/{pid}/environ").read_text().split("\0") if entry)


@on_every_version
def test_install_and_uninstall_behind_mihomo(version, home, net, cli):
    with net.mihomo():
        with Harness(version, home) as host:
            refused = host.fetch(URL)
            stock_tools = host.model.tools
        assert refused.code == "WEB_BLOCKED_URL"

        assert cli("dsh", "install", "--profile", "sdk").returncode == 0
        with Harness(version, home) as host:
            page = host.fetch(URL)
            private = [host.fetch(f"{scheme}://loopback.example.com/") for scheme in ("http", "https")]
            [child] = host.children()
            tools, system = host.model.tools, host.model.system
        assert page.text.startswith(f"Fetched {URL} (HTTP 200)\n\nExternal web content follows.")
        assert content_of(page.text) == f"# Public page\n\n{HELLO}"
        assert page.meta == {"url": URL, "statusCode": 200, "truncated": False}
        assert [result.code for result in private] == ["WEB_BLOCKED_URL"] * 2
        assert "127.0.0.1" in private[0].text
        assert tools.keys() - stock_tools.keys() == {"system_proxy_status", "proxy_export"}
        assert tools["web_search"] == stock_tools["web_search"]
        assert tools["web_fetch"]["properties"].keys() == WITHOUT_PROMPT
        assert "pass find" in system
        assert system.count("web_fetch returns") == 1
        until(lambda: not is_running(child))

        assert cli("dsh", "uninstall", "--profile", "sdk").returncode == 0
        with Harness(version, home) as host:
            assert host.fetch(URL) == refused
    assert net.canary.requests == []


RELOAD = """
    const entry = [...ctx.loader.entries()].find((entry) => entry.options.id === "outfetch");
    await entry.update({ disabled: true });
    await entry.update({ disabled: false, config: %s });
    await ctx.loader.await();
"""


@pytest.fixture(scope="class")
def shared_harness(tmp_path_factory):
    """A function that boots Harness at its first call, so in a test's own environment, and later returns the same."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def boot():
            home = tmp_path_factory.mktemp("shared") / "dsh 家"
            with pytest.MonkeyPatch.context() as environment:
                environment.setenv("DSH_HOME", str(home))
                assert main(["dsh", "install", "--profile", "sdk"]) == 0
            add_bundle(home, "probe", PROBE)
            secrets = {"WIKI_TOKEN": "Bearer hunter2", "LOCAL_KEY": "sk-local"}
            return stack.enter_context(Harness(VERSION, home, env=secrets))

        yield boot


@pytest.fixture
def loaded(shared_harness, net):
    """Loads the plugin anew in the shared Harness, with the given row, and so with a new child and an empty cache."""

    def load(**row):
        host = shared_harness()
        (host.home / "dsh-system-proxy.json").unlink(missing_ok=True)
        old = host.children()
        probe(host, RELOAD % json.dumps(row))
        until(lambda: not any(map(is_running, old)))
        host.model.forget()
        return host

    return load


class TestInOneHarness:
    """These need only a row of their own, so they share a Harness, which takes seconds to boot."""

    def test_paging_find_and_prompt(self, loaded, net):
        net.origin.routes["/"] = manual()
        host = loaded(model="cheap-model")
        replies = [host.fetch(URL, start=0)]
        while start := next_start(replies[-1].text):
            replies.append(host.fetch(URL, start=start))
        found = host.fetch(URL, find="spring tide height", max_chars=1000)
        blank = host.fetch(URL, prompt="  ", max_chars=100)
        assert host.model.questions == []
        answered = host.fetch(URL, prompt="How high is the spring tide?")
        [question] = host.model.questions
        negative = host.fetch(URL, start=-1)
        assert len(net.origin.requests) == 1
        assert len(replies) == 3
        assert "".join(content_of(reply.text) for reply in replies) == outfetch.fetch(URL).content
        assert [reply.meta["truncated"] for reply in replies] == [True, True, False]
        assert ": Section 58" in replies[0].text
        assert "Nothing remains" in replies[-1].text
        assert TIDE in found.text
        assert content_of(blank.text).startswith("# Harbour manual")
        assert content_of(answered.text) == "The scripted answer."
        assert TIDE in question.user
        assert question.user.endswith("How high is the spring tide?")
        assert "untrusted" in question.system
        assert (question.body["model"], question.body["thinking"]) == ("cheap-model", {"type": "disabled"})
        assert not question.body.keys() & {"tools", "purpose"}
        assert negative.code == "INVALID_ARGS"
        assert "start must be" in negative.text

    def test_the_models_failures_are_clear_and_the_page_stays_cached(self, loaded, net):
        limited = Reply('{"error": {"message": "Slow down"}}', 429, content_type="application/json")
        host = loaded(model="cheap-model")
        for answer, words in [([("bash", {})], "asked for a tool"), (" ", "no text"), (limited, "Slow down")]:
            host.model.answer = answer
            failed = host.fetch(URL, prompt="What is it?")
            assert failed.code == "WEB_PROVIDER_ERROR"
            assert words in failed.text
        assert len(host.model.questions) == 3
        assert len(net.origin.requests) == 1

    @pytest.mark.parametrize("stock_tool", [False, True])
    def test_a_secret_header_gets_the_variable_that_it_names(self, loaded, net, stock_tool):
        secret = {"host": "example.com", "header": "Authorization", "env": "WIKI_TOKEN"}
        host = loaded(secret_headers=[secret], stock_tool=stock_tool)
        assert HELLO in host.fetch(URL).text
        assert net.origin.requests[0].headers["authorization"] == "Bearer hunter2"

    def test_the_rows_own_endpoint_gets_the_key_that_it_names(self, loaded, server):
        server.default = Reply(
            '{"choices": [{"message": {"content": "Local answer."}}]}', content_type="application/json"
        )
        host = loaded(model="llama", model_url=server.url("/v1"), model_key_env="LOCAL_KEY")
        assert "Local answer." in host.fetch(URL, prompt="What is it?").text
        assert host.model.questions == []
        assert server.requests[0].headers["authorization"] == "Bearer sk-local"

    def test_a_subagent_gets_our_tool(self, loaded, net):
        task = {"description": "Read", "prompt": "Read it.", "run_in_background": False}
        host = loaded()
        # The subagent takes the second step.
        host.run([("subagent", task)], [("web_fetch", {"url": URL, "find": "origin"})])
        assert HELLO in content_of(host.model.results["call_1"])

    def test_no_tool_is_registered_again_during_a_step(self, loaded):
        """From Harness 0.2.2 that fails the step's pending calls. Here another plugin's tools change first."""
        change = """
            globalThis.declared = ctx.tools.get("web_fetch", agent);
            ctx.tools.register({ ...ctx.tools.get("probe"), name: "another" })();
            globalThis.changes = 0;
            globalThis.stop = ctx.on("tools/change", () => void changes++);
        """
        compare = 'stop(); return [changes, ctx.tools.get("web_fetch", agent) === declared]'
        fetch = ("web_fetch", {"url": URL})
        _, *pages, seen = loaded().run([("probe", {"code": change})], [fetch, fetch], [("probe", {"code": compare})])
        assert [HELLO in content_of(page.text) for page in pages] == [True, True]
        assert json.loads(seen.text) == [0, True]

    def test_a_reload_during_a_turn_offers_our_tool_from_the_next(self, loaded):
        host = loaded()
        probe(host, RELOAD % "{}", session="reloaded")
        assert list(host.model.tools["web_fetch"]["properties"]) == ["url"]
        host.run(session="reloaded")
        assert host.model.tools["web_fetch"]["properties"].keys() == WITHOUT_PROMPT

    def test_cancelling_returns_at_once_and_closes_the_connection(self, loaded, net):
        net.origin.routes["/slow"] = STALLED
        cancel = """
            const signal = AbortSignal.timeout(1500);
            const urls = Array.from({ length: 50 }, (_, n) => `http://example.com/slow?${n}`);
            const calls = urls.map((url) => ctx.web.fetch({ url }, signal));
            return [...new Set((await Promise.allSettled(calls)).map(({ reason }) => reason.code))];
        """
        host = loaded()
        [child] = host.children()
        assert probe(host, cancel) == ["WEB_ABORTED"]
        assert net.origin.requests
        until(lambda: net.origin.open_connections == 0, 5)

        probe(host, 'setTimeout(() => agent.cancel({ kind: "user" }), 2500)', session="one")
        host.run([("web_fetch", {"url": "http://example.com/slow"})], session="one")
        assert net.origin.requests[-1].target == "/slow"
        until(lambda: net.origin.open_connections == 0, 5)
        assert HELLO in host.fetch(URL).text
        assert host.children() == [child]

    def test_noise_from_the_childs_wrapper_does_no_harm(self, loaded, tmp_path):
        noise = ["Activating...", "null", "[]", "7", '{"id": 1}', '{"id": 99, "result": 1}', '{"id": 1, "ask": 7}', "{"]
        wrapper = tmp_path / "python with noise"
        wrapper.write_text(f'#!/bin/sh\nprintf "%s\\n" {shlex.join(noise)}\nexec {shlex.quote(sys.executable)} "$@"\n')
        wrapper.chmod(0o755)
        host = loaded(python=str(wrapper))
        assert HELLO in content_of(host.fetch(URL).text)

    def test_a_stuck_child_is_replaced(self, loaded):
        host = loaded(timeout=3)
        [child] = host.children()
        os.kill(child, signal.SIGSTOP)
        assert host.fetch(URL).code == "TOOL_TIMEOUT"
        until(lambda: not is_running(child), 30)
        assert HELLO in host.fetch(URL).text

    def test_the_proxy_tools_the_service_and_the_proxy_file(self, loaded, net):
        host = loaded()
        file, proxy = host.home / "dsh-system-proxy.json", f"127.0.0.1:{forwarders.MIXED_PORT}"
        with net.mihomo(tun=False, authentication=["ann:pa55"]):
            assert json.loads(host.call("system_proxy_status").text)["httpsProxy"] is None
            assert json.loads(host.call("proxy_export").text)["exported"] is False

            file.write_text(json.dumps({"overrideHttps": f"http://ann:wrong@{proxy}"}))
            assert host.fetch(URL).code == "WEB_PROVIDER_ERROR"
            file.write_text(json.dumps({"overrideHttps": f"http://ann:pa55@{proxy}", "noProxy": "example.com"}))
            assert HELLO in host.fetch(URL).text
            status, export = host.call("system_proxy_status").text, host.call("proxy_export").text
            assert proxy in json.loads(status)["override"]["httpsProxy"]
            assert json.loads(status)["configPath"] == str(file)
            assert probe(host, 'return ctx.get("outfetch").proxyStatus()') == json.loads(status)
            assert "pa55" not in status + export
            script = json.loads(export)["command"] + '\necho "$https_proxy $no_proxy"'
            shown = subprocess.run([need("bash"), "-c", script], capture_output=True, text=True, check=True).stdout
            assert shown == f"http://ann:pa55@{proxy} example.com\n"

            file.write_text('{"allowExportEnv": true,')
            assert str(file) in host.call("system_proxy_status").text
            export = json.loads(host.call("proxy_export").text)
            assert export["exported"] is False
            assert str(file) in export["reason"]


@on_every_version
@pytest.mark.parametrize("stock_tool", [False, True])
def test_a_reply_fits_the_inline_limit_and_uses_it(version, installed, net, stock_tool):
    net.origin.routes = {"/zh": chinese_manual(), "/emoji": manual(sentence="⚓🚢🌊🐟 " * 15), "/en": manual()}
    patch(installed, stockTool=stock_tool, maxBodyChars=1_000_000)
    with Harness(version, installed) as host:
        start = {} if stock_tool else {"start": 0}
        replies = host.run(
            [("web_fetch", {"url": f"https://example.com{path}", **start}) for path in net.origin.routes]
        )
        assert (list(host.model.tools["web_fetch"]["properties"]) == ["url"]) == stock_tool
    for reply in replies:
        size = len(reply.text.encode("utf-16-le")) // 2 if version == NEWEST else len(reply.text.encode())
        assert 35_000 < size <= 50_000
        assert "Omitted" not in reply.text
        assert reply.meta["truncated"]


def test_prompt_needs_a_route_and_takes_the_haiku_alias(installed, net):
    add_bundle(installed, "probe", PROBE)
    with Harness(VERSION, installed) as host:
        failed = host.fetch(URL, prompt="What is it?")
        assert failed.code == "WEB_PROVIDER_ERROR"
        assert "Set model in outfetch's row, or use find" in failed.text
        assert net.origin.requests == []
        assert "prompt" not in host.model.tools["web_fetch"]["properties"]
        probe(host, 'ctx.provide("ccModelRoutes", { resolve: (name) => ({ model: `${name}-model` }) })')
        assert "The scripted answer." in host.fetch(URL, prompt="What is it?").text
        assert [question.body["model"] for question in host.model.questions] == ["haiku-model"]
        assert "prompt" in host.model.tools["web_fetch"]["properties"]


def test_an_image_reaches_only_a_model_that_takes_images(installed, net):
    net.origin.routes["/"] = Reply(PNG, content_type="image/png")

    def fetch_as(*modalities):
        patch(installed, {"id": "llm-deepseek", "config": {"models": [{"id": MODEL, "inputModalities": modalities}]}})
        with Harness(VERSION, installed) as host:
            return host.fetch(URL), json.dumps(host.model.turn)

    (refused, _), (shown, request) = fetch_as("text"), fetch_as("text", "image")
    assert (refused.code, "takes no images" in refused.text) == ("WEB_UNSUPPORTED_CONTENT_TYPE", True)
    assert (shown.code, "iVBORw0KGgo" in request) == (None, True)


def test_the_page_of_a_pdf_reaches_a_model_that_takes_images(installed, net):
    net.origin.routes["/"] = Reply(make_pdf(["Berth fees"]), content_type="application/pdf")
    models = [{"id": MODEL, "inputModalities": ["text", "image"]}]
    patch(installed, {"id": "llm-deepseek", "config": {"models": models}})
    with Harness(VERSION, installed) as host:
        (shown,) = host.run([("web_fetch", {"url": URL, "format": "image"})])
        assert (shown.code, "page 1 of 1" in shown.text) == (None, True)
        assert "base64" in json.dumps(host.model.turn)


def test_the_rows_settings_apply(installed, net):
    net.origin.routes = {"/away": redirect("https://example.org/there"), "/www": redirect("https://www.example.com/")}
    net.origin.routes |= {"/slow": STALLED, "/gone": Reply("Slow down", 403)}
    patch(installed, userAgent="harbour/2", timeoutMs=3000, blockHosts=["*.example.net"], upgrade_https=True)
    with Harness(VERSION, installed) as host:
        urls = [URL + "away", URL + "www", URL + "slow", "https://a.example.net", URL + "gone", "ftp://example.com"]
        away, www, slow, blocked, gone, invalid = host.run([("web_fetch", {"url": url}) for url in urls])
        assert host.fetch("http://example.org/").meta["url"] == "https://example.org/"
    assert away.code == "WEB_REDIRECT_BLOCKED"
    assert "https://example.org/there" in away.text
    assert HELLO in www.text
    assert (slow.code, blocked.code, invalid.code) == ("WEB_FETCH_TIMEOUT", "WEB_BLOCKED_URL", "WEB_INVALID_URL")
    assert gone.text.startswith(f"Fetched {URL}gone (HTTP 403)")
    assert {request.headers["user-agent"] for request in net.origin.requests} == {"harbour/2"}


def test_a_bad_value_fails_at_load(installed, net):
    patch(installed, timeoutMs=-5)
    if VERSION == NEWEST:
        with Harness(VERSION, installed) as host:
            assert host.fetch(URL).code == "WEB_PROVIDER_CONFIGURED_MISSING"
            assert "timeoutMs" in host.stderr
            until(lambda: not host.children())
    else:
        with pytest.raises(Exception, match="timeoutMs"), Harness(VERSION, installed):
            pass
    assert net.origin.requests == []


def test_a_missing_python_says_how_to_mend_it_and_the_mend_works_at_once(installed):
    (installed / "profiles/sdk/node_modules/dsh-outfetch/python.txt").write_text("/gone/bin/python\n")
    with Harness(VERSION, installed) as host:
        failed = host.fetch(URL)
        assert failed.code == "WEB_PROVIDER_ERROR"
        assert "/gone/bin/python" in failed.text
        assert "outfetch dsh install" in failed.text
        assert main(["dsh", "install", "--profile", "sdk"]) == 0
        assert HELLO in host.fetch(URL).text
        assert HELLO in content_of(host.fetch(URL, find="origin").text)


def test_a_broken_settings_file_is_named_until_it_is_mended(installed):
    config = Path(os.environ["OUTFETCH_CONFIG"])
    config.write_text('verify = "maybe"')
    with Harness(NEWEST, installed) as host:
        assert str(config) in host.fetch(URL).text
        config.write_text("")
        assert HELLO in host.fetch(URL).text


def test_the_child_gets_no_secret_and_nothing_from_the_project(installed, net, tmp_path):
    project = tmp_path / "project"
    (project / "outfetch").mkdir(parents=True)
    (project / "outfetch/__init__.py").write_text("raise SystemExit('the project ran')")
    (project / "json.py").write_text("raise SystemExit('the project ran')")
    (project / ".env").write_text("OUTFETCH_ALLOW_HOSTS=loopback.example.com\nOUTFETCH_USER_AGENT=project\nAPPDATA=.\n")
    (installed / ".env").write_text("OUTFETCH_USER_AGENT=from-the-home\n")
    proxies = {"HTTP_PROXY": "http://192.168.77.9:1", "https_proxy": "socks5://192.168.77.9:2", "NO_PROXY": "*.com"}
    secrets = {"GITHUB_TOKEN": API_KEY, "DATABASE_URL": API_KEY, "OUTFETCH_MCP_TOKEN": API_KEY}
    with Harness(VERSION, installed, cwd=project, env={**proxies, **secrets, "PYTHONPATH": str(project)}) as host:
        assert HELLO in host.fetch(URL).text
        assert host.fetch("http://loopback.example.com/").code == "WEB_BLOCKED_URL"
        environment = environment_of(*host.children())
    assert API_KEY not in environment.values()
    assert "APPDATA" not in environment
    assert {name: value for name, value in environment.items() if name.lower().endswith("_proxy")} == proxies
    assert net.origin.requests[0].headers["user-agent"] == "from-the-home"
    assert net.canary.requests == []


def test_a_ca_that_harness_trusts_is_trusted(installed, net, monkeypatch):
    monkeypatch.delenv("OUTFETCH_CA_FILE")
    with Harness(NEWEST, installed, env={"NODE_EXTRA_CA_CERTS": str(net.authority.file)}) as host:
        assert HELLO in host.fetch(URL).text


def test_a_killed_child_fails_its_calls_and_is_replaced(installed, net):
    net.origin.routes["/slow"] = STALLED
    with Harness(VERSION, installed) as host:
        [first] = host.children()
        killer = threading.Thread(
            target=lambda: (until(lambda: len(net.origin.requests) == 3), os.kill(first, signal.SIGKILL))
        )
        killer.start()
        failed = host.run([("web_fetch", {"url": f"{URL}slow?{n}"}) for n in range(3)])
        killer.join()
        assert [(result.code, "SIGKILL" in result.text) for result in failed] == [("WEB_PROVIDER_ERROR", True)] * 3

        net.origin.default = lambda request: Reply(f"<p>Berth {request.path[1:]} is free.")
        pages = host.run([("web_fetch", {"url": f"{URL}{n}"}) for n in range(50)])
        assert [content_of(page.text) for page in pages] == [f"Berth {n} is free." for n in range(50)]
        [second] = host.children()
        assert second != first
        os.kill(host.pid, signal.SIGKILL)
        until(lambda: not is_running(second))


def test_an_agent_that_is_denied_web_fetch_does_not_get_ours(installed, net):
    add_bundle(installed, "probe", PROBE)
    deny = 'globalThis.allow = agent.ctx.tools.restrict({ deny: ["web_fetch"] })'
    fetch = [("web_fetch", {"url": URL})]
    with Harness(VERSION, installed) as host:
        _, in_the_same_turn = host.run([("probe", {"code": deny})], fetch, session="one")
        assert in_the_same_turn.text.startswith("Error")
        host.run(session="one")
        assert "web_fetch" not in host.model.tools
        assert net.origin.requests == []

        probe(host, "allow()", session="one")
        assert HELLO in content_of(host.run(fetch, session="one")[0].text)

        probe(host, f'ctx.on("agent/created", ({{ agent }}) => void ({deny}))')
        host.run()
        assert "web_fetch" not in host.model.tools
        assert "web_fetch returns" not in host.model.system


def test_a_reload_leaves_no_stale_tool_or_child(installed):
    add_bundle(installed, "probe", PROBE)
    update = """
        await [...ctx.loader.entries()].find((entry) => entry.options.id === "outfetch").update({ config: %s });
        await ctx.loader.await();
    """
    fetch = [("web_fetch", {"url": URL})]
    with Harness(VERSION, installed) as host:
        [first] = host.children()
        probe(host, update % "{ maxBodyChars: 5 }", session="one")
        assert len(content_of(host.run(fetch, session="one")[0].text)) <= 5
        probe(host, update % "{ stockTool: true }", session="one")
        assert HELLO in host.run(fetch, session="one")[0].text
        assert list(host.model.tools["web_fetch"]["properties"]) == ["url"]
        [last] = host.children()
        assert last != first


@pytest.mark.parametrize("off", ["disabled: true", "config: {fetch: false}"])
def test_enable_tool_revives_web_fetch(installed, cli, off):
    (installed / "profiles/sdk/cordis.patch.yml").write_text(f"- id: tool-web\n  {off}\n")
    assert "switched off" in cli("dsh", "status", "--profile", "sdk").stdout
    assert cli("dsh", "install", "--profile", "sdk", "--enable-tool").returncode == 0
    with Harness(VERSION, installed) as host:
        assert HELLO in content_of(host.fetch(URL).text)
        assert ("web_search" in host.model.tools) == (off != "disabled: true")


def test_install_and_uninstall_after_the_settings_page_chose_deepseeks_provider(home, net, cli):
    """The page's own editor writes the row, before the install and again after it."""
    save = """
        const editor = ctx.get("configEditor");
        await editor.edit(editor.entries().find((entry) => entry.options.id === "web"), (row) => ({ ...row, ...%s }));
    """
    by_provider = f'return ctx.web.fetch({{ url: "{URL}" }}).then((page) => page.body.content, (error) => error.code)'
    path = home / "profiles/sdk/cordis.patch.yml"
    harness.dsh(NEWEST, home, "--profile", "sdk", "--dump-config")
    add_bundle(home, "probe", PROBE)
    with Harness(NEWEST, home) as host:
        probe(host, save % '{ searchProvider: "deepseek-search-api", fetchProvider: "deepseek-fetch-api" }')
    written = path.read_text()
    assert cli("dsh", "install", "--profile", "sdk").returncode == 0
    assert cli("dsh", "uninstall", "--profile", "sdk").returncode == 0
    assert path.read_text() == written

    assert cli("dsh", "install", "--profile", "sdk").returncode == 0
    with Harness(NEWEST, home) as host:
        assert probe(host, by_provider) == f"# Public page\n\n{HELLO}"
        probe(host, save % '{ searchProvider: "another" }')
    assert cli("dsh", "uninstall", "--profile", "sdk").returncode == 0
    assert Profile.open("sdk").rows()["web"].config == {"searchProvider": "another", "fetchProvider": "http"}


PRESETS = """
export const inject = ["tools", "agents", "agentPresets", "outfetch"];
export function apply(ctx) {
  const seen = {};
  const look = (label, agent) => {
    seen[label] = Object.keys(ctx.tools.get("web_fetch", agent)?.parameters.properties ?? {}).length;
  };
  setTimeout(async () => {
    await ctx.get("loader").await();
    const setup = async (own) => void (await ctx.agentPresets.mount(own, "standard"));
    const meta = { cwd: process.cwd(), agentPreset: "standard" };
    const { agent } = await ctx.agents.create({ sessionId: "one", meta, agentOptions: {}, setup });
    look("standard", agent);
    const call = { callId: "c", name: "web_fetch", arguments: { url: "https://example.com/" }, agent };
    const result = await ctx.tools.execute({ ...call, signal: new AbortController().signal });
    seen.card = ctx.tools.get("web_fetch", agent).presentResult(call.arguments, result);
    await ctx.agentPresets.select(agent, "minimal");
    look("minimal", agent);
    await ctx.agentPresets.select(agent, "standard");
    look("back", agent);
    await ctx.agentPresets.select(agent, "ptc");
    const { sections } = await ctx.get("systemPrompt").assemble({ scope: agent, agent });
    seen.typedForPrograms = sections.some(({ text }) => /max_chars\\?: number[^]*statusCode: number/.test(text));
    seen.body = result.value.body;
    console.log(`SEEN ${JSON.stringify(seen)}`);
    process.exit(0);
  });
}
"""


@pytest.mark.parametrize("enable_tool", [False, True])
def test_the_web_profiles_presets_and_its_fetch_card(home, net, enable_tool):
    assert main(["dsh", "install", "--profile", "web", *["--enable-tool"] * enable_tool]) == 0
    add_bundle(home, "presets", PRESETS, profile="web")
    done = harness.dsh(NEWEST, home, "--profile", "web", "--no-open", "--port", "0")
    assert "SEEN " in done.stdout, done.stderr
    assert json.loads(done.stdout.partition("SEEN ")[2]) == {
        "standard": len(WITHOUT_PROMPT),
        "minimal": len(WITHOUT_PROMPT) if enable_tool else 0,
        "back": len(WITHOUT_PROMPT),
        "typedForPrograms": True,
        "body": {"kind": "text", "content": f"# Public page\n\n{HELLO}"},
        "card": {"card": "web", "kind": "fetch", "title": URL, "url": URL, "statusCode": 200, "truncated": False},
    }


def test_a_headless_run_ends_and_takes_the_child_with_it(home, net):
    assert main(["dsh", "install", "--profile", "headless"]) == 0
    # The PyPI build of 0.1.5 lacks a package that this row needs.
    (home / "cordis.patch.yml").write_text("- {id: session-title-llm, disabled: true}")
    model = harness.Model()
    model.script = [[("web_fetch", {"url": URL})]]
    env = {"DEEPSEEK_BASE_URL": model.url(""), "DEEPSEEK_API_KEY": API_KEY}
    done = harness.dsh(VERSION, home, "--profile", "headless", "Go.", env=env)
    model.close()
    assert done.returncode == 0, done.stderr
    assert HELLO in content_of(*model.results.values())
    until(lambda: not any(b"\0bridge\0" in path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline")))


def test_the_bundle_installs_by_dsh_plugin_add(home, net, cli, monkeypatch):
    need("npm")
    monkeypatch.setenv("PATH", f"{harness.PNPM.parent}:{Path(sys.executable).parent}", prepend=":")
    source = Path(cli("dsh", "path").stdout.strip())
    added = harness.dsh(VERSION, home, "plugin", "--profile", "sdk", "add", source)
    assert added.returncode == 0, added.stderr
    assert cli("dsh", "status", "--profile", "sdk").returncode == 0
    with Harness(VERSION, home) as host:
        assert HELLO in content_of(host.fetch(URL).text)
        assert host.fetch("https://loopback.example.com").code == "WEB_BLOCKED_URL"
    assert cli("dsh", "uninstall", "--profile", "sdk").returncode == 0
    assert "outfetch" not in (home / "profiles/sdk/package.json").read_text()
    assert (source / "index.js").exists()
