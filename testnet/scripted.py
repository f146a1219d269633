"""A pretend network for every platform: DNS is a table, and each connection lands on one loopback server."""

import asyncio
from ipaddress import ip_address, ip_network

from outfetch.errors import FetchError
from outfetch.excerpts.excerpt import Query
from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import networks, within
from outfetch.guard.first_hop_rules import Reply
from outfetch.guard.tcp_rules import TcpConnection
from outfetch.http.adapters import Interfaces
from outfetch.http.backend import Backend
from outfetch.session import Session
from outfetch.settings.schema import Settings
from testnet import HOME, ORIGIN
from testnet.http import Server, listener
from testnet.names import SERVFAIL, STALL, Zone

LOOPBACK, TUN = ip_address("127.0.0.1"), ip_address("172.19.0.1")


async def eventually(condition):
    async with asyncio.timeout(15):
        while not condition():
            await asyncio.sleep(0.01)


class ScriptedProbe:
    ports = frozenset()

    def __init__(self, reply):
        self.reply = lambda: reply

    def close(self):
        pass


class ScriptedNetwork(Backend):
    """Placeholders lead to a forwarder's TUN on this machine, unless `forwarder_is_here` is false."""

    def __init__(self, authority):
        super().__init__()
        self.dns = Zone({"example.com": [ORIGIN], "www.example.com": [ORIGIN], "example.org": [ORIGIN]})
        self.dialled = []
        self.silent = set()
        """Addresses that never answer a connection."""
        self.own = Interfaces(tuns=frozenset([TUN]))
        self.pools = [*fake_ip_ranges.BUILT_IN, *networks("172.29.0.0/16 10.18.0.0/16 45.77.0.0/16")]
        self.forwarder_is_here = True
        self.forwarder_dials = lambda: ORIGIN
        """What the TCP table shows for a connection to a placeholder."""
        self.first_hop = lambda address, port, ttl: Reply.TIME_EXCEEDED
        self._table = set()
        self.origin = Server()
        self.ports = {
            80: self.origin.listen(listener("127.0.0.1")),
            443: self.origin.listen(listener("127.0.0.1"), authority.context(http2=True)),
            8443: self.origin.listen(listener("127.0.0.1"), authority.context()),
        }
        self.doh, self.second_doh = Zone({"example.com": [ORIGIN]}), Zone({"example.com": [ORIGIN]})
        self.near_doh = Zone({"example.com": [ORIGIN]})
        self.doh_servers = [Server(zone.doh) for zone in (self.doh, self.second_doh, self.near_doh)]
        for server in self.doh_servers:
            server.listen(listener("127.0.0.1"), authority.context(http2=True))
        *self.doh_urls, self.near_doh_url = [
            f"https://127.0.0.1:{server.port}/dns-query" for server in self.doh_servers
        ]
        self._settings = {"doh_urls": self.doh_urls[:1], "ca_file": authority.file, "cache_seconds": 0}

    def close(self):
        for server in (self.origin, *self.doh_servers):
            server.close()

    def session(self, **settings):
        return Session(Settings.load({**self._settings, "probe_domain": "probe.example.net", **settings}), self)

    async def fetch(self, url, **settings):
        async with self.session(**settings) as session:
            return await session.page(url, Query())

    async def failure(self, url, code, **settings):
        """The message of a fetch that must fail with `code`."""
        try:
            page = await self.fetch(url, **settings)
        except FetchError as error:
            assert error.code == code, error.message
            return error.message
        raise AssertionError(f"{url} was fetched: {page}")

    async def refusal(self, url, **settings):
        before = len(self.dialled)
        message = await self.failure(url, "WEB_BLOCKED_URL", **settings)
        assert self.dialled[before:] == []
        return message

    def give_own_addresses(self, *prefixed):
        own = frozenset(ip_address(text.partition("/")[0]) for text in prefixed)
        on_link = frozenset(ip_network(text, strict=False) for text in prefixed if ":" in text)
        self.own = self.own._replace(own=own, on_link=on_link)

    def probes(self):
        return [name for name, _ in self.dns.queries if name.endswith(".probe.example.net")]

    def interfaces(self):
        return self.own

    def probe(self, address, port, ttl):
        return ScriptedProbe(self.first_hop(str(address), port, ttl))

    def enters_tun(self, address):
        return self.forwarder_is_here and within(address, self.pools) is not None

    def tcp_table(self):
        return frozenset(self._table)

    async def resolve(self, name):
        name = name.rstrip(".")
        self.dns.queries.append((name, "any"))
        found = self.dns.find(name, "any")
        await asyncio.sleep(60 if found == STALL else self.dns.delay)
        if found == SERVFAIL:
            raise FetchError("WEB_PROVIDER_ERROR", "The system's DNS failed.")
        return tuple(map(ip_address, found or ()))

    async def connect(self, address, port):
        if address == LOOPBACK and port in [server.port for server in self.doh_servers]:
            return await super().connect(LOOPBACK, port)
        self.dialled.append(str(address))
        if str(address) in self.silent:
            await asyncio.sleep(60)
        if port not in self.ports:
            raise ConnectionRefusedError
        stream = await super().connect(LOOPBACK, self.ports[port])
        if self.enters_tun(address):
            source, onward = stream.get_extra_info("sockname")[1], ip_address(self.forwarder_dials())
            self._table.add(TcpConnection(TUN.packed, source, address.packed, port, 1))
            self._table.add(TcpConnection(ip_address(HOME).packed, source, onward.packed, port, 2))
        return stream
