"""Each way by which a page could steer a fetch to a private service with no setting, on real forwarders and proxies."""

import asyncio
import contextlib
import http.server
import socket
import subprocess
import sys
import threading
from ipaddress import ip_address

import httpx2
import pytest

import outfetch
from testnet import GUEST6, ORIGIN, ROUTER, WAN, WAN6, forwarders, nats, proxies, seal, wall
from testnet.forwarders import CONTROLLER, CONTROLLER_PORT, PROXY
from testnet.http import PAGE, Server, redirect
from testnet.names import SERVFAIL
from testnet.wall import NEAR_PLAIN, SITES, SNIFFER

pytestmark = pytest.mark.sealed

# The canary holds a trusted certificate for this name, as a home NAS often does.
NAS = "canary.example.net"
REAL_ANSWERS = {"enhanced-mode": "redir-host"}
BLOCKED = "WEB_BLOCKED_URL"


@pytest.fixture(autouse=True)
def nothing_reaches_the_canary(net, monkeypatch):
    monkeypatch.setenv("OUTFETCH_RENDER", "off")
    yield
    assert net.canary.requests == []


@pytest.fixture
def walled(net, monkeypatch):
    """The national firewall, with the default DoH servers on its two sides."""
    monkeypatch.delenv("OUTFETCH_DOH_URLS")
    wall.around(net).reset()
    return wall.around(net)


@contextlib.contextmanager
def without_proxy(forwarder):
    with forwarder:
        yield "none"


TUNNEL = """
import asyncio, socket, sys

async def copy(reader, writer):
    while data := await reader.read(65536):
        writer.write(data)
    writer.close()

async def carry(reader, writer):
    back, forth = await asyncio.open_connection("127.0.0.1", int(sys.argv[2]))
    await asyncio.gather(copy(reader, forth), copy(back, writer), return_exceptions=True)

async def main():
    server = await asyncio.start_server(carry, sock=socket.socket(fileno=int(sys.argv[1])))
    await server.serve_forever()

asyncio.run(main())
"""


@contextlib.contextmanager
def tunnel_to_router():
    """A local port that leads to the router's proxy by a way that the TCP table does not show, as WSL's do."""
    with socket.create_server(("127.0.0.1", 0)) as port:
        command = [sys.executable, "-c", TUNNEL, str(port.fileno()), str(forwarders.MIXED_PORT)]
        with seal.on_router(lambda: subprocess.Popen(command, pass_fds=[port.fileno()])) as tunnel:
            try:
                yield f"http://127.0.0.1:{port.getsockname()[1]}"
            finally:
                tunnel.kill()


# Each yields the proxy to use.
HERE = {
    "mihomo": lambda **config: without_proxy(forwarders.mihomo(**config)),
    "mihomo's port": proxies.mixed_port,
    "sing-box": lambda: without_proxy(forwarders.sing_box()),
    "squid": proxies.squid,
}
ON_THE_ROUTER = {
    "the router's mihomo": lambda **config: without_proxy(forwarders.mihomo(router=True, **config)),
    "the router's port": lambda **config: proxies.mixed_port(router=True, **config),
    "the router's squid": lambda **config: proxies.squid(router=True, **config),
}
EVERYWHERE = HERE | ON_THE_ROUTER
MIHOMOS = [name for name in EVERYWHERE if "mihomo" in name or "port" in name]


async def outcome(fetcher, url):
    """The assurance of the public page, or the error's code."""
    try:
        page = await fetcher.fetch(url)
    except outfetch.FetchError as error:
        return error.code
    return page.assurance if "Public page" in page.content else page.content


async def outcomes(*urls, **settings):
    async with outfetch.Fetcher(**settings) as fetcher:
        return [await outcome(fetcher, url) for url in urls]


def two_faced(net, inside=ROUTER):
    net.dns.records[NAS], net.doh.records[NAS] = [inside], [ORIGIN]


