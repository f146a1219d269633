"""The guard's pure functions, by the tables of docs/security.md. Each case names its row."""

import random
import re
from ipaddress import ip_address, ip_network

import pytest

from outfetch import FetchError
from outfetch.guard import doh_rules, forwarder_rules
from outfetch.guard import rules as judge
from outfetch.guard.addresses import Kind
from outfetch.guard.decisions import Assurance, Clearance, ConnectionReport, DnsAnswer, ForwardedName, Refusal, Route
from outfetch.guard.local_network import LocalNetwork
from outfetch.settings.schema import Settings
from outfetch.urls.url import parse_url
from testnet import ROOT, WAN

HTTP, HTTPS = "http://example.com/", "https://example.com/"
PUBLIC, OTHER, FAKE, LAN, LOOPBACK = "93.184.216.34", "151.101.0.34", "198.18.3.9", "192.168.1.1", "127.0.0.1"
FORGED_AAAA = "2001::1f0d:4a01"
AROUND = LocalNetwork(own=frozenset({ip_address("198.18.0.1")}), on_link=frozenset({ip_network("2a02:1::/64")}))
AROUND = AROUND._replace(routers=frozenset({ip_address(WAN)}))
DOUBT = ForwardedName(Route.FAKE_IP, "a forwarder answered", (ip_address(FAKE),), visible=True)


def addresses(text):
    return tuple(map(ip_address, text.split()))


def view(records="", **fields):
    return DnsAnswer(addresses(records), "a resolver", **fields)


DOWN = view(failure="DoH failed")


def outcome(decide):
    """A decision in a line: "refuse RULE", "doubt", or the assurance, the scheme and what is dialled."""
    try:
        verdict = decide()
    except Refusal as refusal:
        return f"refuse {refusal.rule}"
    except FetchError as error:
        return error.code
    if not isinstance(verdict, Clearance):
        return verdict and "doubt"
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
    ("5", "http://例子.中国/", PROXIED, {}, "doubt"),
    ("6", f"http://{WAN}/", WAN, {}, "refuse literal"),
    ("6", HTTP, f"{PUBLIC} {WAN}", {}, "refuse answer"),
    ("4", "http://router/", PUBLIC, {}, "refuse local-name"),
    ("4", "http://nas.lan./", PROXIED, {}, "refuse local-name"),
    ("5", HTTP, PROXIED, {}, "doubt"),
    ("5", HTTP, f"{PUBLIC} {LAN}", {}, "refuse answer"),
    ("5", HTTP, f"{FAKE} fd27::1", {}, "refuse answer"),
    ("5", HTTP, "198.18.0.1", {}, "refuse answer"),
    ("5", HTTP, "2a02:1::9", {}, "refuse answer"),
    ("5", HTTP, FORGED_AAAA, {}, "refuse never-allowed"),
    ("5", HTTP, f"{LAN} {FORGED_AAAA}", {}, "refuse answer"),
    ("7", HTTP, f"{PUBLIC} {OTHER}", {}, f"pinned http {PUBLIC} {OTHER}"),
    ("7", HTTP, f"fe80::1 {PUBLIC}", {}, f"pinned http {PUBLIC}"),
    ("7", HTTP, f"{FORGED_AAAA} {PUBLIC}", {}, f"pinned http {PUBLIC}"),
    ("5", HTTP, FAKE, {}, "doubt"),
    ("5", HTTP, f"fd27::c612:309 {FAKE}", {}, "doubt"),
    ("5", HTTP, f"{FAKE} {PUBLIC}", {}, "doubt"),
]


@pytest.mark.parametrize(("row", "url", "answers", "settings", "expected"), HOPS, ids=lambda value: str(value)[:30])
def test_the_rules(row, url, answers, settings, expected):
    def decide():
        if answers is PROXIED:
            return judge.judge_proxied(parse_url(url), Settings.load(settings), AROUND)
        return judge.judge_answers(parse_url(url), addresses(answers), Settings.load(settings), AROUND)

    assert outcome(decide) == expected


def settle(url, far, near=(), doubt=DOUBT, **settings):
    return doh_rules.judge_records(parse_url(url), doubt, far, near, Settings.load(settings), AROUND)


