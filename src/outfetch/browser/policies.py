"""Reads the one policy that must be known before a browser starts.

On Windows and macOS, UserDataDir overrides --user-data-dir. The browser would open the user's own profile, and we
would kill it there.
"""

import contextlib
import plistlib
import sys
from pathlib import Path
from xml.parsers.expat import ExpatError

_POLICY = "UserDataDir"
_MANAGED_PREFERENCES = Path("/Library/Managed Preferences")
# By how a program's path ends: its key in the registry, and its macOS bundle.
_REGISTRY_KEYS = {
    "Chromium/Application/chrome.exe": "Chromium",
    "chrome.exe": r"Google\Chrome",
    "msedge.exe": r"Microsoft\Edge",
}
_BUNDLES = {
    "MacOS/Google Chrome*": "com.google.Chrome",
    "MacOS/Microsoft Edge*": "com.microsoft.Edge",
    "MacOS/Chromium": "org.chromium.Chromium",
}


def forces_profile(program: Path) -> bool:
    """Whether a policy gives `program` a profile that no flag can change."""
    if key := _look_up(program, _REGISTRY_KEYS):
        return _is_in_registry(key)
    if bundle := _look_up(program, _BUNDLES):
        return _is_managed(bundle)
    return False


def _look_up(program: Path, table: dict[str, str]) -> str | None:
    return next((value for pattern, value in table.items() if program.match(pattern)), None)


def _is_in_registry(key: str) -> bool:
    if sys.platform == "win32":
        import winreg

        for hive in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            with contextlib.suppress(OSError), winreg.OpenKey(hive, rf"SOFTWARE\Policies\{key}") as policies:
                return bool(winreg.QueryValueEx(policies, _POLICY)[0])
    return False


def _is_managed(bundle: str) -> bool:
    """The machine's policies are in the folder itself, and each user's in a folder within it."""
    for path in _MANAGED_PREFERENCES.glob(f"**/{bundle}.plist"):
        with contextlib.suppress(OSError, ValueError, ExpatError):
            if plistlib.loads(path.read_bytes()).get(_POLICY):
                return True
    return False
