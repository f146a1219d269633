"""Tries the fallback resolver's addresses beside the primary's, where those give nothing.

Behind a national firewall a foreign resolver may name a server that cannot be reached. A TUN accepts every connection,
so a dead address looks like a slow server, and the first attempt runs on.
"""

import asyncio
from collections.abc import Awaitable, Callable

from outfetch.guard import doh_rules
from outfetch.guard.decisions import Clearance
from outfetch.http.errors import ConnectError, ConnectionDropped, NetworkError, TunnelForbidden
from outfetch.http.pool import Response
from outfetch.network.check_url import CheckedUrl
from outfetch.network.dns.real_records import RealRecordResolver
from outfetch.network.dns.system import SystemResolver
from outfetch.runtime.cache import Cache
from outfetch.runtime.tasks import Background, race

DETOUR_AFTER_SECONDS = 2.0
_DEAD_SECONDS = 300.0

Sent = tuple[Clearance, Response]
SendTo = Callable[[Clearance, asyncio.Event], Awaitable[Sent]]


class Detour:
    """Races the two sets of addresses, and remembers the winner."""

    def __init__(self, system: SystemResolver, resolver: RealRecordResolver, background: Background) -> None:
        self._system = system
        self._resolver = resolver
        self._background = background
        self._dead: Cache[bool] = Cache(_DEAD_SECONDS)
        """The primary resolver's addresses that answered later than the fallback's. They are tried second."""

    def network_changed(self) -> None:
        self._dead.clear()

    async def send(self, checked: CheckedUrl, clearance: Clearance, send_to: SendTo, *, repeatable: bool) -> Sent:
        """Sends to whichever set works. `send_to` sets its event after the handshake, which shows that set alive."""
        key = (clearance.url.origin, checked.proxy, clearance.addresses)
        errors: list[NetworkError] = []
        alive = asyncio.Event()

        async def primary() -> Sent:
            try:
                return await send_to(clearance, alive)
            except NetworkError as error:
                errors.append(error)
                raise

        async def fallback() -> Sent:
            if alive.is_set() or any(isinstance(error, TunnelForbidden) for error in errors):
                raise ConnectError("The address is not at fault")
            resolver = await self._resolver.fallback(checked.url, checked.proxy)
            if detour := doh_rules.judge_detour(clearance, resolver, checked.policy, self._system.local_network()):
                return await send_to(detour, asyncio.Event())
            raise ConnectError("The fallback resolver has no other address")

        attempts = [fallback, primary] if self._dead.get(key) else [primary, fallback]
        # A request that must not be sent twice moves on only when nothing was sent.
        stagger = DETOUR_AFTER_SECONDS if repeatable else None
        failure = (ConnectError, ConnectionDropped) if repeatable else (ConnectError,)
        try:
            sent = await race(attempts, stagger, failure, self._discard)
        except failure as error:
            raise (errors[0] if errors else error) from None
        self._dead.put(key, sent[0].addresses != clearance.addresses)
        return sent

    def _discard(self, late: Sent) -> None:
        self._background.spawn(late[1].aclose())
