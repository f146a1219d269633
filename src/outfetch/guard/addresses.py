"""What each address is, by our own table.

`ipaddress.is_global` will not do: it passes multicast, Azure's metadata address and NAT64-wrapped private addresses,
and its answers differ between Python versions.
"""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_network

from outfetch.urls.ip import Address, Network


class Kind(StrEnum):
    """What an address is. Each value completes the sentence "10.0.0.1 is ..."."""

    PUBLIC = "public"
    PLACEHOLDER = "a fake-IP placeholder"
    POOL = "in a fake-IP pool that the settings do not accept"
    OWN = "this machine's own address"
    NEIGHBOUR = "on this machine's local network"
    ROUTER = "the router's own address"
    PRIVATE = "a private address"
    SHARED = "a carrier or VPN address"
    LOOPBACK = "a loopback address"
    LINK_LOCAL = "a link-local address"
    METADATA = "a cloud metadata address"
    UNSPECIFIED = "an unspecified address"
    MULTICAST = "a multicast address"
    DOCUMENTATION = "a documentation address"
    RESERVED = "a reserved address"


NEVER_ALLOWED = frozenset({Kind.LINK_LOCAL, Kind.METADATA, Kind.UNSPECIFIED})


def networks(text: str) -> tuple[Network, ...]:
    return tuple(ip_network(block) for block in text.split())


# From IANA's IPv4 and IPv6 special-purpose registries. The first match decides.
TABLE: dict[Kind, tuple[Network, ...]] = {
    # Most clouds, Azure, Alibaba and Oracle; then the IPv6 ones of AWS, Google, Oracle, Akamai and Scaleway.
    Kind.METADATA: networks(
        "169.254.169.254 168.63.129.16 100.100.100.200 192.0.0.192 "
        "fd00:ec2::/64 fd20:ce::254 fd00:c1::a9fe:a9fe fd00:a9fe:a9fe::1 fd00:42::42"
    ),
    Kind.UNSPECIFIED: networks("0.0.0.0/8 ::/128"),
    Kind.LOOPBACK: networks("127.0.0.0/8 ::1/128"),
    Kind.LINK_LOCAL: networks("169.254.0.0/16 fe80::/10"),
    Kind.MULTICAST: networks("224.0.0.0/4 ff00::/8"),
    Kind.PRIVATE: networks("10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 fec0::/10"),
    Kind.SHARED: networks("100.64.0.0/10"),
    Kind.DOCUMENTATION: networks("192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20"),
    # The few "globally reachable" anycast addresses in 192.0.0.0/24 and 2001::/23 lead to the nearest router.
    # The last three blocks are all of IPv6 outside 2000::/3.
    Kind.RESERVED: networks("192.0.0.0/24 192.88.99.0/24 198.18.0.0/15 240.0.0.0/4 2001::/23 ::/3 4000::/2 8000::/1"),
}

# Mapped, translated (RFC 2765), compatible, and NAT64's well-known prefix.
_IPV4_IN_LAST_32_BITS = networks("::ffff:0:0/96 ::ffff:0:0:0/96 ::/96 64:ff9b::/96")
_NAT64_PREFIX_LENGTHS = (96, 64, 56, 48, 40, 32)
_IPV4ONLY_ARPA = (IPv4Address("192.0.0.170"), IPv4Address("192.0.0.171"))


def within(address: Address, blocks: Iterable[Network]) -> Network | None:
    for block in blocks:
        if address in block:
            return block
    return None


@lru_cache(maxsize=1024)
def listed_kind(address: Address) -> Kind:
    """What the table says of this very address, without looking inside it."""
    return next((kind for kind, blocks in TABLE.items() if within(address, blocks)), Kind.PUBLIC)


def unwrap(address: Address, nat64: Iterable[Network] = ()) -> tuple[Address, ...]:
    """The IPv4 addresses that an IPv6 one leads to, or else the address itself."""
    if isinstance(address, IPv4Address) or int(address) <= 1:
        return (address,)
    if within(address, _IPV4_IN_LAST_32_BITS):
        return (_embedded(address, 96),)
    if prefix := within(address, nat64):
        return (_embedded(address, prefix.prefixlen),)
    if address.teredo:
        server, client = address.teredo
        return (client, server)
    return (address.sixtofour or address,)


def nat64_prefixes(ipv4only_answers: Iterable[Address]) -> tuple[Network, ...]:
    """RFC 7050: the prefixes under which a DNS64 server wrapped the well-known records of ipv4only.arpa."""
    found = (
        ip_network((answer, length), strict=False)
        for answer in ipv4only_answers
        for length in _NAT64_PREFIX_LENGTHS
        if isinstance(answer, IPv6Address) and _embedded(answer, length) in _IPV4ONLY_ARPA
    )
    return tuple(dict.fromkeys(found))


def _embedded(address: IPv6Address, prefix_length: int) -> IPv4Address:
    if prefix_length == 96:
        return IPv4Address(address.packed[12:])
    # RFC 6052, section 2.2: the IPv4 address follows the prefix, skipping the ninth byte.
    packed = address.packed[:8] + address.packed[9:]
    return IPv4Address(packed[prefix_length // 8 :][:4])
