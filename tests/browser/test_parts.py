"""The parts that need no browser."""

import os
import plistlib
import random
import sys
import tempfile
import time
from pathlib import Path

import pytest

import outfetch
from outfetch.browser import locate, policies
from outfetch.browser.devtools import split_messages
from outfetch.browser.errors import BrowserError
from outfetch.browser.process import Process
from outfetch.browser.profile import Profile
from testnet.http import Reply


@pytest.mark.parametrize(
    "platform, environment, expected",
    [
        ("win32", {}, "C:/Program Files (x86)/Microsoft/Edge/Application/msedge.exe"),
        ("win32", {"PROGRAMFILES": "D:/Apps"}, "D:/Apps/Google/Chrome/Application/chrome.exe"),
        ("win32", {"LOCALAPPDATA": "C:/用户/Local"}, "C:/用户/Local/Google/Chrome/Application/chrome.exe"),
        ("darwin", {}, "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"),
        ("darwin", {"HOME": "/Users/a"}, "/Users/a/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"),
        ("linux", {}, "/usr/bin/chromium"),
        ("linux", {"PATH": "/a:/opt/bin"}, "/opt/bin/google-chrome"),
    ],
)
def test_the_usual_places(platform, environment, expected):
    assert Path(expected) in locate.usual_places(platform, environment)


def test_a_browser_is_never_taken_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "chromium").touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(locate, "usual_places", lambda *_: [Path("chromium")])
    with pytest.raises(BrowserError, match="no Chrome, Edge or Chromium"):
        locate.find_browsers(None)


def test_the_setting_may_name_a_mac_app(tmp_path):
    program = tmp_path / "Brave Browser.app/Contents/MacOS/Brave Browser"
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    assert locate.find_browsers(str(tmp_path / "Brave Browser.app")) == [program]


@pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")
def test_a_browser_under_two_names_is_listed_once(tmp_path, monkeypatch):
    first, alias, second = (tmp_path / name for name in ("google-chrome-stable", "google-chrome", "chromium"))
    first.touch(0o755)
    second.touch(0o755)
    alias.symlink_to(first)
    monkeypatch.setattr(locate, "usual_places", lambda *_: [first, alias, second])
    assert locate.find_browsers(None) == [first, second]


def test_macos_prefers_the_newest_headless_shell_and_takes_no_stale_one(tmp_path):
    def shell(folder, days):
        program = tmp_path / folder / "chrome-headless-shell-mac-arm64/chrome-headless-shell"
        program.parent.mkdir(parents=True)
        program.touch(0o755)
        os.utime(program.parent, (time.time() - days * 86400,) * 2)
        return program

    older = shell("Library/Caches/ms-playwright/chromium_headless_shell-1240", days=30)
    stale = shell("Library/Caches/ms-playwright/chromium_headless_shell-1200", days=400)
    newer = shell(".cache/puppeteer/chrome-headless-shell/mac_arm-156.0.8078.0", days=2)
    places = list(locate.usual_places("darwin", {"HOME": str(tmp_path), "PATH": "/opt/homebrew/bin"}))
    app = Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
    assert places[:4] == [Path("/opt/homebrew/bin/chrome-headless-shell"), newer, older, app]
    assert stale not in places


@pytest.mark.parametrize("folder", [".", "ana"])
def test_a_macos_browser_that_would_open_the_users_profile_is_not_started(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(policies, "_MANAGED_PREFERENCES", tmp_path)
    (tmp_path / folder).mkdir(exist_ok=True)
    for bundle, policy in {"com.google.Chrome": "UserDataDir", "com.microsoft.Edge": "HomepageLocation"}.items():
        (tmp_path / folder / f"{bundle}.plist").write_bytes(plistlib.dumps({policy: "x"}, fmt=plistlib.FMT_BINARY))
    with pytest.raises(BrowserError, match="UserDataDir"):
        Process(tmp_path / "Google Chrome.app/Contents/MacOS/Google Chrome", sandbox=True)
    assert not policies.forces_profile(tmp_path / "Microsoft Edge.app/Contents/MacOS/Microsoft Edge")


async def test_without_a_browser_the_static_reading_says_so(server, monkeypatch):
    monkeypatch.setattr(locate, "usual_places", lambda *_: [])
    server.routes["/"] = Reply("<p>Static words</p>")
    async with outfetch.Fetcher(render="always") as fetcher:
        page = await fetcher.fetch(server.url())
    assert (page.content, page.rendered) == ("Static words", False)
    assert "no Chrome, Edge or Chromium was found" in page.notes[0]


def test_a_new_profile_sweeps_abandoned_ones_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    live = Profile(Path(sys.executable), None)
    for name in ("outfetch-browser-abandoned", "anothers"):
        (tmp_path / name / "home").mkdir(parents=True)
        (tmp_path / name / "log").touch()
    (being_made := tmp_path / "outfetch-browser-new").mkdir()
    Profile(Path(sys.executable), None).remove()
    assert set(tmp_path.iterdir()) == {live.home.parent, being_made, tmp_path / "anothers"}
    live.remove()
    assert not live.home.parent.exists()


def test_messages_are_split_however_they_arrive_and_long_ones_are_dropped():
    chance = random.Random(1)
    for _ in range(300):
        messages = [b"x" * chance.randrange(1, 20) for _ in range(chance.randrange(6))]
        stream = b"".join(message + b"\0" for message in messages) + b"unfinished"
        size = chance.randrange(1, 30)
        chunks = (stream[start : start + size] for start in range(0, len(stream), size))
        assert list(split_messages(chunks, 12)) == [message for message in messages if len(message) <= 12]
