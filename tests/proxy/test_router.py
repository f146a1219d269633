import asyncio
from contextlib import aclosing
from dataclasses import replace

import pytest

from outfetch.errors import FetchError
from outfetch.proxy.bypass import Bypass
from outfetch.proxy.config import Detected
from outfetch.proxy.sources import environment
from outfetch.runtime import refreshing_cache
from outfetch.settings.schema import Settings
from outfetch.urls.proxy import Proxy
from outfetch.urls.url import parse_url

BOTH = ("http://example.com", "https://example.com")
PAC_URL = "http://pac.example.com/a.pac"
SYSTEM = Detected("scutil", Proxy("http", "system", 81), Proxy("http", "system", 81), bypass=Bypass("system.org"))


@pytest.fixture
def clock(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(refreshing_cache, "monotonic", lambda: now[0])
    return now


@pytest.mark.parametrize(
    ("variables", "http", "https"),
    [
        ({"ALL_PROXY": "socks://proxy.example.com:1080/"}, *["socks5://proxy.example.com:1080"] * 2),
        ({"HTTPS_PROXY": "proxy.example.com:3128"}, "None", "http://proxy.example.com:3128"),
        ({"http_proxy": "a:81", "HTTP_PROXY": "b:82", "all_proxy": "c:83"}, "http://a:81", "http://c:83"),
        ({"http_proxy": " ", "HTTP_PROXY": "b:82", "https_proxy": '""'}, "http://b:82", "None"),
        ({"HTTP_PROXY": "b:82", "REQUEST_METHOD": "GET"}, "None", "None"),
    ],
)
def test_variables(variables, http, https):
    detected = environment.read(variables)
    assert (str(detected.http), str(detected.https)) == (http, https)


def test_nothing_set_goes_direct(offline):
    assert offline.routes(*BOTH) == ["direct", "direct"]


def test_each_source_brings_its_own_exceptions(offline, system, monkeypatch):
    system.detected = SYSTEM
    monkeypatch.setenv("NO_PROXY", "env.org")
    hosts = ("system.org", "env.org", "settings.org")
    assert offline.routes(*hosts) == ["direct", "http://system:81", "http://system:81"]
    monkeypatch.setenv("HTTPS_PROXY", "env:82")
    assert offline.routes(*hosts) == ["http://env:82", "direct", "http://env:82"]
    assert offline.routes(*hosts, no_proxy="settings.org") == ["http://env:82", "direct", "direct"]
    assert offline.routes(*hosts, proxy="own:83", no_proxy="settings.org") == [
        "http://own:83",
        "http://own:83",
        "direct",
    ]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"proxy": "none"}, ["direct", "direct"]),
        ({"proxy": "a:1", "proxy_https": "b:2"}, ["http://a:1", "http://b:2"]),
        ({"proxy": "a:1", "proxy_http": "None"}, ["direct", "http://a:1"]),
        ({"proxy_http": "a:1"}, ["http://a:1", "http://system:81"]),
        ({"proxy_http": "a:1", "pac_url": PAC_URL}, ["http://a:1", "http://pac:84"]),
        ({"proxy": "none", "pac_url": PAC_URL}, ["direct", "direct"]),
        ({"pac_url": PAC_URL, "no_proxy": "example.com"}, ["direct", "direct"]),
    ],
)
def test_settings_beat_detection(settings, expected, offline, system):
    system.detected = SYSTEM
    offline.files[PAC_URL] = "function FindProxyForURL(url, host) { return 'PROXY pac:84' }"
    assert offline.routes(*BOTH, **settings) == expected


def test_a_systems_pac_beats_its_manual_proxy_and_exceptions(offline, system):
    system.detected = Detected("registry", SYSTEM.http, SYSTEM.https, PAC_URL, SYSTEM.bypass)
    offline.files[PAC_URL] = "function FindProxyForURL(url, host) { return 'PROXY pac:84' }"
    assert offline.routes("system.org") == ["http://pac:84"]


def test_wpad_is_not_followed(offline, system):
    system.detected = Detected("registry", wpad=True)
    assert (offline.routes("example.com"), offline.downloads, offline.lookups) == (["direct"], [], [])


