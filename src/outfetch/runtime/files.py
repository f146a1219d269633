"""Replaces a file whole or not at all."""

import contextlib
import os
import secrets
import signal
import stat
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block ends well. Links, permissions and the owner are kept."""
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        # A device or a pipe cannot be replaced, and a folder gets its own error.
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:60]}.{secrets.token_hex(4)}")
    with _removed_at_end(draft):
        with draft.open("xb") as file:
            if old:
                if sys.platform != "win32" and os.geteuid() == 0:
                    os.chown(draft, old.st_uid, old.st_gid)
                draft.chmod(stat.S_IMODE(old.st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


@contextlib.contextmanager
def _removed_at_end(path: Path) -> Iterator[None]:
    """Also when a signal ends the process, which runs no `finally`. One that is handled or ignored is left so."""

    def end(number: int, _: object) -> None:
        with contextlib.suppress(OSError):
            path.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        os._exit(128 + number)  # A container's first process outlives that.

    fatal: list[signal.Signals] = []
    if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
        fatal = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, end)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
