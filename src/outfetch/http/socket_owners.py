"""Finds the process behind a proxy's port on Linux, whose TCP table names only users."""

import contextlib
import os
import sys
import time
from pathlib import Path

from outfetch.guard.tcp_rules import TcpTable

_UNREADABLE_SECONDS = 60


class SocketOwners:
    """Tells the proxy's connections from those of its user's other programs, by the sockets that /proc lists."""

    def __init__(self) -> None:
        self._last_pid = 0
        self._unreadable_until: dict[int, float] = {}

    def single_out(self, table: TcpTable, source_port: int) -> TcpTable:
        """The table, with an owner of its own for the process that accepted our connection from `source_port`."""
        mirrored = {(*each[2:4], *each[:2]) for each in table if each.local_port == source_port}
        far_end = next((each for each in table if each[:4] in mirrored and each.inode), None)
        if far_end is None or time.monotonic() < self._unreadable_until.get(far_end.local_port, 0):
            return table
        if not (held := self._held_with(far_end.inode, far_end.owner)):
            self._unreadable_until[far_end.local_port] = time.monotonic() + _UNREADABLE_SECONDS
        # No user's id is negative.
        return frozenset(each._replace(owner=-self._last_pid) if each.inode in held else each for each in table)

    def _held_with(self, inode: int, user: int) -> set[int]:
        """All sockets of the process that holds this one. None are shown of another user's, or of a privileged one."""
        if sys.platform != "linux" or os.geteuid() not in (0, user):
            return set()
        if inode in (held := _sockets(self._last_pid)):
            return held
        with contextlib.suppress(OSError):
            for pid in sorted((int(each.name) for each in Path("/proc").glob("[0-9]*")), reverse=True):
                if inode in (held := _sockets(pid)):
                    self._last_pid = pid
                    return held
        return set()


def _sockets(pid: int) -> set[int]:
    """The inodes of a process's sockets."""
    held = set()
    with contextlib.suppress(OSError):
        for file in Path(f"/proc/{pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):  # It was closed meanwhile.
                kind, _, inode = str(file.readlink()).partition(":")
                if kind == "socket":
                    held.add(int(inode.strip("[]")))
    return held
