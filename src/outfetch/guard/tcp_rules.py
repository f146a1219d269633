"""Works out from the system's TCP table where a forwarder or proxy on this machine has taken a connection."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address
from typing import NamedTuple

from outfetch.guard.addresses import Kind
from outfetch.guard.local_network import LocalNetwork
from outfetch.urls.ip import Address

_unpack = lru_cache(maxsize=1024)(ip_address)


class TcpConnection(NamedTuple):
    """A row of the table. The addresses stay packed, since most rows are only compared."""

    local: bytes
    local_port: int
    remote: bytes
    remote_port: int
    owner: int
    """The process. On Linux it is the user, unless the process was looked up by its sockets."""
    inode: int = 0
    """The socket's, on Linux."""


TcpTable = frozenset[TcpConnection]


def dialled(
    before: TcpTable, after: TcpTable, source_port: int, port: int, network: LocalNetwork, *, proxied: bool
) -> tuple[Address, ...] | None:
    """The addresses that our connection from `source_port` may lead to, or None if the table cannot tell.

    `port` is the URL's. Every connection to it that appeared between the two tables counts, whoever opened it. None at
    all means that a relay carries ours.
    """
    old = {each[:4] for each in before}
    new = [each for each in after if each[:4] not in old]
    ours = next((each for each in new if each.local_port == source_port and _is_ours(each, network, proxied)), None)
    if ours is None:
        return None
    onward = [each for each in new if each[2:4] != ours[2:4] and not _enters_tun(each, network)]
    addresses = [_unpack(each.remote) for each in onward if each.remote_port == port]
    if proxied:
        far_end = next((each for each in new if each[:4] == (*ours[2:4], *ours[:2])), None)
        if far_end is None:
            return None
        by_the_proxy = [each for each in onward if each.owner == far_end.owner]
        seen_to_dial = any(each.remote_port == port for each in by_the_proxy) or _public(by_the_proxy, network)
        # A tunnel that dials into the LAN stays one, whatever else its owner is seen to dial.
        is_tunnel = _on_the_lan((each for each in by_the_proxy if each.remote_port != port), network)
        if is_tunnel or not (seen_to_dial or _holds_only_public(far_end.owner, after, network)):
            return None
    elif not _public(onward, network):
        addresses += _on_the_lan(onward, network)  # The relay may be a machine on the LAN.
    return tuple(dict.fromkeys(addresses))


def _is_ours(connection: TcpConnection, network: LocalNetwork, proxied: bool) -> bool:
    if proxied:
        return network.kind(_unpack(connection.remote)) in (Kind.LOOPBACK, Kind.OWN)
    return _unpack(connection.local) in network.tuns


def _enters_tun(connection: TcpConnection, network: LocalNetwork) -> bool:
    """Whether it is a program's connection to the forwarder, and not the forwarder's to a host."""
    if _unpack(connection.local) not in network.tuns:
        return False
    return network.kind(_unpack(connection.remote)) in (Kind.PLACEHOLDER, Kind.PUBLIC)


def _holds_only_public(owner: int, table: TcpTable, network: LocalNetwork) -> bool:
    """Whether a proxy that dialled nothing used its open connection to a relay, and is no tunnel into the LAN."""
    held = [each for each in table if each.owner == owner]
    return bool(_public(held, network)) and not _on_the_lan(held, network)


def _public(connections: Iterable[TcpConnection], network: LocalNetwork) -> list[Address]:
    return [address for each in connections if network.kind(address := _unpack(each.remote)) is Kind.PUBLIC]


def _on_the_lan(connections: Iterable[TcpConnection], network: LocalNetwork) -> list[Address]:
    outside_tuns = (_unpack(each.remote) for each in connections if _unpack(each.local) not in network.tuns)
    return [address for address in outside_tuns if network.kind(address) not in (Kind.PUBLIC, Kind.LOOPBACK, Kind.OWN)]
