"""Tries the fallback resolver's addresses beside the primary's, where those give nothing.

Behind a national firewall a foreign resolver may name a server that cannot be reached. A TUN accepts every connection,
so a dead address looks like a slow server, and the first attempt runs on.
"""

import asyncio
from collections.abc import Awaitable, Callable

from outfetch.guard import doh_rules
from outfetch.guard.decisions import Clearance
from outfetch.http.errors import ConnectFault, ConnectionDropped, NetworkFault, TunnelForbidden
from outfetch.http.pool import Response
from outfetch.network.check_url import Hop
from outfetch.network.dns.real_records import Views
from outfetch.network.dns.system import SystemResolver
from outfetch.runtime.cache import Cache
from outfetch.runtime.tasks import Background, race

DETOUR_AFTER_SECONDS = 2.0
_DEAD_SECONDS = 300.0

Sent = tuple[Clearance, Response]
SendTo = Callable[[Clearance, asyncio.Event], Awaitable[Sent]]


class Detour:
    """Races the two sets of addresses, and remembers the winner."""

    def __init__(self, system: SystemResolver, views: Views, background: Background) -> None:
        self._system = system
        self._views = views
        self._background = background
        self._dead: Cache[bool] = Cache(_DEAD_SECONDS)
        """The primary resolver's addresses that answered later than the fallback's. They are tried second."""

    def network_changed(self) -> None:
        self._dead.clear()

    async def send(self, hop: Hop, clearance: Clearance, send_to: SendTo, *, repeatable: bool) -> Sent:
        """`send_to` sets its event once the address has shaken hands, after which it is only slow."""
        key = (clearance.url.origin, hop.proxy, clearance.addresses)
        faults: list[NetworkFault] = []
        alive = asyncio.Event()

        async def primary() -> Sent:
            try:
                return await send_to(clearance, alive)
            except NetworkFault as fault:
                faults.append(fault)
                raise

        async def fallback() -> Sent:
            if alive.is_set() or any(isinstance(fault, TunnelForbidden) for fault in faults):
                raise ConnectFault("The address is not at fault")
            views = await self._views.near(hop.url, hop.proxy)
            if detour := doh_rules.judge_detour(clearance, views, hop.policy, self._system.surroundings()):
                return await send_to(detour, asyncio.Event())
            raise ConnectFault("The fallback resolver has no other address")

        attempts = [fallback, primary] if self._dead.get(key) else [primary, fallback]
        # A request that must not be sent twice moves on only when nothing was sent.
        stagger = DETOUR_AFTER_SECONDS if repeatable else None
        failure = (ConnectFault, ConnectionDropped) if repeatable else (ConnectFault,)
        try:
            sent = await race(attempts, stagger, failure, self._discard)
        except failure as fault:
            raise (faults[0] if faults else fault) from None
        self._dead.put(key, sent[0].addresses != clearance.addresses)
        return sent

    def _discard(self, late: Sent) -> None:
        self._background.spawn(late[1].aclose())
