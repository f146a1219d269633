"""Asks the forwarder's controller where one of our connections went.

mihomo lists a connection only once it has dialled the host, and a name's owner can delay that. So a connection that is
not listed yet is waited for, and never judged without a report, unless this controller lists none of ours at all.

A source port alone does not identify a connection. Linux gives one port to several, if their destinations differ, and
the forwarder lists a closed one for as long as its server holds the other half open.
"""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any, NamedTuple
from urllib.parse import quote
from weakref import WeakKeyDictionary

from outfetch.guard.decisions import ConnectionReport, ReportUnavailable
from outfetch.http.errors import ConnectError
from outfetch.http.stream import Stream
from outfetch.network.forwarder.api import Controller
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.runtime.awake_timeout import awake_wait
from outfetch.runtime.cache import Cache
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.runtime.tasks import Background, Lookups
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url

log = logging.getLogger(__name__)

SUSPICION_SECONDS = 0.5
CONTROL_SECONDS = 2.0
_HEALTH_SECONDS = 5.0
_BLIND_SECONDS = 60.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.002, 0.05
# "Compatible" is the direct outbound that mihomo gives an empty group.
_DIRECT_TYPES = ("direct", "compatible")


class ConnectionKey(NamedTuple):
    """Identifies one of our connections in the controller's list."""

    url: Url
    proxy: Proxy | None
    addresses: tuple[Address, ...]
    earlier: frozenset[str]
    """The ids that were listed before it was opened."""


