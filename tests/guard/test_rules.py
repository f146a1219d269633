"""The guard's pure functions, by the tables of docs/security.md. Each case names its row."""

import random
import re
from ipaddress import ip_address, ip_network

import pytest

from outfetch import FetchError
from outfetch.guard import doh_rules, forwarder_rules, rules
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Assurance, Clearance, ConnectionReport, DnsAnswer, ForwardedName, Refusal, Route
from outfetch.guard.local_network import LocalNetwork
from outfetch.settings.schema import Settings
from outfetch.urls.url import parse_url
from testnet import ROOT, WAN

HTTP, HTTPS = "http://example.com/", "https://example.com/"
PUBLIC, OTHER, FAKE, LAN, LOOPBACK = "93.184.216.34", "151.101.0.34", "198.18.3.9", "192.168.1.1", "127.0.0.1"
FORGED_AAAA = "2001::1f0d:4a01"
NETWORK = LocalNetwork(own=frozenset({ip_address("198.18.0.1")}), on_link=frozenset({ip_network("2a02:1::/64")}))
NETWORK = NETWORK._replace(routers=frozenset({ip_address(WAN)}))
FORWARDED = ForwardedName(Route.FAKE_IP, "a forwarder answered", (ip_address(FAKE),), visible=True)


def addresses(text):
    return tuple(map(ip_address, text.split()))


def answer(records="", **fields):
    return DnsAnswer(addresses(records), "a resolver", **fields)


DOWN = answer(failure="DoH failed")


def outcome(decide):
    """A decision in a line: "refuse RULE", "forwarded", or the assurance, the scheme and what is dialled."""
    try:
        verdict = decide()
    except Refusal as refusal:
        return f"refuse {refusal.rule}"
    except FetchError as error:
        return error.code
    if not isinstance(verdict, Clearance):
        return verdict and "forwarded"
    return " ".join([verdict.assurance, verdict.url.scheme, *map(str, verdict.addresses)])


