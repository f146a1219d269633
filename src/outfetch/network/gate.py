"""The one way out for a URL that a caller or a page supplied: route, resolve, judge, connect."""

import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from outfetch.guard import judge
from outfetch.guard.hostlists import HostList
from outfetch.guard.policy import Policy
from outfetch.guard.surroundings import Surroundings
from outfetch.guard.verdicts import Clearance, Refusal
from outfetch.network.checks import Instruments
from outfetch.network.connections.backend import Backend
from outfetch.network.connections.dial import Dialler
from outfetch.network.connections.pool import Pool, Request, Response
from outfetch.network.dns.system import SystemResolver
from outfetch.network.dns.views import Views
from outfetch.network.downloads import download
from outfetch.network.faults import ConnectFault, NetworkFault, ProxyUnreachable
from outfetch.network.first_hop import FirstHopProber
from outfetch.network.forwarder.sniffer import SnifferProber
from outfetch.network.judging import Hop, UrlChecker, log_clearance
from outfetch.network.patience import patiently
from outfetch.network.sender import Call, Sender
from outfetch.network.stopwatch import Stopwatch
from outfetch.network.trusted import Trusted
from outfetch.routing.router import Router
from outfetch.runtime.progress import Progress
from outfetch.runtime.tasks import Background, Lookups
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.network.witness import Witness

log = logging.getLogger(__name__)

T = TypeVar("T")

_FAILOVER_SECONDS = 3.0
_PROXY_HEALTH_SECONDS = 10.0


