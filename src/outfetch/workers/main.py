"""The program that a `Child` runs: it limits itself, then answers calls until its parent goes.

Calls run on a second thread, since a main thread's stack cannot be chosen. The main thread keeps watch.

|         | Memory cap          | Ends with its parent by                                  |
|---------|---------------------|----------------------------------------------------------|
| Linux   | RLIMIT_DATA         | SIGIO, which the kernel sends when the lifeline closes   |
| macOS   | The watching thread | The watching thread, or else the call's own time limit   |
| Windows | A job object        | The parent's job object                                  |
"""

import gc
import os
import pickle
import sys
import threading
import time
from typing import BinaryIO

from outfetch.errors import FetchError, UsageError

# An unused child gives its memory back. Starting another takes about a tenth of a second.
IDLE_SECONDS = 300
_WATCH_SECONDS = 0.05
_busy = threading.Event()


def load(module: str) -> None:
    """A call that only imports."""
    __import__(module)


def main() -> None:
    memory_bytes, stack_bytes, lifeline = map(int, sys.argv[2:5])
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not garble a reply.
    # Reference counts free a page's objects, and scanning them meanwhile takes a third of the time.
    gc.disable()
    if sys.platform == "win32":
        from outfetch.workers.windows_jobs import cap_own_memory

        cap_own_memory(memory_bytes)
    else:
        _limit_posix(memory_bytes, lifeline)
    threading.stack_size(stack_bytes)
    server = threading.Thread(target=_serve, args=(sys.stdin.buffer, replies))
    server.start()
    if sys.platform == "darwin":
        watch(memory_bytes, lifeline)
    server.join()


def _serve(requests: BinaryIO, replies: BinaryIO) -> None:
    try:
        while True:
            _end_after(IDLE_SECONDS)
            _answer(requests, replies)
            # Only the young objects: the old ones are the modules'.
            gc.collect(0)
    finally:
        os._exit(1)


def _answer(requests: BinaryIO, replies: BinaryIO) -> None:
    function, arguments, seconds = pickle.load(requests)
    _end_after(seconds)
    _busy.set()
    try:
        reply = (True, function(*arguments))
    except (FetchError, UsageError) as error:
        reply = (False, error)
    except MemoryError:
        raise
    except Exception as error:
        import traceback

        # Not the exception's message, which may quote the page.
        reply = (False, "".join(traceback.format_tb(error.__traceback__, -10)) + type(error).__name__)
    pickle.dump((*reply, time.process_time()), replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()
    _busy.clear()


def _end_after(seconds: float) -> None:
    """Neither way needs the interpreter, so both stop a loop in native code."""
    if sys.platform == "win32":
        import faulthandler

        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        import signal

        signal.setitimer(signal.ITIMER_REAL, seconds)


if sys.platform != "win32":

    def _limit_posix(memory_bytes: int, lifeline: int) -> None:
        import fcntl
        import resource
        import signal
        from contextlib import suppress

        for kind, limit in ((resource.RLIMIT_DATA, memory_bytes), (resource.RLIMIT_CORE, 0)):
            # A lower limit may be in force already, and macOS refuses some.
            with suppress(ValueError, OSError):
                resource.setrlimit(kind, (limit, limit))
        # Whether the parent ignores or blocks a signal is inherited.
        for number in (signal.SIGALRM, signal.SIGIO):
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        if sys.platform == "linux":
            # Not PR_SET_PDEATHSIG, which fires when the thread that started us ends.
            fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
            fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
            with suppress(BlockingIOError):
                os.read(lifeline, 1)
                sys.exit(1)  # The parent went before the signal was set up.

    def watch(memory_bytes: int, lifeline: int) -> None:
        """End this process once its parent has gone or it has passed its cap. macOS enforces no RLIMIT_DATA."""
        import resource
        import selectors

        unit = 1 if sys.platform == "darwin" else 1024
        with selectors.DefaultSelector() as selector:
            selector.register(lifeline, selectors.EVENT_READ)
            while _busy.wait() and not selector.select(_WATCH_SECONDS):
                if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit > memory_bytes:
                    break
        os._exit(1)
