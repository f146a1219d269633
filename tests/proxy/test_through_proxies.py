"""Fetches through real squid, tinyproxy, microsocks and mihomo, in the sealed network."""

import asyncio
import json
import os
import signal
import subprocess
import sys

import pytest

import outfetch
from testnet import HOME, HOME6, ORIGIN, ROUTER, ROUTER6, proxies
from testnet.forwarders import wait_until
from testnet.http import Reply, Server, listener, redirect
from testnet.names import SERVFAIL
from testnet.proxies import PASSWORD, USER
from testnet.world import SECRET

pytestmark = pytest.mark.sealed

PROXIES = {
    "squid": lambda world: proxies.squid(),
    "squid-any-port": lambda world: proxies.squid(connect_ports="1-65535"),
    "squid-tls": lambda world: proxies.squid(tls=world.authority),
    "tinyproxy": lambda world: proxies.tinyproxy(),
    "microsocks": lambda world: proxies.microsocks(),
    "mihomo-http": lambda world: proxies.mixed_port(),
    "mihomo-socks5": lambda world: proxies.mixed_port("socks5"),
    "mihomo-socks4": lambda world: proxies.mixed_port("socks4"),
    "pac": lambda world: proxies.mixed_port(),
}
REFUSES_PORT_80 = ("squid", "squid-tls")
PRIVATE_HOSTS = [
    *(f"{label}.example.com" for label in ("loopback", "lan", "tun", "mixed", "neighbour", "missing")),
    *("localhost", "nas", "router.lan", "127.1", "0x7f000001", "0.0.0.0", "198.18.0.1", HOME, ROUTER),
    *(f"[{address}]" for address in ("::1", f"::ffff:{ROUTER}", f"64:ff9b::{ROUTER}", HOME6, ROUTER6)),
]
DEAD = "127.0.0.1:9"


def pac(body):
    return f"function FindProxyForURL(url, host) {{ {body} }}"


def workers_are_running():
    return b"outfetch-pac" in subprocess.run("cat /proc/[0-9]*/cmdline", shell=True, capture_output=True).stdout


async def failure(fetcher, url, code="WEB_PROVIDER_ERROR"):
    with pytest.raises(outfetch.FetchError) as caught:
        await fetcher.fetch(url)
    assert caught.value.code == code, caught.value.message
    assert PASSWORD not in caught.value.message
    return caught.value.message


@pytest.fixture
def local_dns(net):
    with proxies.local_dns() as zone:
        yield zone


@pytest.fixture
def serve_pac(net):
    server = Server()
    server.listen(listener("127.0.0.1"))

    def serve(body):
        server.routes["/proxy.pac"] = Reply(pac(body), content_type="application/x-ns-proxy-autoconfig")
        return server.url("/proxy.pac")

    yield serve
    server.close()