class Gate:
    def __init__(self, settings: Settings, backend: Backend | None = None) -> None:
        backend = backend or Backend()
        self._settings = settings
        self._public_only = replace(settings, allow_hosts=HostList())
        self._background = background = Background()
        self._dialler = Dialler(backend, settings.ca_file)
        self._pool = Pool(self._dialler)
        self._warm = False
        self._proxy_health: Lookups[bool] = Lookups(background)
        self.trusted = Trusted(backend, self._dialler, self._pool, settings.user_agent)
        self.system = SystemResolver(settings, backend, background, self._network_changed)
        self.views = Views(settings, self.system, self.trusted, background)
        self.witness = self._make_witness(settings.forwarder_api, backend) if settings.forwarder_api else None
        self.checker = UrlChecker(backend, self.system, self.views)
        self.first_hop = FirstHopProber(backend, background, self.system.add_router)
        self._sniffer = SnifferProber(self._dialler, background)
        instruments = Instruments(
            backend, self.system, self.first_hop, self._sniffer, self.witness, self._download_issuer
        )
        self._sender = Sender(self._pool, self._dialler, self.checker, self.views, instruments, background)
        self.router = Router(
            settings,
            download=self.trusted.download,
            resolve=backend.resolve,
            own_addresses=lambda: sorted(backend.interfaces().own, key=str),
        )

    async def aclose(self) -> None:
        await self.router.aclose()
        await self._background.aclose()
        await self._pool.aclose()
        self.first_hop.close()
        if self.witness:
            await self.witness.aclose()

    def prepare(self, url: Url, *, use_allow_hosts: bool = True) -> Url:
        """Apply `upgrade_https` and the rules that need no look-up, and return the URL to ask for.

        The lists apply both before and after an upgrade. `send` and `check` begin with this.
        """
        policy, around = self._policy(use_allow_hosts), self.surroundings() if url.address else None
        with _logging_refusals():
            judge.screen(url, policy, around)
            if self._settings.upgrade_https and url.scheme == "http":
                url = url.as_https()
                judge.screen(url, policy, around)
        return url

    async def check(
        self, url: Url, progress: Progress, *, use_allow_hosts: bool = True
    ) -> tuple[Clearance, Proxy | None]:
        """Judge a hop as `send` would, without connecting to its host, and so without a witness."""

        async def tell(hop: Hop) -> tuple[Clearance, Proxy | None]:
            clearance = hop.clearance()
            if self.witness and hop.doubt:
                reason = "a fetch would also ask forwarder_api where its connection went"
                clearance = clearance._replace(reasons=(*clearance.reasons, reason))
            log_clearance(clearance)
            return clearance, hop.proxy_for(clearance)

        return await self._by_each_route(url, progress, use_allow_hosts, tell)

    async def send(
        self, url: Url, request_for: Callable[[Url], Request], progress: Progress, *, use_allow_hosts: bool = True
    ) -> tuple[Clearance, Response]:
        """Judge a hop and send its request.

        `request_for` is given the URL that is really asked for, which may be the https form of `url`. With
        `use_allow_hosts` off, the hop is judged as if `allow_hosts` were empty.
        """
        if url.scheme == "https" and not self._warm:
            self._warm = True
            self._background.spawn(self._pool.warm_up())  # Beside the look-up.

        async def send_hop(hop: Hop) -> tuple[Clearance, Response]:
            return await self._sender.send(Call(hop, request_for, progress))

        return await self._by_each_route(url, progress, use_allow_hosts, send_hop)

    def surroundings(self) -> Surroundings:
        self.system.read_interfaces()
        return self.system.surroundings()

    async def fail_over(self, url: Url, attempt: Callable[[Proxy | None], Awaitable[T]]) -> T:
        """Try the URL's routes in order, for as long as nothing has been sent."""
        return await self._fail_over(await self.router.routes(url), attempt)

    async def _by_each_route(
        self, url: Url, progress: Progress, use_allow_hosts: bool, use: Callable[[Hop], Awaitable[tuple[Clearance, T]]]
    ) -> tuple[Clearance, T]:
        self.system.read_interfaces()
        url, policy = self.prepare(url, use_allow_hosts=use_allow_hosts), self._policy(use_allow_hosts)
        progress.doing, progress.advice, stopwatch = f"finding the route to {url.host}", "", Stopwatch()
        routes, note = await self.router.routes(url), self.router.note(url)

        async def attempt(proxy: Proxy | None) -> tuple[Clearance, T]:
            log.debug("route to %s: %s (%d ms)", url.origin, proxy or "no proxy", stopwatch.ms)
            progress.doing = f"looking up {url.host}" + (f" through the proxy {proxy}" if proxy else "")
            return await use(await self.checker.check(url, proxy, policy))

        with _logging_refusals():
            clearance, result = await self._fail_over(routes, attempt)
        return clearance.with_note(note) if note else clearance, result

    async def _fail_over(self, routes: Sequence[Proxy | None], attempt: Callable[[Proxy | None], Awaitable[T]]) -> T:
        failed: list[str] = []
        for route in routes[:-1]:
            with contextlib.suppress(ProxyUnreachable, *(() if route else (ConnectFault,))):
                if route is None or await self._proxy_health.get(route, partial(self._try_proxy, route)):
                    return await attempt(route)
            failed.append(str(route or "direct"))
        try:
            return await attempt(routes[-1])
        except NetworkFault as fault:
            if not failed:
                raise
            raise fault.with_advice(f"The PAC's earlier routes failed too: {', '.join(failed)}.") from None

    async def _try_proxy(self, proxy: Proxy) -> tuple[bool, float]:
        # A proxy that never answers would otherwise use up the time that the next route needs.
        try:
            (await patiently(_FAILOVER_SECONDS, partial(self._dialler.reach, proxy))).close()
        except (ProxyUnreachable, TimeoutError):
            return False, _PROXY_HEALTH_SECONDS
        return True, _PROXY_HEALTH_SECONDS

    async def _download_issuer(self, cleared: Clearance, url: Url, max_bytes: int) -> bytes:
        """Get what a host's certificate names. Only an intranet host's may use `allow_hosts`."""
        intranet = judge.is_intranet(cleared, self.system.surroundings())

        async def send(url: Url) -> Response:
            request = Request(self.trusted.headers)
            return (await self.send(url, lambda _: request, Progress(), use_allow_hosts=intranet))[1]

        return await download(send, url, max_bytes)

    def _policy(self, use_allow_hosts: bool) -> Policy:
        return self._settings if use_allow_hosts else self._public_only

    def _make_witness(self, place: str, backend: Backend) -> "Witness":
        from outfetch.network.controller import Controller
        from outfetch.network.witness import Witness

        return Witness(Controller(place, self._settings, backend), self.views.servers, self.trusted, self._background)

    def _network_changed(self) -> None:
        self._proxy_health.forget()
        self._pool.retire_all()
        for part in (self.views, self.checker, self.first_hop, self._sniffer, self._sender, self.witness):
            if part:
                part.network_changed()


@contextlib.contextmanager
def _logging_refusals() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        log.debug("refused by rule %s: %s", refusal.rule, refusal.message)
        raise
