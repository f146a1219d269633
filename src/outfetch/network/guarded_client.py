"""The one way out for a URL that a caller or a page supplied: route, resolve, judge, connect."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from outfetch.guard import rules
from outfetch.guard.decisions import Clearance, Refusal
from outfetch.guard.hostlists import HostList
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.policy import Policy
from outfetch.http.backend import Backend
from outfetch.http.dial import Dialler
from outfetch.http.pool import Pool, Request, Response
from outfetch.network.check_url import CheckedUrl, UrlChecker, log_clearance
from outfetch.network.checks import Instruments
from outfetch.network.dns.real_records import RealRecordResolver
from outfetch.network.dns.system import SystemResolver
from outfetch.network.failover import ProxyHealth, failing_over
from outfetch.network.first_hop import FirstHopProber
from outfetch.network.forwarder.sniffer import SnifferProber
from outfetch.network.sender import Call, Sender
from outfetch.network.small_download import download
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.proxy.router import Router
from outfetch.runtime.deadline import Deadline
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.runtime.tasks import Background
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.network.forwarder.connection_check import ConnectionReporter

log = logging.getLogger(__name__)


class GuardedClient:
    """Sends requests that the guard has cleared. It owns the resolvers, the probes and the connections."""

    def __init__(self, settings: Settings, backend: Backend | None = None) -> None:
        backend = backend or Backend()
        self._settings = settings
        self._public_only = replace(settings, allow_hosts=HostList())
        self._background = background = Background()
        self._dialler = Dialler(backend, settings.ca_file)
        self._pool = Pool(self._dialler)
        self._warm = False
        self._proxy_health = ProxyHealth(self._dialler, background)
        self.unguarded = UnguardedClient(backend, self._dialler, self._pool, settings.user_agent)
        self.system = SystemResolver(settings, backend, background, self._network_changed)
        self.resolver = RealRecordResolver(settings, self.system, self.unguarded, background)
        self.reporter = self._make_reporter(settings.forwarder_api, backend) if settings.forwarder_api else None
        self.checker = UrlChecker(backend, self.system, self.resolver)
        self.first_hop = FirstHopProber(backend, background, self.system.add_router)
        self._sniffer = SnifferProber(self._dialler, background)
        instruments = Instruments(
            backend, self.system, self.first_hop, self._sniffer, self.reporter, self._download_issuer
        )
        self._sender = Sender(self._pool, self._dialler, self.checker, self.resolver, instruments, background)
        self.router = Router(
            settings,
            download=self.unguarded.download,
            resolve=backend.resolve,
            own_addresses=lambda: sorted(backend.interfaces().own, key=str),
        )

    async def aclose(self) -> None:
        await self.router.aclose()
        await self._background.aclose()
        await self._pool.aclose()
        self.first_hop.close()
        if self.reporter:
            await self.reporter.aclose()

    def prepare(self, url: Url, *, use_allow_hosts: bool = True) -> Url:
        """Apply `upgrade_https` and the rules that need no look-up, and return the URL to ask for.

        The lists apply both before and after an upgrade. `send` and `check` begin with this.
        """
        policy, network = self._policy(use_allow_hosts), self.local_network() if url.address else None
        with _logging_refusals():
            rules.check_before_dns(url, policy, network)
            if self._settings.upgrade_https and url.scheme == "http":
                url = url.as_https()
                rules.check_before_dns(url, policy, network)
        return url

    async def check(
        self, url: Url, deadline: Deadline, *, use_allow_hosts: bool = True
    ) -> tuple[Clearance, Proxy | None]:
        """Judge a URL as `send` would, as far as that can be done without connecting to its host."""
        url, routes = await self._find_routes(url, deadline, use_allow_hosts)
        for number, proxy in enumerate(routes):
            with _logging_refusals(), failing_over(routes, number):
                if await self._proxy_health.is_worth_trying(routes, number):
                    checked = await self._judge(url, proxy, deadline, use_allow_hosts)
                    clearance = self._with_route_note(checked.clearance(), url)
                    if self.reporter and checked.forwarded_name:
                        reason = "a fetch would also ask forwarder_api where its connection went"
                        clearance = clearance._replace(reasons=(*clearance.reasons, reason))
                    log_clearance(clearance)
                    return clearance, checked.proxy_for(clearance)
        raise AssertionError("the last route returns or raises")

    async def send(
        self, url: Url, request_for: Callable[[Url], Request], deadline: Deadline, *, use_allow_hosts: bool = True
    ) -> tuple[Clearance, Response]:
        """Judge a URL and send its request, by the first route that works.

        `request_for` is given the URL that is really asked for, which may be the https form of `url`. With
        `use_allow_hosts` off, the URL is judged as if `allow_hosts` were empty.
        """
        if url.scheme == "https" and not self._warm:
            self._warm = True
            self._background.spawn(self._pool.warm_up())  # Beside the look-up.
        url, routes = await self._find_routes(url, deadline, use_allow_hosts)
        for number, proxy in enumerate(routes):
            with _logging_refusals(), failing_over(routes, number):
                if await self._proxy_health.is_worth_trying(routes, number):
                    checked = await self._judge(url, proxy, deadline, use_allow_hosts)
                    clearance, response = await self._sender.send(Call(checked, request_for, deadline))
                    return self._with_route_note(clearance, url), response
        raise AssertionError("the last route returns or raises")

    async def send_unguarded(self, url: Url, request: Request) -> Response:
        """Send a request to an endpoint that the user configured, by the first route that works."""
        routes = await self.router.routes(url)
        for number, proxy in enumerate(routes):
            with failing_over(routes, number):
                if await self._proxy_health.is_worth_trying(routes, number):
                    return await self.unguarded.send(url, proxy, request)
        raise AssertionError("the last route returns or raises")

    def local_network(self) -> LocalNetwork:
        self.system.read_interfaces()
        return self.system.local_network()

    async def _find_routes(
        self, url: Url, deadline: Deadline, use_allow_hosts: bool
    ) -> tuple[Url, Sequence[Proxy | None]]:
        self.system.read_interfaces()
        url, stopwatch = self.prepare(url, use_allow_hosts=use_allow_hosts), Stopwatch()
        deadline.doing, deadline.advice = f"finding the route to {url.host}", ""
        routes = await self.router.routes(url)
        log.debug("route to %s: %s (%d ms)", url.origin, routes[0] or "no proxy", stopwatch.ms)
        return url, routes

    async def _judge(self, url: Url, proxy: Proxy | None, deadline: Deadline, use_allow_hosts: bool) -> CheckedUrl:
        deadline.doing = f"looking up {url.host}" + (f" through the proxy {proxy}" if proxy else "")
        return await self.checker.check(url, proxy, self._policy(use_allow_hosts))

    def _with_route_note(self, clearance: Clearance, url: Url) -> Clearance:
        note = self.router.note(url)
        return clearance.with_note(note) if note else clearance

    async def _download_issuer(self, cleared: Clearance, url: Url, max_bytes: int) -> bytes:
        """Get what a host's certificate names. Only an intranet host's may use `allow_hosts`."""
        intranet = rules.is_intranet(cleared, self.system.local_network())

        async def send(url: Url) -> Response:
            request = Request(self.unguarded.headers)
            return (await self.send(url, lambda _: request, Deadline(), use_allow_hosts=intranet))[1]

        return await download(send, url, max_bytes)

    def _policy(self, use_allow_hosts: bool) -> Policy:
        return self._settings if use_allow_hosts else self._public_only

    def _make_reporter(self, place: str, backend: Backend) -> "ConnectionReporter":
        from outfetch.network.forwarder.api import Controller
        from outfetch.network.forwarder.connection_check import ConnectionReporter

        return ConnectionReporter(
            Controller(place, self._settings, backend), self.resolver.servers, self.unguarded, self._background
        )

    def _network_changed(self) -> None:
        self._proxy_health.network_changed()
        self._pool.retire_all()
        for part in (self.resolver, self.checker, self.first_hop, self._sniffer, self._sender, self.reporter):
            if part:
                part.network_changed()


@contextlib.contextmanager
def _logging_refusals() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        log.debug("refused by rule %s: %s", refusal.rule, refusal.message)
        raise
