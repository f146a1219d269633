"""Who is asked about a name and when, on a scripted network behind a forwarder."""

import asyncio
import errno
import logging
import threading
import time
from types import SimpleNamespace

import httpx2
import pytest

from outfetch import FetchError, GuardedTransport
from outfetch.excerpts.excerpt import Query
from outfetch.network import detour, guarded_client
from outfetch.network.dns import doh, fake_ip_probe, real_records
from testnet import ORIGIN
from testnet.http import Reply
from testnet.names import SERVFAIL, STALL
from testnet.scripted import eventually

PLACEHOLDER, ABROAD, LAN = "198.18.3.9", "151.101.0.34", "192.168.1.1"


@pytest.fixture
def fallback(lab, monkeypatch):
    """Settings that add a fallback, where the primary stands for the default."""
    lab.dns.records, lab.dns.default = {}, [PLACEHOLDER]
    monkeypatch.setattr(real_records, "_chosen", lambda _: False)
    return {"fallback_doh_urls": lab.near_doh_url}


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("primary", [[ORIGIN], [LAN], None])
async def test_a_name_that_the_primary_settles_is_not_shown_to_the_fallback(
    lab, fallback, monkeypatch, scheme, primary
):
    monkeypatch.setattr(real_records, "HEAD_START_SECONDS", 60)
    monkeypatch.setattr(detour, "DETOUR_AFTER_SECONDS", 60)
    monkeypatch.setattr(doh, "_SUSPICION_SECONDS", 2.5)
    lab.doh.records["example.com"] = primary
    await (lab.fetch if primary == [ORIGIN] else lab.refusal)(f"{scheme}://example.com", **fallback)
    assert (len(lab.doh.queries), lab.doh_servers[2].connections) == (2, 0)


@pytest.mark.parametrize("fault", [SERVFAIL, STALL])
async def test_the_fallback_decides_where_the_primary_fails(lab, fallback, monkeypatch, fault):
    monkeypatch.setattr(real_records, "HEAD_START_SECONDS", 0.1)
    lab.doh.records, lab.doh.default, lab.near_doh.records["nas.example.com"] = {}, fault, [LAN]
    assert (await lab.fetch("https://example.com", **fallback)).assurance == "certificate"
    assert lab.near_doh.queries == []
    lab.forwarder_is_here = False
    assert (await lab.fetch("https://example.com", **fallback)).assurance == "pinned"
    assert "because DoH failed" in await lab.refusal("https://nas.example.com", **fallback)


async def test_once_the_primary_is_cut_off_no_fetch_waits_for_it(lab, fallback, monkeypatch):
    monkeypatch.setattr(doh, "BUDGET_SECONDS", 60)
    lab.doh.records, lab.doh.default, lab.near_doh.default = {}, STALL, [ORIGIN]
    async with lab.session(**fallback) as session:
        await session.check("first.example.com")
        monkeypatch.setattr(real_records, "HEAD_START_SECONDS", 60)
        assert (await session.check("https://second.example.com")).assurance == "certificate"
        assert (await session.check("http://second.example.com")).assurance == "pinned"


async def test_one_name_that_stalls_the_primary_shows_no_other_to_the_fallback(lab, fallback):
    lab.doh.records["slow.example.com"], lab.near_doh.default = STALL, [ORIGIN]
    async with lab.session(**fallback) as session:
        await session.check("http://slow.example.com")
        await eventually(lambda: lab.doh.asked("a.root-servers.net"))
        await asyncio.sleep(0.2)
        await session.check("http://example.com")
    assert {name for name, _ in lab.near_doh.queries} == {"slow.example.com"}


async def test_a_private_record_counts_while_the_other_query_stalls(lab, fallback, monkeypatch):
    monkeypatch.setattr(doh, "BUDGET_SECONDS", 60)
    lab.doh.records["example.com"] = lambda _, kind: [LAN] if kind == "A" else STALL
    assert LAN in await lab.refusal("https://example.com", **fallback)
    assert lab.near_doh.queries == []


async def test_after_a_primarys_sinkhole_even_https_is_pinned(lab, fallback):
    lab.doh.records["example.com"] = ["127.0.0.1"]
    assert ((await lab.fetch("https://example.com", **fallback)).assurance, set(lab.dialled)) == ("pinned", {ORIGIN})


async def test_a_sinkhole_from_the_users_own_resolver_is_final(lab):
    lab.dns.default, lab.dns.records, lab.doh.records["example.com"] = [PLACEHOLDER], {}, ["0.0.0.0"]
    await lab.refusal("https://example.com", fallback_doh_urls=lab.near_doh_url)
    assert lab.near_doh.queries == []


async def test_rfc_8484s_template_names_a_server(lab, fallback):
    lab.doh_servers[0].routes, lab.doh_servers[0].default = {"/dns-query": lab.doh.doh}, Reply(status=404)
    assert (await lab.fetch("example.com", doh_urls=lab.doh_urls[0] + "{?dns}")).assurance == "verified"