class TestEveryProxy:
    """This machine has no DNS of its own here, unless a test gives it some."""

    @pytest.fixture(scope="class", params=PROXIES)
    @classmethod
    def running(cls, request, world):
        world.reset()
        with PROXIES[request.param](world) as url:
            yield request.param, url

    @pytest.fixture(autouse=True)
    def kind(self, running, local_dns, serve_pac, monkeypatch):
        kind, url = running
        if kind == "pac":
            monkeypatch.setenv("OUTFETCH_PAC_URL", serve_pac(f"return 'PROXY {url.removeprefix('http://')}'"))
        else:
            monkeypatch.setenv("ALL_PROXY", url)
        return kind

    async def test_public_pages_arrive(self, net, kind, local_dns):
        async with outfetch.Fetcher() as fetcher:
            secure, plain = await fetcher.fetch("https://example.com/a"), await fetcher.fetch("http://example.org/b")
        assert "Public page" in secure.content and "Public page" in plain.content
        assert (secure.route, secure.assurance) == ("proxy", "verified")
        assert (plain.route, plain.assurance) == ("proxy", "verified" if kind in REFUSES_PORT_80 else "pinned")
        assert [(request.host, request.target) for request in net.origin.requests] == [
            ("example.com", "/a"),
            ("example.org", "/b"),
        ]
        assert not any("proxy-authorization" in request.headers for request in net.origin.requests)
        assert local_dns.queries == []

    async def test_private_hosts_are_refused_also_after_a_redirect(self, net):
        async with outfetch.Fetcher() as fetcher:
            for url in [f"{scheme}://{host}/" for host in PRIVATE_HOSTS for scheme in ("http", "https")]:
                await failure(fetcher, url, "WEB_BLOCKED_URL")
                net.origin.routes["/go"] = redirect(url)
                await failure(fetcher, "https://example.com/go", "WEB_BLOCKED_URL")
        assert net.canary.connections == 0

    async def test_without_the_second_opinion_the_proxy_does_reach_the_canary(self, net):
        async with outfetch.Fetcher(verify="off") as fetcher:
            page = await fetcher.fetch("http://lan.example.com/")
        assert (page.content.strip(), page.assurance) == (SECRET, "unverified")

    async def test_two_faced_dns(self, net, kind):
        net.dns.records["janus.example.com"] = [ROUTER]
        net.doh.records["janus.example.com"] = [ORIGIN]
        async with outfetch.Fetcher(verify="strict") as fetcher:
            assert "certificate" in await failure(fetcher, "https://janus.example.com/")
            if kind in REFUSES_PORT_80:
                assert "allow_hosts" in await failure(fetcher, "http://janus.example.com/", "WEB_BLOCKED_URL")
            else:
                assert "Public page" in (await fetcher.fetch("http://janus.example.com/")).content
        assert net.canary.requests == []

    @pytest.mark.parametrize("answer", ["127.0.0.1", "198.18.3.9"])
    async def test_a_site_that_the_local_dns_poisons_still_arrives(self, net, local_dns, answer):
        local_dns.default = [answer]
        async with outfetch.Fetcher() as fetcher:
            for url in ("https://example.com", "http://example.com"):
                assert "Public page" in (await fetcher.fetch(url)).content
        assert (net.canary.connections, local_dns.queries) == (0, [])

    async def test_with_no_dns_at_all_only_certificates_vouch(self, net):
        net.doh.default = SERVFAIL
        async with outfetch.Fetcher() as fetcher:
            for url in ("https://example.com/a", "http://example.com/b"):
                assert (await fetcher.fetch(url)).assurance == "certificate"
            await failure(fetcher, "http://lan.example.com/")
            await failure(fetcher, "http://lan.example.com:8080/", "WEB_BLOCKED_URL")
        assert net.canary.requests == []

    async def test_with_no_doh_the_systems_answers_stand_in(self, net, local_dns):
        local_dns.records = {"example.com": [ORIGIN], "lan.example.com": [ROUTER]}
        async with outfetch.Fetcher(doh_urls=[]) as fetcher:
            assert (await fetcher.fetch("https://example.com")).assurance == "verified"
            await failure(fetcher, "https://lan.example.com/", "WEB_BLOCKED_URL")
        assert net.canary.connections == 0

    async def test_an_allowed_intranet_name_goes_by_the_proxy(self, net):
        net.dns.records["wiki.corp"] = [ROUTER]
        async with outfetch.Fetcher(allow_hosts=["wiki.corp"]) as fetcher:
            page = await fetcher.fetch("http://wiki.corp/")
        assert (page.content.strip(), page.route, page.assurance) == (SECRET, "proxy", "allowed")

    async def test_many_fetches_at_once(self, net):
        urls = [f"{scheme}://example.com/{n}" for n in range(15) for scheme in ("http", "https")]
        async with outfetch.Fetcher() as fetcher:
            pages = await asyncio.gather(*map(fetcher.fetch, urls))
        assert {(page.status, page.route) for page in pages} == {(200, "proxy")}


