"""The temporary folder that a browser writes in.

Its owner holds a lock file in it for as long as it lives. A folder whose lock is free was left by a killed process,
and the next start removes it. A process id would not do as the mark: containers share /tmp but not their ids.
"""

import contextlib
import json
import os
import shutil
import stat
import sys
import tempfile
import time
from pathlib import Path

from filelock import FileLock

_PREFIX = "outfetch-browser-"
_REMOVAL_ATTEMPTS = 20
# On Windows, Chromium tries a logon with an empty password, unless this file says that it has tried since the password
# last changed. Ten failed logons in ten minutes lock the account. The time is in 2203, as microseconds since 1601.
_LOCAL_STATE = {"password_manager": {"os_password_blank": False, "os_password_last_changed": "19000000000000000"}}


class Profile:
    """A temporary browser profile, locked for as long as it is in use."""

    def __init__(self, program: Path, owner: tuple[int, int] | None) -> None:
        """`owner` is the user and group that the browser will run as, if they are not ours."""
        parent = _parent_folder(program, shared=owner is not None)
        _sweep(parent)
        self._root = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))
        self._lock = FileLock(self._root / "lock", thread_local=False)
        self._lock.acquire()
        self.log = self._root / "log"
        self.log.touch()
        self.home = self._root / "home"
        self.home.mkdir(0o700)
        self.user_data = self.home / "profile"
        self.user_data.mkdir()
        local_state = self.user_data / "Local State"
        local_state.write_text(json.dumps(_LOCAL_STATE), encoding="utf-8")
        if owner and sys.platform != "win32":
            for path in (local_state, self.user_data, self.home):
                os.chown(path, *owner)
            self._root.chmod(0o711)

    def remove(self) -> None:
        self._lock.release()
        # A process that has just been killed may hold a file open, or write one, a moment longer.
        for _ in range(_REMOVAL_ATTEMPTS):
            if _remove(self._root):
                return
            time.sleep(0.05)


def _parent_folder(program: Path, shared: bool) -> Path:
    # Ubuntu's Chromium is a snap, behind a script of this name. A snap has a /tmp of its own, which we cannot clean.
    if program.parent == Path("/snap/bin") or (program.name == "chromium-browser" and Path("/snap/chromium").is_dir()):
        folder = Path.home() / "snap/chromium/common"
        folder.mkdir(parents=True, exist_ok=True)
        return folder
    folder = Path(tempfile.gettempdir())
    if shared and not all(each.stat().st_mode & stat.S_IXOTH for each in (folder, *folder.parents)):
        return Path("/tmp")
    return folder


def _sweep(parent: Path) -> None:
    # A folder gets its log only once its lock is held, so one that is still being made is passed over.
    for root in parent.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            if (sys.platform == "win32" or root.lstat().st_uid == os.geteuid()) and (root / "log").exists():
                with FileLock(root / "lock", blocking=False):
                    pass  # Windows cannot remove a lock that is held.
                _remove(root)


def _remove(root: Path) -> bool:
    """Removes a profile. Its log goes last, so that the next start still finds a half-removed one."""
    with contextlib.suppress(OSError):
        _remove_socket(root / "home/profile/SingletonSocket")
    shutil.rmtree(root / "home", ignore_errors=True)
    if not (root / "home").exists():
        shutil.rmtree(root, ignore_errors=True)
    return not root.exists()


def _remove_socket(link: Path) -> None:
    """On macOS the browser's socket has a folder outside ours, which a killed browser leaves behind."""
    socket = link.parent / link.readlink()
    # The browser wrote the link, and may run as a lesser user than we do.
    if socket.name == link.name and socket.parent.lstat().st_uid == link.lstat().st_uid:
        for name in (socket.name, "SingletonCookie"):
            (socket.parent / name).unlink(missing_ok=True)
        socket.parent.rmdir()
