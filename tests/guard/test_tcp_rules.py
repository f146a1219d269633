"""Where the TCP table says that a forwarder on this machine has connected."""

import random
from ipaddress import ip_address

import pytest

from outfetch.guard.addresses import Kind
from outfetch.guard.local_network import LocalNetwork
from outfetch.guard.tcp_rules import TcpConnection, dialled

HOME, TUN = ip_address("192.168.1.5"), ip_address("198.18.0.1")
AROUND = LocalNetwork(own=frozenset({HOME, TUN}), tuns=frozenset({TUN}))
FORWARDER, OTHER = 10, 20


def row(local, remote, owner=FORWARDER):
    ends = [(ip_address(host).packed, int(port)) for host, _, port in (end.rpartition(":") for end in (local, remote))]
    return TcpConnection(*ends[0], *ends[1], owner)


def to(remote, owner=FORWARDER):
    return row(f"{HOME}:40001", remote, owner)


INTO_TUN = [row(f"{TUN}:50000", "198.18.0.9:443", OTHER)]
INTO_PROXY = [row("127.0.0.1:50000", "127.0.0.1:7890", OTHER), row("127.0.0.1:7890", "127.0.0.1:50000")]
SITE, RELAY, NAS, SSH = "93.184.216.34:443", "151.101.0.1:8388", "192.168.1.9:443", "192.168.1.1:22"


def seen(old, new, proxied):
    found = dialled(frozenset(old), frozenset(old + new), 50000, 443, AROUND, proxied=proxied)
    return found if found is None else " ".join(map(str, found))


@pytest.mark.parametrize(
    ("old", "new", "behind_a_tun", "behind_a_proxy"),
    [
        ([], [to(SITE)], "93.184.216.34", "93.184.216.34"),
        ([], [to(NAS)], "192.168.1.9", "192.168.1.9"),
        ([], [row("127.0.0.1:40001", "127.0.0.1:443")], "127.0.0.1", "127.0.0.1"),
        ([], [row(f"{TUN}:40001", f"{TUN}:443")], str(TUN), str(TUN)),
        ([to(NAS)], [to(RELAY)], "", ""),
        ([], [to(RELAY), to(SSH, OTHER)], "", ""),
        ([], [to(RELAY), row(f"{TUN}:50001", "198.18.0.10:443", OTHER)], "", ""),
        ([to(RELAY)], [], "", ""),
        ([], [to("192.168.1.1:1080")], "192.168.1.1", None),
        ([to(SSH)], [], "", None),
        ([to(SSH)], [to(SITE, OTHER)], "93.184.216.34", None),
        ([], [to("172.17.0.2:7890"), to(SITE)], "93.184.216.34", None),
        ([], [], "", None),
    ],
    ids=[
        *("a site", "the LAN", "loopback", "the TUN's own address", "a relay beside an old LAN connection"),
        *("a relay beside another program's", "another program entering the TUN", "a relay that is open already"),
        *("a relay on the LAN", "a tunnel", "a tunnel beside another program's"),
        *("a container's port, whose owner also dials a site", "nothing at all"),
    ],
)
def test_what_new_connections_show(old, new, behind_a_tun, behind_a_proxy):
    assert (seen(old, INTO_TUN + new, False), seen(old, INTO_PROXY + new, True)) == (behind_a_tun, behind_a_proxy)


def test_a_table_without_both_ends_of_our_connection_tells_nothing():
    assert seen([], [to(SITE)], False) is None
    assert seen([], [row(f"{HOME}:50000", "198.18.0.9:443"), to(SITE)], False) is None
    assert seen([], [INTO_PROXY[0], to(SITE)], True) is None


def test_no_other_traffic_hides_the_forwarders_private_connection():
    chance = random.Random(20)
    remotes = [SITE, RELAY, NAS, SSH, "127.0.0.1:443", "198.18.0.9:443", "127.0.0.1:7890"]

    def some_rows():
        sources = (f"{chance.choice([HOME, TUN, '127.0.0.1'])}:{chance.randrange(41000, 49000)}" for _ in range(4))
        return [row(source, chance.choice(remotes), chance.choice([FORWARDER, OTHER])) for source in sources]

    for _ in range(500):
        proxied, target = chance.random() < 0.5, chance.choice([NAS, f"{HOME}:443", "169.254.169.254:443"])
        found = seen(some_rows(), [*(INTO_PROXY if proxied else INTO_TUN), to(target), *some_rows()], proxied)
        assert (proxied and found is None) or any(
            AROUND.kind(ip_address(address)) is not Kind.PUBLIC for address in found.split()
        )