def by_name(assurance):
    return f"{assurance} https {FAKE}"


def to(address, assurance="pinned"):
    return f"{assurance} https {address}", f"{assurance} http {address}"


def refused(rule):
    return f"refuse {rule}", f"refuse {rule}"


OPINIONS = [
    # Row, the far view, the near views, settings, the outcomes for https and http
    ("8", view(PUBLIC), [], {}, (by_name("verified"), f"pinned http {PUBLIC}")),
    ("8", view(f"{FORGED_AAAA} {PUBLIC}"), [], {}, (by_name("verified"), f"pinned http {PUBLIC}")),
    ("8", DOWN, [view(OTHER)], {"verify": "strict"}, (by_name("verified"), f"pinned http {OTHER}")),
    ("8", DOWN, [DOWN, view(OTHER)], {}, (by_name("verified"), f"pinned http {OTHER}")),
    ("7", view(LOOPBACK), [view(PUBLIC)], {}, to(PUBLIC)),
    ("7", view("0.0.0.0 ::"), [view(PUBLIC)], {}, to(PUBLIC)),
    ("5", view(f"{PUBLIC} {LAN}"), [], {}, refused("real-record")),
    ("5", view(FAKE), [], {"allow_hosts": "198.18.0.0/15"}, refused("real-record")),
    ("5", view(), [], {}, refused("no-such-name")),
    ("5", DOWN, [view()], {}, refused("no-such-name")),
    ("5", DOWN, [view(LOOPBACK)], {}, refused("fallback-dns")),
    ("5", DOWN, [view(LAN, failure="partial"), view(PUBLIC)], {}, refused("fallback-dns")),
    ("5", view(LAN, failure="partial"), [view(PUBLIC)], {}, refused("real-record")),
    ("5", view(LAN), [view(PUBLIC)], {}, refused("real-record")),
    ("5", view(f"{LOOPBACK} {PUBLIC}"), [view(PUBLIC)], {}, refused("real-record")),
    ("5", view(LOOPBACK, chosen=True), [view(PUBLIC)], {}, refused("real-record")),
    ("5", view(LOOPBACK), [DOWN], {}, refused("real-record")),
    ("5", view(LOOPBACK), [view()], {}, refused("real-record")),
    ("5", view(LOOPBACK), [view(f"{PUBLIC} {LAN}")], {}, refused("fallback-dns")),
    ("3", view(LAN), [], {"allow_hosts": LAN}, to(LAN, "allowed")),
    ("3", view(LOOPBACK), [], {"allow_hosts": LOOPBACK}, to(LOOPBACK, "allowed")),
    ("10", DOWN, [DOWN], {}, (by_name("certificate"), by_name("certificate"))),
    ("10", view(PUBLIC, failure="partial"), [], {}, (by_name("certificate"), by_name("certificate"))),
    ("10", DOWN, [], {"block_hosts": "example.com:443"}, (by_name("certificate"), "refuse block-list")),
    ("10", DOWN, [DOWN], {"verify": "strict"}, refused("no-records")),
    ("10", DOWN, [], {"verify": "off"}, to(FAKE, "unverified")),
]


@pytest.mark.parametrize(("row", "far", "near", "settings", "expected"), OPINIONS)
def test_the_second_opinion(row, far, near, settings, expected):
    assert tuple(outcome(lambda url=url: settle(url, far, near, **settings)) for url in (HTTPS, HTTP)) == expected


def test_with_no_opinion_other_ports_and_ambiguous_answers_are_refused():
    assert outcome(lambda: settle("https://example.com:8443/", DOWN)) == "refuse no-records"
    assert outcome(lambda: settle(HTTPS, DOWN, doubt=DOUBT._replace(ambiguous=True))) == "refuse ambiguous"


def test_an_allowed_loopback_record_skips_the_proxy():
    proxied = ForwardedName(Route.PROXY, "a proxy resolves the name")
    assert settle(HTTPS, view(LOOPBACK), doubt=proxied, allow_hosts=LOOPBACK).route is Route.DIRECT