PROXIED = None
HOPS = [
    # Row, URL, the system's answers, settings, outcome
    ("1", "ftp://example.com/", PUBLIC, {}, "WEB_INVALID_URL"),
    ("1", "http://a..b/", PUBLIC, {}, "WEB_INVALID_URL"),
    ("1", HTTP + "a" * 2048, PUBLIC, {}, "WEB_INVALID_URL"),
    ("2", "http://me@example.com/", PUBLIC, {"allow_hosts": "example.com"}, "refuse credentials"),
    ("2", HTTP, PUBLIC, {"block_hosts": "example.com", "allow_hosts": "example.com"}, "refuse block-list"),
    ("2", HTTP, PUBLIC, {"block_hosts": PUBLIC, "allow_hosts": "example.com"}, "refuse block-list"),
    ("2", HTTP, PROXIED, {"only_hosts": "example.org", "allow_hosts": "example.com"}, "refuse only-list"),
    ("3", HTTP, LAN, {"allow_hosts": "example.com"}, f"allowed http {LAN}"),
    ("3", HTTP, LAN, {"allow_hosts": "192.168.0.0/16"}, f"allowed http {LAN}"),
    ("3", "http://wiki.corp/", FAKE, {"allow_hosts": "*.corp"}, f"allowed http {FAKE}"),
    ("3", HTTP, PROXIED, {"allow_hosts": "example.com"}, "allowed http"),
    ("3", HTTP, "169.254.169.254", {"allow_hosts": "example.com"}, "refuse never-allowed"),
    ("3", "http://0.0.0.0/", "0.0.0.0", {"allow_hosts": "0.0.0.0/0"}, "refuse never-allowed"),
    ("5", f"http://{PUBLIC}/", PUBLIC, {}, f"pinned http {PUBLIC}"),
    ("5", f"http://{PUBLIC}/", PROXIED, {}, "pinned http"),
    ("5", "http://0x7f.1/", PROXIED, {}, "refuse literal"),
    ("5", f"http://{FAKE}/", PROXIED, {}, "refuse literal"),
    # Teredo: a public client behind the server 10.0.0.1, and the client 10.0.0.1 behind a public server.
    ("5", "http://[2001:0:a00:1::a247:27dd]/", PROXIED, {}, "refuse literal"),
    ("5", "http://[2001:0:5db8:d822::f5ff:fffe]/", PROXIED, {}, "refuse literal"),
    ("5", "http://[2001:0:5db8:d822::a247:27dd]/", PROXIED, {}, "pinned http"),
    ("4", "http://db.prod.svc/", PUBLIC, {}, "refuse local-name"),
    ("5", "http://例子.中国/", PROXIED, {}, "forwarded"),
    ("6", f"http://{WAN}/", WAN, {}, "refuse literal"),
    ("6", HTTP, f"{PUBLIC} {WAN}", {}, "refuse answer"),
    ("4", "http://router/", PUBLIC, {}, "refuse local-name"),
    ("4", "http://nas.lan./", PROXIED, {}, "refuse local-name"),
    ("5", HTTP, PROXIED, {}, "forwarded"),
    ("5", HTTP, f"{PUBLIC} {LAN}", {}, "refuse answer"),
    ("5", HTTP, f"{FAKE} fd27::1", {}, "refuse answer"),
    ("5", HTTP, "198.18.0.1", {}, "refuse answer"),
    ("5", HTTP, "2a02:1::9", {}, "refuse answer"),
    ("5", HTTP, FORGED_AAAA, {}, "refuse never-allowed"),
    ("5", HTTP, f"{LAN} {FORGED_AAAA}", {}, "refuse answer"),
    ("7", HTTP, f"{PUBLIC} {OTHER}", {}, f"pinned http {PUBLIC} {OTHER}"),
    ("7", HTTP, f"fe80::1 {PUBLIC}", {}, f"pinned http {PUBLIC}"),
    ("7", HTTP, f"{FORGED_AAAA} {PUBLIC}", {}, f"pinned http {PUBLIC}"),
    ("5", HTTP, FAKE, {}, "forwarded"),
    ("5", HTTP, f"fd27::c612:309 {FAKE}", {}, "forwarded"),
    ("5", HTTP, f"{FAKE} {PUBLIC}", {}, "forwarded"),
]


@pytest.mark.parametrize(("row", "url", "answers", "settings", "expected"), HOPS, ids=lambda value: str(value)[:30])
def test_the_rules(row, url, answers, settings, expected):
    def decide():
        if answers is PROXIED:
            return rules.judge_proxied(parse_url(url), Settings.load(settings), NETWORK)
        return rules.judge_answers(parse_url(url), addresses(answers), Settings.load(settings), NETWORK)

    assert outcome(decide) == expected


def settle(url, primary, fallback=(), forwarded=FORWARDED, **settings):
    return doh_rules.judge_records(parse_url(url), forwarded, primary, fallback, Settings.load(settings), NETWORK)


def by_name(assurance):
    return f"{assurance} https {FAKE}"


def to(address, assurance="pinned"):
    return f"{assurance} https {address}", f"{assurance} http {address}"


def refused(rule):
    return f"refuse {rule}", f"refuse {rule}"


