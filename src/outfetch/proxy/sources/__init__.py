"""Detects the proxy: in the environment first, then in the operating system or desktop."""

import os
import sys

from outfetch.proxy.config import Detected
from outfetch.proxy.sources import environment
from outfetch.runtime.threads import in_thread


async def detect() -> Detected:
    found = environment.read(os.environ)
    return found if found.is_set else await in_thread(read_system, sys.platform)


def read_system(platform: str) -> Detected:
    if platform == "darwin":
        from outfetch.proxy.sources import macos

        return macos.read()
    if platform == "win32":
        from outfetch.proxy.sources import windows

        return windows.read()
    return _read_desktop(os.environ.get("XDG_CURRENT_DESKTOP", "").strip().upper())


def _read_desktop(desktop: str) -> Detected:
    from outfetch.proxy.sources import gnome, kde

    if "KDE" in desktop.split(":"):
        return kde.read()
    found = gnome.read()
    if desktop or found.is_set:
        return found
    # MCP clients start their servers with few variables, so an unnamed desktop may be either.
    other = kde.read()
    return other if other.is_set or other.wpad else found
