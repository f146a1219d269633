"""Reads KDE's proxy settings: the [Proxy Settings] section of kioslaverc."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected, ProxyChoice, read_dialog_entry, read_entry
from outfetch.urls.proxy import Scheme, unquoted

_MANUAL, _PAC, _WPAD, _VARIABLES = "1", "2", "3", "4"
_ESCAPES = {"s": " ", "t": "\t", "n": "\n", "r": "\r"}


def read() -> Detected:
    folders = [os.environ.get("XDG_CONFIG_HOME") or "~/.config"]
    folders += filter(None, (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(":"))
    texts = []
    # The user's file is read last, so that its keys beat the administrator's defaults.
    for folder in reversed(folders):
        path = Path(folder, "kioslaverc")
        try:
            texts.append(path.expanduser().read_text(encoding="utf-8-sig", errors="replace"))
        except (FileNotFoundError, NotADirectoryError, RuntimeError):  # RuntimeError: there is no home folder.
            continue
        except OSError as error:
            return Detected(problem=f"{path} could not be read: {error.strerror}")
    return parse("\n[]\n".join(texts), os.environ)


def parse(text: str, environ: Mapping[str, str]) -> Detected:
    values = _section(text)
    kind = values.get("proxytype")
    if kind == _PAC:
        return Detected("kde", pac_url=values.get("proxy config script") or None)
    if kind not in (_MANUAL, _VARIABLES):
        return Detected("kde", wpad=kind == _WPAD)

    def value(key: str) -> str:
        written = values.get(key.lower(), "")
        return environ.get(written, "").strip() if kind == _VARIABLES else written

    def entry(key: str, scheme: Scheme) -> ProxyChoice:
        address = value(key)
        host, _, port = address.rpartition(" ")
        if host and port.isdecimal():
            address = host.rstrip().removesuffix("/") + ("" if port == "0" else f":{port}")
        # A cleared field is saved with its port, or its scheme, and no host.
        if re.fullmatch(r"(?:\w*:?//)?:?[0-9]*", address):
            return None
        if scheme == "socks5":
            address = address.removeprefix("http://")  # Old dialogs put it before every host.
        read_address = read_entry if kind == _VARIABLES else read_dialog_entry
        return read_address(address, f"{key} in KDE's proxy settings", scheme)

    socks = entry("socksProxy", "socks5")
    inverted = kind == _MANUAL and values.get("reversedexception", "").lower() in ("true", "1", "yes", "on")
    return Detected(
        "kde",
        http=entry("httpProxy", "http") or socks,
        https=entry("httpsProxy", "http") or socks,
        bypass=Bypass(value("NoProxyFor"), inverted=inverted),
    )


def _section(text: str) -> dict[str, str]:
    values = {}
    inside = False
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            inside = line.lower().removesuffix("[$i]") == "[proxy settings]"
        elif inside and "=" in line and not line.startswith("#"):
            key, _, value = line.partition("=")
            unescaped = re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value)
            values[key.partition("[")[0].strip().lower()] = unquoted(unescaped)
    return values
