"""These systems are tested from written samples of what they report."""

import os
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from outfetch.proxy.config import Unusable
from outfetch.proxy.sources import common, macos, read_system, windows
from outfetch.urls.proxy import Proxy

CLASH = """<dictionary> {
  ExceptionsList : <array> {
    0 : *.local
    1 : 169.254/16
    2 : wiki.example.com
  }
  ExcludeSimpleHostnames : 1
  FTPPassive : 1
  HTTPEnable : 1
  HTTPPort : 7890
  HTTPProxy : 127.0.0.1
  HTTPSEnable : 1
  HTTPSPort : 7891
  HTTPSProxy : 127.0.0.1
  ProxyAutoConfigEnable : 0
  ProxyAutoConfigURLString : http://old.example.com/old.pac
  SOCKSEnable : 1
  SOCKSPort : 7892
  SOCKSProxy : ::1
}
"""
SCOPED = """<dictionary> {
  HTTPSEnable : 0
  HTTPSPort : 81
  HTTPSProxy : old.example.com
  __SCOPED__ : <dictionary> {
    utun4 : <dictionary> {
      ExceptionsList : <array> {
        0 : *
      }
      HTTPSEnable : 1
      HTTPSPort : 82
      HTTPSProxy : vpn.example.com
    }
  }
}
"""
posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in for scutil is a shell script")


def scutil(**values):
    return "<dictionary> {\n" + "".join(f"  {key} : {value}\n" for key, value in values.items()) + "}\n"


def test_macos_manual_proxies_and_exceptions(offline, system):
    system.detected = macos.parse(CLASH)
    assert offline.routes("http://example.com", "https://example.com", "https://a.wiki.example.com") == [
        "http://127.0.0.1:7890",
        "http://127.0.0.1:7891",
        "http://127.0.0.1:7891",
    ]
    assert set(offline.routes("printer.local", "169.254.3.3", "wiki.example.com", "nas")) == {"direct"}


def test_macos_socks_is_the_fallback():
    detected = macos.parse(CLASH.replace("HTTPSEnable : 1", "HTTPSEnable : 0"))
    assert (detected.http.port, detected.https) == (7890, Proxy("socks5", "::1", 7892))


def test_macos_scoped_entries_are_not_the_default_route():
    assert not macos.parse(SCOPED).is_set
    detected = macos.parse(SCOPED.replace("HTTPSEnable : 0", "HTTPSEnable : 1"))
    assert (detected.https, detected.bypass.text) == (Proxy("http", "old.example.com", 81), "")


def test_macos_pac():
    url = "http://pac.example.com:81/a.pac?b={c}"
    assert macos.parse(scutil(ProxyAutoConfigEnable=1, ProxyAutoConfigURLString=url)).pac_url == url


def test_macos_discovery_is_not_followed_though_it_names_a_pac():
    detected = macos.parse(
        scutil(ProxyAutoConfigEnable=1, ProxyAutoConfigURLString="http://wpad/wpad.dat", ProxyAutoDiscoveryEnable=1)
    )
    assert (detected.wpad, detected.pac_url) == (True, None)


@pytest.mark.parametrize("host", ["proxy.example.com", "http://proxy.example.com/", "proxy.example.com:81"])
def test_macos_host_field_as_people_fill_it(host):
    assert macos.parse(scutil(HTTPEnable=1, HTTPProxy=host, HTTPPort=81)).http == Proxy("http", "proxy.example.com", 81)


@posix
@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (f"[ \"$1\" = --proxy ] && printf '%s' '{CLASH}'", None),
        ("echo no store >&2; exit 3", "scutil failed with status 3: 'no store'"),
        ("echo No such key", "scutil printed no dictionary"),
        ("exec sleep 30", "scutil gave no answer in 1 seconds"),
    ],
)
def test_macos_runs_scutil(script, problem, tmp_path, monkeypatch):
    (tmp_path / "scutil").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "scutil").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(common, "TOOL_SECONDS", 1)
    detected = read_system("darwin")
    assert (detected.problem, detected.is_set) == (problem, problem is None)


@pytest.mark.parametrize(
    ("server", "http", "https"),
    [
        ("127.0.0.1:7890", "http://127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("http://127.0.0.1:7890", "http://127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("https=proxy.example.com:81", "None", "http://proxy.example.com:81"),
        ("http=a:81;https=b:82;ftp=c:83;socks=d:84", "http://a:81", "http://b:82"),
        ("HTTP = a:81 ; socks=d:84;", "http://a:81", "socks4://d:84"),
        ("http=a:81 https=https://b:82", "http://a:81", "https://b:82"),
        ("socks=socks5://d:84", "socks5://d:84", "socks5://d:84"),
        ("ann:a=b@a:81", "http://a:81", "http://a:81"),
        ("ftp=c:83", "None", "None"),
        ("", "None", "None"),
    ],
)
def test_windows_proxy_server(server, http, https):
    detected = windows.parse({"ProxyEnable": 1, "ProxyServer": server})
    assert (str(detected.http), str(detected.https)) == (http, https)


@pytest.mark.parametrize(
    ("enable", "on"), [(0, False), (None, False), ("0", False), (bytes(4), False), ("1", True), (b"\1\0\0\0", True)]
)
def test_windows_proxy_enable(enable, on):
    assert windows.parse({"ProxyEnable": enable, "ProxyServer": "a:81"}).is_set == on


def test_windows_exceptions(offline, system):
    system.detected = windows.parse(
        {
            "ProxyEnable": 1,
            "ProxyServer": "https=proxy.example.com:81",
            "ProxyOverride": "10.*;<local>,wiki.example.com",
        }
    )
    assert offline.routes("10.1.2.3", "nas", "wiki.example.com", "example.com") == [
        *["direct"] * 3,
        "http://proxy.example.com:81",
    ]


def test_windows_unreadable_server_is_not_taken_for_none():
    assert isinstance(windows.parse({"ProxyEnable": 1, "ProxyServer": "a:port"}).https, Unusable)


@pytest.mark.parametrize(("flags", "wpad"), [(1, False), (7, False), (9, True)])
def test_windows_auto_detect(flags, wpad):
    assert windows.parse({"DefaultConnectionSettings": bytes([70, 0, 0, 0, 8, 0, 0, 0, flags, 0])}).wpad == wpad


def test_windows_reads_the_hive_that_policy_names(monkeypatch):
    settings = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
    keys = {
        ("user", settings): {"AutoConfigURL": "http://127.0.0.1:33331/commands/pac"},
        ("machine", settings): {"ProxyEnable": 1, "ProxyServer": "a:81"},
    }

    def found(mapping, key):
        if key not in mapping:
            raise FileNotFoundError(2, "The system cannot find the file specified")
        return mapping[key]

    winreg = SimpleNamespace(
        HKEY_CURRENT_USER="user",
        HKEY_LOCAL_MACHINE="machine",
        OpenKey=lambda hive, path: nullcontext(found(keys, (hive, path))),
        QueryValueEx=lambda key, name: (found(key, name), 1),
    )
    monkeypatch.setitem(sys.modules, "winreg", winreg)
    detected = read_system("win32")
    assert (detected.source, detected.pac_url, detected.http) == (
        "registry",
        "http://127.0.0.1:33331/commands/pac",
        None,
    )
    keys["machine", settings.replace("Software", r"Software\Policies")] = {"ProxySettingsPerUser": 0}
    detected = read_system("win32")
    assert (detected.pac_url, detected.http) == (None, Proxy("http", "a", 81))
