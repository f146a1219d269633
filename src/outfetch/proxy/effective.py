"""Combines outfetch's settings with the detected proxy, for status and export, which concern no single URL."""

from dataclasses import dataclass

from outfetch.proxy.config import Detected, Overrides, ProxyChoice
from outfetch.proxy.sources import detect
from outfetch.settings.schema import Settings

DEFAULT_NO_PROXY = "localhost,127.0.0.1,.local"


@dataclass(frozen=True, slots=True)
class Effective:
    """The proxy that is in effect: outfetch's own settings, over the detected ones."""

    overrides: Overrides
    detected: Detected

    @property
    def uses_detected(self) -> bool:
        return not (self.overrides.decides("http") and self.overrides.decides("https"))

    @property
    def pac_url(self) -> str | None:
        return self.detected.pac_url if self.uses_detected else self.overrides.pac_url

    def entry(self, scheme: str) -> ProxyChoice:
        return self.overrides.proxies.get(scheme) if self.overrides.decides(scheme) else self.detected.entry(scheme)


async def effective_proxy(settings: Settings) -> Effective:
    return Effective(Overrides.of(settings), await detect())
