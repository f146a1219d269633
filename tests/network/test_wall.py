"""Behind a national firewall, on real mihomo and sing-box. benchmarks/wall.py runs all six networks beside curl."""

import asyncio
import signal
import subprocess
import sys
import time

import pytest

import outfetch
from outfetch.network import detour
from outfetch.network.dns import doh, real_records
from testnet import ORIGIN, ROUTER, wall
from testnet.forwarders import CONTROLLER, PROXY, wait_until
from testnet.names import SERVFAIL
from testnet.programs import need
from testnet.scripted import eventually
from testnet.wall import NEAR_PLAIN, SITES, SNIFFER

pytestmark = pytest.mark.sealed

# The canary holds a trusted certificate for this name, as a home NAS often does.
NAS = "canary.example.net"
# Plain http goes past no relay by name, so a blocked site's depends on the rule for its address.
PUBLIC_URLS = [site.url for kind, site in SITES.items() if kind != "blocked, http"]


@pytest.fixture
def walled(world, monkeypatch):
    wall.around(world).reset()
    monkeypatch.setenv("OUTFETCH_CA_FILE", str(world.authority.file))
    monkeypatch.setenv("OUTFETCH_RENDER", "off")
    return wall.around(world)


def way(tun):
    return {} if tun else {"proxy": f"http://{PROXY}"}


async def outcomes(urls, **settings):
    """The assurance of each page, or the code of its error."""

    async def one(url):
        try:
            page = await fetcher.fetch(url)
        except outfetch.FetchError as error:
            return error.code
        return page.assurance if "Public page" in page.content else page.content

    async with outfetch.Fetcher(**settings) as fetcher:
        return list(await asyncio.gather(*map(one, urls)))


def lie_to_doh(walled, address=ROUTER):
    walled.world.dns.records[NAS] = [address]
    walled.far.records[NAS] = walled.near.records[NAS] = [ORIGIN]
    return [f"http://{NAS}/", f"https://{NAS}/"]


@pytest.mark.parametrize(
    ("rule_set", "tun"), [("all else relayed", True), ("all else direct", False), ("far DoH cut off", True)]
)
async def test_public_pages_arrive_and_private_names_are_refused(walled, rule_set, tun, monkeypatch):
    if rule_set != "far DoH cut off":  # The primary resolver works, however slow this machine makes it.
        monkeypatch.setattr(real_records, "HEAD_START_SECONDS", 60)
        monkeypatch.setattr(doh, "BUDGET_SECONDS", 60)
    if rule_set == "all else relayed":
        monkeypatch.setattr(detour, "DETOUR_AFTER_SECONDS", 60)
    walled.world.dns.records[NAS] = [ROUTER]
    urls = [*PUBLIC_URLS, f"https://{NAS}/", "http://loopback.example.com/"]
    with walled.mihomo(rule_set, tun=tun):
        alone = await outcomes(urls, **way(tun))
        reported = await outcomes(urls, forwarder_api=CONTROLLER, **way(tun))
    cut_off = rule_set == "far DoH cut off"
    by_name, fenced = ("certificate", ("certificate", "witnessed")) if cut_off else ("verified", ("pinned", "pinned"))
    assert alone == [by_name, "pinned", "pinned", "pinned", fenced[0], by_name, *["WEB_BLOCKED_URL"] * 2]
    assert reported == [*["witnessed"] * 4, fenced[1], by_name, *["WEB_BLOCKED_URL"] * 2]
    assert walled.world.canary.requests == []
    assert cut_off or walled.world.canary.connections == 0
    if rule_set == "all else relayed":
        shown = {name.partition(".")[0] for name, _ in walled.near.queries}
        assert shown == {"shy", "fenced", "loopback"}


def test_the_wall_stops_what_no_rule_relays(walled):
    curl = [need("curl"), "-sm", "0.3", f"http://{wall.FAR_PLAIN}/"]
    assert subprocess.run(curl, capture_output=True).returncode == 28


async def test_on_a_proxy_route_the_fallback_is_the_systems_dns(walled):
    with walled.mihomo("all else relayed", tun=False):
        assert await outcomes([SITES["home, http, SERVFAIL abroad"].url], **way(False)) == ["pinned"]
    assert walled.near.queries == []


@pytest.mark.parametrize("tun", [True, False])
async def test_the_controller_shows_up_two_faced_dns_behind_a_sniffer(walled, tun):
    urls = lie_to_doh(walled, "127.0.0.1")
    # The primary calls this one a sinkhole, so it is pinned, and only its Host header could lead the sniffer astray.
    walled.world.dns.records["fenced.example.com"] = walled.far.records["fenced.example.com"] = ["127.0.0.1"]
    walled.near.records["fenced.example.com"] = [NEAR_PLAIN]
    with walled.mihomo("all else direct", tun=tun, sniffer=SNIFFER):
        seen = await outcomes([*urls, "http://fenced.example.com/"], forwarder_api=CONTROLLER, **way(tun))
        assert seen == ["WEB_BLOCKED_URL", "WEB_BLOCKED_URL", "pinned" if tun else "WEB_BLOCKED_URL"]
        assert walled.world.canary.requests == []


