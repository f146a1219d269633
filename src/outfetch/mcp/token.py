"""The bearer token that clients of the HTTP server must send."""

import os
import secrets
import stat
import sys
import time
from pathlib import Path
from typing import NamedTuple

import platformdirs

from outfetch.errors import UsageError
from outfetch.settings.schema import MCP_TOKEN_VARIABLE

_OWNER_ONLY = 0o600
# Windows keeps readers out of a locked range, so the lock lies past any token.
_LOCKED_BYTE = 1 << 20
_LOCK_SECONDS = 10


class Token(NamedTuple):
    """A token, and where it is kept."""

    value: str
    file: Path | None
    """None if it came from the environment."""


def load_token() -> Token:
    """The token in the environment, or else the user's own, which is made on first use."""
    if given := os.environ.get(MCP_TOKEN_VARIABLE, "").strip():
        if not _fits_a_header(given):
            raise UsageError(f"{MCP_TOKEN_VARIABLE} must be printable ASCII, since clients send it in a header.")
        return Token(given, None)
    # Not beside OUTFETCH_CONFIG, which may lie in a repository or a shared folder.
    path = platformdirs.user_config_path("outfetch", False) / "mcp-token"
    try:
        return Token(_read(path) or _create(path), path)
    except OSError as error:
        raise UsageError(
            f"Cannot keep the MCP token in {path}: {error.strerror}. "
            f"Mend that, or set {MCP_TOKEN_VARIABLE} to a long random secret."
        ) from None


def _read(path: Path) -> str:
    """Empty if the file is missing or blank."""
    try:
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except FileNotFoundError:
        return ""
    if token and not _is_private(path):
        raise UsageError(
            f"Other users have access to the MCP token in {path}. Delete the file to get a new token, "
            "or, if nobody has seen it, make the file your own and run chmod 600 on it."
        )
    if not _fits_a_header(token):
        raise UsageError(
            f"{path} must hold the MCP token alone, as one line of ASCII. "
            "Save it again as UTF-8, or delete it to get a new token."
        )
    return token


def _create(path: Path) -> str:
    """Write a new token, unless a server that starts at the same moment writes its own first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, _OWNER_ONLY), "wb") as file:
        _lock(file.fileno())
        if not _read(path):
            path.chmod(_OWNER_ONLY)  # It may be a blank file that the user made.
            file.truncate(0)
            file.write(f"{secrets.token_hex(32)}\n".encode())
    return _read(path)


def _lock(descriptor: int) -> None:
    """Wait for the file's lock, and hold it until the file is closed."""
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        # LK_LOCK would wait too, but for whole seconds, and under Wine hardly at all.
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                break
            except OSError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        os.lseek(descriptor, 0, os.SEEK_SET)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)


def _is_private(path: Path) -> bool:
    if sys.platform == "win32":
        return True  # It inherits the access list of the user's profile, which mode bits do not show.
    status = path.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def _fits_a_header(token: str) -> bool:
    return token.isascii() and token.isprintable()
