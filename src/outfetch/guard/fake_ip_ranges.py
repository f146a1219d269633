"""Fake-IP pools: the built-in ones, and how a probe's answers show another."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_network

from outfetch.guard.addresses import TABLE, Kind, listed_kind, networks
from outfetch.urls.ip import Address, Network

BUILT_IN = networks(
    "198.18.0.0/15 240.0.0.0/8 2001:2::/48 fc00::/18 fdfe:dcba:9876::/64 fd00:6152::/32 "
    # Public on paper, but no public site uses them, so forwarders and VPNs borrow them.
    "7.0.0.0/8 11.0.0.0/8 22.0.0.0/8 26.0.0.0/8 28.0.0.0/8 29.0.0.0/8 30.0.0.0/8"
)

NEVER_A_POOL = (Kind.LOOPBACK, Kind.LINK_LOCAL, Kind.MULTICAST, Kind.UNSPECIFIED)


def overlapped(pool: Network, kinds: Sequence[Kind]) -> Network | None:
    return next((block for kind in kinds for block in TABLE[kind] if pool.overlaps(block)), None)


@lru_cache(maxsize=1024)
def block_of(address: Address) -> Network:
    """The most that one answer may claim: a pool at 172.29/16 must not swallow the real sites in 172/8."""
    return ip_network((address, 16 if address.version == 4 else 64), strict=False)


@lru_cache(maxsize=8)
def shown_by_tuns(tuns: frozenset[Address]) -> tuple[Network, ...]:
    """A forwarder numbers its TUN from its pool, so a TUN's public address gives that pool away."""
    return tuple(sorted({block_of(address) for address in tuns if listed_kind(address) is Kind.PUBLIC}, key=str))


def shown_by_probe(first: Sequence[Address], second: Sequence[Address]) -> tuple[Network, ...]:
    """The pools behind the answers for two names that do not exist.

    A resolver that sends every unknown name to one advertising server repeats an address; a forwarder never does.
    """
    shared = {block_of(address) for address in first} & {block_of(address) for address in second}
    repeated = {block_of(address) for address in first if address in second}
    return tuple(pool for pool in sorted(shared - repeated, key=str) if not overlapped(pool, NEVER_A_POOL))
