"""A page costs only its own call, and the browser leaves nothing behind."""

import asyncio
import subprocess
import sys

import psutil
import pytest

import outfetch
from outfetch.browser import pool, request_handler, snapshot
from outfetch.browser.interception import MAX_REQUESTS
from outfetch.browser.renderer import browser_status
from outfetch.settings.schema import Settings
from testnet.apps import delayed
from testnet.forwarders import wait_until
from testnet.http import Reply

GOOD = Reply("<body><script>document.write('Rendered ' + (localStorage.visits ??= 0)); localStorage.visits++</script>")


@pytest.fixture
def site(net, browser, temporary):
    net.origin.routes["/good"] = GOOD
    return net.origin


def running(temporary, kind=None):
    """The live processes of the browsers whose profiles are in `temporary`."""
    found = []
    for each in psutil.process_iter(["cmdline"]):
        command = " ".join(each.info["cmdline"] or ())
        if f"={temporary}/" in command and (kind is None or f"--type={kind}" in command):
            found.append(each)
    return found


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.05)


async def assert_works(fetcher):
    page = await fetcher.fetch("https://example.com/good", fresh=True)
    assert (page.content, page.rendered, page.notes) == ("Rendered 0", True, [])


async def fetch_script(site, fetcher, script):
    site.routes["/bad"] = Reply(f"<p>Static words</p><script>{script}</script>")
    return await fetcher.fetch("https://example.com/bad", fresh=True)


def assert_static(page, cause):
    assert (page.content, page.rendered) == ("Static words", False)
    assert any(note.startswith("The page was not rendered") and cause in note for note in page.notes), page.notes


async def test_an_endless_loop(site, temporary):
    async with outfetch.Fetcher(render="always", timeout=8) as fetcher:
        await assert_works(fetcher)
        looping, _ = await asyncio.gather(fetch_script(site, fetcher, "for (;;);"), assert_works(fetcher))
        assert_static(looping, "did not finish in time")
        await until(lambda: not running(temporary, "renderer"))
        await assert_works(fetcher)


async def test_an_endless_loop_in_a_cross_site_frame(site, render, monkeypatch):
    monkeypatch.setattr(snapshot, "_HUNG_FRAME_SECONDS", 1)
    site.routes["/loop"] = Reply("<script>for (;;);</script>")
    page = await render('<p>Outside</p><iframe src="https://example.org/loop"></iframe>')
    assert page.rendered and page.content.startswith("Outside")
    assert "1 of its frames could not be read" in page.notes[0]


async def test_a_memory_hog(site):
    async with outfetch.Fetcher(render="always") as fetcher:
        # Bounded, so that it is harmless if nothing stops it. No limit of the JavaScript heap covers such arrays.
        hog = "kept = []; while (kept.length < 40) kept.push(new Uint8Array(2 ** 26).fill(1))"
        assert_static(await fetch_script(site, fetcher, hog), "memory")
        await assert_works(fetcher)


async def test_floods_of_requests_and_bytes(site, monkeypatch):
    monkeypatch.setattr(request_handler, "MAX_PAGE_BYTES", 1_000_000)
    site.routes["/large"] = Reply(bytes(600_000))
    async with outfetch.Fetcher(render="always", timeout=90) as fetcher:
        page = await fetch_script(site, fetcher, f"for (n = 0; n < {MAX_REQUESTS + 200}; n++) fetch('/flood?' + n)")
        assert page.rendered and f"limit of {MAX_REQUESTS} requests" in page.notes[0]
        assert 0 < sum(request.path == "/flood" for request in site.requests) <= MAX_REQUESTS
        page = await fetch_script(site, fetcher, "fetch('/large').then(() => fetch('/large?again'))")
        assert page.rendered and "1 of its requests went past the limit" in page.notes[0]
        await assert_works(fetcher)


@pytest.mark.parametrize("victim, cause", [("renderer", "crashed"), (None, "ended unexpectedly")])
async def test_a_crash(site, temporary, victim, cause):
    site.routes["/hold"] = delayed(600, None)
    async with outfetch.Fetcher(render="always") as fetcher:
        call = asyncio.create_task(fetch_script(site, fetcher, "fetch('/hold')"))
        await until(lambda: any(request.path == "/hold" for request in site.requests))
        for each in running(temporary, victim)[: None if victim else 1]:
            each.kill()
        assert_static(await call, cause)
        await assert_works(fetcher)
    assert list(temporary.iterdir()) == []


