"""A secret in a configured URL reaches its server, and no output."""

import asyncio
import json
import random

import pytest

from outfetch import FetchError, UsageError, fetch
from outfetch.proxy import effective, router
from outfetch.proxy.config import Detected
from outfetch.proxy.status import describe, proxy_status
from outfetch.settings.schema import SUMMARIES, Settings
from outfetch.urls.proxy import masked
from outfetch.urls.url import without_secrets
from testnet.http import Reply

SHAPES = [
    "{scheme}://{host}/x?key=hunter2",
    "{scheme}://{host}/x#hunter2",
    "{scheme}://ann:hunter2@{host}/x?user=ann@corp&key=hunter2",
    "{scheme}://{host}?user=ann@corp&key=hunter2",
    "{scheme}://ann:hunter2?hunter2@{host}/x",
    "{scheme}://ann:[hunter2]：@{host}/x",
]


@pytest.mark.parametrize(
    "command", [("proxy", "status"), ("proxy", "status", "--json"), ("proxy", "export"), ("doctor",), ("example.com",)]
)
def test_no_command_shows_a_pac_urls_secrets(cli, server, monkeypatch, command):
    server.default = Reply("Gone", 404)
    monkeypatch.delenv("OUTFETCH_PROXY", raising=False)
    monkeypatch.setenv("OUTFETCH_PAC_URL", f"http://ann:hunter2@127.0.0.1:{server.port}/x.pac?key=hunter2#hunter2")
    done = cli(*command, "-v")
    assert f"127.0.0.1:{server.port}/x.pac?***" in done.stdout + done.stderr
    assert "hunter2" not in done.stdout + done.stderr
    assert all(request.target == "/x.pac?key=hunter2" for request in server.requests)


@pytest.mark.parametrize("scheme", ["http", "ftp", "file"])
@pytest.mark.parametrize("shape", SHAPES)
def test_nor_those_of_the_systems_script(server, monkeypatch, shape, scheme):
    async def detect():
        return Detected("gnome", pac_url=shape.format(scheme=scheme, host=f"127.0.0.1:{server.port}"))

    server.default = Reply("Gone", 404)
    monkeypatch.delenv("OUTFETCH_PROXY", raising=False)
    for module in (effective, router):
        monkeypatch.setattr(module, "detect", detect)
    with pytest.raises(FetchError, match="The PAC script") as caught:
        fetch("https://example.com")
    settings = Settings.load()
    assert "hunter2" not in f"{caught.value} {asyncio.run(proxy_status(settings))} {asyncio.run(describe(settings))}"


@pytest.mark.parametrize("key", SUMMARIES)
def test_no_settings_error_quotes_a_secret(key):
    texts = [shape.format(scheme=scheme, host="a.test") for shape in SHAPES for scheme in ("https", "htps")]
    if key.endswith("doh_urls"):
        texts += ["https://a.test/x?key=a,hunter2", "https://ann:hunter2,hunter2@a.test/x"]
    for text in texts:
        try:
            said = repr(Settings.load({key: text}))
        except UsageError as error:
            said = str(error)
        assert "hunter2" not in said


def test_dsh_status_quotes_no_secret(home, cli):
    (home / "profiles/web").mkdir(parents=True)
    assert cli("dsh", "install", "--profile", "web").returncode == 0
    url = "htp://a.test/x?key=hunter2"
    (home / "profiles/web/cordis.patch.yml").write_text(json.dumps([{"id": "outfetch", "config": {"modelUrl": url}}]))
    (home / "dsh-system-proxy.json").write_text(json.dumps({"overridePac": url}))
    done = cli("dsh", "status", "--profile", "web")
    said = done.stdout + done.stderr
    assert (said.count("htp://a.test/x?***"), "hunter2" in said) == (2, False)


def test_a_models_error_does_not_echo_the_query_of_its_url(server):
    def refuse(request):
        said = {"error": {"message": f"Invalid URL (POST {request.target}), for the key hunter2/a"}}
        return Reply(json.dumps(said), 404, content_type="application/json")

    server.routes["/"], server.default = Reply("<p>Boats moor along the quay."), refuse
    with pytest.raises(FetchError, match=r"POST /v1/chat/completions\?\*\*\*") as caught:
        fetch(server.url(), prompt="Where?", model="cheap", model_url=server.url("/v1?key=hunter2%2Fa"))
    assert "hunter2" not in str(caught.value)


def test_no_mix_of_delimiters_uncovers_a_secret():
    generator = random.Random(12)

    def secret(delimiters):
        return "hunter2" + "".join(generator.choice(delimiters) + "hunter2" for _ in range(generator.randrange(4)))

    for _ in range(3000):
        userinfo = generator.choice(["", f"ann:{secret(':/?#')}@", f"ann:{secret(':@?#')}@"])
        end = generator.choice(["", "?" + secret("@:/?#&= "), "#" + secret("@:/?#")])
        url = generator.choice(["", "http://"]) + userinfo + generator.choice(["a.test", "[::1]:81/x.pac"]) + end
        assert "hunter2" not in masked(url) + without_secrets(url), url
