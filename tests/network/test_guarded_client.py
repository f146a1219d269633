"""The guard's rules, from URL to dialled address, on a scripted network."""

import asyncio
import random
from ipaddress import IPv4Address

import pytest

from outfetch import FetchError
from outfetch.excerpts.excerpt import Query
from outfetch.guard.first_hop_rules import Reply
from outfetch.http.decompress import read_small
from outfetch.http.pool import Request
from outfetch.network.dns import doh, fake_ip_probe, system
from outfetch.runtime.deadline import Deadline
from outfetch.urls.url import parse_url
from testnet import ORIGIN, ORIGIN6
from testnet.http import redirect
from testnet.names import SERVFAIL, STALL
from testnet.scripted import eventually

PLACEHOLDER = "198.18.3.9"


def forwarder(base):
    """Answers each name with the next address after `base`."""
    given = {}
    return lambda name, _: [given.setdefault(name, str(IPv4Address(base) + 4 + len(given)))]


@pytest.mark.parametrize(
    ("url", "settings", "named"),
    [
        ("https://me:hunter2@example.com/", {"allow_hosts": "example.com"}, "credentials"),
        ("https://example.com./", {"block_hosts": "example.com", "allow_hosts": "example.com"}, "block_hosts"),
        ("http://example.com/", {"block_hosts": "example.com:80", "upgrade_https": True}, "block_hosts"),
        ("https://example.com/", {"only_hosts": "example.org", "allow_hosts": "example.com"}, "only_hosts"),
        (f"http://[::ffff:{ORIGIN}]/", {"block_hosts": "93.184.0.0/16"}, "block_hosts"),
        ("http://169.254.169.254/", {"allow_hosts": "0.0.0.0/0"}, "metadata"),
        ("http://0.0.0.0/", {"allow_hosts": "0.0.0.0"}, "unspecified"),
        ("http://10.0.0.1:81/", {"allow_hosts": "10.0.0.1:80"}, "private"),
        (f"http://{PLACEHOLDER}/", {}, "fake-IP pool"),
        *(
            (f"http://{name}/", {}, "local name")
            for name in ("router", "router.", "a.LOCALHOST", "a.local.", "a.b.lan", "metadata.google.internal")
        ),
        *(
            (f"http://a.{end}/", {}, "local")
            for end in ("home", "corp", "private", "arpa", "test", "example", "invalid")
        ),
    ],
)
async def test_refused_before_any_look_up(lab, url, settings, named):
    message = await lab.refusal(url, **settings)
    assert named in message
    assert "hunter2" not in message
    assert lab.dns.queries == []


@pytest.mark.parametrize(
    ("answers", "dialled", "assurance"),
    [
        ([ORIGIN], ORIGIN, "pinned"),
        (["fe80::9", ORIGIN], ORIGIN, "pinned"),
        (["64:ff9b::5db8:d822"], "64:ff9b::5db8:d822", "pinned"),
        ([PLACEHOLDER], PLACEHOLDER, "verified"),
        (["fdfe:dcba:9876::2c", PLACEHOLDER], PLACEHOLDER, "verified"),
        (["2001:2::2c", PLACEHOLDER], PLACEHOLDER, "verified"),
        (["::ffff:0:c612:309", PLACEHOLDER], PLACEHOLDER, "verified"),
        (["fd27:712::c612:309", PLACEHOLDER], PLACEHOLDER, "verified"),
        (["fd00:6152::9"], "fd00:6152::9", "verified"),
        ([ORIGIN6, PLACEHOLDER], PLACEHOLDER, "verified"),
    ],
)
async def test_answers_that_pass(lab, answers, dialled, assurance):
    lab.dns.records["example.com"] = answers
    page = await lab.fetch("https://example.com")
    assert (lab.dialled, page.assurance) == ([dialled], assurance)
    assert bool(lab.doh.queries) == (assurance == "verified")
    assert len(lab.dns.asked("example.com")) == 1


