import pytest

from outfetch.urls.proxy import Proxy, masked, parse_proxy


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("proxy.example.com:3128", Proxy("http", "proxy.example.com", 3128)),
        ("socks://proxy.example.com:1080/", Proxy("socks5", "proxy.example.com", 1080)),
        ("SOCKS5H://Proxy.Example.com", Proxy("socks5", "proxy.example.com", 1080)),
        ("socks4a://10.0.0.1:9", Proxy("socks4", "10.0.0.1", 9)),
        ("https://proxy", Proxy("https", "proxy", 443)),
        ("https://proxy:80", Proxy("https", "proxy", 80)),
        ("http://proxy:", Proxy("http", "proxy", 80)),
        ("http://[::1]:7890", Proxy("http", "::1", 7890)),
        (' "http://127.0.0.1:7890" \r\n', Proxy("http", "127.0.0.1", 7890)),
        ("127.0.0.1：７８９０", Proxy("http", "127.0.0.1", 7890)),
        ("http://代理.example.com:81", Proxy("http", "xn--mnq481g.example.com", 81)),
        ("ann:p%40ss@proxy:81", Proxy("http", "proxy", 81, "ann", "p@ss")),
        ("http://ann@corp.com:a@b/c#d?e:f@proxy:81/", Proxy("http", "proxy", 81, "ann@corp.com", "a@b/c#d?e:f")),
        ("http://CORP\\ann:100%@proxy:81", Proxy("http", "proxy", 81, "CORP\\ann", "100%")),
        ("http://token@proxy:81", Proxy("http", "proxy", 81, "token")),
        ("http://:@proxy:81", Proxy("http", "proxy", 81)),
    ],
)
def test_reads_addresses_as_people_write_them(text, expected):
    assert parse_proxy(text) == expected
    assert parse_proxy(parse_proxy(text).secret_url) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no host"),
        ("7890", "no host"),
        (":7890", "no host"),
        ("http://ann:hunter2@", "no host"),
        ("http://ann:hunter2", "port"),
        ("http://ann:hunter2@proxy:0", "port"),
        ("http://ann:hunter2@proxy:65536", "port"),
        ("http://::1:7890", "brackets"),
        ("ftp://ann:hunter2@proxy", "scheme"),
        ("hunter2://proxy", "scheme"),
        ("http:/proxy:81", "://"),
        ("http//proxy:81", "://"),
        ("http://ann:hunter2@two words:81", "host"),
        ("http://ann:hunter2\r\nX: y@proxy:81", "control character"),
        ("http://ann:hunter2@proxy/company.pac?v=1", "pac_url"),
        ("http://ann:" + "hunter2" * 1000 + "@proxy", "characters long"),
    ],
)
def test_an_error_names_the_cause_and_never_the_password(text, cause):
    with pytest.raises(ValueError, match=cause) as caught:
        parse_proxy(text)
    assert "hunter2" not in str(caught.value)


def test_a_password_is_shown_only_on_request():
    proxy = parse_proxy("socks5h://ann:hunter#2@proxy:81")
    assert "hunter" not in f"{proxy} {proxy!r}"
    assert proxy.secret_url == "socks5h://ann:hunter%232@proxy:81"


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("http://ann:hunter2@proxy:81", "http://ann:***@proxy:81"),
        ("http://ann:a/b@c@proxy/x.pac", "http://ann:***@proxy/x.pac"),
        ("ann:a://b@proxy:81", "ann:***@proxy:81"),
        ("http://token@proxy:81", "http://***@proxy:81"),
        ("http://token:@proxy:81", "http://***@proxy:81"),
        ("http://proxy:81/pac?user=ann@corp.com", "http://proxy:81/pac?***"),
        ("http://ann:hunter2@proxy/x.pac?key=hunter2#hunter2", "http://ann:***@proxy/x.pac?***"),
        ("proxy/x.pac#hunter2", "proxy/x.pac#***"),
        ("http://proxy/x.pac？key=hunter2", "http://proxy/x.pac？***"),
        ("http://proxy/x.pac?", "http://proxy/x.pac?"),
        ("http://ann:hunter?2@proxy/x.pac", "http://***"),
        ("http://proxy?user=ann@corp.com&key=hunter2", "http://***"),
        ("file:///x.pac?key=hunter2", "file:///x.pac?***"),
        ("file:///home/ann@corp/x.pac", "file:///home/ann@corp/x.pac"),
    ],
)
def test_masking(url, shown):
    assert masked(url) == shown