RECORDS = [
    # Row, the primary's answer, the fallbacks', settings, the outcomes for https and http
    ("8", answer(PUBLIC), [], {}, (by_name("verified"), f"pinned http {PUBLIC}")),
    ("8", answer(f"{FORGED_AAAA} {PUBLIC}"), [], {}, (by_name("verified"), f"pinned http {PUBLIC}")),
    ("8", DOWN, [answer(OTHER)], {"verify": "strict"}, (by_name("verified"), f"pinned http {OTHER}")),
    ("8", DOWN, [DOWN, answer(OTHER)], {}, (by_name("verified"), f"pinned http {OTHER}")),
    ("7", answer(LOOPBACK), [answer(PUBLIC)], {}, to(PUBLIC)),
    ("7", answer("0.0.0.0 ::"), [answer(PUBLIC)], {}, to(PUBLIC)),
    ("5", answer(f"{PUBLIC} {LAN}"), [], {}, refused("real-record")),
    ("5", answer(FAKE), [], {"allow_hosts": "198.18.0.0/15"}, refused("real-record")),
    ("5", answer(), [], {}, refused("no-such-name")),
    ("5", DOWN, [answer()], {}, refused("no-such-name")),
    ("5", DOWN, [answer(LOOPBACK)], {}, refused("fallback-dns")),
    ("5", DOWN, [answer(LAN, failure="partial"), answer(PUBLIC)], {}, refused("fallback-dns")),
    ("5", answer(LAN, failure="partial"), [answer(PUBLIC)], {}, refused("real-record")),
    ("5", answer(LAN), [answer(PUBLIC)], {}, refused("real-record")),
    ("5", answer(f"{LOOPBACK} {PUBLIC}"), [answer(PUBLIC)], {}, refused("real-record")),
    ("5", answer(LOOPBACK, chosen=True), [answer(PUBLIC)], {}, refused("real-record")),
    ("5", answer(LOOPBACK), [DOWN], {}, refused("real-record")),
    ("5", answer(LOOPBACK), [answer()], {}, refused("real-record")),
    ("5", answer(LOOPBACK), [answer(f"{PUBLIC} {LAN}")], {}, refused("fallback-dns")),
    ("3", answer(LAN), [], {"allow_hosts": LAN}, to(LAN, "allowed")),
    ("3", answer(LOOPBACK), [], {"allow_hosts": LOOPBACK}, to(LOOPBACK, "allowed")),
    ("10", DOWN, [DOWN], {}, (by_name("certificate"), by_name("certificate"))),
    ("10", answer(PUBLIC, failure="partial"), [], {}, (by_name("certificate"), by_name("certificate"))),
    ("10", DOWN, [], {"block_hosts": "example.com:443"}, (by_name("certificate"), "refuse block-list")),
    ("10", DOWN, [DOWN], {"verify": "strict"}, refused("no-records")),
    ("10", DOWN, [], {"verify": "off"}, to(FAKE, "unverified")),
]


@pytest.mark.parametrize(("row", "primary", "fallback", "settings", "expected"), RECORDS)
def test_the_real_records(row, primary, fallback, settings, expected):
    assert (
        tuple(outcome(lambda url=url: settle(url, primary, fallback, **settings)) for url in (HTTPS, HTTP)) == expected
    )


def test_with_no_records_other_ports_and_ambiguous_answers_are_refused():
    assert outcome(lambda: settle("https://example.com:8443/", DOWN)) == "refuse no-records"
    assert outcome(lambda: settle(HTTPS, DOWN, forwarded=FORWARDED._replace(ambiguous=True))) == "refuse ambiguous"


def test_an_allowed_loopback_record_skips_the_proxy():
    proxied = ForwardedName(Route.PROXY, "a proxy resolves the name")
    assert settle(HTTPS, answer(LOOPBACK), forwarded=proxied, allow_hosts=LOOPBACK).route is Route.DIRECT


@pytest.mark.parametrize(
    ("primary", "settings", "needed"),
    [
        (answer(PUBLIC), {}, False),
        (answer(), {}, False),
        (answer(LAN), {}, False),
        (answer(LAN, failure="partial"), {}, False),
        (answer(LOOPBACK, chosen=True), {}, False),
        (answer(LOOPBACK), {"allow_hosts": LOOPBACK}, False),
        (answer(LOOPBACK), {}, True),
        (answer("0.0.0.0"), {"allow_hosts": "0.0.0.0/0"}, True),
        (answer(PUBLIC, failure="partial"), {}, True),
        (DOWN._replace(chosen=True), {}, True),
    ],
)
def test_when_a_fallback_is_needed(primary, settings, needed):
    assert doh_rules.needs_fallback(parse_url(HTTPS), primary, Settings.load(settings), NETWORK) is needed


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (PUBLIC, by_name("verified")),
        (f"{PUBLIC} {FAKE}", by_name("certificate")),
        (f"{LAN} {FAKE}", "refuse fallback-dns"),
        (FAKE, by_name("certificate")),
        ("", by_name("certificate")),
    ],
)
def test_the_systems_answers_vouch_only_without_placeholders(answers, expected):
    assert outcome(lambda: settle(HTTPS, DOWN, [doh_rules.system_answer(addresses(answers), NETWORK)])) == expected