async def test_a_cancelled_call_closes_its_page(site, temporary):
    async with outfetch.Fetcher(render="always") as fetcher:
        call = asyncio.create_task(fetch_script(site, fetcher, "for (;;);"))
        await until(lambda: running(temporary, "renderer"))
        call.cancel()
        await until(lambda: not running(temporary, "renderer"))
        await assert_works(fetcher)


async def test_the_browser_is_confined_stays_warm_and_ends_when_idle(site, temporary, monkeypatch):
    async with outfetch.Fetcher(render="always") as fetcher:
        await assert_works(fetcher)
        first = running(temporary)[0]
        assert "--no-sandbox" not in " ".join(first.cmdline())
        pids = {each.pid for each in running(temporary)}
        assert [link for link in psutil.net_connections() if link.pid in pids] == []
        await assert_works(fetcher)
        assert running(temporary)[0] == first
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
        await until(lambda: not running(temporary) and not list(temporary.iterdir()))
        monkeypatch.setattr(pool, "IDLE_SECONDS", 60)
        await assert_works(fetcher)
    assert list(temporary.iterdir()) == []


def test_the_browser_ends_with_a_killed_parent_and_the_next_start_sweeps_up(site, temporary, cli):
    site.routes |= {"/hold": delayed(600, None), "/bad": Reply("<script>fetch('/hold')</script>")}
    parent = subprocess.Popen([sys.executable, "-m", "outfetch", "https://example.com/bad", "--render"])
    try:
        wait_until(lambda: any(request.path == "/hold" for request in site.requests), "the page", 60)
    finally:
        parent.kill()
        parent.wait()
    wait_until(lambda: not running(temporary), "the browser's end", 30)
    assert len(list(temporary.iterdir())) == 1
    assert cli("https://example.com/good", "--render").stdout.strip() == "Rendered 0"
    assert list(temporary.iterdir()) == []


def test_a_fetcher_that_is_never_closed_leaves_nothing(site, temporary):
    program = "import asyncio, outfetch; print(asyncio.run(outfetch.Fetcher(render='always').fetch(input())).content)"
    done = subprocess.run([sys.executable, "-c", program], input=b"https://example.com/good", capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"Rendered 0", b"")
    assert list(temporary.iterdir()) == []


class TestABrowserThatCannotStart:
    @pytest.fixture
    def fake(self, temporary):
        """Writes a program that stands in for the browser, says something and exits."""

        def write(script):
            (program := temporary / "browser").write_text(f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
            return str(program)

        return write

    async def test_no_sandbox_is_named_and_never_turned_off(self, render, fake, temporary):
        (calls := temporary / "calls").touch()
        calls.chmod(0o666)
        program = fake(f'echo "$@" >>{calls}; echo "FATAL: No usable sandbox!" >&2; exit 1')
        assert_static(await render("<p>Static words", browser=program), "browser_sandbox")
        assert len(calls.read_text().splitlines()) == 1 and "--no-sandbox" not in calls.read_text()

    async def test_it_gets_none_of_the_users_variables(self, render, fake, temporary, monkeypatch):
        for name in ("SOME_API_KEY", "LANGSMITH_API_KEY", "HOMEBREW_GITHUB_API_TOKEN", "PATH_TOKEN"):
            monkeypatch.setenv(name, "hunter2")
        (seen := temporary / "seen").touch()
        seen.chmod(0o666)
        assert_static(await render("<p>Static words", browser=fake(f"(env; id -u) >{seen}")), "ended as it started")
        assert "PATH=" in seen.read_text() and "hunter2" not in seen.read_text()
        assert seen.read_text().split()[-1] != "0"

    async def test_a_policy_against_debugging(self, render, policy):
        policy(RemoteDebuggingAllowed=False)
        assert_static(await render("<p>Static words"), "RemoteDebuggingAllowed")


async def test_a_page_that_its_scripts_wipe_is_read_as_served(render):
    text = "The tide turns twice a day. " * 20
    page = await render(f"<p>{text}</p><script>document.body.replaceChildren()</script>")
    assert (page.content, page.rendered) == (text.strip(), False)
    assert page.notes[0].startswith("The page was not rendered: its scripts left it blank. If")


async def test_a_bot_challenge_is_not_rendered(render, temporary):
    page = await render("<title>Just a moment...</title><p>Verify you are human.</p><script>fetch('/pass')</script>")
    assert not page.rendered and "does not try to pass bot challenges" in " ".join(page.notes)


async def test_the_status_for_doctor(site, browser):
    status = await browser_status(Settings.load({"render": "auto"}))
    assert status.startswith(f"{browser} (") and status.endswith("can render, in its sandbox")
    assert await browser_status(Settings.load({"render": "off"})) == 'not used (render = "off")'
