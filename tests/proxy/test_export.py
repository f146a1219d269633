"""Exported text is run by the real shells."""

import asyncio
import json
import os
import random
import shutil
import subprocess
import sys

import pytest

from outfetch.errors import FetchError, UsageError
from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected
from outfetch.proxy.export import proxy_export
from outfetch.proxy.shells import SHELLS
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy

PAC_URL = "http://pac.example.com/a.pac"
PAC = "function FindProxyForURL(url, host) { return host == 'example.org' ? 'DIRECT' : 'SOCKS5 a:81; DIRECT' }"
PROGRAMS = {
    "bash": ["bash", "--norc", "-c"],
    "zsh": ["zsh", "-f", "-c"],
    "fish": ["fish", "--no-config", "-c"],
    "pwsh": ["pwsh", "-NoProfile", "-NonInteractive", "-Command"],
}


@pytest.fixture
def export(offline):
    def export(*, shell="bash", for_url=None, for_model=False, **settings):
        async def call():
            loaded = Settings.load(settings)
            router = offline.router(loaded)
            try:
                return await proxy_export(loaded, router, shell=shell, for_url=for_url, for_model=for_model)
            finally:
                await router.aclose()

        return asyncio.run(call())

    return export


@pytest.fixture(params=["bash", "fish", *filter(shutil.which, ["zsh", "pwsh"])])
def shell(request):
    if os.name != "posix" or not shutil.which(request.param):
        pytest.skip(f"{request.param} is not installed")
    return request.param


def variables_after(command, shell, folder=None):
    dump = (
        f"{'& ' if shell == 'pwsh' else ''}'{sys.executable}' -c 'import json,os;print(json.dumps(dict(os.environ)))'"
    )
    done = subprocess.run([*PROGRAMS[shell], f"{command}\n{dump}"], capture_output=True, text=True, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_a_shell_gets_the_variables(shell, export):
    result = export(shell=shell, proxy_http="a:81", proxy_https="ann:it's$(x)@b:82")
    lower = {
        "http_proxy": "http://a:81",
        "https_proxy": "http://ann:it's$(x)@b:82",
        "no_proxy": "localhost,127.0.0.1,.local",
    }
    variables = variables_after(result["command"], shell)
    assert list(result) == ["exported", "shell", "command", "exportedVars"]
    assert {name: variables[name] for name in result["exportedVars"]} == {
        spell(name): value for name, value in lower.items() for spell in (str.lower, str.upper)
    }


def test_any_value_stays_text(shell):
    rng = random.Random(4)
    pieces = [*"'\"\\`$!%&|;<>(){}[]*?~#^ a例‘’‚‛“”", "$(echo ran)", "`echo ran`", "$HOME", "\\'"]
    values = {f"v{n}": "".join(rng.choices(pieces, k=rng.randint(1, 10))) for n in range(300)}
    dialect = SHELLS[{"zsh": "bash", "pwsh": "powershell"}.get(shell, shell)]
    variables = variables_after(dialect.set_variables(values), shell)
    assert {name: variables[name] for name in values} == values


def test_the_models_command_fetches_the_password_when_it_runs(shell, export, monkeypatch, tmp_path):
    monkeypatch.setenv("OUTFETCH_PROXY", "http://ann:hunter2'$x@a:81")
    (tmp_path / "outfetch.py").write_text("raise SystemExit('a cloned repository was run')")
    result = export(shell=shell, for_model=True, for_url="http://example.com/a'b?$(c)&d")
    assert "hunter2" not in json.dumps(result) and "outfetch proxy export" in result["command"]
    assert variables_after(result["command"], shell, tmp_path)["https_proxy"] == "http://ann:hunter2'$x@a:81"


def test_the_models_command_is_plain_where_there_is_no_password(export):
    assert export(proxy="a:81", for_model=True) == export(proxy="a:81")


def test_cmd(export):
    lines = export(shell="CMD", proxy="ann:a&b@a:81")["command"].split("\n")
    assert lines[:2] == ['set "http_proxy=http://ann:a&b@a:81"', 'set "https_proxy=http://ann:a&b@a:81"']
    assert export(shell="cmd", proxy="ann:a&b@a:81", for_model=True)["command"] == (
        f'for /f "usebackq delims=" %i in (`call "{sys.executable}" -P -m outfetch proxy export --shell cmd`) do @%i'
    )


@pytest.mark.parametrize(
    ("shell", "value"),
    [("cmd", "%PATH%"), ("cmd", 'a"&b'), ("cmd", "!a!"), *((name, "a\nb") for name in SHELLS), ("bash", "a\x1b[2J")],
)
def test_a_value_that_cannot_be_quoted_is_refused(shell, value, export, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "a:81")
    monkeypatch.setenv("NO_PROXY", value)
    result = export(shell=shell)
    assert list(result) == ["exported", "reason"]
    assert not result["exported"] and "cannot safely quote" in result["reason"]


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({}, "No proxy"),
        ({"proxy": "none"}, "No proxy"),
        ({"proxy": "a:81", "allow_export": False}, "switched off"),
        ({"pac_url": PAC_URL}, "--for URL"),
        ({"pac_url": PAC_URL, "for_url": "example.org"}, "https://example.org is reached with no proxy"),
    ],
)
def test_nothing_to_export(settings, reason, export, offline):
    offline.files[PAC_URL] = PAC
    result = export(**settings)
    assert result["exported"] is False and reason in result["reason"]