@pytest.mark.parametrize(
    ("far", "settings", "needed"),
    [
        (view(PUBLIC), {}, False),
        (view(), {}, False),
        (view(LAN), {}, False),
        (view(LAN, failure="partial"), {}, False),
        (view(LOOPBACK, chosen=True), {}, False),
        (view(LOOPBACK), {"allow_hosts": LOOPBACK}, False),
        (view(LOOPBACK), {}, True),
        (view("0.0.0.0"), {"allow_hosts": "0.0.0.0/0"}, True),
        (view(PUBLIC, failure="partial"), {}, True),
        (DOWN._replace(chosen=True), {}, True),
    ],
)
def test_when_a_near_view_is_needed(far, settings, needed):
    assert doh_rules.needs_fallback(parse_url(HTTPS), far, Settings.load(settings), AROUND) is needed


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
    assert outcome(lambda: settle(HTTPS, DOWN, [doh_rules.system_answer(addresses(answers), AROUND)])) == expected


def test_a_refusal_names_who_gave_the_record_and_why_it_was_asked():
    with pytest.raises(Refusal, match=r"the system's DNS says that it is 127\.0\.0\.1.*because DoH failed") as caught:
        settle(HTTPS, DOWN, [doh_rules.system_answer(addresses(LOOPBACK), AROUND)])
    assert "real DNS record" not in caught.value.message


@pytest.mark.parametrize(
    ("near", "expected"),
    [
        (view(f"{PUBLIC} {OTHER}"), f"pinned http {OTHER}"),
        (view(PUBLIC), None),
        (view(), None),
        (view(OTHER, failure="partial"), None),
        (view(f"{OTHER} {LAN}"), "refuse fallback-dns"),
    ],
)
def test_the_detour_around_dead_addresses(near, expected):
    assert outcome(lambda: doh_rules.judge_detour(settle(HTTP, view(PUBLIC)), [near], Settings(), AROUND)) == expected


def test_a_forwarder_elsewhere_is_given_addresses_or_nothing():
    elsewhere = DOUBT._replace(visible=False)
    assert outcome(lambda: settle(HTTPS, view(PUBLIC), doubt=elsewhere)) == f"pinned https {PUBLIC}"
    assert outcome(lambda: settle(HTTPS, DOWN, [DOWN], doubt=elsewhere)) == "refuse no-records"


UNPINNED = [
    # Row, the far view, the system's answer, verify, outcome
    ("11", PUBLIC, OTHER, "auto", "verified https"),
    ("11", PUBLIC, "", "auto", "verified https"),
    ("11", PUBLIC, LAN, "auto", "refuse fallback-dns"),
    ("11", PUBLIC, OTHER, "strict", "refuse unpinned"),
    ("11", LOOPBACK, OTHER, "auto", "refuse unpinned"),
]


@pytest.mark.parametrize(("row", "far", "system", "verify", "expected"), UNPINNED)
def test_a_proxy_that_takes_no_address(row, far, system, verify, expected):
    pinned = settle(HTTPS, view(far), [view(PUBLIC)], doubt=DOUBT._replace(visible=False))
    assert outcome(lambda: doh_rules.judge_unpinned(pinned, view(system), Settings(verify=verify), AROUND)) == expected


def direct(address=None):
    return ConnectionReport(True, address and ip_address(address))


def relay(address=None):
    return ConnectionReport(False, address and ip_address(address))


def witness(url, far, near, sighting, **settings):
    try:
        usual = settle(url, far, near, **settings)
    except Refusal as refusal:
        if refusal.rule not in forwarder_rules.FOR_WANT_OF_RECORDS:
            raise
        usual = refusal
    opened = forwarder_rules.connection_to_open(parse_url(url), DOUBT, usual)
    reported = (
        opened and sighting and forwarder_rules.judge_report(opened, DOUBT, sighting, Settings.load(settings), AROUND)
    )
    if not reported and isinstance(usual, Refusal):
        raise usual
    return reported or usual


