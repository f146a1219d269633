"""Asks a list of DNS-over-HTTPS servers (RFC 8484) for a name's real records.

A name's owner can make a server fail or stall on that name. So a server counts as down only when a control query fails
too, and as up again when a later one, sent in the background, is answered.
"""

import asyncio
import logging
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from outfetch.errors import FetchError
from outfetch.guard.decisions import DnsAnswer
from outfetch.guard.rules import shown
from outfetch.http.decompress import read_small
from outfetch.http.errors import NetworkError, ProxyError, no_socket
from outfetch.http.pool import Request
from outfetch.network.dns.message import AAAA, A, NoAnswer, make_query, read_reply
from outfetch.network.unguarded_client import UnguardedClient
from outfetch.runtime.awake_timeout import awake_timeout, awake_wait
from outfetch.runtime.stopwatch import Stopwatch
from outfetch.runtime.tasks import Background, Lookups, race
from outfetch.urls.ip import Address
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import Url, parse_url

log = logging.getLogger(__name__)

BUDGET_SECONDS = 3.0
STAGGER_SECONDS = 0.3
DOWN_SECONDS = 20.0
"""Between the control queries to a server that is down."""
_WATCH_SECONDS = 600.0
"""They end this long after the last look-up."""
_SUSPICION_SECONDS = 1.0
_NO_SUCH_NAME_SECONDS = 10
# No page's author controls this name, so a server that fails on it is at fault itself.
_CONTROL_NAME = "a.root-servers.net"
_MEDIA_TYPE = b"application/dns-message"
_SILENCE = "no answer in time"


@dataclass(eq=False, slots=True)
class _Server:
    """The health of one DoH server, as reached by one route."""

    url: Url
    proxy: Proxy | None
    down: str = ""
    """Why its last control query failed."""
    control: asyncio.Task[None] | None = None

    @property
    def suspect(self) -> bool:
        """Whether it has failed or been slow, and has answered nothing since."""
        return self.control is not None and not self.control.done()

    def clear(self) -> None:
        if self.control:
            self.control.cancel()
        self.down, self.control = "", None


@dataclass(slots=True)
class _Lookup:
    """What a look-up has heard so far."""

    records: list[Address] = field(default_factory=list)
    source: str = ""
    failures: dict[_Server, str] = field(default_factory=dict)