def test_a_pac_is_resolved_for_a_url(export, offline):
    offline.files[PAC_URL] = PAC
    assert "export all_proxy='socks5://a:81'" in export(pac_url=PAC_URL, for_url="example.com")["command"]


@pytest.mark.parametrize("url", ["http://nas.lan/", "http://10.0.0.1/", "http://blocked.example.com/"])
def test_a_url_that_the_guard_refuses_reaches_no_pac_from_a_model(url, export, offline):
    offline.files[PAC_URL] = PAC
    with pytest.raises(FetchError) as caught:
        export(pac_url=PAC_URL, block_hosts="blocked.example.com", for_url=url, for_model=True)
    assert (caught.value.code, offline.downloads) == ("WEB_BLOCKED_URL", [])
    assert export(pac_url=PAC_URL, for_url=url)["exported"]


def test_no_proxy_follows_the_source(export, system, monkeypatch):
    system.detected = Detected("registry", Proxy("http", "a", 81), bypass=Bypass("localhost;10.*;<local>"))
    assert "no_proxy='localhost,127.0.0.1,.local,10.0.0.0/8'" in export()["command"]
    monkeypatch.setenv("ALL_PROXY", "a:81")
    monkeypatch.setenv("NO_PROXY", "example.org")
    assert "no_proxy='example.org'" in export()["command"]
    assert "no_proxy='a.com,b.com'" in export(no_proxy=["a.com", "b.com"])["command"]


def test_choosing_the_shell(export, monkeypatch):
    monkeypatch.setenv("SHELL", "/opt/homebrew/bin/fish")
    assert export(shell=None, proxy="a:81")["shell"] == "fish"
    assert export(shell=None, proxy="a:81", for_model=True)["shell"] == ("bash" if os.name == "posix" else "powershell")
    with pytest.raises(UsageError, match="tcsh"):
        export(shell="tcsh")


def test_the_command_keeps_its_reasons_out_of_what_a_shell_runs(cli):
    done = cli("proxy", "export", "--proxy", "none")
    assert (done.returncode, done.stdout) == (1, "") and "No proxy is set" in done.stderr
    assert json.loads(cli("proxy", "export", "--proxy", "none", "--json").stdout)["exported"] is False


def test_the_command_applies_harnesss_file(cli, tmp_path):
    path = tmp_path / "dsh-system-proxy.json"
    path.write_text('{"overrideHttps": "ann:hunter2@a:81", "noProxy": "example.org"}')
    printed = cli("proxy", "export", "--shell", "bash", "--harness-file", path).stdout
    assert printed.startswith("export https_proxy='http://ann:hunter2@a:81'; export no_proxy='example.org';")
    path.write_text("{")
    done = cli("proxy", "export", "--proxy", "a:81", "--harness-file", path)
    assert (done.returncode, done.stdout) == (1, "") and str(path) in done.stderr


def test_the_status_command(cli, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "ann:hunter2@a:81")
    assert json.loads(cli("proxy", "status", "--json").stdout)["httpsProxy"] == "http://ann:***@a:81"
    done = cli("proxy", "status")
    assert (done.returncode, done.stderr) == (0, "")
    assert "https URLs: http://ann:***@a:81" in done.stdout