AS_USUAL = (by_name("verified"), f"pinned http {PUBLIC}")
SIGHTINGS = [
    # Row, the far view, what the controller says, settings, the outcomes for https and http
    ("9", view(PUBLIC), direct(OTHER), {}, to(FAKE, "witnessed")),
    ("9", DOWN, direct(OTHER), {"verify": "strict"}, to(FAKE, "witnessed")),
    ("9", view(LOOPBACK), direct(OTHER), {}, to(PUBLIC)),
    ("9", view(LAN), direct(PUBLIC), {}, refused("real-record")),
    ("9", view(PUBLIC), direct(LAN), {}, refused("controller")),
    ("9", view(PUBLIC), direct(WAN), {}, refused("controller")),
    ("9", view(PUBLIC), direct("198.18.0.1"), {}, refused("controller")),
    ("9", DOWN, direct("::ffff:127.0.0.1"), {"verify": "off"}, refused("controller")),
    ("9", view(PUBLIC), direct(OTHER), {"block_hosts": OTHER}, refused("block-list")),
    ("9", view(PUBLIC), direct(LAN), {"allow_hosts": LAN}, to(FAKE, "allowed")),
    ("9", view(PUBLIC), direct(), {}, AS_USUAL),
    ("9", view(PUBLIC), relay(OTHER), {}, AS_USUAL),
    ("9", view(PUBLIC), relay(LOOPBACK), {}, AS_USUAL),
    ("10", DOWN, relay(OTHER), {}, (by_name("certificate"), by_name("certificate"))),
    ("10", DOWN, relay(OTHER), {"verify": "strict"}, refused("no-records")),
]


@pytest.mark.parametrize(
    ("url", "sighting", "expected"),
    [(HTTPS, relay(OTHER), "verified"), (HTTP, relay(OTHER), None), (HTTPS, relay(LAN), None), (HTTPS, relay(), None)],
)
def test_only_https_goes_past_a_relay_by_name_and_only_past_a_public_one(url, sighting, expected):
    opened = forwarder_rules.connection_to_open(parse_url(url), DOUBT, settle(url, view(PUBLIC)))
    cleared = forwarder_rules.judge_report(opened, DOUBT._replace(visible=False), sighting, Settings(), AROUND)
    assert (cleared and cleared.assurance) == expected


@pytest.mark.parametrize(("row", "far", "sighting", "settings", "expected"), SIGHTINGS)
def test_the_witness(row, far, sighting, settings, expected):
    near = [] if far.failure else [view(PUBLIC)]
    outcomes = (outcome(lambda url=url: witness(url, far, near, sighting, **settings)) for url in (HTTPS, HTTP))
    assert tuple(outcomes) == expected


def test_every_documented_row_and_assurance_is_here():
    text = (ROOT / "docs/security.md").read_text(encoding="utf-8")
    assert set(re.findall(r"(?m)^\| (\d+) \|", text)) == {case[0] for case in HOPS + OPINIONS + UNPINNED + SIGHTINGS}
    assert re.findall(r"(?m)^\| `(\w+)` \|", text.partition("### Assurance")[2].partition("\n#")[0]) == list(Assurance)


def test_whatever_the_views_and_the_witness_say_nothing_private_is_cleared():
    generator = random.Random(13)
    pool = [PUBLIC, OTHER] * 3 + [LOOPBACK, LOOPBACK, "0.0.0.0", LAN, FAKE, "fd00::1", "169.254.169.254"]

    def some_view():
        records = " ".join(generator.sample(pool, generator.choice([0, 1, 1, 1, 2])))
        return view(records, failure=generator.choice(["", "", "partial"]), chosen=generator.random() < 0.2)

    def public(some):
        return all(AROUND.kind(address) is Kind.PUBLIC for address in some)

    rules = set()
    for _ in range(1500):
        url, far, near = generator.choice([HTTP, HTTPS]), some_view(), some_view()
        sighting = generator.choice([None, generator.choice([direct, relay])(generator.choice([*pool, None]))])
        try:
            cleared = witness(url, far, [near], sighting, verify="strict")
        except Refusal:
            continue
        rules.add(cleared.rule)
        assert public(near.records)
        assert cleared.assurance in ("pinned", "witnessed", "verified")
        if cleared.assurance == "witnessed":
            assert public([sighting.address])
        if not public(far.records):
            assert not far.chosen and {str(each) for each in far.records} <= {LOOPBACK, "0.0.0.0"}
            assert set(cleared.addresses) == set(near.records)
        if cleared.assurance == "pinned":
            assert cleared.addresses and public(cleared.addresses)
    assert rules == {"real-record", "fallback-dns", "sinkhole", "controller", "relay"}