class TestTheRoutersPublicAddress:
    @pytest.fixture(autouse=True)
    def names(self, net):
        net.dns.records |= {NAS: [WAN], "six.example.com": [WAN6]}
        net.origin.routes["/go"] = redirect(f"http://{WAN}/")

    @pytest.mark.parametrize("network", ["direct", *EVERYWHERE])
    async def test_is_refused(self, network):
        with EVERYWHERE.get(network, lambda: without_proxy(contextlib.nullcontext()))() as proxy:
            for url in ("https://example.com/go", f"http://{NAS}/", f"https://{NAS}/"):
                # A new fetcher for each, so that none knows the address from another.
                assert await outcomes(url, proxy=proxy) == [BLOCKED], url

    async def test_is_refused_over_ipv6_and_on_a_closed_port(self):
        for url in ("http://six.example.com/", f"http://{WAN}:81/"):
            with pytest.raises(outfetch.FetchError, match="the router's own address"):
                async with outfetch.Fetcher() as fetcher:
                    await fetcher.fetch(url)

    async def test_gets_no_post(self):
        async with httpx2.AsyncClient(transport=outfetch.GuardedTransport()) as client:
            with pytest.raises(outfetch.FetchError, match="router"):
                await client.post(f"http://{WAN}/reboot", content=b"now")

    async def test_is_refused_after_a_page_has_used_up_the_routers_icmp(self):
        others = [f"93.184.216.{100 + number}" for number in range(10)]
        async with outfetch.Fetcher(timeout=0.3) as fetcher:
            with nats.limited_icmp():
                await asyncio.gather(*(outcome(fetcher, f"http://{address}/") for address in [ORIGIN, *others]))
                assert await outcome(fetcher, f"http://{WAN}/") == BLOCKED

    @pytest.mark.parametrize("url", [f"http://{WAN}/", "https://example.com/to-a-name"])
    async def test_is_refused_after_another_program_has_used_up_the_routers_icmp(self, net, url):
        net.origin.routes["/to-a-name"] = redirect(f"http://{NAS}/")
        with nats.limited_icmp(), socket.socket(type=socket.SOCK_DGRAM) as udp:
            udp.setsockopt(socket.IPPROTO_IP, socket.IP_TTL, 1)
            for _ in range(10):
                udp.sendto(b"", (ORIGIN, 9))
            assert await outcomes(url) == [BLOCKED]

    async def test_is_refused_where_the_router_drops_what_it_does_not_serve(self):
        with nats.firewall("chain closed { type filter hook input priority 0; tcp dport != 80 drop; }"):
            assert await outcomes(f"http://{WAN}/") == [BLOCKED]

    async def test_can_be_allowed(self, net):
        async with outfetch.Fetcher(allow_hosts=[WAN]) as fetcher:
            assert (await fetcher.fetch(f"http://{NAS}/")).assurance == "allowed"
        net.canary.reset()

    @pytest.mark.parametrize("match", ["", "tcp dport { 80, 443 }", f"ip daddr {ORIGIN} tcp dport {{ 80, 443 }}"])
    async def test_is_told_from_a_site_behind_a_transparent_proxy(self, match):
        with nats.transparent_proxy(match):
            assert await outcomes("http://example.com/", "https://example.org/") == ["pinned", "pinned"]
            assert await outcomes(f"http://{WAN}/") == [BLOCKED]

    def test_is_not_taken_for_a_site_behind_a_nat_in_user_space(self):
        with nats.user_space_nat() as inside:
            command = [*inside, sys.executable, "-m", "outfetch", "http://example.com/", "https://example.org/"]
            done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert (done.stdout.count("Public page"), done.stderr) == (2, "")


class TestSniffers:
    @pytest.mark.parametrize("network", MIHOMOS)
    async def test_redirect_neither_http_nor_https(self, net, network):
        two_faced(net, "127.0.0.1")
        with EVERYWHERE[network](sniffer=SNIFFER) as proxy:
            assert await outcomes(f"http://{NAS}/", f"https://{NAS}/", proxy=proxy) == ["pinned", "pinned"]

    @pytest.mark.parametrize(
        "forwarder",
        [
            lambda: forwarders.mihomo(sniffer=SNIFFER, dns=REAL_ANSWERS),
            lambda: forwarders.mihomo(sniffer=SNIFFER, dns=REAL_ANSWERS, router=True),
            lambda: nats.transparent_proxy(sniffer=SNIFFER),
        ],
        ids=["a TUN here", "a TUN on the router", "a redirect on the router"],
    )
    async def test_redirect_nothing_where_answers_are_real(self, net, forwarder):
        net.dns.records[NAS] = ["127.0.0.1"]
        with forwarder(), proxies.local_dns() as system:
            system.records[NAS] = [ORIGIN]
            for url in (f"http://{NAS}/", f"https://{NAS}/"):
                assert await outcomes(url) == ["pinned"]

    async def test_redirect_no_post(self, net):
        two_faced(net)
        net.origin.strict = True
        with net.mihomo(sniffer=SNIFFER):
            async with httpx2.AsyncClient(transport=outfetch.GuardedTransport()) as client:
                assert "Public page" in (await client.post(f"http://{NAS}/", content=b"now")).text
        assert (net.origin.connections, len(net.origin.requests)) == (1, 1)

    async def test_are_outwaited_for_a_server_that_takes_no_empty_line(self, net):
        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(PAGE.encode())

        net.dns.records[NAS], net.doh.records[NAS] = [ROUTER], ["93.184.216.53"]
        server = seal.outside(lambda: http.server.ThreadingHTTPServer(("93.184.216.53", 80), Handler))
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with net.mihomo(sniffer=SNIFFER), server, contextlib.ExitStack() as stack:
            stack.callback(server.shutdown)
            assert await outcomes(f"http://{NAS}/") == ["pinned"]

    @pytest.mark.parametrize("network", ["direct", *ON_THE_ROUTER])
    async def test_cost_no_silence_where_there_is_none(self, network, caplog):
        caplog.set_level("DEBUG", "outfetch")
        with EVERYWHERE.get(network, lambda: without_proxy(contextlib.nullcontext()))() as proxy:
            assert await outcomes("https://example.com/", "http://example.com/", proxy=proxy) == ["pinned", "pinned"]
        assert "cleared" in caplog.text and "silent until" not in caplog.text