@pytest.mark.parametrize(
    ("answers", "settings", "named"),
    [
        ([ORIGIN, "10.0.0.1"], {}, "10.0.0.1"),
        ([PLACEHOLDER, "fd27:712::1"], {}, "fd27:712::1"),
        (["fe80::9"], {}, "link-local"),
        (["64:ff9b::a00:1"], {}, "private"),
        (["198.18.0.1"], {}, "own address"),
        (["8.8.8.8"], {}, "own address"),
        (["2a02:1::99"], {}, "local network"),
        (["2002:808:404:1::99"], {}, "local network"),
        (["172.29.4.4"], {}, '"172.29.0.0/16" to fake_ip_ranges'),
        (["28.0.0.9"], {"fake_ip": False}, "fake_ip = true"),
        (["28.0.0.9"], {"fake_ip_ranges": "198.18.0.0/15"}, '"28.0.0.0/8" to fake_ip_ranges'),
        ([ORIGIN], {"block_hosts": "93.184.216.0/24"}, "block_hosts"),
        ([ORIGIN], {"block_hosts": "93.184.216.0/24", "allow_hosts": "example.com"}, "block_hosts"),
        (["169.254.169.254"], {"allow_hosts": "example.com"}, "metadata"),
        ([PLACEHOLDER, ORIGIN], {"doh_urls": []}, "ambiguous"),
        ([PLACEHOLDER, ORIGIN], {"verify": "off"}, "ambiguous"),
        ([PLACEHOLDER], {"doh_urls": [], "verify": "strict"}, "strict"),
        ([PLACEHOLDER], {"block_hosts": ORIGIN}, "block_hosts"),
    ],
)
async def test_answers_that_are_refused(lab, answers, settings, named):
    lab.give_own_addresses("198.18.0.1/30", "8.8.8.8/24", "2a02:1::2/64", "2002:808:404:1::2/64")
    lab.dns.records["example.com"] = answers
    assert named in await lab.refusal("https://example.com", **settings)


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("records", [["127.0.0.1"], [ORIGIN, "fd00::1"], [PLACEHOLDER], [], None])
async def test_bad_real_records_are_refused(lab, scheme, records):
    lab.dns.records["example.com"], lab.doh.records["example.com"] = [PLACEHOLDER], records
    await lab.refusal(f"{scheme}://example.com", allow_hosts="198.18.0.0/15")


async def test_half_an_answer_refuses_but_does_not_vouch(lab):
    lab.dns.records["example.com"] = [PLACEHOLDER]
    lab.doh.records["example.com"] = lambda _, kind: ["10.0.0.1"] if kind == "A" else SERVFAIL
    assert "10.0.0.1" in await lab.refusal("https://example.com")
    lab.doh.records["example.com"] = lambda _, kind: [ORIGIN] if kind == "A" else SERVFAIL
    assert (await lab.fetch("https://example.com")).assurance == "certificate"


async def test_plain_http_dials_the_verified_address(lab):
    lab.dns.records["example.com"], lab.doh.records["example.com"] = [PLACEHOLDER], [ORIGIN6, ORIGIN]
    page = await lab.fetch("http://example.com")
    assert (lab.dialled, page.route, page.assurance) == ([ORIGIN], "fake-ip", "pinned")


async def test_an_upgrade_for_want_of_records_obeys_the_lists(lab):
    lab.dns.records["example.com"] = [PLACEHOLDER]
    await lab.refusal("http://example.com", doh_urls=[], block_hosts="example.com:443")


async def test_errors_under_certificate_do_not_map_the_lan(lab, authority):
    lab.dns.records["example.com"] = [PLACEHOLDER]
    untrusted = await lab.failure("https://example.com", "WEB_PROVIDER_ERROR", doh_urls=[], ca_file="")
    lab.ports[443] = lab.ports[80]
    not_tls = await lab.failure("https://example.com", "WEB_PROVIDER_ERROR", doh_urls=[])
    del lab.ports[443]
    assert untrusted == not_tls == await lab.failure("https://example.com", "WEB_PROVIDER_ERROR", doh_urls=[])


