"""Reads the proxy settings of GNOME and its relatives: the gsettings schema org.gnome.system.proxy."""

import re
from urllib.parse import quote

from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected, ProxyChoice
from outfetch.proxy.sources.common import ToolError, host_entry, run_tool
from outfetch.urls.proxy import Scheme

_SCHEMA = "org.gnome.system.proxy"
_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


def read() -> Detected:
    try:
        return parse(run_tool("gsettings", "list-recursively", _SCHEMA))
    except ToolError as error:
        return Detected(problem=str(error))


def parse(output: str) -> Detected:
    values: dict[str, str] = {}
    for line in output.split("\n"):
        schema, _, rest = line.partition(" ")
        key, _, value = rest.partition(" ")
        values[f"{schema}.{key}".removeprefix(f"{_SCHEMA}.")] = value.strip()
    if "mode" not in values:
        return Detected(problem="gsettings printed no proxy mode")
    if values["mode"] == "'none'":
        return Detected()

    def text(key: str) -> str:
        return "".join(_strings(values.get(key, "")))

    if text("mode") == "auto":
        pac_url = text("autoconfig-url").strip()
        return Detected("gnome", pac_url=pac_url or None, wpad=not pac_url)

    def entry(kind: str, scheme: Scheme, userinfo: str = "") -> ProxyChoice:
        port = values.get(f"{kind}.port", "0")
        where = f"the {kind.upper()} proxy in GNOME's settings"
        return None if port == "0" else host_entry(text(f"{kind}.host"), port, where, scheme, userinfo)

    userinfo = ""
    if values.get("http.use-authentication") == "true":
        userinfo = ":".join(quote(text(f"http.authentication-{part}"), safe="") for part in ("user", "password"))
    http, socks = entry("http", "http", userinfo), entry("socks", "socks5")
    # Only the HTTP proxy has fields for credentials, and no other server may be sent them.
    same_server = all(values.get(f"http.{key}") == values.get(f"https.{key}") for key in ("host", "port"))
    https = http if same_server else entry("https", "http")
    bypass = Bypass(",".join(_strings(values.get("ignore-hosts", ""))))
    return Detected("gnome", http or socks, https or http or socks, bypass=bypass)


def _strings(variant: str) -> list[str]:
    """The strings in a value printed in GVariant's text format."""
    literals = re.findall(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""", variant)
    return [re.sub(r"\\(u(?!d[89a-f])[0-9a-f]{4}|U000[1-9a-f][0-9a-f]{4}|.)", _unescape, it[1:-1]) for it in literals]


def _unescape(match: re.Match[str]) -> str:
    escape = match[1]
    return chr(int(escape[1:], 16)) if len(escape) > 1 else _ESCAPES.get(escape, escape)
