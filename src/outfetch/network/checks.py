"""What the guard does on a connection before a request may use it.

There are three ways to know where a connection leads: we chose the address (PinnedChecks), this machine's TCP table
shows it (TableChecks), or the forwarder's controller reports it (ControllerChecks).
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from outfetch.guard import forwarder_rules, messages, tcp_rules
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Assurance, Clearance, ForwardedName, Refusal, Route
from outfetch.guard.rules import check_records, shown
from outfetch.guard.tcp_rules import TcpTable
from outfetch.http.backend import Backend
from outfetch.http.dial import Checks
from outfetch.http.stream import Stream
from outfetch.network.check_url import CheckedUrl
from outfetch.network.dns.system import SystemResolver
from outfetch.network.first_hop import FirstHopProber
from outfetch.network.forwarder import sniffer
from outfetch.network.forwarder.sniffer import SnifferProber
from outfetch.urls.ip import Address
from outfetch.urls.url import Url

if TYPE_CHECKING:
    from outfetch.network.forwarder.connection_check import ConnectionReporter

log = logging.getLogger(__name__)

_MOST_PROBED = 8


class RouterFound(Exception):
    """An address that was taken for public is the router's, so the URL has to be judged again."""


class Sniffed(Exception):
    """A sniffer may have redirected the connection."""


class LeadsInside(Exception):
    """The TCP table shows a connection to a private address, which may be ours."""


class Unseen(Exception):
    """The TCP table does not show where the connection leads."""


@dataclass(frozen=True, slots=True)
class Instruments:
    """The probes and the system access that the checks of all connections share."""

    backend: Backend
    system: SystemResolver
    first_hop: FirstHopProber
    sniffer: SnifferProber
    reporter: "ConnectionReporter | None"
    download_issuer: Callable[[Clearance, Url, int], Awaitable[bytes]]
    dialled: WeakKeyDictionary[Stream, tuple[Address, ...]] = field(default_factory=WeakKeyDictionary)
    """Where the TCP table showed each kept connection to lead."""


class GuardChecks(Checks):
    """The base of the checks. Alone, it serves a URL that the user's settings let lead anywhere."""

    def __init__(self, checked: CheckedUrl, clearance: Clearance, instruments: Instruments) -> None:
        self.clearance = clearance
        """The checks may change its assurance and add to its reasons."""
        self._checked = checked
        self._instruments = instruments

    async def download(self, url: Url, max_bytes: int) -> bytes:
        return await self._instruments.download_issuer(self.clearance, url, max_bytes)

    def _public(self, addresses: Iterable[Address]) -> list[Address]:
        network = self._instruments.system.local_network()
        return [address for address in addresses if network.kind(address) is Kind.PUBLIC][:_MOST_PROBED]

    def _start_probe(self) -> None:
        for address in self._public(self.clearance.records[:1]):
            self._instruments.first_hop.start(address, self.clearance.url.port)

    async def _probe_router(self, addresses: Iterable[Address], *, heard_from: bool) -> None:
        """Afterwards the LocalNetwork knows which of the addresses are the router's."""
        first_hop, url = self._instruments.first_hop, self.clearance.url
        for address in self._public(addresses):
            await first_hop.role(address, url.port, heard_from=heard_from, is_literal=url.address is not None)