@pytest.mark.parametrize(
    ("answers", "real", "url", "dialled"),
    [
        (["10.0.0.5"], None, "http://example.com", "10.0.0.5"),
        ([PLACEHOLDER], ["10.0.0.5"], "http://example.com", "10.0.0.5"),
        ([PLACEHOLDER], ["10.0.0.5"], "https://example.com", "10.0.0.5"),
        (None, None, "http://10.0.0.5", "10.0.0.5"),
    ],
)
async def test_an_allowed_range_matches_real_records(lab, answers, real, url, dialled):
    lab.dns.records["example.com"], lab.doh.records["example.com"] = answers, real
    page = await lab.fetch(url, allow_hosts="10.0.0.0/24")
    assert (set(lab.dialled), page.assurance) == ({dialled}, "allowed")


async def test_configured_ranges_bind_only_their_family(lab):
    for answer in ("172.29.4.4", "fc00::9"):
        lab.dns.records["example.com"] = [answer]
        assert (await lab.fetch("https://example.com", fake_ip_ranges="172.29.0.1/16")).route == "fake-ip"


async def test_the_page_has_its_weakest_hops_assurance(lab):
    lab.dns.records["example.com"] = [PLACEHOLDER]
    lab.origin.routes["/"] = redirect("https://example.org/end")
    assert (await lab.fetch("https://example.com/", verify="off")).assurance == "unverified"


async def test_check_connects_to_nothing(lab):
    lab.dns.records["example.com"] = [PLACEHOLDER]
    async with lab.session() as session:
        verdict = await session.check("example.com")
    assert (verdict.route, verdict.assurance, verdict.addresses) == ("fake-ip", "verified", [PLACEHOLDER])
    assert ORIGIN in " ".join(verdict.reasons)
    assert lab.dialled == []


async def test_whatever_dns_says_only_public_or_vouched_addresses_are_cleared(lab):
    generator = random.Random(5)
    public, placeholders = [ORIGIN, ORIGIN6], [PLACEHOLDER, "fc00::9"]
    private = ["10.0.0.1", "127.0.0.1", "169.254.169.254", "::1", "fd00::1", "64:ff9b::c0a8:1", "198.18.0.1"]
    lab.give_own_addresses("198.18.0.1/30")
    cleared = 0
    async with lab.session(verify="strict") as session:
        for number in range(400):
            name, scheme = f"n{number}.example.com", generator.choice(["http", "https"])
            answers, real = (generator.sample((public + placeholders) * 4 + private, k=2) for _ in range(2))
            lab.dns.records[name], lab.doh.records[name] = answers, real
            try:
                verdict = await session.check(f"{scheme}://{name}")
            except FetchError as error:
                assert error.code == "WEB_BLOCKED_URL"
                continue
            cleared += 1
            assert not set(answers) & set(private)
            vouched = scheme == "https" and set(real) <= set(public)
            assert set(verdict.addresses) <= set(public + placeholders if vouched else public)
    assert cleared > 50


class TestWithoutAllowHosts:
    @staticmethod
    async def send(session, url, **options):
        clearance, response = await session.client.send(parse_url(url), lambda _: Request([]), Deadline(), **options)
        await read_small(response, 10_000)
        return clearance.assurance

    @pytest.mark.parametrize(
        ("url", "answers"),
        [("http://10.0.0.5", None), ("http://example.com", ["10.0.0.5"]), ("https://example.com", [PLACEHOLDER])],
    )
    async def test_what_was_just_allowed_is_refused(self, lab, url, answers):
        lab.dns.records["example.com"], lab.doh.records["example.com"] = answers, ["10.0.0.5"]
        async with lab.session(allow_hosts="example.com,10.0.0.5") as session:
            assert await self.send(session, url) == "allowed"
            with pytest.raises(FetchError, match="private"):
                await self.send(session, url, use_allow_hosts=False)
            with pytest.raises(FetchError, match="private"):
                await session.client.check(parse_url(url), Deadline(), use_allow_hosts=False)
        assert len(lab.origin.requests) == 1

    async def test_an_allowed_connection_is_not_reused(self, lab):
        lab.dns.records["example.com"] = [PLACEHOLDER]
        async with lab.session(allow_hosts="example.com") as session:
            assert await self.send(session, "https://example.com") == "allowed"
            assert await self.send(session, "https://example.com", use_allow_hosts=False) == "verified"
        assert [request.connection for request in lab.origin.requests] == [1, 2]


