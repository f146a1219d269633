"""Functions for children to run."""

import os
import re
import sys
import threading
import time
from pathlib import Path

from outfetch.errors import FetchError


def pid():
    print("noise that must not garble the reply", flush=True)
    return os.getpid()


def hold(folder):
    """Leaves a file named by its pid, and waits for one named "go"."""
    Path(folder, str(os.getpid())).touch()
    for _ in range(6000):
        if Path(folder, "go").exists():
            return os.getpid()
        time.sleep(0.01)
    return None


def spin(folder):
    """Keeps the interpreter's lock, so that no other thread of the process can run."""
    Path(folder, str(os.getpid())).touch()
    re.match(r"(a+)+b", "a" * 34)


def die_once(folder):
    if not Path(folder, "died").exists():
        Path(folder, "died").touch()
        os._exit(9)
    return "again"


def allocate(megabytes):
    return len(b"x" * (megabytes << 20))


def allocate_under_watch(cap, megabytes):
    """As on macOS, where a thread enforces the cap."""
    from outfetch.workers.main import watch

    threading.Thread(target=watch, args=(cap << 20, int(sys.argv[4]))).start()
    kept = b"x" * (megabytes << 20)
    time.sleep(30)
    return len(kept)


def refuse():
    raise FetchError("CODE", "No.")


def fail():
    raise KeyError("words" + " of the page")


def imports(name):
    return __import__(name).__file__


def pid_after(seconds):
    time.sleep(seconds)
    return os.getpid()


def priority_after(seconds):
    time.sleep(seconds)
    return os.nice(0)
