"""Loading and running scripts, in the real sandbox."""

import asyncio
import gc
import os
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from outfetch.errors import Code, FetchError
from outfetch.proxy.config import Detected
from outfetch.proxy.pac import sandbox, script
from outfetch.proxy.pac.loading import MAX_SCRIPT_BYTES, local_path
from outfetch.proxy.pac.results import parse_result
from outfetch.runtime import refreshing_cache
from outfetch.settings.schema import Settings
from outfetch.urls.url import parse_url

PAC_URL = "http://pac.example.com/a.pac"


def pac(body):
    return f"function FindProxyForURL(url, host) {{ {body} }}"


@pytest.fixture
def run(offline):
    def run(source, *urls):
        offline.files[PAC_URL] = source
        return offline.routes(*urls or ["example.com"], pac_url=PAC_URL)

    return run


@pytest.fixture
def workers(monkeypatch):
    """Every worker process that is started."""
    started = []
    start = subprocess.Popen

    def recording(*args, **kwargs):
        started.append(start(*args, **kwargs))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", recording)
    return started


@pytest.fixture
def questions(monkeypatch):
    asked = []
    ask = sandbox.Sandbox.ask
    monkeypatch.setattr(sandbox.Sandbox, "ask", lambda self, question: asked.append(question) or ask(self, question))
    return asked


@pytest.fixture
def later(monkeypatch):
    """Moves the clock that scripts and results age by."""
    now = [1000.0]
    for module in (refreshing_cache, script):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


@pytest.mark.parametrize(
    ("text", "routes"),
    [
        ("PROXY a.example.com:81; PROXY b.example.com:82", "http://a.example.com:81 http://b.example.com:82"),
        (" proxy\ta ;; https b;Direct; ", "http://a:80 https://b:443 None"),
        ("SOCKS5 [::1]:1080; SOCKS [::1]:1080; DIRECT", "socks5://[::1]:1080 socks4://[::1]:1080 None"),
        ("SOCKS4 a; HTTP b:81", "socks4://a:1080 http://b:81"),
        ("QUIC a:443; PROXY b:99999; PROXY; PROXY c:81", "http://c:81"),
        ("", "None"),
        ("a.example.com:81", ""),
        (";", ""),
    ],
)
def test_results(text, routes):
    assert " ".join(map(str, parse_result(text))) == routes


@pytest.mark.parametrize(
    "source",
    [
        "const FindProxyForURL = (url, host) => 'PROXY a:81';",
        "'use strict'; let p = 'PROXY a:81'; function FindProxyForURL() { return p }",
        "function FindProxyForURLEx(url, host) { return 'PROXY a:81' }",
        "p = 'PROXY a:81'; alert(p); console.log(p); with ({}) {}" + pac("return p"),
        "function dnsDomainIs() { return 'PROXY a:81' }; const isInNet = 1;" + pac("return dnsDomainIs()"),
        "var missing = 1, answers = 2, JSON = 3, run = 4;" + pac("return 'PROXY a:81'"),
        "<!-- an old habit\n" + pac("return 'PROXY a:81'"),
        ("\ufeff// 代理\r\n" + pac("return 'PROXY a:81'")).encode(),
        ("// 代理\r\n" + pac("return 'PROXY a:81'")).encode("utf-16"),
        ("// 代理\r\n" + pac("return 'PROXY a:81'")).encode("gbk"),
    ],
)
def test_scripts_as_people_write_and_save_them(source, run):
    assert run(source) == ["http://a:81"]


@pytest.mark.parametrize("joint", [" else ", "\n"])
def test_a_generated_script_with_thousands_of_branches(joint, run):
    branches = (f"if (dnsDomainIs(host, '.site{n}.org')) return 'PROXY a:{n}';" for n in range(1, 10001))
    assert run(pac(joint.join(branches)), "www.site10000.org") == ["http://a:10000"]


def test_null_means_direct(run):
    assert run(pac("return null")) == ["direct"]


@pytest.mark.parametrize(
    ("url", "seen"),
    [
        ("https://Example.com:8443/secret?token=1#part", "https://example.com:8443/ example.com"),
        ("http://ann:pw@example.com/a?b=1#part", "http://example.com/a?b=1 example.com"),
        ("http://[2606:4700::1]/", "http://[2606:4700::1]/ 2606:4700::1"),
    ],
)
def test_what_a_script_is_told(url, seen, run):
    assert run(pac(f"return url + ' ' + host == '{seen}' ? 'PROXY a:81' : url"), url) == ["http://a:81"]