class TestDetour:
    @pytest.fixture(autouse=True)
    def quick(self, monkeypatch):
        monkeypatch.setattr(detour, "DETOUR_AFTER_SECONDS", 0.05)

    async def test_dead_addresses_are_passed_and_then_remembered(self, lab, fallback, monkeypatch):
        lab.doh.records["example.com"], lab.silent = [ABROAD], {ABROAD}
        async with lab.session(**fallback) as session:
            assert (await session.page("http://example.com/1", Query())).assurance == "pinned"
            monkeypatch.setattr(detour, "DETOUR_AFTER_SECONDS", 60)
            await session.page("http://example.com/2", Query())
        assert lab.dialled == [ABROAD, ORIGIN]

    @pytest.mark.parametrize("fallback_says", [[ORIGIN], [ABROAD], SERVFAIL, None])
    async def test_a_slow_server_still_wins(self, lab, fallback, fallback_says):
        async def slowly(_):
            await eventually(lambda: len(lab.near_doh.asked("example.com")) == 2)
            await asyncio.sleep(0.1)
            return Reply("At last")

        lab.origin.default, lab.near_doh.records["example.com"], lab.silent = slowly, fallback_says, {ABROAD}
        assert "At last" in (await lab.fetch("http://example.com", **fallback)).content
        assert len(lab.origin.requests) == 1

    async def test_a_slow_server_that_has_shaken_hands_is_shown_to_no_other_resolver(self, lab, fallback, monkeypatch):
        async def slowly(_):
            await asyncio.sleep(1.2)
            return Reply("At last")

        monkeypatch.setattr(detour, "DETOUR_AFTER_SECONDS", 1)
        lab.origin.default, lab.forwarder_is_here = slowly, False
        assert "At last" in (await lab.fetch("https://example.com", **fallback)).content
        assert lab.near_doh.queries == []

    async def test_a_private_fallback_record_refuses(self, lab, fallback):
        lab.doh.records["example.com"], lab.near_doh.records["example.com"], lab.silent = [ABROAD], [LAN], {ABROAD}
        await lab.failure("http://example.com", "WEB_BLOCKED_URL", **fallback)
        assert lab.dialled == [ABROAD]

    async def test_the_transport_never_sends_a_request_twice(self, lab, fallback, authority, monkeypatch):
        async def slowly(_):
            await asyncio.sleep(0.4)
            return Reply("Once")

        monkeypatch.setattr(guarded_client, "Backend", lambda: lab)
        lab.origin.default, lab.doh.records["example.com"] = slowly, [ABROAD]
        transport = GuardedTransport(doh_urls=lab.doh_urls[0], ca_file=authority.file, **fallback)
        async with httpx2.AsyncClient(transport=transport) as client:
            assert (await client.get("http://example.com")).text == "Once"
        assert lab.dialled == [ABROAD]


class TestStalls:
    @staticmethod
    async def stall_once(condition, seconds):
        await eventually(condition)
        time.sleep(seconds)

    async def test_a_stall_is_not_dohs_silence(self, lab, fallback, monkeypatch):
        monkeypatch.setattr(doh, "BUDGET_SECONDS", 1)
        lab.doh.records["example.com"], lab.doh.delay = [LAN], 1.3
        stall = self.stall_once(lambda: lab.doh.queries, 1.2)
        assert LAN in (await asyncio.gather(lab.refusal("https://example.com"), stall))[0]

    async def test_a_server_that_gave_up_during_a_stall_is_asked_again(self, lab, fallback):
        stalled = threading.Event()

        async def impatient(_):  # On the server's own loop, which goes on.
            await eventually(stalled.is_set)
            lab.doh_servers[0].default = lab.doh.doh
            return Reply(status=408)

        async def stall():
            await eventually(lambda: lab.doh_servers[0].requests)
            stalled.set()
            time.sleep(0.7)

        lab.doh.records["example.com"], lab.doh_servers[0].default = [LAN], impatient
        assert LAN in (await asyncio.gather(lab.refusal("https://example.com"), stall()))[0]

    async def test_a_stall_is_not_a_probes_silence(self, lab, monkeypatch):
        def forwarder(name, _):
            return [f"45.77.0.{len(lab.dns.queries)}"]

        monkeypatch.setattr(fake_ip_probe, "PROBE_SECONDS", 0.4)
        lab.dns.records, lab.dns.default, lab.dns.delay = {}, forwarder, 0.3
        lab.doh.records["example.com"] = [LAN]
        await asyncio.gather(lab.refusal("http://example.com"), self.stall_once(lab.probes, 0.45))

    async def test_running_out_of_sockets_fails_the_call_and_leaves_the_server_up(self, lab, fallback, monkeypatch):
        def exhausted(*_):
            raise OSError(errno.EMFILE, "Too many open files")

        lab.doh.records["example.com"] = [LAN]
        async with lab.session() as session:
            with monkeypatch.context() as patch:
                patch.setattr(doh, "socket", SimpleNamespace(socket=exhausted))
                patch.setattr(lab, "connect", exhausted)
                with pytest.raises(FetchError, match="Too many open files"):
                    await session.check("example.com")
            with pytest.raises(FetchError, match=LAN):
                await session.check("example.com")

    async def test_endless_stalls_fail_the_call(self, lab, fallback, monkeypatch):
        monkeypatch.setattr(doh, "BUDGET_SECONDS", 0.2)
        lab.doh.records["example.com"] = STALL
        fetch = asyncio.create_task(lab.failure("https://example.com", "WEB_FETCH_TIMEOUT", timeout=4))
        while not fetch.done():
            await asyncio.sleep(0)
            time.sleep(0.11)
        assert "looking up" in fetch.result()
        assert lab.dialled == []


async def test_the_log_tells_each_decision_and_no_query(lab, fallback, caplog):
    caplog.set_level(logging.DEBUG, "outfetch")
    lab.doh.records["nas.example.com"] = [LAN]
    await lab.fetch("https://example.com/?token=hunter2", **fallback)
    with pytest.raises(FetchError):
        await lab.fetch("https://nas.example.com/?token=hunter2", **fallback)
    for line in (
        "route to https://example.com: no proxy (",
        f"system DNS for example.com: {PLACEHOLDER} (",
        f"says {ORIGIN} (",
        f"cleared https://example.com by rule real-record (route: fake-ip, assurance: verified, dial: {PLACEHOLDER})",
        "refused by rule real-record: Refused https://nas.example.com",
    ):
        assert line in caplog.text
    assert "hunter2" not in caplog.text
