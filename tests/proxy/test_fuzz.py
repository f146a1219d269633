"""Seeded mutations of real inputs: a parser gives a sound result or its own error, and nothing else."""

import random
from ipaddress import IPv4Address, IPv6Address, ip_network
from urllib.parse import quote

import pytest

from outfetch.proxy.bypass import Bypass
from outfetch.proxy.pac.results import parse_result
from outfetch.proxy.sources import environment, gnome, kde, macos, windows
from outfetch.urls.proxy import Proxy, masked, parse_proxy
from outfetch.urls.url import bracketed, parse_url

ROUNDS = 1500
PIECES = [
    *"{}[]<>*?.,;:/\\@=%#'\" \t\r\n\0-0919aZ：，。例ß²٣\u202e\udc80",
    *["://", "::", " : ", "<local>", "<array> {", "\\u", "\\ud800", "\\U00ffffff", "xn--", "9" * 5000, "a" * 300],
]
URLS = [parse_url(url) for url in ("http://wiki", "a.example.com:81", "10.0.0.1", "[fd00::1]", "例子.中国")]
SCUTIL = """<dictionary> {\n  ExceptionsList : <array> {\n    0 : *.local\n    1 : 169.254/16\n  }\n  HTTPEnable : 1
  HTTPPort : 81\n  HTTPProxy : a.example.com\n  SOCKSEnable : 1\n  SOCKSPort : 82\n  SOCKSProxy : ::1\n}"""
GSETTINGS = "\n".join(
    f"org.gnome.system.proxy{line}"
    for line in (
        " mode 'manual'",
        " ignore-hosts ['localhost', '::1']",
        ".http host 'a.example.com'",
        ".http port 81",
        ".http use-authentication true",
        ".http authentication-password 'a\\u200b\\'b'",
    )
)
KIOSLAVERC = "[Proxy Settings]\nProxyType=1\nhttpProxy[$e]=http://a.example.com 81\nNoProxyFor=.example.org, ::1"


def mutations(sample):
    rng = random.Random(sample)
    for _ in range(ROUNDS):
        text = sample
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(PIECES) * rng.randrange(3) + text[at + rng.randrange(3) :]
        yield text


def assert_sound(proxy):
    """Fit to put in a request line, and read back the same from what export prints."""
    assert 0 < proxy.port < 65536
    assert parse_url(bracketed(proxy.host)).host == proxy.host
    assert proxy.secret_url.isascii() and proxy.secret_url.isprintable() and " " not in proxy.secret_url
    assert len(proxy.secret_url) > 4096 or parse_proxy(proxy.secret_url) == proxy


@pytest.mark.parametrize("sample", ["http://ann:pw@proxy.example.com:3128/", "socks5://[::1]:1080"])
def test_addresses(sample):
    for text in mutations(sample):
        try:
            proxy = parse_proxy(text)
        except ValueError as error:
            assert str(error).startswith(("the proxy", "this is a PAC")), text
        else:
            assert_sound(proxy)


def test_any_password_survives_and_is_masked():
    rng = random.Random(4)
    for _ in range(ROUNDS):
        password = "".join(rng.choices([*"@:/?#[]\\'\" $&=+例", "hunter2"], k=rng.randint(1, 8)))
        for written in (password, quote(password, safe="")):
            proxy = parse_proxy(f"http://ann:{written}@proxy:81")
            assert proxy == Proxy("http", "proxy", 81, "ann", password)
            assert masked(proxy.secret_url) == "http://ann:***@proxy:81"


def test_junk_in_a_bypass_list_leaves_its_neighbours_working():
    for junk in mutations("10.4/16,[::1]:81;*.example.com <local>,http://例子.中国,192.168.*"):
        bypass = Bypass(f"first.org,{junk},last.org")
        assert bypass.covers(parse_url("first.org")) and bypass.covers(parse_url("last.org")), junk
        assert all(isinstance(bypass.covers(url), bool) for url in URLS)
        assert all(entry.isascii() and entry.isprintable() for entry in bypass.portable_entries()), junk


@pytest.mark.parametrize(("family", "width"), [(IPv4Address, 32), (IPv6Address, 128)])
def test_bypass_ranges_end_where_they_should(family, width):
    rng = random.Random(width)
    for _ in range(300):
        network = ip_network((family(rng.getrandbits(width)), rng.randint(1, width)), strict=False)
        first, last = int(network[0]), int(network[-1])
        for number in (first - 1, first, last, last + 1):
            url = parse_url(bracketed(str(family(number % 2**width))))
            assert Bypass(str(network)).covers(url) == (first <= number <= last)


@pytest.mark.parametrize(
    ("parse", "sample"),
    [
        (macos.parse, SCUTIL),
        (gnome.parse, GSETTINGS),
        (lambda text: kde.parse(text, {}), KIOSLAVERC),
        (lambda text: environment.read({"all_proxy": text, "no_proxy": text}), "http://a.example.com:81"),
        (
            lambda text: windows.parse({"ProxyEnable": 1, "ProxyServer": text, "ProxyOverride": text}),
            "http=a.example.com:81;https=[::1]:82;socks=10.0.0.1:83",
        ),
    ],
    ids=["scutil", "gsettings", "kioslaverc", "environment", "registry"],
)
def test_system_settings(parse, sample):
    proxies = 0
    for text in mutations(sample):
        detected = parse(text)
        assert all(isinstance(detected.bypass.covers(url), bool) for url in URLS)
        for entry in (detected.http, detected.https):
            if isinstance(entry, Proxy):
                proxies += 1
                assert_sound(entry)
    assert proxies > ROUNDS / 10


def test_registry_values_of_any_type():
    rng = random.Random(4)
    names = ["ProxyEnable", "ProxyServer", "ProxyOverride", "AutoConfigURL", "DefaultConnectionSettings"]
    for _ in range(300):
        values = {name: rng.choice([None, 0, 1, "", ["a"], rng.randbytes(rng.randrange(12))]) for name in names}
        assert not windows.parse(values).is_set


def test_pac_results_go_direct_only_when_they_say_so():
    for text in mutations("PROXY a.example.com:81; SOCKS [::1]:1080; DIRECT"):
        routes = parse_result(text)
        assert None not in routes or "DIRECT" in text
        for route in filter(None, routes):
            assert_sound(route)
