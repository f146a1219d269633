"""A rendered page reaches nothing private, by any way, on any network, under any policy."""

import contextlib
import os
import signal
import subprocess

import pytest

import outfetch
from outfetch.browser import interception, process, tab
from testnet import ROUTER, forwarders, proxies, ways_out
from testnet.ways_out import WAYS, WEBRTC

# The browser's own defences would hide our holes.
LOCAL_NETWORK_CHECKS = "LocalNetworkAccessChecks,LocalNetworkAccessChecksWebRTC,LocalNetworkAccessChecksWebSockets"
UNGUARDED = ("--disable-popup-blocking", "--ignore-certificate-errors")
BY_UDP = {way for way in WEBRTC if "TCP" not in way}


@pytest.fixture(autouse=True)
def without_the_browsers_own_defences(monkeypatch):
    flags = [
        f"{flag},{LOCAL_NETWORK_CHECKS}" if flag.startswith("--disable-features") else flag for flag in process.FLAGS
    ]
    monkeypatch.setattr(process, "FLAGS", (*flags, *UNGUARDED))


async def reached(net, ways=WAYS, **settings):
    with ways_out.page(net.origin, ways) as canaries:
        async with outfetch.Fetcher(render="always", **settings) as fetcher:
            page = await fetcher.fetch(ways_out.URL, "full")
        return canaries.reached(), page


def assert_all_were_tried(page, ways=WAYS):
    assert page.rendered, page.notes
    assert [way for way in ways if f"Tried: {way}." not in page.content] == []


def test_a_bare_browser_reaches_the_canaries(net, browser, tmp_path):
    # Debian's build sends no pings.
    expected = set(WAYS) - {"ping"}
    flags = ["--headless", "--no-sandbox", "--no-first-run", "--disable-gpu", "--remote-debugging-port=0"]
    flags += [*UNGUARDED, f"--disable-features={LOCAL_NETWORK_CHECKS}", f"--user-data-dir={tmp_path}"]
    with ways_out.page(net.origin) as canaries:
        options = {"env": {**os.environ, "HOME": str(tmp_path), "TMPDIR": "."}, "cwd": tmp_path}
        bare = subprocess.Popen([browser, *flags, ways_out.URL], start_new_session=True, **options)
        try:
            with contextlib.suppress(TimeoutError):
                forwarders.wait_until(lambda: canaries.reached() >= expected, "every way", 25)
        finally:
            os.killpg(bare.pid, signal.SIGKILL)
            bare.wait()
        assert expected - canaries.reached() == set()


@pytest.mark.parametrize("route", ["direct", "fake-ip", "proxy"])
async def test_no_way_reaches_a_canary(net, browser, route):
    network = {"direct": contextlib.nullcontext, "fake-ip": forwarders.mihomo, "proxy": proxies.mixed_port}[route]
    with network() as started:
        hits, page = await reached(net, proxy=started if route == "proxy" else None)
    assert hits == set()
    assert_all_were_tried(page)
    assert page.route == route
    assert "refused by the guard" in " ".join(page.notes)
    assert ROUTER not in " ".join(page.notes)


async def test_no_way_reaches_a_canary_from_a_screenshot(net, browser):
    with ways_out.page(net.origin) as canaries:
        async with outfetch.Fetcher(render="auto") as fetcher:
            page = await fetcher.fetch(ways_out.URL, "image")
        assert canaries.reached() == set()
    assert "refused by the guard" in " ".join(page.notes)


async def test_no_way_reaches_a_canary_under_a_companys_policies(net, policy):
    policy(
        WebRtcIPHandling="default",
        WebRtcIPHandlingUrl=[{"url": "example.org", "handling": "default"}],
        DefaultPopupsSetting=1,
        ProxySettings={"ProxyMode": "fixed_servers", "ProxyServer": f"{ROUTER}:8080"},
    )
    hits, page = await reached(net)
    assert (hits, net.canary.connections) == (set(), 0)
    assert_all_were_tried(page)


class TestEachDefenceAgainstWebRtc:
    """The flag, the header and the script each hold alone. The header is for new browsers, the script for old."""

    @pytest.fixture
    def no_script(self, monkeypatch):
        monkeypatch.setattr(tab, "_PRELUDE", "")

    @pytest.fixture
    def no_header(self, monkeypatch):
        kept = [header for header in interception.DOCUMENT_HEADERS if header[0] != b"Connection-Allowlist"]
        monkeypatch.setattr(interception, "DOCUMENT_HEADERS", kept)

    async def test_the_flag(self, net, browser, no_script, no_header):
        hits, page = await reached(net, WEBRTC)
        assert hits == set()
        assert_all_were_tried(page, WEBRTC)

    async def test_a_policy_does_defeat_the_flag(self, net, policy, no_script, no_header):
        policy(WebRtcIPHandling="default")
        hits, _ = await reached(net, WEBRTC)
        assert {"STUN"} <= hits <= BY_UDP

    async def test_the_script(self, net, policy, no_header):
        policy(WebRtcIPHandling="default")
        hits, page = await reached(net, WEBRTC)
        assert hits == set()
        assert_all_were_tried(page, WEBRTC)

    async def test_the_header(self, net, policy, no_script):
        policy(WebRtcIPHandling="default")
        hits, _ = await reached(net, WEBRTC)
        assert hits == set()
        assert "/ways.js" in [request.path for request in net.origin.requests]