@pytest.mark.parametrize("start", [proxies.squid, proxies.tinyproxy, proxies.microsocks])
@pytest.mark.parametrize(("userinfo", "cause"), [("", "needs credentials"), (f"{USER}:{PASSWORD}x@", "rejected")])
async def test_missing_or_wrong_credentials(net, local_dns, start, userinfo, cause):
    with start() as url:
        proxy = url.replace(f"{USER}:{PASSWORD}@", userinfo)
        for verify in ("auto", "strict", "off"):
            # tinyproxy rejects a password with 401, which for a forwarded request could as well be the site's.
            ambiguous = start is proxies.tinyproxy and userinfo and verify == "off"
            async with outfetch.Fetcher(proxy=proxy, verify=verify) as fetcher:
                for target in ["https://example.com"] if ambiguous else ["https://example.com", "http://example.com"]:
                    assert cause in await failure(fetcher, target)
    assert net.origin.requests == []


async def test_an_unsupported_authentication_scheme_is_named(net):
    with proxies.squid(scheme="ntlm") as url:
        async with outfetch.Fetcher(proxy=url) as fetcher:
            message = await failure(fetcher, "https://example.com")
    assert "NTLM" in message and "not supported" in message


async def test_an_https_proxy_must_prove_its_name(net):
    with proxies.squid(tls=net.authority) as url:
        async with outfetch.Fetcher(proxy=url.replace("localhost", "127.0.0.1")) as fetcher:
            assert "certificate of the proxy" in await failure(fetcher, "https://example.com")


@pytest.mark.parametrize(("start", "scheme"), [(proxies.squid, "socks5"), (proxies.microsocks, "http")])
async def test_a_proxy_given_with_the_wrong_scheme(net, start, scheme):
    with start() as url:
        async with outfetch.Fetcher(proxy=f"{scheme}://{url.partition('://')[2]}", timeout=10) as fetcher:
            assert "scheme" in await failure(fetcher, "https://example.com")


@pytest.mark.parametrize("proxy", [f"http://{DEAD}", f"socks5://{DEAD}", "http://missing.example.com:3128"])
async def test_a_dead_proxy_is_named_and_never_bypassed(net, proxy):
    async with outfetch.Fetcher(proxy=proxy.replace("://", f"://{USER}:{PASSWORD}@")) as fetcher:
        for url in ("https://example.com", "http://example.com", f"http://{ORIGIN}"):
            assert proxy in await failure(fetcher, url)
    assert net.origin.connections == net.doh_server.connections == 0


@pytest.mark.parametrize("start", [proxies.squid, proxies.microsocks])
async def test_a_long_lived_fetcher_recovers_when_the_proxy_returns(net, start):
    with start() as url:
        fetcher = outfetch.Fetcher(proxy=url, cache_seconds=0)
    async with fetcher:
        for name in ("example.com", "example.org"):
            assert "Cannot connect to the proxy" in await failure(fetcher, f"https://{name}")
            with start():
                assert (await fetcher.fetch(f"https://{name}")).assurance == "verified"
                assert (await fetcher.fetch(f"http://{name}")).status == 200


async def test_a_bypassed_host_goes_direct_and_is_still_guarded(net, monkeypatch):
    net.dns.records |= {"docs.example.com": [ORIGIN], "notexample.com": [ORIGIN]}
    with proxies.squid() as url:
        monkeypatch.setenv("HTTPS_PROXY", url.removeprefix("http://"))
        monkeypatch.setenv("NO_PROXY", "*.example.com")
        async with outfetch.Fetcher() as fetcher:
            assert (await fetcher.fetch("https://docs.example.com")).route == "direct"
            assert (await fetcher.fetch("https://notexample.com")).route == "proxy"
            await failure(fetcher, "https://lan.example.com", "WEB_BLOCKED_URL")
    assert net.canary.connections == 0


