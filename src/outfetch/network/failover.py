"""Moves on to a PAC script's next route, for as long as nothing has been sent."""

import contextlib
import logging
from collections.abc import Iterator, Sequence
from functools import partial

from outfetch.http.dial import Dialler
from outfetch.http.errors import ConnectError, NetworkError, ProxyUnreachable
from outfetch.runtime.awake_timeout import awake_timeout
from outfetch.runtime.tasks import Background, Lookups
from outfetch.urls.proxy import Proxy

log = logging.getLogger(__name__)

_FAILOVER_SECONDS = 3.0
_HEALTH_SECONDS = 10.0


class ProxyHealth:
    """Knows which proxies answer. One that never does would use up the time that the next route needs."""

    def __init__(self, dialler: Dialler, background: Background) -> None:
        self._dialler = dialler
        self._known: Lookups[bool] = Lookups(background)

    def network_changed(self) -> None:
        self._known.forget()

    async def is_worth_trying(self, routes: Sequence[Proxy | None], number: int) -> bool:
        """The last route always is, so that its own error is the one reported."""
        proxy = routes[number]
        return proxy is None or number == len(routes) - 1 or await self._known.get(proxy, partial(self._try, proxy))

    async def _try(self, proxy: Proxy) -> tuple[bool, float]:
        try:
            (await awake_timeout(_FAILOVER_SECONDS, partial(self._dialler.reach, proxy))).close()
        except (ProxyUnreachable, TimeoutError):
            return False, _HEALTH_SECONDS
        return True, _HEALTH_SECONDS


@contextlib.contextmanager
def failing_over(routes: Sequence[Proxy | None], number: int) -> Iterator[None]:
    """Around the use of one route: swallows a failure that the next may get past. The last route's is always raised."""
    try:
        yield
    except NetworkError as error:
        if number < len(routes) - 1:
            log.debug("the route %s failed: %s", routes[number] or "direct", error.reason)
            if not isinstance(error, ProxyUnreachable if routes[number] else ProxyUnreachable | ConnectError):
                raise
        elif number:
            earlier = ", ".join(str(route or "direct") for route in routes[:number])
            raise error.with_advice(f"The PAC's earlier routes failed too: {earlier}.") from None
        else:
            raise
