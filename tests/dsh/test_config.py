"""The plugin's row, and dsh-system-proxy.json."""

import json

import pytest

from outfetch.dsh.config import Row
from outfetch.dsh.proxy_file import ProxyFile
from outfetch.errors import FetchError, UsageError
from outfetch.settings.schema import SUMMARIES, Settings


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"enabled": False}, {"fake_ip": False}),
        ({"fakeIpRanges": ["28.0.0.0/8"]}, {"fake_ip_ranges": "28.0.0.0/8"}),
        ({"cidrs": ["28.0.0.0/8"]}, {"fake_ip_ranges": "28.0.0.0/8"}),
        ({"maxResponseBytes": 5}, {"max_bytes": 5}),
        ({"maxBytes": 5, "maxBodyChars": 6}, {"max_bytes": 5, "max_chars": 6}),
        ({"timeoutMs": 1500, "maxRedirects": 0}, {"timeout": 1.5, "max_redirects": 0}),
        ({"userAgent": "a/1", "upgrade-https": "yes"}, {"user_agent": "a/1", "upgrade_https": True}),
        ({"allowHosts": ["a.lan"], "blockHosts": "b.com"}, {"allow_hosts": "a.lan", "block_hosts": "b.com"}),
        ({"redirects": "any", "timeoutMs": None, "python": "p", "stockTool": True}, {"redirects": "any"}),
        (dict.fromkeys(SUMMARIES), {}),
        (None, {}),
    ],
)
def test_other_plugins_keys(theirs, ours):
    assert Row.read(theirs).settings == Settings.load({"redirects": "same-site", "render": "auto", **ours})


def test_the_row_beats_the_environment_which_beats_the_plugins_default(monkeypatch):
    monkeypatch.setenv("OUTFETCH_REDIRECTS", "any")
    assert Row.read({}).settings.redirects == "any"
    assert Row.read({"redirects": "same-origin"}).settings.redirects == "same-origin"


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"timeoutMs": "soon"}, "timeoutMs"),
        ({"cidrs": ["127.0.0.0/8"]}, "cidrs.*overlaps"),
        ({"enabled": "perhaps"}, "enabled"),
        ({"stockTool": 7}, "stockTool"),
        ({"allowHost": []}, "allowHost.*allow_hosts"),
        ({"maxBytes": 1, "maxResponseBytes": 2}, "both maxBytes and maxResponseBytes"),
        ({"provider": "p"}, "no model"),
        (["verify"], "mapping"),
    ],
)
def test_a_bad_row_names_its_key(config, words):
    with pytest.raises(UsageError, match=words):
        Row.read(config)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_proxy_file_as_people_save_it(tmp_path, encoding):
    content = {
        "OverrideHttp": " a:1 ",
        "overrideHttps": " ",
        "overridePac": None,
        "noProxy": ["x", "y"],
        "_note": "备注",
    }
    (tmp_path / "f").write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding, newline="\r\n")
    file = ProxyFile.read(tmp_path / "f")
    assert file.routing == {"proxy_http": "a:1"}
    assert file.for_export(Settings()).no_proxy == ("x", "y")


@pytest.mark.parametrize(("setting", "key"), [(True, False), (False, True), (True, "false")])
def test_either_switch_turns_export_off(tmp_path, setting, key):
    (tmp_path / "f").write_text(json.dumps({"allowExportEnv": key}))
    assert not ProxyFile.read(tmp_path / "f").for_export(Settings(allow_export=setting)).allow_export


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"[]",
        b"\xff{}",
        b'{"allowExportEnv": 7}',
        b'{"allowExport": false}',
        b'{"overrideHttp": "ftp://a:pa55@b"}',
    ],
)
def test_a_broken_proxy_file_is_named(tmp_path, content):
    (tmp_path / "broken.json").write_bytes(content)
    with pytest.raises(FetchError, match=r"broken\.json") as caught:
        ProxyFile.read(tmp_path / "broken.json")
    assert "pa55" not in caught.value.message