def test_a_script_has_no_files_network_or_modules(run):
    names = "[typeof std, typeof os, typeof require, typeof fetch, typeof process, typeof XMLHttpRequest]"
    assert run(pac(f"return {names}.every(type => type == 'undefined') ? 'DIRECT' : 'PROXY a:81'")) == ["direct"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("function FindProxyForURL( {", "SyntaxError"),
        ("", "defines no FindProxyForURL"),
        ("<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"\x00\x01\xff", "gave no route"),
        (pac("return nothing"), "ReferenceError"),
        (pac(""), "returned undefined"),
        (pac("return 7"), "returned number"),
        (pac("return 'a:81'"), 'returned "a:81"'),
        (pac("return 'PROXI ann:hunter2@a:81'"), "ann:***@a:81"),
        (pac("return 'x'.repeat(1e6)"), "over 8192 characters"),
        (pac("throw new Error('\\x1b[2J\\ud800' + 'x'.repeat(1e6))"), "gave no route"),
        (pac("throw { toString() { throw 1 } }"), "gave no route"),
        (pac("return FindProxyForURL(url, host) + ''"), "stack"),
        (pac("for (let i = 0; ; i++) dnsResolve('n' + i + '.example.com')"), "more than 20 names"),
        (pac("const all = []; for (;;) all.push('x'.repeat(1e6) + all.length)"), "memory limit"),
        (pac("const all = []; for (;;) all.push({})"), "memory limit"),
        ("const all = []; for (;;) all.push(new ArrayBuffer(1e6))", "memory limit"),
        pytest.param(pac("return 'DIRECT'") + " " * MAX_SCRIPT_BYTES, "larger than the limit", id="large"),
        (FetchError(Code.TIMEOUT, "It stalled."), "could not be loaded (It stalled)"),
    ],
)
def test_a_broken_script_is_an_error_that_names_it(source, cause, run, workers):
    with pytest.raises(FetchError) as caught:
        run(source)
    message = caught.value.message
    assert caught.value.code == "WEB_PROVIDER_ERROR"
    assert PAC_URL in message and cause in message
    assert message.isprintable() and len(message) < 500
    assert all(process.returncode is not None for process in workers)


def test_the_password_in_a_scripts_url_is_not_shown(offline, system):
    system.detected = Detected("scutil", pac_url="http://ann:hunter2@pac.example.com/")
    offline.files[system.detected.pac_url] = ""
    with pytest.raises(FetchError, match=r"ann:\*\*\*@pac"):
        offline.routes("example.com")


@pytest.mark.parametrize(
    "source",
    [
        "for (;;);",
        pac("for (;;) try { for (;;); } catch (error) {}"),
        pac("/^(a+)+$/.test('a'.repeat(99) + '!')"),
        pac("Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)"),
    ],
)
def test_an_endless_script_is_stopped(source, run, monkeypatch, workers, caplog):
    monkeypatch.setattr(sandbox, "SCRIPT_SECONDS", 0.3)
    with pytest.raises(FetchError, match="time limit"):
        run(source)
    assert [process.returncode is not None for process in workers] == [True]
    assert not caplog.records


async def test_other_hosts_are_routed_while_the_script_hangs_on_one(offline, monkeypatch, workers):
    monkeypatch.setattr(sandbox, "SCRIPT_SECONDS", 60)
    offline.files[PAC_URL] = pac("while (host == 'stuck.example.com'); return 'PROXY a:81'")

    async with offline.routing(pac_url=PAC_URL) as routes:
        stuck = [asyncio.create_task(routes(f"http://stuck.example.com/{n}")) for n in range(10)]
        others = await asyncio.gather(*(routes(f"n{n}.example.com") for n in range(50)))
        assert set(others) == {"http://a:81"}
        assert not any(task.done() for task in stuck)
        for task in stuck:
            task.cancel()
        await asyncio.wait(stuck)
        assert await routes("after.example.com") == "http://a:81"
    assert len(asyncio.all_tasks()) == 1
    assert all(process.returncode is not None for process in workers)


async def test_a_slow_look_up_holds_up_no_other_host(offline):
    offline.files[PAC_URL] = pac("return isResolvable(host) ? 'DIRECT' : 'PROXY a:81'")

    released = asyncio.Event()

    async def slow():
        await released.wait()
        return ["10.0.0.1"]

    offline.records = {f"slow{n}.example.com": slow for n in range(10)}
    async with offline.routing(pac_url=PAC_URL) as routes:
        waiting = asyncio.gather(*map(routes, offline.records))
        assert await routes("example.com") == "http://a:81"
        released.set()
        assert set(await waiting) == {"direct"}


async def test_a_worker_that_was_killed_is_replaced(offline, workers):
    offline.files[PAC_URL] = pac("return 'PROXY a:81'")

    async with offline.routing(pac_url=PAC_URL) as routes:
        await routes("example.com")
        os.kill(workers[0].pid, signal.SIGTERM)
        workers[0].wait()
        assert await routes("example.org") == "http://a:81"


def test_a_router_that_is_never_closed_leaves_no_worker(offline, workers):
    offline.files[PAC_URL] = pac("return 'DIRECT'")
    router = offline.router(Settings.load({"pac_url": PAC_URL}))
    threads = set(threading.enumerate())
    assert asyncio.run(router.routes(parse_url("example.com"))) == (None,)
    # The thread that read the reply holds the worker until it ends.
    for thread in set(threading.enumerate()) - threads:
        thread.join(5)
    del router
    gc.collect()
    assert workers[0].returncode is not None


