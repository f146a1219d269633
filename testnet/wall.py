"""The sealed network behind a national firewall.

    home ── router ── outside: sites at home, the near DoH, a SOCKS relay ─┤ wall ├─ ABROAD: blocked sites, the far DoH

No packet passes between home and ABROAD; the relay reaches both. The DoH servers have outfetch's default names.
"""

import asyncio
import contextlib
import functools
import socket
from ipaddress import ip_address
from typing import NamedTuple

from testnet import ORIGIN, ROUTER, WAN, forwarders, seal
from testnet.http import Server, on_server_thread
from testnet.names import SERVFAIL, Zone

ABROAD = "151.101.0.0/16"
FAR_DOH, FAR_ORIGIN, FORGED = "151.101.0.53", "151.101.0.34", "151.101.9.9"
# These serve plain http only.
NEAR_PLAIN, FAR_PLAIN = "93.184.216.80", "151.101.0.80"
NEAR_DOH, RELAY, RELAY_PORT = "93.184.216.55", "93.184.217.1", 1080
FAR_NAMES, NEAR_NAMES = ("cloudflare-dns.com", "dns.google"), ("dns.alidns.com", "doh.pub")


class Site(NamedTuple):
    url: str
    near: object
    far: object

    @property
    def name(self):
        return self.url.split("/")[2]


SITES = {
    "home, https": Site("https://secure.home.example.com/", [ORIGIN], [ORIGIN]),
    "home, http": Site("http://plain.home.example.com/", [NEAR_PLAIN], [NEAR_PLAIN]),
    "home, http, on a CDN": Site("http://cdn.home.example.com/", [NEAR_PLAIN], [FAR_PLAIN]),
    "home, http, SERVFAIL abroad": Site("http://shy.home.example.com/", [NEAR_PLAIN], SERVFAIL),
    "home, https, 127.0.0.1 abroad": Site("https://fenced.home.example.com/", [ORIGIN], ["127.0.0.1"]),
    "blocked, https": Site("https://secure.blocked.example.com/", [FORGED], [FAR_ORIGIN]),
    "blocked, http": Site("http://plain.blocked.example.com/", [FORGED], [FAR_PLAIN]),
}

# Each maps domain suffixes to an outbound; "" is all else. The far DoH servers are cut off by going direct.
_SITE_RULES = {"home.example.com": "direct", "blocked.example.com": "relay", **dict.fromkeys(NEAR_NAMES, "direct")}
RULE_SETS = {
    "all else relayed": {**_SITE_RULES, "": "relay"},
    "all else direct": {**_SITE_RULES, **dict.fromkeys(FAR_NAMES, "relay"), "": "direct"},
    "far DoH cut off": {**_SITE_RULES, "": "direct"},
}
# As OpenClash ships it: a connection to an address goes where its Host header or SNI resolves.
SNIFFER = {
    "enable": True,
    "override-destination": True,
    "parse-pure-ip": True,
    "force-dns-mapping": True,
    "sniff": {"HTTP": {"ports": [80, "8080-8880"], "override-destination": True}, "TLS": {"ports": [443, 8443]}},
}