def test_loopback_never_goes_to_a_proxy(offline):
    assert set(offline.routes("127.0.0.9", "[::1]", "localhost:81", "app.localhost", proxy="a:1")) == {"direct"}


def test_a_broken_variable_fails_only_the_urls_that_need_it(offline, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://ann:hunter2@proxy:port")
    monkeypatch.setenv("NO_PROXY", "example.org")
    assert offline.routes("http://example.com", "https://example.org") == ["direct", "direct"]
    with pytest.raises(FetchError, match=r"(?i)HTTPS_PROXY") as caught:
        offline.routes("https://example.com")
    assert caught.value.code == "WEB_PROVIDER_ERROR"
    assert "hunter2" not in caught.value.message


async def test_a_change_is_seen_within_seconds_without_asking_for_every_fetch(offline, system, clock):
    async with offline.routing() as routes:
        assert set(await asyncio.gather(*(routes("example.com") for _ in range(50)))) == {"direct"}
        system.detected = SYSTEM
        assert (await routes("example.com"), system.reads) == ("direct", 1)
        clock[0] += 4
        assert (await routes("example.com"), system.reads) == ("http://system:81", 2)


async def test_a_busy_caller_does_not_wait_for_the_system(offline, system, clock):
    async with offline.routing() as routes, asyncio.timeout(20):
        await routes("example.com")
        system.detected = SYSTEM
        clock[0] += 2
        assert await routes("example.com") == "direct"
        while await routes("example.com") == "direct":
            await asyncio.sleep(0.01)
        assert system.reads == 2


async def test_a_tool_that_fails_later_leaves_the_proxy_in_place(offline, system, clock):
    system.detected = SYSTEM
    async with offline.routing() as routes:
        await routes("example.com")
        system.detected = Detected(problem="scutil gave no answer")
        clock[0] += 4
        assert (await routes("example.com"), system.reads) == ("http://system:81", 2)


LOCAL_PAC_URL = "http://127.0.0.1:10810/pac"
REFUSED = FetchError("WEB_PROVIDER_ERROR", "connection refused")


@pytest.mark.parametrize("served", [REFUSED, "<h1>Another program has the port</h1>"])
async def test_the_manual_proxy_serves_while_a_local_script_is_down(served, offline, system, clock):
    system.detected = replace(SYSTEM, pac_url=LOCAL_PAC_URL)
    offline.files[LOCAL_PAC_URL] = served
    url = parse_url(BOTH[1])
    async with aclosing(offline.router(Settings.load({}))) as router:
        assert await router.routes(parse_url("system.org")) == (None,)
        assert await router.routes(url) == (SYSTEM.https,)
        assert "manual proxy" in router.note(url)
        assert len(offline.downloads) == 1
        offline.files[LOCAL_PAC_URL] = "function FindProxyForURL() { return 'PROXY pac:84' }"
        clock[0] += 4
        assert await router.routes(url) == (Proxy("http", "pac", 84),)
        assert router.note(url) is None


@pytest.mark.parametrize(
    ("detected", "settings", "served"),
    [
        (Detected("registry", pac_url=LOCAL_PAC_URL), {}, REFUSED),
        (replace(SYSTEM, pac_url=LOCAL_PAC_URL, https=None), {}, REFUSED),
        (replace(SYSTEM, pac_url=LOCAL_PAC_URL), {}, "function FindProxyForURL() { throw 1 }"),
        (replace(SYSTEM, pac_url=PAC_URL), {}, REFUSED),
        (SYSTEM, {"pac_url": LOCAL_PAC_URL}, REFUSED),
    ],
    ids=["no proxy", "no proxy for https", "script fails", "remote script", "own setting"],
)
def test_no_other_failing_script_is_bypassed(detected, settings, served, offline, system):
    system.detected = detected
    offline.files = dict.fromkeys((PAC_URL, LOCAL_PAC_URL), served)
    with pytest.raises(FetchError, match="gave no route"):
        offline.routes(BOTH[1], **settings)
