import pytest

from outfetch.proxy.bypass import Bypass
from outfetch.urls.url import parse_url


@pytest.mark.parametrize(
    ("text", "covered", "not_covered"),
    [
        (
            "10.4.0.0/16,fd12:34::/48,::1,[::1],???",
            "10.4.0.0 10.4.255.255 [fd12:34::9] [::1]",
            "10.5.0.0 [fd12:35::9] abc a.b 10.4.example.com",
        ),
        ("[::2]", "[::2]", "[::3]"),
        ("[fd12::]/16 [::2]:8080", "[fd12::1] [::2]:8080", "[::2]"),
        ("a.example.com;b.example.com c.example.com", "a.example.com b.example.com c.example.com", "d.example.com"),
        ("*.example.com", "docs.example.com a.b.example.com", "notexample.com example.com"),
        (".example.com", "docs.example.com example.com", "notexample.com"),
        ("Example.COM.", "example.com docs.example.com example.com.", "notexample.com example.com.evil.org"),
        ("*example.com", "example.com notexample.com", "example.org"),
        ("example.com:8080", "example.com:8080 a.example.com:8080", "example.com"),
        ("http://example.com/", "http://example.com", "https://example.com"),
        ("*", "example.com 8.8.8.8 [2606:4700::1]", ""),
        ("", "", "example.com"),
        ("169.254/16, 10/8", "169.254.9.9 10.200.0.1", "169.255.0.0"),
        ("192.168.*;172.2*", "192.168.1.1 172.20.0.1", "192.169.1.1 172.16.0.1"),
        ("<local>;<-loopback>", "wiki", "wiki.example.com 10.0.0.1 [fd00::1]"),
        ("0.1", "", "10.0.0.1"),
        ('"例子.中国，b.com；c.com"', "www.例子.中国 b.com c.com", "d.com"),
    ],
)
def test_entries(text, covered, not_covered):
    bypass = Bypass(text)
    hosts = f"{covered} {not_covered}".split()
    assert [host for host in hosts if bypass.covers(parse_url(host))] == covered.split()


def test_a_plain_name_is_exact_on_macos_and_windows():
    bypass = Bypass("example.com;.example.org", subdomains=False)
    hosts = ["example.com", "a.example.com", "a.example.org"]
    assert [bypass.covers(parse_url(host)) for host in hosts] == [True, False, True]


def test_many_wildcards_cannot_stall_a_match():
    assert not Bypass("*a" * 60 + "b").covers(parse_url(".".join(["a" * 60] * 4)))


def test_a_systems_list_is_respelled_for_no_proxy():
    bypass = Bypass("*.local;169.254/16;192.168.*;10.*.*.*;<local>;a*b.com;wiki.example.com:81;[::1];[::2]:81;$(x)")
    assert bypass.portable_entries() == [
        ".local",
        "169.254.0.0/16",
        "192.168.0.0/16",
        "10.0.0.0/8",
        "wiki.example.com:81",
        "::1",
        "[::2]:81",
    ]