class DohResolver:
    """Looks names up on a list of DoH servers, caches the answers, and tracks which servers are down."""

    def __init__(
        self, urls: Sequence[str], unguarded: UnguardedClient, background: Background, *, chosen: bool = False
    ) -> None:
        self.urls = [parse_url(url) for url in urls]
        self._unguarded = unguarded
        self._background = background
        self._chosen = chosen
        self._servers: dict[Proxy | None, list[_Server]] = {}
        self._answers: Lookups[DnsAnswer] = Lookups(background)
        self._under_way: dict[tuple[str, Proxy | None], _Lookup] = {}
        self._last_used = 0.0

    def network_changed(self) -> None:
        for servers in self._servers.values():
            for server in servers:
                server.clear()

    async def of(self, name: str, proxy: Proxy | None) -> DnsAnswer:
        return await self._answers.get((name, proxy), partial(self._look_up, name, proxy))

    def kept(self, name: str, proxy: Proxy | None) -> DnsAnswer | None:
        return self._answers.kept((name, proxy))

    def so_far(self, name: str, proxy: Proxy | None) -> DnsAnswer:
        """The partial answer of a look-up that is still under way."""
        return self.kept(name, proxy) or self._partial(self._under_way.get((name, proxy), _Lookup()), proxy)

    def all_suspect(self, proxy: Proxy | None) -> bool:
        return all(server.suspect for server in self._by(proxy))

    def _by(self, proxy: Proxy | None) -> list[_Server]:
        if proxy not in self._servers:
            self._servers[proxy] = [_Server(url, proxy) for url in self.urls]
        return self._servers[proxy]

    def _partial(self, heard: _Lookup, proxy: Proxy | None) -> DnsAnswer:
        why = "; ".join(
            f"{server.url.authority}: {heard.failures.get(server) or server.down or _SILENCE}"
            for server in self._by(proxy)
        )
        route = f" through the proxy {proxy}" if proxy else ""
        failure = f"DoH failed{route}, at {why}" if why else "doh_urls is empty"
        return DnsAnswer(tuple(heard.records), heard.source, failure, self._chosen)

    async def _look_up(self, name: str, proxy: Proxy | None) -> tuple[DnsAnswer, float]:
        self._last_used, stopwatch = time.monotonic(), Stopwatch()
        self._under_way[name, proxy] = heard = _Lookup()

        async def ask(server: _Server) -> tuple[DnsAnswer, float]:
            # A query that loses the race runs on, or a dead first server would delay every look-up.
            return await asyncio.shield(self._background.spawn(self._ask(server, name, heard)))

        attempts = [partial(ask, server) for server in self._by(proxy) if not server.down]
        try:
            if not attempts:
                raise NoAnswer
            answer, seconds = await race(attempts, STAGGER_SECONDS, NoAnswer)
        except NoAnswer:
            answer, seconds = self._partial(heard, proxy), 0
        finally:
            del self._under_way[name, proxy]
        said = answer.failure or f"{answer.source} says {shown(answer.records) or 'no such name'}"
        log.debug("DoH for %s: %s (%d ms)", name, said, stopwatch.ms)
        return answer, seconds

    async def _ask(self, server: _Server, name: str, heard: _Lookup) -> tuple[DnsAnswer, float]:
        async def query(kind: int) -> tuple[list[Address], int]:
            addresses, ttl = await self._query(server, name, kind, BUDGET_SECONDS)
            server.clear()
            heard.records += addresses
            heard.source = server.url.authority if addresses else heard.source
            return addresses, ttl

        queries = [self._background.spawn(query(kind)) for kind in (A, AAAA)]
        await awake_wait(_SUSPICION_SECONDS, *queries)
        if not any(each.done() and not isinstance(each.exception(), NoAnswer) for each in queries):
            self._suspect(server)
        await asyncio.wait(queries)
        try:
            answers = [each.result() for each in queries]
        except NoAnswer as error:
            heard.failures[server] = str(error)
            raise
        records = tuple(address for addresses, _ in answers for address in addresses)
        seconds = min(ttl for _, ttl in answers) if records else _NO_SUCH_NAME_SECONDS
        return DnsAnswer(records, server.url.authority, chosen=self._chosen), seconds

    def _suspect(self, server: _Server) -> None:
        if not server.suspect:
            server.control = self._background.spawn(self._control(server))

    async def _control(self, server: _Server) -> None:
        # The first ends just before the look-up does, so that the next look-up knows.
        seconds = BUDGET_SECONDS - _SUSPICION_SECONDS - 0.1
        try:
            while time.monotonic() < self._last_used + _WATCH_SECONDS:
                try:
                    # A new connection, since a dead kept one says nothing about the server.
                    await self._query(server, _CONTROL_NAME, A, seconds, fresh=True)
                except NoAnswer as error:
                    log.debug("DoH server %s is down: %s", server.url.authority, error)
                    server.down, seconds = str(error), BUDGET_SECONDS
                    await asyncio.sleep(DOWN_SECONDS)
                else:
                    return
        finally:
            server.down = ""

    async def _query(
        self, server: _Server, name: str, kind: int, seconds: float, *, fresh: bool = False
    ) -> tuple[list[Address], int]:
        query = make_query(name, kind)
        headers = [(b"Accept", _MEDIA_TYPE), (b"Content-Type", _MEDIA_TYPE), (b"Content-Length", b"%d" % len(query))]
        request = Request(self._unguarded.headers + headers, b"POST", query)

        async def exchange() -> tuple[list[Address], int]:
            response = await self._unguarded.send(server.url, server.proxy, request, fresh=fresh)
            data = await read_small(response, 65535)
            if response.status != 200:
                raise NoAnswer(f"status {response.status}")
            return read_reply(query, data or b"")

        try:
            return await awake_timeout(seconds, exchange)
        except TimeoutError:
            raise NoAnswer(_SILENCE) from None
        except ProxyError:
            raise
        except FetchError as error:
            _check_own_sockets()
            raise NoAnswer(
                error.reason if isinstance(error, NetworkError) else "its name cannot be looked up"
            ) from None


def _check_own_sockets() -> None:
    """Fail the call if this process has run out of sockets, which says nothing about the server."""
    try:
        socket.socket().close()
    except OSError as error:
        raise no_socket(error) from None