class TestDiscovery:
    async def test_a_pool_is_found_and_takes_no_more_than_its_block(self, lab):
        lab.dns.default = forwarder("172.29.0.0")
        lab.dns.records = {"example.org": ["172.67.1.1"], "lan.example.com": ["172.28.0.1"]}
        assert (await lab.fetch("https://example.com")).route == "fake-ip"
        assert (await lab.fetch("https://example.org")).route == "direct"
        await lab.refusal("https://lan.example.com")

    async def test_a_discovered_public_pool_is_not_public(self, lab):
        lab.dns.records, lab.dns.default = {}, forwarder("45.77.0.0")
        await lab.refusal("http://45.77.0.200/")
        await lab.refusal("https://example.com", fake_ip=False)

    async def test_one_probe_serves_many_hosts(self, lab):
        async with lab.session() as session:
            for host in ("example.com", "example.org", "www.example.com", ORIGIN):
                await session.check(host)
        assert len(lab.probes()) == 2

    async def test_an_empty_domain_turns_it_off(self, lab):
        await lab.fetch("example.com", probe_domain="")
        assert lab.dns.queries == [("example.com", "any")]

    @pytest.mark.parametrize("base", ["45.77.0.0", "10.18.0.0"])
    async def test_a_new_pool_opens_no_window(self, lab, base):
        lab.doh.records |= {"inside.example.com": ["127.0.0.1"], "outside.example.com": [ORIGIN]}
        async with lab.session() as session:
            assert (await session.check("example.com")).route == "direct"
            lab.dns.default = forwarder(base)
            with pytest.raises(FetchError, match="real DNS record"):
                await session.check("http://inside.example.com")
            assert (await session.check("outside.example.com")).route == "fake-ip"

    async def test_a_probe_that_timed_out_is_no_result(self, lab, monkeypatch):
        monkeypatch.setattr(fake_ip_probe, "PROBE_SECONDS", 0.1)
        lab.dns.records["example.org"], lab.dns.default = ["45.77.0.99"], STALL
        lab.doh.records["www.example.com"] = [ORIGIN]
        async with lab.session() as session:
            assert (await session.check("example.org")).route == "direct"
            await asyncio.sleep(0.05)
            lab.dns.records, lab.dns.default = {}, forwarder("45.77.0.0")
            assert (await session.check("www.example.com")).route == "fake-ip"

    async def test_a_pool_is_forgotten_after_its_time(self, lab, monkeypatch):
        monkeypatch.setattr(fake_ip_probe, "HOLD_SECONDS", 1)
        monkeypatch.setattr(system, "ANSWER_SECONDS", 0)
        lab.dns.records["example.com"], lab.dns.default = ["45.77.0.99"], forwarder("45.77.0.0")
        async with lab.session() as session:
            assert (await session.check("example.com")).route == "fake-ip"
            lab.dns.default = None
            await asyncio.sleep(1.1)
            assert (await session.check("example.com")).route == "direct"

    async def test_the_networks_nat64_prefix_is_found(self, lab):
        lab.dns.records |= {"ipv4only.arpa": ["2a00:64::c000:aa"], "example.com": ["2a00:64::a00:1"]}
        await lab.refusal("example.com")
        await lab.refusal("[2a00:64::a00:1]")
        lab.dns.records |= {"ipv4only.arpa": SERVFAIL, "example.com": [ORIGIN6]}
        assert (await lab.fetch("example.com")).status == 200