class PinnedChecks(GuardChecks):
    """Makes sure that the address is not the router's, and that no sniffer sends the connection to another."""

    def __init__(
        self, checked: CheckedUrl, clearance: Clearance, instruments: Instruments, alive: asyncio.Event, *, silent: bool
    ) -> None:
        """`alive` is set once the address has shaken hands. `silent` outwaits a sniffer, known of or not."""
        super().__init__(checked, clearance, instruments)
        self._alive = alive
        self.sent_empty_line = False
        self._silent = silent
        self._proxy = checked.proxy_for(clearance)
        self._probed_for_sniffer: Address | None = None
        self._started = 0.0

    async def before_dial(self) -> None:
        self._start_probe()
        self._probed_for_sniffer, self._started = None, time.monotonic()

    async def connected(self, stream: Stream, peer: Address | None) -> None:
        url, seconds = self.clearance.url, time.monotonic() - self._started
        address = peer or self.clearance.records[0]
        # A forwarder accepts before it has dialled, so behind one only the TLS handshake shows that the host replied.
        forwarded = self.clearance.route is not Route.DIRECT or self._instruments.backend.enters_tun(address)
        if url.scheme == "http" or not forwarded:
            await self._check_router([address], heard_from=not forwarded)
        if url.address is None and (forwarded or await self._is_intercepted(address, seconds)):
            await self._pass_sniffer(stream, address)

    async def secured(self, stream: Stream, peer: Address | None) -> None:
        await self._check_router([peer or self.clearance.records[0]], heard_from=True)
        await self._check_sniffer()
        self._alive.set()

    async def reused(self, stream: Stream) -> None:
        if self.clearance.url.scheme == "https":
            self._alive.set()

    async def failed(self) -> None:
        """Called when connecting fails. Raises if the router or a sniffer may be why, as the error must not tell."""
        await self._check_router(self.clearance.records, heard_from=False)
        await self._check_sniffer()

    async def _is_intercepted(self, address: Address, seconds: float) -> bool:
        first_hop, port = self._instruments.first_hop, self.clearance.url.port
        return bool(self._public([address])) and await first_hop.is_intercepted(address, port, seconds)

    async def _pass_sniffer(self, stream: Stream, address: Address) -> None:
        url, prober = self.clearance.url, self._instruments.sniffer
        if self._silent or prober.needs_silence(url, self._proxy, address):
            log.debug("%s: silent until a sniffer has given up", url.authority)
            await asyncio.sleep(sniffer.SILENCE_SECONDS)
        elif url.scheme == "http":
            stream.send(sniffer.EMPTY_LINE)
            self.sent_empty_line = True
        else:
            prober.start(url, self._proxy, address)
            self._probed_for_sniffer = address

    async def _check_router(self, addresses: Sequence[Address], *, heard_from: bool) -> None:
        await self._probe_router(addresses, heard_from=heard_from)
        # Another call may have found the router since this URL was judged.
        if (self._instruments.system.local_network().routers - self._checked.routers).intersection(addresses):
            raise RouterFound

    async def _check_sniffer(self) -> None:
        address = self._probed_for_sniffer
        if address and await self._instruments.sniffer.rewrites(self.clearance.url, self._proxy, address):
            raise Sniffed


class TableChecks(GuardChecks):
    """Lets https go by name through a forwarder on this machine, and looks where that has connected."""

    _before: TcpTable | None = None

    async def before_dial(self) -> None:
        self._start_probe()
        self._before = self._instruments.backend.tcp_table()
        if self._before is None:
            raise Unseen

    async def secured(self, stream: Stream, peer: Address | None) -> None:
        instruments, url = self._instruments, self.clearance.url
        source, after = stream.get_extra_info("sockname"), instruments.backend.tcp_table()
        if not source:
            raise ConnectionResetError
        if self._before is None or after is None:
            raise Unseen
        probes = instruments.first_hop.ports
        after = frozenset(each for each in after if each.local_port not in probes) if probes else after
        if proxied := self.clearance.route is Route.PROXY:
            after = instruments.backend.socket_owners.single_out(after, source[1])
        network = instruments.system.local_network()
        addresses = tcp_rules.dialled(self._before, after, source[1], url.port, network, proxied=proxied)
        if addresses is None:
            raise Unseen
        log.debug("TCP table for %s: new connections to %s", url.authority, shown(addresses) or "no host")
        await instruments.system.discovery.find_nat64(addresses)
        await self._probe_router(addresses, heard_from=True)
        instruments.dialled[stream] = addresses
        await self.reused(stream)

    async def reused(self, stream: Stream) -> None:
        url, network = self.clearance.url, self._instruments.system.local_network()
        addresses = self._instruments.dialled[stream]
        try:
            allow_entry = check_records(url, addresses, self._checked.policy, network, partial(messages.dialled, url))
        except Refusal:
            raise LeadsInside from None
        if allow_entry:
            self.clearance = self.clearance._replace(assurance=Assurance.ALLOWED)


class ControllerChecks(GuardChecks):
    """Sends nothing until the forwarder's controller has said where it took the name."""

    def __init__(
        self,
        checked: CheckedUrl,
        forwarded_name: ForwardedName,
        opened: Clearance,
        instruments: Instruments,
        reporter: "ConnectionReporter",
    ) -> None:
        super().__init__(checked, opened, instruments)
        self.private_relay = False
        self._forwarded_name = forwarded_name
        self._opened = opened
        self._reporter = reporter
        self._key = reporter.key(opened.url, checked.proxy_for(opened), opened.addresses)

    async def before_dial(self) -> None:
        self._start_probe()

    async def connected(self, stream: Stream, peer: Address | None) -> None:
        seen = await self._reporter.report(stream, self._key)
        if seen.address and not self._key.proxy:
            await self._instruments.system.discovery.find_nat64([seen.address])
        if seen.address and seen.direct:
            await self._probe_router([seen.address], heard_from=True)
        await self.reused(stream)

    async def reused(self, stream: Stream) -> None:
        seen, network = await self._reporter.report(stream, self._key), self._instruments.system.local_network()
        try:
            cleared = forwarder_rules.judge_report(
                self._opened, self._forwarded_name, seen, self._checked.policy, network
            )
        except Refusal as refusal:
            log.debug("%s", refusal.message)
            raise LeadsInside from None
        if cleared is None:
            self.private_relay = forwarder_rules.is_private_relay(seen, network)
            raise Unseen
        self.clearance = cleared