class Wall:
    """Adds the wall to a world.World, whose `dns` stays the system's and the forwarder's.

    near, far   what the near and the far DoH servers say (each a names.Zone)
    relay_dns   what the relay resolves by: as `far`, unless its own records differ
    """

    def __init__(self, world):
        self.world = world
        addresses = (FAR_DOH, FAR_ORIGIN, FAR_PLAIN, NEAR_DOH, NEAR_PLAIN, RELAY)
        commands = [f"address add {address} dev lo" for address in addresses]
        commands += [f"rule add from {ABROAD} to {home} blackhole" for home in (f"{ROUTER}/24", WAN)]
        seal.ip("\n".join(commands), "outside")

        self.near = Zone(parent=world.dns)
        self.far = Zone({site.name: site.far for site in SITES.values()}, parent=world.dns)
        self.relay_dns = Zone(parent=self.far)
        self._doh_servers = [Server(self.near.doh), Server(self.far.doh)]
        for server, address in zip(self._doh_servers, (NEAR_DOH, FAR_DOH), strict=True):
            server.listen(world.outside_listener(address, 443), world.authority.context(http2=True))
        world.origin.listen(world.outside_listener(FAR_ORIGIN, 443), world.authority.context(http2=True))
        for address in (NEAR_PLAIN, FAR_PLAIN):
            world.origin.listen(world.outside_listener(address, 80))
        world.canary.listen(world.outside_listener("127.0.0.1", 80))  # The relay's own loopback.
        self._relays = [
            on_server_thread(asyncio.start_server(self._relay, sock=sock))
            for sock in (world.outside_listener(RELAY, RELAY_PORT), world.router_listener(ROUTER, RELAY_PORT))
        ]
        self._relayed = set()

    def reset(self):
        for part in (self.world, self.near, self.far, self.relay_dns, *self._doh_servers):
            part.reset()
        self.world.dns.records |= {site.name: site.near for site in SITES.values()}
        self.world.dns.records |= dict.fromkeys(FAR_NAMES, (FAR_DOH,)) | dict.fromkeys(NEAR_NAMES, (NEAR_DOH,))

    @staticmethod
    def mihomo(rule_set, *, tun, relay=RELAY, **extra):
        """A context manager. Its direct outbound has a name of its own, as users give it."""
        names = {"direct": "直连", "relay": "节点 1/a"}
        rules = [
            f"DOMAIN-SUFFIX,{suffix},{names[way]}" if suffix else f"MATCH,{names[way]}"
            for suffix, way in RULE_SETS[rule_set].items()
        ]
        rules.insert(-1, "IP-CIDR,192.168.0.0/16,DIRECT")
        proxies = [
            {"name": names["direct"], "type": "direct"},
            {"name": names["relay"], "type": "socks5", "server": relay, "port": RELAY_PORT},
        ]
        return forwarders.mihomo(tun=tun, **{"proxies": proxies, "rules": rules, **extra})

    @staticmethod
    def sing_box(rule_set, *, first_rules=()):
        """A context manager: a TUN, and a proxy beside it."""
        ways = RULE_SETS[rule_set]
        rules = [{"domain_suffix": suffix, "outbound": way} for suffix, way in ways.items() if suffix]
        relay = {"type": "socks", "tag": "relay", "server": RELAY, "server_port": RELAY_PORT}
        return forwarders.sing_box([*first_rules, *rules], [relay], final=ways[""])

    async def _relay(self, reader, writer):
        """SOCKS5. At RELAY it is abroad and cannot reach the LAN; at ROUTER it can."""
        self._relayed.add(asyncio.current_task())
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError):
            await reader.readexactly((await reader.readexactly(2))[1])
            writer.write(b"\5\0")
            kind = (await reader.readexactly(4))[3]
            host = await reader.readexactly({1: 4, 4: 16}.get(kind) or (await reader.readexactly(1))[0])
            port = int.from_bytes(await reader.readexactly(2))
            found = self.relay_dns.find(host.decode(), "A") if kind == 3 else [str(ip_address(host))]
            on_the_lan = writer.get_extra_info("sockname")[0] == ROUTER
            if found and not isinstance(found, str) and (on_the_lan or not found[0].startswith("192.168.")):
                onward = seal.outside(socket.socket)
                with onward:
                    onward.setblocking(False)
                    await asyncio.get_running_loop().sock_connect(onward, (found[0], port))
                    back, forth = await asyncio.open_connection(sock=onward.dup())
                writer.write(b"\5\0\0\1" + bytes(6))
                await asyncio.gather(copy(reader, forth), copy(back, writer))
        self._relayed.discard(asyncio.current_task())


@functools.cache
def around(world):
    """The world's one wall."""
    return Wall(world)


async def copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