def test_a_refusal_names_who_gave_the_record_and_why_it_was_asked():
    with pytest.raises(Refusal, match=r"the system's DNS says that it is 127\.0\.0\.1.*because DoH failed") as caught:
        settle(HTTPS, DOWN, [doh_rules.system_answer(addresses(LOOPBACK), NETWORK)])
    assert "real DNS record" not in caught.value.message


@pytest.mark.parametrize(
    ("fallback", "expected"),
    [
        (answer(f"{PUBLIC} {OTHER}"), f"pinned http {OTHER}"),
        (answer(PUBLIC), None),
        (answer(), None),
        (answer(OTHER, failure="partial"), None),
        (answer(f"{OTHER} {LAN}"), "refuse fallback-dns"),
    ],
)
def test_the_detour_around_dead_addresses(fallback, expected):
    assert (
        outcome(lambda: doh_rules.judge_detour(settle(HTTP, answer(PUBLIC)), [fallback], Settings(), NETWORK))
        == expected
    )


def test_a_forwarder_elsewhere_is_given_addresses_or_nothing():
    elsewhere = FORWARDED._replace(visible=False)
    assert outcome(lambda: settle(HTTPS, answer(PUBLIC), forwarded=elsewhere)) == f"pinned https {PUBLIC}"
    assert outcome(lambda: settle(HTTPS, DOWN, [DOWN], forwarded=elsewhere)) == "refuse no-records"


UNPINNED = [
    # Row, the primary's answer, the system's answer, verify, outcome
    ("11", PUBLIC, OTHER, "auto", "verified https"),
    ("11", PUBLIC, "", "auto", "verified https"),
    ("11", PUBLIC, LAN, "auto", "refuse fallback-dns"),
    ("11", PUBLIC, OTHER, "strict", "refuse unpinned"),
    ("11", LOOPBACK, OTHER, "auto", "refuse unpinned"),
]


@pytest.mark.parametrize(("row", "primary", "system", "verify", "expected"), UNPINNED)
def test_a_proxy_that_takes_no_address(row, primary, system, verify, expected):
    pinned = settle(HTTPS, answer(primary), [answer(PUBLIC)], forwarded=FORWARDED._replace(visible=False))
    assert (
        outcome(lambda: doh_rules.judge_unpinned(pinned, answer(system), Settings(verify=verify), NETWORK)) == expected
    )


def direct(address=None):
    return ConnectionReport(True, address and ip_address(address))


def relay(address=None):
    return ConnectionReport(False, address and ip_address(address))


def with_report(url, primary, fallback, report, **settings):
    try:
        dns_decision = settle(url, primary, fallback, **settings)
    except Refusal as refusal:
        if refusal.rule not in forwarder_rules.FOR_WANT_OF_RECORDS:
            raise
        dns_decision = refusal
    opened = forwarder_rules.connection_to_open(parse_url(url), FORWARDED, dns_decision)
    reported = (
        opened and report and forwarder_rules.judge_report(opened, FORWARDED, report, Settings.load(settings), NETWORK)
    )
    if not reported and isinstance(dns_decision, Refusal):
        raise dns_decision
    return reported or dns_decision


