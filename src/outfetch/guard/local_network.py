"""What an address means on this machine, on this network, under these settings."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import IPv6Address
from typing import NamedTuple

from outfetch.guard import fake_ip_ranges
from outfetch.guard.addresses import NEVER_ALLOWED, Kind, listed_kind, unwrap, within
from outfetch.urls.ip import Address, Network


class LocalNetwork(NamedTuple):
    """What is known of this network (own addresses, subnets, routers and pools), for classifying an address."""

    fake_ip: bool = True
    configured_pools: tuple[Network, ...] = ()
    discovered_pools: tuple[Network, ...] = ()
    own: frozenset[Address] = frozenset()
    on_link: frozenset[Network] = frozenset()
    nat64: tuple[Network, ...] = ()
    tuns: frozenset[Address] = frozenset()
    """The own addresses of forwarders' TUNs."""
    routers: frozenset[Address] = frozenset()
    """The public addresses that the router has been found to own."""

    def spellings(self, address: Address) -> tuple[Address, ...]:
        """The address, and the IPv4 address that it stands for."""
        return (address, unwrap(address, self.nat64)[0])

    def pool_of(self, address: Address) -> Network | None:
        return within(address, (*self.configured_pools, *fake_ip_ranges.BUILT_IN, *self.discovered_pools))

    @lru_cache(maxsize=1024)  # noqa: B019 (a value, and one fetch asks it the same thing many times)
    def kind(self, address: Address) -> Kind:
        inner = unwrap(address, self.nat64)
        if inner == (address,):
            return self._plain_kind(address)
        kinds = [self._plain_kind(each) for each in inner]
        # A wrapper around a public address can itself be ours: a LAN numbered by 6to4, say.
        if (outer := self._plain_kind(address)) in (Kind.OWN, Kind.NEIGHBOUR, Kind.ROUTER):
            kinds.append(outer)
        return min(kinds, key=lambda kind: (kind not in NEVER_ALLOWED, kind is Kind.PUBLIC, kind is Kind.PLACEHOLDER))

    def is_pooled(self, address: Address) -> bool:
        """Whether it is a placeholder, accepted by the settings or not."""
        return self.kind(address) in (Kind.PLACEHOLDER, Kind.POOL)

    def without_noise(self, answers: Sequence[Address]) -> tuple[Address, ...]:
        """Drop the AAAA answers that say nothing about the host.

        They are a placeholder's IPv6 twin, a stray link-local address, and a Teredo address beside an A record, which
        is how censoring resolvers forge one.
        """
        ipv4 = [answer for answer in answers if answer.version == 4]
        if len(ipv4) == len(answers):
            return tuple(answers)
        twins = {answer.packed for answer in ipv4 if self.kind(answer) is Kind.PLACEHOLDER}

        def is_noise(answer: IPv6Address) -> bool:
            return answer.packed[12:] in twins or listed_kind(answer) is Kind.LINK_LOCAL or bool(ipv4 and answer.teredo)

        kept = tuple(answer for answer in answers if not (isinstance(answer, IPv6Address) and is_noise(answer)))
        return kept or tuple(answers)

    def _plain_kind(self, address: Address) -> Kind:
        listed = listed_kind(address)
        if listed in NEVER_ALLOWED or listed in fake_ip_ranges.NEVER_A_POOL:
            return listed
        if address in self.own:
            return Kind.OWN
        if address in self.routers:
            return Kind.ROUTER
        if self.pool_of(address):
            return Kind.PLACEHOLDER if self._accepts(address) else Kind.POOL
        return Kind.NEIGHBOUR if listed is Kind.PUBLIC and within(address, self.on_link) else listed

    def _accepts(self, pooled: Address) -> bool:
        named = [pool for pool in self.configured_pools if pool.version == pooled.version]
        return self.fake_ip and (not named or within(pooled, named) is not None)