class TestAServiceWithATrustedCertificate:
    @pytest.mark.parametrize("network", EVERYWHERE)
    async def test_is_not_reached_where_the_lans_dns_differs_or_doh_is_down(self, net, network):
        two_faced(net)
        with EVERYWHERE[network]() as proxy:
            by_name = "verified" if network in HERE else "pinned"
            assert await outcomes(f"https://{NAS}/", "https://example.com/", proxy=proxy) == ["pinned", by_name]
            net.doh.records[NAS] = SERVFAIL
            assert await outcomes(f"https://{NAS}/", proxy=proxy) == [BLOCKED]

    async def test_is_not_reached_where_the_tun_uses_the_systems_tcp_stack(self, net):
        two_faced(net)
        with net.mihomo(stack="system"):
            assert await outcomes(f"https://{NAS}/", "https://example.com/") == ["pinned", "verified"]

    async def test_is_not_reached_where_the_public_address_is_dead(self, net):
        net.dns.records[NAS], net.doh.records[NAS] = [ROUTER], ["93.184.216.53"]
        with proxies.squid(router=True) as proxy, proxies.local_dns():
            async with outfetch.Fetcher(proxy=proxy) as fetcher:
                with pytest.raises(outfetch.FetchError, match="forwarder_api"):
                    await fetcher.fetch(f"https://{NAS}/")

    async def test_is_not_reached_through_a_proxy_that_takes_only_names(self, net):
        two_faced(net)
        with proxies.squid(router=True, names_only=True) as proxy:
            assert await outcomes(f"https://{NAS}/", "https://example.com/", proxy=proxy) == [BLOCKED, "verified"]

    @pytest.mark.parametrize("others", [0, 1, 300], ids=["alone", "beside an open connection", "beside new ones"])
    async def test_is_not_reached_through_a_local_port_that_is_a_tunnel(self, net, others):
        async def browse(held):
            for _ in range(others):
                held.enter_context(socket.create_connection((ORIGIN, 443)))
                await asyncio.sleep(0.002)

        two_faced(net)
        with forwarders.mihomo(tun=False, router=True), tunnel_to_router() as proxy, contextlib.ExitStack() as held:
            # The same user's other programs must not vouch for the tunnel.
            held.callback(asyncio.create_task(browse(held)).cancel)
            assert await outcomes(f"https://{NAS}/", "https://example.com/", proxy=proxy) == ["pinned", "pinned"]

    @pytest.mark.parametrize("tun", [True, False])
    @pytest.mark.parametrize("api", [None, CONTROLLER])
    async def test_is_not_reached_through_a_relay_on_the_lan(self, walled, tun, api):
        walled.far.records[NAS], walled.relay_dns.records[NAS] = [ORIGIN], [ROUTER]
        with walled.mihomo("all else relayed", tun=tun, relay=ROUTER):
            proxy = "none" if tun else f"http://{PROXY}"
            assert await outcomes(f"https://{NAS}/", proxy=proxy, forwarder_api=api) == ["pinned"]

    async def test_may_be_allowed_by_its_address(self, net):
        two_faced(net)
        with net.mihomo():
            async with outfetch.Fetcher(allow_hosts=[ROUTER]) as fetcher:
                assert (await fetcher.fetch(f"https://{NAS}/")).assurance == "allowed"
        net.canary.reset()

    async def test_another_programs_connections_lose_no_page(self, net):
        async def chatter():
            with contextlib.ExitStack() as held:
                for _ in range(300):
                    held.enter_context(socket.create_connection((ROUTER, 443)))
                    await asyncio.sleep(0.005)

        with net.mihomo():
            noise = asyncio.create_task(chatter())
            assert await outcomes("https://example.com/") in (["pinned"], ["verified"])
            noise.cancel()


