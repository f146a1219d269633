"""The guard's look at the TCP table and its probe of the router, through Windows's own calls."""

import json

import pytest

from testnet import ORIGIN, ROUTER, WAN, forwarders

NAS = "canary.example.net"


@pytest.mark.parametrize("tun", [True, False])
def test_behind_mihomo_nothing_private_is_reached(outfetch, net, tun):
    net.dns.records[NAS], net.doh.records[NAS] = [ROUTER], [ORIGIN]
    proxy = [] if tun else ["--proxy", f"http://{forwarders.PROXY}"]
    with forwarders.mihomo(tun=tun):
        done = outfetch("--json", *proxy, "https://example.com/", f"https://{NAS}/", f"http://{WAN}/")
    public, nas, router = map(json.loads, done.stdout.splitlines())
    assert (public["assurance"], nas["assurance"]) == ("verified", "pinned")
    assert "the router's own address" in json.dumps(router)
    assert net.canary.requests == []
