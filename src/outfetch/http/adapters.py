"""This machine's network adapters: its addresses, its neighbours' ranges, and which adapters are a forwarder's TUN."""

import socket
import struct
import sys
from ipaddress import IPv6Address, ip_address, ip_network
from typing import NamedTuple

import ifaddr

from outfetch.urls.ip import Address, Network

# An ISP gives a home a /56, and its router gives each of its links a /64 out of that.
_HOME_PREFIX = 56
# A shorter one is a VPN's way to claim routes, and no link.
_SHORTEST_IPV4_LINK = 8
_USUAL_POOL = ip_network("198.18.0.0/15")
_SIOCGIFHWADDR, _ARPHRD_NONE = 0x8927, 0xFFFE


class Uplink(NamedTuple):
    """An adapter by which packets can leave without entering a TUN."""

    name: str
    number: int
    address: Address


class Interfaces(NamedTuple):
    """A snapshot of the machine's adapters. If two snapshots differ, the network has changed."""

    links: tuple[tuple[int, str], ...] = ()
    own: frozenset[Address] = frozenset()
    on_link: frozenset[Network] = frozenset()
    tuns: frozenset[Address] = frozenset()
    """The own addresses of the TUNs that end on this machine."""
    uplinks: tuple[Uplink, ...] = ()


def read_interfaces(links: tuple[tuple[int, str], ...]) -> Interfaces:
    own, on_link, tuns, uplinks = set(), set(), set(), []
    for adapter in ifaddr.get_adapters():
        prefixes = [
            (parse_address(ip.ip if isinstance(ip.ip, str) else ip.ip[0]), ip.network_prefix) for ip in adapter.ips
        ]
        addresses = [address for address, _ in prefixes]
        own.update(addresses)
        if any(_is_gateway(*prefix) for prefix in prefixes) and _is_tun(adapter, addresses):
            tuns.update(addresses)
            continue
        for address, bits in prefixes:
            if address.version == 6:
                on_link.add(ip_network((address, min(bits or _HOME_PREFIX, _HOME_PREFIX)), strict=False))
            elif bits >= _SHORTEST_IPV4_LINK:
                on_link.add(ip_network((address, bits), strict=False))
        routable = {each.version: each for each in addresses if not (each.is_loopback or each.is_link_local)}
        uplinks += [Uplink(adapter.name, adapter.index or 0, address) for address in routable.values()]
    return Interfaces(links, frozenset(own), frozenset(on_link), frozenset(tuns), tuple(uplinks))


def parse_address(text: str) -> Address:
    """An address as the system writes it: perhaps with a zone, or as IPv4 inside IPv6."""
    address = ip_address(text.partition("%")[0])
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def _is_gateway(address: Address, bits: int) -> bool:
    """A forwarder gives its TUN the first address of its range, which a VPN's client never gets."""
    if address.version == 6:
        return False
    # A point-to-point adapter may show no range at all, as Surge's does on macOS.
    return int(address) % 2 ** (32 - bits) <= 1 if bits <= 30 else address in _USUAL_POOL


def _is_tun(adapter: ifaddr.Adapter, addresses: list[Address]) -> bool:
    if sys.platform == "linux":
        # Not by name, which is the user's. This also leaves out the copies of Windows's adapters that WSL shows.
        import fcntl

        try:
            with socket.socket(type=socket.SOCK_DGRAM) as sock:
                reply = fcntl.ioctl(sock, _SIOCGIFHWADDR, struct.pack("40s", adapter.name.encode()))
        except OSError:
            return False
        return bool(struct.unpack_from("H", reply, 16)[0] == _ARPHRD_NONE)
    # macOS names them utunN. Windows describes them as "Meta Tunnel", "sing-tun Tunnel" or "Wintun Userspace Tunnel".
    return "tun" in adapter.nice_name.lower() or any(address in _USUAL_POOL for address in addresses)
