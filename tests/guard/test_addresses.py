"""The address table, at the edges of each range."""

import random
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pytest

from outfetch.guard.addresses import Kind, nat64_prefixes
from outfetch.guard.fake_ip_ranges import shown_by_probe
from outfetch.guard.local_network import LocalNetwork


def kind(text, **around):
    return LocalNetwork(**around).kind(ip_address(text))


@pytest.mark.parametrize(
    ("before", "first", "last", "after", "expected"),
    [
        (None, "0.0.0.0", "0.255.255.255", "1.0.0.0", Kind.UNSPECIFIED),
        ("6.255.255.255", "7.0.0.0", "7.255.255.255", "8.0.0.0", Kind.PLACEHOLDER),
        ("9.255.255.255", "10.0.0.0", "10.255.255.255", None, Kind.PRIVATE),
        (None, "11.0.0.0", "11.255.255.255", "12.0.0.0", Kind.PLACEHOLDER),
        ("21.255.255.255", "22.0.0.0", "22.255.255.255", "23.0.0.0", Kind.PLACEHOLDER),
        ("25.255.255.255", "26.0.0.0", "26.255.255.255", "27.0.0.0", Kind.PLACEHOLDER),
        ("27.255.255.255", "28.0.0.0", "30.255.255.255", "31.0.0.0", Kind.PLACEHOLDER),
        ("100.63.255.255", "100.64.0.0", "100.127.255.255", "100.128.0.0", Kind.SHARED),
        ("126.255.255.255", "127.0.0.0", "127.255.255.255", "128.0.0.0", Kind.LOOPBACK),
        ("168.63.129.15", "168.63.129.16", "168.63.129.16", "168.63.129.17", Kind.METADATA),
        ("169.253.255.255", "169.254.0.0", "169.254.255.255", "169.255.0.0", Kind.LINK_LOCAL),
        ("172.15.255.255", "172.16.0.0", "172.31.255.255", "172.32.0.0", Kind.PRIVATE),
        ("191.255.255.255", "192.0.0.0", "192.0.0.255", "192.0.1.0", Kind.RESERVED),
        ("192.0.1.255", "192.0.2.0", "192.0.2.255", "192.0.3.0", Kind.DOCUMENTATION),
        ("192.88.98.255", "192.88.99.0", "192.88.99.255", "192.88.100.0", Kind.RESERVED),
        ("192.167.255.255", "192.168.0.0", "192.168.255.255", "192.169.0.0", Kind.PRIVATE),
        ("198.17.255.255", "198.18.0.0", "198.19.255.255", "198.20.0.0", Kind.PLACEHOLDER),
        ("198.51.99.255", "198.51.100.0", "198.51.100.255", "198.51.101.0", Kind.DOCUMENTATION),
        ("203.0.112.255", "203.0.113.0", "203.0.113.255", "203.0.114.0", Kind.DOCUMENTATION),
        ("223.255.255.255", "224.0.0.0", "239.255.255.255", None, Kind.MULTICAST),
        (None, "240.0.0.0", "240.255.255.255", None, Kind.PLACEHOLDER),
        (None, "241.0.0.0", "255.255.255.255", None, Kind.RESERVED),
        (None, "100::", "1fff:ffff::", "2000::", Kind.RESERVED),
        (None, "64:ff9b:1::", "64:ff9b:1:ffff::808:808", None, Kind.RESERVED),
        (None, "2001:1::", "2001:1ff:ffff::", "2001:200::", Kind.RESERVED),
        ("2001:db7:ffff::", "2001:db8::", "2001:db8:ffff::", "2001:db9::", Kind.DOCUMENTATION),
        ("3ffe:ffff::", "3fff::", "3fff:fff::", "3fff:1000::", Kind.DOCUMENTATION),
        ("3fff:ffff::", "4000::", "fbff::", None, Kind.RESERVED),
        (None, "fc00::", "fc00:3fff::", None, Kind.PLACEHOLDER),
        (None, "fc00:4000::", "fdff:ffff::", None, Kind.PRIVATE),
        (None, "fe80::", "febf::", None, Kind.LINK_LOCAL),
        (None, "ff00::", "ffff::", None, Kind.MULTICAST),
    ],
)
def test_range_edges(before, first, last, after, expected):
    assert (kind(first), kind(last)) == (expected, expected)
    assert {kind(outside) for outside in (before, after) if outside} <= {Kind.PUBLIC}


@pytest.mark.parametrize("address", ["169.254.169.254", "100.100.100.200", "192.0.0.192", "fd00:ec2::254"])
def test_metadata_stays_metadata_inside_a_pool(address):
    pool = ip_network((address, 16), strict=False)
    assert kind(address, configured_pools=(pool,)) is Kind.METADATA


def test_a_wrapped_address_is_judged_as_the_one_inside():
    generator = random.Random(1)
    samples = ["10.0.0.1", "127.0.0.1", "169.254.169.254", "198.18.0.9", "8.8.8.8"]
    for inner in [*map(IPv4Address, samples), *(IPv4Address(generator.getrandbits(32)) for _ in range(500))]:
        teredo = 0x20010000 << 96 | int(IPv4Address("8.8.4.4")) << 64 | int(inner) ^ 0xFFFFFFFF
        wrappers = [f"{prefix}{inner}" for prefix in ("::ffff:", "::ffff:0:", "::", "64:ff9b::")]
        for wrapped in [*wrappers, IPv6Address(0x2002 << 112 | int(inner) << 80 | 1), IPv6Address(teredo)]:
            assert kind(wrapped) is kind(inner), wrapped


@pytest.mark.parametrize(
    ("well_known", "private", "public"),
    [
        ("2a00:64::c000:aa", "2a00:64::a00:1", "2a00:64::808:808"),
        ("2a00:64:0:1:c0:0:aa00:0", "2a00:64:0:1:a:0:100:0", "2a00:64:0:1:8:808:800:0"),
        ("2a00:64:1:c000:0:ab00::", "2a00:64:1:a00:0:100::", "2a00:64:1:808:8:800::"),
        ("2a00:64:c000:aa::", "2a00:64:a00:1::", "2a00:64:808:808::"),
    ],
)
def test_a_networks_own_nat64_prefix(well_known, private, public):
    nat64 = nat64_prefixes([ip_address("192.0.0.170"), ip_address(well_known)])
    assert (kind(private), kind(private, nat64=nat64), kind(public, nat64=nat64)) == (
        Kind.PUBLIC,
        Kind.PRIVATE,
        Kind.PUBLIC,
    )


@pytest.mark.parametrize(
    ("first", "second", "pools"),
    [
        (["172.29.0.4"], ["172.29.0.5"], ["172.29.0.0/16"]),
        (["45.0.0.4", "fd27::4"], ["45.0.0.5", "fd27::5"], ["45.0.0.0/16", "fd27::/64"]),
        ([], [], []),
        (["45.0.0.4"], [], []),
        (["45.0.0.4"], ["45.0.0.4"], []),
        (["45.0.0.4", "45.0.0.5"], ["45.0.0.5", "45.0.0.4"], []),
        (["45.0.0.4"], ["45.1.0.5"], []),
        (["127.0.0.4"], ["127.0.0.5"], []),
    ],
)
def test_what_a_probe_shows(first, second, pools):
    assert list(map(str, shown_by_probe(list(map(ip_address, first)), list(map(ip_address, second))))) == pools