@pytest.mark.timeout(20)
def test_a_loop_can_end_at_any_moment_of_a_workers_start(workers):
    async def leave_after(steps):
        box = sandbox.Sandbox(pac("return 'DIRECT'"))
        asking = asyncio.create_task(box.ask({"answers": {}}))
        for _ in range(steps):
            await asyncio.sleep(0)
        return asking

    assert all(asyncio.run(leave_after(steps)).done() for steps in range(8))
    gc.collect()
    assert workers and all(process.returncode is not None for process in workers)


def test_look_ups_are_made_once_and_only_when_asked_for(run, offline):
    offline.records = {"a.example.com": ["10.0.0.7"], "down.example.com": FetchError(Code.TIMEOUT, "No answer.")}
    source = pac("""
        if (host == 'plain.example.com') return 'DIRECT';
        try { var found = dnsResolve(host) } catch (error) { return 'PROXY caught:1' }
        return isInNet(host, '10.0.0.0', '255.0.0.0') ? 'PROXY ' + found : 'PROXY outside'
    """)
    assert run(source, "plain.example.com", "a.example.com", "down.example.com") == [
        "direct",
        "http://10.0.0.7:80",
        "http://outside:80",
    ]
    assert offline.lookups == ["a.example.com", "down.example.com"]


async def test_what_a_script_looked_up_while_loading_follows_the_network(offline, later):
    offline.files[PAC_URL] = "const me = myIpAddress();" + pac("return 'PROXY ' + me")

    async with offline.routing(pac_url=PAC_URL) as routes:
        assert await routes("example.com") == "http://192.168.1.20:80"
        offline.own = ["198.18.0.1", "172.17.0.1", "169.254.1.7", "fd00::5", "10.1.1.9"]
        later(10)
        assert await routes("example.com") == "http://10.1.1.9:80"


@pytest.mark.parametrize(
    ("source", "runs"),
    [
        (pac("return 'DIRECT'"), 1),
        (pac("url; return 'DIRECT'"), 2),
        (pac("arguments[0]; return 'DIRECT'"), 2),
        ("function FindProxyForURL(...all) { return 'DIRECT' }", 2),
        (pac("timeRange(1, 2); return 'DIRECT'"), 3),
        (pac("Math.random(); return 'DIRECT'"), 3),
        ("const now = Date.now;" + pac("now(); return 'DIRECT'"), 3),
    ],
)
def test_a_result_is_reused_only_where_it_cannot_differ(source, runs, run, questions):
    run(source, "http://example.com/a", "http://example.com/a", "http://example.com/b")
    assert len(questions) == runs


async def test_a_script_is_loaded_once_then_kept_fresh(offline, later, workers):
    offline.files[PAC_URL] = FetchError(Code.PROVIDER_ERROR, "It is down.")
    async with offline.routing(pac_url=PAC_URL) as routes:
        with pytest.raises(FetchError, match="It is down"):
            await routes("example.com")
        offline.files[PAC_URL] = pac("return 'PROXY a:81'")
        assert set(await asyncio.gather(*(routes(f"n{n}.example.com") for n in range(20)))) == {"http://a:81"}
        assert len(offline.downloads) == 2
        offline.files[PAC_URL] = pac("return 'PROXY b:82'")
        later(60)
        assert await routes("n0.example.com") == "http://b:82"
        assert workers[0].returncode is not None


async def test_a_script_that_the_system_dropped_is_ended(offline, system, later, workers):
    offline.files[PAC_URL] = pac("return 'PROXY a:81'")
    system.detected = Detected("gnome", pac_url=PAC_URL)

    async with offline.routing() as routes:
        assert await routes("example.com") == "http://a:81"
        system.detected = Detected()
        later(4)
        assert await routes("example.com") == "direct"
        assert workers[0].returncode is not None


@pytest.mark.parametrize("spell", [Path.as_uri, str])
def test_a_script_in_a_file(spell, offline, system, tmp_path):
    path = tmp_path / "公司 proxy.pac"
    system.detected = Detected("gnome", pac_url=spell(path))
    with pytest.raises(FetchError, match="could not be read"):
        offline.routes("example.com")
    path.write_text(pac("return 'PROXY a:81'"))
    assert offline.routes("example.com") == ["http://a:81"]


@pytest.mark.parametrize(
    ("location", "platform", "path"),
    [
        ("file://localhost/etc/a%20b.pac?t=1", "darwin", "/etc/a b.pac"),
        ("FILE:/etc/a.pac", "linux", "/etc/a.pac"),
        ("file:///C:/Users/a.pac", "win32", "C:/Users/a.pac"),
        ("file://C:\\Users\\a.pac", "win32", "C:\\Users\\a.pac"),
        ("file://server/share/a.pac", "win32", "//server/share/a.pac"),
        ("http://example.com/a.pac", "linux", None),
    ],
)
def test_file_urls(location, platform, path):
    assert local_path(location, platform) == path
