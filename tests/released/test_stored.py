"""What users stored or installed with a release still works. Each folder is named for its commit, and never changes."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from outfetch.settings.schema import Settings
from testnet import harness
from testnet.harness import Harness
from testnet.http import Reply
from tests.support import PNG, TIDE, content_of, manual

RELEASES = Path(__file__).parent
URL = "https://example.com/"


def as_written(key, loaded):
    """A loaded setting, in the form that a file gives it."""
    if key.endswith("_hosts"):
        return [entry.text for entry in loaded.entries]
    if key == "secret_headers":
        return [{"host": origin.removeprefix("https://"), "header": name, "env": env} for origin, name, env in loaded]
    return list(loaded) if isinstance(loaded, tuple) else loaded


@pytest.mark.parametrize("release", ["a7d2a37", "03d6d56"])
def test_a_settings_file_with_every_key_opens_whole(release, tmp_path, monkeypatch, authority):
    text = (RELEASES / release / "config.toml").read_text(encoding="utf-8")
    text = text.replace("@CA_FILE@", str(authority.file)).replace("@PROGRAM@", sys.executable)
    (tmp_path / "config.toml").write_text(text, encoding="utf-8")
    monkeypatch.setenv("OUTFETCH_CONFIG", str(tmp_path / "config.toml"))
    written = tomllib.loads(text)
    for key in written:
        monkeypatch.delenv(f"OUTFETCH_{key.upper()}", raising=False)

    settings = Settings.load()

    assert [str(pool) for pool in settings.fake_ip_ranges] == ["198.18.0.0/16", "fc00::/18"]
    del written["fake_ip_ranges"]
    assert {key: as_written(key, getattr(settings, key)) for key in written} == written


@pytest.fixture
def home_of_03d6d56(home):
    """A Harness home as that release's `dsh install` left it, with a row and a proxy file of the user's."""
    frozen, profile = RELEASES / "03d6d56", home / "profiles/sdk"
    bundle = shutil.copytree(frozen / "bundle", profile / "node_modules/dsh-outfetch")
    (bundle / "python.txt").write_text(f"{sys.executable}\n", encoding="utf-8")
    shutil.copy(frozen / "profile.json", profile / "package.json")
    shutil.copy(frozen / "cordis.patch.yml", profile)
    shutil.copy(frozen / "dsh-system-proxy.json", home)
    return home


def test_the_installed_plugin_serves_in_the_real_harness(net, home_of_03d6d56):
    net.origin.routes |= {"/": manual(), "/chart": Reply(PNG, content_type="image/png")}
    env = {"WIKI_TOKEN": "Bearer hunter2"}
    with net.mihomo(), Harness(harness.NEWEST, home_of_03d6d56, env=env) as host:
        page, found = host.fetch(URL), host.fetch(URL, find="spring tide")
        answered = host.fetch(URL, prompt="How high is the spring tide?")
        refused = [host.fetch(url).code for url in ("https://192.168.77.1/", "https://a.example.net/")]
        image = host.fetch(f"{URL}chart")
        assert (image.code, "iVBORw0KGgo" in json.dumps(host.model.turn)) == (None, True)
        proxies = json.loads(host.call("system_proxy_status").text)

    assert "## Section 1\n" in page.text
    assert TIDE in found.text
    assert content_of(answered.text) == "The scripted answer."
    assert (refused, net.canary.connections) == (["WEB_BLOCKED_URL"] * 2, 0)
    sent = net.origin.requests[0].headers
    assert (sent["user-agent"], sent["authorization"]) == ("harbour/1.0", "Bearer hunter2")
    assert "127.0.0.1:3128" in proxies["override"]["httpProxy"]
    assert (proxies["noProxy"], proxies["allowExportEnv"]) == ("localhost,.corp", False)


def test_status_finds_no_problem_in_the_installed_plugin(home_of_03d6d56, cli):
    done = cli("dsh", "status", "--profile", "sdk")
    assert (done.returncode, "Plugin: version 0.2.0" in done.stdout) == (0, True), done.stdout
