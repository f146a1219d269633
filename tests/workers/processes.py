"""Finds a process's workers, on Linux."""

from contextlib import suppress
from pathlib import Path


def workers_of(parent):
    found = []
    for children in Path(f"/proc/{parent}/task").glob("*/children"):
        with suppress(OSError):
            for pid in children.read_text().split():
                if b"outfetch-worker" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    found.append(int(pid))
    return found
