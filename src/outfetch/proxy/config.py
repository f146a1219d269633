"""Proxy configuration: as detected in the environment or the system, and as given in outfetch's settings."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from outfetch.errors import Code, FetchError
from outfetch.proxy.bypass import Bypass
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy, Scheme, parse_proxy

Source = Literal["env", "scutil", "registry", "gnome", "kde", "none"]


@dataclass(frozen=True, slots=True)
class Unusable:
    """A proxy that is set but cannot be read. It fails the URLs that would have used it, and no others."""

    message: str


ProxyChoice = Proxy | Unusable | None


@dataclass(frozen=True, slots=True)
class Detected:
    """The proxy settings that were found in the environment or the system."""

    source: Source = "none"
    http: ProxyChoice = None
    https: ProxyChoice = None
    pac_url: str | None = field(default=None, repr=False)
    """It beats `http` and `https`, as in browsers."""
    bypass: Bypass = field(default_factory=Bypass)
    wpad: bool = False
    problem: str | None = None
    """Why the system's settings could not be read."""

    @property
    def is_set(self) -> bool:
        return bool(self.http or self.https or self.pac_url)

    def entry(self, scheme: str) -> ProxyChoice:
        return self.https if scheme == "https" else self.http


@dataclass(frozen=True, slots=True)
class Overrides:
    """The proxy settings of outfetch itself."""

    proxies: dict[str, Proxy | None]
    """By URL scheme. None goes direct; a scheme that is absent is left to `pac_url`, then to detection."""
    pac_url: str | None = field(repr=False)
    bypass: Bypass

    @classmethod
    def of(cls, settings: Settings) -> Self:
        given = {"http": settings.proxy_http or settings.proxy, "https": settings.proxy_https or settings.proxy}
        proxies = {scheme: None if text == "none" else parse_proxy(text) for scheme, text in given.items() if text}
        return cls(proxies, settings.pac_url, Bypass(",".join(settings.no_proxy)))

    def decides(self, scheme: str) -> bool:
        return scheme in self.proxies or self.pac_url is not None


def read_entry(text: str, where: str, default_scheme: Scheme = "http") -> ProxyChoice:
    if not text.strip():
        return None
    try:
        return parse_proxy(text, default_scheme)
    except ValueError as error:
        return Unusable(f"Cannot use {where}: {error}. Fix it, or set OUTFETCH_PROXY to a proxy or to none.")


def read_dialog_entry(text: str, where: str, default_scheme: Scheme = "http") -> ProxyChoice:
    """Read a field of a desktop's dialog. As in Chromium, "https://" there names the traffic, not TLS to the proxy."""
    entry = read_entry(text, where, default_scheme)
    # A password that was meant to travel in TLS is never sent without it.
    if isinstance(entry, Proxy) and entry.scheme == "https" and not entry.has_credentials:
        return replace(entry, scheme=default_scheme, spelling="")
    return entry


def usable(entry: ProxyChoice) -> Proxy | None:
    if isinstance(entry, Unusable):
        raise FetchError(Code.PROVIDER_ERROR, entry.message)
    return entry