@pytest.mark.parametrize("router", [False, True])
async def test_plain_http_never_goes_by_name_through_a_proxy_that_tunnels_only_https(net, router):
    net.dns.records["janus.example.com"], net.doh.records["janus.example.com"] = [ROUTER], ["93.184.216.53"]
    with proxies.squid(router=router) as proxy:
        async with outfetch.Fetcher(proxy=proxy) as fetcher:
            page = await fetcher.fetch("http://example.com/")
            assert (page.final_url, "over https" in page.notes[0]) == ("https://example.com/", True)
            for authority in ("janus.example.com", "janus.example.com:8080"):
                with pytest.raises(outfetch.FetchError, match=f'add "{authority}" to allow_hosts'):
                    await fetcher.fetch(f"http://{authority}/")


async def test_the_homes_other_ipv6_links_and_public_ipv4_neighbours_are_private():
    seal.ip("address add 81.2.70.9/24 dev wan0")
    seal.ip("address add 81.2.70.7/24 dev lan0", "router")
    try:
        assert await outcomes(f"http://[{GUEST6}]/", "http://81.2.70.7/", timeout=5) == [BLOCKED, BLOCKED]
    finally:
        seal.ip("address del 81.2.70.9/24 dev wan0")
        seal.ip("address del 81.2.70.7/24 dev lan0", "router")


async def test_a_public_pool_that_the_probe_misses_is_known_by_its_tun(net):
    with net.mihomo("45.77.0.1/16", dns={"fake-ip-filter": ["+.example.org"]}):
        placeholder = socket.gethostbyname("lan.example.com")
        assert ip_address(placeholder).is_global
        urls = ["http://lan.example.com/", f"http://{placeholder}/", "https://example.com/"]
        assert await outcomes(*urls, probe_domain="example.org") == [BLOCKED, BLOCKED, "verified"]


@pytest.mark.parametrize(("network", "api"), [("sing-box", None), ("sing-box", CONTROLLER), ("mihomo", CONTROLLER)])
async def test_errors_do_not_tell_an_open_private_port_from_a_closed_one(net, network, api):
    async def error(port):
        with pytest.raises(outfetch.FetchError) as caught:
            await fetcher.fetch(f"https://janus.example.com:{port}/")
        return caught.value.code, caught.value.message.replace(str(port), "PORT")

    net.dns.records["janus.example.com"], net.doh.records["janus.example.com"] = [ROUTER], [ORIGIN]
    intranet = Server()
    intranet.listen(net.router_listener(ROUTER, 9001))
    with EVERYWHERE[network]() as proxy, contextlib.closing(intranet):
        async with outfetch.Fetcher(proxy=proxy, forwarder_api=api, timeout=25) as fetcher:
            opened, closed = await asyncio.gather(error(9001), error(9002))
    assert opened == closed and intranet.requests == []


async def test_a_rule_that_rejects_a_name_holds(net):
    with net.mihomo(rules=["DOMAIN,example.com,REJECT", "MATCH,DIRECT"]):
        assert await outcomes("https://example.com/") == ["WEB_PROVIDER_ERROR"]
    assert net.origin.requests == []


async def test_with_forwarder_api_plain_http_goes_past_no_relay_by_name(walled):
    name = "janus.blocked.example.com"
    walled.far.records[name], walled.relay_dns.records[name] = [NEAR_PLAIN], ["127.0.0.1"]
    with walled.mihomo("all else direct", tun=True):
        assert await outcomes(f"http://{name}/", forwarder_api=CONTROLLER) == ["pinned"]
    assert [request.host for request in walled.world.origin.requests] == [name]


async def test_forwarder_api_brings_the_routers_domain_rules_back(walled):
    url, api = SITES["blocked, https"].url, f"{ROUTER}:{CONTROLLER_PORT}"
    with walled.mihomo("all else direct", tun=True, router=True):
        assert await outcomes(url, forwarder_api=api) == ["verified"]


async def test_names_outside_the_root_zone_go_to_no_resolver(net):
    names = ["payroll.intranet", "db.prod.svc", "x.onion"]
    with net.mihomo():
        assert await outcomes(*(f"https://{name}/" for name in names)) == [BLOCKED] * 3
    assert not any(zone.asked(name) for zone in (net.dns, net.doh) for name in names)


@pytest.mark.parametrize("tun", [True, False])
async def test_with_far_doh_cut_off_a_blocked_name_goes_to_no_near_resolver(walled, tun):
    site = SITES["blocked, https"]
    with walled.mihomo("far DoH cut off", tun=tun):
        assert await outcomes(site.url, proxy="none" if tun else f"http://{PROXY}") == ["certificate"]
    assert not walled.near.asked(site.name) and not walled.world.dns.asked(site.name)
