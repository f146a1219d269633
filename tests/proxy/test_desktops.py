"""GNOME through the real gsettings, and KDE through its file."""

import sys

import pytest

from outfetch.proxy.sources import kde, read_system
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import parse_url

KIOSLAVERC = """ProxyUrlDisplayFlags=15

[Cache]
ProxyType=0

[Proxy Settings]
NoProxyFor=example.org, 10.0.0.0/8 .example.net
Proxy Config Script=file:///etc/proxy.pac
ProxyType=1
ReversedException=false
httpProxy[$e]=http://proxy.example.com 3128
httpsProxy=//:0
socksProxy=socks://127.0.0.1 1080
"""


def test_gnome_ignores_hosts_left_behind_when_switched_off(gsettings):
    gsettings("http", host="proxy.example.com", port=81)
    detected = read_system("linux")
    assert (detected.is_set, detected.problem) == (False, None)


def test_gnome_manual(gsettings):
    gsettings(mode="manual", ignore_hosts=["localhost", "10.0.0.0/8", "*.example.org", "例子.中国"])
    gsettings("socks", host="::1", port=1080)
    assert read_system("linux").https == Proxy("socks5", "::1", 1080)
    gsettings("http", host="a.example.com", port=81)
    gsettings("https", host="b.example.com")
    assert read_system("linux").https == Proxy("http", "a.example.com", 81)
    gsettings("https", port=82)
    detected = read_system("linux")
    assert (detected.source, detected.http.port, detected.https.port) == ("gnome", 81, 82)
    hosts = ["10.1.1.1", "a.example.org", "例子.中国", "example.com"]
    assert [detected.bypass.covers(parse_url(host)) for host in hosts] == [True, True, True, False]


def test_gnome_empty_ignore_list(gsettings):
    gsettings(mode="manual", ignore_hosts=[])
    assert read_system("linux").bypass.text == ""


@pytest.mark.parametrize("password", ['it\'s "a" \\ p@ss:/#%41', "密码\u200b\t😀\U000e0001"])
def test_gnome_credentials_go_to_their_own_server_alone(gsettings, password, monkeypatch):
    quoted = "'" + password.replace("\\", "\\\\").replace("'", "\\'") + "'"
    gsettings(mode="manual")
    gsettings("http", host="a", port=81, authentication_user="ann", authentication_password=quoted)
    assert read_system("linux").http == Proxy("http", "a", 81)
    gsettings("http", use_authentication="true")
    gsettings("https", host="a", port=81)
    monkeypatch.setenv("LC_ALL", "C")
    assert read_system("linux").https == Proxy("http", "a", 81, "ann", password)
    gsettings("https", host="b")
    assert read_system("linux").https == Proxy("http", "b", 81)


def test_gnome_automatic(gsettings):
    gsettings(mode="auto")
    detected = read_system("linux")
    assert (detected.wpad, detected.is_set) == (True, False)
    gsettings(autoconfig_url="http://pac.example.com/a.pac")
    detected = read_system("linux")
    assert (detected.wpad, detected.pac_url) == (False, "http://pac.example.com/a.pac")


def test_a_missing_gsettings_is_a_problem_to_report(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    detected = read_system("linux")
    assert (detected.is_set, detected.problem) == (False, "gsettings is not installed")


@pytest.mark.parametrize(
    ("desktop", "gnome_mode", "source"),
    [("KDE", "manual", "kde"), ("ubuntu:GNOME", "none", "none"), ("", "manual", "gnome"), ("", "none", "kde")],
)
def test_the_running_desktop_decides(desktop, gnome_mode, source, gsettings, blank_desktop, monkeypatch):
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", desktop)
    (blank_desktop / "kioslaverc").write_text(KIOSLAVERC)
    gsettings(mode=gnome_mode)
    gsettings("http", host="a", port=81)
    assert read_system("linux").source == source


@pytest.mark.parametrize(
    "saved",
    [
        KIOSLAVERC,
        "\ufeff" + KIOSLAVERC.replace("\n", " \r\n"),
        KIOSLAVERC.replace("=", " = "),
        KIOSLAVERC.replace("=1\n", '="1"\n'),
    ],
)
def test_kde_manual(saved, blank_desktop):
    (blank_desktop / "kioslaverc").write_bytes(saved.encode())
    detected = kde.read()
    assert detected.http == Proxy("http", "proxy.example.com", 3128)
    assert detected.https == Proxy("socks5", "127.0.0.1", 1080)
    assert detected.pac_url is None
    hosts = ["a.example.org", "10.1.1.1", "a.example.net", "example.com"]
    assert [detected.bypass.covers(parse_url(host)) for host in hosts] == [True, True, True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="a colon parts the folders in XDG_CONFIG_DIRS")
def test_kde_user_keys_beat_the_administrators(blank_desktop):
    (blank_desktop / "defaults").mkdir()
    (blank_desktop / "defaults" / "kioslaverc").write_text(KIOSLAVERC)
    (blank_desktop / "kioslaverc").write_text("ProxyType=0\n[Proxy Settings]\nhttpProxy=mine:81\n")
    assert kde.read().http == Proxy("http", "mine", 81)


def test_kde_reversed_exceptions(offline, system):
    system.detected = kde.parse(KIOSLAVERC.replace("=false", "=true"), {})
    assert offline.routes("http://example.org", "http://example.com") == ["http://proxy.example.com:3128", "direct"]


@pytest.mark.parametrize(
    ("kind", "pac_url", "wpad"), [(0, None, False), (2, "file:///etc/proxy.pac", False), (3, None, True)]
)
def test_kde_other_types(kind, pac_url, wpad):
    detected = kde.parse(KIOSLAVERC.replace("ProxyType=1", f"ProxyType={kind}"), {})
    assert (detected.http, detected.pac_url, detected.wpad) == (None, pac_url, wpad)


def test_kde_values_that_name_variables():
    text = "[Proxy Settings]\nProxyType=4\nhttpProxy=WEB\nhttpsProxy=UNSET\nNoProxyFor=SKIP\n"
    detected = kde.parse(text, {"WEB": "a:81", "SKIP": "example.org"})
    assert (detected.http, detected.https, detected.bypass.text) == (Proxy("http", "a", 81), None, "example.org")


@pytest.mark.parametrize(
    ("kind", "written", "read"),
    [
        (1, "https://127.0.0.1:7890", "http://127.0.0.1:7890"),
        (1, "HTTPS://127.0.0.1 7890", "http://127.0.0.1:7890"),
        (1, "https://ann:secret@proxy:7890", "https://ann:secret@proxy:7890"),
        (4, "SECURE", "https://proxy:7890"),
    ],
)
def test_kde_https_in_a_field_is_a_plain_proxy(kind, written, read):
    text = f"[Proxy Settings]\nProxyType={kind}\nhttpsProxy={written}\n"
    assert kde.parse(text, {"SECURE": "https://proxy:7890"}).https.secret_url == read


def test_gnome_https_in_a_field_is_a_plain_proxy(gsettings):
    gsettings(mode="manual")
    gsettings("https", host="https://127.0.0.1", port=7890)
    assert read_system("linux").https == Proxy("http", "127.0.0.1", 7890)