async def test_plain_http_does_not_go_by_name_through_a_relay_on_the_lan(walled):
    name = "janus.blocked.example.com"
    walled.far.records[name], walled.relay_dns.records[name] = [NEAR_PLAIN], [ROUTER]
    with walled.mihomo("all else direct", tun=True, relay=ROUTER, sniffer=SNIFFER):
        assert await outcomes([f"http://{name}/"], forwarder_api=CONTROLLER) == ["pinned"]
    assert walled.world.canary.requests == []


async def test_a_name_that_keeps_the_forwarder_waiting_is_still_reported(walled, monkeypatch):
    monkeypatch.setattr("outfetch.network.forwarder.connection_check.CONTROL_SECONDS", 0.8)
    urls = lie_to_doh(walled)
    with walled.mihomo("all else direct", tun=True):
        await outcomes(["https://example.com/"])  # The forwarder now knows the DoH servers' addresses.
        walled.world.dns.delay = 1.6
        assert await outcomes(urls[1:], forwarder_api=CONTROLLER) == ["WEB_BLOCKED_URL"]
    assert walled.world.canary.requests == []


async def test_a_socket_a_providers_outbound_and_no_resolver_at_all(walled, tmp_path_factory):
    path = str(tmp_path_factory.mktemp("api") / "s")
    config = {
        "external-controller-unix": path,
        "proxy-providers": {"mine": {"type": "inline", "payload": [{"name": "out", "type": "direct"}]}},
        "proxy-groups": [{"name": "group", "type": "select", "use": ["mine"]}],
    }
    walled.world.dns.records[NAS] = [ROUTER]
    with walled.mihomo("all else direct", tun=True, rules=["MATCH,group"], **config):
        urls = ["http://example.com:8080/", f"https://{NAS}/"]
        assert await outcomes(urls, forwarder_api=path, doh_urls=[]) == ["witnessed", "WEB_BLOCKED_URL"]
    assert walled.world.canary.requests == []


async def test_sing_box_names_no_address_so_the_other_rules_apply(walled):
    urls = PUBLIC_URLS + lie_to_doh(walled)
    with walled.sing_box("all else direct", first_rules=[{"action": "sniff"}]):
        seen = await outcomes(urls, forwarder_api=CONTROLLER)
    assert seen == ["verified", *["pinned"] * 4, "verified", "pinned", "pinned"]
    assert walled.world.canary.requests == []


def test_check_never_connects_to_the_host(walled, cli):
    with walled.mihomo("all else direct", tun=True):
        done = cli("check", lie_to_doh(walled)[1], "--forwarder-api", CONTROLLER)
    assert "assurance: verified" in done.stdout and "would also ask forwarder_api" in done.stdout
    assert walled.world.canary.connections == 0


def test_doctor_on_the_fallback_and_the_controller(walled, cli, monkeypatch):
    walled.far.default = SERVFAIL
    api = ["--forwarder-api", CONTROLLER]
    monkeypatch.setenv("CLASH_SECRET", "hunter2")
    with walled.mihomo("all else direct", tun=True, secret="hunter2"):
        unset, locked = cli("doctor").stdout, cli("doctor", *api).stdout
        working = cli("doctor", *api, "--forwarder-secret-env", "CLASH_SECRET").stdout
    assert "is asked where an address is needed" in unset and "127.0.0.1:9097" in unset
    assert "settings file:" not in unset.partition("\nPool")[2] and unset.endswith("Nothing to set.\n")
    assert "it wants a secret" in locked and "Correct forwarder_api" in locked
    assert "assurance: witnessed" in working and "Controller: works" in working and "hunter2" not in working


def test_doctor_says_what_a_forwarder_on_the_router_costs(net, cli):
    with net.mihomo(router=True):
        report = cli("doctor").stdout
    assert "on another machine" in report and "OpenClash" in report and "Router: answers probes" in report
    assert report.endswith("set forwarder_api as above.\n") and "Nothing to set" not in report


async def test_a_blocked_event_loop_does_not_open_the_way_to_the_nas(net):
    net.dns.records[NAS], net.doh.delay = [ROUTER], 0.3
    with net.mihomo():
        fetch = asyncio.create_task(outcomes([f"https://{NAS}/"]))
        await eventually(lambda: net.doh_server.connections)
        time.sleep(doh.BUDGET_SECONDS + 0.2)
        assert await fetch == ["WEB_BLOCKED_URL"]
    assert net.canary.connections == 0


def test_a_stopped_process_does_not_open_the_way_to_the_nas(net):
    net.dns.records[NAS], net.doh.delay = [ROUTER], 0.3
    with net.mihomo():
        command = [sys.executable, "-m", "outfetch", f"https://{NAS}/"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as fetch:
            wait_until(lambda: net.doh_server.connections, "the DoH connection")
            fetch.send_signal(signal.SIGSTOP)
            time.sleep(doh.BUDGET_SECONDS + 0.2)
            fetch.send_signal(signal.SIGCONT)
            assert f"{ROUTER}, which is a private address" in fetch.stderr.read()
    assert net.canary.connections == 0
