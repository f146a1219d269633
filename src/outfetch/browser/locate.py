"""Finds the installed browsers: Chrome, Edge, Chromium and their headless shell."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from outfetch.browser.errors import BrowserError

_LINUX_COMMANDS = (
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge-stable",
    "microsoft-edge",
    "chromium",
    "chromium-browser",
    "chromium-headless-shell",
)
# Desktop programs start their MCP servers with a short PATH.
_LINUX_FOLDERS = ("/usr/bin", "/usr/local/bin", "/snap/bin")
_MACOS_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
# Where Playwright and Puppeteer put the headless shell, under the home folder.
_MACOS_SHELLS = (
    "Library/Caches/ms-playwright/chromium_headless_shell-*/*/chrome-headless-shell",
    ".cache/puppeteer/chrome-headless-shell/*/*/chrome-headless-shell",
)
# Nothing updates those, and an old browser has known holes.
_MAX_SHELL_AGE_SECONDS = 90 * 24 * 3600
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browsers(setting: str | None) -> list[Path]:
    """The program that the `browser` setting names, or else all that are installed, best first. Never empty."""
    if setting:
        program = Path(setting)
        if program.suffix == ".app":
            program = _inside_app(program)
        if not _is_program(program):
            raise BrowserError(f"the browser setting names {program}, which is not a program. Correct or remove it.")
        return [program]
    found: dict[Path, Path] = {}
    for program in usual_places(sys.platform, os.environ):
        # A relative folder would be looked for in the working directory, which may be a stranger's repository.
        if program.is_absolute() and _is_program(program):
            found.setdefault(program.resolve(), program)
    if not found:
        raise BrowserError(
            "no Chrome, Edge or Chromium was found. Install one, or give its path in the browser setting."
        )
    return list(found.values())


def usual_places(platform: str, environment: Mapping[str, str]) -> Iterator[Path]:
    """Where a system's installers put the browsers, best first."""
    if platform == "win32":
        # MCP clients pass on few variables, and ProgramFiles(x86), which holds Edge, is seldom among them.
        drive = environment.get("SYSTEMDRIVE", "C:")
        named = [environment.get(name) for name in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")]
        roots = [*filter(None, named), f"{drive}/Program Files", f"{drive}/Program Files (x86)"]
        yield from (Path(root, program) for program in _WINDOWS_PROGRAMS for root in roots)
    elif platform == "darwin":
        # A shell is no app, so macOS never hands it the clicks that are meant for the user's own browser.
        home = environment.get("HOME", "")
        yield from (Path(root, "chrome-headless-shell") for root in environment.get("PATH", "").split(":"))
        yield from _recent_shells(Path(home))
        roots = ["/Applications", f"{home}/Applications"]
        yield from (_inside_app(Path(root, f"{app}.app")) for app in _MACOS_APPS for root in roots)
    else:
        roots = [*environment.get("PATH", "").split(":"), *_LINUX_FOLDERS]
        yield from (Path(root, command) for command in _LINUX_COMMANDS for root in roots)


def _recent_shells(home: Path) -> list[Path]:
    """Newest first. A shell's folder is as old as its download."""
    ages: dict[Path, float] = {}
    for pattern in _MACOS_SHELLS:
        with contextlib.suppress(OSError):
            ages |= {shell: time.time() - shell.parent.stat().st_mtime for shell in home.glob(pattern)}
    return sorted((shell for shell, age in ages.items() if age < _MAX_SHELL_AGE_SECONDS), key=ages.__getitem__)


def _inside_app(app: Path) -> Path:
    return app / "Contents/MacOS" / app.stem


def _is_program(path: Path) -> bool:
    return os.access(path, os.X_OK) and path.is_file()
