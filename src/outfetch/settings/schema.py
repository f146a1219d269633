"""Every setting, defined once: the TOML file, the environment, the flags and the keywords all come from here."""

import functools
import logging
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal, Self

import platformdirs

from outfetch.errors import UsageError
from outfetch.guard.hostlists import HostList
from outfetch.settings import values
from outfetch.settings.values import SecretHeader
from outfetch.urls.ip import Network
from outfetch.version import VERSION

ENV_PREFIX = "OUTFETCH_"
CONFIG_VARIABLE = "OUTFETCH_CONFIG"
MCP_TOKEN_VARIABLE = "OUTFETCH_MCP_TOKEN"

# By name, so that the queries take the forwarder or proxy even where only its placeholders are routed to it.
DEFAULT_DOH_URLS = ("https://cloudflare-dns.com/dns-query", "https://dns.google/dns-query")
# Operators that a home connection in mainland China reaches, and whose answers suit it.
DEFAULT_FALLBACK_DOH_URLS = ("https://dns.alidns.com/dns-query", "https://doh.pub/dns-query")


def _setting(default: object, parse: Callable[[object], object], summary: str) -> Any:
    # No repr: proxy and endpoint URLs can hold passwords.
    return field(default_factory=lambda: default, repr=False, metadata={"parse": parse, "summary": summary})


@dataclass(frozen=True, slots=True)
class Settings:
    """The checked value of every setting. Each field carries its default, its parser and its help text."""

    fake_ip: bool = _setting(True, values.boolean, "accept a fake-IP forwarder's placeholder answers")
    fake_ip_ranges: tuple[Network, ...] = _setting((), values.pools, "the only pools to accept, per address family")
    probe_domain: str = _setting("example.com", values.domain, "where pool discovery probes; empty turns it off")
    verify: Literal["auto", "strict", "off"] = _setting(
        "auto",
        values.choice("auto", "strict", "off"),
        "whether a name behind a forwarder or proxy needs its real records: auto, strict or off",
    )
    doh_urls: tuple[str, ...] = _setting(DEFAULT_DOH_URLS, values.doh_endpoints, "DNS-over-HTTPS servers, in order")
    fallback_doh_urls: tuple[str, ...] = _setting(
        DEFAULT_FALLBACK_DOH_URLS, values.doh_endpoints, "nearby DoH servers, asked only where doh_urls fall short"
    )
    forwarder_api: str | None = _setting(
        None, values.controller, "the forwarder's controller: a URL, a Unix socket or a Windows pipe"
    )
    forwarder_secret_env: str | None = _setting(
        None, values.variable_name, "the variable that holds the controller's secret"
    )
    allow_hosts: HostList = _setting(HostList(), values.hosts, "hosts to fetch even though they are private")
    block_hosts: HostList = _setting(HostList(), values.hosts, "hosts never to fetch")
    only_hosts: HostList = _setting(HostList(), values.hosts, "if not empty, the only hosts to fetch")
    redirects: Literal["any", "same-site", "same-origin"] = _setting(
        "any", values.choice("any", "same-site", "same-origin"), "redirects to follow: any, same-site or same-origin"
    )
    max_redirects: int = _setting(20, values.integer(0), "the most redirects in one fetch")
    max_bytes: int = _setting(5_000_000, values.integer(1), "cut a text body at this many decompressed bytes")
    max_pdf_bytes: int = _setting(30_000_000, values.integer(1), "refuse a PDF or office file larger than this")
    max_download_bytes: int = _setting(2_000_000_000, values.integer(1), "refuse to save a file larger than this")
    max_chars: int | None = _setting(None, values.integer(1), "characters in one window of content")
    timeout: float = _setting(30.0, values.seconds(zero=False), "seconds for a whole fetch")
    user_agent: str = _setting(f"outfetch/{VERSION}", values.header, "the User-Agent header")
    upgrade_https: bool = _setting(False, values.boolean, "fetch http URLs as https")
    ca_file: str | None = _setting(None, values.existing_file, "a PEM file of certificate authorities to trust too")
    proxy: str | None = _setting(None, values.proxy, 'the proxy for every URL; "none" goes direct')
    proxy_http: str | None = _setting(None, values.proxy, "the proxy for http URLs")
    proxy_https: str | None = _setting(None, values.proxy, "the proxy for https URLs")
    pac_url: str | None = _setting(None, values.pac_url, "a PAC script's http, https or file URL")
    no_proxy: tuple[str, ...] = _setting((), values.strings, "hosts that skip the proxy")
    allow_export: bool = _setting(True, values.boolean, "let proxy export print the proxy")
    model_url: str | None = _setting(None, values.endpoint, "an OpenAI-compatible base URL, for prompts")
    model: str | None = _setting(None, values.optional_text, "the model that answers prompts")
    model_key_env: str | None = _setting(None, values.variable_name, "the variable that holds the model's key")
    model_extra: Mapping[str, object] = _setting(
        MappingProxyType({}), values.json_object, "more fields for the model's request, as a JSON object"
    )
    secret_headers: tuple[SecretHeader, ...] = _setting(
        (), values.secret_headers, 'headers for a host, as JSON: [{"host": ..., "header": ..., "env": ...}]'
    )
    render: Literal["auto", "always", "off"] = _setting(
        "off", values.render_mode, "when to run a page's JavaScript in a browser: auto, always or off"
    )
    browser: str | None = _setting(None, values.program, "the path of Chrome, Edge or Chromium")
    browser_sandbox: bool = _setting(True, values.boolean, "run the browser in its sandbox")
    robots: Literal["crawl", "always"] = _setting(
        "crawl", values.choice("crawl", "always"), "obey robots.txt for pages that you did not name (crawl), or always"
    )
    suggest: bool = _setting(True, values.boolean, "after a 404 or 410, look for similar pages that the site lists")
    cache_seconds: float = _setting(300.0, values.seconds(zero=True), "how long pages stay in memory")

    @classmethod
    def load(cls, overrides: Mapping[str, object] | None = None, defaults: Mapping[str, object] | None = None) -> Self:
        """`overrides` beat the environment, which beats the file, which beats an interface's own `defaults`."""
        path = config_path()
        variables, others = _read_environment()
        given = {
            **_parse(defaults or {}, ""),
            **_parse(read_file(path, required=bool(os.environ.get(CONFIG_VARIABLE, "").strip())), f" in {path}"),
            **_parse(variables, " in the environment"),
            **_parse(overrides or {}, ""),
        }
        if "doh_urls" in given or given.get("verify", "auto") != "auto":
            # A user who chose the resolvers or the strictness gets no default fallback that they did not ask for.
            given.setdefault("fallback_doh_urls", ())
        settings = cls(**given)
        if unused := set(others).difference(settings.secret_variables):
            _warn_once(tuple(sorted(unused)))
        return settings

    @property
    def secret_variables(self) -> list[str]:
        """The names of the variables that the settings take secrets from."""
        names = (self.model_key_env, self.forwarder_secret_env, *(secret.env for secret in self.secret_headers))
        return list(dict.fromkeys(filter(None, names)))


