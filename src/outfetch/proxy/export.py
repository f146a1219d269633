"""Writes the shell command that sets the proxy variables for other programs."""

import os
import sys
from collections.abc import Sequence
from pathlib import PurePath

from outfetch.errors import UsageError
from outfetch.guard.rules import check_before_dns
from outfetch.proxy.config import usable
from outfetch.proxy.effective import DEFAULT_NO_PROXY, Effective, effective_proxy
from outfetch.proxy.pac.results import visible_url
from outfetch.proxy.router import Router
from outfetch.proxy.shells import ALIASES, SHELLS, Shell, UnquotableError
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy, masked
from outfetch.urls.url import Url, parse_url


async def proxy_export(
    settings: Settings,
    router: Router,
    *,
    shell: str | None = None,
    for_url: str | None = None,
    for_model: bool,
    rerun_flags: Sequence[str] = (),
) -> dict[str, object]:
    """`for_model` never shows a password: its command runs `outfetch proxy export`, with `rerun_flags`, to get it."""
    dialect = _choose_shell(shell, for_model)
    if not settings.allow_export:
        return _declined("Export is switched off by the user's settings (allow_export, or allowExportEnv in Harness).")
    url = parse_url(for_url) if for_url else None
    if url and for_model:
        # A PAC can look the host up, so a model may ask only about hosts that it could fetch.
        check_before_dns(url, settings)
    effective = await effective_proxy(settings)
    http, https = await _proxies(effective, router, url)
    if not (http or https):
        return _declined(_why_none(effective, url))
    variables = _variables(http, https, _no_proxy(effective))
    try:
        command = dialect.set_variables(variables)
        if for_model and any(proxy and proxy.has_credentials for proxy in (http, https)):
            # By the interpreter's path, as the model's shell may not have outfetch on its PATH. -P keeps a cloned
            # repository's own "outfetch" folder from being run.
            rerun = [sys.executable, "-P", "-m", "outfetch", "proxy", "export", "--shell", dialect.name, *rerun_flags]
            command = dialect.evaluate([*rerun, "--for", visible_url(url)] if url else rerun)
    except UnquotableError as error:
        # The character may be part of a password.
        cause = f"{dialect.name} cannot safely quote one of the characters" if for_model else error
        return _declined(f"Nothing was exported: {cause} in the proxy's settings. Remove it, or use another shell.")
    return {"exported": True, "shell": dialect.name, "command": command, "exportedVars": list(variables)}


def _declined(reason: str) -> dict[str, object]:
    return {"exported": False, "reason": reason}


def _choose_shell(name: str | None, for_model: bool) -> Shell:
    if name := (name or "").strip().lower():
        if shell := SHELLS.get(ALIASES.get(name, name)):
            return shell
        raise UsageError(f"Unknown shell {name[:40]!r}. Choose bash, fish, powershell or cmd.")
    # An agent's shell tool is not the user's login shell.
    login = "" if for_model else PurePath(os.environ.get("SHELL", "")).stem
    usual = "powershell" if sys.platform == "win32" else "bash"
    return SHELLS.get(ALIASES.get(login, login), SHELLS[usual])


async def _proxies(effective: Effective, router: Router, url: Url | None) -> tuple[Proxy | None, Proxy | None]:
    if url:
        first = (await router.routes(url))[0]
        if first is None or effective.pac_url:
            return first, first
    return usable(effective.entry("http")), usable(effective.entry("https"))


def _why_none(effective: Effective, url: Url | None) -> str:
    if url:
        return f"{url.origin} is reached with no proxy, so there is nothing to export."
    if effective.pac_url:
        return (
            f"Only a PAC script is set ({masked(effective.pac_url)}), and variables cannot hold one. "
            "Name the URL to export its proxy: outfetch proxy export --for URL."
        )
    return "No proxy is set, so there is nothing to export."


def _variables(http: Proxy | None, https: Proxy | None, no_proxy: str) -> dict[str, str]:
    # Some programs look for a SOCKS proxy in all_proxy alone.
    socks = http if http and http == https and http.scheme.startswith("socks") else None
    proxies = {"http_proxy": http, "https_proxy": https, "all_proxy": socks}
    lower = {name: proxy.secret_url for name, proxy in proxies.items() if proxy} | {"no_proxy": no_proxy}
    return lower | {name.upper(): value for name, value in lower.items()}


def _no_proxy(effective: Effective) -> str:
    detected = effective.detected
    if effective.overrides.bypass.text or not (effective.uses_detected and detected.is_set):
        return effective.overrides.bypass.text or DEFAULT_NO_PROXY
    if detected.source == "env":
        return detected.bypass.text or DEFAULT_NO_PROXY
    # A system's list takes loopback for granted.
    return ",".join(dict.fromkeys([*DEFAULT_NO_PROXY.split(","), *detected.bypass.portable_entries()]))