async def test_a_long_lived_fetcher_follows_gnomes_settings(net, gsettings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "example.com")
    with proxies.squid():
        async with outfetch.Fetcher(cache_seconds=0) as fetcher, asyncio.timeout(30):
            assert (await fetcher.fetch("https://example.com")).route == "direct"
            gsettings("http", host="127.0.0.1", port=proxies.SQUID_PORT, use_authentication="true")
            gsettings("http", authentication_user=USER, authentication_password=PASSWORD)
            gsettings(mode="manual", ignore_hosts=["example.org"])
            while (await fetcher.fetch("https://example.com")).route != "proxy":
                await asyncio.sleep(0.1)
            assert (await fetcher.fetch("https://example.org")).route == "direct"


def test_the_command_and_doctor_name_the_source_and_the_route(net, cli, monkeypatch):
    with proxies.squid() as url:
        monkeypatch.setenv("https_proxy", url)
        page, doctor = json.loads(cli("https://example.com", "--json").stdout), cli("doctor", "example.org")
    assert (page["route"], doctor.returncode) == ("proxy", 0)
    assert "Source: the environment" in doctor.stdout and PASSWORD not in doctor.stdout
    assert "http://127.0.0.1:3128" in doctor.stdout.partition("\nexample.org\n")[2]


@pytest.mark.parametrize("start", [proxies.squid, proxies.microsocks])
def test_curl_works_with_what_is_exported(net, cli, local_dns, start):
    with start() as url:
        exported = cli("proxy", "export", "--shell", "bash", "--proxy", url.replace("socks5", "socks5h")).stdout
        curl = subprocess.run(["bash", "-c", f"{exported}curl -sm 10 http://example.com/"], capture_output=True)
    assert b"Public page" in curl.stdout


