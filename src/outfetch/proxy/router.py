"""Chooses each hop's route."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from outfetch.guard.local_names import is_loopback
from outfetch.proxy.config import Detected, Overrides, usable
from outfetch.proxy.sources import detect
from outfetch.runtime.refreshing_cache import Refreshing
from outfetch.settings.schema import Settings
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.proxy.pac.script import PacScript

Routes = tuple[Proxy | None, ...]

DETECTION_SECONDS = 2.0
_DIRECT: Routes = (None,)
_FALLBACK_NOTE = (
    "The PAC script in the system's proxy settings is on this machine and could not be loaded, "
    "so the manual proxy settings were used."
)


class Router:
    """Chooses a URL's proxies: by outfetch's settings, then by the environment's or the system's current ones."""

    def __init__(
        self,
        settings: Settings,
        *,
        download: Callable[[str, int], Awaitable[bytes]],
        resolve: Callable[[str], Awaitable[Sequence[Address]]],
        own_addresses: Callable[[], Sequence[Address]],
    ) -> None:
        self._overrides = Overrides.of(settings)
        self._download = download
        self._resolve = resolve
        self._own_addresses = own_addresses
        self._detection = Refreshing(self._detect, DETECTION_SECONDS)
        self._last_detected = Detected()
        self._scripts: dict[str, PacScript] = {}
        self._fell_back_for: Url | None = None

    async def routes(self, url: Url) -> Routes:
        """The routes to try, in order. None is the direct one."""
        overrides = self._overrides
        if is_loopback(url) or overrides.bypass.covers(url):
            return _DIRECT
        if url.scheme in overrides.proxies:
            return (overrides.proxies[url.scheme],)
        if overrides.pac_url:
            return await self._script(overrides.pac_url).routes(url)
        detected = await self._detection.get()
        if detected.pac_url and (scripted := await self._ask_system_script(detected.pac_url, detected, url)):
            return scripted
        entry = detected.entry(url.scheme)
        return _DIRECT if entry is None or detected.bypass.covers(url) else (usable(entry),)

    def note(self, url: Url) -> str | None:
        """What the caller should know about the routes that it has just been given for `url`."""
        return _FALLBACK_NOTE if url is self._fell_back_for else None

    async def aclose(self) -> None:
        await self._detection.aclose()
        while self._scripts:
            await self._scripts.popitem()[1].aclose()

    async def _ask_system_script(self, location: str, detected: Detected, url: Url) -> Routes | None:
        """None where the manual proxy takes over from a script that a stopped proxy client left in the settings."""
        from outfetch.proxy.pac.script import LocalScriptDown

        try:
            routes = await self._script(location).routes(url)
        except LocalScriptDown:
            if detected.entry(url.scheme) is None:
                raise
            routes = None
        self._fell_back_for = None if routes else url
        return routes

    async def _detect(self) -> Detected:
        detected = await detect()
        # A tool that stalls once on a busy machine must not send fetches round the proxy.
        if not detected.problem:
            self._last_detected = detected
        for location, script in list(self._scripts.items()):
            if location != self._last_detected.pac_url and not script.in_use:
                await self._scripts.pop(location).aclose()
        return self._last_detected

    def _script(self, location: str) -> "PacScript":
        if location not in self._scripts:
            from outfetch.proxy.pac.script import PacScript

            self._scripts[location] = PacScript(location, self._download, self._resolve, self._own_addresses)
        return self._scripts[location]