AS_USUAL = (by_name("verified"), f"pinned http {PUBLIC}")
REPORTS = [
    # Row, the primary's answer, what the controller says, settings, the outcomes for https and http
    ("9", answer(PUBLIC), direct(OTHER), {}, to(FAKE, "witnessed")),
    ("9", DOWN, direct(OTHER), {"verify": "strict"}, to(FAKE, "witnessed")),
    ("9", answer(LOOPBACK), direct(OTHER), {}, to(PUBLIC)),
    ("9", answer(LAN), direct(PUBLIC), {}, refused("real-record")),
    ("9", answer(PUBLIC), direct(LAN), {}, refused("controller")),
    ("9", answer(PUBLIC), direct(WAN), {}, refused("controller")),
    ("9", answer(PUBLIC), direct("198.18.0.1"), {}, refused("controller")),
    ("9", DOWN, direct("::ffff:127.0.0.1"), {"verify": "off"}, refused("controller")),
    ("9", answer(PUBLIC), direct(OTHER), {"block_hosts": OTHER}, refused("block-list")),
    ("9", answer(PUBLIC), direct(LAN), {"allow_hosts": LAN}, to(FAKE, "allowed")),
    ("9", answer(PUBLIC), direct(), {}, AS_USUAL),
    ("9", answer(PUBLIC), relay(OTHER), {}, AS_USUAL),
    ("9", answer(PUBLIC), relay(LOOPBACK), {}, AS_USUAL),
    ("10", DOWN, relay(OTHER), {}, (by_name("certificate"), by_name("certificate"))),
    ("10", DOWN, relay(OTHER), {"verify": "strict"}, refused("no-records")),
]


@pytest.mark.parametrize(
    ("url", "report", "expected"),
    [(HTTPS, relay(OTHER), "verified"), (HTTP, relay(OTHER), None), (HTTPS, relay(LAN), None), (HTTPS, relay(), None)],
)
def test_only_https_goes_past_a_relay_by_name_and_only_past_a_public_one(url, report, expected):
    opened = forwarder_rules.connection_to_open(parse_url(url), FORWARDED, settle(url, answer(PUBLIC)))
    cleared = forwarder_rules.judge_report(opened, FORWARDED._replace(visible=False), report, Settings(), NETWORK)
    assert (cleared and cleared.assurance) == expected


@pytest.mark.parametrize(("row", "primary", "report", "settings", "expected"), REPORTS)
def test_the_controllers_report(row, primary, report, settings, expected):
    fallback = [] if primary.failure else [answer(PUBLIC)]
    outcomes = (
        outcome(lambda url=url: with_report(url, primary, fallback, report, **settings)) for url in (HTTPS, HTTP)
    )
    assert tuple(outcomes) == expected


def test_every_documented_row_and_assurance_is_here():
    text = (ROOT / "docs/security.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| (\d+) \|", text)) == {case[0] for case in HOPS + RECORDS + UNPINNED + REPORTS}
    assert re.findall(r"(?m)^\| `(\w+)` \|", text.partition("### Assurance")[2].partition("\n#")[0]) == list(Assurance)


def test_whatever_the_resolvers_and_the_controller_say_nothing_private_is_cleared():
    generator = random.Random(13)
    pool = [PUBLIC, OTHER] * 3 + [LOOPBACK, LOOPBACK, "0.0.0.0", LAN, FAKE, "fd00::1", "169.254.169.254"]

    def some_answer():
        records = " ".join(generator.sample(pool, generator.choice([0, 1, 1, 1, 2])))
        return answer(records, failure=generator.choice(["", "", "partial"]), chosen=generator.random() < 0.2)

    def public(some):
        return all(NETWORK.kind(address) is Kind.PUBLIC for address in some)

    used = set()
    for _ in range(1500):
        url, primary, fallback = generator.choice([HTTP, HTTPS]), some_answer(), some_answer()
        report = generator.choice([None, generator.choice([direct, relay])(generator.choice([*pool, None]))])
        try:
            cleared = with_report(url, primary, [fallback], report, verify="strict")
        except Refusal:
            continue
        used.add(cleared.rule)
        assert public(fallback.records)
        assert cleared.assurance in ("pinned", "witnessed", "verified")
        if cleared.assurance == "witnessed":
            assert public([report.address])
        if not public(primary.records):
            assert not primary.chosen and {str(each) for each in primary.records} <= {LOOPBACK, "0.0.0.0"}
            assert set(cleared.addresses) == set(fallback.records)
        if cleared.assurance == "pinned":
            assert cleared.addresses and public(cleared.addresses)
    assert used == {"real-record", "fallback-dns", "sinkhole", "controller", "relay"}