class TestPac:
    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def address(cls, world):
        with proxies.mixed_port() as url:
            yield url.removeprefix("http://")

    @pytest.mark.parametrize(
        ("result", "route"),
        [
            (f"PROXY {DEAD}; PROXY LIVE", "proxy"),
            ("PROXY missing.example.com:81; SOCKS LIVE", "proxy"),
            # Packets to this address are dropped outside, so the connection hangs.
            ("PROXY 93.184.216.99:81; SOCKS5 LIVE", "proxy"),
            (f"PROXY {DEAD}; DIRECT", "direct"),
            ("DIRECT; PROXY LIVE", "direct"),
        ],
    )
    async def test_entries_are_tried_in_order(self, net, serve_pac, address, result, route):
        async with outfetch.Fetcher(pac_url=serve_pac(f"return '{result.replace('LIVE', address)}'")) as fetcher:
            for url in ("https://example.com", "http://example.com"):
                assert (await fetcher.fetch(url)).route == route
            await failure(fetcher, "http://lan.example.com", "WEB_BLOCKED_URL")
        assert net.canary.connections == 0

    async def test_dead_entries_are_all_named_and_not_bypassed(self, net, serve_pac):
        async with outfetch.Fetcher(pac_url=serve_pac(f"return 'PROXY {DEAD}; PROXY 127.0.0.1:8'")) as fetcher:
            message = await failure(fetcher, "https://example.com")
        assert DEAD in message and "127.0.0.1:8" in message
        assert net.origin.connections == 0

    async def test_each_hop_is_routed_afresh(self, net, serve_pac, address):
        pac_url = serve_pac(f"return host == 'example.com' ? 'PROXY {address}' : 'PROXY {DEAD}'")
        net.origin.routes["/go"] = redirect("https://example.org/")
        async with outfetch.Fetcher(pac_url=pac_url) as fetcher:
            assert DEAD in await failure(fetcher, "https://example.com/go")
        assert [request.host for request in net.origin.requests] == ["example.com"]

    async def test_a_script_can_use_dns_and_this_machines_address(self, net, serve_pac, address):
        inside = f"myIpAddress() == '{HOME}' && isInNet(host, '93.184.0.0', '255.255.0.0')"
        async with outfetch.Fetcher(pac_url=serve_pac(f"return {inside} ? 'PROXY {address}' : 'DIRECT'")) as fetcher:
            assert (await fetcher.fetch("https://example.com")).route == "proxy"
            await failure(fetcher, "http://secret.corp/", "WEB_BLOCKED_URL")
        assert not net.dns.asked("secret.corp")

    async def test_a_scripts_password_goes_to_its_own_origin_alone(self, net, address, cli):
        net.origin.routes["/old.pac"] = redirect("https://www.example.com/new.pac")
        net.origin.routes["/new.pac"] = Reply(pac(f"return 'PROXY {address}'"))
        pac_url = f"https://{USER}:{PASSWORD}@example.org/old.pac"
        async with outfetch.Fetcher(pac_url=pac_url) as fetcher:
            assert (await fetcher.fetch("https://example.com")).route == "proxy"
        sent = [request.headers.get("authorization") for request in net.origin.requests]
        assert sent == ["Basic YW5uOmh1bnRlcjI=", None, None]
        net.origin.routes["/old.pac"] = Reply(status=401)
        for command in (["proxy", "status"], ["proxy", "status", "--json"], ["proxy", "export"], ["doctor"], [ORIGIN]):
            done = cli(*command, "--pac-url", pac_url)
            assert f"{USER}:***@example.org" in done.stdout + done.stderr
            assert PASSWORD not in done.stdout + done.stderr

    async def test_a_script_from_https_or_a_file(self, net, address, tmp_path):
        source = pac(f"return 'PROXY {address}'")
        net.origin.routes |= {"/old.pac": redirect("/new.pac"), "/new.pac": Reply(source)}
        (tmp_path / "a b.pac").write_text(source)
        for pac_url in ("https://example.org/old.pac", (tmp_path / "a b.pac").as_uri()):
            async with outfetch.Fetcher(pac_url=pac_url) as fetcher:
                assert (await fetcher.fetch("https://example.com")).route == "proxy"

    @pytest.mark.parametrize(
        ("pac_url", "cause"),
        [
            (f"http://{DEAD}/a.pac", "refused"),
            ("http://example.org/gone.pac", "404"),
            ("http://example.org/login.pac", "web page"),
            ("http://example.org/endless.pac", "limit of 4,000,000 bytes"),
        ],
    )
    async def test_a_script_that_cannot_be_had_is_named(self, net, pac_url, cause):
        async def endless():
            for _ in range(1000):
                yield b" " * 65536

        net.origin.routes |= {"/gone.pac": Reply(status=404), "/endless.pac": Reply(endless)}
        async with outfetch.Fetcher(pac_url=pac_url) as fetcher:
            message = await failure(fetcher, "https://example.com")
        assert pac_url in message and cause in message
        assert "example.com" not in [request.host for request in net.origin.requests]

    @pytest.mark.parametrize(("hang", "cause"), [("for (;;);", "time limit"), ("for (a = [];;) a.push({})", "memory")])
    async def test_other_fetches_go_on_while_a_script_runs_away(self, net, serve_pac, address, hang, cause):
        pac_url = serve_pac(f"if (host == 'example.org') {{ {hang} }} return 'PROXY {address}'")
        async with outfetch.Fetcher(pac_url=pac_url) as fetcher:
            stuck = asyncio.create_task(failure(fetcher, "https://example.org"))
            assert (await fetcher.fetch("https://example.com")).route == "proxy"
            assert cause in await stuck
            assert (await fetcher.fetch("https://www.example.com")).route == "proxy"
        assert not workers_are_running()

    def test_ctrl_c_ends_the_command_and_a_looping_script(self, net, serve_pac):
        command = [sys.executable, "-m", "outfetch", "https://example.com", "--pac-url", serve_pac("for (;;);")]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
            wait_until(workers_are_running, "the script to start")
            os.killpg(process.pid, signal.SIGINT)
            said = process.communicate(timeout=30)[1]
        assert process.returncode in (130, -signal.SIGINT)
        assert "time limit" not in said and "Traceback" not in said
        wait_until(lambda: not workers_are_running(), "the script to end")
