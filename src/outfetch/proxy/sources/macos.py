"""Reads macOS's proxy settings from the output of `scutil --proxy`."""

import shutil

from outfetch.proxy.bypass import SIMPLE_NAMES, Bypass
from outfetch.proxy.config import Detected, ProxyChoice
from outfetch.proxy.sources.common import ToolError, host_entry, run_tool
from outfetch.urls.proxy import Scheme


def read() -> Detected:
    try:
        # A launcher's PATH may lack /usr/sbin.
        return parse(run_tool(shutil.which("scutil") or "/usr/sbin/scutil", "--proxy"))
    except ToolError as error:
        return Detected(problem=str(error))


def parse(output: str) -> Detected:
    if "<dictionary>" not in output:
        return Detected(problem="scutil printed no dictionary")
    values, exceptions = _top_level(output)

    def entry(kind: str, scheme: Scheme) -> ProxyChoice:
        if values.get(f"{kind}Enable") != "1":
            return None
        host, port = values.get(f"{kind}Proxy", ""), values.get(f"{kind}Port", "")
        return host_entry(host, port, f"the {kind} proxy in macOS's network settings", scheme)

    if values.get("ExcludeSimpleHostnames") == "1":
        exceptions.append(SIMPLE_NAMES)
    socks = entry("SOCKS", "socks5")
    has_pac = values.get("ProxyAutoConfigEnable") == "1"
    pac_url = values.get("ProxyAutoConfigURLString", "") if has_pac else ""
    # With discovery on, macOS fills in this address by itself.
    discovered = pac_url == "http://wpad/wpad.dat"
    return Detected(
        "scutil",
        http=entry("HTTP", "http") or socks,
        https=entry("HTTPS", "http") or socks,
        pac_url=None if discovered else pac_url or None,
        bypass=Bypass(",".join(exceptions), subdomains=False),
        wpad=discovered or values.get("ProxyAutoDiscoveryEnable") == "1",
    )


def _top_level(output: str) -> tuple[dict[str, str], list[str]]:
    """Nested dictionaries repeat the same keys for single interfaces, and do not give the default route."""
    values: dict[str, str] = {}
    exceptions: list[str] = []
    path: list[str] = []
    for line in output.splitlines():
        key, _, value = (part.strip() for part in line.partition(" :"))
        if line.rstrip().endswith(("<dictionary> {", "<array> {")):
            path.append(key)
        elif key == "}":
            del path[-1:]
        elif len(path) == 1:
            values[key] = value
        elif path[1:] == ["ExceptionsList"]:
            exceptions.append(value)
    return values, exceptions
