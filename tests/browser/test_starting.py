"""Which browser starts, and what it is given. Shell scripts around the real browser play other systems and faults."""

import asyncio
import json
import tempfile
from datetime import datetime, timedelta
from types import SimpleNamespace

import pytest

import outfetch
from outfetch.browser import locate, pool
from outfetch.browser.renderer import browser_status
from outfetch.settings.schema import Settings
from testnet.http import Reply

PAGE = "<body><script>document.write('Rendered')</script>"
FORBIDDEN = "echo 'DevTools remote debugging is disallowed by the system admin.' >&2"


@pytest.fixture
def script(temporary):
    def write(name, text):
        (program := temporary / name).write_text(f"#!/bin/sh\n{text}\n")
        program.chmod(0o755)
        return program

    return write


@pytest.fixture
def record(temporary):
    """A file that a script may write, whichever user it runs as."""
    (path := temporary / "record").touch()
    path.chmod(0o666)
    return path


@pytest.fixture
def installed(monkeypatch):
    return lambda *programs: monkeypatch.setattr(locate, "usual_places", lambda *_: programs)


def profiles(folder):
    return list(folder.glob("outfetch-browser-*"))


async def until_it_has_ended(folder):
    async with asyncio.timeout(30):
        while profiles(folder):
            await asyncio.sleep(0.05)


async def test_the_browser_is_given_no_reason_to_try_a_windows_logon(render, browser, script, record):
    program = script(
        "chrome",
        f"""for flag; do case $flag in
              --user-data-dir=*) cat "${{flag#*=}}/Local State"; echo;;
              --disable-features=*) echo "${{flag#*=}}";;
            esac; done >{record}
            exec {browser} "$@" """,
    )
    assert (await render(PAGE, browser=str(program))).content == "Rendered"
    features, state = sorted(record.read_text().splitlines())
    assert {"AutofillAiWalletPrivatePasses", "AutofillAmbientAutofill"} <= set(features.split(","))
    passwords = json.loads(state)["password_manager"]
    assert passwords["os_password_blank"] is False
    assert isinstance(changed := passwords["os_password_last_changed"], str)
    assert (datetime(1601, 1, 1) + timedelta(microseconds=int(changed))).year > 2100


async def test_the_socket_fits_and_is_removed_on_macos(render, browser, script, temporary, monkeypatch):
    (system := temporary / "T".ljust(48 - len(str(temporary)), "T")).mkdir()
    system.chmod(0o777)
    assert len(str(system)) == 49
    monkeypatch.setattr(tempfile, "tempdir", str(system))
    # How Chrome chooses the socket's folder there.
    program = script("chrome", f'TMPDIR="${{MAC_CHROMIUM_TMPDIR:-{system}}}" exec {browser} "$@"')
    page = await render(PAGE, browser=str(program))
    assert (page.content, page.notes) == ("Rendered", [])
    assert list(system.iterdir()) == []


async def test_a_long_temporary_folder_with_any_name(render, temporary, monkeypatch):
    (folder := temporary / ("临时 files " * 12)).mkdir(0o755)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    assert (await render(PAGE)).content == "Rendered"
    assert list(folder.iterdir()) == []


async def test_a_macos_app_ends_within_seconds(net, browser, temporary, monkeypatch):
    monkeypatch.setattr(pool, "sys", SimpleNamespace(platform="darwin"))
    net.origin.routes["/"] = Reply(PAGE)
    async with outfetch.Fetcher(render="always") as fetcher:
        assert (await fetcher.fetch("https://example.com/")).rendered
        await until_it_has_ended(temporary)
    assert pool._idle_seconds(temporary / "chrome-headless-shell") == pool.IDLE_SECONDS


class TestTheNextBrowserIsTried:
    @pytest.mark.parametrize(
        "fault, cause",
        [
            ("exit 1", "ended as it started"),
            # As on macOS, where an app with no window runs on.
            (f"{FORBIDDEN}; exec sleep 100", "RemoteDebuggingAllowed"),
            ("exec sleep 100", "did not start in 2 s"),
        ],
    )
    async def test_and_doctor_says_why(self, browser, script, installed, temporary, monkeypatch, fault, cause):
        monkeypatch.setattr(pool, "_TRIAL_SECONDS", 2)
        installed(first := script("first", fault), browser)
        used, failed = (await browser_status(Settings.load({"render": "auto"}))).splitlines()
        assert used.startswith(f"{browser} (") and "can render" in used
        assert failed.startswith(f"  {first} cannot render") and cause in failed
        assert profiles(temporary) == []

    async def test_and_comes_first_from_then_on(self, net, browser, script, installed, record, temporary, monkeypatch):
        installed(script("first", f"echo started >>{record}; {FORBIDDEN}"), browser)
        monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
        net.origin.routes["/"] = Reply(PAGE)
        async with outfetch.Fetcher(render="always") as fetcher:
            for _ in range(2):
                assert (await fetcher.fetch("https://example.com/", fresh=True)).content == "Rendered"
                await until_it_has_ended(temporary)
        assert record.read_text() == "started\n"

    async def test_when_the_first_answers_but_opens_no_page(self, render, browser, policy, script, installed):
        policy(DeveloperToolsAvailability=2)
        installed(browser, script("second", "exit 1"))
        page = await render("<p>Static words")
        assert not page.rendered
        assert "restricted by a policy" in page.notes[0] and "second ended as it started" in page.notes[0]

    async def test_unless_the_setting_names_one(self, render, browser, script):
        page = await render("<p>Static words", browser=str(script("named", FORBIDDEN)))
        assert not page.rendered and "RemoteDebuggingAllowed" in page.notes[0]
