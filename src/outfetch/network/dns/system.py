"""The system's DNS answers, and what is known of the network to judge them by."""

import logging
from collections.abc import Callable

from outfetch.guard import fake_ip_ranges
from outfetch.guard.local_names import is_loopback
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.rules import shown
from outfetch.http.adapters import Interfaces
from outfetch.http.backend import Backend
from outfetch.network.dns.fake_ip_probe import Discovery
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.runtime.tasks import Background, Lookups
from outfetch.settings.schema import Settings
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

log = logging.getLogger(__name__)

# The system's resolver gives no TTL. This spares a burst of fetches their look-ups, and is too short to go stale.
ANSWER_SECONDS = 1.0


class SystemResolver:
    """Looks names up in the system's DNS, and keeps the LocalNetwork up to date."""

    def __init__(
        self, settings: Settings, backend: Backend, background: Background, on_change: Callable[[], None]
    ) -> None:
        self.discovery = Discovery(backend, background, settings.probe_domain)
        self._settings = settings
        self._backend = backend
        self._on_change = on_change
        self._answers: Lookups[tuple[Address, ...]] = Lookups(background)
        self._interfaces: Interfaces | None = None
        self._routers: frozenset[Address] = frozenset()

    def read_interfaces(self) -> None:
        """If they have changed, forget what was learnt of the old network."""
        before, self._interfaces = self._interfaces, self._backend.interfaces()
        if before is not None and before != self._interfaces:
            log.debug("the network interfaces changed")
            self._answers.forget()
            self._routers = frozenset()
            self.discovery.network_changed()
            self._on_change()

    def local_network(self) -> LocalNetwork:
        interfaces = self._interfaces or self._backend.interfaces()
        return LocalNetwork(
            self._settings.fake_ip,
            self._settings.fake_ip_ranges,
            self.discovery.pools + fake_ip_ranges.shown_by_tuns(interfaces.tuns),
            interfaces.own,
            interfaces.on_link,
            self.discovery.nat64,
            interfaces.tuns,
            self._routers,
        )

    def add_router(self, address: Address) -> None:
        """From now on the address is not public."""
        self._routers |= {address}

    async def answers(self, url: Url) -> tuple[Address, ...]:
        """The host's addresses. `local_network` then knows the pools and the NAT64 prefix that they may lie in."""

        async def look_up() -> tuple[tuple[Address, ...], float]:
            stopwatch, probe = Stopwatch(), None if is_loopback(url) else self.discovery.begin()
            answers = (url.address,) if url.address else await self._backend.resolve(url.host)
            # Loopback is no pool and no NAT64 prefix, and a dev server must not wait for the network.
            if not all(answer.is_loopback for answer in answers):
                self.read_interfaces()  # A TUN may have come up during the look-up.
                await self.discovery.settle(answers, probe)
            log.debug("system DNS for %s: %s (%d ms)", url.host, shown(answers) or "no such name", stopwatch.ms)
            return answers, ANSWER_SECONDS if answers else 0

        return await self._answers.get(url.host, look_up)
