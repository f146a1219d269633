"""Reads http_proxy, https_proxy, all_proxy and no_proxy, as curl does."""

from collections.abc import Mapping

from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected, ProxyChoice, read_entry
from outfetch.urls.proxy import unquoted


def read(environ: Mapping[str, str]) -> Detected:
    fallback = _entry(environ, "all_proxy")
    http = _entry(environ, "http_proxy") or fallback
    https = _entry(environ, "https_proxy") or fallback
    if not (http or https):
        return Detected()
    return Detected("env", http, https, bypass=Bypass(_variable(environ, "no_proxy")[1]))


def _entry(environ: Mapping[str, str], lower_name: str) -> ProxyChoice:
    name, value = _variable(environ, lower_name)
    return read_entry(value, f"the variable {name}")


def _variable(environ: Mapping[str, str], lower_name: str) -> tuple[str, str]:
    for name in (lower_name, lower_name.upper()):
        # Under CGI, a request's Proxy header arrives as HTTP_PROXY (CVE-2016-5385).
        if name == "HTTP_PROXY" and "REQUEST_METHOD" in environ:
            continue
        if value := unquoted(environ.get(name, "")):
            return name, value
    return lower_name, ""