class ConnectionReporter:
    """Finds one of our connections in the controller's list, and reports where it went."""

    def __init__(
        self, controller: Controller, controls: Sequence[Url], unguarded: UnguardedClient, background: Background
    ) -> None:
        """`controls` are hosts that no page's author can slow down."""
        self.tells_addresses = True
        """False for sing-box, which names only the outbound."""
        self._controller = controller
        self._controls = controls
        self._unguarded = unguarded
        self._background = background
        self._reports: WeakKeyDictionary[Stream, ConnectionReport] = WeakKeyDictionary()
        self._listings: Lookups[list[dict[str, Any]]] = Lookups(background)
        self._last_listed: frozenset[str] = frozenset()
        self._health: Lookups[str] = Lookups(background)
        self._blind: Cache[str] = Cache(_BLIND_SECONDS)
        self._seen_by: set[Proxy | None] = set()
        """The routes on which the controller has listed a connection of ours."""

    async def aclose(self) -> None:
        await self._controller.aclose()

    def network_changed(self) -> None:
        self._health.forget()
        self._blind.clear()
        self._seen_by.clear()

    async def ready(self, proxy: Proxy | None) -> None:
        """Raise ReportUnavailable if there is no use in opening a connection by this route and asking about it."""
        if why := self._blind.get(proxy) or await self._health.get(None, self._ask_version):
            raise ReportUnavailable(why)

    def key(self, url: Url, proxy: Proxy | None, addresses: tuple[Address, ...] = ()) -> ConnectionKey:
        """Call before the connection is opened."""
        return ConnectionKey(url, proxy, addresses, self._last_listed)

    async def report(self, stream: Stream, key: ConnectionKey) -> ConnectionReport:
        """Where `stream` leads. Raises ReportUnavailable, or ConnectError if it closes first."""
        if seen := self._reports.get(stream):
            return seen
        url, stopwatch = key.url, Stopwatch()
        self._reports[stream] = seen = await self._read(await self._entry(stream, key))
        way = "direct to" if seen.direct else "through a relay at"
        log.debug(
            "the controller on %s: %s %s (%d ms)", url.authority, way, seen.address or "no given address", stopwatch.ms
        )
        return seen

    async def _ask_version(self) -> tuple[str, float]:
        try:
            await self._controller.get("/version")
        except ReportUnavailable as error:
            return str(error), _HEALTH_SECONDS
        return "", _HEALTH_SECONDS

    async def _entry(self, stream: Stream, key: ConnectionKey) -> dict[str, Any]:
        listed = self._background.spawn(self._listed(stream, key))
        try:
            await awake_wait(SUSPICION_SECONDS, listed)
            if not listed.done() and key.proxy not in self._seen_by:
                await self._control(listed, key.proxy)
            return await listed
        finally:
            listed.cancel()

    async def _control(self, listed: asyncio.Task[Any], proxy: Proxy | None) -> None:
        """Raise ReportUnavailable if the controller lists no connection to a control host either."""

        async def try_host(url: Url) -> None:
            key = self.key(url, proxy)
            with contextlib.closing(await self._unguarded.connect(url, proxy)) as stream:
                await self._listed(stream, key)

        async def seen() -> None:
            while not listed.done() and proxy not in self._seen_by:
                await asyncio.sleep(_LONGEST_PAUSE)

        tasks = [self._background.spawn(work) for work in (seen(), *map(try_host, self._controls))]
        try:
            await awake_wait(CONTROL_SECONDS, tasks[0])
        finally:
            for task in tasks:
                task.cancel()
        if not listed.done() and proxy not in self._seen_by:
            why = "it does not list outfetch's connections, so it may belong to another forwarder"
            self._blind.put(proxy, why)
            raise ReportUnavailable(why)

    async def _listed(self, stream: Stream, key: ConnectionKey) -> dict[str, Any]:
        pause = _FIRST_PAUSE
        while (source := stream.get_extra_info("sockname")) and (peer := stream.get_extra_info("peername")):
            entries = await self._listings.get(None, self._ask_connections)
            if len(ours := [entry for entry in entries if _is_ours(entry, key, source[1], peer[0])]) == 1:
                self._seen_by.add(key.proxy)
                return ours[0]
            await asyncio.sleep(pause)
            pause = min(pause * 2, _LONGEST_PAUSE)
        raise ConnectError(
            f"The forwarder did not connect to {key.url.authority}",
            "The site may be down, or the rules may forbid it. Try again later, or use another source.",
        )

    async def _ask_connections(self) -> tuple[list[dict[str, Any]], float]:
        listed = (await self._controller.get("/connections")).get("connections")
        entries = [each for each in listed if _has_metadata(each)] if isinstance(listed, list) else []
        self._last_listed = frozenset(str(entry["id"]) for entry in entries if "id" in entry)
        return entries, 0

    async def _read(self, entry: dict[str, Any]) -> ConnectionReport:
        # The first of a chain is the outbound that dialled; the rest are the groups that chose it.
        outbound, provider = _first(entry.get("chains")), _first(entry.get("providerChains"))
        folder = f"/providers/proxies/{provider}" if provider else "/proxies"
        kind = (await self._controller.get(f"{folder}/{outbound}")).get("type")
        if not isinstance(kind, str):
            raise ReportUnavailable("it does not say what its outbound is")
        self.tells_addresses = "remoteDestination" in entry["metadata"]
        return ConnectionReport(kind.lower() in _DIRECT_TYPES, _address(entry["metadata"].get("remoteDestination")))


def _has_metadata(entry: object) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("metadata"), dict)


def _is_ours(entry: dict[str, Any], key: ConnectionKey, source_port: int, peer: str) -> bool:
    # Not by the source address, which NAT on the way to a router may change.
    metadata, url = entry["metadata"], key.url
    if str(metadata.get("sourcePort")) != str(source_port) or str(metadata.get("destinationPort")) != str(url.port):
        return False
    if metadata.get("network", "tcp") != "tcp" or str(entry.get("id")) in key.earlier:
        return False
    host, address = str(metadata.get("host") or "").rstrip("."), _address(metadata.get("destinationIP"))
    if address and address in (*key.addresses, url.address, _address(peer)):
        return True
    return host == url.name or not (host or address)


def _first(names: object) -> str:
    """The first of a list of names, as a segment of a path."""
    return quote(str(names[0]), safe="", errors="replace") if isinstance(names, list) and names else ""


def _address(text: object) -> Address | None:
    try:
        return ip_address(str(text).partition("%")[0])
    except ValueError:
        return None
