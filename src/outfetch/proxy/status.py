"""Reports the proxy that is in effect and where it came from, as JSON and as lines to read."""

import sys

from outfetch.proxy.config import ProxyChoice, Unusable, usable
from outfetch.proxy.effective import DEFAULT_NO_PROXY, Effective, effective_proxy
from outfetch.settings.schema import Settings, config_path
from outfetch.urls.proxy import Proxy, masked

_SOURCE_NAMES = {
    "env": "the environment (env)",
    "scutil": "macOS's network settings (scutil)",
    "registry": "Windows's settings (registry)",
    "gnome": "GNOME's settings (gnome)",
    "kde": "KDE's settings (kde)",
}


async def proxy_status(settings: Settings) -> dict[str, object]:
    """Raises FetchError if a proxy that is in effect cannot be read, since null would claim a direct route."""
    effective = await effective_proxy(settings)
    detected, overrides = effective.detected, effective.overrides
    source = detected.source if detected.is_set else "none"
    overridden = {scheme: _shown(proxy) or "none" for scheme, proxy in overrides.proxies.items()}
    http, https = (_shown(usable(effective.entry(scheme))) for scheme in ("http", "https"))
    return {
        "platform": sys.platform,
        "source": source,
        "viaEnv": source == "env",
        **_addresses(http, https, effective.pac_url),
        "noProxy": _exceptions(effective) or DEFAULT_NO_PROXY,
        "detected": _addresses(_shown(detected.http), _shown(detected.https), detected.pac_url),
        "override": _addresses(overridden.get("http"), overridden.get("https"), overrides.pac_url),
        "allowExportEnv": settings.allow_export,
        "configPath": str(config_path()),
    }


async def describe(settings: Settings) -> list[str]:
    effective = await effective_proxy(settings)
    detected = effective.detected
    lines = [f"Source: {_origin(effective)}"]
    lines += [f"{scheme} URLs: {_route(effective, scheme)}" for scheme in ("http", "https")]
    if exceptions := _exceptions(effective):
        lines.append(f"Not proxied: {exceptions}")
    if not effective.uses_detected:
        return lines
    if detected.bypass.inverted:
        lines.append(f"Only these are proxied: {detected.bypass.text}")
    if detected.problem:
        lines.append(f"The system's proxy settings were not read: {detected.problem}.")
    if detected.wpad and not detected.pac_url:
        lines.append(
            "The system asks for proxy auto-discovery (WPAD), which outfetch does not follow, since any LAN could "
            'answer it. If this network needs it and you trust it, set pac_url = "http://wpad/wpad.dat".'
        )
    return lines


def _addresses(http: str | None, https: str | None, pac_url: str | None) -> dict[str, str | None]:
    return {"httpProxy": http, "httpsProxy": https, "pacUrl": pac_url and masked(pac_url)}


def _shown(entry: ProxyChoice) -> str | None:
    return masked(entry.secret_url) if isinstance(entry, Proxy) else None


def _exceptions(effective: Effective) -> str:
    detected = effective.detected
    applies = effective.uses_detected and detected.is_set and not (detected.pac_url or detected.bypass.inverted)
    return ",".join(filter(None, (effective.overrides.bypass.text, detected.bypass.text if applies else "")))


def _origin(effective: Effective) -> str:
    found = _SOURCE_NAMES[effective.detected.source] if effective.detected.is_set else None
    if not effective.uses_detected:
        return f"outfetch's settings, which override {found}" if found else "outfetch's settings"
    if effective.overrides.proxies:
        return f"outfetch's settings, then {found}" if found else "outfetch's settings"
    return found or "none (no proxy is set)"


def _route(effective: Effective, scheme: str) -> str:
    if effective.pac_url and scheme not in effective.overrides.proxies:
        return f"as the PAC script {masked(effective.pac_url)} decides"
    entry = effective.entry(scheme)
    return entry.message if isinstance(entry, Unusable) else _shown(entry) or "direct"