class TestRealRecords:
    @pytest.fixture(autouse=True)
    def behind_a_forwarder(self, lab):
        lab.dns.records, lab.dns.default = {}, forwarder("198.18.0.0")

    async def test_concurrent_fetches_share_one_look_up(self, lab):
        async with lab.session() as session:
            await asyncio.gather(*(session.page(f"example.com/{number}", Query()) for number in range(20)))
            await session.check("example.com")
        assert (sorted(lab.doh.asked("example.com")), len(lab.dns.asked("example.com"))) == (["A", "AAAA"], 1)

    async def test_one_callers_cancellation_spares_the_others(self, lab):
        lab.doh.delay = 0.3
        async with lab.session() as session:
            first, second = (asyncio.create_task(session.check("example.com")) for _ in range(2))
            await asyncio.sleep(0.15)
            first.cancel()
            assert (await second).assurance == "verified"

    async def test_records_expire_with_their_ttl(self, lab):
        lab.doh.ttl = 0
        async with lab.session() as session:
            await session.check("example.com")
            lab.doh.records["example.com"] = ["10.0.0.1"]
            with pytest.raises(FetchError, match="private"):
                await session.check("example.com")

    async def test_a_working_first_server_is_the_only_one_asked(self, lab, monkeypatch):
        monkeypatch.setattr(doh, "STAGGER_SECONDS", 60)
        await lab.fetch("example.com", doh_urls=lab.doh_urls)
        assert lab.second_doh.queries == []

    @pytest.mark.parametrize("fault", [SERVFAIL, STALL])
    async def test_one_names_failure_does_not_take_the_server_down(self, lab, fault):
        lab.doh.records |= {"broken.example.com": fault, "lan.example.com": ["10.0.0.1"]}
        async with lab.session() as session:
            assert (await session.check("broken.example.com")).assurance == "certificate"
            await asyncio.sleep(0.1)
            with pytest.raises(FetchError, match="private"):
                await session.check("lan.example.com")

    async def test_a_dead_server_is_left_alone_until_it_answers_again(self, lab, monkeypatch):
        monkeypatch.setattr(doh, "DOWN_SECONDS", 0.05)
        lab.doh.records, lab.doh.default, lab.second_doh.default = {}, SERVFAIL, [ORIGIN]
        async with lab.session(doh_urls=lab.doh_urls) as session:
            assert (await session.check("first.example.com")).assurance == "verified"
            await eventually(lambda: len(lab.doh.asked("a.root-servers.net")) > 1)
            await session.check("meanwhile.example.com")
            assert not lab.doh.asked("meanwhile.example.com")
            lab.doh.default = [ORIGIN]
            for number in range(300):
                await session.check(name := f"n{number}.example.com")
                if lab.doh.asked(name):
                    break
                await asyncio.sleep(0.05)
            assert lab.doh.asked(name)

    async def test_a_reply_that_is_not_dns_is_no_answer(self, lab):
        lab.doh_servers[0].default = lab.origin.default
        assert "not a DNS message" in await lab.refusal("example.com", verify="strict")


async def test_a_system_with_no_tcp_table_pins_https(lab, monkeypatch):
    monkeypatch.setattr(lab, "tcp_table", lambda: None)
    lab.dns.records["example.com"] = [PLACEHOLDER]
    assert ((await lab.fetch("https://example.com")).assurance, set(lab.dialled)) == ("pinned", {ORIGIN})
    await lab.refusal("https://example.com", doh_urls=[])


async def test_a_private_connection_in_the_table_costs_a_name_only_that_try(lab):
    lab.dns.records["example.com"], lab.forwarder_dials = [PLACEHOLDER], iter(["10.0.0.1", ORIGIN]).__next__
    assert (await lab.fetch("https://example.com")).assurance == "verified"
    assert [request.connection for request in lab.origin.requests] == [2]


@pytest.mark.parametrize(
    ("target", "control", "refused"),
    [
        ("REFUSED", "TIME_EXCEEDED", True),
        ("SILENCE", "TIME_EXCEEDED", True),
        ("REFUSED", "ACCEPTED", True),
        ("ACCEPTED", "ACCEPTED", False),
        ("TIME_EXCEEDED", "TIME_EXCEEDED", False),
        ("REFUSED", "REFUSED", False),
        ("REFUSED", "SILENCE", False),
        ("REFUSED", "UNREACHABLE", False),
    ],
)
async def test_an_address_that_the_first_hop_answers_for(lab, target, control, refused):
    def first_hop(address, port, ttl):
        return Reply["ACCEPTED" if port == 80 else target if address == ORIGIN else control]

    lab.first_hop = first_hop
    await (lab.failure("http://example.com", "WEB_BLOCKED_URL") if refused else lab.fetch("http://example.com"))
    assert len(lab.origin.requests) == (0 if refused else 1)