SUMMARIES: Mapping[str, str] = {setting.name: setting.metadata["summary"] for setting in fields(Settings)}
_PARSERS = {setting.name: setting.metadata["parse"] for setting in fields(Settings)}


def parse_setting(key: str, value: object) -> Any:
    """The value of one setting, for an argument that stands in for it."""
    return _parse({key: value}, "")[key]


def config_path() -> Path:
    named = os.environ.get(CONFIG_VARIABLE, "").strip()
    if not named:
        return platformdirs.user_config_path("outfetch", False) / "config.toml"
    return Path(os.path.expanduser(named))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def read_file(path: Path, *, required: bool) -> dict[str, object]:
    """The file's keys and values, not yet checked."""
    try:
        if not required and not path.exists():
            return {}
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(
            f"Cannot read the settings file {path}: {error.strerror}. Mend it, or point {CONFIG_VARIABLE} at another."
        ) from None
    except UnicodeDecodeError:
        raise UsageError(f"The settings file {path} is not UTF-8 text. Save it again as UTF-8.") from None
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f'The settings file {path} is not valid TOML: {error}. Write lines like verify = "strict", with straight '
            "quotes; put a Windows path in 'single quotes'."
        ) from None


def _read_environment() -> tuple[dict[str, object], list[str]]:
    """The variables that are settings or mistyped ones, and the names of the others that share their prefix."""
    given: dict[str, object] = {}
    others = []
    for name, value in os.environ.items():
        if not name.upper().startswith(ENV_PREFIX) or name.upper() in (CONFIG_VARIABLE, MCP_TOKEN_VARIABLE):
            continue
        key = key_of(name)
        # Shells and launchers spell "unset" as an empty value; these have a meaning of their own when empty.
        if not value.strip() and not key.endswith(("probe_domain", "doh_urls", "_hosts")):
            continue
        if key in _PARSERS or _is_near_miss(key):
            given[name] = value
        else:
            others.append(name)
    return given, others


def _is_near_miss(key: str) -> bool:
    """A mistyped block list must not pass with a warning."""
    from difflib import get_close_matches

    # Kubernetes sets these for each service, and one may be named outfetch or outfetch-proxy.
    if re.search(r"(?:^|_)(?:service_host|service_port(?:_\w+)?|port(?:_\d+_\w+)?)$", key):
        return False
    known = [*_PARSERS, key_of(CONFIG_VARIABLE), key_of(MCP_TOKEN_VARIABLE)]
    return key.startswith(("block", "deny", "only")) or bool(get_close_matches(key, known, n=1, cutoff=0.7))


@functools.cache
def _warn_once(names: tuple[str, ...]) -> None:
    logging.getLogger(__name__).warning("Ignored in the environment, as no setting has the name: %s", ", ".join(names))


def key_of(name: str) -> str:
    """The setting that a key, a flag or a variable names."""
    return name.strip().lower().replace("-", "_").removeprefix(ENV_PREFIX.lower())


def _parse(given: Mapping[str, object], where: str) -> dict[str, Any]:
    parsed = {}
    for name, value in given.items():
        key = key_of(name)
        if isinstance(value, dict) and key not in _PARSERS:
            raise UsageError(f"The settings have no sections. Remove [{name}]{where}.")
        if key not in _PARSERS:
            raise UsageError(f"Unknown setting {name!r}{where}. {_suggestion(key)}")
        if key in parsed:
            raise UsageError(f"The setting {key} is given twice{where}, in different spellings. Keep one.")
        if value is None:
            continue
        try:
            parsed[key] = _PARSERS[key](value)
        except ValueError as error:
            label = key if name == key else f"{key} ({name})"
            raise UsageError(f"Bad value for {label}{where}: {error}.") from None
    return parsed


def _suggestion(key: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(key, _PARSERS, n=1)
    return f"Did you mean {close[0]}?" if close else "`outfetch get --help` lists the settings."
