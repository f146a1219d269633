"""Reads Windows's proxy settings: the Internet Settings in the registry."""

import importlib
import re
from collections.abc import Mapping

from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected, ProxyChoice, read_entry
from outfetch.urls.proxy import Scheme

_SETTINGS = r"Software\Microsoft\Windows\CurrentVersion\Internet Settings"
_POLICY = r"Software\Policies\Microsoft\Windows\CurrentVersion\Internet Settings"
_NAMES = ("ProxyEnable", "ProxyServer", "ProxyOverride", "AutoConfigURL")
_FLAGS_OFFSET = 8
_AUTO_DETECT = 8


def read() -> Detected:
    try:
        machine_wide = _value("HKEY_LOCAL_MACHINE", _POLICY, "ProxySettingsPerUser") == 0
        hive = "HKEY_LOCAL_MACHINE" if machine_wide else "HKEY_CURRENT_USER"
        values = {name: _value(hive, _SETTINGS, name) for name in _NAMES}
        values["DefaultConnectionSettings"] = _value(hive, _SETTINGS + r"\Connections", "DefaultConnectionSettings")
    except OSError as error:
        return Detected(problem=f"the registry could not be read: {error.strerror}")
    return parse(values)


def _value(hive: str, path: str, name: str) -> object:
    winreg = importlib.import_module("winreg")  # By name, since type checkers on other systems see it as empty.
    try:
        with winreg.OpenKey(getattr(winreg, hive), path) as key:
            return winreg.QueryValueEx(key, name)[0]
    except FileNotFoundError:
        return None


def parse(values: Mapping[str, object]) -> Detected:
    def text(name: str) -> str:
        value = values.get(name)
        return value.strip() if isinstance(value, str) else ""

    servers = _servers(text("ProxyServer")) if _is_on(values.get("ProxyEnable")) else {}

    def entry(kind: str, scheme: Scheme) -> ProxyChoice:
        return read_entry(servers.get(kind, ""), "the proxy in Windows's settings (ProxyServer)", scheme)

    fallback = entry("", "http") or entry("socks", "socks4")
    connection = values.get("DefaultConnectionSettings")
    flags = connection[_FLAGS_OFFSET] if isinstance(connection, bytes) and len(connection) > _FLAGS_OFFSET else 0
    return Detected(
        "registry",
        http=entry("http", "http") or fallback,
        https=entry("https", "http") or fallback,
        pac_url=text("AutoConfigURL") or None,
        bypass=Bypass(text("ProxyOverride").replace(";", ","), subdomains=False),
        wpad=bool(flags & _AUTO_DETECT),
    )


def _is_on(value: object) -> bool:
    # It is a DWORD, but scripts also write it as a string or as bytes.
    return any(value) if isinstance(value, bytes) else str(value or 0).strip() not in ("0", "")


def _servers(text: str) -> dict[str, str]:
    """By the kind of URL; a server for every kind is under the empty key."""
    servers: dict[str, str] = {}
    for item in filter(None, re.split(r"[;\s]+", "=".join(part.strip() for part in text.split("=")))):
        named = re.fullmatch(r"([A-Za-z]+)=(.*)", item)
        kind, server = named.groups() if named else ("", item)
        servers.setdefault(kind.lower(), server)
    return servers
